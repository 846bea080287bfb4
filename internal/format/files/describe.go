package files

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/rhumb-geo/rhumb/internal/rows/badvalue"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/types"
)

// Describe says what a file holds, or the files of a folder or a glob together.
func (o Opener) Describe(ctx context.Context, path string) (table.Description, error) {
	found, err := o.open(ctx, path)
	if err != nil {
		return table.Description{}, err
	}
	if u, ok := found.source.(*union); ok {
		return u.describe(ctx, o.Warn)
	}
	return found.describeFile(ctx, o.Warn)
}

// describeFile reads the geometry of a file that does not declare its kinds and extent.
func (f opened) describeFile(ctx context.Context, warn table.Warn) (table.Description, error) {
	d, err := f.describeStorage()
	for i := 0; i < len(d.Columns) && err == nil && !f.format.declaresGeometry; i++ {
		if d.Columns[i].IsSpatial() {
			err = measure(ctx, f.source, i, &d.Columns[i])
		}
		if badvalue.Is(err) {
			if warn != nil {
				warn(err.Error() + "; so the column's kinds and extent are unknown")
			}
			d.Columns[i].Kinds, d.Columns[i].Extent, err = 0, nil, nil
		}
	}
	return d, err
}

// measure finds a column's kinds and, if its edges are planar, its extent.
func measure(ctx context.Context, source table.Source, field int, column *table.ColumnDescription) error {
	column.Kinds = 0
	extent := types.EmptyBox()
	err := table.EachBatch(ctx, source, table.Request{Columns: []int{field}}, func(batch types.Batch) error {
		for row := range int32(batch.Rows) {
			if values := batch.Columns[0]; !values.IsNull(row) {
				g := types.At[types.Geometry](values, row)
				column.Kinds, extent = column.Kinds.With(g), extent.Union(g.Box())
			}
		}
		return nil
	})
	if column.Type == types.GeometryType && !extent.IsEmpty() {
		column.Extent = &extent
	}
	return err
}

func (f opened) describeStorage() (table.Description, error) {
	if describer, ok := f.source.(table.Describer); ok {
		return describer.Describe()
	}
	d := table.Description{Format: f.format.title, Bytes: f.file.Size()}
	d.Rows, _ = f.source.Estimate() // exact, since a text file has been read through
	for _, field := range f.source.Fields() {
		d.Columns = append(d.Columns, table.ColumnDescription{Field: field})
	}
	return d, nil
}

func (u *union) describe(ctx context.Context, warn table.Warn) (table.Description, error) {
	var all table.Description
	var titles []string
	parts := make([][]table.ColumnDescription, len(u.fields))
	for _, m := range u.members {
		d, err := m.describeFile(ctx, warn)
		if err != nil {
			return all, err
		}
		titles = append(titles, d.Format)
		all.Bytes, all.Rows, all.RowGroups = all.Bytes+d.Bytes, all.Rows+d.Rows, all.RowGroups+d.RowGroups
		for i, own := range m.own {
			if d.Rows > 0 {
				parts[i] = append(parts[i], d.Columns[own])
			}
		}
	}
	all.Format = alternatives(titles)
	if len(u.members) > 1 {
		all.Format += fmt.Sprintf(" in %d files", len(u.members))
	}
	for i, field := range u.fields {
		all.Columns = append(all.Columns, mergeColumns(field, parts[i]))
	}
	return all, nil
}

// mergeColumns gives an extent only if each file declares one that does not wrap.
func mergeColumns(field types.Field, parts []table.ColumnDescription) table.ColumnDescription {
	merged := table.ColumnDescription{Field: field}
	var encodings, prunings []string
	for i, part := range parts {
		merged.Bytes += part.Bytes
		if i == 0 {
			merged.Kinds = part.Kinds
		}
		merged.Kinds = merged.Kinds.Union(part.Kinds)
		encodings, prunings = append(encodings, part.Encoding), append(prunings, part.Pruning)
		switch {
		case part.Extent == nil || part.Extent.IsEmpty():
			merged.Extent = nil
		case i == 0:
			merged.Extent = part.Extent
		case merged.Extent != nil:
			merged.Extent = new(merged.Extent.Union(*part.Extent))
		}
	}
	merged.Encoding, merged.Pruning = alternatives(encodings), alternatives(prunings)
	return merged
}

func alternatives(texts []string) string {
	slices.Sort(texts)
	return strings.Join(slices.DeleteFunc(slices.Compact(texts), func(text string) bool { return text == "" }), " or ")
}
