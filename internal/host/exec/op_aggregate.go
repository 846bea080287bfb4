package exec

import (
	"context"
	"slices"

	"github.com/rhumb-geo/rhumb/internal/host/plan"
	"github.com/rhumb-geo/rhumb/types"
)

func init() { register((*execution).aggregate) }

func (x *execution) aggregate(ctx context.Context, n *plan.Node, op *plan.Aggregate, out sink) error {
	input := n.Inputs[0]
	g := x.newGrouping(input.Columns, op)
	defer g.Close()
	if err := x.run(ctx, input, needing(g.places, sink{order: anyOrder{}, push: g.add})); err != nil {
		return err
	}
	columns := slices.Clone(op.Keys)
	for _, call := range op.Calls {
		columns = append(columns, call.ID)
	}
	return g.finish(ctx, picking(n.Columns, columns, out))
}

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
