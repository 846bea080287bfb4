package join_test

import (
	"fmt"
	"testing"

	"github.com/golang/geo/s1"
	"github.com/golang/geo/s2"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// sphericalShapes has every kind but collections, around the poles and across the antimeridian too.
func sphericalShapes() shapes {
	outline := rapid.Custom(func(t *rapid.T) types.Geometry {
		at, size := places().Draw(t, "centre"), rapid.SampledFrom([]s1.Angle{2, 0.05, 20, 80}).Draw(t, "degrees")
		loop := s2.RegularLoop(s2.PointFromLatLng(s2.LatLngFromDegrees(at[1], at[0])), size*s1.Degree, rapid.IntRange(3, 5).Draw(t, "corners"))
		if rapid.Bool().Draw(t, "clockwise") {
			loop.Invert()
		}
		var xy []float64
		for i := range loop.NumVertices() + 1 {
			vertex := s2.LatLngFromPoint(loop.Vertex(i))
			xy = append(xy, vertex.Lng.Degrees(), vertex.Lat.Degrees())
		}
		var arena types.Arena
		polygon := arena.Polygon(xy, []int32{int32(len(xy) / 2)})
		return rapid.SampledFrom([]types.Geometry{polygon, arena.LineString(xy[:6]), polygon, arena.MultiPoint(xy[:4])}).Draw(t, "kind")
	})
	return rapid.OneOf(outline, outline, sphericalPoints())
}

// A function that promises more than it keeps would silently lose pairs, so each promise is put to the test.
func TestEveryFunctionKeepsItsPromise(t *testing.T) {
	scaleChecks(t, 5)
	forms := map[registry.Spatial]string{
		registry.Meets:            "%[1]s(a_%[2]s, b_%[2]s)",
		registry.MeetsOrBothEmpty: "%[1]s(b_%[2]s, a_%[2]s)",
		registry.Distance:         "%[1]s(a_%[2]s, b_%[2]s) <= abs(a_r) * %[3]g",
		registry.WithinDistance:   "%[1]s(a_%[2]s, b_%[2]s, b_k * %[3]g / 10)",
	}
	tested := 0
	for _, f := range catalogue.Functions() {
		form, promises := forms[f.Spatial]
		if !promises {
			continue
		}
		condition, shape := fmt.Sprintf(form, f.Name, "g", 1.0), planarShapes()
		if f.Impl.Parameters()[0] == types.SphericalGeographyType {
			condition, shape = fmt.Sprintf(form, f.Name, "s", 1e6), sphericalShapes()
		}
		t.Run(condition, rapid.MakeCheck(func(t *rapid.T) { requireTheNestedLoopsRows(t, condition, "spatial join on "+f.Name, shape) }))
		tested++
	}
	require.GreaterOrEqual(t, tested, 10)
}
