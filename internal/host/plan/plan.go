// Package plan turns a parsed query into a tree of operators: it resolves names and types, moves
// filters toward the scans, orders joins and drops the columns that nothing reads.
//
// Every column of a statement has one number, its ID, wherever in the tree it appears, and the
// plan's expressions refer to columns by ID. So a filter can move without being rewritten.
//
// Each [Operator] has a file named op_*.go, with all that the optimizer and EXPLAIN know of it.
package plan

import (
	"errors"

	"github.com/rhumb-geo/rhumb/internal/host/sql"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// Plan is a statement that is ready to run. It is immutable.
type Plan struct {
	Query
	// Subqueries run first, in this order.
	Subqueries []Subquery
	// columns describes each column, by ID.
	columns   []types.Field
	functions *registry.Registry
}

// Query is a tree of operators and the columns to take from its root.
type Query struct {
	Root *Node
	// Output lists the result's columns, which may repeat, and Fields names them.
	Output []int
	Fields []types.Field
}

// Subquery is an uncorrelated query of one column inside an expression.
type Subquery struct {
	Query
	// Placeholder stands for it in expressions until it has run. It is called with no argument for
	// a scalar subquery, and with the value to look for in IN.
	Placeholder *registry.Function
}

// Opener finds the table that FROM names, or the file at a quoted path.
type Opener func(name string, isPath bool, choose table.Choose) (table.Source, error)

// New plans a query. Mistakes in it are SYNTAX_ERRORs that give their position.
func New(query *sql.Query, functions *registry.Registry, open Opener) (*Plan, error) {
	b := newBinder(functions, open)
	b.expected = map[any][]*sql.Expr{}
	bound, err := b.query(query, nil)
	if errors.Is(err, types.SyntaxError) && b.hasLeftFilesOut {
		// Those may have a column that the others lack.
		b = newBinder(functions, open)
		if whole, again := b.query(query, nil); again == nil {
			bound, err = whole, nil
		}
	}
	if err != nil {
		return nil, err
	}
	p := b.plan
	p.Query = bound
	p.keepRequired()
	p.optimize()
	for i := range p.Subqueries {
		p.Subqueries[i].optimize()
	}
	return p, nil
}

// Expression binds a scalar expression to the columns of batches that have the given fields.
// The last fields are not in the batches, but stand for the constants.
func Expression(e *sql.Expr, functions *registry.Registry, fields []types.Field, constants []*types.Column) (*registry.Expr, error) {
	b := newBinder(functions, nil)
	b.standalone, b.constants = true, map[int]*types.Column{}
	for i, value := range constants {
		b.constants[len(fields)-len(constants)+i] = value
	}
	return b.checked(e, &names{input: newScope(b.addColumns(fields), fields), clause: "an expression"})
}

func (q *Query) optimize() { q.Root = q.Root.pushDown(nil).prune(setOf(q.Output)) }

// FieldsOf describes the columns with these IDs.
func (p *Plan) FieldsOf(ids []int) []types.Field {
	fields := make([]types.Field, len(ids))
	for i, id := range ids {
		fields[i] = p.columns[id]
	}
	return fields
}
