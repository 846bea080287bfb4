package plan

import (
	"maps"
	"slices"

	"github.com/rhumb-geo/rhumb/registry"
)

// prune returns n with just the wanted ones of its columns, and nothing computed or read for others.
func (p *Plan) prune(n *Node, wanted columnSet) *Node {
	n.Columns = slices.DeleteFunc(slices.Clone(n.Columns), func(id int) bool { return !wanted[id] })
	needed := maps.Clone(wanted)
	switch op := n.Operator.(type) {
	case *Filter:
		needed.addReadBy(op.Condition)
	case *Project:
		if op.keep(wanted); len(op.IDs) == 0 {
			return p.prune(n.Inputs[0], wanted)
		}
		needed.addReadBy(op.Exprs...)
	case *Join:
		needed.addReadBy(op.Conditions...)
	case *Unnest:
		needed.addReadBy(op.Arrays...)
	case *Aggregate:
		op.Calls = slices.DeleteFunc(op.Calls, func(c Call) bool { return !wanted[c.ID] })
		needed = setOf(op.Keys)
		for _, call := range op.Calls {
			if needed.addReadBy(call.Exprs()...); call.Filter != nil {
				needed.addReadBy(call.Filter)
			}
		}
	case *Sort:
		for _, key := range op.Keys {
			needed.addReadBy(key.Expr)
		}
	}
	for i, input := range n.Inputs {
		n.Inputs[i] = p.prune(input, needed)
	}
	return n
}

func (p *Project) keep(wanted columnSet) {
	all := *p
	*p = Project{}
	for i, id := range all.IDs {
		if wanted[id] {
			p.IDs, p.Exprs = append(p.IDs, id), append(p.Exprs, all.Exprs[i])
		}
	}
}

// Places returns where each of ids is among columns.
func Places(ids, columns []int) []int {
	place, places := placesIn(columns), make([]int, len(ids))
	for i, id := range ids {
		places[i] = place[id]
	}
	return places
}

// Bind returns e over batches of the given columns: each ID becomes its place among them.
func Bind(e *registry.Expr, columns []int) *registry.Expr {
	return e.Replace(func(part *registry.Expr) *registry.Expr {
		if part.Op != registry.OpColumn {
			return nil
		}
		return registry.Column(slices.Index(columns, part.Column), part.Type)
	})
}

func placesIn(columns []int) map[int]int {
	place := make(map[int]int, len(columns))
	for i, id := range columns {
		place[id] = i
	}
	return place
}
