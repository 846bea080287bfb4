package planar

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rhumb-geo/rhumb/geos"
	"github.com/rhumb-geo/rhumb/internal/dev/geomtest"
	"github.com/rhumb-geo/rhumb/internal/dev/geostest"
	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

func text(g types.Geometry) string { return string(serde.AppendExactWKT(nil, g)) }

func prepare(g types.Geometry) *Prepared {
	p := new(Prepared)
	p.Reset(g.XY(), g.PathEnds(), g.NumPolygons() > 0, g.Box())
	return p
}

func applyInGEOS(t *rapid.T, c *geos.Context, op geos.Operation, g types.Geometry) types.Geometry {
	geom, err := c.Import(g)
	require.NoError(t, err)
	defer geom.Free()
	result, err := geom.Apply(op, 0)
	require.NoError(t, err)
	defer result.Free()
	exported, err := result.Export(new(types.Arena))
	require.NoError(t, err)
	return exported
}

// archipelago returns ragged rings in the cells of a grid, which come near each other and sometimes cross.
func archipelago(seed uint64) types.Geometry {
	random := rand.New(rand.NewPCG(seed, 3))
	var ring []Point
	var pathEnds, polygonEnds []int32
	for island := range 1 + random.IntN(9) {
		centre, start, n := Point{float64(island % 3 * 4), float64(island / 3 * 4)}, len(ring), 4+random.IntN(40)
		size := 3 * random.Float64()
		for i := range n {
			sin, cos := math.Sincos(-2 * math.Pi * float64(i) / float64(n))
			ring = append(ring, centre.Plus(Point{cos, sin}.Times(size*(0.3+random.Float64()))))
		}
		ring = append(ring, ring[start])
		pathEnds, polygonEnds = append(pathEnds, int32(len(ring))), append(polygonEnds, int32(island+1))
	}
	return new(types.Arena).MultiPolygon(Ordinates(ring), pathEnds, polygonEnds)
}

func drawArea(t *rapid.T) types.Geometry {
	if rapid.Bool().Draw(t, "ragged") {
		return archipelago(rapid.Uint64().Draw(t, "seed"))
	}
	return new(types.Arena).Oriented(geomtest.OfKinds(geomtest.Grid(), types.Polygon, types.MultiPolygon).Filter(func(g types.Geometry) bool {
		return !g.IsEmpty() && HasWholePaths(g)
	}).Draw(t, "g"))
}

func isValid(t *rapid.T, c *geos.Context, g types.Geometry) bool {
	geom, err := c.Import(g)
	require.NoError(t, err)
	defer geom.Free()
	valid, _, err := geom.IsValid()
	require.NoError(t, err)
	return valid
}

func TestWidestMiddleIsGEOSsPointOnSurface(t *testing.T) {
	c := geostest.Context(t)
	var l Level
	rapid.Check(t, func(t *rapid.T) {
		if g := drawArea(t); isValid(t, c, g) {
			want, got := applyInGEOS(t, c, geos.PointOnSurface, g), l.WidestMiddle(g)
			require.InDeltaSlice(t, want.XY(), []float64{got.X, got.Y}, 1e-14, text(g))
		}
	})
}

func TestContactsAgreeWithGEOS(t *testing.T) {
	c := geostest.Context(t)
	var contacts Contacts
	counts := map[Contact]int{}
	rapid.Check(t, func(t *rapid.T) {
		// On so few places, most areas share a vertex.
		few := rapid.SampledFrom([]float64{0, 1, 2, 3})
		var areas []types.Geometry
		for _, g := range rapid.SliceOfN(geomtest.OfKinds(few, types.Polygon, types.MultiPolygon), 30, 30).Draw(t, "areas") {
			// What is left of a frame around an area has that area's rings as holes.
			if !g.IsEmpty() && isValid(t, c, g) {
				areas = append(areas, g, framed(g))
			}
		}
		for i, a := range areas {
			for _, b := range areas[:i] {
				if !Intersects(t.Context(), prepare(a), prepare(b)) || !isValid(t, c, a) || !isValid(t, c, b) {
					continue
				}
				contact := contacts.Of(t.Context(), a, b, prepare(a), prepare(b))
				counts[contact]++
				if contact != Unclear {
					require.True(t, holds(t, c, map[Contact]geos.Predicate{Abutting: geos.Touches, Overlapping: geos.Overlaps}[contact], a, b),
						"%d of %s and %s", contact, text(a), text(b))
				}
			}
		}
	})
	require.Greater(t, min(counts[Abutting], counts[Overlapping]), 100)
}

func framed(g types.Geometry) types.Geometry {
	xy, pathEnds := []float64{-1, -1, -1, 4, 4, 4, 4, -1, -1, -1}, []int32{5}
	for _, end := range g.PathEnds() {
		pathEnds = append(pathEnds, 5+end)
	}
	return new(types.Arena).Polygon(append(xy, g.XY()...), pathEnds)
}

func holds(t *rapid.T, c *geos.Context, predicate geos.Predicate, a, b types.Geometry) bool {
	first, err := c.Import(a)
	require.NoError(t, err)
	defer first.Free()
	second, err := c.Import(b)
	require.NoError(t, err)
	defer second.Free()
	answer, err := first.Holds(predicate, second)
	require.NoError(t, err)
	return answer
}
