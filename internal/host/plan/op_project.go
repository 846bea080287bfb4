package plan

import (
	"slices"
	"strings"

	"github.com/rhumb-geo/rhumb/registry"
)

// Project adds computed columns to those of its input.
type Project struct {
	IDs   []int
	Exprs []*registry.Expr
}

func (op *Project) expressions() []*registry.Expr { return op.Exprs }

func (op *Project) pushDown(n *Node, conditions []*registry.Expr) *Node {
	if isJoin(n.Inputs[0]) {
		conditions = op.expand(conditions)
	}
	return n.pushPast(conditions, setOf(n.Inputs[0].Columns).covers)
}

func (op *Project) prune(n *Node, wanted columnSet) *Node {
	var kept Project
	for i, id := range op.IDs {
		if wanted[id] {
			kept.IDs, kept.Exprs = append(kept.IDs, id), append(kept.Exprs, op.Exprs[i])
		}
	}
	if len(kept.IDs) == 0 {
		return n.Inputs[0].prune(wanted)
	}
	*op = kept
	return n.pruneInputs(wanted)
}

func (*Project) estimate(n *Node) volume { return n.Inputs[0].estimate() }

func (op *Project) describe(_ *Node, x *explainer) (string, error) {
	items := make([]string, len(op.IDs))
	for i, id := range op.IDs {
		items[i] = x.name(id) + " = " + x.text(op.Exprs[i])
	}
	return "Project: " + strings.Join(items, ", "), nil
}

// isJoin reports whether n is a join, with only filters and computed columns above it.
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
func (op *Project) expand(conditions []*registry.Expr) []*registry.Expr {
	const mostTerms = 100 // or each level of subqueries could double a condition
	expanded := slices.Clone(conditions)
	for i, condition := range conditions {
		terms := size(condition)
		if terms > mostTerms {
			continue
		}
		condition = condition.Replace(func(e *registry.Expr) *registry.Expr {
			if at := slices.Index(op.IDs, e.Column); e.Op == registry.OpColumn && at >= 0 {
				terms += size(op.Exprs[at])
				return op.Exprs[at]
			}
			return nil
		})
		if terms <= mostTerms {
			expanded[i] = condition
		}
	}
	return expanded
}
