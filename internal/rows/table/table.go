// Package table is the contract between the SQL host and whatever holds or receives rows. No public
// package shows its types, so it can grow with the host.
package table

import (
	"context"
	"sync/atomic"

	"github.com/rhumb-geo/rhumb/types"
)

// A batch ends at BatchRows rows or near BatchVertices vertices, whichever comes first, so that it
// stays in the processor's cache and threads share costly geometry evenly. Those vertices take
// 512 KB, a core's second-level cache, and those rows 32 KB for each column of numbers, its first-level one.
const (
	BatchRows     = 4096
	BatchVertices = 32 << 10
)

// Source is a table that can be scanned any number of times, also at once.
type Source interface {
	Fields() []types.Field
	// Estimate returns the rough number of rows and their size in memory, to choose a join's sides.
	Estimate() (rows, bytes int64)
	Scan(ctx context.Context, request Request) (Scan, error)
}

// Deriver is a [Source] that may have columns which only repeat what others hold, as a covering does.
// A copy of the table leaves them out.
type Deriver interface{ IsDerived(field int) bool }

// Keyed is a [Source] of several files, in each of which some fields have one value, as key=value
// folders give.
type Keyed interface {
	// Keys returns those fields, and their values with a row for each file.
	Keys() (fields []int, values types.Batch)
	// Only returns the same table with just these files, which ascend.
	Only(files []int32) Source
}

// Choose returns, in ascending order, the files that a statement may need, before any is opened. It is given the fields
// of their key=value folders, and the values with a row for each file. The table then has the columns of those files.
type Choose func(keys []types.Field, values types.Batch) (files []int32)

// Request says what a scan has to produce.
type Request struct {
	// Columns lists the wanted fields, in the order of the batches' columns. It may be empty.
	Columns []int
	// BoxFilters lets the source skip rows. The host still filters those that it gets.
	BoxFilters []types.BoxFilter
	// ValueFilters does the same by ordinary columns.
	ValueFilters []ValueFilter
	// Threads is the number of readers that will be opened.
	Threads int
	// Stats is never nil.
	Stats *Stats
}

// ValueFilter is a condition on one field, for a source that knows the least and greatest values of runs of rows.
type ValueFilter struct {
	Field int
	// Type is the field's, and that of the bounds.
	Type *types.Type
	// Admits returns those of rows for which a value from least to greatest may pass. Neither is NULL in these rows,
	// and NULL and NaN never pass. It is safe for concurrent use.
	Admits func(least, greatest *types.Column, rows []int32) []int32
}

// Scan is one pass over a source, which its readers share out among themselves.
type Scan interface {
	// NewReader returns a reader for one goroutine.
	NewReader() Reader
	// Close ends the scan, finished or not, once no reader is in a call.
	Close() error
}

// Reader yields its share of a scan's rows.
type Reader interface {
	// Next returns a batch that is valid until the next call, or io.EOF. Values that cannot be read are
	// marked in it, as package badvalue describes.
	Next() (types.Batch, Place, error)
}

// Place orders batches as the source holds them. Parts (row groups, blocks of text) are numbered
// from 0 and begun in that order; Row is the batch's first row within its part. Each reader's
// places only grow, and several readers may share a part.
type Place struct{ Part, Row int64 }

// Stats counts a query's work. Goroutines add to it as they go.
type Stats struct {
	// RowsRead counts rows decoded from files, and RowsExpected those that open scans expect to decode.
	RowsRead, RowsExpected          atomic.Int64
	FilesRead, FilesSkipped         atomic.Int64
	RowGroupsRead, RowGroupsSkipped atomic.Int64
	SpilledBytes                    atomic.Int64
	// RowsHeld counts the rows that a writer held back until the last, and RowsWritten those of them that are out.
	RowsHeld, RowsWritten atomic.Int64
}

// Sink receives a result, from one goroutine at a time.
type Sink interface {
	// Write does not keep the batch.
	Write(batch types.Batch) error
	// Finish writes what remains after the last batch. It does not close the underlying writer.
	Finish() error
}

// Warn receives a one-line notice for the user. It is safe for concurrent use.
type Warn func(message string)
