package plan

import (
	"reflect"
	"slices"

	"github.com/rhumb-geo/rhumb/internal/base/limit"
	"github.com/rhumb-geo/rhumb/internal/host/sql"
	"github.com/rhumb-geo/rhumb/registry"
)

// aggregate binds a call of an aggregate function, and returns the column that will hold its result.
func (b *binder) aggregate(e *sql.Expr, n *names) (_ *registry.Expr, err error) {
	if n.calls == nil {
		return nil, e.Errorf("aggregate function %s is not allowed in %s", e.Text, n.clause)
	}
	inner, call := n.without("another aggregate function"), Call{Distinct: e.Distinct}
	if call.Args, err = b.expressions(withoutStar(e.Args), inner); err != nil {
		return nil, err
	}
	if call.Function, call.Args, err = b.bindAggregate(e.Text, call.Args); err != nil {
		return nil, e.Locate(err)
	}
	if err := b.aggregateClauses(&call, e, inner); err != nil {
		return nil, err
	}
	result := &registry.Expr{Op: registry.OpCall, Type: call.Function.Impl.Returns(), Function: call.Function, Args: call.Args}
	if _, err := b.originOf(result); err != nil {
		return nil, e.Locate(err)
	}
	if i := slices.IndexFunc(*n.calls, call.same); i >= 0 {
		return b.reference(e.Position, e.Text, (*n.calls)[i].ID), nil
	}
	if len(*n.calls) == limit.Keys {
		return nil, e.Errorf("SELECT is beyond the limit of %d aggregate calls", limit.Keys)
	}
	call.ID = b.addComputed(result)
	*n.calls = append(*n.calls, call)
	return b.reference(e.Position, e.Text, call.ID), nil
}

// withoutStar reads count(*) as count().
func withoutStar(args []*sql.Expr) []*sql.Expr {
	if len(args) == 1 && args[0].Kind == sql.Star {
		return nil
	}
	return args
}

// aggregateClauses binds and checks a call's DISTINCT, ORDER BY and FILTER.
func (b *binder) aggregateClauses(call *Call, e *sql.Expr, n *names) error {
	for i := 0; call.Distinct && i < len(call.Args); i++ {
		if err := checkComparable(e.Position, "DISTINCT", call.Args[i].Type); err != nil {
			return err
		}
	}
	filter, err := b.conditions(e.Filter, n.without("FILTER"))
	if err != nil {
		return err
	}
	if e.Filter != nil {
		call.Filter = registry.And(filter...)
	}
	call.OrderBy, err = b.sortKeys(e.OrderBy, func(key *sql.Expr) (*registry.Expr, error) {
		bound, err := b.checked(key, n)
		if err == nil && call.Distinct && !slices.ContainsFunc(call.Args, sameAs(bound)) {
			err = key.Errorf("with DISTINCT, an aggregate function can only be ordered by its arguments")
		}
		return bound, err
	})
	return err
}

// group aggregates by the keys, and rewrites the rest of the selection to read the result.
// complaint says what is wrong with a column that is then out of reach.
func (b *binder) group(input *Node, s *selection, keys []*registry.Expr, complaint string) (*Node, error) {
	input, ids := b.precompute(input, s, keys)
	node := b.aggregateNode(input, ids, s.calls)
	available := setOf(node.Columns).add(s.windowResults()...)
	var err error
	s.replace(func(e *registry.Expr) *registry.Expr {
		if e.Op != registry.OpColumn {
			return nil
		}
		if !available[e.Column] && err == nil {
			err = b.written[e].Errorf("%s %s", b.written[e].name, complaint)
		}
		return e
	})
	node = filtered(node, s.having)
	s.calls, s.having = nil, nil
	return node, err
}

func (b *binder) aggregateNode(input *Node, keys []int, calls []Call) *Node {
	keys = slices.Compact(slices.Sorted(slices.Values(keys)))
	input = b.computeArguments(input, calls)
	if slices.ContainsFunc(calls, func(c Call) bool { return c.Distinct }) {
		input = b.distincts(input, keys, calls)
	}
	columns := slices.Clone(keys)
	for _, call := range calls {
		columns = append(columns, call.ID)
	}
	return &Node{Operator: &Aggregate{keys, calls}, Inputs: []*Node{input}, Columns: columns}
}

// computeArguments makes columns of what the calls without a filter evaluate, other than constants. Calls then
// share an argument, and a row that has to wait holds the area of a geometry, say, and not the geometry.
func (b *binder) computeArguments(input *Node, calls []Call) *Node {
	var places []**registry.Expr
	for i := range calls {
		// The sort keys of a call with DISTINCT have to stay expressions of its arguments.
		if c := &calls[i]; c.Filter == nil && (!c.Distinct || c.OrderBy == nil) {
			places = append(places, c.places()...)
		}
	}
	return b.compute(input, slices.DeleteFunc(places, holdsConstant))
}

func isConstant(e *registry.Expr) bool { return columnSet{}.covers(e) }

func holdsConstant(place **registry.Expr) bool { return isConstant(*place) }

// compute puts a column in the place of each of some expressions. Those that are alike get the same one.
func (b *binder) compute(input *Node, places []**registry.Expr) *Node {
	var unique []*registry.Expr
	indexes := make([]int, len(places))
	for i, place := range places {
		if indexes[i] = slices.IndexFunc(unique, sameAs(*place)); indexes[i] < 0 {
			indexes[i], unique = len(unique), append(unique, *place)
		}
	}
	input, ids := b.project(input, unique)
	for i, place := range places {
		*place = b.plan.column(ids[indexes[i]])
	}
	return input
}

// precompute makes each of exprs a column, which the selection then reads wherever it has that expression.
func (b *binder) precompute(input *Node, s *selection, exprs []*registry.Expr) (*Node, []int) {
	var unique []*registry.Expr
	var ids []int
	for _, e := range exprs {
		if e.Op == registry.OpColumn {
			ids = append(ids, e.Column)
		} else if !slices.ContainsFunc(unique, sameAs(e)) {
			unique = append(unique, e)
		}
	}
	node, added := b.project(input, unique)
	// A constant stays one inside a larger expression, where it can be prepared once.
	s.rewrite(func(whole *registry.Expr) *registry.Expr {
		return whole.Replace(func(e *registry.Expr) *registry.Expr {
			if e.Op == registry.OpColumn {
				return e // not a copy, which binder.written would not know
			}
			if i := slices.IndexFunc(unique, sameAs(e)); i >= 0 && (e == whole || !isConstant(e)) {
				return b.plan.column(added[i])
			}
			return nil
		})
	})
	return node, append(ids, added...)
}

// rewrite changes each expression that is evaluated after grouping.
func (s *selection) rewrite(change func(*registry.Expr) *registry.Expr) {
	for _, list := range [][]*registry.Expr{s.items, s.having} {
		for i, e := range list {
			list[i] = change(e)
		}
	}
	for i, key := range s.orderBy {
		s.orderBy[i].Expr = change(key.Expr)
	}
	for _, w := range s.windows {
		for _, place := range w.places() {
			*place = change(*place)
		}
	}
}

// any reports whether a test holds for one of the selection's expressions, in any clause.
func (s *selection) any(test func(*registry.Expr) bool) bool {
	found := slices.ContainsFunc(s.groupBy, test) || slices.ContainsFunc((&Aggregate{Calls: s.calls}).expressions(), test)
	s.rewrite(func(e *registry.Expr) *registry.Expr {
		found = found || test(e)
		return e
	})
	return found
}

func (s *selection) replace(with func(*registry.Expr) *registry.Expr) {
	s.rewrite(func(e *registry.Expr) *registry.Expr { return e.Replace(with) })
}

func (c Call) same(other Call) bool {
	return c.Function.Name == other.Function.Name && c.Distinct == other.Distinct && same(c.Filter, other.Filter) &&
		slices.EqualFunc(c.Args, other.Args, same) && slices.EqualFunc(c.OrderBy, other.OrderBy, sameKey)
}

func sameKey(a, b SortKey) bool {
	return same(a.Expr, b.Expr) && a.Descending == b.Descending && a.NullsFirst == b.NullsFirst
}

func sameAs(a *registry.Expr) func(*registry.Expr) bool {
	return func(b *registry.Expr) bool { return same(a, b) }
}

// same reports whether two expressions, which may be nil, are written alike.
func same(a, b *registry.Expr) bool {
	switch {
	case a == b || a == nil || b == nil:
		return a == b
	case a.Op != b.Op || a.Column != b.Column || !a.Type.Equal(b.Type):
		return false
	case a.Op == registry.OpLiteral:
		return reflect.DeepEqual(a.Value.Value(0), b.Value.Value(0))
	case a.Op == registry.OpCall && a.Function.Name != b.Function.Name:
		return false
	}
	return slices.EqualFunc(a.Args, b.Args, same)
}
