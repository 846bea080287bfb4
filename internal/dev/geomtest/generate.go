package geomtest

import (
	"cmp"
	"flag"
	"math"
	"slices"

	"pgregory.net/rapid"

	"github.com/rhumb-geo/rhumb/types"
)

// Property tests are repeatable by default; -rapid.seed=0 draws fresh cases.
func init() {
	if err := flag.Set("rapid.seed", "20261225"); err != nil {
		panic(err)
	}
}

// Grid draws ordinates from a small grid, so that shapes often touch, overlap and share vertices.
func Grid() *rapid.Generator[float64] {
	return rapid.Map(rapid.IntRange(0, 12), func(i int) float64 { return float64(i) })
}

// Tenths draws from a grid that doubles cannot hold, so that points lie nearly, not exactly, on edges.
func Tenths() *rapid.Generator[float64] {
	return rapid.Map(Grid(), func(v float64) float64 { return v * 0.1 })
}

// Any draws geometries of every kind, with empties and nested collections.
// Polygons have either winding, and some are invalid.
func Any(ordinate *rapid.Generator[float64]) *rapid.Generator[types.Geometry] {
	return OfKinds(ordinate, types.Point, types.MultiPoint, types.LineString, types.MultiLineString,
		types.Polygon, types.MultiPolygon, types.GeometryCollection)
}

// OfKinds is [Any] for some kinds.
func OfKinds(ordinate *rapid.Generator[float64], kinds ...types.Kind) *rapid.Generator[types.Geometry] {
	return rapid.Custom(func(t *rapid.T) types.Geometry {
		d := drawer{t: t, ordinate: ordinate}
		return d.geometry(rapid.SampledFrom(kinds).Draw(t, "kind"), 0)
	})
}

type drawer struct {
	t        *rapid.T
	ordinate *rapid.Generator[float64]
	arena    types.Arena
}

func (d *drawer) count(least, most int) int { return rapid.IntRange(least, most).Draw(d.t, "count") }

func (d *drawer) vertices(least, most int) []float64 {
	n := 2 * d.count(least, most)
	return rapid.SliceOfN(d.ordinate, n, n).Draw(d.t, "xy")
}

func (d *drawer) geometry(kind types.Kind, depth int) types.Geometry {
	// rapid favours the ends of a range, so a value from the middle is the rare one.
	if d.count(0, 11) == 7 {
		return types.Empty(kind)
	}
	var xy []float64
	var pathEnds, polygonEnds []int32
	addPath := func(path []float64) {
		xy = append(xy, path...)
		pathEnds = append(pathEnds, int32(len(xy)/2))
	}
	addPolygon := func() {
		addPath(d.ring(9))
		if d.count(0, 3) == 2 {
			addPath(d.ring(4))
		}
		polygonEnds = append(polygonEnds, int32(len(pathEnds)))
	}
	switch kind {
	case types.Point:
		return types.PointAt(d.vertices(1, 1))
	case types.MultiPoint:
		return d.arena.MultiPoint(d.vertices(1, 5))
	case types.LineString:
		return d.arena.LineString(d.vertices(2, 6))
	case types.MultiLineString:
		for range d.count(1, 3) {
			addPath(d.vertices(2, 4))
		}
		return d.arena.MultiLineString(xy, pathEnds)
	case types.Polygon:
		addPolygon()
		return d.arena.Polygon(xy, pathEnds)
	case types.MultiPolygon:
		for range d.count(1, 3) {
			addPolygon()
		}
		return d.arena.MultiPolygon(xy, pathEnds, polygonEnds)
	default:
		members := make([]types.Geometry, d.count(1, 3))
		for i := range members {
			members[i] = d.geometry(types.Kind(d.count(0, int(types.GeometryCollection)-depth/2)), depth+1)
		}
		return d.arena.Collection(members)
	}
}

// ring joins vertices in order of their angle around their mean, which is simple unless it is flat.
func (d *drawer) ring(most int) []float64 {
	vertices := slices.Collect(slices.Chunk(d.vertices(3, most), 2))
	var x, y float64
	for _, v := range vertices {
		x, y = x+v[0]/float64(len(vertices)), y+v[1]/float64(len(vertices))
	}
	slices.SortStableFunc(vertices, func(a, b []float64) int {
		return cmp.Compare(math.Atan2(a[1]-y, a[0]-x), math.Atan2(b[1]-y, b[0]-x))
	})
	if rapid.Bool().Draw(d.t, "clockwise") {
		slices.Reverse(vertices)
	}
	return slices.Concat(append(vertices, vertices[0])...)
}

// WithZM gives some of the geometries Z, M or both.
func WithZM(geometries *rapid.Generator[types.Geometry]) *rapid.Generator[types.Geometry] {
	return rapid.Custom(func(t *rapid.T) types.Geometry {
		g := geometries.Draw(t, "flat")
		dimensions := types.Dimensions(rapid.IntRange(int(types.XY), int(types.XYZM)).Draw(t, "dimensions"))
		n := dimensions.Extra() * g.NumVertices()
		return new(types.Arena).WithZM(g, dimensions, rapid.SliceOfN(Tenths(), n, n).Draw(t, "zm"))
	})
}
