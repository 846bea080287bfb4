package standard

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/rhumb-geo/rhumb/internal/algo/quantile"
	"github.com/rhumb-geo/rhumb/internal/base/reuse"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// defaultAccuracy is Presto's.
const defaultAccuracy = 0.01

func percentiles() []registry.Function {
	return []registry.Function{{
		Name: "approx_percentile", Parameters: "x, fraction",
		Description: "Returns the value below which lies a fraction of the values, give or take 0.01, or an array of them for an array " +
			"of fractions. It is exact for up to 8,192 different values.",
		Example: overThree("approx_percentile(x, ARRAY[0.5, 0.9])"), Result: "[2, 6]",
		Impl: generic("N, F -> varbinary -> N", percentile),
	}, {
		Name: "approx_percentile", Parameters: "x, weight or fraction, fraction or accuracy",
		Description: "Counts each value as often as an integer weight says, or keeps to another accuracy than 0.01.",
		Example:     overThree("approx_percentile(x, x, 0.5)"), Result: "6",
		Impl: generic("N, W, F -> varbinary -> N", percentile),
	}, {
		Name: "approx_percentile", Parameters: "x, weight, fraction, accuracy", Description: "Takes both a weight and an accuracy.",
		Example: overThree("approx_percentile(x, x, 0.2, 0.001)"), Result: "2",
		Impl: generic("N, bigint, F, double -> varbinary -> N", percentile),
	}}
}

func coercesTo(from, to *types.Type) bool {
	common := registry.CommonType(from, to)
	return common != nil && common.Equal(to)
}

func percentile(args []*types.Type) (implementation, error) {
	parameters := []*types.Type{types.Double}
	if args[0] == types.Real {
		parameters[0] = types.Real
	} else if coercesTo(args[0], types.Bigint) {
		parameters[0] = types.Bigint
	}
	isWeighted := len(args) == 4 || len(args) == 3 && coercesTo(args[1], types.Bigint)
	if isWeighted {
		parameters = append(parameters, types.Bigint)
	}
	fractionAt, fraction, result := len(parameters), types.Double, parameters[0]
	if args[fractionAt].Element() != nil {
		fraction, result = types.ArrayType(fraction), types.ArrayType(result)
	}
	parameters = append(parameters, fraction, types.Double)[:len(args)]
	if !slices.EqualFunc(args, parameters, coercesTo) {
		return noMatch()
	}
	return registry.Aggregate(parameters, types.Varbinary, result, func() registry.Accumulator {
		return &summarizer{value: parameters[0], result: result, fractionAt: fractionAt}
	}), nil
}

// summarizer keeps a summary for each group, of numbers that are ordered as the values are.
type summarizer struct {
	value, result *types.Type
	fractionAt    int
	groups        []summarized
	held          int64
}

// summarized takes its fractions and accuracy from the group's first row. That is 0 until then.
type summarized struct {
	quantile.Summary
	fractions []float64
}

func (s *summarizer) Grow(groups int) { s.groups = grown(s.groups, groups) }
func (s *summarizer) Size() int64     { return reuse.Bytes(s.groups) + s.held }

func (s *summarizer) Add(_ *env, groups []int32, args []*types.Column, rows []int32) error {
	numberAt := orderedNumbers(args[0])
	for _, row := range rows {
		g, weight := &s.groups[groups[row]], int64(1)
		if g.Accuracy == 0 {
			if err := g.start(args[s.fractionAt:], row); err != nil {
				return err
			}
		}
		if s.fractionAt > 1 {
			weight = types.At[int64](args[1], row)
		}
		if weight < 1 {
			return fmt.Errorf("the weight must be at least 1, not %d", weight)
		}
		s.held -= g.Size()
		g.Add(numberAt(row), float64(weight))
		s.held += g.Size()
	}
	return nil
}

// start reads the fractions, and the accuracy if that follows.
func (g *summarized) start(args []*types.Column, row int32) error {
	column, rows := args[0], []int32{row}
	if column.Type().Element() != nil {
		column, rows = types.At[types.Array](column, row).Elements()
	}
	var fractions []float64
	for _, row := range rows {
		if column.IsNull(row) {
			return errors.New("a fraction must not be NULL")
		}
		fractions = append(fractions, types.At[float64](column, row))
	}
	if len(args) > 1 {
		return g.configure(fractions, types.At[float64](args[1], row))
	}
	return g.configure(fractions, defaultAccuracy)
}

func (g *summarized) configure(fractions []float64, accuracy float64) error {
	if at := slices.IndexFunc(fractions, func(f float64) bool { return !(0 <= f && f <= 1) }); at >= 0 {
		return fmt.Errorf("a fraction must be from 0 to 1, not %v", fractions[at])
	}
	if !(0 < accuracy && accuracy < 1) {
		return fmt.Errorf("the accuracy must be above 0 and below 1, not %v", accuracy)
	}
	g.fractions, g.Accuracy = fractions, accuracy
	return nil
}

// orderedNumbers returns a function that gives a row's value as an int64 of the same order, in which NaN is greatest.
func orderedNumbers(column *types.Column) func(row int32) int64 {
	ordered := func(x float64) int64 {
		if math.IsNaN(x) {
			x = math.NaN() // whose sign bit is clear
		}
		return turnNegative(int64(math.Float64bits(x)))
	}
	switch at := column.Positions(); column.Type() {
	case types.Real:
		values := types.Values[float32](column)
		return func(row int32) int64 { return ordered(float64(values[at[row]])) }
	case types.Double:
		values := types.Values[float64](column)
		return func(row int32) int64 { return ordered(values[at[row]]) }
	default:
		values := types.Values[int64](column)
		return func(row int32) int64 { return values[at[row]] }
	}
}

// turnNegative reverses the order of the negative numbers, whose bits as doubles descend. It is its own inverse.
func turnNegative(bits int64) int64 { return bits ^ bits>>63&math.MaxInt64 }

func fromOrdered[T float](numbers []int64) *types.Column {
	values := make([]T, len(numbers))
	for i, number := range numbers {
		values[i] = T(math.Float64frombits(uint64(turnNegative(number))))
	}
	return types.ColumnOf(values...)
}

// A partial state is the number of fractions, those and the accuracy, each in eight bytes, and then the summary.

func (s *summarizer) Partial(_ *env, groups []int32) (*types.Column, error) {
	states, nulls := make([][]byte, len(groups)), make([]bool, len(groups))
	for i, group := range groups {
		g := &s.groups[group]
		if nulls[i] = g.Accuracy == 0; nulls[i] {
			continue
		}
		state := binary.LittleEndian.AppendUint64(nil, uint64(len(g.fractions)))
		for _, number := range append(slices.Clip(g.fractions), g.Accuracy) {
			state = binary.LittleEndian.AppendUint64(state, math.Float64bits(number))
		}
		states[i] = g.AppendBinary(state)
	}
	return types.NewColumn(types.Varbinary, states, nulls), nil
}

func (s *summarizer) Merge(_ *env, groups []int32, states *types.Column, rows []int32) error {
	for _, row := range rows {
		g := &s.groups[groups[row]]
		s.held -= g.Size()
		if err := g.merge(types.At[[]byte](states, row)); err != nil {
			return err
		}
		s.held += g.Size()
	}
	return nil
}

func (g *summarized) merge(state []byte) error {
	if len(state) < 16 || binary.LittleEndian.Uint64(state) > uint64(len(state)/8-2) {
		return errors.New("the partial state is cut short")
	}
	count := int(binary.LittleEndian.Uint64(state))
	numbers := make([]float64, count+1)
	for i := range numbers {
		numbers[i] = math.Float64frombits(binary.LittleEndian.Uint64(state[8*(i+1):]))
	}
	if g.Accuracy == 0 {
		if err := g.configure(numbers[:count], numbers[count]); err != nil {
			return err
		}
	}
	return g.MergeBinary(state[8*(count+2):])
}

func (s *summarizer) Final(env *env, groups []int32) (*types.Column, error) {
	var numbers []int64
	ends, nulls := make([]int32, len(groups)), make([]bool, len(groups))
	for i, group := range groups {
		g := &s.groups[group]
		for _, fraction := range g.fractions {
			numbers = append(numbers, g.Quantile(fraction))
		}
		ends[i], nulls[i] = int32(len(numbers)), g.Accuracy == 0
	}
	values := types.ColumnOf(numbers...)
	switch s.value {
	case types.Real:
		values = fromOrdered[float32](numbers)
	case types.Double:
		values = fromOrdered[float64](numbers)
	}
	if s.result.Element() != nil {
		return arraysOf(s.result, values, ends, nulls), nil
	}
	for i := range ends {
		ends[i]--
		if nulls[i] {
			ends[i] = -1
		}
	}
	return values.Take(ends, env.Arena()), nil
}

// arraysOf returns a column of arrays, each of the elements from the end of the one before up to its own.
func arraysOf(t *types.Type, elements *types.Column, ends []int32, nulls []bool) *types.Column {
	arrays, start := make([]types.Array, len(ends)), int32(0)
	for i, end := range ends {
		arrays[i], start = types.NewArray(elements, start, end), end
	}
	return types.NewColumn(t, arrays, nulls)
}
