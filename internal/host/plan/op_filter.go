package plan

import (
	"slices"

	"github.com/rhumb-geo/rhumb/registry"
)

// Filter keeps the rows for which its condition is true.
type Filter struct{ Condition *registry.Expr }

func filtered(input *Node, conditions []*registry.Expr) *Node {
	if len(conditions) == 0 {
		return input
	}
	return above(input, &Filter{registry.And(conditions...)})
}

func (op *Filter) expressions() []*registry.Expr { return []*registry.Expr{op.Condition} }

func (op *Filter) pushDown(n *Node, conditions []*registry.Expr) *Node {
	return n.Inputs[0].pushDown(slices.Concat(op.Condition.Conjuncts(), conditions))
}

func (*Filter) prune(n *Node, wanted columnSet) *Node { return n.pruneInputs(wanted) }

func (*Filter) estimate(n *Node) volume {
	const selectivity = 0.25 // a guess, between an equality's and a range's
	return n.Inputs[0].estimate().times(selectivity)
}

func (op *Filter) describe(_ *Node, x *explainer) (string, error) {
	return "Filter: " + x.text(op.Condition), nil
}
