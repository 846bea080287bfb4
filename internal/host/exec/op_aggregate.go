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

func init() { register((*execution).aggregate) }

// grouping is a running aggregation. Each thread first aggregates its own rows. Then the groups get
// one numbering, and runs of them are merged and finished by whichever thread is free.
type grouping struct {
	keyTypes []*types.Type
	places   []int // of the keys in the input
	calls    []*call
	partials []*partial // by thread; nil for one that has had no row
}

// partial is one thread's groups.
type partial struct {
	table  *keys.Table
	groups []int32 // by row of the current batch; without keys, it stays all zeros
	states []state // by call
	env    registry.Env
	held   *reservation
}

func (x *execution) aggregate(ctx context.Context, n *plan.Node, op *plan.Aggregate, out sink) error {
	input := n.Inputs[0]
	g := &grouping{places: plan.Places(op.Keys, input.Columns), partials: make([]*partial, x.Threads)}
	defer g.Close()
	for _, field := range x.plan.FieldsOf(op.Keys) {
		g.keyTypes = append(g.keyTypes, field.Type)
	}
	columns := slices.Clone(op.Keys)
	for _, planned := range op.Calls {
		g.calls, columns = append(g.calls, x.newCall(planned, input.Columns)), append(columns, planned.ID)
	}
	err := x.run(ctx, input, sink{order: anyOrder{}, push: func(ctx context.Context, thread int, batch types.Batch) error {
		return g.add(ctx, g.partial(thread, &x.memory), thread, batch)
	}})
	if err != nil {
		return err
	}
	if len(op.Keys) == 0 {
		g.partial(0, &x.memory) // the one group exists even if no row came
	}
	return x.finishGroups(ctx, g, picking(n.Columns, columns, out))
}

func (g *grouping) partial(thread int, memory *budget) *partial {
	if g.partials[thread] == nil {
		p := &partial{table: keys.NewTable(g.keyTypes...), held: memory.reserve("an aggregation or DISTINCT")}
		if len(g.keyTypes) == 0 {
			p.table.Insert(nil, types.AllRows(1), make([]int32, 1))
		}
		for i, c := range g.calls {
			p.states = append(p.states, c.newState())
			p.states[i].grow(p.table.Len())
		}
		g.partials[thread] = p
	}
	return g.partials[thread]
}

func (g *grouping) add(ctx context.Context, p *partial, thread int, batch types.Batch) error {
	reuse.Sized(&p.groups, batch.Rows)
	if len(g.keyTypes) > 0 {
		p.table.Watch(ctx)
		p.table.Insert(pick(batch, g.places).Columns, types.AllRows(batch.Rows), p.groups)
	}
	for i, c := range g.calls {
		args, rows, err := c.evaluate(ctx, thread, batch)
		if err != nil {
			return err
		}
		p.states[i].grow(p.table.Len())
		if err := p.states[i].add(ctx, &p.env, p.groups, args, rows); err != nil {
			return err
		}
	}
	return p.held.resize(p.size())
}

func (p *partial) size() int64 {
	size := p.table.Size()
	for _, s := range p.states {
		size += s.size()
	}
	return size
}

func (g *grouping) Close() {
	for _, c := range g.calls {
		c.Close()
	}
	for _, p := range g.partials {
		if p != nil {
			p.env.Close()
			p.held.release()
		}
	}
}

func (x *execution) finishGroups(ctx context.Context, g *grouping, out sink) error {
	partials := slices.DeleteFunc(slices.Clone(g.partials), func(p *partial) bool { return p == nil })
	if len(partials) == 0 {
		return nil
	}
	numbers, err := numberGroups(ctx, partials)
	if err != nil {
		return err
	}
	all := types.Batch{Columns: partials[0].table.Keys(), Rows: partials[0].table.Len()}
	// Runs are short when groups are few, since one group's result may be most of the work.
	// With 128 runs each, a thread that ends on an ordinary run is under 1% behind the others.
	const runsPerThread = 128
	runs := runs{groups: all.Rows, length: min(max(all.Rows/(runsPerThread*x.Threads), 1), table.BatchRows)}
	for i := range g.calls {
		for j, p := range partials {
			p.states[i].divide(numbers[j], runs)
		}
	}
	// Each call has its own env, since a result lasts only until its env's next use.
	envs := make([]registry.Env, x.Threads*len(g.calls))
	defer func() {
		for i := range envs {
			envs[i].Close()
		}
	}()
	return x.share(ctx, runs.count(), out, func(ctx context.Context, thread, run int) error {
		batch := all.Slice(runs.bounds(run))
		for i, c := range g.calls {
			merged, env := c.newState(), &envs[thread*len(g.calls)+i]
			merged.grow(batch.Rows)
			for _, p := range partials {
				if err := merged.absorb(ctx, env, p.states[i], run); err != nil {
					return err
				}
			}
			result, err := merged.final(ctx, env, batch.Rows)
			if err != nil {
				return err
			}
			batch.Columns = append(batch.Columns, result)
		}
		return out.push(ctx, thread, batch)
	})
}

// numberGroups puts all keys into the first partial's table. It returns, for each partial, the
// numbers that its groups have there.
func numberGroups(ctx context.Context, partials []*partial) ([][]int32, error) {
	first := partials[0]
	first.table.Watch(ctx)
	numbers := [][]int32{types.AllRows(first.table.Len())}
	for _, p := range partials[1:] {
		own := types.Batch{Columns: p.table.Keys(), Rows: p.table.Len()}
		groups := make([]int32, own.Rows)
		for start := 0; start < own.Rows && ctx.Err() == nil; start += table.BatchRows {
			batch := own.Slice(start, min(start+table.BatchRows, own.Rows))
			first.table.Insert(batch.Columns, types.AllRows(batch.Rows), groups[start:])
		}
		numbers = append(numbers, groups)
		if err := first.held.resize(first.size()); err != nil {
			return nil, err
		}
	}
	return numbers, ctx.Err()
}

// runs divides the groups, in their final numbering, into stretches of one length.
type runs struct{ groups, length int }

func (r runs) count() int { return (r.groups + r.length - 1) / r.length }

func (r runs) bounds(run int) (start, end int) {
	return run * r.length, min((run+1)*r.length, r.groups)
}

// share is the items of one thread that belong to one run: their indexes, and their groups within the run.
type share struct{ items, groups []int32 }

// divide returns each run's share of some items, given the final number of each one's group.
func (r runs) divide(numbers []int32) []share {
	counts, shares, length := make([]int, r.count()), make([]share, r.count()), int32(r.length)
	for _, number := range numbers {
		counts[number/length]++
	}
	for run, count := range counts {
		shares[run] = share{make([]int32, 0, count), make([]int32, 0, count)}
	}
	for item, number := range numbers {
		s := &shares[number/length]
		s.items, s.groups = append(s.items, int32(item)), append(s.groups, number%length)
	}
	return shares
}
