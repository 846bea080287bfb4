package sphere

import (
	"math"
	"testing"

	"github.com/golang/geo/s2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	_ "github.com/rhumb-geo/rhumb/internal/dev/geomtest" // seeds rapid
)

func drawPlace(t *rapid.T) (longitude, latitude float64, point s2.Point) {
	// The odd offset keeps places from being antipodes, between which there is no one edge.
	longitude = float64(rapid.IntRange(-179, 179).Draw(t, "longitude")) + rapid.Float64Range(0.1, 0.9).Draw(t, "part")
	latitude = float64(rapid.IntRange(-90, 89).Draw(t, "latitude")) + 0.3
	return longitude, latitude, s2.PointFromLatLng(s2.LatLngFromDegrees(latitude, longitude))
}

func TestMeasuresAgreeWithS2(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		ax, ay, a := drawPlace(t)
		bx, by, b := drawPlace(t)
		cx, cy, c := drawPlace(t)
		require.InDelta(t, a.Distance(b).Radians()*RadiusKilometres, Kilometres(ay, ax, by, bx), 1e-9)
		require.Zero(t, Kilometres(ay, ax, ay, ax))
		require.InDelta(t, (a.Distance(b)+b.Distance(c)).Radians()*RadiusMetres, Length([]float64{ax, ay, bx, by, cx, cy}), 1e-6)
		require.InDelta(t, s2.PointArea(a, b, c), RingArea([]float64{ax, ay, bx, by, cx, cy, ax, ay})/RadiusMetres/RadiusMetres, 1e-9)
		x, y, ok := Centroid([]float64{ax, ay, bx, by, cx, cy})
		require.True(t, ok)
		mean := s2.Point{Vector: a.Add(b.Vector).Add(c.Vector).Normalize()}
		require.InDelta(t, 0, mean.Distance(s2.PointFromLatLng(s2.LatLngFromDegrees(y, x))).Radians(), 1e-12)
	})
}

func TestRingsAtThePolesAndTheAntimeridian(t *testing.T) {
	const octant = math.Pi / 2 * RadiusMetres * RadiusMetres
	for name, test := range map[string]struct {
		ring    []float64
		octants float64
	}{
		"a vertex at the pole":    {[]float64{0, 0, 90, 0, 0, 90, 0, 0}, 1},
		"the pole, far round":     {[]float64{0, 0, 90, 0, -150, 90, 0, 0}, 1},
		"across the antimeridian": {[]float64{135, 0, -135, 0, 180, -90, 135, 0}, 1},
		"an edge over the pole":   {[]float64{0, 45, 180, 45, 180, 0, 90, 0, 0, 0, 0, 45}, 2},
		"cut open to the pole":    {[]float64{-180, 0, -60, 0, 60, 0, 180, 0, 180, -90, -180, -90, -180, 0}, 4},
	} {
		assert.InEpsilon(t, test.octants*octant, RingArea(test.ring), 1e-12, name)
	}
}

func TestAntipodesHaveNoCentroid(t *testing.T) {
	_, _, ok := Centroid([]float64{0, 0, 180, 0})
	assert.False(t, ok)
}
