package plan

import (
	"slices"

	"github.com/rhumb-geo/rhumb/registry"
)

// Union gives the rows of each of its inputs in turn.
type Union struct {
	IDs []int
	// Sources has, for each input, the column that it gives for each of IDs.
	Sources [][]int
}

func (*Union) expressions() []*registry.Expr { return nil }

func (op *Union) pushDown(n *Node, conditions []*registry.Expr) *Node {
	// Each input gets a copy of a condition, so a long list in IN stays above a long chain of inputs.
	const mostTerms = 10_000
	below, above := split(conditions, func(e *registry.Expr) bool { return size(e)*len(n.Inputs) <= mostTerms })
	place := placesIn(op.IDs)
	for i, input := range n.Inputs {
		own := make([]*registry.Expr, len(below))
		for j, condition := range below {
			own[j] = condition.Replace(func(e *registry.Expr) *registry.Expr {
				if e.Op != registry.OpColumn {
					return nil
				}
				return registry.Column(op.Sources[i][place[e.Column]], e.Type)
			})
		}
		n.Inputs[i] = input.pushDown(own)
	}
	return filtered(n, above)
}

func (op *Union) prune(n *Node, _ columnSet) *Node {
	kept := Places(n.Columns, op.IDs)
	op.IDs = slices.Clone(n.Columns)
	for i, input := range n.Inputs {
		sources := make([]int, len(kept))
		for j, place := range kept {
			sources[j] = op.Sources[i][place]
		}
		op.Sources[i], n.Inputs[i] = sources, input.prune(setOf(sources))
	}
	return n
}

func (*Union) estimate(n *Node) (sum volume) {
	for _, input := range n.Inputs {
		v := input.estimate()
		sum = volume{sum.rows + v.rows, sum.bytes + v.bytes}
	}
	return sum
}

func (*Union) describe(n *Node, x *explainer) (string, error) {
	return "Union: " + list(n.Columns, x.name), nil
}
