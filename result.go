package rhumb

import (
	"context"
	"sync/atomic"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/rhumb-geo/rhumb/internal/format/columnfile"
	"github.com/rhumb-geo/rhumb/internal/host"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

// Result is a statement's rows as a stream of record batches, none of them empty. The statement
// starts at the first call of Next, and runs only a little ahead of its reader.
//
// One goroutine at a time reads it. Any may call Stats, or cancel the query's context.
type Result struct {
	references atomic.Int64
	ctx        context.Context
	statement  *host.Statement
	tables     *catalog
	stats      *table.Stats
	writer     *serde.ArrowWriter
	schema     *arrow.Schema // the writer's, with the tables' metadata

	stop    context.CancelFunc
	batches chan arrow.RecordBatch // nil until the statement starts, and closed when it has ended
	outcome error                  // set before batches is closed
	current arrow.RecordBatch
	err     error
}

var _ array.RecordReader = (*Result)(nil)

func newResult(ctx context.Context, statement *host.Statement, tables *catalog, stats *table.Stats) *Result {
	r := &Result{
		statement: statement, tables: tables, stats: stats,
		writer: serde.NewArrowWriter(statement.Fields(), tables.Encoding, tables.Allocator),
	}
	r.schema = columnfile.ResultSchema(r.writer.Schema(), statement.Fields())
	r.ctx, r.stop = context.WithCancel(ctx)
	r.references.Store(1)
	return r
}

// Schema describes the batches. A geometry column has a GeoArrow extension, with its CRS if known.
func (r *Result) Schema() *arrow.Schema { return r.schema }

// Next waits for the next batch. It returns false after the last, or when the statement has failed.
func (r *Result) Next() bool {
	r.releaseCurrent()
	if r.batches == nil {
		r.batches = make(chan arrow.RecordBatch, 1)
		go r.run()
	}
	if r.current = <-r.batches; r.current == nil {
		r.err = r.outcome
	}
	return r.current != nil
}

func (r *Result) run() {
	defer close(r.batches)
	r.outcome = r.statement.Run(r.ctx, func(batch types.Batch) error {
		plain, err := r.writer.Write(batch, nil)
		if err != nil {
			return err
		}
		record := array.NewRecordBatch(r.schema, plain.Columns(), plain.NumRows())
		plain.Release()
		select {
		case r.batches <- record:
			return nil
		case <-r.ctx.Done():
			record.Release()
			return r.ctx.Err()
		}
	})
}

// RecordBatch returns the batch that Next reached. Retain it to use it past the next call of Next or
// Release. It shares no memory with the tables.
func (r *Result) RecordBatch() arrow.RecordBatch { return r.current }

// Record is RecordBatch under its older name, which [array.RecordReader] requires.
func (r *Result) Record() arrow.RecordBatch { return r.current }

// Err returns why Next returned false, and nil if all rows were read.
func (r *Result) Err() error { return r.err }

// Retain adds a reference, to be given up by another call of Release.
func (r *Result) Retain() { r.references.Add(1) }

// Release gives up a reference. The last one stops the statement if it is running, waits for its
// goroutines, and frees all that it held. Only Schema, Err and Stats may be called afterwards.
func (r *Result) Release() {
	if r.references.Add(-1) != 0 {
		return
	}
	r.stop()
	r.releaseCurrent()
	if r.batches != nil {
		for record := range r.batches {
			record.Release()
		}
	}
	r.statement = nil
	r.tables.release()
}

func (r *Result) releaseCurrent() {
	if r.current != nil {
		r.current.Release()
		r.current = nil
	}
}

// Stats counts a statement's work.
type Stats struct {
	// RowsRead counts the rows decoded from tables. RowsExpected counts those that the scans begun so
	// far expect to decode, so that the two show progress.
	RowsRead, RowsExpected int64
	// Files and Parquet row groups are skipped when their statistics rule out every row.
	FilesRead, FilesSkipped         int64
	RowGroupsRead, RowGroupsSkipped int64
	// SpilledBytes is what joins wrote to the temporary directory.
	SpilledBytes int64
}

// Stats returns the work so far.
func (r *Result) Stats() Stats {
	return Stats{
		RowsRead: r.stats.RowsRead.Load(), RowsExpected: r.stats.RowsExpected.Load(),
		FilesRead: r.stats.FilesRead.Load(), FilesSkipped: r.stats.FilesSkipped.Load(),
		RowGroupsRead: r.stats.RowGroupsRead.Load(), RowGroupsSkipped: r.stats.RowGroupsSkipped.Load(),
		SpilledBytes: r.stats.SpilledBytes.Load(),
	}
}
