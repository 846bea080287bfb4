package geography

import (
	"math"

	"github.com/golang/geo/r3"
	"github.com/golang/geo/s2"

	"github.com/rhumb-geo/rhumb/internal/algo/planar"
	"github.com/rhumb-geo/rhumb/internal/algo/sphere"
	"github.com/rhumb-geo/rhumb/types"
)

// chart is a gnomonic projection of the hemisphere around centre, in metres at the centre. It makes
// great circles straight, so a planar overlay on it is the overlay on the sphere.
type chart struct{ centre, x, y r3.Vector }

// chartAt has y pointing north.
func chartAt(centre r3.Vector) chart {
	sin, cos := math.Sincos(math.Atan2(centre.Y, centre.X))
	east := r3.Vector{X: -sin, Y: cos}
	return chart{centre, east, centre.Cross(east)}
}

// cubeFaces returns six charts whose squares of half-width sphere.RadiusMetres tile the sphere.
func cubeFaces() []chart {
	var faces []chart
	for _, axis := range []r3.Vector{{X: 1}, {Y: 1}, {Z: 1}} {
		faces = append(faces, chartAt(axis), chartAt(axis.Mul(-1)))
	}
	return faces
}

func (c chart) project(p s2.Point) (x, y float64) {
	scale := sphere.RadiusMetres / p.Dot(c.centre)
	return scale * p.Dot(c.x), scale * p.Dot(c.y)
}

func (c chart) pointAt(x, y float64) s2.Point {
	return s2.Point{Vector: c.centre.Mul(sphere.RadiusMetres).Add(c.x.Mul(x)).Add(c.y.Mul(y)).Normalize()}
}

// polygon returns the image of a ring, which is given without its closing vertex.
func (c chart) polygon(arena *types.Arena, ring []s2.Point) types.Geometry {
	xy := arena.Floats(2*len(ring) + 2)
	for i, p := range ring {
		xy[2*i], xy[2*i+1] = c.project(p)
	}
	copy(xy[2*len(ring):], xy[:2])
	return arena.Polygon(xy, []int32{int32(len(ring) + 1)})
}

// image returns the image of g, which is no collection.
func (c chart) image(arena *types.Arena, g types.Geometry) types.Geometry {
	degrees := g.XY()
	xy := arena.Floats(len(degrees))
	for i := 0; i < len(xy); i += 2 {
		xy[i], xy[i+1] = c.project(pointAt(degrees[i], degrees[i+1]))
	}
	switch g.Dimension() {
	case 0:
		return arena.MultiPoint(xy)
	case 1:
		return arena.MultiLineString(xy, g.PathEnds())
	default:
		return arena.MultiPolygon(xy, g.PathEnds(), g.PolygonEnds())
	}
}

// clip cuts a convex ring down to a square somewhat larger than a cube's face, so that the cuts lie
// well outside the face and well short of the chart's horizon.
func (c chart) clip(ring []s2.Point) []s2.Point {
	const halfWidth = 1.25 // a face has 1
	for _, side := range []r3.Vector{c.x, c.y, c.x.Mul(-1), c.y.Mul(-1)} {
		inward := c.centre.Mul(halfWidth).Sub(side)
		var kept []s2.Point
		for i, a := range ring {
			b := ring[(i+1)%len(ring)]
			aDepth, bDepth := a.Dot(inward), b.Dot(inward)
			if aDepth > 0 {
				kept = append(kept, a)
			}
			if (aDepth > 0) != (bDepth > 0) {
				kept = append(kept, s2.Point{Vector: a.Mul(math.Abs(bDepth)).Add(b.Mul(math.Abs(aDepth))).Normalize()})
			}
		}
		ring = kept
	}
	return ring
}

// areaBuilder gathers polygons from charts, in degrees.
type areaBuilder struct {
	xy                    []float64
	pathEnds, polygonEnds []int32
	// leastStep is how far on its chart a vertex must be from the one before. Rounding to degrees can swap nearer
	// ones, and make the ring cross itself.
	leastStep float64
}

func (b *areaBuilder) add(c chart, area types.Geometry) {
	for i := range area.NumPolygons() {
		shell, end := area.Rings(i)
		if shell == end || !b.addRing(c, area.Path(shell)) {
			continue
		}
		for hole := shell + 1; hole < end; hole++ {
			b.addRing(c, area.Path(hole))
		}
		b.polygonEnds = append(b.polygonEnds, int32(len(b.pathEnds)))
	}
}

// addRing drops vertices that round to the one before, which ST_Area refuses, and rings that collapse.
func (b *areaBuilder) addRing(c chart, xy []float64) bool {
	start := len(b.xy)
	ring := planar.Points(xy)
	var kept planar.Point
	areNear := func(p, q planar.Point) bool { return max(math.Abs(p.X-q.X), math.Abs(p.Y-q.Y)) < b.leastStep }
	for i, p := range ring {
		if 0 < i && i < len(ring)-1 && (areNear(p, kept) || areNear(p, ring[0])) {
			continue
		}
		kept = p
		longitude, latitude := degreesOf(c.pointAt(p.X, p.Y).Vector)
		if n := len(b.xy); n == start || b.xy[n-2] != longitude || b.xy[n-1] != latitude {
			b.xy = append(b.xy, longitude, latitude)
		}
	}
	if len(b.xy)-start < 2*4 { // a closed triangle
		b.xy = b.xy[:start]
		return false
	}
	b.pathEnds = append(b.pathEnds, int32(len(b.xy)/2))
	return true
}

func (b *areaBuilder) geometry(arena *types.Arena) types.Geometry {
	if len(b.polygonEnds) <= 1 {
		return arena.Polygon(b.xy, b.pathEnds)
	}
	return arena.MultiPolygon(b.xy, b.pathEnds, b.polygonEnds)
}
