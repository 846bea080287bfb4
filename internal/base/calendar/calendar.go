// Package calendar computes with days and times as Presto does, and reads and writes their texts.
//
// An instant is the milliseconds since 1970-01-01 00:00 UTC, and a [Wall] is what the clocks of a zone then show.
// The calendar is the Gregorian one, also before it came into use.
package calendar

import (
	"fmt"
	"time"
)

// Wall is a date and a time of day, as milliseconds since 1970-01-01 00:00.
type Wall int64

// The lengths of a wall clock's units.
const (
	MillisInSecond = 1000
	MillisInMinute = 60 * MillisInSecond
	MillisInHour   = 60 * MillisInMinute
	MillisInDay    = 24 * MillisInHour
	millisInWeek   = 7 * MillisInDay
)

// WallAt returns what a zone's clocks show at an instant.
func WallAt(instant int64, zone *time.Location) Wall { return Wall(instant + Offset(instant, zone)) }

// Offset returns the milliseconds by which a zone's clocks are ahead of UTC at an instant.
func Offset(instant int64, zone *time.Location) int64 {
	if zone == time.UTC {
		return 0
	}
	_, seconds := time.UnixMilli(instant).In(zone).Zone()
	return int64(seconds) * MillisInSecond
}

// instantIn returns when a zone's clocks show w. Of two such instants it prefers the one with the given offset, and
// then the earlier. A time that the clocks skip moves on by as much as they did.
func (w Wall) instantIn(zone *time.Location, offset int64) int64 {
	fits := func(offset int64) bool { return Offset(int64(w)-offset, zone) == offset }
	if fits(offset) {
		return int64(w) - offset
	}
	before, after := Offset(int64(w)-MillisInDay, zone), Offset(int64(w)+MillisInDay, zone)
	if fits(after) && !fits(before) {
		return int64(w) - after
	}
	return int64(w) - before
}

// Time returns the same date and time of day in UTC.
func (w Wall) Time() time.Time { return time.UnixMilli(int64(w)).UTC() }

// Days returns the whole days since 1970-01-01, rounded down.
func (w Wall) Days() int64 { return (int64(w) - w.OfDay()) / MillisInDay }

// OfDay returns the milliseconds since midnight.
func (w Wall) OfDay() int64 { return floorMod(int64(w), MillisInDay) }

// Weekday counts from 1 for Monday to 7 for Sunday.
func (w Wall) Weekday() int64 { return floorMod(w.Days()+3, 7) + 1 }

// LastDayOfMonth returns the start of that day.
func (w Wall) LastDayOfMonth() Wall {
	year, month, _ := w.Time().Date()
	return startOf(year, month+1, 0)
}

func (w Wall) monday() Wall { return w - Wall(w.OfDay()+(w.Weekday()-1)*MillisInDay) }

func floorMod(n, divisor int64) int64 {
	rest := n % divisor
	return rest + divisor&(rest>>63)
}

// startOf carries over a month or a day that is out of range.
func startOf(year int, month time.Month, day int) Wall {
	return Wall(time.Date(year, month, day, 0, 0, 0, 0, time.UTC).UnixMilli())
}

func daysIn(year int, month time.Month) int {
	if month == time.February && year%4 == 0 && (year%100 != 0 || year%400 == 0) {
		return 29
	}
	return int([...]uint8{31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}[month-1])
}

func dayOfMonth(year, month, day int) (Wall, error) {
	if month < 1 || month > 12 || day < 1 || day > daysIn(year, time.Month(month)) {
		return 0, fmt.Errorf("the calendar has no day %04d-%02d-%02d", year, month, day)
	}
	return startOf(year, time.Month(month), day), nil
}

func dayOfYear(year, day int) (Wall, error) {
	if start := startOf(year, time.January, day); start.Time().Year() == year {
		return start, nil
	}
	return 0, fmt.Errorf("the year %d has no day %d", year, day)
}

// dayOfWeek numbers weeks as ISO 8601 does, where the first one has January 4.
func dayOfWeek(year, week, weekday int) (Wall, error) {
	start := startOf(year, time.January, 4).monday() + Wall(week-1)*millisInWeek + Wall(weekday-1)*MillisInDay
	if inYear, inWeek := start.Time().ISOWeek(); inYear != year || inWeek != week {
		return 0, fmt.Errorf("the year %d has no day %d of week %d", year, weekday, week)
	}
	return start, nil
}

func timeOfDay(hour, minute, second int) (Wall, error) {
	if hour > 23 || minute > 59 || second > 59 {
		return 0, fmt.Errorf("a day has no time %02d:%02d:%02d", hour, minute, second)
	}
	return Wall(hour*MillisInHour + minute*MillisInMinute + second*MillisInSecond), nil
}
