package plan

import (
	"slices"

	"github.com/rhumb-geo/rhumb/internal/host/sql"
	"github.com/rhumb-geo/rhumb/join"
	"github.com/rhumb-geo/rhumb/registry"
)

// where binds a WHERE clause, which may be missing, over the rows of input. It returns them joined for each
// [NOT] EXISTS that reads them, and the other conditions.
func (b *binder) where(e *sql.Expr, input *Node, n *names) (_ *Node, conditions []*registry.Expr, _ error) {
	if e == nil {
		return input, nil, nil
	}
	if e.Kind == sql.And {
		for _, arg := range e.Args {
			node, more, err := b.where(arg, input, n)
			if err != nil {
				return nil, nil, err
			}
			input, conditions = node, append(conditions, more...)
		}
		return input, conditions, nil
	}
	test, negated := e, false
	for isUnaryCall(test, "not") {
		test, negated = test.Args[0], !negated
	}
	if test.Kind == sql.Exists {
		return b.joinExists(test, negated, input, n)
	}
	conditions, err := b.conditions(e, n)
	return input, conditions, err
}

// joinExists is where for one [NOT] EXISTS. The subquery's conditions that read input become those of a
// semi or an anti join. If there are none, it is a constant.
func (b *binder) joinExists(e *sql.Expr, negated bool, input *Node, n *names) (*Node, []*registry.Expr, error) {
	if err := b.countRelation(e.Position); err != nil {
		return nil, nil, err
	}
	q, inner := e.Query, names{outer: n, correlates: true}
	defer b.restoreWith(b.with)
	from, conditions, err := b.source(q, inner)
	if err != nil {
		return nil, nil, err
	}
	inner.input = from.scope
	s, err := b.selection(q, inner)
	if err != nil {
		return nil, nil, err
	}
	own, correlated := split(conditions, setOf(from.node.Columns).covers)
	if slices.ContainsFunc(correlated, join.IsNearest) {
		own, correlated = nil, conditions // as in any join, other conditions apply to the nearest that are found
	}
	node := filtered(from.node, own)
	// Whether such a query has a row does not depend on what it selects, or in which order.
	isPlain := !s.isGrouped(q) && q.Offset == nil
	readsInput := func(e *registry.Expr) bool { return columnsOf(e).meets(input.Columns) }
	if !isPlain && (len(correlated) > 0 || s.any(readsInput)) {
		return nil, nil, e.Errorf("EXISTS that reads the outer query is not supported with GROUP BY, an aggregate or OFFSET; " +
			"move those into a subquery in its FROM")
	}
	rows, err := rowCount("LIMIT", q.Limit, NoLimit)
	switch {
	case err != nil:
		return nil, nil, err
	case !isPlain:
		whole, err := b.selectFrom(node, s, q)
		if err != nil {
			return nil, nil, err
		}
		node = whole.Root
	case rows == 0:
		node = above(node, &Limit{})
	}
	if len(correlated) == 0 {
		return input, []*registry.Expr{b.hasRow(node, !negated)}, nil
	}
	kind := join.Semi
	if negated {
		kind = join.Anti
	}
	semi := joined(kind, input, node, correlated)
	semi.Columns = input.Columns
	return semi, nil, nil
}

// hasRow returns a condition that is `want` if node, which reads no outer query, has a row, and else the opposite.
func (b *binder) hasRow(node *Node, want bool) *registry.Expr {
	root, ids := b.project(above(node, &Limit{Rows: 1}), []*registry.Expr{constant(want)})
	first := b.placeholder(Query{root, ids, b.plan.FieldsOf(ids)})
	return &registry.Expr{Op: registry.OpCoalesce, Type: first.Type, Args: []*registry.Expr{first, constant(!want)}}
}
