package files

import (
	"context"
	"io"

	"github.com/rhumb-geo/rhumb/internal/format/columnfile"
	"github.com/rhumb-geo/rhumb/internal/format/csv"
	"github.com/rhumb-geo/rhumb/internal/format/geojson"
	"github.com/rhumb-geo/rhumb/internal/format/gisfile"
	"github.com/rhumb-geo/rhumb/internal/format/render"
	"github.com/rhumb-geo/rhumb/internal/format/storage"
	"github.com/rhumb-geo/rhumb/internal/format/svg"
	"github.com/rhumb-geo/rhumb/internal/format/textfile"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/types"
)

// Format is a kind of file, named as --format names it.
type Format string

// The formats that other packages single out.
const (
	Parquet      Format = "parquet"
	GeoJSONLines Format = "geojsonl"
	JSON         Format = "json"
	Table        Format = "table"
)

// formatEntry is all that rhumb knows of a format.
type formatEntry struct {
	name Format
	// title is what `rhumb info` calls a file, unless its source is a [table.Describer].
	title string
	// extensions are read and written as this format, and messages show the first. Files with one of
	// alsoReads are read as it when they are asked for, but not for lying in a folder, where they are
	// mostly notes and metadata.
	extensions, alsoReads []string
	// magic is how a binary file begins, and is empty for text.
	magic string
	// isColumnar says that it is Parquet or Arrow.
	isColumnar bool
	// hasLayers says that a path may end in # and the name of one.
	hasLayers bool
	// declaresGeometry says that a file states its kinds and extent, so that `rhumb info` reads no row.
	declaresGeometry bool
	// open is nil for a format that is only written, and newSink for one that is only read.
	open    openFunc
	newSink sinkFunc
}

// Both get their options with the defaults filled in.
type (
	openFunc func(ctx context.Context, file storage.File, o Opener) (table.Source, error)
	sinkFunc func(w io.Writer, fields []types.Field, o WriteOptions) (table.Sink, error)
)

// formats is the one table of formats, in the order in which messages list them.
var formats = []formatEntry{
	{
		name: Parquet, extensions: []string{".parquet", ".geoparquet"},
		magic: "PAR1", isColumnar: true, declaresGeometry: true, open: openParquet, newSink: columnarSink(columnfile.Parquet),
	},
	{
		name: "arrow", extensions: []string{".arrow", ".feather", ".ipc"},
		magic: "ARROW1", isColumnar: true, open: openArrow, newSink: columnarSink(columnfile.ArrowFile),
	},
	{
		name: "arrows", extensions: []string{".arrows"},
		magic: "\xff\xff\xff\xff", isColumnar: true, open: openArrow, newSink: columnarSink(columnfile.ArrowStream),
	},
	{name: "csv", title: "CSV", extensions: []string{".csv"}, alsoReads: []string{".txt"}, open: openCSV(','), newSink: csvSink(',')},
	{name: "tsv", title: "TSV", extensions: []string{".tsv", ".tab"}, open: openCSV('\t'), newSink: csvSink('\t')},
	{
		name: "geojson", title: "GeoJSON", extensions: []string{".geojson"}, alsoReads: []string{".json"},
		open: openGeoJSON, newSink: geoJSONSink(false),
	},
	{
		name: GeoJSONLines, title: "line-delimited GeoJSON",
		extensions: []string{".geojsonl", ".geojsons", ".geojsonseq", ".ndjson", ".jsonl"},
		open:       openGeoJSON, newSink: geoJSONSink(true),
	},
	{name: "shp", extensions: []string{".shp"}, magic: "\x00\x00\x27\x0a", open: openGIS(gisfile.Shapefile)},
	{name: "zip", alsoReads: []string{".zip", ".shz"}, magic: "PK\x03\x04", hasLayers: true, open: openZip},
	{
		name: "gpkg", extensions: []string{".gpkg"}, magic: "SQLite format 3", hasLayers: true,
		open: openGIS(gisfile.GeoPackage), newSink: gisSink(gisfile.GeoPackage),
	},
	{
		name: "fgb", extensions: []string{".fgb"}, magic: "fgb\x03",
		open: openGIS(gisfile.FlatGeobuf), newSink: gisSink(gisfile.FlatGeobuf),
	},
	{name: JSON, extensions: []string{".json"}, newSink: func(w io.Writer, fields []types.Field, o WriteOptions) (table.Sink, error) {
		return render.NewJSON(w, fields, o.Stats), nil
	}},
	{name: Table, extensions: []string{".txt"}, newSink: func(w io.Writer, fields []types.Field, o WriteOptions) (table.Sink, error) {
		return render.NewTable(w, fields, o.TerminalWidth), nil
	}},
	{name: "svg", extensions: []string{".svg"}, newSink: func(w io.Writer, fields []types.Field, o WriteOptions) (table.Sink, error) {
		return svg.NewWriter(w, fields, o.Warn)
	}},
}

func openParquet(ctx context.Context, file storage.File, o Opener) (table.Source, error) {
	return columnfile.OpenStored(ctx, file, o.Warn)
}

func openArrow(ctx context.Context, file storage.File, o Opener) (table.Source, error) {
	local, err := o.local(ctx, file)
	if err != nil {
		return nil, err
	}
	return columnfile.OpenStored(ctx, local, o.Warn)
}

func columnarSink(format columnfile.Format) sinkFunc {
	return func(w io.Writer, fields []types.Field, o WriteOptions) (table.Sink, error) {
		o.Columnar.Format, o.Columnar.Warn = format, o.Warn
		return columnfile.NewWriter(w, fields, o.Columnar)
	}
}

func (o Opener) textFile(ctx context.Context, file storage.File) (textfile.File, error) {
	local, err := o.local(ctx, file)
	return textfile.File{Path: file.Name(), Stored: local, Threads: o.Threads, BlockBytes: textfile.DefaultBlockBytes, Warn: o.Warn}, err
}

func openCSV(usualSeparator byte) openFunc {
	return func(ctx context.Context, file storage.File, o Opener) (table.Source, error) {
		text, err := o.textFile(ctx, file)
		if err != nil {
			return nil, err
		}
		return csv.Open(ctx, text, usualSeparator)
	}
}

func csvSink(separator byte) sinkFunc {
	return func(w io.Writer, fields []types.Field, o WriteOptions) (table.Sink, error) {
		return csv.NewWriter(w, fields, separator, o.Raw, o.Warn), nil
	}
}

func openGeoJSON(ctx context.Context, file storage.File, o Opener) (table.Source, error) {
	text, err := o.textFile(ctx, file)
	if err != nil {
		return nil, err
	}
	return geojson.Open(ctx, text)
}

func geoJSONSink(delimited bool) sinkFunc {
	return func(w io.Writer, fields []types.Field, o WriteOptions) (table.Sink, error) {
		return geojson.NewWriter(w, fields, delimited, o.Warn)
	}
}
