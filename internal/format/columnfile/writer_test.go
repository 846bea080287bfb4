package columnfile

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rhumb-geo/rhumb/internal/dev/geomtest"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/types"
)

var everyWay = []WriterOptions{
	{}, {Version: "1.0"}, {Version: "2.0"}, {Native: true},
	{Format: ArrowFile}, {Format: ArrowFile, Native: true}, {Format: ArrowStream}, {Format: ArrowStream, Native: true},
}

func drawShapes(t *rapid.T, most int) types.Batch {
	kind := rapid.Map(rapid.IntRange(0, 6), func(i int) types.Kind { return types.Kind(i) })
	withMulti := rapid.SampledFrom([][]types.Kind{
		{types.Point, types.MultiPoint}, {types.LineString, types.MultiLineString}, {types.Polygon, types.MultiPolygon},
	})
	kinds := rapid.OneOf(rapid.SliceOfN(kind, 1, 3), withMulti).Draw(t, "kinds")
	shapes := rapid.SliceOfN(geomtest.OfKinds(geomtest.Tenths(), kinds...), 0, most).Draw(t, "shapes")
	isNull := rapid.Map(rapid.IntRange(0, 5), func(i int) bool { return i == 5 })
	return numbered(shapes, rapid.SliceOfN(isNull, len(shapes), len(shapes)).Draw(t, "nulls"))
}

func TestAnyColumnSurvivesEveryWayOfWriting(t *testing.T) {
	for _, options := range everyWay {
		folder := t.TempDir()
		rapid.Check(t, func(t *rapid.T) {
			batch, fields := drawShapes(t, 8), slices.Clone(shapeFields)
			fields[1].CRS = rapid.SampledFrom([]string{
				"", types.CRS84, "EPSG:3857", `{"name":"x","id":{"authority":"EPSG","code":32618}}`,
			}).Draw(t, "crs")
			if options.Version == "2.0" && fields[1].CRS == "EPSG:3857" { // which this program has no authority to define
				_, err := NewWriter(io.Discard, fields, options)
				require.ErrorContains(t, err, "column g: GeoParquet takes a CRS as PROJJSON")
				return
			}
			options.RowGroupRows, options.Sort = rapid.IntRange(3, 9).Draw(t, "group"), rapid.Bool().Draw(t, "sort")

			read := load(t, store(t, folder, fields, batch, options))
			require.Equal(t, fields[1].CRS, read.field("g").CRS)
			for i := range read.rows {
				read.rows[i] = read.rows[i][:2]
			}
			if options.Sort {
				slices.SortFunc(read.rows, slices.Compare)
			}
			require.Equal(t, rowsOf(batch), read.rows)
		})
	}
}

func TestSphericalEdgesSurviveAndGetNoBox(t *testing.T) {
	fields := []types.Field{{Name: "g", Type: types.SphericalGeographyType, CRS: types.CRS84}}
	column := types.NewColumn(fields[0].Type, parse(t, "LINESTRING (170 60, -170 60)"), nil)
	for _, options := range everyWay {
		path := store(t, t.TempDir(), fields, types.Batch{Columns: []*types.Column{column}, Rows: 1}, options)
		read := load(t, path)
		assert.Equal(t, [][]string{{"LINESTRING (170 60, -170 60)"}}, read.rows)
		assert.Same(t, types.SphericalGeographyType, read.field("g").Type)
		description, err := describe(path)
		require.NoError(t, err)
		assert.Nil(t, description.Columns[0].Extent)
	}
}

func TestGeoMetadata(t *testing.T) {
	const triangle, triangles = "POLYGON ((0 0, 4 0, 0 3, 0 0))", "MULTIPOLYGON (((1 1, 2 1, 1 5, 1 1)))"
	const box = `"crs":null,"bbox":[0,0,4,5],`
	const covering = `"covering":{"bbox":{"xmin":["bbox","xmin"],"ymin":["bbox","ymin"],"xmax":["bbox","xmax"],"ymax":["bbox","ymax"]}},`
	const groups = `"rhumb:row_group_geometry_types":[["Polygon"],["MultiPolygon"]]}`
	const wkb = `{"encoding":"WKB","geometry_types":["Polygon","MultiPolygon"],` + box
	for _, c := range []struct {
		options         WriterOptions
		version, column string
	}{
		{WriterOptions{}, "1.1.0", wkb + covering + groups},
		{WriterOptions{Version: "1.0"}, "1.0.0", wkb + groups},
		{WriterOptions{Version: "2.0"}, "2.0.0", wkb + covering + groups},
		{WriterOptions{Native: true}, "1.1.0",
			`{"encoding":"multipolygon","geometry_types":["MultiPolygon"],"rhumb:kind_column":"g_kind",` + box + groups},
	} {
		c.options.RowGroupRows = 1
		source, err := Open(store(t, t.TempDir(), shapeFields, numbered(parse(t, triangle, triangles), nil), c.options), nil)
		require.NoError(t, err)
		footer := source.(*parquetFile).footer
		assert.JSONEq(t, fmt.Sprintf(`{"version":%q,"primary_column":"g","columns":{"g":%s}}`, c.version, c.column),
			*footer.KeyValueMetadata().FindValue(geoKey))
		chunk, err := footer.RowGroup(1).ColumnChunk(1)
		require.NoError(t, err)
		assert.NotNil(t, chunk.GetOffsetIndexLocation())
		if assert.Equal(t, c.version == "2.0.0", chunk.GeoStatistics() != nil) && c.version == "2.0.0" {
			assert.Equal(t, []float64{1, 5}, []float64{chunk.GeoStatistics().XMin(), chunk.GeoStatistics().YMax()})
		}
	}
}

func TestWhatNoNativeLayoutHoldsStaysWKBWithANotice(t *testing.T) {
	for format, texts := range map[Format][]string{
		Parquet:   {"POINT (1 2)", "LINESTRING (0 0, 1 1)"},
		ArrowFile: {"GEOMETRYCOLLECTION (GEOMETRYCOLLECTION (POINT (1 2)))"},
	} {
		var notices []string
		options := WriterOptions{Format: format, Native: true, Warn: func(m string) { notices = append(notices, m) }}
		description, err := describe(store(t, t.TempDir(), shapeFields, numbered(parse(t, texts...), nil), options))
		require.NoError(t, err)
		assert.Contains(t, strings.ToLower(description.Columns[1].Encoding), "wkb")
		require.Len(t, notices, 1)
		assert.Contains(t, notices[0], "column g stays WKB")
	}
}

func TestDerivedColumnsTakeFreeNames(t *testing.T) {
	batch := numbered(parse(t, "POINT (1 2)", "MULTIPOINT ((3 4))"), nil)
	batch.Columns = append(batch.Columns, batch.Columns[0], batch.Columns[0])
	fields := append(slices.Clone(shapeFields),
		types.Field{Name: "BBOX", Type: types.Bigint}, types.Field{Name: "g_kind", Type: types.Bigint})
	assert.Equal(t, rowsOf(batch), load(t, store(t, t.TempDir(), fields, batch, WriterOptions{Native: true})).rows)
	assert.Equal(t, "{xmin=1.0, ymin=2.0, xmax=1.0, ymax=2.0}",
		load(t, store(t, t.TempDir(), fields, batch, WriterOptions{})).values("g_bbox")[0])
}

// collector is a sink that keeps its rows as text.
type collector struct{ rows [][]string }

func (c *collector) Write(batch types.Batch) error {
	c.rows = append(c.rows, rowsOf(batch)...)
	return nil
}

func (c *collector) Finish() error { return nil }

func TestRowsThatWaitOnDiskComeOutAsFromMemory(t *testing.T) {
	ctx := t.Context()
	rapid.Check(t, func(t *rapid.T) {
		batch, options := drawShapes(t, 40), WriterOptions{Sort: rapid.Bool().Draw(t, "sort"), Context: ctx, Stats: new(table.Stats)}
		written := func(budget int64) [][]string {
			var out collector
			sink := newDeferredWriter(shapeFields, options, budget, func([]types.Field) table.Sink { return &out })
			for start := 0; start < batch.Rows; start += 3 {
				require.NoError(t, sink.Write(batch.Slice(start, min(start+3, batch.Rows))))
			}
			require.NoError(t, sink.Finish())
			return out.rows
		}
		require.Equal(t, written(heldBytes), written(rapid.Int64Range(200, 4000).Draw(t, "budget")))
		require.EqualValues(t, 2*batch.Rows, options.Stats.RowsHeld.Load())
		require.EqualValues(t, 2*batch.Rows, options.Stats.RowsWritten.Load())
	})
}

// smallDisk takes so many bytes.
type smallDisk struct{ free int }

func (d *smallDisk) Write(p []byte) (int, error) {
	d.free -= len(p)
	if d.free < 0 {
		return 0, syscall.ENOSPC
	}
	return len(p), nil
}

func TestADiskThatFillsAtAnyPointIsAnError(t *testing.T) {
	batch := numbered(parse(t, "POINT (1 2)", "POINT (3 4)", "POINT (5 6)"), nil)
	for _, options := range everyWay {
		options.RowGroupRows = 2
		write := func(w io.Writer) error {
			sink, err := NewWriter(w, shapeFields, options)
			require.NoError(t, err)
			if err := sink.Write(batch); err != nil {
				return err
			}
			return sink.Finish()
		}
		var whole bytes.Buffer
		require.NoError(t, write(&whole))
		for free := whole.Len() - 1; free >= 0; free -= 53 {
			require.ErrorContains(t, write(&smallDisk{free}), "no space left", "%+v, %d of %d bytes", options, free, whole.Len())
		}
		require.ErrorContains(t, write(&smallDisk{0}), "no space left")
	}
}

func TestBadOptionsAreRefused(t *testing.T) {
	for message, options := range map[string]WriterOptions{
		`not "3"`:                    {Version: "3"},
		"2.0 has no native encoding": {Version: "2.0", Native: true},
		"cannot have -1 rows":        {RowGroupRows: -1},
	} {
		_, err := NewWriter(io.Discard, shapeFields, options)
		assert.ErrorContains(t, err, message)
	}
}

func TestAFileOfNoRowsHasValidMetadata(t *testing.T) {
	source, err := Open(store(t, t.TempDir(), shapeFields, numbered(nil, nil), WriterOptions{Version: "1.0"}), nil)
	require.NoError(t, err)
	var geo struct{ Columns map[string]json.RawMessage }
	require.NoError(t, json.Unmarshal([]byte(*source.(*parquetFile).footer.KeyValueMetadata().FindValue(geoKey)), &geo))
	assert.JSONEq(t, `{"encoding":"WKB","geometry_types":[],"crs":null}`, string(geo.Columns["g"]))
}

// cancelling ends a context at the first write past a file's header, and counts the writes after that.
type cancelling struct {
	cancel      context.CancelFunc
	bytes, late int
}

func (c *cancelling) Write(p []byte) (int, error) {
	const header = 64
	if c.bytes > header {
		c.late++
	}
	c.bytes += len(p)
	if c.bytes > header {
		c.cancel()
	}
	return len(p), nil
}

func TestWritingStopsWithinAColumnWhenCancelled(t *testing.T) {
	shapes := make([]types.Geometry, 20_000)
	for i := range shapes {
		shapes[i] = types.PointAt([]float64{float64(i), float64(i % 97)})
	}
	for _, options := range everyWay {
		ctx, cancel := context.WithCancel(t.Context())
		out := &cancelling{cancel: cancel}
		options.Context = ctx
		sink, err := NewWriter(out, shapeFields, options)
		require.NoError(t, err)
		if err = sink.Write(numbered(shapes, nil)); err == nil {
			err = sink.Finish()
		}
		assert.ErrorIs(t, err, types.UserCanceled, "%+v", options)
		assert.Zero(t, out.late)
	}
}
