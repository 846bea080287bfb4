package table

import (
	"cmp"
	"context"
	"errors"
	"io"
	"iter"
	"slices"

	"github.com/rhumb-geo/rhumb/internal/rows/badvalue"
	"github.com/rhumb-geo/rhumb/types"
)

// EachBatch passes a scan's batches to use, in the source's order, on the calling goroutine. It fails on a bad value.
func EachBatch(ctx context.Context, source Source, request Request, use func(types.Batch) error) error {
	request.Threads, request.Stats = 1, cmp.Or(request.Stats, new(Stats))
	scan, err := source.Scan(ctx, request)
	if err != nil {
		return err
	}
	defer scan.Close()
	for reader := scan.NewReader(); ; {
		batch, _, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = badvalue.Check(batch.Columns...)
		}
		if err == nil {
			err = use(batch)
		}
		if err != nil {
			return err
		}
	}
}

// Split yields runs of the given rows of a large batch, each of at most the given length, which end
// early at [BatchVertices].
func Split(all types.Batch, rows []int32, length int) iter.Seq[[]int32] {
	type shapes struct {
		*types.Column
		values []types.Geometry
		at     []int32
	}
	var spatial []shapes
	for _, column := range all.Columns {
		if column.Type().Physical() == types.GeometryType {
			spatial = append(spatial, shapes{column, types.Values[types.Geometry](column), column.Positions()})
		}
	}
	if len(spatial) == 0 {
		return slices.Chunk(rows, length)
	}
	return func(yield func([]int32) bool) {
		start, vertices := 0, 0
		for i, row := range rows {
			for _, column := range spatial {
				if !column.IsNull(row) {
					vertices += column.values[column.at[row]].NumVertices()
				}
			}
			if end := i + 1; end-start == length || vertices >= BatchVertices || end == len(rows) {
				if !yield(rows[start:end]) {
					return
				}
				start, vertices = end, 0
			}
		}
	}
}
