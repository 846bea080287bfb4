package exec

import (
	"context"

	"github.com/rhumb-geo/rhumb/internal/base/reuse"
	"github.com/rhumb-geo/rhumb/internal/host/plan"
	"github.com/rhumb-geo/rhumb/internal/rows/keys"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// answer runs a subquery, and returns a literal for a scalar one, or else a call without arguments.
func (x *execution) answer(ctx context.Context, q plan.Subquery) (*registry.Expr, error) {
	if len(q.Placeholder.Impl.Parameters()) > 0 {
		return x.membership(ctx, q)
	}
	answer, rows := registry.Null(q.Fields[0].Type), 0
	err := x.query(ctx, q.Query, func(batch types.Batch) error {
		if rows += batch.Rows; rows > 1 {
			return types.Errorf(types.SubqueryMultipleRows, "a scalar subquery has returned more than one row")
		}
		answer = registry.Literal(batch.Columns[0])
		return nil
	})
	return answer, err
}

// withAnswers returns e with the results of the subqueries in place.
func (x *execution) withAnswers(e *registry.Expr) *registry.Expr {
	if len(x.answers) == 0 {
		return e
	}
	return e.Replace(func(part *registry.Expr) *registry.Expr {
		answer := x.answers[part.Function]
		if answer == nil || answer.Op == registry.OpLiteral {
			return answer
		}
		call := *answer
		call.Args = []*registry.Expr{x.withAnswers(part.Args[0])}
		return &call
	})
}

// valueSet is the result of an IN subquery.
type valueSet struct {
	values  *keys.Table
	hasNull bool
}

func (x *execution) membership(ctx context.Context, q plan.Subquery) (*registry.Expr, error) {
	set := &valueSet{values: keys.NewTable(q.Fields[0].Type)}
	hasher, held := keys.NewHasher(q.Fields[0].Type), x.memory.reserve("IN (subquery)")
	var groups []int32
	err := x.query(ctx, q.Query, func(batch types.Batch) error {
		rows := hasher.Definite(batch.Columns, types.AllRows(batch.Rows))
		set.hasNull = set.hasNull || len(rows) < batch.Rows
		reuse.Sized(&groups, batch.Rows)
		set.values.Watch(ctx)
		set.values.Insert(batch.Columns, rows, groups)
		return held.resize(set.values.Size())
	})
	function := *q.Placeholder
	function.Impl = registry.Columnar(function.Impl.Parameters(), types.Boolean, set.newKernel).CalledOnNull()
	return &registry.Expr{Op: registry.OpCall, Type: types.Boolean, Function: &function}, err
}

func (s *valueSet) newKernel() registry.Kernel {
	finder, isEmpty := s.values.NewFinder(), s.values.Len() == 0 && !s.hasNull
	var groups []int32
	return func(_ *registry.Env, args []*types.Column, rows []int32, out *types.Column) {
		definite := finder.Definite(args, rows)
		reuse.Sized(&groups, out.Len())
		finder.Find(args, definite, groups)
		found := types.Values[bool](out)
		for _, row := range rows {
			isDefinite := len(definite) > 0 && definite[0] == row
			if isDefinite {
				definite = definite[1:]
			}
			found[row] = isDefinite && groups[row] != keys.Absent
			if !found[row] && !isEmpty && (s.hasNull || !isDefinite) {
				out.SetNull(row)
			}
		}
	}
}
