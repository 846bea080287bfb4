package exec

import (
	"context"
	"slices"

	"github.com/rhumb-geo/rhumb/internal/base/reuse"
	"github.com/rhumb-geo/rhumb/internal/rows/keys"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// groups is some of an aggregation's groups, with what each call has made of their rows. It belongs to one
// goroutine at a time, until it is divided. Then any number may absorb a bucket of it each.
type groups struct {
	table  *keys.Table
	states []state // by call

	buckets bucketed
	// renumbered has the number that each group got where it was absorbed.
	renumbered []int32
}

// grouper is what one thread needs to work on groups.
type grouper struct {
	*grouping
	thread  int
	numbers []int32 // by row of the current batch; without keys, it stays all zeros
	// envs has one for each call, since a result lasts only until its env's next use.
	envs []registry.Env
	// spare is a table that has been used, or nil.
	spare *keys.Table
}

func (w *grouper) newGroups() *groups {
	g := &groups{table: w.spare}
	w.spare = nil
	if g.table == nil {
		g.table = keys.NewTable(w.keyTypes...)
	}
	g.table.Reset()
	if len(w.keyTypes) == 0 {
		g.table.Insert(nil, types.AllRows(1), make([]int32, 1)) // the one group exists even if no row comes
	}
	for i, c := range w.calls {
		g.states = append(g.states, c.newState())
		g.states[i].grow(g.table.Len())
	}
	return g
}

func (g *groups) size() int64 {
	size := g.table.Size()
	for _, s := range g.states {
		size += s.size()
	}
	return size
}

// aggregate adds a batch of any length to g.
func (w *grouper) aggregate(ctx context.Context, g *groups, all types.Batch) error {
	for start := 0; start < all.Rows; start += table.BatchRows {
		batch := all
		if all.Rows > table.BatchRows {
			batch = all.Slice(start, min(start+table.BatchRows, all.Rows))
		}
		numbers := reuse.Sized(&w.numbers, batch.Rows)
		if len(w.keyTypes) > 0 {
			g.table.Watch(ctx)
			g.table.Insert(pick(batch, w.places).Columns, types.AllRows(batch.Rows), numbers)
		}
		for i, c := range w.calls {
			values, rows, err := c.evaluate(ctx, w.thread, batch)
			if err != nil {
				return err
			}
			g.states[i].grow(g.table.Len())
			if err := g.states[i].add(ctx, &w.envs[i], numbers, values, rows); err != nil {
				return err
			}
		}
	}
	return ctx.Err()
}

// divide ends g's input, given the bucket of each group.
func (g *groups) divide(buckets []uint8) {
	g.buckets.fill(buckets)
	g.renumbered = make([]int32, len(buckets))
	for _, s := range g.states {
		s.divide(buckets)
	}
}

// absorb moves a bucket of a divided source into g.
func (w *grouper) absorb(ctx context.Context, g, source *groups, bucket int) error {
	moved := source.buckets.in(bucket)
	if len(moved) == 0 {
		return nil
	}
	g.table.Watch(ctx)
	err := inBatches(ctx, moved, func(moved []int32, _ int) error {
		g.table.Insert(source.table.Keys(), moved, source.renumbered)
		return nil
	})
	for i := 0; err == nil && i < len(g.states); i++ {
		g.states[i].grow(g.table.Len())
		err = g.states[i].absorb(ctx, &w.envs[i], source.states[i], source, bucket)
	}
	return err
}

// emit pushes the keys and the results of g, which must not be used afterwards.
func (w *grouper) emit(ctx context.Context, g *groups, out sink) error {
	all := types.Batch{Columns: slices.Clone(g.table.Keys()), Rows: g.table.Len()}
	for i, s := range g.states {
		result, err := s.final(ctx, &w.envs[i], all.Rows)
		if err != nil {
			return err
		}
		all.Columns = append(all.Columns, result)
	}
	w.spare = g.table
	return pushSplit(ctx, w.thread, all, out)
}

// state is what a call keeps for some groups.
type state interface {
	grow(groups int)
	add(ctx context.Context, env *registry.Env, groups []int32, values []*types.Column, rows []int32) error
	size() int64
	// divide is told the bucket of each group, before any is absorbed.
	divide(buckets []uint8)
	// absorb takes over a bucket of other, which is the same call's state in source.
	absorb(ctx context.Context, env *registry.Env, other state, source *groups, bucket int) error
	final(ctx context.Context, env *registry.Env, groups int) (*types.Column, error)
}

func (c *call) newState() state {
	if c.OrderBy == nil {
		return folded{registry.NewAggregation(c.Function)}
	}
	var fields []types.Field
	for _, e := range c.Exprs() {
		fields = append(fields, types.Field{Type: e.Type})
	}
	return &ordered{call: c, rows: types.NewBatchBuilder(fields)}
}

// folded gives rows to the function as they come.
type folded struct{ aggregation *registry.Aggregation }

func (f folded) grow(groups int) { f.aggregation.Grow(groups) }
func (f folded) size() int64     { return f.aggregation.Size() }
func (folded) divide([]uint8)    {}

func (f folded) add(ctx context.Context, env *registry.Env, groups []int32, values []*types.Column, rows []int32) error {
	return f.aggregation.Add(ctx, env, groups, values, rows)
}

func (f folded) absorb(ctx context.Context, env *registry.Env, other state, source *groups, bucket int) error {
	return inBatches(ctx, source.buckets.in(bucket), func(moved []int32, _ int) error {
		return f.aggregation.Absorb(ctx, env, appendAt(nil, source.renumbered, moved), other.(folded).aggregation, moved)
	})
}

func (f folded) final(ctx context.Context, env *registry.Env, groups int) (*types.Column, error) {
	return f.aggregation.Final(ctx, env, types.AllRows(groups))
}

// appendAt appends the values at the given indexes.
func appendAt[T any](to, values []T, indexes []int32) []T {
	to = slices.Grow(to, len(indexes))
	for _, i := range indexes {
		to = append(to, values[i])
	}
	return to
}

// ordered holds a call's arguments and sort keys until it has all of a group's, as ORDER BY needs.
type ordered struct {
	call    *call
	rows    *types.BatchBuilder
	groups  []int32 // by row
	buckets bucketed
}

func (*ordered) grow(int) {}

func (o *ordered) size() int64 { return o.rows.Size() + reuse.Bytes(o.groups) }

func (o *ordered) add(_ context.Context, _ *registry.Env, groups []int32, values []*types.Column, rows []int32) error {
	o.rows.Append(types.Batch{Columns: values}, rows)
	o.groups = appendAt(o.groups, groups, rows)
	return nil
}

func (o *ordered) divide(buckets []uint8) { o.buckets.fill(appendAt(nil, buckets, o.groups)) }

func (o *ordered) absorb(ctx context.Context, _ *registry.Env, other state, source *groups, bucket int) error {
	from := other.(*ordered)
	rows := from.buckets.in(bucket)
	o.rows.Append(from.rows.Batch(), rows)
	o.groups = appendAt(o.groups, source.renumbered, appendAt(nil, from.groups, rows))
	return ctx.Err()
}

func (o *ordered) final(ctx context.Context, env *registry.Env, groups int) (*types.Column, error) {
	all, rows, args := o.rows.Batch(), counting(len(o.groups)), len(o.call.Args)
	if err := keys.NewSorter(ordersOf(o.call.OrderBy)...).Sort(ctx, all.Columns[args:], rows); err != nil {
		return nil, err
	}
	all.Columns = all.Columns[:args]
	aggregation := registry.NewAggregation(o.call.Function)
	aggregation.Grow(groups)
	var arena types.Arena
	err := inBatches(ctx, rows, func(rows []int32, _ int) error {
		arena.Reset()
		numbers := appendAt(arena.Ints(len(rows))[:0], o.groups, rows)
		return aggregation.Add(ctx, env, numbers, all.Take(rows, &arena).Columns, types.AllRows(len(rows)))
	})
	if err != nil {
		return nil, err
	}
	return aggregation.Final(ctx, env, types.AllRows(groups))
}
