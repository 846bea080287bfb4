package columnar

import (
	"context"
	"io"

	"github.com/rhumb-geo/rhumb/internal/format/columnfile"
	"github.com/rhumb-geo/rhumb/types"
)

// Format is a kind of file.
type Format uint8

// The formats that [NewWriter] writes.
const (
	Parquet     = Format(columnfile.Parquet)
	ArrowFile   = Format(columnfile.ArrowFile)
	ArrowStream = Format(columnfile.ArrowStream)
)

// WriterOptions says how to write a file. The zero value gives GeoParquet 1.1 with WKB and a covering.
type WriterOptions struct {
	Format Format
	// Version is GeoParquet's: "1.1", the default, "1.0", which has no covering, or "2.0", which also has
	// Parquet's own geometry types and statistics.
	Version string
	// Native stores geometry as columns of coordinates wherever a layout can hold all its rows. In
	// Parquet it needs version 1.1.
	Native bool
	// Sort orders the rows along the Hilbert curve of the primary geometry column, so that box filters skip more.
	Sort bool
	// RowGroupRows is the most rows in a row group. The default is 131,072.
	RowGroupRows int
	// Context, if set, stops the work of Write and Finish.
	Context context.Context
	// Warn, if set, receives one-line notices for the user.
	Warn func(message string)
}

// Sink receives a table's rows, from one goroutine at a time.
type Sink interface {
	// Write adds a batch, and does not keep it.
	Write(batch types.Batch) error
	// Finish completes the file. It does not close the underlying writer.
	Finish() error
}

// NewWriter returns a sink that writes batches with these fields to w.
//
// With Native or Sort nothing can be written until all rows are seen. They wait in memory, and past
// 64 MB in unnamed files in the temporary directory.
func NewWriter(w io.Writer, fields []types.Field, options WriterOptions) (Sink, error) {
	return columnfile.NewWriter(w, fields, columnfile.WriterOptions{
		Format: columnfile.Format(options.Format), Version: options.Version, Native: options.Native, Sort: options.Sort,
		RowGroupRows: options.RowGroupRows, Context: options.Context, Warn: options.Warn,
	})
}
