package standard

import (
	"slices"

	"github.com/rhumb-geo/rhumb/internal/base/calendar"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// A function of time is written once, for [types.PreciseTimestamp]. [readTimes] and [timeWriter] make it serve
// dates, times of day and timestamps of every precision.

// timeKinds lists the types that a function takes, each in any precision. The first is that of a bare NULL.
type timeKinds []*types.Type

var (
	timestamps = timeKinds{types.TimestampType, types.ZonedTimestampType}
	withDate   = timeKinds{types.TimestampType, types.ZonedTimestampType, types.DateType}
	anyTime    = timeKinds{types.TimestampType, types.ZonedTimestampType, types.DateType, types.TimeType}
)

// parameter returns the type as which an argument is taken, or nil.
func (kinds timeKinds) parameter(arg *types.Type) *types.Type {
	switch {
	case arg == types.Unknown:
		return kinds[0]
	case arg != nil && slices.Contains(kinds, kindOf(arg)):
		return arg
	}
	return nil
}

func kindOf(t *types.Type) *types.Type { return t.WithPrecision(types.Milliseconds) }

// widensTo reports whether a call needs no CAST to pass a value of one type as another.
func widensTo(from, to *types.Type) bool { return registry.CommonType(from, to) == to }

func wallOf(t types.PreciseTimestamp) calendar.Wall { return calendar.WallAt(t.Millis(), t.Location()) }

// ofTime implements a function of one value of some kinds of time.
func ofTime[R any](takes timeKinds, f func(types.PreciseTimestamp) (R, error)) implementation {
	return generic("timestamp -> "+types.TypeOf[R]().String(), func(args []*types.Type) (implementation, error) {
		t := takes.parameter(args[0])
		if t == nil {
			return noMatch()
		}
		return byRow(func(_ *env, _ *struct{}, args []*types.Column, out *types.Column) rowStep {
			read, results := readTimes(args[0]), types.Values[R](out)
			return func(row int32) (err error) {
				results[row], err = f(read(row))
				return err
			}
		}, types.TypeOf[R](), t), nil
	})
}
