package antimeridian

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rhumb-geo/rhumb/internal/algo/sphere"
	"github.com/rhumb-geo/rhumb/internal/base/orientation"
	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

func TestCut(t *testing.T) {
	const antarctica = "POLYGON ((-180 -80, -180 -90, 180 -90, 180 -80, 60 -70, -60 -70, -180 -80))"
	for _, c := range [][2]string{
		{"LINESTRING (170 0, -170 0, 160 0)", "MULTILINESTRING ((170 0, 180 0), (-180 0, -170 0, -180 0), (180 0, 160 0))"},
		{"LINESTRING (170 0, -180 1, 170 2)", "LINESTRING (170 0, 180 1, 170 2)"},
		{"LINESTRING (180 0, -170 1)", "LINESTRING (-180 0, -170 1)"},
		{
			"GEOMETRYCOLLECTION ZM (POINT ZM (1 2 3 4), LINESTRING ZM (170 0 10 0, -170 0 20 0))",
			"GEOMETRYCOLLECTION Z (POINT Z (1 2 3), MULTILINESTRING Z ((170 0 10, 180 0 15), (-180 0 15, -170 0 20)))",
		},
		{"POLYGON ((170 0, -180 0, -180 9, 170 9, 170 0))", "POLYGON ((180 9, 170 9, 170 0, 180 0, 180 9))"},
		{"POLYGON ((180 80, -60 80, 60 80, 180 80))", "POLYGON ((-180 80, -60 80, 60 80, 180 80, 180 90, -180 90, -180 80))"},
		{
			"POLYGON ((170 0, -170 0, 0 90, 170 0))",
			"MULTIPOLYGON (((170 90, 170 0, 180 0, 180 90, 170 90)), ((-180 0, -170 0, -170 90, -180 90, -180 0)))",
		},
		{
			"POLYGON ((170 0, -170 0, -170 20, 180 9, 170 20, 170 0), (-174 2, -172 2, -172 4, -174 2))",
			"MULTIPOLYGON (((180 9, 170 20, 170 0, 180 0, 180 9)), ((-180 0, -170 0, -170 20, -180 9, -180 0), (-174 2, -172 4, -172 2, -174 2)))",
		},
		{antarctica, antarctica},
		{"MULTIPOINT ((170 0), (-170 0))", "MULTIPOINT ((170 0), (-170 0))"},
		{"LINESTRING (0 0, 500 0)", "LINESTRING (0 0, 500 0)"},
	} {
		var arena types.Arena
		g, err := new(serde.Decoder).ReadWKT(&arena, c[0])
		require.NoError(t, err)
		assert.Equal(t, c[1], string(serde.AppendExactWKT(nil, Cut(&arena, g))), c[0])
	}
}

// The pieces cover on the sphere what the whole did, and wind on the map as they do on the sphere.
func TestCutKeepsTheArea(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		latitude := rapid.SampledFrom([]float64{-90, -88, -60, 0, 1, 45, 83, 90}).Draw(t, "latitude")
		longitude := rapid.SampledFrom([]float64{-180, -175, 171, 179, 180}).Draw(t, "longitude")
		star := func(least, most float64) (ring []float64) {
			const spokes = 60
			for spoke := range spokes {
				y, x := sphere.Project(latitude, longitude, rapid.Float64Range(least, most).Draw(t, "metres"), 2*math.Pi*float64(spoke)/spokes)
				ring = append(ring, x, y)
			}
			ring = append(ring, ring[0], ring[1])
			if rapid.Bool().Draw(t, "reversed") {
				orientation.Reverse(ring)
			}
			return ring
		}
		shell, hole := star(1e6, 3e6), star(3e5, 5e5)
		var arena types.Arena
		whole := arena.Polygon(slices.Concat(shell, hole), []int32{int32(len(shell) / 2), int32(len(shell))})
		cut, area := Cut(&arena, whole), 0.0
		require.False(t, anyCrosses(cut, 0, cut.NumPaths()))
		if cut == whole {
			return
		}
		for i := range cut.NumPolygons() {
			first, end := cut.Rings(i)
			for ring := first; ring < end; ring++ {
				part := sphere.SignedArea(cut.Path(ring))
				area += part
				if math.Abs(part) > 1e10 { // a sliver may wind the other way once its edges are straight
					require.Equal(t, ring == first, orientation.Of(cut.Path(ring)) == orientation.CounterClockwise)
				}
			}
		}
		require.InEpsilon(t, sphere.RingArea(shell)-sphere.RingArea(hole), area, 1e-9)
	})
}
