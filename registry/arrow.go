package registry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

// ArrowEvaluator is an [Evaluator] whose batches are Arrow's. It belongs to one goroutine, and must be closed.
//
// A column is read as the type that the expressions give it, by the rules of [serde.NewArrowReader], and
// may be flat, a dictionary or run-end encoded. Columns that no expression uses are not read.
type ArrowEvaluator struct {
	evaluator *Evaluator
	used      []int // the records' columns that the reader's fields stand for
	reader    *serde.ArrowReader
	writer    *serde.ArrowWriter
	columns   []*types.Column
	failures  []RowError
	succeeded []int32
}

// NewArrowEvaluator returns an evaluator whose results have geometry in the given encoding, in memory
// from the allocator. A nil allocator means Go's memory.
func NewArrowEvaluator(
	encoding serde.GeometryEncoding, allocator memory.Allocator, expressions ...*Expr,
) *ArrowEvaluator {
	e := &ArrowEvaluator{evaluator: NewEvaluator(expressions...), succeeded: []int32{}}
	var inputs, results []types.Field
	var findColumns func(*Expr)
	findColumns = func(expression *Expr) {
		if expression.Op == OpColumn && !slices.Contains(e.used, expression.Column) {
			e.used, inputs = append(e.used, expression.Column), append(inputs, types.Field{Type: expression.Type})
		}
		for _, arg := range expression.Args {
			findColumns(arg)
		}
	}
	for i, expression := range expressions {
		findColumns(expression)
		results = append(results, types.Field{Name: fmt.Sprint("_col", i), Type: expression.Type})
	}
	e.reader, e.writer = serde.NewArrowReader(inputs), serde.NewArrowWriter(results, encoding, allocator)
	return e
}

// Schema returns the schema of the results, which has a field for each expression.
func (e *ArrowEvaluator) Schema() *arrow.Schema { return e.writer.Schema() }

// Evaluate returns a record as long as the given one, for the caller to release. Only the given rows,
// which ascend, are decoded and computed, and the others are NULL; nil means all rows.
//
// If rows fail, for bad input bytes or in a function, the error is the first one's [RowError]. The
// record is then still returned, with NULL throughout those rows, as try() needs, and Failures lists
// them. After any other error it is nil.
func (e *ArrowEvaluator) Evaluate(ctx context.Context, record arrow.RecordBatch, rows []int32) (arrow.RecordBatch, error) {
	e.failures = e.failures[:0]
	batch := types.Batch{Rows: int(record.NumRows())}
	if rows == nil {
		rows = types.AllRows(batch.Rows)
	}
	if len(rows) > 0 && (rows[0] < 0 || int(rows[len(rows)-1]) >= batch.Rows || !slices.IsSorted(rows)) {
		return nil, types.Errorf(types.GenericUserError, "the selected rows must ascend and be below %d", batch.Rows)
	}
	if err := e.read(record, rows); err != nil {
		return nil, err
	}
	batch.Columns, rows = e.columns, e.withoutFailures(rows)
	results, err := e.evaluator.Evaluate(ctx, batch, rows)
	if results == nil {
		return nil, err
	}
	e.failures = append(e.failures, e.evaluator.Failures()...)
	out, err := e.writer.Write(types.Batch{Columns: results, Rows: batch.Rows}, e.withoutFailures(rows))
	if err == nil && len(e.failures) > 0 {
		err = e.failures[0]
	}
	return out, err
}

func (e *ArrowEvaluator) read(record arrow.RecordBatch, rows []int32) error {
	e.columns = slices.Grow(e.columns[:0], int(record.NumCols()))[:record.NumCols()]
	for i, column := range e.used {
		if column >= len(e.columns) {
			return types.Errorf(types.GenericUserError, "column %d is read from a batch of %d", column, len(e.columns))
		}
		var err error
		e.columns[column], err = e.reader.ReadColumn(i, record.Schema().Field(column), record.Column(column), rows)
		if _, inRow := errors.AsType[serde.ArrowRowError](err); err != nil && !inRow {
			return err
		}
		for _, failure := range e.reader.Failures() {
			e.failures = append(e.failures, RowError(failure))
		}
	}
	return nil
}

// withoutFailures puts the failures in order, and returns the rows that have none.
func (e *ArrowEvaluator) withoutFailures(rows []int32) []int32 {
	if len(e.failures) == 0 {
		return rows
	}
	slices.SortStableFunc(e.failures, func(a, b RowError) int { return cmp.Compare(a.Row, b.Row) })
	e.failures = slices.CompactFunc(e.failures, func(a, b RowError) bool { return a.Row == b.Row })
	failed := e.failures
	e.succeeded = slices.DeleteFunc(append(e.succeeded[:0], rows...), func(row int32) bool {
		for len(failed) > 0 && failed[0].Row < row {
			failed = failed[1:]
		}
		return len(failed) > 0 && failed[0].Row == row
	})
	return e.succeeded
}

// Failures returns the first error of each row that failed in the last call, in order of row.
func (e *ArrowEvaluator) Failures() []RowError { return e.failures }

// Size returns roughly the bytes of Go memory that the evaluator keeps between calls.
func (e *ArrowEvaluator) Size() int64 { return e.evaluator.Size() + e.reader.Size() }

// SetMemoryLimit makes Evaluate stop with EXCEEDED_LOCAL_MEMORY_LIMIT at the row where the functions'
// results, nested ones included, come to take more than that many bytes. 0 stands for the default of 4 GiB.
func (e *ArrowEvaluator) SetMemoryLimit(bytes int64) { e.evaluator.env.limit = bytes }

// Close frees what the functions hold, such as GEOS objects.
func (e *ArrowEvaluator) Close() error { return e.evaluator.Close() }
