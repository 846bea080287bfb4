package standard

import (
	"fmt"
	"slices"

	"github.com/rhumb-geo/rhumb/internal/base/calendar"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// A time of day, in any precision, is cast as that time on 1970-01-01, and a date as its start, both in UTC.
// So one path, by [types.PreciseTimestamp], serves all that Presto's own timestamps do not.
func preciseCasts() []registry.Function {
	return []registry.Function{
		fromText("10:00", "10:00:00.000", func(text string) (types.Time, error) {
			t, err := types.ParseTime(text)
			return t.Time(), err
		}),
		toText[types.Time]("10:00:00.000"),
		cast("Converts to or from a time of day, or a timestamp of 6 or 9 digits. Digits that the result lacks are dropped.",
			"CAST(TIMESTAMP '2024-04-10 10:00:00.123456789' AS time(6))", "10:00:00.123456", binding("time -> T", castPrecisely)),
	}
}

func castPrecisely(_ *registry.Registry, args []*types.Type, to *types.Type) (implementation, error) {
	if to == nil {
		return noMatch()
	}
	from := args[0]
	fromKind, toKind := kindOf(from), kindOf(to)
	switch {
	case from.IsPrecise() && to == types.Varchar:
		return columnar(writeTimes, to, from), nil
	case from == types.Varchar && to.IsPrecise() && toKind == types.TimeType:
		return parsingTimes(to, parseTime), nil
	case from == types.Varchar && to.IsPrecise():
		return parsingTimes(to, parseTimestamp), nil
	case !slices.Contains(anyTime, fromKind) || !slices.Contains(anyTime, toKind),
		fromKind == types.DateType && toKind == types.TimeType, fromKind == types.TimeType && toKind == types.DateType:
		return noMatch()
	}
	return castTimes(from, to), nil
}

func writeTimes(_ *env, args []*types.Column, rows []int32, out *types.Column) {
	results := types.Values[string](out)
	for _, row := range rows {
		results[row] = fmt.Sprint(args[0].Value(row))
	}
}

func castTimes(from, to *types.Type) implementation {
	return byRow(func(_ *env, _ *struct{}, args []*types.Column, out *types.Column) rowStep {
		read, write := readTimes(args[0]), timeWriter(out)
		return func(row int32) error { return write(row, read(row)) }
	}, to, from)
}

func parsingTimes(to *types.Type, parse func(string) (types.PreciseTimestamp, error)) implementation {
	return byRow(func(_ *env, _ *struct{}, args []*types.Column, out *types.Column) rowStep {
		texts, at := open[string](args[0])
		write := timeWriter(out)
		return func(row int32) error {
			t, err := parse(texts[at[row]])
			if err != nil {
				return err
			}
			return write(row, t)
		}
	}, to, types.Varchar)
}

func parseTime(text string) (types.PreciseTimestamp, error) {
	t, err := types.ParseTime(text)
	return onFirstDay(t), err
}

func parseTimestamp(text string) (types.PreciseTimestamp, error) {
	t, _, err := types.ParsePreciseTimestamp(text)
	return t, err
}

type timeReader func(row int32) types.PreciseTimestamp

func onFirstDay(t types.PreciseTime) types.PreciseTimestamp {
	return types.PreciseTimestamp{}.WithInstant(int64(t.Time()), int64(t-t.Time().Precise()))
}

func readTimes(column *types.Column) timeReader {
	switch t := column.Type(); {
	case t == types.DateType:
		return reading(column, func(d types.Date) types.PreciseTimestamp { return startOfDay(d).Precise() })
	case t == types.TimestampType, t == types.TimeType:
		return reading(column, types.Timestamp.Precise)
	case t == types.ZonedTimestampType:
		return reading(column, types.ZonedTimestamp.Precise)
	case t.WithPrecision(types.Milliseconds) == types.TimeType:
		return reading(column, onFirstDay)
	}
	return reading(column, func(t types.PreciseTimestamp) types.PreciseTimestamp { return t })
}

func reading[T any](column *types.Column, convert func(T) types.PreciseTimestamp) timeReader {
	values, at := open[T](column)
	return func(row int32) types.PreciseTimestamp { return convert(values[at[row]]) }
}

// timeWriter returns a function that sets a row of out. A type without a zone gets the time in UTC, but
// a date is that in the value's own zone.
func timeWriter(out *types.Column) func(row int32, t types.PreciseTimestamp) error {
	to := out.Type()
	switch kind := to.WithPrecision(types.Milliseconds); {
	case to == types.DateType:
		return setting(out, func(t types.PreciseTimestamp) (types.Date, error) { return dateOf(wallOf(t)) })
	case to == types.TimestampType:
		return setting(out, func(t types.PreciseTimestamp) (int64, error) { return t.Millis(), nil })
	case to == types.ZonedTimestampType:
		return setting(out, types.PreciseTimestamp.Zoned)
	case to == types.TimeType:
		return setting(out, func(t types.PreciseTimestamp) (types.Time, error) { return timeOfDay(t).Time(), nil })
	case kind == types.TimeType:
		return setting(out, func(t types.PreciseTimestamp) (types.PreciseTime, error) {
			return timeOfDay(t).Truncate(to.Precision()), nil
		})
	default:
		return setting(out, func(t types.PreciseTimestamp) (types.PreciseTimestamp, error) {
			if kind == types.TimestampType {
				t = types.PreciseTimestamp{}.WithInstant(t.Millis(), t.Nanos())
			}
			if to.Precision() == types.Microseconds && !t.FitsMicros() {
				return t, fmt.Errorf("the year %d is out of range for %s", t.Time().Year(), to)
			}
			return t.Truncate(to.Precision()), nil
		})
	}
}

func setting[T any](out *types.Column, convert func(types.PreciseTimestamp) (T, error)) func(int32, types.PreciseTimestamp) error {
	results := types.Values[T](out)
	return func(row int32, t types.PreciseTimestamp) (err error) {
		results[row], err = convert(t)
		return err
	}
}

func timeOfDay(t types.PreciseTimestamp) types.PreciseTime {
	return types.Time(calendar.Wall(t.Millis()).OfDay()).Precise() + types.PreciseTime(t.Nanos())
}
