package join

import (
	"testing"

	"github.com/golang/geo/s1"
	"github.com/golang/geo/s2"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rhumb-geo/rhumb/types"
)

func TestBoxesOnTheSphereHoldTheirShapes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		centre := s2.PointFromLatLng(s2.LatLngFromDegrees(rapid.Float64Range(-90, 90).Draw(t, "y"), rapid.Float64Range(-180, 180).Draw(t, "x")))
		loop := s2.RegularLoop(centre, s1.Angle(rapid.Float64Range(0.001, 1.5).Draw(t, "size")), rapid.IntRange(3, 6).Draw(t, "corners"))
		var xy []float64
		for i := range loop.NumVertices() + 1 {
			vertex := s2.LatLngFromPoint(loop.Vertex(i))
			xy = append(xy, vertex.Lng.Degrees(), vertex.Lat.Degrees())
		}
		radius := s1.Angle(rapid.SampledFrom([]float64{0, 0.001, 0.05, 1}).Draw(t, "radius"))
		var arena types.Arena
		ring := widenOnSphere(boxOnSphere(arena.LineString(xy)), radius.Degrees())
		area := widenOnSphere(boxOnSphere(arena.Collection([]types.Geometry{arena.Polygon(xy, []int32{int32(len(xy) / 2)})})), radius.Degrees())
		holdsAround := func(box types.Box, p s2.Point) {
			for _, q := range s2.RegularLoop(p, radius, 8).Vertices() {
				at := s2.LatLngFromPoint(q)
				require.True(t, box.ContainsPoint(at.Lng.Degrees(), at.Lat.Degrees()), "%v in %v", at, box)
			}
		}
		for i := range 8 * loop.NumVertices() {
			onEdge := s2.Interpolate(float64(i%8)/8, loop.Vertex(i/8), loop.Vertex(i/8+1))
			holdsAround(ring, onEdge)
			holdsAround(area, s2.Interpolate(float64(i%5)/4, centre, onEdge))
		}
	})
}

func TestBoxesOnTheSphereAreTight(t *testing.T) {
	var arena types.Arena
	arc := boxOnSphere(arena.LineString([]float64{-45, 45, 45, 45}))
	require.InDeltaSlice(t, []float64{-45, 45, 45, 54.7356}, []float64{arc.XMin, arc.YMin, arc.XMax, arc.YMax}, 1e-4)
	antarctic := boxOnSphere(arena.Polygon([]float64{0, -70, 120, -70, -120, -70, 0, -70}, []int32{4}))
	require.InDeltaSlice(t, []float64{-180, -90, 180, -70}, []float64{antarctic.XMin, antarctic.YMin, antarctic.XMax, antarctic.YMax}, 1e-9)
}
