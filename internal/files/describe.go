package files

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/rhumb-geo/rhumb/columnar"
	"github.com/rhumb-geo/rhumb/internal/table"
	"github.com/rhumb-geo/rhumb/types"
)

// Describe says what a file holds, or the files of a folder or a glob together.
func (o Opener) Describe(ctx context.Context, path string) (columnar.Description, error) {
	source, err := o.Open(ctx, path)
	if err != nil {
		return columnar.Description{}, err
	}
	if u, ok := source.(*union); ok {
		return u.describe()
	}
	return describeFile(path, source)
}

func describeFile(path string, source table.Source) (columnar.Description, error) {
	format := extensionOf(path).read
	if format.IsColumnar() {
		return columnar.Describe(path, nil) // opening it has given the warnings
	}
	info, err := os.Stat(path)
	if err != nil {
		return columnar.Description{}, userError("%s: %w", path, cause(err))
	}
	names := map[Format]string{CSV: "CSV", TSV: "TSV", GeoJSON: "GeoJSON", GeoJSONLines: "line-delimited GeoJSON"}
	d := columnar.Description{Format: names[format], Bytes: info.Size()}
	d.Rows, _ = source.Estimate() // exact, since a text file has been read through
	for _, field := range source.Fields() {
		d.Columns = append(d.Columns, columnar.ColumnDescription{Field: field})
	}
	return d, nil
}

func (u *union) describe() (columnar.Description, error) {
	var all columnar.Description
	var formats []string
	parts := make([][]columnar.ColumnDescription, len(u.fields))
	for _, m := range u.members {
		d, err := describeFile(m.path, m.source)
		if err != nil {
			return all, err
		}
		formats = append(formats, d.Format)
		all.Bytes, all.Rows, all.RowGroups = all.Bytes+d.Bytes, all.Rows+d.Rows, all.RowGroups+d.RowGroups
		for i, own := range m.own {
			if d.Rows > 0 {
				parts[i] = append(parts[i], d.Columns[own])
			}
		}
	}
	if all.Format = alternatives(formats); len(u.members) > 1 {
		all.Format += fmt.Sprintf(" in %d files", len(u.members))
	}
	for i, field := range u.fields {
		all.Columns = append(all.Columns, mergeColumns(field, parts[i]))
	}
	return all, nil
}

// mergeColumns gives an extent only if each file declares one that does not wrap.
func mergeColumns(field types.Field, parts []columnar.ColumnDescription) columnar.ColumnDescription {
	merged := columnar.ColumnDescription{Field: field}
	var encodings, prunings []string
	for i, part := range parts {
		merged.Bytes += part.Bytes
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
