package overlay

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rhumb-geo/rhumb/geos"
	"github.com/rhumb-geo/rhumb/internal/base/orientation"
	"github.com/rhumb-geo/rhumb/internal/dev/geomtest"
	"github.com/rhumb-geo/rhumb/internal/dev/geostest"
	"github.com/rhumb-geo/rhumb/internal/spatial/geosenv"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

func TestMain(m *testing.M) { geostest.Main(m) }

func newEnv(t *testing.T) *registry.Env {
	env := new(registry.Env)
	t.Cleanup(func() { assert.NoError(t, env.Close()) })
	return env
}

func parse(t require.TestingT, wkt string) types.Geometry {
	g, err := serde.ReadWKT(new(types.Arena), wkt)
	require.NoError(t, err)
	return g
}

func text(g types.Geometry) string { return string(serde.AppendExactWKT(nil, g)) }

func union(env *registry.Env, a, b types.Geometry) (types.Geometry, error) { return Union(env, a, b) }

type binary func(*registry.Env, types.Geometry, types.Geometry) (types.Geometry, error)

var overlays = []binary{Intersection, Difference, SymDifference, union}

// ordinates gives shapes in general position, shapes that touch, and shapes that nearly touch.
func ordinates(t *rapid.T) *rapid.Generator[float64] {
	scattered := rapid.Map(rapid.Uint64(), func(seed uint64) float64 { return 12 * rand.New(rand.NewPCG(seed, 1)).Float64() })
	return []*rapid.Generator[float64]{scattered, geomtest.Grid(), geomtest.Tenths()}[rapid.IntRange(0, 2).Draw(t, "grid")]
}

// drawArea draws polygons that may be invalid, and now and then a ring with many vertices.
func drawArea(t *rapid.T, ordinate *rapid.Generator[float64]) types.Geometry {
	if rapid.IntRange(0, 3).Draw(t, "large") > 0 {
		return geomtest.OfKinds(ordinate, types.Polygon, types.MultiPolygon).Draw(t, "area")
	}
	random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 2))
	n, x, y := 60, ordinate.Draw(t, "x"), ordinate.Draw(t, "y")
	var xy []float64
	for i := range n {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(n))
		radius := 8 + 12*random.Float64()
		xy = append(xy, x+math.Round(radius*cos*4)/8, y+math.Round(radius*sin*4)/8)
	}
	return new(types.Arena).Polygon(append(xy, xy[0], xy[1]), []int32{int32(n + 1)})
}

// requireSameShape requires got to be valid, and the points of each to be next to the other.
func requireSameShape(t require.TestingT, env *registry.Env, want, got types.Geometry, inputs ...types.Geometry) {
	about := "want " + text(want) + "\ngot " + text(got)
	for _, g := range inputs {
		about += "\nfrom " + text(g)
	}
	require.Equal(t, want.IsEmpty(), got.IsEmpty(), about)
	scope, err := geosenv.Open(env)
	require.NoError(t, err)
	defer scope.Close()
	for _, pair := range [][2]types.Geometry{{want, got}, {got, want}} {
		from, err := scope.Import(pair[0])
		require.NoError(t, err)
		to, err := scope.Import(pair[1])
		require.NoError(t, err)
		valid, _, err := from.IsValid()
		require.True(t, valid && err == nil, about)
		for leaf := range pair[0].Leaves {
			for xy := range slices.Chunk(leaf.XY(), 2) {
				vertex, err := scope.Import(types.PointAt(xy))
				require.NoError(t, err)
				require.Less(t, distanceInGEOS(t, vertex, to), 1e-9, about)
			}
		}
	}
	require.InDelta(t, areaSize(want), areaSize(got), 1e-9, about)
}

func distanceInGEOS(t require.TestingT, a, b geos.Geom) float64 {
	xy, err := a.NearestPoints(b)
	require.NoError(t, err)
	return math.Hypot(xy[2]-xy[0], xy[3]-xy[1])
}

func areaSize(g types.Geometry) (size float64) {
	for leaf := range new(types.Arena).Oriented(g).Leaves {
		for i := range leaf.NumPaths() {
			for ring := leaf.Path(i); leaf.Dimension() == 2 && len(ring) >= 4; ring = ring[2:] {
				size += (ring[2] - ring[0]) * (ring[3] + ring[1]) / 2
			}
		}
	}
	return size
}

func TestPrestosKinds(t *testing.T) {
	const square, bowTie = "POLYGON ((0 0, 0 4, 4 4, 4 0, 0 0))", "POLYGON ((0 0, 4 4, 4 0, 0 4, 0 0))"
	const overlapping = "MULTIPOLYGON (((0 0, 4 0, 4 4, 0 4, 0 0)), ((2 2, 6 2, 6 6, 2 6, 2 2)))"
	for _, c := range []struct {
		overlay    binary
		a, b, want string
	}{
		{Intersection, square, "POINT (9 9)", "MULTIPOLYGON EMPTY"},
		{Intersection, square, "GEOMETRYCOLLECTION (POINT (9 9))", "GEOMETRYCOLLECTION EMPTY"},
		{Intersection, square, "POLYGON ((4 4, 5 4, 5 5, 4 4))", "POINT (4 4)"},
		{Intersection, square, "POLYGON ((1 1, 1 7, 10 1, 1 1))", "POLYGON ((4 1, 1 1, 1 4, 4 4, 4 1))"},
		{Intersection, "LINESTRING (0 0, 1 1, 2 0)", "LINESTRING (0 0, 1 1, 2 0)", "LINESTRING (0 0, 1 1, 2 0)"},
		{Intersection, bowTie, "LINESTRING (-1 1, 2 1)", "LINESTRING (0 1, 1 1)"},
		{Intersection, overlapping, "POINT (3 3)", "MULTIPOLYGON EMPTY"},
		{Intersection, "GEOMETRYCOLLECTION (POINT (1 1), LINESTRING (2 2, 6 2))", square,
			"GEOMETRYCOLLECTION (POINT (1 1), LINESTRING (2 2, 4 2))"},
		{SymDifference, "GEOMETRYCOLLECTION (POINT (0 0), LINESTRING (0 1, 1 0))", "POINT (1 1)",
			"GEOMETRYCOLLECTION (MULTIPOINT (0 0, 1 1), LINESTRING (0 1, 1 0))"},
		{SymDifference, "GEOMETRYCOLLECTION (POINT (0 1), LINESTRING (0 1, 1 0))", "POINT (1 1)",
			"GEOMETRYCOLLECTION (POINT (1 1), LINESTRING (0 1, 1 0))"},
		{Difference, "LINESTRING (1 1, 2 2)", square, "MULTILINESTRING EMPTY"},
		{Difference, "POINT (1 1)", square, "POINT EMPTY"},
		{Difference, square, "LINESTRING (-1 1, 5 1)", square},
		{SymDifference, square, square, "MULTIPOLYGON EMPTY"},
		{SymDifference, square, "POINT (9 9)", "GEOMETRYCOLLECTION (POINT (9 9), " + square + ")"},
		{union, "LINESTRING (0 0, 1 1)", "LINESTRING (1 1, 2 0)", "LINESTRING (0 0, 1 1, 2 0)"},
		{union, "MULTIPOINT ((1 1))", "POLYGON EMPTY", "POINT (1 1)"},
		{union, "LINESTRING EMPTY", "LINESTRING EMPTY", "MULTILINESTRING EMPTY"},
		{union, "POINT EMPTY", "POLYGON EMPTY", "GEOMETRYCOLLECTION EMPTY"},
	} {
		env := newEnv(t)
		got, err := c.overlay(env, parse(t, c.a), parse(t, c.b))
		require.NoError(t, err)
		assert.Equal(t, parse(t, c.want).Kind(), got.Kind(), c)
		requireSameShape(t, env, parse(t, c.want), got)
	}
}

func TestTracingAndClippingAgreeWithGEOS(t *testing.T) {
	env := newEnv(t)
	tracedCount, clippedCount := 0, 0
	rapid.Check(t, func(t *rapid.T) {
		ordinate := ordinates(t)
		a, b := drawArea(t, ordinate), drawArea(t, ordinate)
		if rapid.IntRange(0, 3).Draw(t, "any kind") == 0 {
			a = geomtest.Any(ordinate).Draw(t, "a")
		}
		a, b = env.Arena().Oriented(a), env.Arena().Oriented(b)
		for _, op := range []*operation{intersection, difference} {
			unclipped := &operation{rule: op.rule}
			want, err := general(env, a, b, unclipped)
			require.NoError(t, err)
			if got, err := traced(env, a, b, op.trace); err == nil {
				tracedCount++
				require.Equal(t, want.NumPaths(), got.NumPaths())
				requireSameShape(t, env, want, got, a, b)
			}
			if part := clipped(env, b, a); part != b {
				clippedCount++
				got, err := general(env, a, part, unclipped)
				require.NoError(t, err)
				requireSameShape(t, env, want, got, a, b)
			}
		}
	})
	assert.Greater(t, min(tracedCount, clippedCount), 10)
}

func TestPlainValidityAgreesWithGEOS(t *testing.T) {
	env, c := newEnv(t), geostest.Context(t)
	plain := 0
	rapid.Check(t, func(t *rapid.T) {
		if g := drawArea(t, ordinates(t)); IsPlainlyValid(env, g) {
			plain++
			geom, err := c.Import(g)
			require.NoError(t, err)
			defer geom.Free()
			valid, _, err := geom.IsValid()
			require.True(t, valid && err == nil, text(g))
		}
	})
	assert.Greater(t, plain, 10)
	for _, wkt := range []string{
		"POLYGON ((0 0, 0 4, 4 4, 4 0, 0 0), (6 6, 7 6, 7 7, 6 6))",
		"POLYGON ((6 5, 7 5, 7 6, 6 5), (0 0, 0 9, 9 9, 9 0, 0 0))",
		"POLYGON ((0 0, 0 9, 9 9, 9 0, 0 0), (1 1, 8 1, 8 8, 1 1), (6 2, 7 2, 7 3, 6 2))",
		"MULTIPOLYGON (((0 0, 0 9, 9 9, 9 0, 0 0)), ((1 1, 8 1, 8 8, 1 1)))",
		"POLYGON ((0 0, 1 1, 2 2, 0 0))",
		"POLYGON ((0 0, 0 4, 0 6, 0 4, 4 0, 0 0))",
	} {
		assert.False(t, IsPlainlyValid(env, parse(t, wkt)), wkt)
	}
}

func TestTracedBufferAgreesWithGEOS(t *testing.T) {
	env := newEnv(t)
	count := 0
	rapid.Check(t, func(t *rapid.T) {
		g := env.Arena().Oriented(geomtest.Any(ordinates(t)).Draw(t, "g"))
		// The largest makes edges count as dents.
		distance := rapid.SampledFrom([]float64{0.01, 0.3, 1, 2.5, 17, 203}).Draw(t, "distance")
		b := buffering{env, g, distance}
		if got, err := b.traced(); err == nil && !g.IsEmpty() {
			count++
			want, err := b.byGEOS()
			require.NoError(t, err)
			require.Equal(t, want.NumPaths(), got.NumPaths(), text(g))
			requireSameShape(t, env, want, got, g)
		}
	})
	assert.Greater(t, count, 10)
}

// cell returns a unit square of a grid, or one of its two halves.
func cell(x, y float64, shape int) types.Geometry {
	xy := [][]float64{
		{x, y, x, y + 1, x + 1, y + 1, x + 1, y, x, y},
		{x, y, x + 1, y, x + 1, y + 1, x, y},
		{x, y, x, y + 1, x + 1, y + 1, x, y},
	}[shape]
	return new(types.Arena).Polygon(xy, []int32{int32(len(xy) / 2)})
}

func TestDissolveAgreesWithGEOS(t *testing.T) {
	env := newEnv(t)
	rapid.Check(t, func(t *rapid.T) {
		// Cells make a coverage with holes and pinches, and the other areas overlap it.
		var areas []types.Geometry
		for i, shape := range rapid.SliceOfN(rapid.SampledFrom([]int{0, 0, 0, 1, 2, -1}), 0, 25).Draw(t, "cells") {
			if shape >= 0 {
				areas = append(areas, cell(float64(i%5), float64(i/5), shape))
			}
		}
		for range rapid.IntRange(0, 2).Draw(t, "others") {
			valid, err := repaired(env, drawArea(t, ordinates(t)))
			require.NoError(t, err)
			if area := gather(env.Arena(), valid, 2); !area.IsEmpty() {
				areas = append(areas, area)
			}
		}
		want, err := apply(env, geos.UnaryUnion, env.Arena().Collection(areas))
		require.NoError(t, err)
		got, err := dissolveAreas(env, areas)
		require.NoError(t, err)
		requireSameShape(t, env, want, got, areas...)
	})
}

func TestResultsDoNotDependOnWinding(t *testing.T) {
	env := newEnv(t)
	rapid.Check(t, func(t *rapid.T) {
		ordinate := ordinates(t)
		a, b := geomtest.Any(ordinate).Draw(t, "a"), drawArea(t, ordinate)
		turned := env.Arena().Clone(b)
		for i := range turned.NumPaths() {
			orientation.Reverse(turned.Path(i))
		}
		for _, overlay := range overlays {
			want, err := overlay(env, a, b)
			require.NoError(t, err, "%s\n%s", text(a), text(b))
			got, err := overlay(env, a, turned)
			require.NoError(t, err)
			require.Equal(t, string(serde.AppendWKT(nil, want)), string(serde.AppendWKT(nil, got)))
		}
	})
}

// Every overlay must hold a probe exactly when its definition says so, collections and all.
func TestOverlaysMeetTheirDefinitions(t *testing.T) {
	env := newEnv(t)
	holds := func(t *rapid.T, g types.Geometry, xy []float64) bool {
		scope, err := geosenv.Open(env)
		require.NoError(t, err)
		defer scope.Close()
		g, err = repaired(env, g)
		require.NoError(t, err)
		geom, err := scope.Import(g)
		require.NoError(t, err)
		probe, err := scope.Import(types.PointAt(xy))
		require.NoError(t, err)
		return !g.IsEmpty() && distanceInGEOS(t, geom, probe) < 1e-9
	}
	rapid.Check(t, func(t *rapid.T) {
		a, b := geomtest.Any(geomtest.Grid()).Draw(t, "a"), geomtest.Any(geomtest.Grid()).Draw(t, "b")
		results := make([]types.Geometry, len(overlays))
		for i, overlay := range overlays {
			var err error
			results[i], err = overlay(env, a, b)
			require.NoError(t, err)
		}
		for leaf := range env.Arena().Collection([]types.Geometry{a, b}).Leaves {
			for xy := range slices.Chunk(leaf.XY(), 2) {
				inA, inB := holds(t, a, xy), holds(t, b, xy)
				// Where both have the point, results are closed or rounded, and may go either way.
				if inA == inB {
					continue
				}
				for i, want := range []bool{false, inA, true, true} {
					require.Equal(t, want, holds(t, results[i], xy), "%d at %v of %s and %s", i, xy, text(a), text(b))
				}
			}
		}
	})
}

func TestCascadeHoldsLittleMoreThanItsResult(t *testing.T) {
	const side = 200
	env := newEnv(t)
	var halves [2]Cascade
	for i := range side * side {
		env.Arena().Reset()
		half := &halves[i/side%2]
		if i >= side*side/10 {
			half = &halves[0]
		}
		require.NoError(t, half.Add(env, cell(float64(i%side), float64(i/side), 0)))
		require.Less(t, half.Size(), int64(3<<20))
	}
	halves[1].Absorb(&halves[0])
	got, err := halves[1].Result(env)
	require.NoError(t, err)
	requireSameShape(t, env, env.Arena().Envelope(types.Box{XMax: side, YMax: side}), got)
}

func TestCascadeOfEmpties(t *testing.T) {
	env := newEnv(t)
	var c Cascade
	_, err := c.Result(env)
	require.ErrorIs(t, err, registry.ErrNull)
	for _, step := range [][2]string{
		{"LINESTRING EMPTY", "LINESTRING EMPTY"}, {"POINT EMPTY", "LINESTRING EMPTY"}, {"POINT (1 2)", "POINT (1 2)"},
	} {
		require.NoError(t, c.Add(env, parse(t, step[0])))
		got, err := c.Result(env)
		require.NoError(t, err)
		assert.Equal(t, step[1], text(got))
	}
}

func TestTinyPolygonSurvivesAUnion(t *testing.T) {
	tiny := parse(t, "POLYGON ((100 80, 100.00000001 80, 100.00000001 80.00000001, 100 80))")
	got, err := Union(newEnv(t), tiny, cell(0, 0, 0))
	require.NoError(t, err)
	assert.Equal(t, 2, got.NumPolygons())
}

func TestWildOrdinatesGiveAnAnswerOrAnError(t *testing.T) {
	env := newEnv(t)
	wild := rapid.SampledFrom([]float64{0, 1, 2, 3, 5, 8, math.NaN(), math.Inf(1), -1e308, 1e99, -1e49, 1e-49, 5e-324})
	rapid.Check(t, func(t *rapid.T) {
		a, b := geomtest.Any(wild).Draw(t, "a"), drawArea(t, rapid.OneOf(wild, geomtest.Grid()))
		distance := math.Abs(wild.Draw(t, "distance"))
		buffer := func(env *registry.Env, a, _ types.Geometry) (types.Geometry, error) {
			if a.IsEmpty() || !(distance > 0) {
				return a, nil
			}
			return Buffer(env, a, distance)
		}
		for _, overlay := range append(overlays, buffer) {
			got, err := overlay(env, a, b)
			if err == nil && geos.CheckOrdinates(a) == nil && geos.CheckOrdinates(b) == nil {
				require.NoError(t, geos.CheckOrdinates(got))
			}
		}
	})
}

func TestTracedLinesAgreeWithTheArrangement(t *testing.T) {
	env := newEnv(t)
	count := 0
	rapid.Check(t, func(t *rapid.T) {
		ordinate := ordinates(t)
		lines, area := geomtest.OfKinds(ordinate, types.LineString, types.MultiLineString).Draw(t, "lines"), drawArea(t, ordinate)
		for _, op := range []*operation{intersection, difference} {
			got, err := tracedLines(env, lines, area, op)
			if err != nil {
				continue
			}
			count++
			want, err := general(env, lines, env.Arena().Oriented(area), op)
			require.NoError(t, err)
			require.Equal(t, want.NumPaths(), got.NumPaths(), "%s\n%s", text(lines), text(area))
			requireSameShape(t, env, want, got, lines, area)
		}
	})
	assert.Greater(t, count, 10)
}

func TestTheBufferOfAPointIsTheTracedOne(t *testing.T) {
	env := newEnv(t)
	rapid.Check(t, func(t *rapid.T) {
		point := env.Arena().Point(5e5*geomtest.Tenths().Draw(t, "x"), geomtest.Tenths().Draw(t, "y"))
		distance := math.Pow(10, rapid.Float64Range(-4, 9).Draw(t, "power"))
		want, err := buffering{env, point, distance}.traced()
		require.NoError(t, err)
		got, err := Buffer(env, point, distance)
		require.NoError(t, err)
		require.Equal(t, text(want), text(got))
	})
}

func TestALongTrackWithStandstillsIsBufferedInStretches(t *testing.T) {
	env := newEnv(t)
	for seed := range uint64(6) {
		random, grain := rand.New(rand.NewPCG(seed, 1)), []float64{1, 0.1, 1e-6}[seed%3]
		var xy []float64
		for i := range 2 * mostTangledVertices {
			// It goes once round a circle, and stands still for the first and the last third of the time.
			sin, cos := math.Sincos(2 * math.Pi * min(max(float64(i-200)/200, 0), 1))
			for _, v := range []float64{5e5 + 100*cos, 54e5 + 100*sin} {
				xy = append(xy, grain*math.Round((v+3*random.NormFloat64())/grain))
			}
		}
		b := buffering{env, env.Arena().LineString(xy), []float64{5, 40}[seed%2]}
		got, err := b.byStretches()
		require.NoError(t, err)
		require.NoError(t, b.checkThoroughly(got))
		require.Equal(t, types.Polygon, got.Kind())
		require.Greater(t, got.NumPaths(), 1)
	}
}
