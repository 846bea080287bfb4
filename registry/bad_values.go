package registry

import (
	"slices"

	"github.com/rhumb-geo/rhumb/internal/base/private"
	"github.com/rhumb-geo/rhumb/internal/rows/badvalue"
	"github.com/rhumb-geo/rhumb/types"
)

// Package internal/spatial/relay borrows this.
func init() {
	private.Lend("registry.newRelayEvaluator", func(expressions ...*Expr) *Evaluator {
		e := NewEvaluator(expressions...)
		for i, root := range e.roots {
			e.roots[i] = relayNode{root}
		}
		return e
	})
}

// failBadValues fails those of the rows whose values could not be read.
func (e *Env) failBadValues(column *types.Column, rows []int32) {
	for _, mark := range badvalue.Marks(column) {
		if _, selected := slices.BinarySearch(rows, mark.Row); selected {
			e.failures = append(e.failures, RowError(mark))
		}
	}
}

// marked returns the column with a mark for each failure, from number first on, that a bad value caused.
func (e *Env) marked(column *types.Column, first int) *types.Column {
	var marks []badvalue.Mark
	for _, failure := range e.failures[first:] {
		if badvalue.Is(failure.Err) {
			marks = append(marks, badvalue.Mark(failure))
		}
	}
	return badvalue.With(column, marks)
}

// forgiveBadValues drops, from number first on, the failures that bad values caused in the chosen rows.
func (e *Env) forgiveBadValues(first int, chosen func(row int32) bool) {
	kept := slices.DeleteFunc(e.failures[first:], func(f RowError) bool { return badvalue.Is(f.Err) && chosen(f.Row) })
	e.failures = e.failures[:first+len(kept)]
}

// relayNode marks its result where it needed a bad value, in place of failing the row.
type relayNode struct{ arg node }

func (n relayNode) evaluate(env *Env, batch types.Batch, rows []int32) *types.Column {
	if column, isBare := n.arg.(columnNode); isBare {
		return batch.Columns[column] // with the marks of unselected rows too, which an outer join still gives
	}
	before := len(env.failures)
	column := env.marked(n.arg.evaluate(env, batch, rows), before)
	env.forgiveBadValues(before, func(int32) bool { return true })
	return column
}
