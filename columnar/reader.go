// Package columnar reads and writes tables as GeoParquet and Arrow IPC files, and skips the parts of
// a Parquet file that its statistics place outside a box.
//
// A [Source] is read by starting a [Scan] and calling Next on one [Reader] for each goroutine.
// docs/files.md says how columns are read, and docs/formats.md how they are written.
package columnar

import (
	"context"

	"github.com/rhumb-geo/rhumb/internal/format/columnfile"
	"github.com/rhumb-geo/rhumb/internal/rows/badvalue"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/types"
)

// Source is the table in a file. It holds no open file, and can be scanned any number of times, also at once.
type Source struct{ source table.Source }

// Open returns the table in a Parquet file or an Arrow IPC file or stream, telling them apart by content.
// Columns have the types that serde.FieldsFromArrow gives. warn, which may be nil, receives one-line
// notices for the user, now and from any goroutine that reads the table.
func Open(path string, warn func(message string)) (Source, error) {
	source, err := columnfile.Open(path, warn)
	return Source{source}, err
}

// Fields returns the table's columns, which must not be changed.
func (s Source) Fields() []types.Field { return s.source.Fields() }

// Request says what a scan has to produce.
type Request struct {
	// Columns lists the numbers of the wanted fields, in the order of the batches' columns. Without
	// any, the batches only count rows.
	Columns []int
	// BoxFilters lets the scan skip rows that fail any of them. Such rows may still be returned.
	BoxFilters []types.BoxFilter
	// Threads is the number of readers that will be opened. 0 means 1.
	Threads int
}

// Scan opens the file for one pass, which ctx can stop. It fails if the file has changed since [Open].
func (s Source) Scan(ctx context.Context, request Request) (Scan, error) {
	scan, err := s.source.Scan(ctx, table.Request{
		Columns: request.Columns, BoxFilters: request.BoxFilters, Threads: request.Threads, Stats: new(table.Stats),
	})
	return Scan{scan}, err
}

// Scan is one pass over a source, which its readers share out among themselves. It must be closed.
type Scan struct{ scan table.Scan }

// NewReader returns a reader for one goroutine.
func (s Scan) NewReader() Reader { return Reader{s.scan.NewReader()} }

// Close ends the scan, finished or not, once no reader is in a call.
func (s Scan) Close() error { return s.scan.Close() }

// Reader yields one goroutine's share of a scan's rows.
type Reader struct{ reader table.Reader }

// Next returns a batch that is valid until the next call, or io.EOF. A value that cannot be read is an error.
func (r Reader) Next() (types.Batch, Place, error) {
	batch, place, err := r.reader.Next()
	if err == nil {
		err = badvalue.Check(batch.Columns...)
	}
	if err != nil {
		return types.Batch{}, Place{}, err
	}
	return batch, Place(place), nil
}

// Place orders the batches of all readers as the file holds them: by Part, which counts the row groups
// or record batches that are read, and then by Row, the batch's first row within its part.
type Place struct{ Part, Row int64 }
