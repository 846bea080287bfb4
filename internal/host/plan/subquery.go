package plan

import (
	"cmp"
	"strconv"

	"github.com/rhumb-geo/rhumb/internal/host/sql"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// subquery binds a scalar, IN or EXISTS subquery that reads no outer query.
func (b *binder) subquery(e *sql.Expr, n *names) (*registry.Expr, error) {
	if b.standalone {
		return nil, e.Errorf("a subquery is not supported in a lone expression")
	}
	if err := b.countRelation(e.Position); err != nil {
		return nil, err
	}
	args, err := b.expressions(e.Args, n)
	if err != nil {
		return nil, err
	}
	q, err := b.query(e.Query, n)
	if err != nil {
		return nil, err
	}
	if e.Kind == sql.Exists {
		return b.hasRow(q.Root, true), nil
	}
	if len(q.Output) != 1 {
		return nil, e.Errorf("a subquery in an expression must have one column, not %d", len(q.Output))
	}
	if e.Kind == sql.InSubquery {
		sides, err := orAsTimes(b, append(args, b.plan.column(q.Output[0])), func(sides []*registry.Expr) ([]*registry.Expr, error) {
			return b.functions.Unify("the two sides of IN", sides...)
		})
		if err = cmp.Or(err, b.checkUnits(sides)); err != nil {
			return nil, e.Locate(err)
		}
		if err := checkComparable(e.Position, "IN", sides[0].Type); err != nil {
			return nil, err
		}
		q.Root, q.Output = b.project(q.Root, sides[1:])
		q.Fields = b.plan.FieldsOf(q.Output)
		args = sides[:1]
	}
	return b.placeholder(q, args...), nil
}

// placeholder adds a subquery to the plan, and returns what stands for its one value, or for whether it has
// the value of an argument.
func (b *binder) placeholder(q Query, sought ...*registry.Expr) *registry.Expr {
	result, parameters := q.Fields[0].Type, []*types.Type(nil)
	if len(sought) > 0 {
		result, parameters = types.Boolean, []*types.Type{sought[0].Type}
	}
	placeholder := &registry.Function{
		Name: "subquery_" + strconv.Itoa(len(b.plan.Subqueries)+1),
		// EXPLAIN plans joins without running subqueries, and planning may evaluate a constant.
		Impl: registry.Columnar(parameters, result, func() registry.Kernel { return giveNull }),
	}
	b.plan.Subqueries = append(b.plan.Subqueries, Subquery{q, placeholder})
	return &registry.Expr{Op: registry.OpCall, Type: result, Function: placeholder, Args: sought}
}

func giveNull(_ *registry.Env, _ []*types.Column, rows []int32, out *types.Column) {
	for _, row := range rows {
		out.SetNull(row)
	}
}
