package relate

import (
	"context"
	"math"
	"testing"

	"github.com/stretchr/testify/require"
	gogeos "github.com/twpayne/go-geos"
	"pgregory.net/rapid"

	"github.com/rhumb-geo/rhumb/geos"
	"github.com/rhumb-geo/rhumb/internal/dev/geomtest"
	"github.com/rhumb-geo/rhumb/internal/dev/geostest"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

func TestMain(m *testing.M) { geostest.Main(m) }

func newEnv(t *testing.T) *registry.Env {
	env := new(registry.Env)
	t.Cleanup(func() { require.NoError(t, env.Close()) })
	return env
}

// disc returns a polygon with enough vertices to be indexed and prepared, on a grid of halves.
func disc(arena *types.Arena, x, y, radius float64) types.Geometry {
	const vertices = 64
	var xy []float64
	for i := range vertices + 1 {
		sin, cos := math.Sincos(2 * math.Pi * float64(i%vertices) / vertices)
		xy = append(xy, x+math.Round(2*radius*cos)/2, y+math.Round(2*radius*sin)/2)
	}
	return arena.Polygon(xy, []int32{vertices + 1})
}

// inGoGEOS starts from an imported geometry, since that has no empty members for GEOS to crash on.
func inGoGEOS(t *rapid.T, geom geos.Geom) *gogeos.Geom {
	g, err := geom.Export(new(types.Arena))
	require.NoError(t, err)
	converted, err := gogeos.NewGeomFromWKB(serde.AppendExactWKB(nil, g))
	require.NoError(t, err)
	return converted
}

func TestAgreesWithUnpreparedGEOS(t *testing.T) {
	env, oracle := newEnv(t), geostest.Context(t)
	rapid.Check(t, func(t *rapid.T) {
		var arena types.Arena
		shapes := rapid.SliceOfN(geomtest.Any(geomtest.Grid()), 7, 7).Draw(t, "shapes")
		shapes = append(shapes, disc(&arena, geomtest.Grid().Draw(t, "x"), 6, 3+geomtest.Grid().Draw(t, "radius")))
		valid := map[int]geos.Geom{}
		for i, shape := range shapes {
			geom, err := oracle.Import(shape)
			require.NoError(t, err)
			defer geom.Free()
			if ok, _, err := geom.IsValid(); ok && err == nil && !shape.IsEmpty() {
				valid[i] = geom
			}
		}
		for i, aGeom := range valid {
			for j, bGeom := range valid {
				a, b := shapes[i], shapes[j]
				for predicate := range geos.Equals + 1 {
					want, err := aGeom.Holds(predicate, bGeom)
					if err != nil {
						continue // GEOS cannot relate some collections whose polygons overlap
					}
					if got, err := Holds(env, predicate, a, b); err != nil || got != want {
						t.Fatalf("predicate %d of %s and %s: %t, %v", predicate,
							serde.AppendWKT(nil, a), serde.AppendWKT(nil, b), got, err)
					}
				}
				aOracle, bOracle := inGoGEOS(t, aGeom), inGoGEOS(t, bGeom)
				if _, err := aGeom.RelatePattern(bGeom, "*********"); err == nil {
					matches, err := Matches(env, a, b, aOracle.Relate(bOracle))
					require.NoError(t, err)
					require.True(t, matches, "%s and %s", serde.AppendWKT(nil, a), serde.AppendWKT(nil, b))
				}
				got, err := Distance(env, a, b)
				require.NoError(t, err)
				require.InDelta(t, aOracle.Distance(bOracle), got, 1e-12)
			}
		}
	})
}

func TestLinesTouchAndCrossAsInGEOS(t *testing.T) {
	env, oracle := newEnv(t), geostest.Context(t)
	rapid.Check(t, func(t *rapid.T) {
		// On so few places, most shapes share a vertex.
		few := rapid.SampledFrom([]float64{0, 1, 2, 5})
		kinds := geomtest.OfKinds(few, types.LineString, types.LineString, types.MultiLineString, types.Polygon)
		shapes, valid := rapid.SliceOfN(kinds, 20, 20).Draw(t, "shapes"), map[int]geos.Geom{}
		for i, shape := range shapes {
			geom, err := oracle.Import(shape)
			require.NoError(t, err)
			defer geom.Free()
			if ok, _, err := geom.IsValid(); ok && err == nil {
				valid[i] = geom
			}
		}
		for i, a := range valid {
			for j, b := range valid {
				for _, predicate := range []geos.Predicate{geos.Touches, geos.Crosses} {
					want, err := a.Holds(predicate, b)
					require.NoError(t, err)
					if got, err := Holds(env, predicate, shapes[i], shapes[j]); err != nil || got != want {
						t.Fatalf("predicate %d of %s and %s: %t, %v", predicate,
							serde.AppendWKT(nil, shapes[i]), serde.AppendWKT(nil, shapes[j]), got, err)
					}
				}
			}
		}
	})
}

func TestAVertexThatRoundingPutOutsideIsNoOverlapAsInPresto(t *testing.T) {
	env, arena := newEnv(t), new(types.Arena)
	triangle := func(xy ...float64) types.Geometry { return arena.Polygon(append(xy, xy[:2]...), []int32{4}) }
	// From the coast of New Brunswick in Natural Earth. The inner one's second vertex is 2e-16 outside.
	outer := triangle(-66.03962154899995, 45.285142320000034, -66.13597571499992, 45.31264883000006, -66, 46)
	inner := triangle(-66.03962154899995, 45.28514232000016, -66.0972129348522, 45.30158310400164, -66.0972129348522, 45.301597398250195)
	for predicate, want := range map[geos.Predicate]bool{geos.Overlaps: false, geos.Within: true} {
		got, err := Holds(env, predicate, inner, outer)
		require.NoError(t, err)
		require.Equal(t, want, got, "predicate %d", predicate)
	}
}

func TestOverlappingPartsCancelAsInPresto(t *testing.T) {
	env := newEnv(t)
	g, err := serde.ReadWKT(new(types.Arena), "MULTIPOLYGON (((0 0, 4 0, 4 4, 0 4, 0 0)), ((2 2, 6 2, 6 6, 2 6, 2 2)))")
	require.NoError(t, err)
	point := types.PointAt([]float64{3, 3})
	contains, err := Holds(env, geos.Contains, g, point)
	require.NoError(t, err)
	require.False(t, contains)
	distance, err := Distance(env, g, point)
	require.NoError(t, err)
	require.InDelta(t, 1, distance, 0)
}

func TestPointInConstantPolygonAllocatesNothingForARow(t *testing.T) {
	const rows = 4096
	var arena types.Arena
	points := make([]types.Geometry, rows)
	for i := range points {
		points[i] = arena.Point(float64(i%64), float64(i/64))
	}
	call, err := registry.New([]registry.Function{{Name: "contains", Impl: Predicate(geos.Contains)}}).Call("contains",
		registry.Literal(types.ColumnOf(disc(&arena, 32, 32, 30))), registry.Column(0, types.GeometryType))
	require.NoError(t, err)
	evaluator := registry.NewEvaluator(call)
	defer evaluator.Close()
	batch := types.Batch{Columns: []*types.Column{types.ColumnOf(points...)}, Rows: rows}
	var inside []int32
	allocations := testing.AllocsPerRun(5, func() {
		inside, err = evaluator.Filter(context.Background(), batch, types.AllRows(rows))
	})
	require.NoError(t, err)
	require.InEpsilon(t, math.Pi*30*30, len(inside), 0.03)
	require.Less(t, allocations, 10.0)
}

func TestFindsTheEndsOfLinesClearOfTheOtherGeometry(t *testing.T) {
	env, arena := newEnv(t), new(types.Arena)
	chain := arena.MultiLineString([]float64{1, 0, 2, 0, 0, 0, 1, 0, 2, 0, 3, 0}, []int32{2, 4, 6})
	point := arena.Point(7, 7)
	for pattern, want := range map[string]bool{"FF1FF00F2": true, "*****T***": true, "FF1FFF0F2": false, "T****0***": false} {
		got, err := Matches(env, chain, point, pattern)
		require.NoError(t, err)
		converse, err := Matches(env, point, chain, transpose(pattern))
		require.NoError(t, err)
		require.Equal(t, [2]bool{want, want}, [2]bool{got, converse}, pattern)
	}
}

func TestALineOfNoLengthDoesNotEqualAPoint(t *testing.T) {
	arena := new(types.Arena)
	equal, err := Holds(newEnv(t), geos.Equals, arena.Point(1, 2), arena.LineString([]float64{1, 2, 1, 2}))
	require.NoError(t, err)
	require.False(t, equal)
}
