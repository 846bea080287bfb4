package plan

import (
	"slices"

	"github.com/rhumb-geo/rhumb/join"
	"github.com/rhumb-geo/rhumb/registry"
)

// Join pairs the rows of its two inputs. A semi or an anti join has only the columns of the first.
type Join struct {
	Kind join.Kind
	// Conditions must all be true of a pair.
	Conditions []*registry.Expr
}

func joined(kind join.Kind, left, right *Node, conditions []*registry.Expr) *Node {
	return &Node{
		Operator: &Join{Kind: kind, Conditions: conditions},
		Inputs:   []*Node{left, right}, Columns: slices.Concat(left.Columns, right.Columns),
	}
}

func (op *Join) expressions() []*registry.Expr { return op.Conditions }

func (op *Join) pushDown(n *Node, conditions []*registry.Expr) *Node {
	if op.Kind == join.Inner {
		return orderJoins(n, conditions)
	}
	return op.pushIntoOuter(n, conditions)
}

func (*Join) prune(n *Node, wanted columnSet) *Node { return n.pruneInputs(wanted) }

func (op *Join) estimate(n *Node) volume {
	left, right := n.Inputs[0].estimate(), n.Inputs[1].estimate()
	if op.Kind == join.Semi || op.Kind == join.Anti {
		return left
	}
	if len(op.Conditions) == 0 {
		return volume{left.rows * right.rows, left.bytes*right.rows + right.bytes*left.rows}
	}
	// As with a foreign key, or points in zones: each row of the larger side has one match.
	return volume{max(left.rows, right.rows), left.bytes + right.bytes}
}

func (op *Join) describe(n *Node, x *explainer) (string, error) {
	planned, err := x.planJoin(x.JoinSpec(n, Bind))
	if err != nil {
		return "", err
	}
	line := "Join: " + planned.String()
	if len(op.Conditions) > 0 {
		line += ": " + x.text(registry.And(op.Conditions...))
	}
	return line, nil
}

// pushIntoOuter moves WHERE conditions to the side whose rows are all kept, and ON conditions
// to the other. A semi or an anti join counts as a left one.
func (op *Join) pushIntoOuter(n *Node, conditions []*registry.Expr) *Node {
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
		n.Inputs[i] = input.pushDown(below[i])
	}
	return filtered(n, conditions)
}

// JoinSpec describes a join node to package join, which picks the index. bind turns the IDs in an
// expression into places in a list of columns.
func (p *Plan) JoinSpec(n *Node, bind func(*registry.Expr, []int) *registry.Expr) join.Spec {
	op, left, right := n.Operator.(*Join), n.Inputs[0], n.Inputs[1]
	both := slices.Concat(left.Columns, right.Columns)
	spec := join.Spec{
		Left: p.FieldsOf(left.Columns), Right: p.FieldsOf(right.Columns),
		Kind: op.Kind, Output: Places(n.Columns, both), Build: join.Right,
	}
	if len(op.Conditions) > 0 {
		spec.Condition = bind(registry.And(op.Conditions...), both)
	}
	if left.weight() < right.weight() {
		spec.Build = join.Left
	}
	return spec
}
