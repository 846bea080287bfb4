package columnfile

import (
	"context"
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/rhumb-geo/rhumb/internal/rows/arrowbridge"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/types"
)

// Describe implements [table.Describer] from the footer.
func (f *parquetFile) Describe() (_ table.Description, err error) {
	defer explain(f.path, &err)
	d := table.Description{Format: "Parquet", Bytes: f.stored.Size(), Rows: f.rows, RowGroups: len(f.footer.RowGroups)}
	if f.geo.Version != "" {
		d.Format = "GeoParquet " + f.geo.Version
	}
	for _, c := range f.columns {
		column := table.ColumnDescription{Field: c.field}
		for group := range d.RowGroups {
			for _, leaf := range c.leaves {
				chunk, err := f.footer.RowGroup(group).ColumnChunk(leaf)
				if err != nil {
					return d, damaged("%v", err)
				}
				column.Bytes += chunk.TotalCompressedSize()
			}
		}
		if c.geo != nil {
			column.Encoding, column.Pruning = c.geo.Encoding, f.describePruning(c)
			if extent, ok := c.geo.extent(); ok {
				column.Extent = &extent
			}
		}
		if c.kinds != nil {
			column.Encoding += ", with the true kinds in " + c.kinds.field.Name
		}
		d.Columns = append(d.Columns, column)
	}
	return d, nil
}

func (f *parquetFile) describePruning(c *parquetColumn) string {
	_, hasExtent := c.geo.extent()
	_, isLogical := f.footer.Schema.Column(c.leaves[0]).LogicalType().(schema.GeometryLogicalType)
	switch {
	case c.field.Type != types.GeometryType:
		return "none, since the edges are not planar"
	case c.bounds != nil && len(f.footer.RowGroups) > 0:
		what, by := "row groups", "the statistics of x and y"
		if chunk, err := f.footer.RowGroup(0).ColumnChunk(c.bounds[0]); err == nil && chunk.GetColumnIndexLocation() != nil {
			what = "row groups and pages"
		}
		if c.geo.Covering != nil {
			by = "the covering " + f.footer.Schema.Column(c.bounds[0]).ColumnPath()[0]
		}
		return what + ", by " + by
	case isLogical:
		return "row groups, by Parquet's geospatial statistics"
	case hasExtent:
		return "the whole file, by its extent"
	default:
		return "none"
	}
}

// Describe implements [table.Describer]. Counting the rows takes a pass over the file.
func (f *ipcFile) Describe() (_ table.Description, err error) {
	defer explain(f.path, &err)
	d := table.Description{Format: "Arrow IPC file", Bytes: f.stored.Size()}
	if f.format == ArrowStream {
		d.Format = "Arrow IPC stream"
	}
	for i, field := range f.fields {
		column := table.ColumnDescription{Field: field}
		if field.IsSpatial() {
			name, _ := f.schema.Field(i).Metadata.GetValue(arrowbridge.ExtensionNameKey)
			column.Encoding, column.Pruning = name, "none"
		}
		d.Columns = append(d.Columns, column)
	}
	file, err := f.stored.Open(context.Background())
	if err != nil {
		return d, err
	}
	defer file.Close()
	_, next, err := f.records(file)
	for err == nil {
		var record arrow.RecordBatch
		if record, err = next(); err == nil {
			d.Rows, d.RowGroups = d.Rows+record.NumRows(), d.RowGroups+1
		}
	}
	if err == io.EOF { //nolint:errorlint // only the bare EOF marks the end
		err = nil
	}
	return d, err
}
