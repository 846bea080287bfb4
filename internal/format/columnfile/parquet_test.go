package columnfile

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

var pageVersions = []parquet.DataPageVersion{parquet.DataPageV1, parquet.DataPageV2}

func drawColumn[T any](t *rapid.T, values *rapid.Generator[T], rows int) *types.Column {
	var nulls []bool
	if rapid.Bool().Draw(t, "nullable") {
		nulls = rapid.SliceOfN(rapid.Bool(), rows, rows).Draw(t, "nulls")
	}
	return types.NewColumn(types.TypeOf[T](), rapid.SliceOfN(values, rows, rows).Draw(t, "values"), nulls)
}

func TestTheDirectPageReaderReadsWhatArrowGoDoes(t *testing.T) {
	folder := t.TempDir()
	fields := append(slices.Clone(shapeFields), types.Field{Name: "i", Type: types.Integer},
		types.Field{Name: "r", Type: types.Real}, types.Field{Name: "d", Type: types.Double},
		types.Field{Name: "s", Type: types.Varchar}, types.Field{Name: "b", Type: types.Varbinary})
	codecs := []compress.Compression{compress.Codecs.Uncompressed, compress.Codecs.Snappy, compress.Codecs.Zstd, compress.Codecs.Lz4Raw}
	rapid.Check(t, func(t *rapid.T) {
		batch := drawShapes(t, 40)
		batch.Columns = append(batch.Columns, drawColumn(t, rapid.Int32(), batch.Rows), drawColumn(t, rapid.Float32(), batch.Rows),
			drawColumn(t, rapid.Float64(), batch.Rows), drawColumn(t, rapid.StringN(0, 2, -1), batch.Rows),
			drawColumn(t, rapid.SliceOfN(rapid.Byte(), 0, 3), batch.Rows))
		record, err := serde.NewArrowWriter(fields, serde.GeoArrowWKB, nil).Write(batch, nil)
		require.NoError(t, err)
		source, err := Open(storeForeign(t, folder, record, `{"version":"1.0.0","columns":{"g":{"encoding":"WKB"}}}`,
			parquet.WithCompression(rapid.SampledFrom(codecs).Draw(t, "codec")),
			parquet.WithDataPageVersion(rapid.SampledFrom(pageVersions).Draw(t, "version")),
			parquet.WithDictionaryDefault(rapid.Bool().Draw(t, "dictionary")),
			parquet.WithDictionaryPageSizeLimit(rapid.Int64Range(1, 400).Draw(t, "dictionary bytes")),
			parquet.WithBatchSize(rapid.Int64Range(2, 20).Draw(t, "step")),
			parquet.WithDataPageSize(rapid.Int64Range(1, 400).Draw(t, "page")),
			parquet.WithMaxRowGroupLength(rapid.Int64Range(5, 50).Draw(t, "group"))), nil)
		require.NoError(t, err)
		for _, source.(*parquetFile).arrowGoOnly = range []bool{false, true} {
			rows, err := scanRows(source, table.Request{Threads: rapid.IntRange(1, 4).Draw(t, "threads")})
			require.NoError(t, err)
			require.Equal(t, rowsOf(batch), rows)
		}
	})
}

func TestOrdinaryColumnsAreReadAsSQLTypes(t *testing.T) {
	names := arrow.StructOf(arrow.Field{Name: "primary", Type: arrow.BinaryTypes.String, Nullable: true})
	for _, c := range []struct {
		stored              arrow.DataType
		json, sqlType, text string
	}{
		{arrow.FixedWidthTypes.Boolean, "true", "boolean", "true"},
		{arrow.PrimitiveTypes.Int8, "-8", "tinyint", "-8"},
		{arrow.PrimitiveTypes.Uint16, "65535", "integer", "65535"},
		{arrow.PrimitiveTypes.Uint32, "4294967295", "bigint", "4294967295"},
		{arrow.PrimitiveTypes.Uint64, "7", "decimal(20,0)", "7"},
		{arrow.FixedWidthTypes.Float16, "1.5", "real", "1.5"},
		{&arrow.Decimal128Type{Precision: 30, Scale: 2}, `"-12.34"`, "decimal(30,2)", "-12.34"},
		{arrow.FixedWidthTypes.Date32, `"2020-02-29"`, "date", "2020-02-29"},
		{&arrow.TimestampType{Unit: arrow.Nanosecond}, `"2020-02-29 01:02:03.004005006"`, "timestamp(9)", "2020-02-29 01:02:03.004005006"},
		{arrow.FixedWidthTypes.Timestamp_us, `"2020-02-29 01:02:03Z"`, "timestamp(6) with time zone", "2020-02-29 01:02:03.000 UTC"},
		{arrow.FixedWidthTypes.Time32ms, `"01:02:03.004"`, "time", "01:02:03.004"},
		{&arrow.FixedSizeBinaryType{ByteWidth: 2}, `"AQI="`, "varbinary", "0102"},
		{arrow.ListOf(arrow.PrimitiveTypes.Int32), "[1, null]", "array(integer)", "[1, NULL]"},
		{names, `{"primary": "Paris"}`, "row(primary varchar)", "{primary=Paris}"},
		{arrow.MapOf(arrow.BinaryTypes.String, arrow.PrimitiveTypes.Int64), `[{"key": "a", "value": 1}]`,
			"map(varchar,bigint)", "{a=1}"},
	} {
		t.Run(c.stored.String(), func(t *testing.T) {
			values, _, err := array.FromJSON(memory.DefaultAllocator, c.stored, strings.NewReader("["+c.json+", null]"))
			require.NoError(t, err)
			schema := arrow.NewSchema([]arrow.Field{{Name: "c", Type: c.stored, Nullable: true}}, nil)
			path := storeForeign(t, t.TempDir(), array.NewRecordBatch(schema, []arrow.Array{values}, 2), "")
			read := load(t, path)
			assert.Equal(t, strings.ReplaceAll(c.sqlType, " ", ""), strings.NewReplacer(" ", "", `"`, "").Replace(read.fields[0].Type.String()))
			assert.Equal(t, [][]string{{c.text}, {"NULL"}}, read.rows)
		})
	}
}

func readBytes(t *testing.T, path string, content []byte) ([][]string, error) {
	require.NoError(t, os.WriteFile(path, content, 0o600))
	source, err := Open(path, nil)
	if err != nil {
		return nil, err
	}
	return scanRows(source, table.Request{})
}

func TestAFileCutShortIsAnErrorThatNamesIt(t *testing.T) {
	batch := numbered(parse(t, "POINT (1 2)", "MULTIPOINT ((3 4))"), nil)
	for _, options := range everyWay {
		path := store(t, t.TempDir(), shapeFields, batch, options)
		whole, err := os.ReadFile(path)
		require.NoError(t, err)
		for length := len(whole) - 1; length >= 0; length -= 29 {
			rows, err := readBytes(t, path, whole[:length])
			if err == nil && options.Format == ArrowStream && len(rows) == batch.Rows {
				continue // a stream's end mark is optional
			}
			if err == nil && options.Format == ArrowStream && len(rows) == 0 && length%8 == 0 {
				continue // so a cut between messages cannot be told
			}
			require.ErrorContains(t, err, path+": ", "%+v, %d of %d bytes", options, length, len(whole))
			require.NotErrorIs(t, err, io.EOF)
		}
	}
}

func TestBadWKBIsAnErrorThatNamesItsRow(t *testing.T) {
	point := serde.AppendWKB(nil, parse(t, "POINT (1 2)")[0])
	fields := []types.Field{{Name: "geometry", Type: types.Varbinary}}
	batch := types.Batch{Columns: []*types.Column{types.ColumnOf(point, point, point, point[:9])}, Rows: 4}
	source, err := Open(store(t, t.TempDir(), fields, batch, WriterOptions{RowGroupRows: 2}), nil)
	require.NoError(t, err)
	_, err = scanRows(source, table.Request{})
	assert.ErrorContains(t, err, "stored: row 4, column geometry: ")
}

func TestBadMetadataIsRefused(t *testing.T) {
	record, err := serde.NewArrowWriter(shapeFields, serde.GeoArrowWKB, nil).Write(numbered(parse(t, "POINT (1 2)"), nil), nil)
	require.NoError(t, err)
	for geo, message := range map[string]string{
		`{`:                                      "bad GeoParquet metadata",
		`{"version":"3.0.0"}`:                    `version "3.0.0" is not supported`,
		`{"columns":{"g":{"encoding":"TWKB"}}}`:  `the encoding "TWKB" is unknown`,
		`{"columns":{"g":{"encoding":"point"}}}`: "geoarrow.point cannot be stored as binary",
		`{"columns":{"id":{"encoding":"WKB"}}}`:  "column id: geoarrow.wkb cannot be stored as int64",
		`{"columns":{"g":{"encoding":"WKB","edges":"rhumb"}}}`: `edges "rhumb" are unknown`,
	} {
		_, err := Open(storeForeign(t, t.TempDir(), record, geo), nil)
		assert.ErrorContains(t, err, message)
	}
	_, err = readBytes(t, filepath.Join(t.TempDir(), "page.parquet"), []byte("<html>"))
	assert.ErrorContains(t, err, "page.parquet: not a Parquet or Arrow file")
}
