package plan

import (
	"slices"

	"github.com/rhumb-geo/rhumb/internal/host/sql"
	"github.com/rhumb-geo/rhumb/internal/rows/provenance"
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
	operands, fields, err := b.operands(r, outer)
	if err != nil {
		return relation{}, err
	}
	for i := 0; r.Set != sql.UnionAll && i < len(fields); i++ {
		if err := checkComparable(r.Position, r.Set.String(), fields[i].Type); err != nil {
			return relation{}, err
		}
	}
	origins, items := make([]origin, len(fields)), make([]*registry.Expr, len(operands))
	for place := range fields {
		for i, o := range operands {
			items[i] = o.items[place]
		}
		if origins[place], err = b.sharedOrigin(items); err != nil {
			return relation{}, r.Locate(err)
		}
	}
	ids := b.addPlaced(fields, origins)
	bound := relation{scope: newScope(ids, fields)}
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

// operands binds a set operation's inputs, and coerces them to the columns that it returns.
func (b *binder) operands(r *sql.Relation, outer *names) (operands []operand, fields []types.Field, err error) {
	queries := make([]Query, len(r.Operands))
	for i, written := range r.Operands {
		if err := b.countRelation(written.Position); err != nil {
			return nil, nil, err
		}
		if queries[i], err = b.query(written, outer); err != nil {
			return nil, nil, err
		}
	}
	exact := exactColumns(queries)
	for i, q := range queries {
		o := operand{node: q.Root}
		for place, id := range q.Output {
			o.items = append(o.items, b.reference(r.Operands[i].Position, q.Fields[place].Name, id))
		}
		o.meet(exact, q.Fields)
		b.meetTimes(o, q.Fields, queries)
		operands = append(operands, o)
		if i == 0 {
			fields = q.Fields
		} else if fields, err = commonFields(r.Set, fields, q.Fields); err != nil {
			return nil, nil, r.Operands[i].Locate(err)
		}
		// As in Presto, the earlier operands are coerced again for each later one.
		if err := b.coerce(operands, fields); err != nil {
			return nil, nil, r.Operands[i].Locate(err)
		}
	}
	for i, q := range queries {
		for place, field := range fields {
			item := &operands[i].items[place]
			if factor := provenance.Factor(provenance.Of(q.Fields[place]), provenance.Of(field)); factor != 1 && err == nil {
				*item, err = b.functions.Call("*", *item, constant(factor))
			}
		}
	}
	return operands, fields, r.Locate(err)
}

// exactColumns gives, by place, a decimal or precise type that one of the queries has there.
func exactColumns(queries []Query) map[int]*types.Type {
	exact := map[int]*types.Type{}
	for _, q := range queries {
		for place, field := range q.Fields {
			if field.Type.IsDecimal() || field.Type.IsPrecise() {
				exact[place] = field.Type
			}
		}
	}
	return exact
}

// meet gives a selected literal, and its field, the form that it takes beside another operand's column.
func (o operand) meet(exact map[int]*types.Type, fields []types.Field) {
	selected, ok := o.node.Operator.(*Project)
	for place := 0; ok && place < len(o.items); place++ {
		at := slices.Index(selected.IDs, o.items[place].Column)
		if at < 0 || exact[place] == nil {
			continue
		}
		if e := selected.Exprs[at].Meeting(exact[place]); e != selected.Exprs[at] {
			o.items[place], fields[place].Type = e, e.Type
		}
	}
}

// commonFields describes columns that hold the values of both left and right, under left's names.
func commonFields(kind sql.SetKind, left, right []types.Field) ([]types.Field, error) {
	if len(left) != len(right) {
		return nil, types.Errorf(types.SyntaxError, "this side of %s has %d columns, and the first has %d", kind, len(right), len(left))
	}
	common := make([]types.Field, len(left))
	for i, a := range left {
		b := right[i]
		common[i] = types.Field{Name: a.Name, Type: registry.CommonType(a.Type, b.Type)}
		if common[i].Type == nil {
			return nil, types.Errorf(types.SyntaxError, "column %d of %s must be of one type, not %s and %s", i+1, kind, a.Type, b.Type)
		}
		facts, err := provenance.Stack(provenance.Of(a), provenance.Of(b), common[i].Type)
		if err != nil {
			return nil, types.Errorf(types.SyntaxError, "the sides of %s differ in column %d: %w", kind, i+1, err)
		}
		common[i] = provenance.With(common[i], facts)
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
