package plan

import (
	"cmp"
	"slices"

	"github.com/rhumb-geo/rhumb/internal/base/limit"
	"github.com/rhumb-geo/rhumb/internal/host/sql"
	"github.com/rhumb-geo/rhumb/join"
	"github.com/rhumb-geo/rhumb/registry"
)

var joinKinds = [...]join.Kind{
	sql.Inner: join.Inner, sql.Left: join.LeftOuter, sql.Right: join.RightOuter, sql.Full: join.FullOuter,
}

func (b *binder) join(r *sql.Relation, outer *names) (relation, error) {
	if r.Right.Kind == sql.Joined && r.On == nil && r.Using == nil && hasLateralUnnest(r.Right) {
		// In `a, b CROSS JOIN UNNEST(…)` the comma binds last, yet UNNEST may read a.
		rotated := *r.Right
		rotated.Left = &sql.Relation{Position: r.Position, Kind: sql.Joined, Left: r.Left, Right: r.Right.Left}
		return b.relation(&rotated, outer)
	}
	left, err := b.relation(r.Left, outer)
	if err != nil {
		return relation{}, err
	}
	if r.Right.Kind == sql.Unnest && r.Using == nil {
		return b.joinUnnest(r, left, outer)
	}
	right, err := b.relation(r.Right, outer)
	if err != nil {
		return relation{}, err
	}
	if r.Using != nil {
		return b.joinUsing(r, left, right)
	}
	both := &scope{columns: slices.Concat(left.scope.columns, right.scope.columns)}
	conditions, err := b.conditions(r.On, &names{input: both, outer: outer, clause: "ON"})
	return relation{joined(joinKinds[r.Join], left.node, right.node, conditions), both}, err
}

// hasLateralUnnest reports whether a chain of joins has an UNNEST and keeps no unmatched right rows.
func hasLateralUnnest(r *sql.Relation) bool {
	found := false
	for range limit.Relations {
		if r.Kind != sql.Joined || r.Alias != "" {
			break
		}
		if r.Join == sql.Right || r.Join == sql.Full {
			return false
		}
		found, r = found || r.Right.Kind == sql.Unnest, r.Left
	}
	return found || r.Kind == sql.Unnest
}

func (b *binder) joinUnnest(r *sql.Relation, left relation, outer *names) (relation, error) {
	right, err := b.unnest(r.Right, left, outer)
	if err == nil {
		err = rename(right.scope, r.Right)
	}
	if err != nil {
		return relation{}, err
	}
	both := &scope{columns: slices.Concat(left.scope.columns, right.scope.columns)}
	conditions, err := b.conditions(r.On, &names{input: both, outer: outer, clause: "ON"})
	if err != nil {
		return relation{}, err
	}
	unnest := right.node.Operator.(*Unnest)
	switch isLateral := len(columnsOf(unnest.Arrays...)) > 0; {
	case !isLateral && r.On != nil:
		return relation{joined(joinKinds[r.Join], left.node, above(oneRow(), unnest, unnest.IDs...), conditions), both}, nil
	case r.Join != sql.Inner:
		return relation{}, r.Errorf("an outer join with an UNNEST of the other side's columns is not supported; " +
			"use CROSS JOIN, and keep a row without elements by UNNEST(if(cardinality(a) > 0, a, ARRAY[NULL]))")
	default:
		return relation{filtered(right.node, conditions), both}, nil
	}
}

// joinUsing gives each named column once, before the others.
func (b *binder) joinUsing(r *sql.Relation, left, right relation) (relation, error) {
	var conditions, merged []*registry.Expr
	others := slices.Concat(left.scope.columns, right.scope.columns)
	for _, name := range r.Using {
		var sides [2]*registry.Expr
		for i, side := range []relation{left, right} {
			var err error
			if sides[i], err = b.name(r.Position, []string{name}, &names{input: side.scope}); err != nil {
				return relation{}, err
			}
			others[i*len(left.scope.columns)+slices.Index(side.scope.columns, side.scope.find("", name)[0])].merged = true
		}
		equal, err := orAsTimes(b, sides[:], func(args []*registry.Expr) (*registry.Expr, error) {
			copy(sides[:], args)
			return b.functions.Call("=", args...)
		})
		if err = cmp.Or(err, b.checkUnits(sides[:])); err != nil {
			return relation{}, r.Locate(err)
		}
		either, err := b.functions.Coalesce(sides[0], sides[1])
		if err != nil {
			return relation{}, r.Locate(err)
		}
		if r.Join == sql.Inner || r.Join == sql.Left {
			either = either.Args[0]
		}
		conditions, merged = append(conditions, equal), append(merged, either)
	}
	node, ids := b.project(joined(joinKinds[r.Join], left.node, right.node, conditions), merged)
	both := &scope{}
	for i, id := range ids {
		both.columns = append(both.columns, scopeColumn{name: r.Using[i], id: id})
	}
	both.columns = append(both.columns, others...)
	return relation{node, both}, nil
}
