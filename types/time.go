package types

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"
)

// Time is a time of day without a zone, as milliseconds since midnight.
type Time int64

// PreciseTime is a value of time(6) or time(9), as nanoseconds since midnight: see [Type.WithPrecision].
type PreciseTime int64

// TimeType holds [Time] values.
var TimeType = withPrecisions(precisions{
	Define[Time]("time", Bigint, Orderable()), preciseTimeType(Microseconds), preciseTimeType(Nanoseconds),
})

func preciseTimeType(digits int) *Type {
	t := Define[PreciseTime](fmt.Sprintf("time(%d)", digits), Bigint, Orderable())
	t.box = func(c *Column, position int32) any { return shownTime{Values[PreciseTime](c)[position], digits} }
	return t
}

// shownTime adds what the value's type says of its text.
type shownTime struct {
	PreciseTime
	digits int
}

func (t shownTime) String() string {
	if time.Duration(t.PreciseTime) == 24*time.Hour { // which DuckDB and PostgreSQL store for the end of a day
		return "24:00:00" + fractionLayout(t.digits)
	}
	return time.Unix(0, int64(t.PreciseTime)).UTC().Format(time.TimeOnly + fractionLayout(t.digits))
}

// SQLType returns [TimeType].
func (Time) SQLType() *Type { return TimeType }

// String returns text such as "10:00:00.000".
func (t Time) String() string { return shownTime{t.Precise(), Milliseconds}.String() }

// Precise returns the same time.
func (t Time) Precise() PreciseTime { return PreciseTime(int64(t) * nanosInMilli) }

// Time rounds down to Presto's type.
func (t PreciseTime) Time() Time { return Time(int64(t) / nanosInMilli) }

// Truncate rounds down to [Milliseconds], [Microseconds] or [Nanoseconds].
func (t PreciseTime) Truncate(digits int) PreciseTime {
	return PreciseTime(truncateNanos(int64(t), digits))
}

const timePattern = `(\d\d?):(\d\d?)(?::(\d\d?)(?:\.(\d{1,9}))?)?`

var wholeTimePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^` + timePattern + `$`) })

// ParseTime reads the text of a TIME literal, such as "10:00" or "10:00:00.123456". Errors have no code.
func ParseTime(text string) (PreciseTime, error) {
	parts := wholeTimePattern().FindStringSubmatch(strings.TrimSpace(text))
	if parts == nil {
		return 0, fmt.Errorf("%.100q is not a time: expected HH:MM[:SS[.fff]]", text)
	}
	seconds, nanos, err := timeOfDay(parts[1:])
	if err != nil {
		return 0, fmt.Errorf("%.100q is not a time: %w", text, err)
	}
	return PreciseTime(seconds*int64(time.Second) + nanos), nil
}

// timeOfDay reads the four parts of timePattern.
func timeOfDay(parts []string) (seconds, nanos int64, err error) {
	hour, minute, second := digits(parts[0]), digits(parts[1]), digits(parts[2])
	if hour > 23 || minute > 59 || second > 59 {
		return 0, 0, errors.New("there is no such time of day")
	}
	return int64(hour*3600 + minute*60 + second), int64(digits((parts[3] + "000000000")[:Nanoseconds])), nil
}
