package functions_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	gogeos "github.com/twpayne/go-geos"
	"pgregory.net/rapid"

	"github.com/rhumb-geo/rhumb/functions"
	"github.com/rhumb-geo/rhumb/internal/base/orientation"
	"github.com/rhumb-geo/rhumb/internal/dev/geomtest"
	"github.com/rhumb-geo/rhumb/internal/format/render"
	"github.com/rhumb-geo/rhumb/internal/host"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

// ofGeometry returns a function that evaluates an expression for each of some values of g.
func ofGeometry(tb testing.TB, expression string) func(require.TestingT, ...types.Geometry) *types.Column {
	expr, err := host.BindExpression(expression, functions.Registry(), []types.Field{{Name: "g", Type: types.GeometryType}})
	require.NoError(tb, err)
	evaluator := registry.NewEvaluator(expr)
	tb.Cleanup(func() { require.NoError(tb, evaluator.Close()) })
	return func(t require.TestingT, g ...types.Geometry) *types.Column {
		batch := types.Batch{Columns: []*types.Column{types.ColumnOf(g...)}, Rows: len(g)}
		columns, err := evaluator.Evaluate(tb.Context(), batch, types.AllRows(len(g)))
		require.NoError(t, err)
		require.Empty(t, evaluator.Failures())
		return columns[0]
	}
}

// againstGEOS runs a check on generated geometries of some kinds, each with its copy in GEOS.
func againstGEOS(t *testing.T, check func(*rapid.T, types.Geometry, *gogeos.Geom), kinds ...types.Kind) {
	context := gogeos.NewContext()
	rapid.Check(t, func(t *rapid.T) {
		g := geomtest.OfKinds(geomtest.Grid(), kinds...).Draw(t, "geometry")
		oracle, err := context.NewGeomFromWKB(serde.AppendExactWKB(nil, new(types.Arena).Oriented(g)))
		require.NoError(t, err)
		check(t, g, oracle)
	})
}

func requireSamePoint(t *rapid.T, want *gogeos.Geom, got *types.Column) {
	require.InDeltaSlice(t, []float64{want.X(), want.Y()}, types.At[types.Geometry](got, 0).XY(), 1e-9)
}

var kindsButCollection = []types.Kind{
	types.Point, types.MultiPoint, types.LineString, types.MultiLineString, types.Polygon, types.MultiPolygon,
}

func TestAreaAgreesWithGEOS(t *testing.T) {
	area := ofGeometry(t, "ST_Area(g)")
	againstGEOS(t, func(t *rapid.T, g types.Geometry, oracle *gogeos.Geom) {
		require.InDelta(t, oracle.Area(), types.At[float64](area(t, g), 0), 1e-9)
	}, types.LineString, types.Polygon, types.MultiPolygon, types.GeometryCollection)
}

func TestCentroidAgreesWithGEOS(t *testing.T) {
	centroid := ofGeometry(t, "ST_Centroid(g)")
	againstGEOS(t, func(t *rapid.T, g types.Geometry, oracle *gogeos.Geom) {
		if got := centroid(t, g); g.IsEmpty() {
			require.True(t, got.IsNull(0))
		} else {
			requireSamePoint(t, oracle.Centroid(), got)
		}
	}, kindsButCollection...)
}

func TestBoundaryAgreesWithGEOS(t *testing.T) {
	boundary := ofGeometry(t, "ST_Boundary(g)")
	againstGEOS(t, func(t *rapid.T, g types.Geometry, oracle *gogeos.Geom) {
		want, err := serde.ReadWKB(new(types.Arena), oracle.Boundary().ToWKB())
		require.NoError(t, err)
		require.Equal(t, serde.AppendWKT(nil, want), serde.AppendWKT(nil, types.At[types.Geometry](boundary(t, g), 0)))
	}, kindsButCollection...)
}

func TestLinearMeasuresAgreeWithGEOS(t *testing.T) {
	length, locate := ofGeometry(t, "ST_Length(g)"), ofGeometry(t, "line_locate_point(g, ST_Point(3.25, 4.6))")
	interpolate := ofGeometry(t, "line_interpolate_point(g, 0.3)")
	againstGEOS(t, func(t *rapid.T, g types.Geometry, oracle *gogeos.Geom) {
		require.InDelta(t, oracle.Length(), types.At[float64](length(t, g), 0), 1e-9)
		if oracle.Length() == 0 || g.Kind() != types.LineString {
			return
		}
		// Segments that overlap are equally near, so compare where the two fractions lead.
		point := gogeos.NewPointFromXY(3.25, 4.6)
		located := oracle.InterpolateNormalized(types.At[float64](locate(t, g), 0))
		require.InDelta(t, oracle.Distance(point), located.Distance(point), 1e-9)
		requireSamePoint(t, oracle.InterpolateNormalized(0.3), interpolate(t, g))
	}, types.LineString, types.MultiLineString)
}

func TestMeasuresHaveTheSameDigitsInEitherWinding(t *testing.T) {
	for _, expression := range []string{"ST_Area(g)", "ST_Centroid(g)", "ST_Boundary(g)", "try(ST_InteriorRings(g))"} {
		evaluate := ofGeometry(t, expression)
		rapid.Check(t, func(t *rapid.T) {
			g := geomtest.OfKinds(geomtest.Tenths(), types.Polygon, types.MultiPolygon).Draw(t, "geometry")
			turned := new(types.Arena).Clone(g)
			for i := range turned.NumPaths() {
				orientation.Reverse(turned.Path(i))
			}
			results := evaluate(t, g, turned)
			require.Equal(t, render.AppendText(nil, results, 0), render.AppendText(nil, results, 1), expression)
		})
	}
}

func TestAccessorsOnOddGeometries(t *testing.T) {
	for _, c := range []struct{ expression, wkt, want string }{
		{"ST_Boundary(g)", "MULTILINESTRING ((5 5, 1 1), (1 1, 0 7), (1 1, 0 3))", "MULTIPOINT ((0 3), (0 7), (1 1), (5 5))"},
		{"ST_Boundary(g)", "LINESTRING (NaN 5, 1 1)", "MULTIPOINT ((1 1))"},
		{"ST_IsClosed(g)", "MULTILINESTRING (EMPTY, (0 0, 1 1, 0 0))", "false"},
		{"ST_NumGeometries(g)", "MULTILINESTRING (EMPTY)", "0"},
		{"ST_Points(g)", "GEOMETRYCOLLECTION (MULTIPOINT EMPTY, POINT EMPTY, POINT (1 2))", "[POINT EMPTY, POINT (1 2)]"},
		{"ST_NumPoints(ST_Envelope(g))", "POINT (1 2)", "4"},
		{"ST_Centroid(ST_Envelope(g))", "LINESTRING (2 2, 4 2)", "POINT (3 2)"},
		{"ST_Centroid(g)", "LINESTRING (2 2, 2 2)", "POINT (2 2)"},
		{"expand_envelope(g, infinity())", "POINT (1 2)", "POLYGON EMPTY"},
		{"line_locate_point(g, ST_Point(5, 5.5))", "MULTILINESTRING ((0 0, 1 0), (5 5, 5 6))", "0.75"},
		{"line_locate_point(g, ST_Point(1, 1))", "LINESTRING (2 2, 2 2)", "NaN"},
		{"ST_XMax(g)", "LINESTRING (-1e39 0, 1 1)", "1.0"},
	} {
		g, err := serde.ReadWKT(new(types.Arena), c.wkt)
		require.NoError(t, err)
		assert.Equal(t, c.want, string(render.AppendText(nil, ofGeometry(t, c.expression)(t, g), 0)), c)
	}
}

func TestAccessorsAllocateNothingForARow(t *testing.T) {
	points := make([]types.Geometry, 1000)
	for i := range points {
		points[i] = types.PointAt([]float64{float64(i), 0.5})
	}
	for _, expression := range []string{
		"ST_X(ST_Point(ST_Y(g), 1))", "ST_Points(ST_Envelope(g))", "ST_GeomFromBinary(ST_AsBinary(g))",
	} {
		evaluate := ofGeometry(t, expression)
		assert.Less(t, testing.AllocsPerRun(20, func() { evaluate(t, points...) }), 50.0, expression)
	}
}

func BenchmarkPointAccessors(b *testing.B) {
	points := make([]types.Geometry, 4096)
	for i := range points {
		points[i] = types.PointAt([]float64{float64(i), 0.5})
	}
	for _, expression := range []string{"ST_X(g)", "ST_Point(ST_X(g), ST_Y(g))"} {
		b.Run(fmt.Sprintf("%s/%d", expression, len(points)), func(b *testing.B) {
			evaluate := ofGeometry(b, expression)
			for b.Loop() {
				evaluate(b, points...)
			}
		})
	}
}
