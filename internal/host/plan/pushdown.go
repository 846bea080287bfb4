package plan

import (
	"slices"

	"github.com/rhumb-geo/rhumb/join"
	"github.com/rhumb-geo/rhumb/registry"
)

// pushDown returns n with the conditions applied, each as near the scans as its meaning allows.
func (p *Plan) pushDown(n *Node, conditions []*registry.Expr) *Node {
	var below []*registry.Expr
	switch op := n.Operator.(type) {
	case *Filter:
		return p.pushDown(n.Inputs[0], slices.Concat(op.Condition.Conjuncts(), conditions))
	case *Join:
		if op.Kind == join.Inner {
			return p.orderJoins(n, conditions)
		}
		return p.pushIntoOuterJoin(n, op, conditions)
	case *Project:
		if isJoin(n.Inputs[0]) {
			conditions = op.expand(conditions)
		}
		below, conditions = split(conditions, setOf(n.Inputs[0].Columns).covers)
	case *Unnest:
		below, conditions = split(conditions, setOf(n.Inputs[0].Columns).covers)
	case *Aggregate:
		if len(op.Keys) > 0 {
			below, conditions = split(conditions, setOf(op.Keys).covers)
		}
	case *Sort:
		if op.Limit == NoLimit {
			below, conditions = conditions, nil
		}
	}
	if len(n.Inputs) > 0 {
		n.Inputs[0] = p.pushDown(n.Inputs[0], below)
	}
	return filtered(n, conditions)
}

func isJoin(n *Node) bool {
	switch n.Operator.(type) {
	case *Filter, *Project:
		return isJoin(n.Inputs[0])
	case *Join:
		return true
	}
	return false
}

// expand writes computed columns out in the conditions. That computes them twice, but lets
// `(SELECT ST_Distance(a.g, b.g) AS d FROM a, b) WHERE d < 1` reach the join and its index.
func (p *Project) expand(conditions []*registry.Expr) []*registry.Expr {
	const mostTerms = 100 // or each level of subqueries could double a condition
	expanded := slices.Clone(conditions)
	for i, condition := range conditions {
		terms := size(condition)
		if terms > mostTerms {
			continue
		}
		condition = condition.Replace(func(e *registry.Expr) *registry.Expr {
			if at := slices.Index(p.IDs, e.Column); e.Op == registry.OpColumn && at >= 0 {
				terms += size(p.Exprs[at])
				return p.Exprs[at]
			}
			return nil
		})
		if terms <= mostTerms {
			expanded[i] = condition
		}
	}
	return expanded
}

// pushIntoOuterJoin moves WHERE conditions to the side whose rows are all kept, and ON conditions
// to the other.
func (p *Plan) pushIntoOuterJoin(n *Node, op *Join, conditions []*registry.Expr) *Node {
	var below [2][]*registry.Expr
	if op.Kind != join.FullOuter {
		kept, optional := 0, 1
		if op.Kind == join.RightOuter {
			kept, optional = 1, 0
		}
		below[kept], conditions = split(conditions, setOf(n.Inputs[kept].Columns).covers)
		if !slices.ContainsFunc(op.Conditions, join.IsNearest) {
			below[optional], op.Conditions = split(op.Conditions, setOf(n.Inputs[optional].Columns).covers)
		}
	}
	for i, input := range n.Inputs {
		n.Inputs[i] = p.pushDown(input, below[i])
	}
	return filtered(n, conditions)
}
