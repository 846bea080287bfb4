package columnfile

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/stretchr/testify/require"

	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

func sampleShapes(f *testing.F) types.Batch {
	shapes := parse(f, "LINESTRING (1 2, 3 4)", "POINT EMPTY", "MULTILINESTRING ((3 4, 5 6))", "LINESTRING (1 2, 3 4)")
	return numbered(shapes, []bool{false, true, false, false})
}

// useFile does all that a query or `rhumb info` would. A failure must have the code of a bad file.
func useFile(t *testing.T, path string) {
	source, err := Open(path, nil)
	if err == nil {
		_, err = describe(path)
	}
	for i := 0; err == nil && i < len(source.Fields()); i++ {
		request := table.Request{Columns: []int{i}}
		if source.Fields()[i].IsSpatial() {
			request.BoxFilters = []types.BoxFilter{{Field: i, Box: types.Box{XMax: 3, YMax: 3}}}
		}
		_, err = scanRows(source, request)
	}
	if err != nil {
		require.NotEqual(t, types.GenericInternalError, types.CodeOf(err, types.GenericInternalError), err)
	}
}

func FuzzFile(f *testing.F) {
	for _, options := range everyWay {
		content, err := os.ReadFile(store(f, f.TempDir(), shapeFields, sampleShapes(f), options))
		require.NoError(f, err)
		f.Add(content)
	}
	path := filepath.Join(f.TempDir(), "fuzzed")
	f.Fuzz(func(t *testing.T, content []byte) {
		require.NoError(t, os.WriteFile(path, content, 0o600))
		useFile(t, path)
	})
}

func FuzzGeoMetadata(f *testing.F) {
	const box = `"covering":{"bbox":{"xmin":["p","x"],"ymin":["p","y"],"xmax":["p","x"],"ymax":["p","y"]}}`
	f.Add(`{"version":"1.1.0","primary_column":"w","columns":{"w":{"encoding":"WKB","bbox":[1,2,1,2],"crs":null,` + box + `}}}`)
	f.Add(`{"columns":{"p":{"encoding":"point","edges":"spherical","geometry_types":["Point Z"],"crs":{"id":{"code":4326}}}}}`)
	f.Add(`{"columns":{"m":{"encoding":"multipoint","rhumb:kind_column":"k","rhumb:row_group_geometry_types":[["Point"]]}}}`)
	xy := arrow.StructOf(arrow.Field{Name: "x", Type: arrow.PrimitiveTypes.Float64}, arrow.Field{Name: "y", Type: arrow.PrimitiveTypes.Float64})
	record, _, err := array.RecordFromJSON(memory.DefaultAllocator, arrow.NewSchema([]arrow.Field{
		{Name: "w", Type: arrow.BinaryTypes.Binary}, {Name: "p", Type: xy},
		{Name: "m", Type: arrow.ListOf(xy)}, {Name: "k", Type: arrow.BinaryTypes.String},
	}, nil), strings.NewReader(`[{"w": "AQEAAAAAAAAAAADwPwAAAAAAAABA", "p": {"x": 1, "y": 2}, "m": [{"x": 1, "y": 2}], "k": "Point"}]`))
	require.NoError(f, err)
	folder := f.TempDir()
	f.Fuzz(func(t *testing.T, geo string) {
		path := storeForeign(t, folder, record, strings.ToValidUTF8(geo, "?"))
		useFile(t, path)
		// The file is sound, so this would be one of our own panics in disguise.
		if _, err := describe(path); err != nil {
			require.NotContains(t, err.Error(), "damaged or cut short")
		}
	})
}

// FuzzPages calls the direct page reader by itself, since a scan would take its panic for a damaged file.
func FuzzPages(f *testing.F) {
	record, err := serde.NewArrowWriter(shapeFields, serde.GeoArrowWKB, nil).Write(sampleShapes(f), nil)
	require.NoError(f, err)
	codecs := []compress.Compression{compress.Codecs.Uncompressed, compress.Codecs.Snappy, compress.Codecs.Zstd}
	chunks := []flatChunk{
		{field: types.Field{Type: types.Bigint}, width: 8, optional: true}, {field: types.Field{Type: types.Varbinary}, optional: true},
		{field: types.Field{Type: types.Varchar}}, {field: types.Field{Type: types.Real}, width: 4},
	}
	for variant := range 4 * len(codecs) {
		path := storeForeign(f, f.TempDir(), record, "", parquet.WithCompression(codecs[variant/4]), parquet.WithStats(false),
			parquet.WithDataPageVersion(pageVersions[variant%2]), parquet.WithDictionaryDefault(variant%4 < 2))
		content, err := os.ReadFile(path)
		require.NoError(f, err)
		source, err := Open(path, nil)
		require.NoError(f, err)
		for column := range shapeFields {
			chunk, err := source.(*parquetFile).footer.RowGroup(0).ColumnChunk(column)
			require.NoError(f, err)
			f.Add(content[chunkStart(chunk):][:chunk.TotalCompressedSize()], uint8(column), uint8(variant/4))
		}
	}
	f.Fuzz(func(t *testing.T, content []byte, column, codec uint8) {
		chunk := chunks[int(column)%len(chunks)]
		chunk.file, chunk.codec = bytes.NewReader(content), codecs[int(codec)%len(codecs)]
		r, held := &reader{buffers: []*types.Column{types.NewBuffer(chunk.field.Type)}}, new(segment)
		defer held.memory.giveBack()
		var dictionary *page
		for offset := int64(0); offset < int64(len(content)); {
			h, err := readPageHeader(chunk.file, offset, int64(len(content)))
			p := &page{flatChunk: &chunk, header: h}
			if h.isIndexed() {
				p.dictionary = dictionary
			}
			if err != nil || !h.isDirect() || h.size > 1<<20 || h.values > 1<<16 || p.load(held, r) != nil {
				return
			}
			offset = h.offset + int64(h.compressedSize)
			if h.kind == dictionaryPage {
				dictionary = p
				continue
			}
			values, err := p.column(r, 0, 0, int(h.values))
			require.NoError(t, err)
			require.Len(t, rowsOf(types.Batch{Columns: []*types.Column{values}, Rows: values.Len()}), int(h.values))
		}
	})
}
