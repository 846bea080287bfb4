package exec

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/types"
)

// morselsPerThread is how finely rows in memory are cut. Threads end within one morsel of each other,
// which is then at most a quarter of a thread's share.
const morselsPerThread = 4

// share hands morsels of work, numbered from 0, to whichever thread is free. What they push into out
// is ordered by morsel.
func (x *execution) share(ctx context.Context, morsels int, out sink, work func(ctx context.Context, thread, morsel int) error) error {
	var taken atomic.Int64
	return parallel(ctx, min(x.Threads, morsels), out, func(ctx context.Context, thread int) error {
		for morsel := taken.Add(1) - 1; morsel < int64(morsels); morsel = taken.Add(1) - 1 {
			err := ctx.Err()
			if err == nil {
				err = out.order.reach(ctx, thread, table.Place{Row: morsel})
			}
			if err == nil {
				err = work(ctx, thread, int(morsel))
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// inParallel is share for work that pushes nothing.
func (x *execution) inParallel(ctx context.Context, morsels int, work func(ctx context.Context, thread, morsel int) error) error {
	return x.share(ctx, morsels, sink{order: anyOrder{}}, work)
}

// stretches cuts rows into one stretch for each thread, or fewer.
func (x *execution) stretches(rows []int32) [][]int32 {
	return slices.Collect(slices.Chunk(rows, len(rows)/x.Threads+1))
}

// morselRows returns the length of the batches in which the threads share so many rows.
func (x *execution) morselRows(rows int) int {
	const fewestRows = 64 // a handful of rows keeps its order even through an aggregation
	return min(max(rows/(morselsPerThread*x.Threads), fewestRows), table.BatchRows)
}

// replay pushes the given rows of a table in memory, cut up so that the threads share what follows.
func (x *execution) replay(ctx context.Context, all types.Batch, rows []int32, out sink) error {
	morsels := slices.Collect(table.Split(all, rows, x.morselRows(len(rows))))
	arenas := make([]types.Arena, x.Threads)
	return x.share(ctx, len(morsels), out, func(ctx context.Context, thread, morsel int) error {
		arenas[thread].Reset()
		return out.push(ctx, thread, all.Take(morsels[morsel], &arenas[thread]))
	})
}

// inBatches visits rows a batch at a time, until the context ends. start is the batch's offset in rows.
func inBatches(ctx context.Context, rows []int32, visit func(rows []int32, start int) error) error {
	for start := 0; start < len(rows) && ctx.Err() == nil; start += table.BatchRows {
		if err := visit(rows[start:min(start+table.BatchRows, len(rows))], start); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// counting returns 0, 1, … n-1, for the caller to change.
func counting(n int) []int32 {
	numbers := make([]int32, n)
	for i := range numbers {
		numbers[i] = int32(i)
	}
	return numbers
}
