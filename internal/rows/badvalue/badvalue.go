// Package badvalue lets a value that cannot be read travel with its row, so that it fails a query only
// if the query comes to need it.
//
// A reader marks such rows of a column, which then count as NULL. The marks follow the rows through
// Take, Slice, Repeat, builders and spill files. An evaluator fails each marked row that it reads, as try() can
// catch. Whatever else reads values, such as a sort key or a writer, must call [Check] first.
// A column without marks costs one test a batch.
package badvalue

import (
	"errors"

	"github.com/rhumb-geo/rhumb/internal/base/private"
	"github.com/rhumb-geo/rhumb/types"
)

// Mark is a row of a column, and why it has no value. Err comes from [New].
type Mark = struct {
	Row int32
	Err error
}

var (
	// Marks returns a column's marks in order of row, and mostly none. Do not modify them.
	Marks = private.Borrow[func(*types.Column) []Mark]("types.badRows")

	// With returns the column with these marks in place of its own. They may come in any order, the
	// first of a row counts, and the slice is not kept.
	With = private.Borrow[func(*types.Column, []Mark) *types.Column]("types.withBadRows")

	// At returns the error of a marked row, and nil for any other.
	At = private.Borrow[func(c *types.Column, row int32) error]("types.badValueAt")
)

// Check returns the error of the columns' first marked row, or nil.
func Check(columns ...*types.Column) error {
	var first Mark
	for _, column := range columns {
		if marks := Marks(column); len(marks) > 0 && (first.Err == nil || marks[0].Row < first.Row) {
			first = marks[0]
		}
	}
	return first.Err
}

// New returns the error of a bad value, with the code INVALID_FUNCTION_ARGUMENT. Its message starts with what place
// returns, which names the file and the row. That is only called for a message that is shown, since finding
// a line of text takes a pass over the file.
func New(place func() string, cause error) error { return &unreadable{place, cause} }

// Is reports whether err comes from [New].
func Is(err error) bool {
	_, ok := errors.AsType[*unreadable](err)
	return ok
}

type unreadable struct {
	place func() string
	cause error
}

func (e *unreadable) Error() string   { return e.place() + e.cause.Error() }
func (e *unreadable) Unwrap() []error { return []error{types.InvalidFunctionArgument, e.cause} }
