package exec

import (
	"github.com/rhumb-geo/rhumb/internal/rows/tuning"
	"github.com/rhumb-geo/rhumb/types"
)

// aside is the rows that one thread has set aside for one bucket. They are in chunks, since a builder that
// grew to hold them all would copy each again, and leave as much garbage as it holds.
type aside struct {
	chunks []*types.BatchBuilder
	// closed is the bytes of all chunks but the last.
	closed int64
}

// chunkRows are enough for the cost of aggregating a batch to be that of its rows.
const chunkRows = 1024

// add copies rows, and returns the bytes that are then held.
func (a *aside) add(fields []types.Field, batch types.Batch, rows []int32) int64 {
	if len(a.chunks) == 0 {
		a.chunks = append(a.chunks, types.NewBatchBuilder(fields)) // it grows, since few rows may come
	} else if last := a.chunks[len(a.chunks)-1]; last.Len()+len(rows) > chunkRows {
		next := types.NewBatchBuilder(fields)
		tuning.Reserve(next, max(chunkRows, len(rows)))
		a.chunks, a.closed = append(a.chunks, next), a.closed+last.Size()
	}
	last := a.chunks[len(a.chunks)-1]
	last.Append(batch, rows)
	return a.closed + last.Size()
}

// drain gives the rows to visit as they came, and drops them.
func (a *aside) drain(visit func(types.Batch) error) error {
	chunks := a.chunks
	*a = aside{}
	for _, chunk := range chunks {
		if err := visit(chunk.Batch()); err != nil {
			return err
		}
	}
	return nil
}
