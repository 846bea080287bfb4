package columnfile

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"

	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

// bounds is the least and the greatest value of a row group or a page, as Parquet's statistics encode them.
// Both are nil where nothing is known.
type bounds [2][]byte

// pruneGroupsByValue drops the row groups whose statistics show that no row passes.
func (s *parquetScan) pruneGroupsByValue(filter table.ValueFilter) {
	c, all := s.columns[filter.Field], make([]bounds, len(s.groups))
	for i, g := range s.groups {
		all[i] = s.groupBounds(g.group, c)
	}
	kept := s.groups[:0]
	for i, isExcluded := range s.excluded(filter, all) {
		if !isExcluded {
			kept = append(kept, s.groups[i])
		}
	}
	s.groups = kept
}

// groupBounds leaves out the statistics of older writers, who sorted bytes as signed, and text and decimals with them.
func (f *parquetFile) groupBounds(group int, c *parquetColumn) bounds {
	if len(c.leaves) != 1 || f.footer.Schema.Column(c.leaves[0]).MaxRepetitionLevel() > 0 {
		return bounds{}
	}
	trusted := leafStatistics(f.footer.RowGroup(group), c.leaves[0])
	// Arrow's C++ writer had that name, and that fault in decimals, until version 4.
	isFaulty := c.field.Type.IsDecimal() && f.footer.WriterVersion().App == "parquet-cpp"
	if trusted == nil || !trusted.HasMinMax() || isFaulty {
		return bounds{}
	}
	stored := f.footer.RowGroups[group].Columns[c.leaves[0]].MetaData.Statistics
	return bounds{stored.MinValue, stored.MaxValue}
}

// prunePagesByValue narrows each row group to the rows that its page index does not rule out.
func (s *parquetScan) prunePagesByValue(filter table.ValueFilter) {
	c := s.columns[filter.Field]
	for i := range s.groups {
		g := &s.groups[i]
		if s.groupBounds(g.group, c)[0] == nil {
			continue
		}
		starts, pages := s.pageIndex(g.group, c.leaves[0])
		if len(pages) < 2 {
			continue
		}
		var dropped []rowRange
		ends := slices.Concat(starts[1:], []int64{math.MaxInt64})
		for page, isExcluded := range s.excluded(filter, pages) {
			if isExcluded {
				dropped = append(dropped, rowRange{starts[page], ends[page]})
			}
		}
		g.rows = without(g.rows, dropped)
	}
}

// without returns the rows that are in none of the dropped ranges. Both lists ascend.
func without(rows, dropped []rowRange) (kept []rowRange) {
	for _, r := range rows {
		for ; len(dropped) > 0 && dropped[0].start < r.end; dropped = dropped[1:] {
			if r.start < dropped[0].start {
				kept = append(kept, rowRange{r.start, dropped[0].start})
			}
			r.start = max(r.start, dropped[0].end)
			if r.start >= r.end {
				break
			}
		}
		if r.start < r.end {
			kept = append(kept, r)
		}
	}
	return kept
}

// excluded reports for each of the bounds whether the filter rules out all that lies between them.
// They become SQL values by way of Arrow, as the column's own values do.
func (s *parquetScan) excluded(filter table.ValueFilter, all []bounds) []bool {
	c, isExcluded := s.columns[filter.Field], make([]bool, len(all))
	physical := s.footer.Schema.Column(c.leaves[0]).PhysicalType()
	var sides [2]*types.Column
	for side := range sides {
		builder := array.NewBuilder(memory.NewGoAllocator(), c.stored.Type)
		for _, b := range all {
			if !appendBound(builder, physical, b[side]) {
				builder.AppendNull()
			}
		}
		var err error
		if sides[side], err = serde.NewArrowReader([]types.Field{c.field}).ReadColumn(0, c.stored, builder.NewArray(), nil); err != nil {
			return isExcluded
		}
	}
	var known []int32
	for row := range int32(len(all)) {
		if !sides[0].IsNull(row) && !sides[1].IsNull(row) {
			known, isExcluded[row] = append(known, row), true
		}
	}
	if len(known) > 0 {
		for _, row := range filter.Admits(sides[0], sides[1], known) {
			isExcluded[row] = false
		}
	}
	return isExcluded
}

// appendBound reports false for a value that is missing, malformed or NaN, and for a type whose order it cannot vouch for.
func appendBound(builder array.Builder, physical parquet.Type, value []byte) bool {
	switch {
	case physical == parquet.Types.Int32 && len(value) == 4:
		return appendInteger(builder, int64(int32(binary.LittleEndian.Uint32(value))))
	case physical == parquet.Types.Int64 && len(value) == 8:
		return appendInteger(builder, int64(binary.LittleEndian.Uint64(value)))
	case physical == parquet.Types.Float && len(value) == 4:
		number := math.Float32frombits(binary.LittleEndian.Uint32(value))
		return !math.IsNaN(float64(number)) && appendAs(builder, number)
	case physical == parquet.Types.Double && len(value) == 8:
		number := math.Float64frombits(binary.LittleEndian.Uint64(value))
		return !math.IsNaN(number) && appendAs(builder, number)
	case physical == parquet.Types.ByteArray && value != nil:
		return appendAs(builder, string(value))
	case physical == parquet.Types.FixedLenByteArray && len(value) > 0 && len(value) <= decimalBytes:
		digits := slices.Concat(slices.Repeat([]byte{byte(int8(value[0]) >> 7)}, decimalBytes-len(value)), value)
		return appendAs(builder, decimal128.New(int64(binary.BigEndian.Uint64(digits)), binary.BigEndian.Uint64(digits[8:])))
	default:
		return false
	}
}

const decimalBytes = 16

func appendInteger(builder array.Builder, n int64) bool {
	return appendAs(builder, n) || appendAs(builder, int32(n)) || appendAs(builder, int16(n)) || appendAs(builder, int8(n)) ||
		appendAs(builder, arrow.Date32(n)) || appendAs(builder, arrow.Timestamp(n)) || appendAs(builder, decimal128.FromI64(n))
}

// appendAs appends the value if the builder takes its type.
func appendAs[T any](builder array.Builder, value T) bool {
	typed, ok := builder.(interface{ Append(T) })
	if ok {
		typed.Append(value)
	}
	return ok
}
