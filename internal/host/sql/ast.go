package sql

import (
	"fmt"

	"github.com/rhumb-geo/rhumb/types"
)

// Position is a place in a statement. Lines and columns count from 1, and columns in characters.
type Position struct{ Line, Column int }

// Errorf returns a SYNTAX_ERROR that points at the position.
func (p Position) Errorf(format string, args ...any) error {
	return p.Locate(fmt.Errorf(format, args...))
}

// Locate puts the position before err's message. An error without a code becomes a SYNTAX_ERROR.
func (p Position) Locate(err error) error {
	if err == nil {
		return nil
	}
	return types.Errorf(types.CodeOf(err, types.SyntaxError), "line %d:%d: %w", p.Line, p.Column, err)
}

// Statement is a query, to be run or explained.
type Statement struct {
	Explain bool
	Query   *Query
}

// Query is one SELECT. A bare VALUES list, or a set operation, is read as SELECT * from it.
type Query struct {
	Position
	With     []*Relation // subqueries, each with an Alias
	Distinct bool
	Select   []Item
	From     *Relation // nil without FROM
	Where    *Expr
	GroupBy  []*Expr
	Having   *Expr
	Tail
}

// Tail is the clauses that apply to a whole query.
type Tail struct {
	OrderBy       []SortKey
	Offset, Limit *Expr // each a Number, or nil
}

// Item is an element of a SELECT list.
type Item struct {
	Expr  *Expr
	Alias string
}

// SortKey is an element of an ORDER BY list.
type SortKey struct {
	Expr                   *Expr
	Descending, NullsFirst bool
}

// RelationKind says what a [Relation] is.
type RelationKind uint8

// The kinds of relation, with the fields that each uses.
const (
	Table    RelationKind = iota // Name, whose parts are joined by dots
	Path                         // Name
	Derived                      // Query
	Values                       // Exprs, one for each row
	Unnest                       // Exprs, Ordinality
	Joined                       // Join, Left, Right, and On, Using or neither
	Combined                     // Set, Operands
)

// SetKind says how a set operation combines its operands, which it takes from the left.
type SetKind uint8

// The set operations.
const (
	UnionAll SetKind = iota
	Union
	Intersect
	Except
)

// String returns the keywords, such as "UNION ALL".
func (k SetKind) String() string { return [...]string{"UNION ALL", "UNION", "INTERSECT", "EXCEPT"}[k] }

// JoinKind says whose unmatched rows a join keeps. Cross and comma joins are inner.
type JoinKind uint8

// The kinds of join.
const (
	Inner JoinKind = iota
	Left
	Right
	Full
)

// Relation is an element of FROM.
type Relation struct {
	Position
	Kind        RelationKind
	Name        string
	Query       *Query
	Exprs       []*Expr
	Ordinality  bool
	Join        JoinKind
	Left, Right *Relation
	On          *Expr
	Using       []string
	Set         SetKind
	Operands    []*Query
	// Alias and Columns rename the relation and its columns.
	Alias   string
	Columns []string
}

// ExprKind says what an [Expr] is.
type ExprKind uint8

// The kinds of expression, with the fields that each uses.
const (
	Null       ExprKind = iota
	Boolean             // Text is "true" or "false"
	Number              // Text, with its sign
	String              // Text
	Binary              // Text holds the bytes
	Name                // Text
	Field               // Args[0].Text
	Star                // * or Args[0].*
	Call                // Text(Args), with Distinct, OrderBy, Filter and Over; operators go by the registry's names
	And                 // Args
	Or                  // Args
	Case                // Args are condition, result, condition, result, … and the result otherwise
	Cast                // Args[0], Type
	TryCast             // Args[0], Type
	Literal             // Type followed by the string Args[0]
	Interval            // the string Args[0], with the sign in Text and one unit or two in Type.Words
	Subquery            // Query
	InSubquery          // Args[0], Query
	Exists              // Query
)

// Expr is an expression as written.
type Expr struct {
	Position
	Kind     ExprKind
	Text     string
	Args     []*Expr
	Type     *TypeName
	Query    *Query
	Distinct bool
	OrderBy  []SortKey
	Filter   *Expr
	Over     *Window

	depth int
}

// Window is the OVER clause of a call.
type Window struct {
	PartitionBy []*Expr
	OrderBy     []SortKey
	Frame       Frame
	IgnoreNulls bool
}

// Frame is the rows of its partition that a row's window function sees.
type Frame struct {
	Position
	// Rows is false for RANGE, where the current row stands for all that tie with it, and no bound has an offset.
	Rows       bool
	Start, End Bound
}

// Bound is one end of a frame.
type Bound struct {
	Kind   BoundKind
	Offset *Expr // for Preceding and Following
}

// BoundKind says where a frame starts or ends.
type BoundKind uint8

// The kinds of bound, from the first row to the last.
const (
	UnboundedPreceding BoundKind = iota
	Preceding
	CurrentRow
	Following
	UnboundedFollowing
)

// String returns the keywords, without an offset.
func (k BoundKind) String() string {
	return [...]string{"UNBOUNDED PRECEDING", "PRECEDING", "CURRENT ROW", "FOLLOWING", "UNBOUNDED FOLLOWING"}[k]
}

// TypeName is a type as written: words, such as "timestamp with time zone", and then parameters in
// parentheses. A row's field has its name as the first word, and a length is a word too.
type TypeName struct {
	Position
	Words      []string
	Parameters []*TypeName
}
