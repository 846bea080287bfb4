package standard

import (
	"math/big"

	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/decimal256"

	"github.com/rhumb-geo/rhumb/internal/base/reuse"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

func decimalTotals() []registry.Function {
	return []registry.Function{{
		Name: "sum", Parameters: "x", Description: "Adds decimals exactly. A total of more than 38 digits is an error.",
		Example: overThree("sum(x * DECIMAL '0.10')"), Result: "0.90", Impl: totalOfDecimals(false),
	}, {
		Name: "avg", Parameters: "x", Description: "Returns the mean of decimals, rounded to their own places.",
		Example: overThree("avg(x / DECIMAL '7.0')"), Result: "0.4", Impl: totalOfDecimals(true),
	}}
}

func totalOfDecimals(isMean bool) implementation {
	return generic("decimal -> row(total decimal,count bigint) -> decimal", func(args []*types.Type) (implementation, error) {
		t := args[0]
		if !isComputableDecimal(t) {
			return noMatch()
		}
		result := t
		if !isMean {
			result = decimalOf(types.DecimalDigits, t.Scale())
		}
		// 2^63 values of 38 digits add up to 57, so no order of the terms can overflow the state.
		state := types.RowType(
			types.Field{Name: "total", Type: types.DecimalType(types.WideDecimalDigits, t.Scale())},
			types.Field{Name: "count", Type: types.Bigint},
		)
		return registry.Aggregate(args, state, result, func() registry.Accumulator {
			return &decimalSummer{state: state, result: result, isMean: isMean}
		}), nil
	})
}

// decimalSummer adds short decimals as bigints are added, and all else at 256 bits.
type decimalSummer struct {
	state, result *types.Type
	isMean        bool
	totals        []total[int64]   // of the short values, with the count of all
	wide          []decimal256.Num // of the others; shorter than totals until there are any
}

func (s *decimalSummer) Grow(groups int) { s.totals = grown(s.totals, groups) }
func (s *decimalSummer) Size() int64     { return reuse.Bytes(s.totals) + reuse.Bytes(s.wide) }

func (s *decimalSummer) Add(_ *env, groups []int32, args []*types.Column, rows []int32) error {
	if isShort(args[0].Type()) {
		addIntegers[int64](s.totals, groups, args[0], rows)
		return nil
	}
	s.wide = grown(s.wide, len(s.totals))
	values, at := open[unscaled](args[0])
	for _, row := range rows {
		s.add(groups[row], decimal256.FromDecimal128(values[at[row]]), 1)
	}
	return nil
}

func (s *decimalSummer) add(group int32, sum decimal256.Num, count int64) {
	s.wide[group] = s.wide[group].Add(sum)
	s.totals[group].count += count
}

func (s *decimalSummer) Merge(_ *env, groups []int32, states *types.Column, rows []int32) error {
	s.wide = grown(s.wide, len(s.totals))
	values, at := open[types.Row](states)
	for _, row := range rows {
		fields, i := values[at[row]].Fields()
		s.add(groups[row], types.At[decimal256.Num](fields[0], i), types.At[int64](fields[1], i))
	}
	return nil
}

func (s *decimalSummer) sum(group int32) decimal256.Num {
	sum := decimal256.FromDecimal128(decimal128.New(s.totals[group].high, uint64(s.totals[group].low)))
	if int(group) < len(s.wide) {
		return sum.Add(s.wide[group])
	}
	return sum
}

func (s *decimalSummer) Partial(_ *env, groups []int32) (*types.Column, error) {
	sums, counts := make([]decimal256.Num, len(groups)), make([]int64, len(groups))
	for i, group := range groups {
		sums[i], counts[i] = s.sum(group), s.totals[group].count
	}
	return rowsOf(s.state, nil, types.NewColumn(s.state.Fields()[0].Type, sums, nil), types.ColumnOf(counts...)), nil
}

func (s *decimalSummer) Final(_ *env, groups []int32) (*types.Column, error) {
	column := types.NewBuffer(s.result)
	column.Reset(len(groups))
	results := decimalsOf(column)
	for i, group := range groups {
		count := s.totals[group].count
		if count == 0 {
			column.SetNull(int32(i))
			continue
		}
		result, ok := s.finish(s.sum(group), count)
		if !ok || !fits(result, s.result.Precision()) {
			return nil, types.Errorf(types.NumericValueOutOfRange, "the total of %d values is out of range for %s", count, s.result)
		}
		results.set(int32(i), result)
	}
	return column, nil
}

func (s *decimalSummer) finish(sum decimal256.Num, count int64) (_ unscaled, ok bool) {
	words := sum.Array()
	low := decimal128.New(int64(words[1]), words[0])
	switch isLong := decimal256.FromDecimal128(low) == sum && fits(low, types.DecimalDigits); {
	case !s.isMean:
		return low, isLong
	case isLong:
		return quotient(low, widened(count), toNearest), true
	}
	return fromBig(bigQuotient(sum.BigInt(), big.NewInt(count)))
}
