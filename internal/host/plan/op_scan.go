package plan

import (
	"fmt"

	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/registry"
)

// Scan reads a table.
type Scan struct {
	Name   string
	Source table.Source
	// First is the ID of the source's first field. The others follow it.
	First int
}

func (*Scan) expressions() []*registry.Expr { return nil }

func (*Scan) pushDown(n *Node, conditions []*registry.Expr) *Node { return filtered(n, conditions) }

func (*Scan) prune(n *Node, _ columnSet) *Node { return n }

func (op *Scan) estimate(*Node) volume {
	rows, bytes := op.Source.Estimate()
	return volume{float64(rows), float64(bytes)}
}

func (op *Scan) describe(n *Node, x *explainer) (string, error) {
	return fmt.Sprintf("Scan: %s (%s)", op.Name, list(n.Columns, x.name)), nil
}
