package geography

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rhumb-geo/rhumb/internal/algo/sphere"
	"github.com/rhumb-geo/rhumb/internal/dev/geomtest"
	"github.com/rhumb-geo/rhumb/types"
)

func TestCentroid(t *testing.T) {
	env := newEnv(t)
	for wkt, want := range map[string]string{
		"LINESTRING (170 0, -160 0)":                                                       "POINT (-175 0)",
		"POLYGON ((0 0, 90 0, 0 90, 0 0))":                                                 "POINT (45 35.264389682754654)",
		"POLYGON ((0 0, 0 90, 90 0, 0 0))":                                                 "POINT (45 35.264389682754654)",
		"POLYGON ((0 -80, 120 -80, -120 -80, 0 -80))":                                      "POINT (0 -90)",
		"POLYGON ((0 0, 120 0, -120 0, 0 0))":                                              "POINT (0 90)",
		"POLYGON ((0 0, 4 0, 2 0, 0 0))":                                                   "POINT (2 0)",
		"POLYGON ((30 40, 30.000003 40, 30 40.000003, 30 40))":                             "POINT (30.000001 40.000001)",
		"POLYGON ((0 0, 4e-4 0, 4e-4 4e-4, 0 4e-4, 0 0), (0 0, 4e-4 0, 0 4e-4, 0 0))":      "POINT (2.66666667e-4 2.66666667e-4)",
		"LINESTRING (3 4, 3 4)":                                                            "POINT (3 4)",
		"GEOMETRYCOLLECTION (POINT (50 50), LINESTRING (0 0, 0 10), POLYGON EMPTY)":        "POINT (0 5)",
		"GEOMETRYCOLLECTION (POINT (179 0), GEOMETRYCOLLECTION (MULTIPOINT ((-179 0))))":   "POINT (180 0)",
		"GEOMETRYCOLLECTION (LINESTRING (0 0, 0 10), POLYGON ((0 8, 120 8, -120 8, 0 8)))": "POINT (0 90)",
	} {
		centroid := must(Centroid(env, read(t, wkt)))
		assert.Less(t, must(Distance(env, centroid, read(t, want))), 1e-5, "%s has %s", wkt, textOf(centroid))
	}
	for _, wkt := range []string{"LINESTRING (0 0, 120 0, -120 0, 0 0)", "MULTIPOINT (0 0, 180 0)"} {
		_, err := Centroid(env, read(t, wkt))
		assert.ErrorIs(t, err, errBalanced, wkt)
	}
}

func TestProjectUndoesAzimuthAndDistance(t *testing.T) {
	env := newEnv(t)
	rapid.Check(t, func(t *rapid.T) {
		from, to := asGeography(places().Draw(t, "from")), asGeography(places().Draw(t, "to"))
		if must(Intersects(env, from, to)) {
			t.Skip("there is no azimuth")
		}
		azimuth := must(Azimuth(from, to))
		require.True(t, azimuth >= 0 && azimuth < 2*math.Pi, azimuth)
		require.Less(t, must(Distance(env, to, must(Project(env, from, must(Distance(env, from, to)), azimuth)))), 1e-6)
	})
}

func TestBufferHoldsWhatIsNearAndNothingElse(t *testing.T) {
	env := newEnv(t)
	shapes := geomtest.Any(geomtest.Grid()).Filter(func(g types.Geometry) bool { return !g.IsEmpty() })
	rapid.Check(t, func(t *rapid.T) {
		env.Arena().Reset()
		unit := rapid.SampledFrom([]float64{1, 1e4, 3e5, 4e6}).Draw(t, "unit")
		g := onSphere(shapes.Draw(t, "shape"), chartAt(places().Draw(t, "centre").Vector), unit)
		if rapid.IntRange(0, 3).Draw(t, "spread") == 3 {
			g = new(types.Arena).Collection([]types.Geometry{g, asGeography(places().Draw(t, "far")), polygonOf(stars(t)[:5])})
		}
		metres := unit * rapid.SampledFrom([]float64{0.01, 0.3, 1, 2.5}).Draw(t, "radius")
		buffer := must(Buffer(env, g, metres))
		require.True(t, must(Contains(env, buffer, g)), textOf(g))
		s := newShape(g)
		for range 40 {
			along := s.arcOf(rapid.SampledFrom(s.edges).Draw(t, "edge"))
			from := asGeography(along.at(along.length() * rapid.Float64Range(0, 1).Draw(t, "along")))
			reach := metres * rapid.SampledFrom([]float64{0.97, 1.03, 3, 30}).Draw(t, "reach")
			p := must(Project(env, from, reach, float64(rapid.IntRange(0, 99).Draw(t, "azimuth"))))
			if distance := must(Distance(env, g, p)); math.Abs(distance/metres-1) > 0.02 {
				require.Equal(t, distance < metres, must(Intersects(env, buffer, p)), "%s and %s", textOf(g), textOf(p))
			}
		}
	})
}

func TestBufferOfADetailedRingKeepsItsDistance(t *testing.T) {
	env, centre := newEnv(t), pointAt(180, 80)
	ring := wavyRing(centre, 3000)
	g := polygonOf(ring)
	for _, metres := range []float64{2e4, 2e6, 11e6} {
		buffer := must(Buffer(env, g, metres))
		for azimuth := range 200 {
			for _, reach := range []float64{0.95, 1, 1.05} {
				p := must(Project(env, asGeography(ring[15*azimuth]), reach*metres, float64(azimuth)))
				if distance := must(Distance(env, g, p)); math.Abs(distance/metres-1) > 0.02 {
					require.Equal(t, distance < metres, must(Intersects(env, buffer, p)), "%v m and %s", metres, textOf(p))
				}
			}
		}
	}
}

func TestBufferArea(t *testing.T) {
	env := newEnv(t)
	const whole = 4 * math.Pi * sphere.RadiusMetres * sphere.RadiusMetres
	capOf := func(degrees float64) float64 { return whole * (1 - math.Cos(sphere.Radians(degrees))) / 2 }
	for _, c := range []struct {
		wkt           string
		degrees, area float64
		polygons      int
	}{
		{"POINT (0 90)", 10, capOf(10), 1},
		{"POINT (180 0)", 88, capOf(88), 1},
		{"POINT (0 -90)", 120, capOf(120), 5},
		{"POINT (12 34)", 170, capOf(170), 6},
		{"POINT (12 34)", math.Inf(1), whole, 6},
		{"MULTIPOINT (0 0, 180 0)", 1, 2 * capOf(1), 2},
		{"LINESTRING (0 0, 120 0, -120 0, 0 0)", 1, whole - 2*capOf(89), 4},
		{"POLYGON ((0 0, 120 0, -120 0, 0 0))", 1, capOf(91), 5},
		{"LINESTRING (100 0, -100 0)", 1, (whole-2*capOf(89))*160/360 + capOf(1), 1},
	} {
		buffer := must(Buffer(env, read(t, c.wkt), c.degrees*degree))
		area := 0.0
		for i := range buffer.NumPolygons() {
			shell, end := buffer.Rings(i)
			area += sphere.RingArea(buffer.Path(shell))
			for hole := shell + 1; hole < end; hole++ {
				area -= sphere.RingArea(buffer.Path(hole))
			}
		}
		assert.InEpsilon(t, c.area, area, 0.01, c.wkt)
		assert.Equal(t, c.polygons, buffer.NumPolygons(), c.wkt)
	}
}

func TestOddInputGivesAnErrorOrAnAnswer(t *testing.T) {
	env := newEnv(t)
	ordinates := []float64{0, 1e-300, 1e-11, 2e-11, 1e-9, 45, 90, 89.99999999999, -90, 180, -180, 179.9999999999}
	wrong := []float64{math.NaN(), math.Inf(1), math.Inf(-1), 181, 1e308}
	rapid.Check(t, func(t *rapid.T) {
		env.Arena().Reset()
		spoilt := rapid.IntRange(0, 5).Draw(t, "spoilt") == 5
		draw := func() types.Geometry {
			g := geomtest.Any(geomtest.Grid()).Filter(func(g types.Geometry) bool { return !g.IsEmpty() }).Draw(t, "shape")
			return moved(g, func(float64, float64) (float64, float64) {
				x, y := rapid.SampledFrom(ordinates).Draw(t, "x"), rapid.SampledFrom(ordinates[:9]).Draw(t, "y")
				if spoilt {
					x = rapid.SampledFrom(wrong).Draw(t, "wrong")
				}
				return x, y
			})
		}
		a, b := draw(), draw()
		metres := rapid.SampledFrom([]float64{0, 5e-324, 2e-6, 1, 1e6, 1e7, 1e308}).Draw(t, "metres")
		distance, distanceErr := Distance(env, a, b)
		contains, containsErr := Contains(env, a, b)
		buffer, bufferErr := Buffer(env, a, metres)
		centroid, centroidErr := Centroid(env, a)
		perimeter, perimeterErr := Perimeter(a)
		if spoilt {
			for _, err := range []error{distanceErr, containsErr, bufferErr, centroidErr, perimeterErr} {
				require.ErrorContains(t, err, "is not between -180 and 180")
			}
			return
		}
		require.GreaterOrEqual(t, perimeter, 0.0)
		if distanceErr != nil {
			require.ErrorContains(t, distanceErr, "joins antipodes")
			return
		}
		require.True(t, distance >= 0 && distance <= 180.000001*degree, distance)
		require.NoError(t, containsErr)
		require.True(t, !contains || distance <= touchMetres, "%s contains %s", textOf(a), textOf(b))
		require.NoError(t, bufferErr, textOf(a))
		require.NoError(t, sphere.CheckAll(buffer.XY()))
		if centroidErr == nil {
			require.NoError(t, sphere.CheckAll(centroid.XY()))
		}
	})
}
