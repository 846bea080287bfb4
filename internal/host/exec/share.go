package exec

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/rhumb-geo/rhumb/internal/rows/badvalue"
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
	// Counting vertices beforehand takes one thread, and only evens out the work if the morsels are few.
	const manyPerThread = 32
	length := x.morselRows(len(rows))
	cuts := table.Split(all, rows, length)
	if len(rows) > manyPerThread*x.Threads*length {
		cuts = slices.Chunk(rows, length)
	}
	morsels, gatherers := slices.Collect(cuts), make([]gatherer, x.Threads*len(all.Columns))
	return x.share(ctx, len(morsels), out, func(ctx context.Context, thread, morsel int) error {
		batch := types.Batch{Rows: len(morsels[morsel])}
		for i, column := range all.Columns {
			batch.Columns = append(batch.Columns, gatherers[thread*len(all.Columns)+i].gather(column, morsels[morsel]))
		}
		return pushSplit(ctx, thread, batch, out)
	})
}

// gatherer fetches scattered values of one type. Its loop does nothing else, so the processor waits for many
// at once, where a function that read them through a dictionary would wait for each.
type gatherer struct {
	arena  types.Arena
	buffer *types.Column
}

// gather is [types.Column.Take] with a flat result as a rule, valid until the next call.
func (g *gatherer) gather(column *types.Column, rows []int32) *types.Column {
	g.arena.Reset()
	taken := column.Take(rows, &g.arena)
	if len(badvalue.Marks(taken)) > 0 {
		return taken // a buffer would lose them
	}
	if g.buffer == nil {
		g.buffer = types.NewBuffer(column.Type())
	}
	g.buffer.Reset(len(rows))
	g.buffer.Assign(taken, types.AllRows(len(rows)))
	return g.buffer
}

// pushSplit pushes a batch of any size, in parts of the usual one.
func pushSplit(ctx context.Context, thread int, all types.Batch, out sink) error {
	for rows := range table.Split(all, types.AllRows(all.Rows), table.BatchRows) {
		if err := out.push(ctx, thread, all.Slice(int(rows[0]), int(rows[0])+len(rows))); err != nil {
			return err
		}
	}
	return ctx.Err()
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
