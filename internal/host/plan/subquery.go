package plan

import (
	"strconv"

	"github.com/rhumb-geo/rhumb/internal/host/sql"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// subquery binds a scalar or IN subquery, and returns a call of its placeholder.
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
	if len(q.Output) != 1 {
		return nil, e.Errorf("a subquery in an expression must have one column, not %d", len(q.Output))
	}
	result, parameters := q.Fields[0].Type, []*types.Type(nil)
	if e.Kind == sql.InSubquery {
		sides, err := b.functions.Unify("the two sides of IN", args[0], b.plan.column(q.Output[0]))
		if err != nil {
			return nil, e.Locate(err)
		}
		if err := checkComparable(e.Position, "IN", sides[0].Type); err != nil {
			return nil, err
		}
		q.Root, q.Output = b.project(q.Root, sides[1:])
		q.Fields = b.plan.FieldsOf(q.Output)
		args, result, parameters = sides[:1], types.Boolean, []*types.Type{sides[0].Type}
	}
	placeholder := &registry.Function{
		Name: "subquery_" + strconv.Itoa(len(b.plan.Subqueries)+1),
		// EXPLAIN plans joins without running subqueries, and planning may evaluate a constant.
		Impl: registry.Columnar(parameters, result, func() registry.Kernel { return giveNull }),
	}
	b.plan.Subqueries = append(b.plan.Subqueries, Subquery{q, placeholder})
	return &registry.Expr{Op: registry.OpCall, Type: result, Function: placeholder, Args: args}, nil
}

func giveNull(_ *registry.Env, _ []*types.Column, rows []int32, out *types.Column) {
	for _, row := range rows {
		out.SetNull(row)
	}
}
