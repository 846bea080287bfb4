package columnfile

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rhumb-geo/rhumb/internal/dev/geomtest"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

// checkBoxFilter scans a file of numbered shapes through a box filter, and returns the number of rows read.
func checkBoxFilter(t require.TestingT, path string, batch types.Batch, wanted types.Box) int {
	source, err := Open(path, nil)
	require.NoError(t, err)
	rows, err := scanRows(source, table.Request{Columns: []int{0, 1}, BoxFilters: []types.BoxFilter{{Field: 1, Box: wanted}}, Threads: 2})
	require.NoError(t, err)
	read := map[int]bool{}
	for _, row := range rows {
		id, err := strconv.Atoi(row[0])
		require.NoError(t, err)
		if want := rowsOf(batch.Slice(id, id+1))[0]; read[id] || want[1] != row[1] {
			require.Fail(t, "a row is wrong or repeated", "%s where %s was written", row, want)
		}
		read[id] = true
	}
	for row := range int32(batch.Rows) {
		if shapes := batch.Columns[1]; !read[int(row)] && !shapes.IsNull(row) {
			require.False(t, types.At[types.Geometry](shapes, row).Box().Intersects(wanted), "row %d is lost through %v", row, wanted)
		}
	}
	return len(rows)
}

func drawBox(t *rapid.T) types.Box {
	x, y, size := geomtest.Tenths().Draw(t, "x"), geomtest.Tenths().Draw(t, "y"), rapid.SampledFrom([]float64{0, 0.1, 1})
	return types.Box{XMin: x, YMin: y, XMax: x + size.Draw(t, "width"), YMax: y + size.Draw(t, "height")}
}

func TestSkippingRowGroupsLosesNoRow(t *testing.T) {
	folder, skipped := t.TempDir(), 0
	rapid.Check(t, func(t *rapid.T) {
		batch, options := drawShapes(t, 12), rapid.SampledFrom(everyWay[:4]).Draw(t, "options")
		options.RowGroupRows = rapid.IntRange(1, 4).Draw(t, "group")
		path := store(t, folder, shapeFields, batch, options)
		for range 4 {
			skipped += batch.Rows - checkBoxFilter(t, path, batch, drawBox(t))
		}
	})
	assert.Positive(t, skipped)
}

// Other writers end the pages of x and y at different rows, and may write no index or no statistics.
func TestSkippingPagesOfOtherWritersLosesNoRow(t *testing.T) {
	folder, skipped := t.TempDir(), 0
	rapid.Check(t, func(t *rapid.T) {
		kind := types.Kind(rapid.IntRange(0, 5).Draw(t, "kind"))
		shapes := rapid.SliceOfN(geomtest.OfKinds(geomtest.Tenths(), kind), 1, 40).Draw(t, "shapes")
		batch := numbered(shapes, rapid.SliceOfN(rapid.Bool(), len(shapes), len(shapes)).Draw(t, "nulls"))
		fields := []types.Field{shapeFields[0], {Name: "g", Type: types.GeometryType, Kinds: types.KindsOf(kind)}}
		record, err := serde.NewArrowWriter(fields, serde.GeoArrowSeparate, nil).Write(batch, nil)
		require.NoError(t, err)
		often := rapid.SampledFrom([]bool{true, true, true, false})
		path := storeForeign(t, folder, record,
			fmt.Sprintf(`{"version":"1.1.0","columns":{"g":{"encoding":%q}}}`, strings.ToLower(kind.String())),
			parquet.WithBatchSize(rapid.Int64Range(1, 8).Draw(t, "step")),
			parquet.WithDataPageSize(rapid.Int64Range(1, 100).Draw(t, "page")),
			parquet.WithDataPageVersion(rapid.SampledFrom(pageVersions).Draw(t, "version")),
			parquet.WithDictionaryDefault(!often.Draw(t, "plain")), parquet.WithStats(often.Draw(t, "statistics")),
			parquet.WithPageIndexEnabled(often.Draw(t, "index")))
		for range 4 {
			if read := checkBoxFilter(t, path, batch, drawBox(t)); read > 0 {
				skipped += batch.Rows - read
			}
		}
	})
	assert.Positive(t, skipped)
}

func TestASmallBoxReadsLittleOfOneSortedRowGroup(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var arena types.Arena
	points, lines := make([]types.Geometry, 60_000), make([]types.Geometry, 60_000)
	for i := range points {
		x, y := 100*random.Float64(), 100*random.Float64()
		points[i], lines[i] = arena.Point(x, y), arena.LineString([]float64{x, y, x + 0.1, y, x, y + 0.1, x, y + 0.2})
	}
	for _, shapes := range [][]types.Geometry{points, lines} {
		for _, options := range []WriterOptions{{Sort: true}, {Sort: true, Native: true}, {Sort: true, Version: "2.0"}} {
			batch := numbered(shapes, nil)
			read := checkBoxFilter(t, store(t, t.TempDir(), shapeFields, batch, options), batch, types.Box{XMin: 60, YMin: 10, XMax: 61, YMax: 11})
			assert.Less(t, read, len(shapes)/3, "%+v", options)
		}
	}
}

func TestUnsoundStatisticsLoseNoRow(t *testing.T) {
	batch := numbered(parse(t, "MULTIPOINT ((175 0), (-175 0))", "POINT (0.1 0.1)"), nil)
	record, err := serde.NewArrowWriter(shapeFields, serde.GeoArrowWKB, nil).Write(batch, nil)
	require.NoError(t, err)
	schema := arrow.NewSchema(append(record.Schema().Fields(), arrow.Field{Name: "b", Type: coveringType(), Nullable: true}), nil)
	const covering = `"covering":{"bbox":{"xmin":["b","xmin"],"ymin":["b","ymin"],"xmax":["b","xmax"],"ymax":["b","ymax"]}}`
	const sound, small = `{"xmin":-175,"ymin":0,"xmax":175,"ymax":0}`, `{"xmin":0.1,"ymin":0.1,"xmax":0.1,"ymax":0.1}`
	const notANumber = `{"xmin":"NaN","ymin":"NaN","xmax":"NaN","ymax":"NaN"}`
	for name, c := range map[string]struct{ geo, first, second string }{
		"rounded to the nearest float": {covering, sound, small},
		"a box that wraps":             {covering, `{"xmin":175,"ymin":0,"xmax":-175,"ymax":0}`, small},
		"NaN boxes":                    {covering, notANumber, notANumber},
		"a NULL box":                   {covering, "null", small},
		"a covering that is not there": {strings.ReplaceAll(covering, `"b"`, `"gone"`), small, small},
		"an extent that wraps":         {`"bbox":[175,0,0.1,0.1]`, small, small},
		"an extent with nulls":         {`"bbox":[null,null,null,null]`, small, small},
		"an extent with Z":             {`"bbox":[-175,0,-9,175,0.1,-8]`, small, small},
	} {
		boxes, _, err := array.FromJSON(memory.DefaultAllocator, coveringType(), strings.NewReader("["+c.first+","+c.second+"]"))
		require.NoError(t, err)
		whole := array.NewRecordBatch(schema, []arrow.Array{record.Column(0), record.Column(1), boxes}, 2)
		for _, rows := range []int64{1, 2} {
			t.Run(fmt.Sprint(name, ", groups of ", rows), func(t *testing.T) {
				path := storeForeign(t, t.TempDir(), whole, `{"version":"1.1.0","columns":{"g":{"encoding":"WKB",`+c.geo+`}}}`,
					parquet.WithPageIndexEnabled(true), parquet.WithMaxRowGroupLength(rows))
				for _, at := range [][2]float64{{175, 0}, {-175, 0}, {0.1, 0.1}} {
					checkBoxFilter(t, path, batch, types.Box{XMin: at[0], YMin: at[1], XMax: at[0], YMax: at[1]})
				}
			})
		}
	}
}

func TestCoordinatesThatAreNotFiniteLoseNoRow(t *testing.T) {
	var arena types.Arena
	for _, odd := range []float64{math.NaN(), math.Inf(1), math.Inf(-1), math.MaxFloat64, -math.MaxFloat64} {
		batch := numbered([]types.Geometry{
			arena.LineString([]float64{0, 0, odd, odd, 2, 2}), arena.LineString([]float64{odd, 0, 1, 1}),
			arena.LineString([]float64{5, 5, 6, 6}),
		}, nil)
		for _, options := range everyWay[:4] {
			for options.RowGroupRows = 1; options.RowGroupRows <= 3; options.RowGroupRows += 2 {
				path := store(t, t.TempDir(), shapeFields, batch, options)
				for _, x := range []float64{-1e300, 1, 5, 1e300} {
					checkBoxFilter(t, path, batch, types.Box{XMin: x, YMin: 0, XMax: x, YMax: 9})
				}
			}
		}
	}
}

func TestPagesEndWhereRowsJump(t *testing.T) {
	var arena types.Arena
	var points []types.Geometry
	for town, people := range []int{13, 17, 11} {
		for i := range people {
			points = append(points, arena.Point(float64(1000*town+i), 0))
		}
	}
	cutter := newPageBreaker(pageSize{rows: 10, vertices: 100})
	for range 2 {
		cutter.add(types.NewColumn(types.GeometryType, points, nil))
		assert.Equal(t, []int{13, 30, 41}, cutter.endGroup())
	}
}
