package calendar

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
)

// Unit is a step on the clock or the calendar. Those below a day have a fixed length, and the others follow the clocks of a zone.
type Unit uint8

// The units, from the shortest.
const (
	Millisecond Unit = iota
	Second
	Minute
	Hour
	Day
	Week
	Month
	Quarter
	Year
)

var (
	unitNames = [...]string{"millisecond", "second", "minute", "hour", "day", "week", "month", "quarter", "year"}
	// unitLengths has milliseconds up to a week, and then months.
	unitLengths = [...]int64{1, MillisInSecond, MillisInMinute, MillisInHour, MillisInDay, millisInWeek, 1, 3, 12}
)

func (u Unit) String() string { return unitNames[u] }

// ParseUnit returns the unit of a name in any letter case, which must be from least to most.
func ParseUnit(name string, least, most Unit) (Unit, error) {
	allowed := unitNames[least : most+1]
	if i := slices.Index(allowed, strings.ToLower(name)); i >= 0 {
		return least + Unit(i), nil
	}
	return 0, fmt.Errorf("the unit %.100q is not one of %s", name, strings.Join(allowed, ", "))
}

// Truncate returns the start of the unit that an instant lies in. A week starts on Monday.
func (u Unit) Truncate(instant int64, zone *time.Location) int64 {
	offset := Offset(instant, zone)
	wall := Wall(instant + offset)
	switch {
	case u < Day:
		return instant - floorMod(int64(wall), unitLengths[u])
	case u == Day:
		wall -= Wall(wall.OfDay())
	case u == Week:
		wall = wall.monday()
	default:
		year, month, _ := wall.Time().Date()
		wall = startOf(year, month-(month-1)%time.Month(unitLengths[u]), 1)
	}
	return wall.instantIn(zone, offset)
}

// farthest bounds a step and where it leads, so that nothing overflows. It is some 73 million years.
const farthest = math.MaxInt64 / 4

// Add returns the instant count units later. A day that the new month lacks becomes its last.
func (u Unit) Add(instant int64, zone *time.Location, count int64) (int64, error) {
	longest := unitLengths[u]
	if u >= Month {
		longest *= 31 * MillisInDay
	}
	if !isWithin(count, farthest/longest) || !isWithin(instant, farthest) {
		return 0, fmt.Errorf("%d %ss from the year %d is out of range", count, u, Wall(instant).Time().Year())
	}
	if u < Day {
		return instant + count*unitLengths[u], nil
	}
	offset := Offset(instant, zone)
	wall := Wall(instant + offset)
	if u < Month {
		wall += Wall(count * unitLengths[u])
	} else {
		wall = wall.plusMonths(count * unitLengths[u])
	}
	return wall.instantIn(zone, offset), nil
}

func isWithin(n, most int64) bool { return -most <= n && n <= most }

func (w Wall) plusMonths(months int64) Wall {
	year, month, day := w.Time().Date()
	months += int64(year)*12 + int64(month-1)
	month = time.Month(floorMod(months, 12) + 1)
	year = int((months - int64(month-1)) / 12)
	return startOf(year, month, min(day, daysIn(year, month))) + Wall(w.OfDay())
}

// Between counts the whole units from one instant to another, and is negative if that is earlier.
func (u Unit) Between(from, to int64, zone *time.Location) (int64, error) {
	if !isWithin(from, farthest) || !isWithin(to, farthest) {
		return 0, fmt.Errorf("the time from the year %d to %d is out of range", Wall(from).Time().Year(), Wall(to).Time().Year())
	}
	switch {
	case u < Day:
		return (to - from) / unitLengths[u], nil
	case u < Month:
		return int64(WallAt(to, zone)-WallAt(from, zone)) / unitLengths[u], nil
	}
	return monthsBetween(WallAt(from, zone), WallAt(to, zone)) / unitLengths[u], nil
}

func monthsBetween(from, to Wall) int64 {
	if to < from {
		return -monthsBetween(to, from)
	}
	fromYear, fromMonth, _ := from.Time().Date()
	toYear, toMonth, _ := to.Time().Date()
	months := int64(toYear-fromYear)*12 + int64(toMonth-fromMonth)
	if from.plusMonths(months) > to {
		months--
	}
	return months
}
