package plan

import (
	"fmt"
	"slices"

	"github.com/rhumb-geo/rhumb/registry"
)

// Values is rows of constant expressions.
type Values struct {
	IDs  []int
	Rows [][]*registry.Expr
}

// oneRow is what a SELECT without FROM reads.
func oneRow() *Node { return &Node{Operator: &Values{Rows: make([][]*registry.Expr, 1)}} }

func (op *Values) expressions() []*registry.Expr { return slices.Concat(op.Rows...) }

func (*Values) pushDown(n *Node, conditions []*registry.Expr) *Node { return filtered(n, conditions) }

func (*Values) prune(n *Node, _ columnSet) *Node { return n }

func (op *Values) estimate(*Node) volume { return volume{rows: float64(len(op.Rows))} }

func (op *Values) describe(*Node, *explainer) (string, error) {
	return fmt.Sprintf("Values: %d × %d", len(op.Rows), len(op.IDs)), nil
}
