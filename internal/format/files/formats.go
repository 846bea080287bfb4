package files

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rhumb-geo/rhumb/internal/format/columnfile"
)

// Format is a kind of file, named as --format names it.
type Format string

// The formats. Table, JSON and SVG are only written.
const (
	Table        Format = "table"
	JSON         Format = "json"
	CSV          Format = "csv"
	TSV          Format = "tsv"
	GeoJSON      Format = "geojson"
	GeoJSONLines Format = "geojsonl"
	Parquet      Format = "parquet"
	ArrowFile    Format = "arrow"
	ArrowStream  Format = "arrows"
	SVG          Format = "svg"
)

var columnarFormats = map[Format]columnfile.Format{
	Parquet: columnfile.Parquet, ArrowFile: columnfile.ArrowFile, ArrowStream: columnfile.ArrowStream,
}

// IsColumnar reports whether the format is Parquet or Arrow.
func (f Format) IsColumnar() bool {
	_, ok := columnarFormats[f]
	return ok
}

type extension struct {
	names       string
	read, write Format
}

var extensions = []extension{
	{".parquet .geoparquet", Parquet, Parquet},
	{".arrow .feather .ipc", ArrowFile, ArrowFile},
	{".arrows", ArrowStream, ArrowStream},
	{".csv", CSV, CSV},
	{".tsv .tab", TSV, TSV},
	{".geojson", GeoJSON, GeoJSON},
	{".geojsonl .geojsons .geojsonseq .ndjson .jsonl", GeoJSONLines, GeoJSONLines},
	{".json", GeoJSON, JSON},
	{".txt", CSV, Table},
	{".svg", "", SVG},
}

// extensionOf returns the zero extension for one that is unknown.
func extensionOf(path string) extension {
	name := strings.ToLower(filepath.Ext(path))
	for _, known := range extensions {
		if slices.Contains(strings.Fields(known.names), name) {
			return known
		}
	}
	return extension{}
}

// formatToRead goes by a file's extension. Presto and Hive give their Parquet files none, so a file
// without one is Parquet if it begins as such.
func formatToRead(path string) Format {
	if filepath.Ext(path) == "" && beginsWith(path, "PAR1") {
		return Parquet
	}
	return extensionOf(path).read
}

func beginsWith(path, mark string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false // opening a pipe would wait for its writer
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start := make([]byte, len(mark))
	_, err = io.ReadFull(file, start)
	return err == nil && string(start) == mark
}

const (
	readable = ".parquet, .arrow, .arrows, .csv, .tsv, .geojson or .geojsonl"
	writable = ".parquet, .arrow, .arrows, .csv, .tsv, .geojson, .geojsonl, .json, .txt or .svg"
)
