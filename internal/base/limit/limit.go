// Package limit holds the bounds on what one value or statement may ask for. They lie well above
// real use, and keep a hostile input from exhausting the stack or the memory of the host process.
// docs/limits.md states them for users.
package limit

const (
	// Nesting bounds the depth of geometry collections, and of arrays and rows.
	Nesting = 100
	// Vertices bounds the vertices of one geometry, and also its members, lines and rings.
	Vertices = 16_000_000
	// ValueBytes bounds one text or binary value.
	ValueBytes = 1 << 30
	// BatchBytes bounds the memory that an evaluator takes for one batch's results, those of inner calls included.
	BatchBytes = 4 << 30
	// Elements bounds an array that is joined from others.
	Elements = Vertices
	// Tiles bounds the Bing tiles or S2 cells that one call returns. It is Presto's bound for tiles.
	Tiles = 1_000_000
	// Sequence bounds the elements that one call of sequence returns. It is Presto's bound.
	Sequence = 10_000
	// Extremes bounds the count of min, max, min_by and max_by. It is Presto's bound.
	Extremes = 10_000
)

// The bounds on one SQL statement.
const (
	// Tokens bounds the words, literals and signs as written, each of which takes some hundreds of bytes
	// to plan. Presto by default refuses a statement of more characters than this.
	Tokens = 1_000_000
	// Parentheses bounds how deep parentheses and brackets nest, and with them subqueries and calls.
	Parentheses = 200
	// ExpressionDepth bounds the depth of an expression. A chain of ANDs or ORs counts as one level.
	ExpressionDepth = 1000
	// Relations bounds the tables, subqueries and joins, counting a WITH query each time it is used.
	Relations = 1000
	// Columns bounds the items of one SELECT, and the fields of one row with those of the rows in it.
	// Keys bounds the items of GROUP BY and of ORDER BY, and also the aggregate calls of one SELECT.
	Columns = 10_000
	Keys    = 1000
	// Terms bounds the literals, names and calls, counted in the same way.
	Terms = 2_000_000
)
