package registry

import (
	"slices"

	"github.com/rhumb-geo/rhumb/types"
)

// logicNode is AND or OR. A row stops at the first argument that has the decisive value.
// An argument that needs a bad value decides nothing, and fails its row only if no other decides it.
type logicNode struct {
	args     []node
	decisive bool
	open     []int32
	unknown  []bool
	out      *types.Column
}

func (n *logicNode) evaluate(env *Env, batch types.Batch, rows []int32) *types.Column {
	n.out.Reset(batch.Rows)
	results := types.Values[bool](n.out)
	n.unknown = append(n.unknown[:0], make([]bool, batch.Rows)...)
	before := len(env.failures)
	for _, arg := range n.args {
		earlier := len(env.failures)
		column := env.marked(arg.evaluate(env, batch, rows), earlier)
		values, at := types.Values[bool](column), column.Positions()
		open := n.open[:0]
		for _, row := range rows {
			if column.IsNull(row) {
				n.unknown[row] = true
			} else if values[at[row]] == n.decisive {
				results[row] = n.decisive
				continue
			}
			open = append(open, row)
		}
		rows, n.open = open, open
	}
	for _, row := range rows {
		results[row] = !n.decisive
		if n.unknown[row] {
			n.out.SetNull(row)
		}
	}
	env.forgiveBadValues(before, func(row int32) bool { return results[row] == n.decisive })
	return n.out
}

type caseNode struct {
	args         []node
	chosen, open []int32
	out          *types.Column
}

func (n *caseNode) evaluate(env *Env, batch types.Batch, rows []int32) *types.Column {
	n.out.Reset(batch.Rows)
	last := len(n.args) - 1
	for i := 0; i < last; i += 2 {
		n.chosen = selectTrue(n.chosen, n.args[i].evaluate(env, batch, rows), rows)
		n.out.Assign(n.args[i+1].evaluate(env, batch, n.chosen), n.chosen)
		n.open = without(n.open, rows, n.chosen)
		rows = n.open
	}
	n.out.Assign(n.args[last].evaluate(env, batch, rows), rows)
	return n.out
}

type coalesceNode struct {
	args          []node
	present, open []int32
	out           *types.Column
}

func (n *coalesceNode) evaluate(env *Env, batch types.Batch, rows []int32) *types.Column {
	n.out.Reset(batch.Rows)
	for _, arg := range n.args {
		column := arg.evaluate(env, batch, rows)
		n.present = selectPresent(n.present, column, rows)
		n.out.Assign(column, n.present)
		n.open = without(n.open, rows, n.present)
		rows = n.open
	}
	for _, row := range rows {
		n.out.SetNull(row)
	}
	return n.out
}

type tryNode struct {
	arg node
	out *types.Column
}

func (n *tryNode) evaluate(env *Env, batch types.Batch, rows []int32) *types.Column {
	before := len(env.failures)
	column := n.arg.evaluate(env, batch, rows)
	if len(env.failures) == before {
		return column
	}
	// A failed row need not be NULL yet: `failing IS NULL` has gone on to give true.
	n.out.Reset(batch.Rows)
	n.out.Assign(column, rows)
	uncaught := env.failures[:before]
	for _, failure := range env.failures[before:] {
		n.out.SetNull(failure.Row)
		if !isCatchable(failure.Err) {
			uncaught = append(uncaught, failure)
		}
	}
	env.failures = uncaught
	return n.out
}

func isCatchable(err error) bool {
	switch types.CodeOf(err, types.GenericInternalError) {
	case types.InvalidFunctionArgument, types.InvalidCastArgument, types.DivisionByZero, types.NumericValueOutOfRange:
		return true
	default:
		return false
	}
}

// The selections below overwrite buffer, which may be rows itself.

func selectTrue(buffer []int32, condition *types.Column, rows []int32) []int32 {
	if condition.Nulls() != nil {
		buffer = selectPresent(buffer, condition, rows)
		rows = buffer
	}
	values, at := types.Values[bool](condition), condition.Positions()
	buffer = slices.Grow(buffer[:0], len(rows))[:len(rows)]
	n := 0
	for _, row := range rows {
		// Storing every row and counting some compiles without a branch that would be mispredicted.
		buffer[n] = row
		step := 0
		if values[at[row]] {
			step = 1
		}
		n += step
	}
	return buffer[:n]
}

func selectPresent(buffer []int32, column *types.Column, rows []int32) []int32 {
	buffer = buffer[:0]
	for _, row := range rows {
		if !column.IsNull(row) {
			buffer = append(buffer, row)
		}
	}
	return buffer
}

// without returns rows less its subsequence removed.
func without(buffer, rows, removed []int32) []int32 {
	buffer = buffer[:0]
	for _, row := range rows {
		if len(removed) > 0 && removed[0] == row {
			removed = removed[1:]
		} else {
			buffer = append(buffer, row)
		}
	}
	return buffer
}
