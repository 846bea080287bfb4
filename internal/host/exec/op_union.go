package exec

import (
	"context"
	"slices"

	"github.com/rhumb-geo/rhumb/internal/host/plan"
	"github.com/rhumb-geo/rhumb/types"
)

func init() { register((*execution).union) }

// union runs one input after another, each on all threads.
func (x *execution) union(ctx context.Context, n *plan.Node, op *plan.Union, out sink) error {
	for i, input := range n.Inputs {
		in := picking(op.Sources[i], input.Columns, out)
		in.boxFilters = nil
		for _, filter := range out.boxFilters {
			if place := slices.Index(op.IDs, filter.Field); place >= 0 {
				in.boxFilters = append(in.boxFilters, types.BoxFilter{Field: op.Sources[i][place], Box: filter.Box})
			}
		}
		if err := x.run(ctx, input, in); err != nil {
			return err
		}
	}
	return nil
}
