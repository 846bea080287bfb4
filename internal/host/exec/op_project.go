package exec

import (
	"context"
	"slices"

	"github.com/rhumb-geo/rhumb/internal/host/plan"
	"github.com/rhumb-geo/rhumb/internal/spatial/relay"
	"github.com/rhumb-geo/rhumb/types"
)

func init() { register((*execution).project) }

func (x *execution) project(ctx context.Context, n *plan.Node, op *plan.Project, out sink) error {
	input := n.Inputs[0]
	items := x.evaluators(input.Columns, op.Exprs...)
	items.create = relay.NewEvaluator
	defer items.Close()
	out = picking(n.Columns, slices.Concat(input.Columns, op.IDs), out)
	in := out
	in.push = func(ctx context.Context, thread int, batch types.Batch) error {
		computed, err := items.of(thread).Evaluate(ctx, batch, types.AllRows(batch.Rows))
		if err != nil {
			return err
		}
		return out.push(ctx, thread, types.Batch{Columns: slices.Concat(batch.Columns, computed), Rows: batch.Rows})
	}
	return x.run(ctx, input, in)
}
