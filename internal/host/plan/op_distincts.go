package plan

import (
	"slices"

	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// Distincts finds the rows for the DISTINCT calls of the aggregation above it, in one pass over its input. It gives
// the input's rows, and then the distinct ones of each set. Only the marks tell which columns of a row have a meaning.
//
// So the distinct values of even a lone group are found on all threads, and spill.
type Distincts struct {
	Keys []int
	Sets []DistinctSet
	// Mark is a column that is true in the input's rows. It is NoColumn if they are left out.
	Mark int
}

// DistinctSet is the distinct combinations of the keys and some arguments.
type DistinctSet struct {
	Args []*registry.Expr
	// Filter, unless it is nil, picks the rows whose arguments are evaluated.
	Filter *registry.Expr
	// IDs has a column for each argument, and Mark is one that is true in the set's rows.
	IDs  []int
	Mark int
}

// NoColumn is not the ID of any column.
const NoColumn = -1

// distincts returns an input over which the calls, which it changes, need not be Distinct.
func (b *binder) distincts(input *Node, keys []int, calls []Call) *Node {
	op, mark := &Distincts{Keys: keys, Mark: NoColumn}, types.Field{Type: types.Boolean}
	// A group whose rows all fail a filter has no row in that set, and must still come out.
	if slices.ContainsFunc(calls, func(c Call) bool { return !c.Distinct || c.Filter != nil }) {
		op.Mark = b.addColumn(mark)
	}
	node := above(input, op)
	for i := range calls {
		c := &calls[i]
		if !c.Distinct {
			c.Filter = registry.And(slices.DeleteFunc([]*registry.Expr{b.plan.column(op.Mark), c.Filter}, isNil)...)
			continue
		}
		at := slices.IndexFunc(op.Sets, func(s DistinctSet) bool { return same(s.Filter, c.Filter) && slices.EqualFunc(s.Args, c.Args, same) })
		if at < 0 {
			set := DistinctSet{Args: slices.Clone(c.Args), Filter: c.Filter, Mark: b.addColumn(mark)}
			for _, arg := range c.Args {
				set.IDs = append(set.IDs, b.addColumn(types.Field{Type: arg.Type}))
			}
			at, op.Sets, node.Columns = len(op.Sets), append(op.Sets, set), append(append(node.Columns, set.IDs...), set.Mark)
		}
		set := op.Sets[at]
		for _, place := range c.places() {
			// A sort key is one of the arguments, or the time that one spells.
			*place = (*place).Replace(func(e *registry.Expr) *registry.Expr {
				if i := slices.IndexFunc(set.Args, sameAs(e)); i >= 0 {
					return b.plan.column(set.IDs[i])
				}
				return nil
			})
		}
		c.Distinct, c.Filter = false, b.plan.column(set.Mark)
	}
	if op.Mark != NoColumn {
		node.Columns = append(node.Columns, op.Mark)
	}
	return node
}

func isNil(e *registry.Expr) bool { return e == nil }

func (op *Distincts) expressions() (all []*registry.Expr) {
	for _, set := range op.Sets {
		all = append(append(all, set.Args...), set.Filter)
	}
	return slices.DeleteFunc(all, isNil)
}

func (op *Distincts) pushDown(n *Node, conditions []*registry.Expr) *Node {
	return n.pushPast(conditions, setOf(op.Keys).covers)
}

func (op *Distincts) prune(n *Node, wanted columnSet) *Node {
	op.Sets = slices.DeleteFunc(op.Sets, func(set DistinctSet) bool { return !wanted[set.Mark] })
	if len(op.Sets) == 0 && !wanted[op.Mark] {
		return n.Inputs[0].prune(wanted)
	}
	return n.pruneInputs(wanted)
}

func (*Distincts) estimate(n *Node) volume { return n.Inputs[0].estimate() }

func (op *Distincts) describe(_ *Node, x *explainer) (string, error) {
	line := "Distinct: " + list(op.Sets, func(set DistinctSet) string {
		text := "(" + list(set.IDs, x.name) + ") = (" + list(set.Args, x.text) + ")"
		if set.Filter != nil {
			text += " FILTER " + x.text(set.Filter)
		}
		return text + " where " + x.name(set.Mark)
	})
	if op.Mark != NoColumn {
		line += ", all rows where " + x.name(op.Mark)
	}
	return line + prefixed(" by ", list(op.Keys, x.name)), nil
}
