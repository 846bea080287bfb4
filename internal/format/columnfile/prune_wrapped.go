package columnfile

import (
	"math"

	"github.com/apache/arrow-go/v18/parquet/file"

	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/types"
)

// A covering's box that wraps around the antimeridian has its xmin past its xmax. Statistics of many rows
// hide that, and then no longer bound the shape. So where they leave room for such a box, the covering
// itself is read before any row is skipped for its x.

// mayHideWrappedBox reports whether rows with these bounds on xmin and xmax could have a box that wraps.
func mayHideWrappedBox(low, high interval) bool {
	// A writer wraps a box to leave out the empty part of the globe, which then lies between the least xmax
	// and the greatest xmin. That is at least half of it for any country, and for the Pacific. Allowing for
	// an eighth takes in far wider shapes, and still spares the row groups of a sorted file.
	const turn, leastGap = 360, 45
	return !(low.max-high.min < leastGap || math.Abs(low.max) > turn || math.Abs(high.min) > turn)
}

// hasWrappedBox reports whether some box of a column's covering wraps in a row group, or cannot be read.
func (s *parquetScan) hasWrappedBox(group int, c *parquetColumn) bool {
	if c.geo.Covering == nil || c.bounds == nil || c.field.Kinds == types.KindsOf(types.Point) {
		return false
	}
	key := [2]int{group, c.index}
	if _, known := s.wrapped[key]; !known {
		s.wrapped[key] = s.findWrappedBox(group, c)
	}
	return s.wrapped[key]
}

func (s *parquetScan) findWrappedBox(group int, c *parquetColumn) bool {
	var sides [2]file.ColumnChunkReader
	for i, leaf := range [2]int{c.bounds[0], c.bounds[2]} {
		var err error
		if sides[i], err = s.openLeaf(group, leaf); err != nil {
			return true
		}
		defer sides[i].Close()
	}
	rows := s.footer.RowGroups[group].NumRows
	if low, isFloat := sides[0].(*file.Float32ColumnChunkReader); isFloat {
		high, alike := sides[1].(*file.Float32ColumnChunkReader)
		return !alike || anyExceeds(rows, low.ReadBatch, high.ReadBatch)
	}
	high, alike := sides[1].(*file.Float64ColumnChunkReader)
	return !alike || anyExceeds(rows, sides[0].(*file.Float64ColumnChunkReader).ReadBatch, high.ReadBatch)
}

type readBatch[T any] = func(rows int64, values []T, definitions, repetitions []int16) (rowsRead int64, valuesRead int, err error)

// anyExceeds reports whether some row's low side is past its high side, or the two cannot be paired.
func anyExceeds[T float32 | float64](rows int64, readLow, readHigh readBatch[T]) bool {
	low, high := make([]T, table.BatchRows), make([]T, table.BatchRows)
	for ; rows > 0; rows -= table.BatchRows {
		count := min(rows, table.BatchRows)
		lowRows, lows, lowErr := readLow(count, low, nil, nil)
		highRows, highs, highErr := readHigh(count, high, nil, nil)
		if lowErr != nil || highErr != nil || lowRows != count || highRows != count || lows != highs {
			return true
		}
		for i := range lows {
			if low[i] > high[i] {
				return true
			}
		}
	}
	return false
}
