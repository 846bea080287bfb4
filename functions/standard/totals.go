package standard

import (
	"errors"
	"math/bits"
	"slices"
	"unsafe"

	"github.com/rhumb-geo/rhumb/internal/base/reuse"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// overThree returns a statement that applies an aggregate to three rows.
func overThree(call string) string {
	return "SELECT " + call + " FROM (VALUES (1, 'a'), (2, 'b'), (6, 'c')) AS t(x, name)"
}

func totals() []registry.Function {
	return slices.Concat(sums(), variances(), percentiles(), severalExtremes())
}

func sums() []registry.Function {
	return []registry.Function{{
		Name: "count", Description: "Counts the rows, written count(*).",
		Example: overThree("count(*)"), Result: "3", Impl: counting(false),
	}, {
		Name: "count", Parameters: "x", Description: "Counts the values that are not NULL.",
		Example: overThree("count(nullif(x, 2))"), Result: "2",
		Impl: generic("T -> bigint -> bigint", func(args []*types.Type) (implementation, error) {
			return counting(false, args...), nil
		}),
	}, {
		Name: "count_if", Parameters: "condition", Description: "Counts the rows for which the condition is true.",
		Example: overThree("count_if(x > 1)"), Result: "2", Impl: counting(true, types.Boolean),
	}, {
		Name: "sum", Parameters: "x", Description: "Adds integers. A total beyond bigint is an error.",
		Example: overThree("sum(x)"), Result: "9", Impl: summing[int64](addIntegers[int64], mergeIntegers, integerSum),
	}, {
		Name: "sum", Parameters: "x", Description: "Adds doubles, at twice their precision.",
		Example: overThree("sum(x / 2.0)"), Result: "4.5", Impl: summing[float64](addFloats[float64], mergeFloats, floatSum[float64]),
	}, {
		Name: "sum", Parameters: "x", Description: "Adds reals, as doubles.",
		Example: overThree("sum(CAST(x AS real))"), Result: "9.0", Impl: summing[float32](addFloats[float32], mergeFloats, floatSum[float32]),
	}, {
		Name: "avg", Parameters: "x", Description: "Returns the mean.",
		Example: overThree("avg(x)"), Result: "3.0", Impl: summing[float64](addFloats[float64], mergeFloats, mean[float64]),
	}, {
		Name: "avg", Parameters: "x", Description: "Returns the mean of reals.",
		Example: overThree("avg(CAST(x AS real))"), Result: "3.0", Impl: summing[float32](addFloats[float32], mergeFloats, mean[float32]),
	}}
}

func counting(onlyTrue bool, parameters ...*types.Type) implementation {
	return registry.Aggregate(parameters, types.Bigint, types.Bigint, func() registry.Accumulator {
		return &counter{onlyTrue: onlyTrue}
	})
}

type counter struct {
	onlyTrue bool
	counts   []int64
}

func (c *counter) Grow(groups int) { c.counts = grown(c.counts, groups) }
func (c *counter) Size() int64     { return reuse.Bytes(c.counts) }

func (c *counter) Add(_ *env, groups []int32, args []*types.Column, rows []int32) error {
	switch counts := c.counts; {
	case c.onlyTrue:
		conditions, at := open[bool](args[0])
		for _, row := range rows {
			counts[groups[row]] += oneIf[int64](conditions[at[row]])
		}
	case len(counts) == 1:
		counts[0] += int64(len(rows))
	default:
		for _, row := range rows {
			counts[groups[row]]++
		}
	}
	return nil
}

func (c *counter) Merge(_ *env, groups []int32, states *types.Column, rows []int32) error {
	counts, at := open[int64](states)
	for _, row := range rows {
		c.counts[groups[row]] += counts[at[row]]
	}
	return nil
}

func (c *counter) Partial(env *env, groups []int32) (*types.Column, error) {
	return c.Final(env, groups)
}

func (c *counter) Final(_ *env, groups []int32) (*types.Column, error) {
	counts := make([]int64, len(groups))
	for i, group := range groups {
		counts[i] = c.counts[group]
	}
	return types.ColumnOf(counts...), nil
}

// total is a sum at twice the width of N, so that the order of its terms, and thus the number of
// threads, hardly matters. For int64 it is a 128-bit integer. For float64, high is the plain sum
// and low is what rounding has taken from it.
type total[N int64 | float64] struct {
	high, low N
	count     int64
}

// summing implements an aggregate over totals. Its partial state is the row (high, low, count).
func summing[In any, N int64 | float64, Out any](
	add func(totals []total[N], groups []int32, column *types.Column, rows []int32),
	merge func(a, b total[N]) total[N],
	final func(total[N]) (Out, error),
) implementation {
	state := types.RowType(
		types.Field{Name: "high", Type: types.TypeOf[N]()},
		types.Field{Name: "low", Type: types.TypeOf[N]()},
		types.Field{Name: "count", Type: types.Bigint},
	)
	return registry.Aggregate([]*types.Type{types.TypeOf[In]()}, state, types.TypeOf[Out](), func() registry.Accumulator {
		return &summer[N, Out]{state: state, add: add, merge: merge, final: final}
	})
}

type summer[N int64 | float64, Out any] struct {
	state  *types.Type
	add    func(totals []total[N], groups []int32, column *types.Column, rows []int32)
	merge  func(a, b total[N]) total[N]
	final  func(total[N]) (Out, error)
	totals []total[N]
}

func (s *summer[N, Out]) Grow(groups int) { s.totals = grown(s.totals, groups) }
func (s *summer[N, Out]) Size() int64     { return int64(cap(s.totals)) * int64(unsafe.Sizeof(total[N]{})) }

func (s *summer[N, Out]) Add(_ *env, groups []int32, args []*types.Column, rows []int32) error {
	s.add(s.totals, groups, args[0], rows)
	return nil
}

func (s *summer[N, Out]) Merge(_ *env, groups []int32, states *types.Column, rows []int32) error {
	values, at := open[types.Row](states)
	var known []*types.Column
	var highs, lows []N
	var counts []int64
	var places [3][]int32
	for _, row := range rows {
		fields, i := values[at[row]].Fields()
		if !slices.Equal(fields, known) {
			known, highs, lows, counts = fields, types.Values[N](fields[0]), types.Values[N](fields[1]), types.Values[int64](fields[2])
			places = [3][]int32{fields[0].Positions(), fields[1].Positions(), fields[2].Positions()}
		}
		other := total[N]{highs[places[0][i]], lows[places[1][i]], counts[places[2][i]]}
		s.totals[groups[row]] = s.merge(s.totals[groups[row]], other)
	}
	return nil
}

func (s *summer[N, Out]) Partial(_ *env, groups []int32) (*types.Column, error) {
	highs, lows, counts := make([]N, len(groups)), make([]N, len(groups)), make([]int64, len(groups))
	for i, group := range groups {
		highs[i], lows[i], counts[i] = s.totals[group].high, s.totals[group].low, s.totals[group].count
	}
	return rowsOf(s.state, nil, types.ColumnOf(highs...), types.ColumnOf(lows...), types.ColumnOf(counts...)), nil
}

// rowsOf returns the column of a row type that has these columns as its fields.
func rowsOf(t *types.Type, nulls []bool, fields ...*types.Column) *types.Column {
	rows := make([]types.Row, fields[0].Len())
	for i := range rows {
		rows[i] = types.NewRow(fields, int32(i))
	}
	return types.NewColumn(t, rows, nulls)
}

func (s *summer[N, Out]) Final(_ *env, groups []int32) (*types.Column, error) {
	results := make([]Out, len(groups))
	column := types.ColumnOf(results...)
	for i, group := range groups {
		err := registry.ErrNull
		if s.totals[group].count > 0 {
			results[i], err = s.final(s.totals[group])
		}
		if err != nil && !errors.Is(err, registry.ErrNull) {
			return nil, err
		}
		if err != nil {
			column.SetNull(int32(i))
		}
	}
	return column, nil
}

func mergeIntegers(a, b total[int64]) total[int64] {
	low, carry := bits.Add64(uint64(a.low), uint64(b.low), 0)
	return total[int64]{a.high + b.high + int64(carry), int64(low), a.count + b.count}
}

func addIntegers[T integer](totals []total[int64], groups []int32, column *types.Column, rows []int32) {
	values, at := open[T](column)
	if len(totals) == 1 { // a lone total stays in registers
		sum := totals[0]
		for _, row := range rows {
			x := int64(values[at[row]])
			sum = mergeIntegers(sum, total[int64]{x >> 63, x, 1})
		}
		totals[0] = sum
		return
	}
	for _, row := range rows {
		sum, x := &totals[groups[row]], int64(values[at[row]])
		*sum = mergeIntegers(*sum, total[int64]{x >> 63, x, 1})
	}
}

func integerSum(sum total[int64]) (int64, error) {
	if sum.high != sum.low>>63 {
		return 0, types.Errorf(types.NumericValueOutOfRange, "the total of %d values is out of range for bigint", sum.count)
	}
	return sum.low, nil
}

// twoSum returns a + b as rounded, and exactly what the rounding lost (Knuth).
func twoSum(a, b float64) (sum, lost float64) {
	sum = a + b
	ofB := sum - a
	return sum, (a - (sum - ofB)) + (b - ofB)
}

func mergeFloats(a, b total[float64]) total[float64] {
	high, lost := twoSum(a.high, b.high)
	return total[float64]{high, a.low + (b.low + lost), a.count + b.count}
}

func addFloats[T float](totals []total[float64], groups []int32, column *types.Column, rows []int32) {
	values, at := open[T](column)
	if len(totals) == 1 { // a lone total stays in registers
		sum := totals[0]
		for _, row := range rows {
			sum = mergeFloats(sum, total[float64]{float64(values[at[row]]), 0, 1})
		}
		totals[0] = sum
		return
	}
	for _, row := range rows {
		sum := &totals[groups[row]]
		*sum = mergeFloats(*sum, total[float64]{float64(values[at[row]]), 0, 1})
	}
}

//nolint:unparam // it has the signature of integerSum, which can fail
func floatSum[T float](sum total[float64]) (T, error) {
	if !isFinite(sum.low) { // an infinite term leaves low NaN
		return T(sum.high), nil
	}
	return T(sum.high + sum.low), nil
}

func mean[T float](sum total[float64]) (T, error) {
	value, err := floatSum[float64](sum)
	return T(value / float64(sum.count)), err
}
