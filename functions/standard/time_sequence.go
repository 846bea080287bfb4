package standard

import (
	"errors"
	"fmt"

	"github.com/rhumb-geo/rhumb/internal/base/calendar"
	"github.com/rhumb-geo/rhumb/internal/base/limit"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

func timeSequences() []registry.Function {
	return []registry.Function{{
		Name: "sequence", Parameters: "start, stop", Description: "Lists the days from start to stop.",
		Example: "sequence(DATE '2024-02-29', DATE '2024-03-01')", Result: "[2024-02-29, 2024-03-01]",
		Impl: byRow(timeSequence, types.ArrayType(types.DateType), types.DateType, types.DateType),
	}, {
		Name: "sequence", Parameters: "start, stop, step", Description: "Lists dates or timestamps from start by step, and not past stop.",
		Example: "sequence(DATE '2024-01-31', DATE '2024-03-01', INTERVAL '1' MONTH)", Result: "[2024-01-31, 2024-02-29]",
		Impl: generic("timestamp, timestamp, interval -> array(timestamp)", func(args []*types.Type) (implementation, error) {
			t, step := withDate.parameter(registry.CommonType(args[0], args[1])), args[2]
			if step == types.Unknown {
				step = types.DayIntervalType
			}
			if t == nil || !isInterval(step) {
				return noMatch()
			}
			return byRow(timeSequence, types.ArrayType(t), t, t, step), nil
		}),
	}}
}

func timeSequence(env *env, _ *struct{}, args []*types.Column, out *types.Column) rowStep {
	t, readStart, readStop, results := args[0].Type(), readTimes(args[0]), readTimes(args[1]), types.Values[types.Array](out)
	stepAt := func(row int32) (calendar.Unit, int64, error) { //nolint:unparam // the steps of an interval can fail
		return calendar.Day, 1 - 2*oneIf[int64](readStop(row).Millis() < readStart(row).Millis()), nil
	}
	if len(args) > 2 {
		stepAt = readSteps(args[2], t)
	}
	elements := types.NewBuffer(t)
	return func(row int32) error {
		unit, step, err := stepAt(row)
		if err != nil {
			return err
		}
		start := readStart(row)
		length, err := timeSequenceLength(start, readStop(row), unit, step)
		if err != nil {
			return fmt.Errorf("from %s to %s: %w", args[0].Value(row), args[1].Value(row), err)
		}
		const mostBytes = 16
		env.Reserve(mostBytes * length)
		first := int32(elements.Len())
		elements.Reset(int(first) + int(length))
		write := timeWriter(elements)
		for i := int64(0); err == nil && i < length; i++ {
			millis, _ := unit.Add(start.Millis(), start.Location(), i*step) // it is between start and stop
			err = write(first+int32(i), start.WithInstant(millis, start.Nanos()))
		}
		results[row] = types.NewArray(elements, first, first+int32(length))
		return err
	}
}

func timeSequenceLength(start, stop types.PreciseTimestamp, unit calendar.Unit, step int64) (int64, error) {
	// The elements have start's nanoseconds, so the one in stop's millisecond may be past it.
	last := stop.Millis() - oneIf[int64](step > 0 && start.Nanos() > stop.Nanos()) + oneIf[int64](step < 0 && start.Nanos() < stop.Nanos())
	distance, err := unit.Between(start.Millis(), last, start.Location())
	switch {
	case err != nil:
		return 0, err
	case step == 0 || last != start.Millis() && (step < 0) != (last < start.Millis()):
		return 0, errors.New("the step does not lead there")
	case distance/step >= limit.Sequence:
		return 0, fmt.Errorf("the steps are more than the limit of %d", limit.Sequence)
	}
	return distance/step + 1, nil
}
