// Package plan turns a parsed query into a tree of operators: it resolves names and types, moves
// filters toward the scans, orders joins and drops the columns that nothing reads.
//
// Every column of a statement has one number, its ID, wherever in the tree it appears, and the
// plan's expressions refer to columns by ID. So a filter can move without being rewritten.
package plan

import (
	"github.com/rhumb-geo/rhumb/internal/host/sql"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/join"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// Plan is a statement that is ready to run. It is immutable.
type Plan struct {
	Query
	// Subqueries run first, in this order.
	Subqueries []Subquery
	// columns describes each column, by ID.
	columns []types.Field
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

// Node is an operator in its place.
type Node struct {
	// Operator is a pointer to one of the structs below.
	Operator any
	Inputs   []*Node
	// Columns lists the IDs of the columns of the node's batches, in order.
	Columns []int
}

// Scan reads a table.
type Scan struct {
	Name   string
	Source table.Source
	// First is the ID of the source's first field. The others follow it.
	First int
}

// Values is rows of constant expressions.
type Values struct {
	IDs  []int
	Rows [][]*registry.Expr
}

// Filter keeps the rows for which its condition is true.
type Filter struct{ Condition *registry.Expr }

// Project adds computed columns to those of its input.
type Project struct {
	IDs   []int
	Exprs []*registry.Expr
}

// Join pairs the rows of its two inputs.
type Join struct {
	Kind join.Kind
	// Conditions must all be true of a pair.
	Conditions []*registry.Expr
}

// Unnest repeats each row for the elements of its arrays, side by side.
type Unnest struct {
	Arrays []*registry.Expr
	// IDs has a column for each array, or for each field of an array of rows, and then the ordinality.
	IDs        []int
	Ordinality bool
}

// Aggregate groups rows. Without keys it gives one row, even for no input.
type Aggregate struct {
	Keys  []int
	Calls []Call
}

// Call is an aggregate function in use.
type Call struct {
	ID       int
	Function *registry.Function
	Args     []*registry.Expr
	Distinct bool
	Filter   *registry.Expr // or nil
	OrderBy  []SortKey
}

// Sort orders rows, keeping ties as they came, and gives the first Limit of them.
type Sort struct {
	// Keys are plain columns.
	Keys  []SortKey
	Limit int64
}

// SortKey is a value to order by.
type SortKey struct {
	Expr                   *registry.Expr
	Descending, NullsFirst bool
}

// Limit gives its input's first rows.
type Limit struct{ Rows int64 }

// Opener finds the table that FROM names, or the file at a quoted path.
type Opener func(name string, isPath bool) (table.Source, error)

// New plans a query. Mistakes in it are SYNTAX_ERRORs that give their position.
func New(query *sql.Query, functions *registry.Registry, open Opener) (*Plan, error) {
	b := newBinder(functions, open)
	bound, err := b.query(query, nil)
	if err != nil {
		return nil, err
	}
	p := b.plan
	p.Query = bound
	p.optimize(&p.Query)
	for i := range p.Subqueries {
		p.optimize(&p.Subqueries[i].Query)
	}
	return p, nil
}

// Expression binds a scalar expression to the columns of batches that have the given fields.
func Expression(e *sql.Expr, functions *registry.Registry, fields []types.Field) (*registry.Expr, error) {
	b := newBinder(functions, nil)
	b.standalone = true
	bound, _, err := b.withCRS(e, &names{input: newScope(b.addColumns(fields), fields), clause: "an expression"})
	return bound, err
}

func (p *Plan) optimize(q *Query) {
	q.Root = p.prune(p.pushDown(q.Root, nil), setOf(q.Output))
}

// FieldsOf describes the columns with these IDs.
func (p *Plan) FieldsOf(ids []int) []types.Field {
	fields := make([]types.Field, len(ids))
	for i, id := range ids {
		fields[i] = p.columns[id]
	}
	return fields
}

// Exprs returns everything that the call evaluates for a row that passes its filter: the arguments,
// and then the sort keys.
func (c Call) Exprs() []*registry.Expr {
	all := c.Args[:len(c.Args):len(c.Args)]
	for _, key := range c.OrderBy {
		all = append(all, key.Expr)
	}
	return all
}
