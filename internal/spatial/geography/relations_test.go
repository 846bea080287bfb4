package geography

import (
	"context"
	"math"
	"testing"

	"github.com/golang/geo/s1"
	"github.com/golang/geo/s2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rhumb-geo/rhumb/geos"
	"github.com/rhumb-geo/rhumb/internal/algo/sphere"
	"github.com/rhumb-geo/rhumb/internal/dev/geomtest"
	"github.com/rhumb-geo/rhumb/types"
)

func TestRelations(t *testing.T) {
	const (
		square     = "POLYGON ((10 0, 14 0, 14 4, 10 4, 10 0))"
		holed      = "POLYGON ((0 60, 120 60, -120 60, 0 60), (0 85, 120 85, -120 85, 0 85))"
		antarctica = "POLYGON ((-180 -70, -90 -70, 0 -70, 90 -70, 180 -70, 180 -90, -180 -90, -180 -70))"
		fiji       = "MULTIPOLYGON (((178 -18, 180 -18, 180 -16, 178 -18)), ((-180 -18, -178 -18, -180 -16, -180 -18)))"
		bothPoles  = "POLYGON ((0 -5, 0 80, 90 80, 180 80, -90 80, -10 80, -10 -5, -10 -80, -90 -80, 180 -80, 90 -80, 0 -80, 0 -5))"
	)
	env := newEnv(t)
	for _, c := range []struct {
		a, b                 string
		intersects, contains bool
	}{
		{square, "POINT (10 2)", true, false},
		{square, "POINT (10.00000001 2)", true, true},
		{square, "POINT (9.99999999 2)", false, false},
		{square, "POINT (12 4.001)", true, true},
		{square, "POINT (-168 -2)", false, false},
		{square, "LINESTRING (10 1, 10 3)", true, false},
		{square, "POLYGON ((10 4, 14 4, 14 0, 10 0, 10 4))", true, true},
		{square, "POLYGON EMPTY", false, false},
		{holed, "POINT (0 90)", false, false},
		{holed, "POINT (180 80)", true, true},
		{holed, "POLYGON ((0 85, 120 85, -120 85, 0 85))", true, false},
		{holed, "POLYGON ((0 75, 120 75, -120 75, 0 75))", true, false},
		{antarctica, "POINT (33 -90)", true, true},
		{antarctica, "POINT (180 -80)", true, true},
		{antarctica, "POINT (180 -70)", true, false},
		{antarctica, "POINT (0 90)", false, false},
		{antarctica, "POLYGON ((0 -85, 120 -85, -120 -85, 0 -85))", true, true},
		{fiji, "LINESTRING (180 -17.5, 180 -17)", true, true},
		{fiji, "POLYGON ((179.9 -17.5, -179.9 -17.5, 180 -17, 179.9 -17.5))", true, true},
		{bothPoles, "MULTIPOINT (0 90, 0 -90, -5 0)", true, true},
		{bothPoles, "POINT (100 0)", false, false},
		{"POLYGON ((0 0, 120 0, -120 0, 0 0))", "POINT (0 90)", true, true},
		{"POLYGON ((0 0, -120 0, 120 0, 0 0))", "POINT (0 90)", true, true},
		{"POINT (180 5)", "POINT (-180 5)", true, true},
		{"POINT (10 90)", "POINT (-70 90)", true, true},
		{"LINESTRING (0 80, 180 80)", "POINT (45 90)", true, true},
		{"LINESTRING (0 80, 180 80)", "POINT (-180 80)", true, false},
		{"LINESTRING (170 0, -170 0)", "POINT (0 0)", false, false},
		{"LINESTRING (170 0, 180 0, -170 0)", "LINESTRING (175 0, -175 0)", true, true},
		{"LINESTRING (1 1, 1 1)", "POINT (1 1)", true, true},
		{"GEOMETRYCOLLECTION (LINESTRING (10 0, 14 0, 14 4, 10 4, 10 0), POLYGON ((0 0, 1 0, 0 1, 0 0)))", square, true, false},
	} {
		a, b := read(t, c.a), read(t, c.b)
		assert.Equal(t, c.intersects, must(Intersects(env, a, b)), "%s intersects %s", c.a, c.b)
		assert.Equal(t, c.intersects, must(Intersects(env, b, a)), "%s intersects %s", c.b, c.a)
		assert.Equal(t, c.contains, must(Contains(env, a, b)), "%s contains %s", c.a, c.b)
	}
}

// Shapes from a small grid touch in every way, and rounding then moves each vertex a little.
func TestRelationsAreThoseOfGEOSOnAChart(t *testing.T) {
	env, engine := newEnv(t), must(geos.NewContext())
	defer engine.Close()
	valid := geomtest.Any(geomtest.Grid()).Filter(func(g types.Geometry) bool {
		isValid, _, err := must(engine.Import(g)).IsValid()
		return err == nil && isValid && !g.IsEmpty()
	})
	rapid.Check(t, func(t *rapid.T) {
		c := chartAt(places().Draw(t, "centre").Vector)
		unit := rapid.SampledFrom([]float64{1, 1e4, 2e6}).Draw(t, "unit")
		flat := rapid.SliceOfN(valid, 8, 8).Draw(t, "shapes")
		var shapes []types.Geometry
		for _, g := range flat {
			shapes = append(shapes, onSphere(g, c, unit))
		}
		for i, a := range flat {
			for j, b := range flat {
				first, second := must(engine.Import(a)), must(engine.Import(b))
				intersects, intersectsErr := first.Holds(geos.Intersects, second)
				contains, containsErr := first.Holds(geos.Contains, second)
				if intersectsErr != nil || containsErr != nil {
					t.Skip("GEOS has no answer")
				}
				require.Equal(t, intersects, must(Intersects(env, shapes[i], shapes[j])), "%s intersects %s", textOf(a), textOf(b))
				require.Equal(t, contains, must(Contains(env, shapes[i], shapes[j])), "%s contains %s", textOf(a), textOf(b))
			}
			require.True(t, must(Contains(env, shapes[i], shapes[i])), "%s contains itself", textOf(a))
		}
	})
}

func TestCollectionContainsWhatItsMembersCoverTogether(t *testing.T) {
	env, c := newEnv(t), chartAt(pointAt(180, 89).Vector)
	const frame = "POLYGON ((0 0, 9 0, 9 3, 0 3, 0 0)), POLYGON ((0 0, 3 0, 3 9, 0 9, 0 0)), POLYGON ((8 0, 9 1, 1 9, 0 8, 8 0))"
	inner := onSphere(read(t, "POLYGON ((1 1, 8 1, 1 8, 1 1))"), c, 1e5)
	assert.False(t, must(Contains(env, onSphere(read(t, "GEOMETRYCOLLECTION ("+frame+")"), c, 1e5), inner)))
	plugged := read(t, "GEOMETRYCOLLECTION ("+frame+", POLYGON ((3 3, 5 3, 3 5, 3 3)))")
	assert.True(t, must(Contains(env, onSphere(plugged, c, 1e5), inner)))
}

// stars draws rings of either winding that may be far larger than a hemisphere.
func stars(t *rapid.T) []s2.Point {
	centre, size := places().Draw(t, "centre"), rapid.Float64Range(0.01, 3).Draw(t, "size")
	c, ring := chartAt(centre.Vector), make([]s2.Point, rapid.IntRange(24, 60).Draw(t, "vertices"))
	for i := range ring {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(len(ring)))
		ring[i] = towards(centre, c.x.Mul(cos).Add(c.y.Mul(sin)), size*rapid.Float64Range(0.3, 1).Draw(t, "reach"))
	}
	return ring
}

func polygonOf(ring []s2.Point) types.Geometry {
	var xy []float64
	for i := range len(ring) + 1 {
		xy = append(xy, asGeography(ring[i%len(ring)]).XY()...)
	}
	return new(types.Arena).Polygon(xy, []int32{int32(len(ring) + 1)})
}

func TestRingEnclosesWhatANormalizedLoopDoes(t *testing.T) {
	env := newEnv(t)
	rapid.Check(t, func(t *rapid.T) {
		ring := stars(t)
		polygon, loop := polygonOf(ring), s2.LoopFromPoints(ring)
		if math.Abs(loop.Area()-2*math.Pi) < 1e-6 {
			t.Skip("neither side is smaller")
		}
		loop.Normalize()
		s := newShape(polygon)
		for _, p := range append(rapid.SliceOfN(places(), 20, 20).Draw(t, "points"), s.anchor, s2.Point{Vector: s.anchor.Mul(-1)}) {
			if !s.isOnEdge(p) {
				require.Equal(t, loop.ContainsPoint(p), must(Contains(env, polygon, asGeography(p))))
			}
		}
		centroid := must(Centroid(env, polygon)).XY()
		require.Less(t, pointAt(centroid[0], centroid[1]).Distance(loop.Centroid()).Radians(), 1e-8)
	})
}

func TestDistanceIsTheLeastOverAllEdges(t *testing.T) {
	env := newEnv(t)
	rapid.Check(t, func(t *rapid.T) {
		first, second := stars(t), stars(t)
		least := s1.InfAngle()
		for i, a := range first[1:] {
			for j, b := range second[1:] {
				p, q := s2.EdgePairClosestPoints(first[i], a, second[j], b)
				least = min(least, p.Distance(q))
			}
		}
		lineOf := func(ring []s2.Point) types.Geometry {
			return new(types.Arena).LineString(polygonOf(ring).XY()[:2*len(ring)])
		}
		a, b := lineOf(first), lineOf(second)
		distance := must(Distance(env, a, b))
		require.InDelta(t, sphere.RadiusMetres*least.Radians(), distance, 1e-5)
		require.Equal(t, distance, must(Distance(env, a, b)), "once prepared")
		require.True(t, must(IsWithinDistance(env, a, b, distance)))
		require.False(t, must(IsWithinDistance(env, a, b, math.Nextafter(distance, -1))))
	})
}

func TestDistanceKeepsItsDigitsAtTheAntipode(t *testing.T) {
	distance := must(Distance(newEnv(t), read(t, "MULTIPOINT (0 0)"), read(t, "LINESTRING (180 0, 179.9999999 0)")))
	assert.InDelta(t, 179.9999999*degree, distance, 1e-6)
}

func TestReusedGeographyIsPreparedOnce(t *testing.T) {
	env, g := newEnv(t), read(t, "LINESTRING (0 0, 1 1)")
	once, second := must(prepare(env, 0, g)), must(prepare(env, 0, g))
	assert.NotSame(t, once, second)
	assert.Same(t, second, must(prepare(newEnv(t), 1, g)))
}

func TestSearchStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	s := newShape(read(t, "POLYGON ((0 0, 1 0, 0 1, 0 0))"))
	assert.False(t, (&containment{ctx: ctx, outer: s, inner: s}).holdsForEdges())
	search := nearest{ctx: ctx, a: s, b: newShape(read(t, "POINT (5 5)")), limit: 2, gap: s1.InfChordAngle()}
	search.descend(search.a.root(), search.b.root())
	assert.True(t, search.done)
}

func BenchmarkPointAndPreparedPolygon(b *testing.B) {
	env, centre := newEnv(b), pointAt(180, 60)
	c, ring := chartAt(centre.Vector), wavyRing(centre, 5000)
	polygon, points := polygonOf(ring), make([]types.Geometry, 1024)
	for i := range points {
		points[i] = asGeography(c.pointAt(float64(i%32-16)*5e4, float64(i/32-16)*5e4))
	}
	for name, call := range map[string]func(types.Geometry){
		"contains":   func(p types.Geometry) { must(Contains(env, polygon, p)) },
		"intersects": func(p types.Geometry) { must(Intersects(env, polygon, p)) },
		"distance":   func(p types.Geometry) { must(Distance(env, polygon, p)) },
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				call(points[i%len(points)])
			}
		})
	}
}
