package columnfile

import (
	"cmp"
	"context"
	"io"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/types"
)

// This file lends the scan and the deferred writer to other formats that come and go as Arrow.

// Record is a batch of a pass.
type Record struct {
	Batch arrow.RecordBatch
	// NameRow words the place in the file of one of the batch's rows. If it is nil, the pass's rows are counted.
	NameRow func(row int64) string
}

// Records is a pass over a file.
type Records interface {
	// Read returns a batch in Go's memory, for keeps, or io.EOF.
	Read() (Record, error)
	io.Closer
}

// ScanRecords shares a pass out among readers, and closes it with the scan. Errors are given the name.
func ScanRecords(
	ctx context.Context, request table.Request, name string, warn table.Warn, schema *arrow.Schema, fields []types.Field, records Records,
) table.Scan {
	var latest Record
	plan := planRecords(schema, fields, request.Columns, func() (_ arrow.RecordBatch, err error) {
		latest, err = records.Read()
		return latest.Batch, err
	})
	unnamed := plan.nextPart
	plan.nextPart = func() (*part, error) {
		next, err := unnamed()
		if err == nil {
			next.ownNames = latest.NameRow
		}
		return next, err
	}
	plan.name, plan.warn, plan.file = name, warnOnce(name, warn), records
	return newScan(ctx, request, plan)
}

// HoldBack returns a sink that keeps all rows until Finish. That passes them on, in order, to the sink that open
// makes for the fields with their true kinds. Of the options, Context and Stats count.
func HoldBack(fields []types.Field, options WriterOptions, open func([]types.Field) table.Sink) table.Sink {
	options = WriterOptions{Context: cmp.Or(options.Context, context.Background()), Stats: cmp.Or(options.Stats, new(table.Stats))}
	return newDeferredWriter(fields, options, heldBytes, open)
}
