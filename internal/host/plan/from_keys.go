package plan

import (
	"context"
	"slices"
	"strings"

	"github.com/rhumb-geo/rhumb/internal/host/sql"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// A folder's columns are only known once its files are open, and a filter on its key=value folders is to spare opening
// them. So before any name is resolved, conditions are handed down FROM as they are written. They only choose files, and
// still run where they stand.

// expect notes conditions that each wanted row of a *sql.Relation or *sql.Query satisfies, for when that is bound.
func (b *binder) expect(of any, conditions ...*sql.Expr) {
	if b.expected != nil && len(conditions) > 0 {
		b.expected[of] = append(b.expected[of], conditions...)
	}
}

func (b *binder) takeExpected(of any) []*sql.Expr {
	defer delete(b.expected, of)
	return b.expected[of]
}

func conjunctsOf(e *sql.Expr) (conjuncts []*sql.Expr) {
	switch {
	case e == nil:
		return nil
	case e.Kind != sql.And:
		return []*sql.Expr{e}
	}
	for _, arg := range e.Args {
		conjuncts = append(conjuncts, conjunctsOf(arg)...)
	}
	return conjuncts
}

// handDownQuery passes WHERE on to FROM, and with it what is expected of the columns that the query only selects.
func (b *binder) handDownQuery(q *sql.Query) {
	expected := b.takeExpected(q)
	b.expect(q.From, conjunctsOf(q.Where)...)
	dependsOnOtherRows := q.Limit != nil || q.Offset != nil ||
		slices.ContainsFunc(q.Select, func(item sql.Item) bool { return hasWindow(item.Expr) })
	if dependsOnOtherRows {
		return
	}
	b.expect(q.From, renamed(expected, func(name []string) *sql.Expr {
		for _, item := range q.Select {
			parts := dottedName(item.Expr)
			if strings.EqualFold(item.Alias, name[0]) || item.Alias == "" && parts != nil && strings.EqualFold(parts[len(parts)-1], name[0]) {
				return nameExpr(parts)
			}
		}
		if i := slices.IndexFunc(q.Select, func(item sql.Item) bool { return item.Expr.Kind == sql.Star }); i >= 0 {
			if star := q.Select[i].Expr; len(star.Args) > 0 {
				return &sql.Expr{Kind: sql.Field, Text: name[0], Args: star.Args}
			}
			return nameExpr(name)
		}
		return nil
	})...)
}

func hasWindow(e *sql.Expr) bool { return e.Over != nil || slices.ContainsFunc(e.Args, hasWindow) }

// handDown passes on what is expected of a relation. For a table or a WITH query it stays, in the names of its own columns.
func (b *binder) handDown(r *sql.Relation) {
	expected := b.takeExpected(r)
	if r.Columns != nil {
		expected = nil
	}
	if r.Kind != sql.Joined || r.Alias != "" {
		own := r.Alias
		if own == "" && r.Kind == sql.Table {
			own = r.Name
		}
		expected = renamed(expected, func(name []string) *sql.Expr {
			if len(name) == 1 || len(name) == 2 && strings.EqualFold(name[0], own) {
				return nameExpr(name[len(name)-1:])
			}
			return nil
		})
	}
	switch on := conjunctsOf(r.On); {
	case r.Kind == sql.Table || r.Kind == sql.Path:
		b.expect(r, expected...)
	case r.Kind == sql.Derived:
		b.expect(r.Query, expected...)
	case r.Kind != sql.Joined:
	case r.Join == sql.Inner:
		b.expect(r.Left, slices.Concat(expected, on)...)
		b.expect(r.Right, slices.Concat(expected, on)...)
	case r.Join == sql.Left:
		b.expect(r.Left, expected...)
		b.expect(r.Right, on...)
	case r.Join == sql.Right:
		b.expect(r.Left, on...)
		b.expect(r.Right, expected...)
	}
}

// nameExpr undoes [dottedName].
func nameExpr(parts []string) *sql.Expr {
	switch last := len(parts) - 1; last {
	case -1:
		return nil
	case 0:
		return &sql.Expr{Kind: sql.Name, Text: parts[0]}
	default:
		return &sql.Expr{Kind: sql.Field, Text: parts[last], Args: []*sql.Expr{nameExpr(parts[:last])}}
	}
}

// renamed returns the conditions with each name replaced. It drops those with a subquery, or with a name that gets nil.
func renamed(conditions []*sql.Expr, replace func(name []string) *sql.Expr) (kept []*sql.Expr) {
	for _, e := range conditions {
		if name := dottedName(e); name != nil {
			if other := replace(name); other != nil {
				kept = append(kept, other)
			}
			continue
		}
		other := *e
		other.Args = renamed(e.Args, replace)
		if len(other.Args) == len(e.Args) && e.Query == nil {
			kept = append(kept, &other)
		}
	}
	return kept
}

// filesWhere returns the files whose keys satisfy those of the conditions that read nothing else.
func (b *binder) filesWhere(conditions []*sql.Expr, keys []types.Field, values types.Batch) []int32 {
	files := types.AllRows(values.Rows)
	for _, condition := range conditions {
		apart := newBinder(b.functions, nil)
		apart.standalone, apart.began = true, b.began
		bound, err := apart.conditions(condition, &names{input: newScope(apart.addColumns(keys), keys), clause: "WHERE"})
		if err != nil || len(bound) == 0 || len(columnsOf(bound...)) == 0 {
			continue
		}
		test := registry.NewEvaluator(registry.And(bound...))
		if passed, err := test.Filter(context.Background(), values, files); err == nil { // else the filter fails, if a row gets that far
			files = slices.Clone(passed)
		}
		test.Close()
	}
	return files
}
