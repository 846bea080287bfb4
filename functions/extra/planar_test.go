package extra_test

import (
	"encoding/hex"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rhumb-geo/rhumb/conformance"
	"github.com/rhumb-geo/rhumb/functions/extra"
	"github.com/rhumb-geo/rhumb/internal/base/limit"
	"github.com/rhumb-geo/rhumb/internal/dev/geomtest"
	"github.com/rhumb-geo/rhumb/internal/host/listing"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

func outcome(t *testing.T, sql string) string {
	t.Helper()
	return outcomeOf(t, withAdditions, conformance.Options{}, sql)
}

func TestEachAdditionIsListedWithItsOriginAndATrueExample(t *testing.T) {
	entries := listing.Entries(withAdditions, func(f *registry.Function) bool { return f.Origin == registry.Rhumb })
	// A replacement widens one of Presto's functions, and keeps its origin.
	require.Len(t, entries, len(slices.DeleteFunc(extra.Functions(), func(f registry.Function) bool { return f.Replaces })))
	listing.Evaluate(t.Context(), withAdditions, entries)
	for _, entry := range entries {
		assert.Equal(t, entry.Function.Result, entry.Result, entry.Example)
		assert.NotEmpty(t, entry.Description, entry.Name)
		assert.Len(t, entry.Parameters, len(entry.Arguments), entry.Name)
	}
}

func TestPlanarPredicatesAreJoinConditions(t *testing.T) {
	const tables = " FROM (SELECT ST_Envelope(ST_MakeLine(ARRAY[ST_Point(0, 0), ST_Point(n, n)])) AS a FROM (VALUES 1, 2) AS t(n)) AS l, " +
		"(SELECT ST_Point(n, 1) AS b FROM (VALUES 1, 2, 3, 9) AS t(n)) AS r WHERE "
	for condition, want := range map[string]string{
		"ST_Covers(a, b)": "[[3]]", "ST_CoveredBy(b, a)": "[[3]]", "ST_CoveredBy(a, b)": "[[0]]", "ST_DWithin(a, b, 1)": "[[5]]",
	} {
		sql := "SELECT count(*)" + tables + condition
		assert.Equal(t, want, outcome(t, sql), condition)
		assert.Contains(t, outcome(t, "EXPLAIN "+sql), "spatial join", condition)
	}
}

// These are where PostGIS has no such value, or rhumb chooses otherwise.
func TestPlanarEdgeCases(t *testing.T) {
	for expression, want := range map[string]string{
		"ST_MakeLine(ARRAY[ST_Point(1, 2)])":                                                                                    `[["LINESTRING EMPTY"]]`,
		"ST_MakeLine(CAST(ARRAY[] AS array(Geometry)))":                                                                         "[[null]]",
		"ST_Collect(CAST(ARRAY[NULL] AS array(Geometry)))":                                                                      "[[null]]",
		"ST_Polygonize(CAST(ARRAY[NULL] AS array(Geometry)))":                                                                   "[[null]]",
		"ST_Collect(ARRAY[ST_Point(nan(), 0), ST_Point(1, 2)])":                                                                 `[["MULTIPOINT ((1 2))"]]`,
		"geometry_collect_agg(g) FROM (VALUES CAST(NULL AS Geometry)) AS t(g)":                                                  "[[null]]",
		"ST_Multi(ST_Envelope(ST_LineFromText('LINESTRING (0 0, 1 1)')))":                                                       `[["MULTIPOLYGON (((0 0, 0 1, 1 1, 1 0, 0 0)))"]]`,
		"ST_DWithin(ST_Point(0, 0), ST_Point(0, 0), nan())":                                                                     "[[false]]",
		"ST_AsEWKT(ST_GeometryFromText('MULTIPOINT (1 2)'), -1)":                                                                `[["MULTIPOINT ((1 2))"]]`,
		"ST_GeomFromBinary(ST_AsEWKB(ST_Point(1, 2), 4326))":                                                                    `[["POINT (1 2)"]]`,
		"ST_ReducePrecision(ST_Point(1, 2), -1)":                                                                                "the grid size is -1",
		"cardinality(ST_Subdivide(ST_GeometryFromText('MULTIPOINT (0.3 1,0.3 1,0.3 1,0.3 1,0.3 1,0.30000000000000004 1)'), 5))": "[[2]]",
		"ST_GeoHash(ST_Point(1, 2), 101)":                                                                                       "limit of 100",
		"to_geojson_geometry(ST_Point(infinity(), 0))":                                                                          "GeoJSON cannot hold",
		"ST_HausdorffDistance(ST_Point(0, 0), ST_Buffer(ST_Point(0, 0), 1), 1e-12)":                                             "raise the fraction",
		"ST_Subdivide(ST_GeometryFromText('MULTIPOINT (1 1,1 1,1 1,1 1,1 1,1 1)'), 5)":                                          `[[["POINT (1 1)"]]]`,
	} {
		assert.Contains(t, outcome(t, "SELECT "+expression), want, expression)
	}
	deep := strings.Repeat("GEOMETRYCOLLECTION (", limit.Nesting) + "POINT (1 2)" + strings.Repeat(")", limit.Nesting)
	assert.Contains(t, outcome(t, "SELECT ST_Collect(ARRAY[ST_GeometryFromText('"+deep+"')])"), "more than 100 deep")
}

func TestCollectingInStagesKeepsEachMembersKind(t *testing.T) {
	function, err := withAdditions.Resolve("geometry_collect_agg", types.GeometryType)
	require.NoError(t, err)
	rapid.Check(t, func(t *rapid.T) {
		var env registry.Env
		defer env.Close()
		shapes, group := rapid.SliceOfN(geomtest.Any(geomtest.Grid()), 1, 3).Draw(t, "shapes"), []int32{0}
		final := registry.NewAggregation(function)
		final.Grow(1)
		for _, g := range shapes {
			partial := registry.NewAggregation(function)
			partial.Grow(1)
			require.NoError(t, partial.Add(t.Context(), &env, group, []*types.Column{types.ColumnOf(g)}, group))
			state, err := partial.Partial(t.Context(), &env, group)
			require.NoError(t, err)
			sent, err := serde.ReadPresto(new(types.Arena), serde.AppendPresto(nil, types.At[types.Geometry](state, 0)))
			require.NoError(t, err)
			require.NoError(t, final.Merge(t.Context(), &env, group, types.ColumnOf(sent), group))
		}
		got, err := final.Final(t.Context(), &env, group)
		require.NoError(t, err)
		want, err := call(t, "ST_Collect", types.ColumnOf(types.ListOf(shapes)))
		require.NoError(t, err)
		text := func(c *types.Column) string { return string(serde.AppendWKT(nil, types.At[types.Geometry](c, 0))) }
		require.Equal(t, text(want), text(got))
	})
}

func measureOf(t *rapid.T, name string, g types.Geometry) float64 {
	result, err := call(t, name, types.ColumnOf(g))
	require.NoError(t, err)
	return types.At[float64](result, 0)
}

func TestSubdividedPiecesAreSmallAndAddUp(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		ordinate := rapid.SampledFrom([]*rapid.Generator[float64]{geomtest.Grid(), geomtest.Tenths()}).Draw(t, "ordinate")
		valid, err := call(t, "ST_MakeValid", types.ColumnOf(geomtest.OfKinds(ordinate, types.Polygon, types.MultiPolygon).Draw(t, "g")))
		require.NoError(t, err)
		most := rapid.Int64Range(5, 8).Draw(t, "most")
		result, err := call(t, "ST_Subdivide", valid, types.ColumnOf(most))
		require.NoError(t, err)
		pieces, area := types.At[types.List[types.Geometry]](result, 0), 0.0
		for i := range pieces.Len() {
			piece, _ := pieces.At(i)
			require.LessOrEqual(t, piece.NumVertices(), int(most))
			area += measureOf(t, "ST_Area", piece)
		}
		require.InDelta(t, measureOf(t, "ST_Area", types.At[types.Geometry](valid, 0)), area, 1e-9)
	})
}

func TestTheBoundingCircleIsTheSmallestOfAllCandidates(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := 2 * rapid.IntRange(1, 9).Draw(t, "n")
		xy := rapid.SliceOfN(geomtest.Tenths(), n, n).Draw(t, "xy")
		// With one segment to a quarter, the result is a square whose side is the diameter.
		square, err := call(t, "ST_MinimumBoundingCircle", types.ColumnOf(new(types.Arena).MultiPoint(xy)), types.ColumnOf[int64](1))
		require.NoError(t, err)
		radius := math.Sqrt(measureOf(t, "ST_Area", types.At[types.Geometry](square, 0))) / 2
		require.InDelta(t, leastRadius(slices.Collect(slices.Chunk(xy, 2))), radius, 1e-9)
	})
}

// leastRadius tries the middle of each two points and the circumcentre of each three.
func leastRadius(points [][]float64) float64 {
	least := math.Inf(1)
	try := func(x, y float64) {
		radius := 0.0
		for _, p := range points {
			radius = max(radius, math.Hypot(p[0]-x, p[1]-y))
		}
		if radius < least {
			least = radius
		}
	}
	for _, a := range points {
		for _, b := range points {
			try((a[0]+b[0])/2, (a[1]+b[1])/2)
			for _, c := range points {
				aa, bb, cc := a[0]*a[0]+a[1]*a[1], b[0]*b[0]+b[1]*b[1], c[0]*c[0]+c[1]*c[1]
				d := 2 * (a[0]*(b[1]-c[1]) + b[0]*(c[1]-a[1]) + c[0]*(a[1]-b[1]))
				try((aa*(b[1]-c[1])+bb*(c[1]-a[1])+cc*(a[1]-b[1]))/d, (aa*(c[0]-b[0])+bb*(a[0]-c[0])+cc*(b[0]-a[0]))/d)
			}
		}
	}
	return least
}

func TestHadoopShapes(t *testing.T) {
	const (
		point    = "01000000" + "000000000000F03F" + "0000000000000040"
		noNumber = "FFFFFFFFFFFFEFFF"
		line     = "LINESTRING (0 0, 3 4)"
		lines    = "MULTILINESTRING ((0 0, 3 4), (5 5, 6 6))"
		rings    = "((0 0, 0 9, 9 0, 0 0), (1 1, 2 1, 1 2, 1 1))"
	)
	// After its tag, Presto's serialized form of these kinds is a shapefile record.
	record := func(wkt string) string {
		g, err := serde.ReadWKT(new(types.Arena), wkt)
		require.NoError(t, err)
		return hex.EncodeToString(serde.AppendPresto(nil, g)[1:])
	}
	for _, c := range []struct {
		ogcType      int
		record, want string
	}{
		{1, point, `"POINT (1 2)"`},
		{0, point, `"POINT (1 2)"`},
		{1, "0B" + point[2:] + noNumber + noNumber, `"POINT (1 2)"`},
		{1, "01000000" + noNumber + noNumber, `"POINT EMPTY"`},
		{4, record("MULTIPOINT (1 2)"), `"MULTIPOINT ((1 2))"`},
		{2, record(line), `"` + line},
		{0, record(line), `"` + line},
		{5, record(line), `"MULTILINESTRING ((0 0, 3 4))"`},
		{0, record(lines), lines},
		{3, record("POLYGON " + rings), `"POLYGON ` + rings},
		{6, record("POLYGON " + rings), `"MULTIPOLYGON (` + rings},
		{2, record("LINESTRING EMPTY"), `"LINESTRING EMPTY"`},
		{6, record("POLYGON EMPTY"), `"MULTIPOLYGON EMPTY"`},
		{0, "00000000", "[[null]]"},
		{1, "01", "too few"},
		{1, point[:30], "too few"},
		{2, record(line)[:100], "INVALID_FUNCTION_ARGUMENT"},
		{7, point, "not 7"},
		{5, point, "not that of a MultiLineString"},
		{1, record("MULTIPOINT (1 2)"), "not that of a Point"},
		{0, "1F000000", "shape type 31"},
	} {
		sql := fmt.Sprintf("SELECT geometry_from_hadoop_shape(from_hex('000010E6%02X%s'))", c.ogcType, c.record)
		assert.Contains(t, outcome(t, sql), c.want, sql)
	}
}

func TestAConcaveHullReachesEveryVertexThoughMostAreNearlyInLine(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		xy := rapid.SliceOfN(geomtest.Grid(), 2, 2).Draw(t, "apart")
		for _, x := range rapid.SliceOfN(geomtest.Grid(), 5, 15).Draw(t, "x") {
			xy = append(xy, x, 0.3*x+0.1)
		}
		points, ratio := new(types.Arena).MultiPoint(xy), rapid.SampledFrom([]float64{0, 0.3, 0.7, 1}).Draw(t, "ratio")
		hull, err := call(t, "ST_ConcaveHull", types.ColumnOf(points), types.ColumnOf(ratio))
		require.NoError(t, err)
		for vertex := range slices.Chunk(xy, 2) {
			near, err := call(t, "ST_DWithin", hull, types.ColumnOf(types.PointAt(vertex)), types.ColumnOf(1e-7))
			require.NoError(t, err)
			require.True(t, types.At[bool](near, 0), "%v of %s", vertex, serde.AppendExactWKT(nil, points))
		}
	})
}

// GEOS 3.14.1 crashes on these when asked for a hull without holes.
func TestAConcaveHullSurvivesATangledTriangulation(t *testing.T) {
	for _, wkt := range []string{
		"LINESTRING (4e-323 5e-324, 0.5 4.4e-323, 6e-323 5.4e-323, 4e-323 5e-323, 0 5e-323, 2e-323 4e-323)",
		"MULTILINESTRING ((6e-323 1e-323, 5.4e-323 1.5e-323, 1.5e-323 1e-323), (3e-323 0.5, 0.5 2.5e-323, 2e-323 0, 5e-323 0.5))",
	} {
		assert.Equal(t, "[[0.5,0.5]]", outcome(t, "SELECT ST_XMax(ST_ConcaveHull(g, 0)), ST_XMax(ST_ConcaveHull(g, 0.5)) "+
			"FROM (VALUES ST_GeometryFromText('"+wkt+"')) AS t(g)"))
	}
}

// GEOS 3.14.1 gives an invalid hull for the first, and fails on the second.
func TestAConcaveHullOfPartsThatTouchIsValidAndHoldsThem(t *testing.T) {
	for _, wkt := range []string{
		"MULTIPOLYGON (((0 7, 4 7, 0 8, 8 4, 0 7)), ((3 0, 6 8, 6 2, 1 1, 3 0)))",
		"POLYGON ((2 0.7, 0.3 3, 12 3.6999999999999997, 6 1.9, 1 0.4, 5 1.6, 8 2.5, 11 3.4, 9 2.8, 0 0.1, 4 1.3, 2 0.7))",
	} {
		assert.Equal(t, "[[true,true],[true,true]]", outcome(t, "SELECT ST_IsValid(hull), ST_Area(ST_Difference(g, hull)) < 1e-9 "+
			"FROM (SELECT g, ST_ConcaveHull(g, ratio) AS hull FROM (VALUES ST_GeometryFromText('"+wkt+"')) AS t(g), "+
			"(VALUES 0.3, 1.0) AS r(ratio)) AS hulls"), wkt)
	}
}

func TestLongRunsOfOneVertexSurviveGEOS(t *testing.T) {
	line := "ST_GeometryFromText('LINESTRING (" + strings.Repeat("0 0, ", 40) + "1 1)')"
	assert.Equal(t, "[[41,41]]", outcome(t, "SELECT ST_NumPoints(ST_Normalize("+line+")), ST_NumPoints(ST_MakeValid("+line+"))"))
}
