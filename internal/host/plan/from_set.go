package plan

import (
	"slices"

	"github.com/rhumb-geo/rhumb/internal/host/sql"
	"github.com/rhumb-geo/rhumb/internal/rows/crs"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// operand is an input of a set operation, with the expression that it gives for each column.
type operand struct {
	node  *Node
	items []*registry.Expr
}

// setOperation binds UNION, INTERSECT or EXCEPT. All but UNION ALL then group the rows, and so treat
// NULLs as equal, and spill, as GROUP BY does.
func (b *binder) setOperation(r *sql.Relation, outer *names) (relation, error) {
	var operands []operand
	var fields []types.Field
	for _, written := range r.Operands {
		if err := b.countRelation(written.Position); err != nil {
			return relation{}, err
		}
		q, err := b.query(written, outer)
		if err != nil {
			return relation{}, err
		}
		if operands = append(operands, operand{q.Root, b.plan.columnsWith(q.Output)}); fields == nil {
			fields = q.Fields
		} else if fields, err = commonFields(r.Set, fields, q.Fields); err != nil {
			return relation{}, written.Locate(err)
		}
		// As in Presto, the earlier operands are coerced again for each later one.
		if err := b.coerce(operands, fields); err != nil {
			return relation{}, written.Locate(err)
		}
	}
	for i := 0; r.Set != sql.UnionAll && i < len(fields); i++ {
		if err := checkComparable(r.Position, r.Set.String(), fields[i].Type); err != nil {
			return relation{}, err
		}
	}
	ids := b.addColumns(fields)
	bound := relation{scope: newScope(ids, fields)}
	var err error
	switch r.Set {
	case sql.UnionAll:
		bound.node = b.union(operands, ids)
	case sql.Union:
		bound.node = b.aggregateNode(b.union(operands, ids), ids, nil)
	default:
		bound.node, err = b.compareSets(r.Set, operands, ids)
	}
	return bound, r.Locate(err)
}

// commonFields describes columns that hold the values of both left and right, under left's names.
func commonFields(kind sql.SetKind, left, right []types.Field) ([]types.Field, error) {
	if len(left) != len(right) {
		return nil, types.Errorf(types.SyntaxError, "this side of %s has %d columns, and the first has %d", kind, len(right), len(left))
	}
	common := make([]types.Field, len(left))
	for i, a := range left {
		b := right[i]
		common[i] = types.Field{Name: a.Name, Type: registry.CommonType(a.Type, b.Type), CRS: a.CRS}
		if common[i].Type == nil {
			return nil, types.Errorf(types.SyntaxError, "column %d of %s must be of one type, not %s and %s", i+1, kind, a.Type, b.Type)
		}
		if err := crs.Check(a, b); err != nil {
			return nil, err
		}
		if a.CRS == "" {
			common[i].CRS = b.CRS
		}
		if a.Kinds != 0 && b.Kinds != 0 {
			common[i].Kinds = a.Kinds.Union(b.Kinds)
		}
	}
	return common, nil
}

func (b *binder) coerce(operands []operand, to []types.Field) (err error) {
	for _, o := range operands {
		for i, field := range to {
			if o.items[i], err = b.functions.Cast(o.items[i], field.Type); err != nil {
				return err
			}
		}
	}
	return nil
}

func (b *binder) union(operands []operand, ids []int) *Node {
	op := &Union{IDs: ids}
	node := &Node{Operator: op, Columns: ids}
	for _, o := range operands {
		input, sources := b.project(o.node, o.items)
		node.Inputs, op.Sources = append(node.Inputs, input), append(op.Sources, sources)
	}
	return node
}

// compareSets plans INTERSECT or EXCEPT. A distinct row is in the difference if all its copies come from
// the first operand, and in the intersection of two if some do, but not all.
func (b *binder) compareSets(kind sql.SetKind, operands []operand, ids []int) (*Node, error) {
	if last := len(operands) - 1; kind == sql.Intersect && last > 1 {
		earlier := b.addColumns(b.plan.FieldsOf(ids))
		node, err := b.compareSets(kind, operands[:last], earlier)
		if err != nil {
			return nil, err
		}
		operands = []operand{{node, b.plan.columnsWith(earlier)}, operands[last]}
	}
	for i := range operands {
		operands[i].items = append(operands[i].items, constant(i == 0))
	}
	isFirst := b.addColumn(types.Field{Name: "is_first", Type: types.Boolean})
	marked := b.union(operands, append(slices.Clone(ids), isFirst))
	inFirst, err := b.count("count_if", b.plan.column(isFirst))
	if err != nil {
		return nil, err
	}
	inAll, err := b.count("count")
	if err != nil {
		return nil, err
	}
	first, all := b.plan.column(inFirst.ID), b.plan.column(inAll.ID)
	var condition *registry.Expr
	if kind == sql.Except {
		condition, err = b.functions.Call("=", first, all)
	} else {
		condition, err = b.isWithin(first, constant(int64(0)), all)
	}
	return filtered(b.aggregateNode(marked, ids, []Call{inFirst, inAll}), []*registry.Expr{condition}), err
}

func (b *binder) count(name string, args ...*registry.Expr) (Call, error) {
	function, args, err := b.functions.Bind(name, args...)
	return Call{ID: b.addColumn(types.Field{Type: types.Bigint}), Function: function, Args: args}, err
}

// isWithin returns low < e AND e < high.
func (b *binder) isWithin(e, low, high *registry.Expr) (*registry.Expr, error) {
	isAbove, err := b.functions.Call("<", low, e)
	if err != nil {
		return nil, err
	}
	isBelow, err := b.functions.Call("<", e, high)
	return registry.And(isAbove, isBelow), err
}
