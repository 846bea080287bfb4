package standard

import (
	"fmt"
	"math"

	"github.com/rhumb-geo/rhumb/internal/base/calendar"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

type interval interface {
	types.DayInterval | types.MonthInterval
	fmt.Stringer
}

// The operators are generic and follow those for numbers, so that NULL * 2 stays a number.
func intervalOperators() []registry.Function {
	return []registry.Function{{
		Name: "+", Parameters: "a, b", Description: "Adds an interval to a time or to another interval. A day is 24 hours here.",
		Example: "DATE '2024-01-31' + INTERVAL '1' MONTH", Result: "2024-02-29", Impl: generic("timestamp, interval -> timestamp", shift('+')),
	}, {
		Name: "-", Parameters: "a, b", Description: "Takes an interval from a time or from another interval.",
		Example: "TIME '10:00' - INTERVAL '90' MINUTE", Result: "08:30:00.000", Impl: generic("timestamp, interval -> timestamp", shift('-')),
	}, {
		Name: "-", Parameters: "a, b", Description: "Returns the time from b to a, in whole milliseconds.",
		Example: "DATE '2024-03-01' - DATE '2024-02-01'", Result: "29 00:00:00.000",
		Impl: generic("timestamp, timestamp -> interval day to second", timeDifference),
	}, {
		Name: "-", Parameters: "interval", Description: "Negates an interval.",
		Example: "-(INTERVAL '18' MONTH)", Result: "-1-6", Impl: generic("interval -> interval", negateInterval),
	}, {
		Name: "*", Parameters: "a, b", Description: "Multiplies an interval and a number, and drops what is less than a millisecond or a month.",
		Example: "INTERVAL '1' HOUR * 1.5", Result: "0 01:30:00.000", Impl: generic("interval, N -> interval", scale('*')),
	}, {
		Name: "/", Parameters: "interval, divisor", Description: "Divides an interval, and drops what is less than a millisecond or a month.",
		Example: "INTERVAL '1' YEAR / 5", Result: "0-2", Impl: generic("interval, N -> interval", scale('/')),
	}}
}

func intervals() []registry.Function {
	return []registry.Function{
		{
			Name: "to_milliseconds", Parameters: "interval", Description: "Returns the length in milliseconds.",
			Example: "to_milliseconds(INTERVAL '1' MINUTE)", Result: "60000", Impl: mapping(func(i types.DayInterval) int64 { return int64(i) }),
		},
		cast("Writes days and the rest.", "CAST(INTERVAL '36' HOUR AS varchar)", "1 12:00:00.000", mapping(types.DayInterval.String)),
		cast("Writes years and months.", "CAST(INTERVAL '18' MONTH AS varchar)", "1-6", mapping(types.MonthInterval.String)),
	}
}

func intervalTotals() []registry.Function {
	return append(totalsOf[types.DayInterval]("HOUR", "0 09:00:00.000", "0 03:00:00.000"), totalsOf[types.MonthInterval]("YEAR", "9-0", "3-0")...)
}

func totalsOf[I interval](unit, sum, mean string) []registry.Function {
	return []registry.Function{{
		Name: "sum", Parameters: "x", Description: "Adds intervals.",
		Example: overThree("sum(x * INTERVAL '1' " + unit + ")"), Result: sum,
		Impl: summing[I](addIntegers[I], mergeIntegers, func(all total[int64]) (I, error) {
			sum, err := integerSum(all)
			if err != nil || int64(I(sum)) != sum {
				return 0, types.Errorf(types.NumericValueOutOfRange, "the total of %d values is out of range for %s", all.count, types.TypeOf[I]())
			}
			return I(sum), nil
		}),
	}, {
		Name: "avg", Parameters: "x", Description: "Returns the mean of intervals, to the nearest millisecond or month.",
		Example: overThree("avg(x * INTERVAL '1' " + unit + ")"), Result: mean,
		Impl: summing[I](addIntegers[I], mergeIntegers, func(all total[int64]) (I, error) {
			sum := float64(all.high-all.low>>63)*(1<<64) + float64(all.low)
			return intervalOf[I](roundHalfUp(sum / float64(all.count)))
		}),
	}}
}

func isInterval(t *types.Type) bool {
	return t == types.DayIntervalType || t == types.MonthIntervalType
}

func shift(symbol byte) specializer {
	return func(args []*types.Type) (implementation, error) {
		switch common := registry.CommonType(args...); common {
		case types.DayIntervalType:
			return columnar(integerOperator[int64](symbol), common, common, common), nil
		case types.MonthIntervalType:
			return columnar(integerOperator[int32](symbol), common, common, common), nil
		}
		place := 0 // of the time
		if symbol == '+' && anyTime.parameter(args[1]) != nil && args[1] != types.Unknown {
			place = 1
		}
		t, step := anyTime.parameter(args[place]), args[1-place]
		if step == types.Unknown {
			step = types.DayIntervalType
		}
		if t == nil || !isInterval(step) {
			return noMatch()
		}
		parameters := repeated(step, 2)
		parameters[place] = t
		return byRow(func(_ *env, _ *struct{}, args []*types.Column, out *types.Column) rowStep {
			add, stepAt := adding(args[place], out), readSteps(args[1-place], t)
			return func(row int32) error {
				unit, count, err := stepAt(row)
				if err != nil {
					return err
				}
				if symbol == '-' {
					count = -count
				}
				return add(row, unit, count)
			}
		}, t, parameters...), nil
	}
}

// readSteps returns a function that gives a row's interval as a step for times of type t.
func readSteps(column *types.Column, t *types.Type) func(row int32) (calendar.Unit, int64, error) {
	if column.Type() == types.MonthIntervalType {
		months, at := open[int32](column)
		return func(row int32) (calendar.Unit, int64, error) { return calendar.Month, int64(months[at[row]]), nil }
	}
	steps, at := open[types.DayInterval](column)
	return func(row int32) (calendar.Unit, int64, error) {
		step := steps[at[row]]
		if t == types.DateType && step%calendar.MillisInDay != 0 {
			return 0, 0, fmt.Errorf("a date moves by whole days, not by %s; cast it to timestamp", step)
		}
		return calendar.Millisecond, int64(step), nil
	}
}

func timeDifference(args []*types.Type) (implementation, error) {
	pair, common := timePair(args[0], args[1])
	if common == nil {
		return noMatch()
	}
	return byRow(func(_ *env, _ *struct{}, args []*types.Column, out *types.Column) rowStep {
		readTo, readFrom, results := readTimes(args[0]), readTimes(args[1]), types.Values[int64](out)
		return func(row int32) (err error) {
			results[row], err = calendar.Millisecond.Between(readFrom(row).Millis(), readTo(row).Millis(), nil)
			return err
		}
	}, types.DayIntervalType, pair...), nil
}

func negateInterval(args []*types.Type) (implementation, error) {
	switch args[0] {
	case types.DayIntervalType:
		return registry.Unary(negateInteger[types.DayInterval]), nil
	case types.MonthIntervalType:
		return registry.Unary(negateInteger[types.MonthInterval]), nil
	}
	return noMatch()
}

func scale(symbol byte) specializer {
	return func(args []*types.Type) (implementation, error) {
		t, factor, isFactorFirst := args[0], args[1], symbol == '*' && isInterval(args[1])
		if isFactorFirst {
			t, factor = factor, t
		}
		switch {
		case !isInterval(t) || !widensTo(factor, types.Double):
			return noMatch()
		case t == types.MonthIntervalType:
			return scaling[types.MonthInterval](symbol, factor, isFactorFirst), nil
		}
		return scaling[types.DayInterval](symbol, factor, isFactorFirst), nil
	}
}

func scaling[I interval](symbol byte, factor *types.Type, isFactorFirst bool) implementation {
	switch {
	case symbol == '/':
		return registry.Binary(func(_ *env, i I, divisor float64) (I, error) {
			if divisor == 0 {
				return 0, types.Errorf(types.DivisionByZero, "%s / 0 divides by zero", i)
			}
			return intervalOf[I](float64(i) / divisor)
		})
	case widensTo(factor, types.Bigint):
		return eitherWay(isFactorFirst, func(_ *env, i I, factor int64) (I, error) {
			product, ok := multiply(int64(i), factor)
			if !ok || int64(I(product)) != product {
				return 0, types.Errorf(types.NumericValueOutOfRange, "%s * %d is out of range for %s", i, factor, types.TypeOf[I]())
			}
			return I(product), nil
		})
	}
	return eitherWay(isFactorFirst, func(_ *env, i I, factor float64) (I, error) { return intervalOf[I](float64(i) * factor) })
}

func eitherWay[A, B, R any](isSwapped bool, f func(*env, A, B) (R, error)) implementation {
	if isSwapped {
		return registry.Binary(func(env *env, b B, a A) (R, error) { return f(env, a, b) })
	}
	return registry.Binary(f)
}

// intervalOf drops the fraction of a count of milliseconds or months.
func intervalOf[I interval](count float64) (I, error) {
	if !(math.Abs(count) < 1<<63) || int64(I(int64(count))) != int64(count) {
		return 0, types.Errorf(types.NumericValueOutOfRange, "%s is out of range for %s", appendFloat(nil, count), types.TypeOf[I]())
	}
	return I(count), nil
}
