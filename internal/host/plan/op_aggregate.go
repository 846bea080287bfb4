package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rhumb-geo/rhumb/registry"
)

// Aggregate groups rows. Without keys it gives one row, even for no input. No call is Distinct: a
// [Distincts] below has seen to that.
type Aggregate struct {
	Keys  []int
	Calls []Call
}

// Call is an aggregate function in use.
type Call struct {
	ID       int
	Function *registry.Function
	Args     []*registry.Expr
	Distinct bool
	Filter   *registry.Expr // or nil
	OrderBy  []SortKey
}

// Exprs returns everything that the call evaluates for a row that passes its filter: the arguments,
// and then the sort keys.
func (c Call) Exprs() []*registry.Expr {
	all := c.Args[:len(c.Args):len(c.Args)]
	for _, key := range c.OrderBy {
		all = append(all, key.Expr)
	}
	return all
}

// places returns where the call keeps each of [Call.Exprs].
func (c *Call) places() (all []**registry.Expr) {
	for i := range c.Args {
		all = append(all, &c.Args[i])
	}
	for i := range c.OrderBy {
		all = append(all, &c.OrderBy[i].Expr)
	}
	return all
}

func (op *Aggregate) expressions() []*registry.Expr {
	var all []*registry.Expr
	for _, c := range op.Calls {
		all = append(all, &registry.Expr{Op: registry.OpCall, Function: c.Function, Args: c.Exprs()})
		if c.Filter != nil {
			all = append(all, c.Filter)
		}
	}
	return all
}

func (op *Aggregate) pushDown(n *Node, conditions []*registry.Expr) *Node {
	if len(op.Keys) == 0 {
		// Its one row comes even from no input, so not even a constant condition may pass.
		return n.pushPast(conditions, noCondition)
	}
	return n.pushPast(conditions, setOf(op.Keys).covers)
}

func (op *Aggregate) prune(n *Node, wanted columnSet) *Node {
	op.Calls = slices.DeleteFunc(op.Calls, func(c Call) bool { return !wanted[c.ID] })
	return n.pruneInputs(setOf(op.Keys))
}

func (op *Aggregate) estimate(n *Node) volume {
	if len(op.Keys) == 0 {
		return volume{rows: 1}
	}
	const groupsPerRow = 0.1 // a guess
	return n.Inputs[0].estimate().times(groupsPerRow)
}

func (op *Aggregate) describe(_ *Node, x *explainer) (string, error) {
	return "Aggregate: " + strings.TrimSpace(list(op.Calls, x.callText)+prefixed(" by ", list(op.Keys, x.name))), nil
}

func (x *explainer) callText(c Call) string {
	args := list(c.Args, x.text) + prefixed(" ORDER BY ", list(c.OrderBy, x.keyText))
	text := fmt.Sprintf("%s = %s(%s)", x.name(c.ID), c.Function.Name, args)
	if c.Filter != nil {
		text += " FILTER " + x.text(c.Filter)
	}
	return text
}
