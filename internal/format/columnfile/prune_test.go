package columnfile

import (
	"encoding/json"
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
		"an extent of NaN":             {`"bbox":[NaN,NaN,NaN,NaN]`, small, small},
		"an infinite extent":           {`"bbox":[Infinity,Infinity,-Infinity,-Infinity]`, small, small},
		"an extent past doubles":       {`"bbox":[1e999,0,1e999,0]`, small, small},
		"an extent that is no list":    {`"bbox":{"xmin":9}`, small, small},
		"an extent of three":           {`"bbox":[9,9,9]`, small, small},
		"a covering that is no object": {`"covering":["b"]`, small, small},
		"a covering of names":          {`"covering":{"bbox":{"xmin":"b.xmin"}}`, small, small},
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

func TestBoxesThatWrapAmongOthersLoseNoRow(t *testing.T) {
	const geo = `{"columns":{"g":{"encoding":"WKB",` +
		`"covering":{"bbox":{"xmin":["b","xmin"],"ymin":["b","ymin"],"xmax":["b","xmax"],"ymax":["b","ymax"]}}}}}`
	folder, longitude := t.TempDir(), rapid.Map(rapid.IntRange(-18, 18), func(n int) float64 { return 10 * float64(n) })
	rapid.Check(t, func(t *rapid.T) {
		var arena types.Arena
		var shapes []types.Geometry
		var boxes []string
		west, east, wraps := 180.0, -180.0, false
		for range rapid.IntRange(1, 12).Draw(t, "rows") {
			from, to := longitude.Draw(t, "from"), longitude.Draw(t, "to")
			if from-to < 45 || rapid.IntRange(0, 3).Draw(t, "plain") > 0 {
				from, to = min(from, to), max(from, to)
			}
			west, east, wraps = min(west, from), max(east, to), wraps || from > to
			xy := []float64{from, 0, to, 0}
			if from > to {
				xy = append(xy, 180, 0, -180, 0)
			}
			shapes = append(shapes, arena.MultiPoint(xy))
			boxes = append(boxes, fmt.Sprintf(`{"b":{"xmin":%g,"ymin":0,"xmax":%g,"ymax":0}}`, from, to))
		}
		batch, side := numbered(shapes, nil), rapid.SampledFrom([]arrow.DataType{arrow.PrimitiveTypes.Float32, arrow.PrimitiveTypes.Float64}).Draw(t, "side")
		var sides []arrow.Field
		for _, name := range boxSides {
			sides = append(sides, arrow.Field{Name: name, Type: side})
		}
		covering := recordOf(t, "["+strings.Join(boxes, ",")+"]", arrow.Field{Name: "b", Type: arrow.StructOf(sides...)})
		record, err := serde.NewArrowWriter(shapeFields, serde.GeoArrowWKB, nil).Write(batch, nil)
		require.NoError(t, err)
		record = array.NewRecordBatch(arrow.NewSchema(append(record.Schema().Fields(), covering.Schema().Field(0)), nil),
			append(record.Columns(), covering.Column(0)), record.NumRows())
		path := storeForeign(t, folder, record, geo, parquet.WithPageIndexEnabled(true), parquet.WithDataPageSize(1), parquet.WithDictionaryDefault(false),
			parquet.WithBatchSize(rapid.Int64Range(1, 6).Draw(t, "page")), parquet.WithMaxRowGroupLength(rapid.Int64Range(1, 12).Draw(t, "group")))
		for x := -175.0; x < 180; x += 50 {
			if read := checkBoxFilter(t, path, batch, types.Box{XMin: x, XMax: x}); !wraps && (x < west || x > east) {
				require.Zero(t, read, "boxes that do not wrap still prune")
			}
		}
	})
}

func TestNestedColumnsKeepTheirRowsWhenPagesAreSkipped(t *testing.T) {
	number, text := arrow.PrimitiveTypes.Int32, arrow.BinaryTypes.String
	field := func(name string, t arrow.DataType) arrow.Field {
		return arrow.Field{Name: name, Type: t, Nullable: true}
	}
	fields := []arrow.Field{
		field("id", number), field("p", arrow.StructOf(field("x", arrow.PrimitiveTypes.Float64), field("y", arrow.PrimitiveTypes.Float64))),
		field("list", arrow.ListOf(number)), field("lists", arrow.ListOf(arrow.ListOf(text))), field("map", arrow.MapOf(text, number)),
		field("row", arrow.StructOf(field("flag", arrow.FixedWidthTypes.Boolean), field("list", arrow.ListOf(number)), field("text", text))),
	}
	folder, skipped := t.TempDir(), 0
	rapid.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		orNull := func(value any) any { return []any{nil, value, value, value}[random.IntN(4)] }
		word := func() any { return orNull(strings.Repeat("w", random.IntN(30))) }
		small := func() any { return orNull(random.IntN(99)) }
		listOf := func(element func() any) any {
			list := make([]any, random.IntN(5))
			for i := range list {
				list[i] = element()
			}
			return orNull(list)
		}
		rows := make([]map[string]any, 80)
		for i := range rows {
			rows[i] = map[string]any{
				"id": i, "p": map[string]int{"x": i / 7 % 3, "y": 0}, "list": listOf(small), "lists": listOf(func() any { return listOf(word) }),
				"map": listOf(func() any { return map[string]any{"key": fmt.Sprint(random.Uint64()), "value": small()} }),
				"row": orNull(map[string]any{"flag": orNull(i%3 == 0), "list": listOf(small), "text": word()}),
			}
		}
		encoded, err := json.Marshal(rows)
		require.NoError(t, err)
		path := storeForeign(t, folder, recordOf(t, string(encoded), fields...), `{"columns":{"p":{"encoding":"point"}}}`,
			parquet.WithPageIndexEnabled(true), parquet.WithBatchSize(rapid.Int64Range(1, 8).Draw(t, "step")),
			parquet.WithDataPageSize(rapid.Int64Range(1, 100).Draw(t, "page")), parquet.WithDictionaryDefault(rapid.Bool().Draw(t, "dictionary")),
			parquet.WithDictionaryFor("p.x", false), parquet.WithDataPageVersion(rapid.SampledFrom(pageVersions).Draw(t, "version")))
		all := load(t, path).rows
		source, err := Open(path, nil)
		require.NoError(t, err)
		x := float64(rapid.IntRange(0, 2).Draw(t, "x"))
		read, err := scanRows(source, table.Request{BoxFilters: []types.BoxFilter{{Field: 1, Box: types.Box{XMin: x, XMax: x}}}})
		require.NoError(t, err)
		for _, row := range read {
			id, _ := strconv.Atoi(row[0])
			require.Equal(t, all[id], row)
		}
		skipped += len(all) - len(read)
	})
	assert.Positive(t, skipped)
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
	cutter := newPageBreaker(pageSize{rows: 10, vertices: 100, bytes: 1 << 20})
	for range 2 {
		cutter.add(types.NewColumn(types.GeometryType, points, nil), 0)
		assert.Equal(t, []int{13, 30, 41}, cutter.endGroup())
	}
}
