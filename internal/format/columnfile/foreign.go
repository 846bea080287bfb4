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

// Records is a pass over a file.
type Records interface {
	// Read returns a batch in Go's memory, for keeps, or io.EOF.
	Read() (arrow.RecordBatch, error)
	io.Closer
}

// ScanRecords shares a pass out among readers, and closes it with the scan. Errors are given the name.
func ScanRecords(
	ctx context.Context, request table.Request, name string, warn table.Warn, schema *arrow.Schema, fields []types.Field, records Records,
) table.Scan {
	plan := planRecords(schema, fields, request.Columns, records.Read)
	plan.name, plan.warn, plan.file = name, warnOnce(name, warn), records
	return newScan(ctx, request, plan)
}

// HoldBack returns a sink that keeps all rows until Finish. That passes them on, in order, to the sink that open
// makes for the fields with their true kinds. Of the options, Context and Stats count.
func HoldBack(fields []types.Field, options WriterOptions, open func([]types.Field) table.Sink) table.Sink {
	options = WriterOptions{Context: cmp.Or(options.Context, context.Background()), Stats: cmp.Or(options.Stats, new(table.Stats))}
	return newDeferredWriter(fields, options, heldBytes, open)
}
