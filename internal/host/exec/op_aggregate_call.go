package exec

import (
	"context"
	"slices"

	"github.com/rhumb-geo/rhumb/internal/base/reuse"
	"github.com/rhumb-geo/rhumb/internal/host/plan"
	"github.com/rhumb-geo/rhumb/internal/rows/keys"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// call is an aggregate function in use, with what evaluates its input.
type call struct {
	plan.Call
	filter, values *evaluators
}

func (x *execution) newCall(planned plan.Call, columns []int) *call {
	c := &call{Call: planned, values: x.evaluators(columns, planned.Exprs()...)}
	if planned.Filter != nil {
		c.filter = x.evaluators(columns, planned.Filter)
	}
	return c
}

// evaluate returns the call's arguments and then its sort keys, and the rows that pass its filter.
func (c *call) evaluate(ctx context.Context, thread int, batch types.Batch) (_ []*types.Column, rows []int32, err error) {
	rows = types.AllRows(batch.Rows)
	if c.filter != nil {
		if rows, err = c.filter.of(thread).Filter(ctx, batch, rows); err != nil {
			return nil, nil, err
		}
	}
	values, err := c.values.of(thread).Evaluate(ctx, batch, rows)
	return values, rows, err
}

func (c *call) Close() {
	c.values.Close()
	if c.filter != nil {
		c.filter.Close()
	}
}

// state is what a call keeps for some groups. A thread's state gets add, and then divide. A run's
// state gets absorb for each of those, and then final.
type state interface {
	grow(groups int)
	add(ctx context.Context, env *registry.Env, groups []int32, values []*types.Column, rows []int32) error
	size() int64
	// divide sorts the contents into runs, given the final number of each group.
	divide(numbers []int32, r runs)
	// absorb takes over a run's share of another state of the same call.
	absorb(ctx context.Context, env *registry.Env, other state, run int) error
	final(ctx context.Context, env *registry.Env, groups int) (*types.Column, error)
}

func (c *call) newState() state {
	if !c.Distinct && c.OrderBy == nil {
		return &folded{aggregation: registry.NewAggregation(c.Function)}
	}
	fields, keyTypes := []types.Field{{Type: types.Integer}}, []*types.Type{types.Integer}
	for _, e := range c.Exprs() {
		fields, keyTypes = append(fields, types.Field{Type: e.Type}), append(keyTypes, e.Type)
	}
	if c.Distinct {
		return &deferred{call: c, distinct: keys.NewTable(keyTypes...)}
	}
	return &deferred{call: c, all: types.NewBatchBuilder(fields)}
}

// folded gives rows to the function as they come.
type folded struct {
	aggregation *registry.Aggregation
	shares      []share
}

func (f *folded) grow(groups int)                { f.aggregation.Grow(groups) }
func (f *folded) size() int64                    { return f.aggregation.Size() }
func (f *folded) divide(numbers []int32, r runs) { f.shares = r.divide(numbers) }

func (f *folded) add(ctx context.Context, env *registry.Env, groups []int32, values []*types.Column, rows []int32) error {
	return f.aggregation.Add(ctx, env, groups, values, rows)
}

func (f *folded) absorb(ctx context.Context, env *registry.Env, other state, run int) error {
	from := other.(*folded)
	if own := from.shares[run]; len(own.items) > 0 {
		return f.aggregation.Absorb(ctx, env, own.groups, from.aggregation, own.items)
	}
	return nil
}

func (f *folded) final(ctx context.Context, env *registry.Env, groups int) (*types.Column, error) {
	return f.aggregation.Final(ctx, env, types.AllRows(groups))
}

// deferred holds rows until it has all of a group's, as DISTINCT and ORDER BY need. A row is its
// group, the arguments and the sort keys.
type deferred struct {
	call *call
	// One of these holds the rows.
	distinct *keys.Table
	all      *types.BatchBuilder

	scratch []int32
	shares  []share
}

func (d *deferred) grow(int) {}

func (d *deferred) size() int64 {
	if d.distinct != nil {
		return d.distinct.Size()
	}
	return d.all.Size()
}

func (d *deferred) rows() types.Batch {
	if d.distinct != nil {
		return types.Batch{Columns: d.distinct.Keys(), Rows: d.distinct.Len()}
	}
	return d.all.Batch()
}

func (d *deferred) add(ctx context.Context, _ *registry.Env, groups []int32, values []*types.Column, rows []int32) error {
	columns := slices.Concat([]*types.Column{types.ColumnOf(groups...)}, values)
	if d.distinct != nil {
		reuse.Sized(&d.scratch, len(groups))
		d.distinct.Watch(ctx)
		d.distinct.Insert(columns, rows, d.scratch)
	} else {
		d.all.Append(types.Batch{Columns: columns, Rows: len(groups)}, rows)
	}
	return nil
}

func (d *deferred) divide(numbers []int32, r runs) {
	groups := slices.Clone(types.Values[int32](d.rows().Columns[0]))
	for row, group := range groups {
		groups[row] = numbers[group]
	}
	d.shares = r.divide(groups)
}

func (d *deferred) absorb(ctx context.Context, env *registry.Env, other state, run int) error {
	from := other.(*deferred)
	return inBatches(ctx, from.rows(), from.shares[run].items, func(batch types.Batch, start int) error {
		groups := from.shares[run].groups[start : start+batch.Rows]
		return d.add(ctx, env, groups, batch.Columns[1:], types.AllRows(batch.Rows))
	})
}

func (d *deferred) final(ctx context.Context, env *registry.Env, groups int) (*types.Column, error) {
	all, sortKeys := d.rows(), 1+len(d.call.Args)
	rows := slices.Clone(types.AllRows(all.Rows))
	if d.call.OrderBy != nil {
		if err := keys.NewSorter(ordersOf(d.call.OrderBy)...).Sort(ctx, all.Columns[sortKeys:], rows); err != nil {
			return nil, err
		}
	}
	aggregation := registry.NewAggregation(d.call.Function)
	aggregation.Grow(groups)
	err := inBatches(ctx, all, rows, func(batch types.Batch, start int) error {
		reuse.Sized(&d.scratch, batch.Rows)
		groupOf := types.Values[int32](all.Columns[0])
		for i := range d.scratch {
			d.scratch[i] = groupOf[rows[start+i]]
		}
		return aggregation.Add(ctx, env, d.scratch, batch.Columns[1:sortKeys], types.AllRows(batch.Rows))
	})
	if err != nil {
		return nil, err
	}
	return aggregation.Final(ctx, env, types.AllRows(groups))
}

// inBatches visits the given rows of all, a batch at a time. start is the batch's offset in rows.
func inBatches(ctx context.Context, all types.Batch, rows []int32, visit func(batch types.Batch, start int) error) error {
	var arena types.Arena
	for start := 0; start < len(rows) && ctx.Err() == nil; start += table.BatchRows {
		arena.Reset()
		if err := visit(all.Take(rows[start:min(start+table.BatchRows, len(rows))], &arena), start); err != nil {
			return err
		}
	}
	return ctx.Err()
}
