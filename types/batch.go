package types

import "github.com/rhumb-geo/rhumb/internal/base/private"

// CRS84 names longitude and latitude in degrees on WGS 84.
const CRS84 = "OGC:CRS84"

// Field describes a column of a table, or a field of a row type.
// A geometry column's edges are in its type: planar for Geometry, spherical for SphericalGeography.
type Field struct {
	Name string
	Type *Type
	// CRS is a geometry column's coordinate reference system, as its file gives it: PROJJSON,
	// "AUTHORITY:CODE" or other text. It is empty when unknown.
	CRS string
	// Kinds holds the kinds that a geometry column's source declares. It is zero when unknown.
	Kinds KindSet

	provenance any
}

// Package internal/rows/provenance borrows these, and says what a field's provenance is.
func init() {
	private.Lend("types.provenance", func(f Field) any { return f.provenance })
	private.Lend("types.withProvenance", func(f Field, facts any) Field {
		f.provenance = facts
		return f
	})
}

// IsSpatial reports whether the field holds Geometry or SphericalGeography values.
func (f Field) IsSpatial() bool { return f.Type.Physical() == GeometryType }

// BoxFilter says that a row is only wanted if the bounding box of its geometry in column number Field
// meets Box. It lets a scan skip rows, and never obliges it to.
type BoxFilter struct {
	Field int
	Box   Box
}

// Batch is some rows of a table. It may have rows and no columns.
type Batch struct {
	Columns []*Column
	Rows    int
}

// Take returns the given rows of each column, as [Column.Take] does.
func (b Batch) Take(rows []int32, arena *Arena) Batch {
	columns := make([]*Column, len(b.Columns))
	for i, column := range b.Columns {
		columns[i] = column.Take(rows, arena)
	}
	return Batch{columns, len(rows)}
}

// Slice returns the rows from start up to end, sharing the batch's memory.
func (b Batch) Slice(start, end int) Batch {
	columns := make([]*Column, len(b.Columns))
	for i, column := range b.Columns {
		columns[i] = column.Slice(start, end)
	}
	return Batch{columns, end - start}
}

// BatchBuilder is a [Builder] for each column of a batch.
type BatchBuilder struct {
	columns []*Builder
	rows    int
}

// NewBatchBuilder returns an empty builder for batches with these fields.
func NewBatchBuilder(fields []Field) *BatchBuilder {
	b := &BatchBuilder{}
	for _, field := range fields {
		b.columns = append(b.columns, NewBuilder(field.Type))
	}
	return b
}

// Append copies the given rows of batch.
func (b *BatchBuilder) Append(batch Batch, rows []int32) {
	for i, column := range b.columns {
		column.Append(batch.Columns[i], rows)
	}
	b.rows += len(rows)
}

// Len returns the number of rows so far.
func (b *BatchBuilder) Len() int { return b.rows }

// Batch returns the rows so far. Call it again after Append; its values stay valid until Reset.
func (b *BatchBuilder) Batch() Batch {
	columns := make([]*Column, len(b.columns))
	for i, column := range b.columns {
		columns[i] = column.Column()
	}
	return Batch{columns, b.rows}
}

// Size returns the bytes that the builder holds.
func (b *BatchBuilder) Size() int64 {
	var size int64
	for _, column := range b.columns {
		size += column.Size()
	}
	return size
}

// Reset drops the rows and keeps their memory for new ones.
func (b *BatchBuilder) Reset() {
	for _, column := range b.columns {
		column.Reset()
	}
	b.rows = 0
}
