package serde

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/rhumb-geo/rhumb/internal/rows/arrowbridge"
	"github.com/rhumb-geo/rhumb/types"
)

// FieldsToArrow returns the schema that an [ArrowWriter] gives the fields.
func FieldsToArrow(fields []types.Field, encoding GeometryEncoding) *arrow.Schema {
	return NewArrowWriter(fields, encoding, nil).Schema()
}

// ArrowWriter turns columns into Arrow arrays. It belongs to one goroutine. A field from [FieldsFromArrow]
// or from a file gets the Arrow type and the metadata that it came with.
// What it returns shares no memory with the columns, and is the caller's to release.
type ArrowWriter struct {
	schema *arrow.Schema
	arrays *arrowbridge.Encoder
}

// NewArrowWriter returns a writer of columns of these fields. A nil allocator means Go's memory.
func NewArrowWriter(fields []types.Field, encoding GeometryEncoding, allocator memory.Allocator) *ArrowWriter {
	if allocator == nil {
		allocator = memory.DefaultAllocator
	}
	arrays := arrowbridge.NewEncoder(fields, arrowbridge.Conventions{
		ImportGeometry: importGeometryField, EncodeGeometry: encodeGeometries,
		ExportGeometry: func(field types.Field) arrow.Field { return exportGeometryField(field, encoding) },
		PacksZones:     encoding == PrestoBytes || encoding == WorkerWKB,
	}, allocator)
	return &ArrowWriter{schema: arrow.NewSchema(arrays.Fields(), nil), arrays: arrays}
}

// Schema returns the schema of the writer's records. Extensions are named in the fields' metadata,
// and arrays have the plain storage types.
func (w *ArrowWriter) Schema() *arrow.Schema { return w.schema }

// Write returns the batch as a record. Only the given rows, which ascend, are read, and the others
// are NULL; nil means all rows.
func (w *ArrowWriter) Write(batch types.Batch, rows []int32) (arrow.RecordBatch, error) {
	arrays := make([]arrow.Array, len(batch.Columns))
	for i, column := range batch.Columns {
		var err error
		if arrays[i], err = w.WriteColumn(i, column, rows); err != nil {
			return nil, err
		}
		defer arrays[i].Release()
	}
	return array.NewRecordBatch(w.schema, arrays, int64(batch.Rows)), nil
}

// WriteColumn is Write for field i alone.
func (w *ArrowWriter) WriteColumn(i int, column *types.Column, rows []int32) (arrow.Array, error) {
	data, err := w.arrays.Encode(i, column, rows)
	if err != nil {
		return nil, fmt.Errorf("column %s: %w", w.schema.Field(i).Name, err)
	}
	defer data.Release()
	return array.MakeFromData(data), nil
}
