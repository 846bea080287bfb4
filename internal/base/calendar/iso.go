package calendar

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Stamp is what an ISO 8601 text says. Without a date it is on 1970-01-01.
type Stamp struct {
	Wall Wall
	// Nanos come after Wall's millisecond, and OffsetMinutes is how far Wall is ahead of UTC.
	Nanos, OffsetMinutes int32
	Form                 Form
}

// Form is the set of the parts that a text has.
type Form uint8

// The parts of a text.
const (
	HasDate Form = 1 << iota
	HasTime
	HasOffset
	HasMicros // more than three digits of a second
	HasNanos  // more than six
	HasSpace  // which ISO 8601 itself does not allow
)

// Instant takes a text without an offset to be in UTC.
func (s Stamp) Instant() int64 { return int64(s.Wall) - int64(s.OffsetMinutes)*MillisInMinute }

const (
	digits             = "0123456789"
	nanosInMilli       = 1_000_000
	mostFractionDigits = 9
	mostOffsetMinutes  = 14 * 60
)

// MayBeStamp is a quick test that every text passes which [ReadStamp] takes, and no number does.
func MayBeStamp(text string) bool {
	return startsWithDate(text) || len(text) >= len("10:00") && text[2] == ':'
}

func startsWithDate(text string) bool {
	return len(text) >= len(time.DateOnly) && text[4] == '-' && text[7] == '-'
}

// ReadStamp reads the forms in which programs write files: a date as YYYY-MM-DD, a time of day as HH:MM[:SS[.f]],
// or both with T or a space between them, and then perhaps Z, UTC or an offset.
func ReadStamp(text string) (s Stamp, ok bool) {
	if startsWithDate(text) {
		century, year := twoDigits(text, 0), twoDigits(text, 2)
		day, err := dayOfMonth(100*century+year, twoDigits(text, 5), twoDigits(text, 8))
		if err != nil || max(century, year) == notDigits {
			return s, false
		}
		s.Wall, s.Form, text = day, HasDate, text[len(time.DateOnly):]
		switch {
		case text == "":
			return s, true
		case text[0] == ' ':
			s.Form |= HasSpace
		case text[0] != 'T':
			return s, false
		}
		text = text[1:]
	}
	if text, ok = s.readTime(text); !ok || text == "" {
		return s, ok
	}
	if text[0] == ' ' {
		s.Form, text = s.Form|HasSpace, text[1:]
	}
	ok = s.Form&HasDate != 0 && (text == "UTC" && s.Form&HasSpace != 0 || s.readOffset(text))
	s.Form |= HasOffset
	return s, ok
}

// notDigits is out of range for every field.
const notDigits = 100

func twoDigits(text string, at int) int {
	if at+2 > len(text) || text[at]-'0' > 9 || text[at+1]-'0' > 9 {
		return notDigits
	}
	return int(text[at]-'0')*10 + int(text[at+1]-'0')
}

func (s *Stamp) readTime(text string) (rest string, ok bool) {
	if len(text) < len("10:00") || text[2] != ':' {
		return "", false
	}
	second, nanos, rest := 0, 0, text[len("10:00"):]
	if len(rest) >= len(":00") && rest[0] == ':' {
		second, rest = twoDigits(rest, 1), rest[len(":00"):]
		if count := leadingDigits(rest[min(1, len(rest)):], mostFractionDigits); count > 0 && rest[0] == '.' {
			nanos, rest = nanosOf(rest[1:1+count]), rest[1+count:]
			s.Form |= [...]Form{0, HasMicros, HasNanos}[(count-1)/3]
		}
	}
	clock, err := timeOfDay(twoDigits(text, 0), twoDigits(text, 3), second)
	s.Wall, s.Nanos, s.Form = s.Wall+clock+Wall(nanos/nanosInMilli), int32(nanos%nanosInMilli), s.Form|HasTime
	return rest, err == nil
}

// readOffset takes Z, ±HH, ±HHMM and ±HH:MM.
func (s *Stamp) readOffset(text string) bool {
	if len(text) < len("+01") || text[0] != '+' && text[0] != '-' {
		return text == "Z"
	}
	minutes := 0
	if len(text) > len("+01") {
		rest := strings.TrimPrefix(text[len("+01"):], ":")
		if minutes = twoDigits(rest, 0); len(rest) != 2 || minutes > 59 {
			return false
		}
	}
	minutes += 60 * twoDigits(text, 1)
	s.OffsetMinutes = int32(minutes)
	if text[0] == '-' {
		s.OffsetMinutes = -s.OffsetMinutes
	}
	return minutes <= mostOffsetMinutes
}

// leadingDigits counts up to most of them.
func leadingDigits(text string, most int) (count int) {
	for count < min(len(text), most) && text[count]-'0' <= 9 {
		count++
	}
	return count
}

// nanosOf returns the billionths that the digits after a point stand for.
func nanosOf(fraction string) (nanos int) {
	for i := range mostFractionDigits {
		nanos *= 10
		if i < len(fraction) {
			nanos += int(fraction[i] - '0')
		}
	}
	return nanos
}

var isoPattern = sync.OnceValue(func() *regexp.Regexp {
	const (
		date  = `([+-]?\d{1,6})(?:-(\d\d?)(?:-(\d\d?))?|-(\d{3})|-W(\d\d?)(?:-(\d))?)?`
		clock = `(\d\d?)(?::(\d\d?)(?::(\d\d?))?)?(?:[.,](\d{1,9}))?`
	)
	return regexp.MustCompile(`(?i)^(?:` + date + `)?(T(?:` + clock + `)?(Z|[+-][\d:]+)?)?$`)
})

// ParseISO reads all that Presto takes for ISO 8601, which is also ordinal and week dates, and a date or a time
// without its last fields. Only the parts [HasTime] and [HasOffset] are set.
func ParseISO(text string) (Stamp, error) {
	if s, ok := ReadStamp(text); ok && s.Form&(HasDate|HasSpace) == HasDate {
		s.Form &= HasTime | HasOffset
		return s, nil
	}
	s, err := parseAnyISO(text)
	if err != nil {
		return s, fmt.Errorf("%.100q is not in ISO 8601: %w", text, err)
	}
	return s, nil
}

func parseAnyISO(text string) (s Stamp, err error) {
	parts := isoPattern().FindStringSubmatch(text)
	if parts == nil || parts[1] == "" && parts[8] == "" {
		return s, errors.New("expected such as 2024-04-10 or 2024-04-10T10:00:00+02:00")
	}
	number := func(part int, otherwise string) int {
		n, _ := strconv.Atoi(cmp.Or(parts[part], otherwise))
		return n
	}
	switch year := number(1, "1970"); {
	case parts[4] != "":
		s.Wall, err = dayOfYear(year, number(4, ""))
	case parts[5] != "":
		s.Wall, err = dayOfWeek(year, number(5, ""), number(6, "1"))
	default:
		s.Wall, err = dayOfMonth(year, number(2, "1"), number(3, "1"))
	}
	if err != nil || parts[7] == "" {
		return s, err
	}
	// A fraction is one of the last field.
	seconds := 1
	for part := 10; part > 8 && parts[part] == ""; part-- {
		seconds *= 60
	}
	nanos := seconds * nanosOf(parts[11])
	clock, err := timeOfDay(number(8, "0"), number(9, "0"), number(10, "0"))
	s.Wall, s.Nanos, s.Form = s.Wall+clock+Wall(nanos/nanosInMilli), int32(nanos%nanosInMilli), HasTime
	if offset := strings.ToUpper(parts[12]); offset != "" {
		s.Form |= HasOffset
		if !s.readOffset(offset) {
			return s, fmt.Errorf("%.20s is not an offset of up to 14 hours", offset)
		}
	}
	return s, err
}

// AppendISO appends a time with 3, 6 or 9 digits of a second, and its offset.
func AppendISO(dst []byte, t time.Time, precision int) []byte {
	dst = t.AppendFormat(dst, "2006-01-02T15:04:05.000000000"[:len(time.DateTime)+1+precision])
	if _, offset := t.Zone(); offset%60 != 0 {
		return t.AppendFormat(dst, "Z07:00:00")
	}
	return t.AppendFormat(dst, "Z07:00")
}

// Union returns the form of texts that have either form. It is 0, which is no time's, if one of them is, or if only one has a date.
func (f Form) Union(other Form) Form {
	if f == 0 || other == 0 || (f^other)&HasDate != 0 {
		return 0
	}
	return f | other
}
