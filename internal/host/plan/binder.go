package plan

import (
	"slices"
	"time"

	"github.com/rhumb-geo/rhumb/internal/base/limit"
	"github.com/rhumb-geo/rhumb/internal/host/sql"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// binder holds what the parts of one statement share while their names are resolved.
type binder struct {
	plan      *Plan
	functions *registry.Registry
	open      Opener
	sources   map[sourceName]table.Source
	// with is the innermost WITH query in sight.
	with *namedQuery
	// written says where a reference to a column was made, for an error that is found later.
	written          map[*registry.Expr]mention
	relations, terms int
	// origins has, by ID, the columns whose field does not say all about their CRS.
	origins map[int]origin
	// givenCRS has the CRS of the result of each function that was bound to one.
	givenCRS map[*registry.Function]string
	// standalone is set for an expression outside any statement, where no subquery can run.
	standalone bool
	// constants has, by ID, the columns of such an expression that count as literals.
	constants map[int]*types.Column
	// began is the one time that all the statement's calls of now() tell.
	began time.Time
	// expected has the conditions that are on their way to tables, as from_keys.go says. It is nil if none are to be.
	expected        map[any][]*sql.Expr
	hasLeftFilesOut bool
}

type sourceName struct {
	name   string
	isPath bool
}

// namedQuery is a WITH query, which sees those before it. As in Presto, each use runs it anew.
type namedQuery struct {
	*sql.Relation
	previous *namedQuery
}

func (b *binder) restoreWith(inSight *namedQuery) { b.with = inSight }

func newBinder(functions *registry.Registry, open Opener) *binder {
	return &binder{
		plan: &Plan{functions: functions}, functions: functions, open: open, began: time.Now(),
		sources: map[sourceName]table.Source{}, written: map[*registry.Expr]mention{},
		origins: map[int]origin{}, givenCRS: map[*registry.Function]string{},
	}
}

func (b *binder) addColumn(field types.Field) int {
	b.plan.columns = append(b.plan.columns, field)
	return len(b.plan.columns) - 1
}

func (b *binder) addColumns(fields []types.Field) []int {
	ids := make([]int, len(fields))
	for i, field := range fields {
		ids[i] = b.addColumn(field)
	}
	return ids
}

func (p *Plan) column(id int) *registry.Expr { return registry.Column(id, p.columns[id].Type) }

func (p *Plan) columnsWith(ids []int) []*registry.Expr {
	columns := make([]*registry.Expr, len(ids))
	for i, id := range ids {
		columns[i] = p.column(id)
	}
	return columns
}

// project makes each expression a column, and returns their IDs. One that is a column stays that column.
func (b *binder) project(input *Node, exprs []*registry.Expr) (*Node, []int) {
	ids, added := make([]int, len(exprs)), &Project{}
	for i, e := range exprs {
		ids[i] = e.Column
		if e.Op != registry.OpColumn {
			ids[i] = b.addComputed(e)
			added.IDs, added.Exprs = append(added.IDs, ids[i]), append(added.Exprs, e)
		}
	}
	if len(added.IDs) == 0 {
		return input, ids
	}
	return above(input, added, added.IDs...), ids
}

// above returns a node that has its input's columns and the added ones.
func above(input *Node, operator Operator, added ...int) *Node {
	return &Node{Operator: operator, Inputs: []*Node{input}, Columns: slices.Concat(input.Columns, added)}
}

type mention struct {
	sql.Position
	name string
}

// reference returns a column, and remembers where and by what name it was asked for.
func (b *binder) reference(at sql.Position, name string, id int) *registry.Expr {
	if value, ok := b.constants[id]; ok {
		return registry.Literal(value)
	}
	e := b.plan.column(id)
	b.written[e] = mention{at, name}
	return e
}

// spend counts terms against the limit. WITH and CASE x repeat what was written once, so a short
// statement could otherwise grow without bound.
func (b *binder) spend(at sql.Position, terms int) error {
	if b.terms += terms; b.terms > limit.Terms {
		return at.Errorf("the statement is beyond the limit of %d literals, names and calls", limit.Terms)
	}
	return nil
}

func (b *binder) countRelation(at sql.Position) error {
	if b.relations++; b.relations > limit.Relations {
		return at.Errorf("the statement is beyond the limit of %d tables, subqueries and joins", limit.Relations)
	}
	return nil
}
