package plan

import (
	"fmt"
	"math"

	"github.com/rhumb-geo/rhumb/registry"
)

// NoLimit is the limit of a query that has none.
const NoLimit = math.MaxInt64

// Sort orders rows, keeping ties as they came, and gives the first Limit of them.
type Sort struct {
	// Keys are plain columns.
	Keys  []SortKey
	Limit int64
}

// SortKey is a value to order by.
type SortKey struct {
	Expr                   *registry.Expr
	Descending, NullsFirst bool
}

func (op *Sort) expressions() []*registry.Expr {
	all := make([]*registry.Expr, len(op.Keys))
	for i, key := range op.Keys {
		all[i] = key.Expr
	}
	return all
}

func (op *Sort) pushDown(n *Node, conditions []*registry.Expr) *Node {
	return n.pushPast(conditions, func(*registry.Expr) bool { return op.Limit == NoLimit })
}

func (*Sort) prune(n *Node, wanted columnSet) *Node { return n.pruneInputs(wanted) }

func (op *Sort) estimate(n *Node) volume { return n.Inputs[0].estimate().atMost(op.Limit) }

func (op *Sort) describe(_ *Node, x *explainer) (string, error) {
	if op.Limit != NoLimit {
		return fmt.Sprintf("Top %d: %s", op.Limit, list(op.Keys, x.keyText)), nil
	}
	return "Sort: " + list(op.Keys, x.keyText), nil
}

func (x *explainer) keyText(key SortKey) string {
	text := x.text(key.Expr)
	if key.Descending {
		text += " DESC"
	}
	if key.NullsFirst {
		text += " NULLS FIRST"
	}
	return text
}
