package standard

import (
	"github.com/rhumb-geo/rhumb/internal/base/calendar"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

func timeUnits() []registry.Function {
	return []registry.Function{{
		Name: "date_trunc", Parameters: "unit, x",
		Description: "Returns the start of the millisecond, second, minute, hour, day, week, month, quarter or year. A week starts on Monday.",
		Example:     "date_trunc('week', DATE '2024-04-10')", Result: "2024-04-08", Impl: generic("varchar, timestamp -> timestamp", dateTrunc),
	}, {
		Name: "date_add", Parameters: "unit, count, x", KnownAs: []string{"timestampadd"},
		Description: "Adds so many units. A day that the new month lacks becomes its last, and days follow the clocks of the zone.",
		Example:     "date_add('month', 1, DATE '2024-01-31')", Result: "2024-02-29", Impl: generic("varchar, bigint, timestamp -> timestamp", dateAdd),
	}, {
		Name: "date_diff", Parameters: "unit, from, to", KnownAs: []string{"timestampdiff"},
		Description: "Counts the whole units between two times, by the clocks of the first one's zone.",
		Example:     "date_diff('hour', TIME '10:30', TIME '12:15')", Result: "1", Impl: generic("varchar, timestamp, timestamp -> bigint", dateDiff),
	}, {
		Name: "last_day_of_month", Parameters: "x", Description: "Returns the last day of the month that x is in.",
		Example: "last_day_of_month(DATE '2024-02-10')", Result: "2024-02-29",
		Impl: ofTime(withDate, func(t types.PreciseTimestamp) (types.Date, error) { return dateOf(wallOf(t).LastDayOfMonth()) }),
	}}
}

type lastUnit = compiled[calendar.Unit]

// unitsOf returns the parser of the units that a type has.
func unitsOf(t *types.Type) func(name string) (calendar.Unit, error) {
	least, most := calendar.Millisecond, calendar.Year
	switch kindOf(t) {
	case types.DateType:
		least = calendar.Day
	case types.TimeType:
		most = calendar.Hour
	}
	return func(name string) (calendar.Unit, error) { return calendar.ParseUnit(name, least, most) }
}

func dateTrunc(args []*types.Type) (implementation, error) {
	t := anyTime.parameter(args[1])
	if t == nil || !widensTo(args[0], types.Varchar) {
		return noMatch()
	}
	return byRow(func(_ *env, last *lastUnit, args []*types.Column, out *types.Column) rowStep {
		unitAt, read, write := last.reader(args[0], unitsOf(t)), readTimes(args[1]), timeWriter(out)
		return func(row int32) error {
			unit, err := unitAt(row)
			if err != nil {
				return err
			}
			x := read(row)
			return write(row, x.WithInstant(unit.Truncate(x.Millis(), x.Location()), 0))
		}
	}, kindOf(t), types.Varchar, t), nil
}

func dateAdd(args []*types.Type) (implementation, error) {
	t := anyTime.parameter(args[2])
	if t == nil || !widensTo(args[0], types.Varchar) || !widensTo(args[1], types.Bigint) {
		return noMatch()
	}
	return byRow(func(_ *env, last *lastUnit, args []*types.Column, out *types.Column) rowStep {
		unitAt, add := last.reader(args[0], unitsOf(t)), adding(args[2], out)
		counts, at := open[int64](args[1])
		return func(row int32) error {
			unit, err := unitAt(row)
			if err != nil {
				return err
			}
			return add(row, unit, counts[at[row]])
		}
	}, t, types.Varchar, types.Bigint, t), nil
}

// adding returns a function that sets a row of out to that of times, so many units later.
func adding(times, out *types.Column) func(row int32, unit calendar.Unit, count int64) error {
	read, write := readTimes(times), timeWriter(out)
	return func(row int32, unit calendar.Unit, count int64) error {
		x := read(row)
		later, err := unit.Add(x.Millis(), x.Location(), count)
		if err != nil {
			return err
		}
		return write(row, x.WithInstant(later, x.Nanos()))
	}
}

// timePair returns the types as which two times are taken, which need no cast, and the one that holds both. That may be nil.
func timePair(a, b *types.Type) (pair []*types.Type, common *types.Type) {
	common, pair = anyTime.parameter(registry.CommonType(a, b)), []*types.Type{a, b}
	for i, t := range pair {
		if t == types.Unknown {
			pair[i] = common
		}
	}
	return pair, common
}

func dateDiff(args []*types.Type) (implementation, error) {
	pair, common := timePair(args[1], args[2])
	if common == nil || !widensTo(args[0], types.Varchar) {
		return noMatch()
	}
	return byRow(func(_ *env, last *lastUnit, args []*types.Column, out *types.Column) rowStep {
		unitAt, readFrom, readTo := last.reader(args[0], unitsOf(common)), readTimes(args[1]), readTimes(args[2])
		results := types.Values[int64](out)
		return func(row int32) error {
			unit, err := unitAt(row)
			if err != nil {
				return err
			}
			from := readFrom(row)
			results[row], err = unit.Between(from.Millis(), readTo(row).Millis(), from.Location())
			return err
		}
	}, types.Bigint, types.Varchar, pair[0], pair[1]), nil
}
