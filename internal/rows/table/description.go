package table

import "github.com/rhumb-geo/rhumb/types"

// Describer is a [Source] whose file says more of itself than its fields and its size.
type Describer interface {
	Describe() (Description, error)
}

// Description says what a file holds.
type Description struct {
	// Format is text such as "GeoParquet 1.1.0" or "Arrow IPC stream".
	Format      string
	Bytes, Rows int64
	// RowGroups counts a Parquet file's row groups, or an Arrow file's record batches.
	RowGroups int
	Columns   []ColumnDescription
}

// ColumnDescription says how a column is stored.
type ColumnDescription struct {
	types.Field
	// Bytes is the column's compressed size, and 0 where the format does not say.
	Bytes int64
	// Encoding is, for geometry, "WKB" or the name of a layout.
	Encoding string
	// Extent is the box that the file declares, or nil. It wraps around the antimeridian if XMin is past XMax.
	Extent *types.Box
	// Pruning says, for geometry, what a box filter can skip and by which statistics.
	Pruning string
}
