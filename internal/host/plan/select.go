package plan

import (
	"slices"
	"strconv"
	"strings"

	"github.com/rhumb-geo/rhumb/internal/base/limit"
	"github.com/rhumb-geo/rhumb/internal/host/sql"
	"github.com/rhumb-geo/rhumb/internal/rows/keys"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// selection is the clauses of a SELECT that come after WHERE, bound to the columns of FROM.
type selection struct {
	names   []string // empty for an item without one
	items   []*registry.Expr
	groupBy []*registry.Expr
	having  []*registry.Expr
	orderBy []SortKey
	calls   []Call
	windows []*Window
}

func (b *binder) query(q *sql.Query, outer *names) (Query, error) {
	defer b.restoreWith(b.with)
	from, where, err := b.source(q, names{outer: outer})
	if err != nil {
		return Query{}, err
	}
	s, err := b.selection(q, names{input: from.scope, outer: outer})
	if err != nil {
		return Query{}, err
	}
	return b.selectFrom(filtered(from.node, where), s, q)
}

// source binds WITH, FROM and WHERE, whose conditions are yet to be applied. It leaves q's WITH queries in sight.
func (b *binder) source(q *sql.Query, n names) (from relation, where []*registry.Expr, err error) {
	declared := map[string]bool{}
	for _, named := range q.With {
		if declared[strings.ToLower(named.Alias)] {
			return from, nil, named.Errorf("WITH names %s twice", named.Alias)
		}
		declared[strings.ToLower(named.Alias)], b.with = true, &namedQuery{named, b.with}
	}
	from = relation{oneRow(), &scope{}}
	if q.From != nil {
		b.handDownQuery(q)
		if from, err = b.relation(q.From, n.outer); err != nil {
			return from, nil, err
		}
	}
	n.input, n.clause = from.scope, "WHERE"
	from.node, where, err = b.where(q.Where, from.node, &n)
	return from, where, err
}

func (s *selection) isGrouped(q *sql.Query) bool {
	return len(s.groupBy) > 0 || len(s.calls) > 0 || q.Having != nil
}

// selectFrom plans the clauses after WHERE.
func (b *binder) selectFrom(node *Node, s *selection, q *sql.Query) (_ Query, err error) {
	if s.isGrouped(q) {
		if node, err = b.group(node, s, s.groupBy, "must be in GROUP BY or inside an aggregate function"); err != nil {
			return Query{}, err
		}
	}
	node = b.windowed(node, s)
	if q.Distinct {
		if node, err = b.group(node, s, s.items, "must be selected, to order a SELECT DISTINCT by it"); err != nil {
			return Query{}, err
		}
	}
	return b.finish(node, s, q.Tail)
}

func (b *binder) selection(q *sql.Query, n names) (_ *selection, err error) {
	if max(len(q.GroupBy), len(q.OrderBy)) > limit.Keys {
		return nil, q.Errorf("GROUP BY or ORDER BY is beyond the limit of %d keys", limit.Keys)
	}
	s := &selection{}
	n.calls, n.windows = &s.calls, s
	for _, item := range q.Select {
		if err := b.selectItem(s, item, &n); err != nil {
			return nil, err
		}
		if len(s.items) > limit.Columns {
			return nil, q.Errorf("SELECT is beyond the limit of %d columns", limit.Columns)
		}
	}
	for i := 0; q.Distinct && i < len(s.items); i++ {
		if err := checkComparable(q.Position, "DISTINCT", s.items[i].Type); err != nil {
			return nil, err
		}
	}
	for _, e := range q.GroupBy {
		key, err := b.groupKey(s, e, n.without("GROUP BY"))
		if err != nil {
			return nil, err
		}
		s.groupBy = append(s.groupBy, key)
	}
	n.clause, n.windows = "HAVING", nil
	if s.having, err = b.conditions(q.Having, &n); err != nil {
		return nil, err
	}
	n.selected, n.windows = s, s
	s.orderBy, err = b.sortKeys(q.OrderBy, func(e *sql.Expr) (*registry.Expr, error) { return b.ordinalOr(s, e, &n) })
	return s, err
}

func (b *binder) selectItem(s *selection, item sql.Item, n *names) error {
	if item.Expr.Kind == sql.Star {
		return b.selectAll(s, item.Expr, n.input)
	}
	e, err := b.checked(item.Expr, n)
	name := item.Alias
	if name == "" && (item.Expr.Kind == sql.Name || item.Expr.Kind == sql.Field) {
		name = item.Expr.Text
	}
	s.names, s.items = append(s.names, name), append(s.items, e)
	return err
}

func (b *binder) selectAll(s *selection, star *sql.Expr, input *scope) error {
	qualifier, before := "", len(s.items)
	if len(star.Args) > 0 {
		if qualifier = strings.Join(dottedName(star.Args[0]), "."); qualifier == "" {
			return star.Errorf(".* must follow the name of a table")
		}
	}
	for _, c := range input.columns {
		if c.isIn(qualifier) {
			s.names, s.items = append(s.names, c.name), append(s.items, b.reference(star.Position, c.name, c.id))
		}
	}
	switch {
	case len(s.items) > before:
		return b.spend(star.Position, len(s.items)-before)
	case qualifier != "":
		return star.Errorf("FROM has no table %s", qualifier)
	default:
		return star.Errorf("SELECT * needs a FROM clause with columns")
	}
}

// ordinalOr binds an element of GROUP BY or ORDER BY, where a whole number means a selected item.
func (b *binder) ordinalOr(s *selection, e *sql.Expr, n *names) (*registry.Expr, error) {
	ordinal, err := strconv.Atoi(e.Text)
	if e.Kind != sql.Number || err != nil {
		return b.checked(e, n)
	}
	if ordinal < 1 || ordinal > len(s.items) {
		return nil, e.Errorf("position %d is not in the SELECT list, which has %d items", ordinal, len(s.items))
	}
	return s.items[ordinal-1], nil
}

func (b *binder) groupKey(s *selection, e *sql.Expr, n *names) (*registry.Expr, error) {
	if e.Kind == sql.Name && len(n.input.find("", e.Text)) == 0 {
		n.selected = s // a column comes first, but failing that an alias will do
	}
	key, err := b.ordinalOr(s, e, n)
	if err != nil {
		return nil, err
	}
	read := columnsOf(key)
	if slices.ContainsFunc(s.calls, func(c Call) bool { return read[c.ID] }) {
		return nil, e.Errorf("an aggregate function is not allowed in GROUP BY")
	}
	if read.meets(s.windowResults()) {
		return nil, e.Errorf("a window function is not allowed in GROUP BY; select it in a subquery")
	}
	return key, checkComparable(e.Position, "GROUP BY", key.Type)
}

func (b *binder) sortKeys(written []sql.SortKey, bind func(*sql.Expr) (*registry.Expr, error)) ([]SortKey, error) {
	var bound []SortKey
	for _, key := range written {
		e, err := bind(key.Expr)
		if err != nil {
			return nil, err
		}
		if err := keys.CheckOrder(e.Type, "ORDER BY"); err != nil {
			return nil, key.Expr.Locate(err)
		}
		bound = append(bound, SortKey{b.inTimeOrder(e), key.Descending, key.NullsFirst})
	}
	return bound, nil
}

func checkComparable(at sql.Position, what string, t *types.Type) error {
	return at.Locate(keys.Check(t, what))
}

// rowCount reads the number of a LIMIT or an OFFSET, which may be missing.
func rowCount(clause string, written *sql.Expr, otherwise int64) (int64, error) {
	if written == nil {
		return otherwise, nil
	}
	rows, err := strconv.ParseInt(written.Text, 10, 64)
	if err != nil {
		return 0, written.Errorf("%s needs a whole number that fits a bigint, not %s", clause, written.Text)
	}
	return rows, nil
}

// finish sorts, limits and computes the selected items.
func (b *binder) finish(node *Node, s *selection, tail sql.Tail) (Query, error) {
	skipped, err := rowCount("OFFSET", tail.Offset, 0)
	if err != nil {
		return Query{}, err
	}
	rows, err := rowCount("LIMIT", tail.Limit, NoLimit)
	if err != nil {
		return Query{}, err
	}
	if len(s.orderBy) > 0 {
		// Under a limit, items are computed after the sort, for the few rows that are left. Otherwise
		// they are computed before it, which as a rule leaves less to hold.
		var early []*registry.Expr
		if rows == NoLimit {
			early = slices.Clone(s.items)
		}
		for _, key := range s.orderBy {
			early = append(early, key.Expr)
		}
		node, _ = b.precompute(node, s, early)
		node = above(node, &Sort{Keys: s.orderBy, Limit: skipped + min(rows, NoLimit-skipped)})
	}
	node, ids := b.project(node, s.items)
	if skipped > 0 || rows != NoLimit && len(s.orderBy) == 0 {
		node = above(node, &Limit{Offset: skipped, Rows: rows})
	}
	fields := b.plan.FieldsOf(ids)
	for i, name := range s.names {
		fields[i].Name = name
		if name == "" {
			fields[i].Name = "_col" + strconv.Itoa(i)
		}
	}
	return Query{node, ids, fields}, nil
}
