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

// replay pushes the given rows of a table in memory, cut up so that the threads share what follows.
func (x *execution) replay(ctx context.Context, all types.Batch, rows []int32, out sink) error {
	const fewestRows = 64 // a handful of rows keeps its order even through an aggregation
	length := min(max(len(rows)/(morselsPerThread*x.Threads), fewestRows), table.BatchRows)
	morsels := slices.Collect(table.Split(all, rows, length))
	arenas := make([]types.Arena, x.Threads)
	return x.share(ctx, len(morsels), out, func(ctx context.Context, thread, morsel int) error {
		arenas[thread].Reset()
		return out.push(ctx, thread, all.Take(morsels[morsel], &arenas[thread]))
	})
}
