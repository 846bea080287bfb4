package exec

import (
	"context"
	"slices"

	"github.com/rhumb-geo/rhumb/internal/host/plan"
	"github.com/rhumb-geo/rhumb/types"
)

func init() { register((*execution).distincts) }

func (x *execution) distincts(ctx context.Context, n *plan.Node, op *plan.Distincts, out sink) error {
	input := n.Inputs[0]
	keyPlaces, arenas := plan.Places(op.Keys, input.Columns), make([]types.Arena, x.Threads)
	arguments, groupings := make([]*call, len(op.Sets)), make([]*grouping, len(op.Sets))
	for i, set := range op.Sets {
		columns := slices.Concat(op.Keys, set.IDs)
		arguments[i] = x.newCall(plan.Call{Args: set.Args, Filter: set.Filter}, input.Columns)
		groupings[i] = x.newGrouping(columns, &plan.Aggregate{Keys: columns})
		defer arguments[i].Close()
		defer groupings[i].Close()
	}
	passed := x.marking(n.Columns, input.Columns, op.Mark, out)
	err := x.run(ctx, input, needing(keyPlaces, sink{order: out.order, push: func(ctx context.Context, thread int, batch types.Batch) error {
		for i, g := range groupings {
			values, rows, err := arguments[i].evaluate(ctx, thread, batch)
			if err != nil {
				return err
			}
			own := types.Batch{Columns: append(pick(batch, keyPlaces).Columns, values...), Rows: batch.Rows}
			if err := g.add(ctx, thread, keep(own, rows, &arenas[thread])); err != nil {
				return err
			}
		}
		if op.Mark == plan.NoColumn {
			return nil
		}
		return passed.push(ctx, thread, batch)
	}}))
	for i := 0; err == nil && i < len(op.Sets); i++ {
		err = groupings[i].finish(ctx, x.marking(n.Columns, slices.Concat(op.Keys, op.Sets[i].IDs), op.Sets[i].Mark, out))
	}
	return err
}

// marking returns a sink for batches of the given columns, which passes the wanted ones on to out. Of those
// that it lacks, mark is true, the other booleans are false, and the rest are NULL.
func (x *execution) marking(wanted, columns []int, mark int, out sink) sink {
	places, fillers, push := make([]int, len(wanted)), make([]*types.Column, len(wanted)), out.push
	for i, field := range x.plan.FieldsOf(wanted) {
		places[i], fillers[i] = slices.Index(columns, wanted[i]), types.NullColumn(field.Type, 1)
		if field.Type == types.Boolean {
			fillers[i] = types.ColumnOf(wanted[i] == mark)
		}
	}
	out.push = func(ctx context.Context, thread int, batch types.Batch) error {
		marked := types.Batch{Columns: make([]*types.Column, len(places)), Rows: batch.Rows}
		for i, place := range places {
			if place < 0 {
				marked.Columns[i] = fillers[i].Repeat(0, batch.Rows)
			} else {
				marked.Columns[i] = batch.Columns[place]
			}
		}
		return push(ctx, thread, marked)
	}
	return out
}
