package plan

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/rhumb-geo/rhumb/internal/host/sql"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// Window adds a column for each call to those of its input. The keys are plain columns, and the calls'
// expressions are columns or constants.
type Window struct {
	PartitionBy []*registry.Expr
	OrderBy     []SortKey
	Calls       []WindowCall
}

// WindowFunction names a function that only a window has.
type WindowFunction string

// The window functions.
const (
	RowNumber   WindowFunction = "row_number"
	Rank        WindowFunction = "rank"
	DenseRank   WindowFunction = "dense_rank"
	PercentRank WindowFunction = "percent_rank"
	CumeDist    WindowFunction = "cume_dist"
	Ntile       WindowFunction = "ntile"
	Lag         WindowFunction = "lag"
	Lead        WindowFunction = "lead"
	FirstValue  WindowFunction = "first_value"
	LastValue   WindowFunction = "last_value"
	NthValue    WindowFunction = "nth_value"
)

// WindowCall is a window function or an aggregate in use.
type WindowCall struct {
	ID int
	// Function is empty if Aggregate is set.
	Function    WindowFunction
	Aggregate   *registry.Function
	Args        []*registry.Expr
	IgnoreNulls bool
	Frame       Frame
	// Most is the greatest result that the conditions above let through, or NoLimit.
	Most int64
}

// Frame is [sql.Frame], bound. That of a function which takes no notice of frames is the rows that it may read.
type Frame struct {
	Rows       bool
	Start, End Bound
}

// Bound is [sql.Bound] with an offset of type bigint.
type Bound struct {
	Kind   sql.BoundKind
	Offset *registry.Expr
}

// places returns where the call keeps each of its expressions.
func (c *WindowCall) places() (all []**registry.Expr) {
	for i := range c.Args {
		all = append(all, &c.Args[i])
	}
	for _, bound := range []*Bound{&c.Frame.Start, &c.Frame.End} {
		if bound.Offset != nil {
			all = append(all, &bound.Offset)
		}
	}
	return all
}

// places returns where the window keeps its keys, and then the expressions of its calls.
func (op *Window) places() (all []**registry.Expr) {
	for i := range op.PartitionBy {
		all = append(all, &op.PartitionBy[i])
	}
	for i := range op.OrderBy {
		all = append(all, &op.OrderBy[i].Expr)
	}
	for i := range op.Calls {
		all = append(all, op.Calls[i].places()...)
	}
	return all
}

// Results returns the ID of each call.
func (op *Window) Results() []int {
	ids := make([]int, len(op.Calls))
	for i, c := range op.Calls {
		ids[i] = c.ID
	}
	return ids
}

// Reads returns the columns that are keys, arguments or offsets, but not those that lag and its like only move to another row.
func (op *Window) Reads() (ids []int) {
	moved := map[**registry.Expr]bool{}
	for _, c := range op.Calls {
		for i := range c.Args {
			moved[&c.Args[i]] = i != 1 && slices.Contains([]WindowFunction{Lag, Lead, FirstValue, LastValue, NthValue}, c.Function)
		}
	}
	for _, place := range op.places() {
		if !moved[place] {
			ids = append(ids, (*place).Columns()...)
		}
	}
	return ids
}

func (op *Window) expressions() (all []*registry.Expr) {
	for _, place := range op.places() {
		all = append(all, *place)
	}
	for _, c := range op.Calls {
		if c.Aggregate != nil {
			all = append(all, &registry.Expr{Op: registry.OpCall, Function: c.Aggregate})
		}
	}
	return all
}

func (op *Window) pushDown(n *Node, conditions []*registry.Expr) *Node {
	for i, c := range op.Calls {
		for _, condition := range conditions {
			op.Calls[i].Most = min(op.Calls[i].Most, upperBound(condition, c.ID))
		}
	}
	return n.pushPast(conditions, columnsOf(op.PartitionBy...).covers) // which keep or drop whole partitions
}

// upperBound returns a number that a column of bigints does not exceed where a condition holds, or NoLimit.
func upperBound(condition *registry.Expr, id int) int64 {
	if condition.Op != registry.OpCall {
		return NoLimit
	}
	args, name := condition.Args, condition.Function.Name
	isColumn := func(i int) bool { return args[i].Op == registry.OpColumn && args[i].Column == id }
	var bounds []*registry.Expr
	switch {
	case len(args) < 2:
	case slices.Contains([]string{"<", "<=", "=", "between", "in"}, name) && isColumn(0):
		bounds = args[1:]
	case slices.Contains([]string{">", ">=", "="}, name) && isColumn(1):
		bounds = args[:1]
	}
	if len(bounds) == 0 || slices.ContainsFunc(bounds, func(e *registry.Expr) bool { return !isWrittenBigint(e) }) {
		return NoLimit
	}
	evaluator := registry.NewEvaluator(bounds...)
	defer evaluator.Close()
	values, err := evaluator.Evaluate(context.Background(), types.Batch{Rows: 1}, types.AllRows(1))
	if err != nil {
		return NoLimit
	}
	most := int64(0)
	for _, value := range values {
		if !value.IsNull(0) {
			most = max(most, types.At[int64](value, 0))
		}
	}
	if name == "<" || name == ">" {
		most--
	}
	return most
}

// isWrittenBigint reports whether e is a literal that is a bigint, or is cast to one.
func isWrittenBigint(e *registry.Expr) bool {
	return e.Type == types.Bigint && (e.Op == registry.OpLiteral ||
		e.Op == registry.OpCall && e.Function.Name == registry.CastName && e.Args[0].Op == registry.OpLiteral)
}

// Leaders returns how many of the first rows of each partition are wanted, with those that tie with them, or
// NoLimit. If dense is set, rows that tie count as one. The others may be left out of the input.
func (op *Window) Leaders() (rows int64, dense bool) {
	rows = NoLimit
	for _, c := range op.Calls {
		if c.Frame.End.Kind > sql.CurrentRow {
			return NoLimit, false
		}
		if (c.Function == RowNumber || c.Function == Rank || c.Function == DenseRank) && c.Most < rows {
			rows, dense = c.Most, c.Function == DenseRank
		}
	}
	return rows, dense
}

func (op *Window) prune(n *Node, wanted columnSet) *Node {
	if op.Calls = slices.DeleteFunc(op.Calls, func(c WindowCall) bool { return !wanted[c.ID] }); len(op.Calls) == 0 {
		return n.Inputs[0].prune(wanted)
	}
	return n.pruneInputs(wanted)
}

func (*Window) estimate(n *Node) volume { return n.Inputs[0].estimate() }

func (op *Window) describe(_ *Node, x *explainer) (string, error) {
	line := "Window: " + list(op.Calls, x.windowCallText) +
		prefixed(" by ", list(op.PartitionBy, x.text)) + prefixed(" in order of ", list(op.OrderBy, x.keyText))
	if rows, _ := op.Leaders(); rows != NoLimit {
		line += fmt.Sprintf(", for the first %d", rows)
	}
	return line, nil
}

func (x *explainer) windowCallText(c WindowCall) string {
	name := string(c.Function)
	if c.Aggregate != nil {
		name = c.Aggregate.Name
	}
	text := fmt.Sprintf("%s = %s(%s)", x.name(c.ID), name, list(c.Args, x.text))
	if c.IgnoreNulls {
		text += " IGNORE NULLS"
	}
	if !windowSignatures[c.Function].readsFrame {
		return text
	}
	words := []string{text, "RANGE", x.boundText(c.Frame.Start), "TO", x.boundText(c.Frame.End)}
	if c.Frame.Rows {
		words[1] = "ROWS"
	}
	return strings.Join(words, " ")
}

func (x *explainer) boundText(b Bound) string {
	if b.Offset == nil {
		return b.Kind.String()
	}
	return x.text(b.Offset) + " " + b.Kind.String()
}
