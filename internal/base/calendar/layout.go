package calendar

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// Layout is a format of MySQL's, such as "%d/%m/%Y", as date_format and date_parse take it. It is immutable.
type Layout []piece

// piece is a field, or else text that stands for itself.
type piece struct {
	field field
	// width is the digits that a number is padded to, or the letters that a name is cut to. most bounds the digits that are read.
	width, most int
	names       []string // by value, for a field that is written as a word
	text        string
}

type field uint8

const (
	literal field = iota
	year
	shortYear
	weekYear
	month
	week
	yearDay
	monthDay
	weekday
	halfDay
	hour
	clockHour
	minute
	second
	fraction
	fieldCount
)

var (
	monthNames   = strings.Split(",January,February,March,April,May,June,July,August,September,October,November,December", ",")
	weekdayNames = strings.Split(",Monday,Tuesday,Wednesday,Thursday,Friday,Saturday,Sunday", ",")
)

const shortName, wholeName = 3, len("September")

var specifiers = map[rune]piece{
	'Y': {field: year, width: 4, most: 4}, 'y': {field: shortYear, width: 2, most: 2}, 'x': {field: weekYear, width: 4, most: 4},
	'm': {field: month, width: 2, most: 2}, 'c': {field: month, most: 2},
	'M': {field: month, width: wholeName, names: monthNames}, 'b': {field: month, width: shortName, names: monthNames},
	'v': {field: week, width: 2, most: 2}, 'j': {field: yearDay, width: 3, most: 3},
	'd': {field: monthDay, width: 2, most: 2}, 'e': {field: monthDay, most: 2},
	'W': {field: weekday, width: wholeName, names: weekdayNames}, 'a': {field: weekday, width: shortName, names: weekdayNames},
	'p': {field: halfDay, width: wholeName, names: []string{"AM", "PM"}},
	'H': {field: hour, width: 2, most: 2}, 'k': {field: hour, most: 2},
	'h': {field: clockHour, width: 2, most: 2}, 'I': {field: clockHour, width: 2, most: 2}, 'l': {field: clockHour, most: 2},
	'i': {field: minute, width: 2, most: 2}, 's': {field: second, width: 2, most: 2}, 'S': {field: second, width: 2, most: 2},
	'f': {field: fraction, width: 6, most: mostFractionDigits},
}

var shorthands = strings.NewReplacer("%%", "%%", "%T", "%H:%i:%s", "%r", "%h:%i:%s %p")

// NewLayout reads a format. After a %, a character that names no field stands for itself.
func NewLayout(format string) (layout Layout, _ error) {
	escaped := false
	for _, r := range shorthands.Replace(format) {
		p, isField := specifiers[r]
		switch {
		case escaped && isField:
			layout = append(layout, p)
		case escaped && strings.ContainsRune("DUuVwX", r):
			return nil, fmt.Errorf("%%%c is not supported in a format, as in Presto", r)
		case escaped || r != '%':
			layout = append(layout, piece{text: string(r)})
		}
		escaped = !escaped && r == '%'
	}
	if len(layout) == 0 {
		return nil, errors.New("the format is empty")
	}
	return layout, nil
}

// Append appends the text of a time.
func (l Layout) Append(dst []byte, t time.Time) []byte {
	for _, p := range l {
		switch {
		case p.field == literal:
			dst = append(dst, p.text...)
		case p.names != nil:
			name := p.names[p.field.of(t)]
			dst = append(dst, name[:min(len(name), p.width)]...)
		default:
			dst = appendPadded(dst, p.field.of(t), p.width)
		}
	}
	return dst
}

func appendPadded(dst []byte, n, width int) []byte {
	if n < 0 {
		dst, n = append(dst, '-'), -n
	}
	for bound := 10; width > 1; bound, width = 10*bound, width-1 {
		if n < bound {
			dst = append(dst, '0')
		}
	}
	return strconv.AppendInt(dst, int64(n), 10)
}

func (f field) of(t time.Time) int {
	switch f {
	case year:
		return t.Year()
	case shortYear:
		return max(t.Year(), -t.Year()) % 100
	case weekYear:
		n, _ := t.ISOWeek()
		return n
	case month:
		return int(t.Month())
	case week:
		_, n := t.ISOWeek()
		return n
	case yearDay:
		return t.YearDay()
	case monthDay:
		return t.Day()
	case weekday:
		return (int(t.Weekday())+6)%7 + 1
	case halfDay:
		return t.Hour() / 12
	case hour:
		return t.Hour()
	case clockHour:
		return (t.Hour()+11)%12 + 1
	case minute:
		return t.Minute()
	case second:
		return t.Second()
	default:
		return t.Nanosecond() / 1000
	}
}

// Parse reads a text that has the layout, in any letter case. Numbers need no padding.
func (l Layout) Parse(text string) (Wall, error) {
	var found reading
	rest, ok := text, true
	for i := 0; ok && i < len(l); i++ {
		found.values[l[i].field], rest, ok = l[i].read(rest)
		found.has[l[i].field] = true
	}
	switch {
	case !ok && rest == "":
		return 0, fmt.Errorf("%.100q is too short for the format", text)
	case rest != "":
		return 0, fmt.Errorf("%.100q departs from the format at %.40q", text, rest)
	}
	day, dayErr := found.day()
	clock, clockErr := found.timeOfDay()
	if dayErr != nil || clockErr != nil {
		return 0, fmt.Errorf("%.100q is not a timestamp: %w", text, cmp.Or(dayErr, clockErr))
	}
	return day + clock, nil
}

// read leaves the text as it is if that does not start with the piece.
func (p *piece) read(text string) (value int, rest string, ok bool) {
	switch {
	case p.field == literal:
		_, size := utf8.DecodeRuneInString(text)
		if strings.EqualFold(text[:size], p.text) {
			return 0, text[size:], true
		}
		return 0, text, false
	case p.names != nil:
		return readName(text, p.names)
	}
	sign := 0
	if (p.field == year || p.field == weekYear) && (strings.HasPrefix(text, "-") || strings.HasPrefix(text, "+")) {
		sign = 1
	}
	count := leadingDigits(text[sign:], p.most)
	if count == 0 || p.field == shortYear && count < p.most {
		return 0, text, false
	}
	value, _ = strconv.Atoi(text[:sign+count])
	if p.field == fraction {
		value = nanosOf(text[:count]) / nanosInMilli
	}
	return value, text[sign+count:], true
}

func readName(text string, names []string) (value int, rest string, ok bool) {
	for _, letters := range []int{wholeName, shortName} {
		for value, name := range names {
			if n := min(len(name), letters); n > 0 && n <= len(text) && strings.EqualFold(text[:n], name[:n]) {
				return value, text[n:], true
			}
		}
	}
	return 0, text, false
}

// reading is the fields of one text.
type reading struct {
	values [fieldCount]int
	has    [fieldCount]bool
}

func (r *reading) or(f field, otherwise int) int {
	if r.has[f] {
		return r.values[f]
	}
	return otherwise
}

func (r *reading) day() (start Wall, err error) {
	inYear := 1970
	switch {
	case r.has[shortYear]:
		inYear = 1970 + (r.values[shortYear]+30)%100
	case r.has[month] || r.has[week] || r.has[yearDay] || r.has[monthDay] || r.has[weekday]:
		inYear = 2000 // which has a February 29
	}
	inYear = r.or(year, r.or(weekYear, inYear))
	switch {
	case r.has[yearDay] && !r.has[monthDay]:
		start, err = dayOfYear(inYear, r.values[yearDay])
	case (r.has[week] || r.has[weekYear]) && !r.has[month]:
		start, err = dayOfWeek(r.or(weekYear, inYear), r.or(week, 1), 1)
	default:
		start, err = dayOfMonth(inYear, r.or(month, 1), r.or(monthDay, 1))
	}
	if r.has[weekday] {
		start = start.monday() + Wall(r.values[weekday]-1)*MillisInDay
	}
	return start, err
}

func (r *reading) timeOfDay() (Wall, error) {
	hours := r.or(hour, 12*r.values[halfDay])
	if onClock := r.values[clockHour]; r.has[clockHour] {
		if onClock < 1 || onClock > 12 {
			return 0, fmt.Errorf("a clock of 12 hours has no hour %d", onClock)
		}
		hours += onClock%12 - hours%12
	}
	clock, err := timeOfDay(hours, r.values[minute], r.values[second])
	return clock + Wall(r.values[fraction]), err
}
