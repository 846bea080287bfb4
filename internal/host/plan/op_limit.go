package plan

import (
	"fmt"

	"github.com/rhumb-geo/rhumb/registry"
)

// Limit gives its input's first Rows rows after the first Offset.
type Limit struct{ Offset, Rows int64 }

func (*Limit) expressions() []*registry.Expr { return nil }

func (*Limit) pushDown(n *Node, conditions []*registry.Expr) *Node {
	return n.pushPast(conditions, noCondition)
}

func (*Limit) prune(n *Node, wanted columnSet) *Node { return n.pruneInputs(wanted) }

func (op *Limit) estimate(n *Node) volume { return n.Inputs[0].estimate().atMost(op.Rows) }

func (op *Limit) describe(*Node, *explainer) (string, error) {
	line := fmt.Sprintf("Limit: %d", op.Rows)
	if op.Rows == NoLimit {
		line = "Limit: all"
	}
	if op.Offset > 0 {
		line += fmt.Sprintf(" after %d", op.Offset)
	}
	return line, nil
}
