package exec

import (
	"context"
	"slices"
	"sync"

	"github.com/rhumb-geo/rhumb/internal/base/reuse"
	"github.com/rhumb-geo/rhumb/internal/host/plan"
	"github.com/rhumb-geo/rhumb/internal/rows/keys"
	"github.com/rhumb-geo/rhumb/types"
)

// onlyTotals reports whether a window only aggregates whole partitions in no order, as for a share of a total.
func onlyTotals(op *plan.Window) bool {
	return len(op.OrderBy) == 0 &&
		!slices.ContainsFunc(op.Calls, func(c plan.WindowCall) bool { return c.Aggregate == nil || !isWholePartition(c.Frame) })
}

// windowOfTotals runs such a window without sorting, in half the time, but cannot spill. It groups the rows
// as they come, keeps them, and then looks up the group of each.
func (x *execution) windowOfTotals(ctx context.Context, n *plan.Node, op *plan.Window, out sink) error {
	input, aggregate := n.Inputs[0], &plan.Aggregate{}
	for _, key := range op.PartitionBy {
		aggregate.Keys = append(aggregate.Keys, key.Column)
	}
	for _, c := range op.Calls {
		aggregate.Calls = append(aggregate.Calls, plan.Call{ID: c.ID, Function: c.Aggregate, Args: c.Args})
	}
	g := x.newGrouping(input.Columns, aggregate)
	defer g.Close()
	kept := slices.DeleteFunc(slices.Clone(input.Columns), func(id int) bool {
		return !slices.Contains(n.Columns, id) && !slices.Contains(aggregate.Keys, id)
	})
	rows := x.newStore(x.plan.FieldsOf(kept), input.EstimatedRows())
	in := picking(kept, input.Columns, x.inOrder(x.plan.FieldsOf(kept), func(batch types.Batch) error {
		return rows.add(batch, types.AllRows(batch.Rows))
	}))
	store := in.push
	in.push = func(ctx context.Context, thread int, batch types.Batch) error {
		if err := g.add(ctx, thread, batch); err != nil {
			return err
		}
		return store(ctx, thread, batch)
	}
	if err := x.run(ctx, input, needing(g.places, in)); err != nil || rows.Len() == 0 {
		return err
	}
	totals := &totals{partitions: keys.NewTable(g.keyTypes...), results: types.NewBatchBuilder(x.plan.FieldsOf(op.Results()))}
	if err := g.finish(ctx, sink{order: anyOrder{}, push: totals.add}); err != nil {
		return err
	}
	out = totals.appending(x.Threads, plan.Places(aggregate.Keys, kept), picking(n.Columns, slices.Concat(kept, op.Results()), out))
	all := rows.Batch()
	length := x.morselRows(all.Rows)
	return x.share(ctx, (all.Rows+length-1)/length, out, func(ctx context.Context, thread, morsel int) error {
		return out.push(ctx, thread, all.Slice(morsel*length, min((morsel+1)*length, all.Rows)))
	})
}

// totals has the results for each partition, by its number in a table.
type totals struct {
	mutex      sync.Mutex
	partitions *keys.Table
	results    *types.BatchBuilder
	numbers    []int32
}

// add takes groups: their keys, and then their results.
func (t *totals) add(ctx context.Context, _ int, batch types.Batch) error {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	keyCount := len(t.partitions.Keys())
	t.partitions.Watch(ctx)
	t.partitions.Insert(batch.Columns[:keyCount], types.AllRows(batch.Rows), reuse.Sized(&t.numbers, batch.Rows))
	// Keys whose hashes collide are numbered after the others.
	rows := make([]int32, batch.Rows)
	for row, number := range t.numbers {
		rows[int(number)-t.results.Len()] = int32(row)
	}
	t.results.Append(types.Batch{Columns: batch.Columns[keyCount:]}, rows)
	return nil
}

// appending returns a sink for rows that have their keys at some places, which passes them on with their results.
func (t *totals) appending(threads int, places []int, out sink) sink {
	type lookup struct {
		finder  *keys.Finder
		numbers []int32
		arena   types.Arena
	}
	lookups, results, in := make([]lookup, threads), t.results.Batch(), out
	in.push = func(ctx context.Context, thread int, batch types.Batch) error {
		own := &lookups[thread]
		if own.finder == nil {
			own.finder = t.partitions.NewFinder()
		}
		reuse.Sized(&own.numbers, batch.Rows)
		if len(places) > 0 { // without keys they stay all zeros
			own.finder.Find(pick(batch, places).Columns, types.AllRows(batch.Rows), own.numbers)
		}
		own.arena.Reset()
		batch.Columns = append(batch.Columns, results.Take(own.numbers, &own.arena).Columns...)
		return pushSplit(ctx, thread, batch, out)
	}
	return in
}
