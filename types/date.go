package types

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"
)

// Date is a day of the Gregorian calendar, as days since 1970-01-01.
type Date int32

// DateType holds [Date] values.
var DateType = Define[Date]("date", Integer, Orderable())

const (
	secondsInDay = 24 * 60 * 60
	// Six digits of year keep the day within an int32.
	datePattern = `([+-]?\d{1,6})-(\d\d?)-(\d\d?)`
)

// SQLType returns [DateType].
func (Date) SQLType() *Type { return DateType }

// Time returns the start of the day in UTC.
func (d Date) Time() time.Time { return time.Unix(int64(d)*secondsInDay, 0).UTC() }

// String returns text such as "2024-04-10".
func (d Date) String() string { return d.Time().Format(time.DateOnly) }

var wholeDatePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^` + datePattern + `$`) })

// ParseDate reads the text of a DATE literal, such as "2024-04-10". Errors have no code.
func ParseDate(text string) (Date, error) {
	parts := wholeDatePattern().FindStringSubmatch(strings.TrimSpace(text))
	if parts == nil {
		return 0, fmt.Errorf("%.100q is not a date: expected YYYY-MM-DD", text)
	}
	date, err := calendarDay(parts[1], parts[2], parts[3])
	if err != nil {
		return 0, fmt.Errorf("%.100q is not a date: %w", text, err)
	}
	return date, nil
}

func calendarDay(year, month, day string) (Date, error) {
	t := time.Date(digits(year), time.Month(digits(month)), digits(day), 0, 0, 0, 0, time.UTC)
	if int(t.Month()) != digits(month) || t.Day() != digits(day) {
		return 0, errors.New("the calendar has no such day")
	}
	return Date(t.Unix() / secondsInDay), nil
}
