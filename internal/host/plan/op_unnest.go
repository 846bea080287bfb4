package plan

import (
	"fmt"

	"github.com/rhumb-geo/rhumb/registry"
)

// Unnest repeats each row for the elements of its arrays, side by side.
type Unnest struct {
	Arrays []*registry.Expr
	// IDs has a column for each array, or for each field of an array of rows, and then the ordinality.
	IDs        []int
	Ordinality bool
}

func (op *Unnest) expressions() []*registry.Expr { return op.Arrays }

func (*Unnest) pushDown(n *Node, conditions []*registry.Expr) *Node {
	return n.pushPast(conditions, setOf(n.Inputs[0].Columns).covers)
}

func (*Unnest) prune(n *Node, wanted columnSet) *Node { return n.pruneInputs(wanted) }

func (*Unnest) estimate(n *Node) volume {
	const elements = 10 // a guess at an array's length
	return n.Inputs[0].estimate().times(elements)
}

func (op *Unnest) describe(_ *Node, x *explainer) (string, error) {
	return fmt.Sprintf("Unnest: %s = %s", list(op.IDs, x.name), list(op.Arrays, x.text)), nil
}
