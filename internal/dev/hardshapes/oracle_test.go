package hardshapes

import (
	"math"
	"math/big"
	"slices"

	"github.com/rhumb-geo/rhumb/types"
)

// edge is part of a line or a ring, or a point.
type edge struct {
	from, to  point
	dimension int
}

// figure is a geometry in the form that the oracles search, which is always by trying everything.
type figure struct {
	edges    []edge
	polygons [][][]point
}

func figureOf(g types.Geometry) (f figure) {
	for leaf := range g.Leaves {
		for _, p := range pointsOf(leaf.XY()) {
			if leaf.Dimension() == 0 {
				f.edges = append(f.edges, edge{p, p, 0})
			}
		}
		var paths [][]point
		for i := range leaf.NumPaths() {
			path := pointsOf(leaf.Path(i))
			paths = append(paths, path)
			for j := 1; j < len(path); j++ {
				f.edges = append(f.edges, edge{path[j-1], path[j], leaf.Dimension()})
			}
		}
		for i := range leaf.NumPolygons() {
			shell, end := leaf.Rings(i)
			f.polygons = append(f.polygons, paths[shell:end])
		}
	}
	return f
}

func (f figure) vertices() (vertices []point) {
	for _, e := range f.edges {
		vertices = append(vertices, e.from, e.to)
	}
	return slices.Compact(vertices)
}

// toleranceOf is how far a result's outline may lie from its true place. It is ten times the distance within
// which GEOS snaps, so that snapping alone is never counted against it.
func toleranceOf(g types.Geometry) float64 {
	box := g.Box()
	return 1e-11 * max(-box.XMin, -box.YMin, box.XMax, box.YMax)
}

// side returns the sign of c's place to the left of the line from a to b, in fractions if doubles leave any doubt.
func side(a, b, c point) int {
	ab, ac := b.minus(a), c.minus(a)
	if area := ab.cross(ac); math.Abs(area) > 1e-12*(math.Abs(ab.x*ac.y)+math.Abs(ab.y*ac.x)) {
		return int(math.Copysign(1, area))
	}
	if c == a || c == b || a == b {
		return 0
	}
	less := func(u, v float64) *big.Rat {
		return new(big.Rat).Sub(new(big.Rat).SetFloat64(u), new(big.Rat).SetFloat64(v))
	}
	return new(big.Rat).Mul(less(b.x, a.x), less(c.y, a.y)).Cmp(new(big.Rat).Mul(less(b.y, a.y), less(c.x, a.x)))
}

// surrounds reports whether an odd number of the rings go around p.
func surrounds(rings [][]point, p point) (odd bool) {
	for _, ring := range rings {
		for i := 1; i < len(ring); i++ {
			if a, b := ring[i-1], ring[i]; (a.y > p.y) != (b.y > p.y) && (side(a, b, p) > 0) == (b.y > a.y) {
				odd = !odd
			}
		}
	}
	return odd
}

func (f figure) encloses(p point) bool {
	return slices.ContainsFunc(f.polygons, func(rings [][]point) bool { return surrounds(rings, p) })
}

func (e edge) distance(p point) float64 {
	span, offset := e.to.minus(e.from), p.minus(e.from)
	if span == (point{}) {
		return offset.length()
	}
	return offset.minus(span.times(min(max(offset.dot(span)/span.dot(span), 0), 1))).length()
}

func (e edge) hasInLine(p point) bool { return side(e.from, e.to, p) == 0 }

func (e edge) holds(p point) bool {
	return (p.x-e.from.x)*(p.x-e.to.x) <= 0 && (p.y-e.from.y)*(p.y-e.to.y) <= 0 && e.hasInLine(p)
}

// clearance returns the distance to the nearest point, line or ring.
func (f figure) clearance(p point) float64 {
	least := math.Inf(1)
	for _, e := range f.edges {
		if distance := e.distance(p); distance < least {
			least = distance
		}
	}
	return least
}

func (f figure) distance(p point) float64 {
	if f.encloses(p) {
		return 0
	}
	return f.clearance(p)
}

func (f figure) length() (sum float64) {
	for _, e := range f.edges {
		sum += e.to.minus(e.from).length()
	}
	return sum
}

func signedArea(ring []point) (sum float64) {
	for i := 2; i < len(ring); i++ {
		sum += ring[i-1].minus(ring[0]).cross(ring[i].minus(ring[0])) / 2
	}
	return sum
}

func (f figure) area() (sum float64) {
	for _, rings := range f.polygons {
		for i, ring := range rings {
			sum += math.Abs(signedArea(ring)) * float64(1-2*min(i, 1))
		}
	}
	return sum
}

// roof is an edge from west to east, and what the region below it adds to a polygon: 1 or -1 times itself.
type roof struct {
	west, east point
	sign       float64
}

func (r roof) height(x float64) float64 {
	return r.west.y + (r.east.y-r.west.y)*((x-r.west.x)/(r.east.x-r.west.x))
}

func (f figure) roofs(origin point) (roofs []roof) {
	for _, rings := range f.polygons {
		for i, ring := range rings {
			sign := -math.Copysign(1, signedArea(ring)) * float64(1-2*min(i, 1))
			for j := 1; j < len(ring); j++ {
				if a, b := ring[j-1].minus(origin), ring[j].minus(origin); a.x < b.x {
					roofs = append(roofs, roof{a, b, sign})
				} else if a.x > b.x {
					roofs = append(roofs, roof{b, a, -sign})
				}
			}
		}
	}
	return roofs
}

// sharedArea returns the area of the intersection of two valid areas, as a sum over pairs of edges of what lies
// below both. It decides nothing about their topology, so rounding can only change it a little.
func sharedArea(a, b figure) (sum float64) {
	origin := a.edges[0].from
	others := b.roofs(origin)
	for _, r := range a.roofs(origin) {
		for _, s := range others {
			west, east := max(r.west.x, s.west.x), min(r.east.x, s.east.x)
			if west >= east {
				continue
			}
			// The lower of two heights is half their sum less half the gap between them.
			u, v := r.height(west)-s.height(west), r.height(east)-s.height(east)
			gap := (math.Abs(u) + math.Abs(v)) / 2
			if u*v < 0 {
				gap = (u*u + v*v) / (4 * gap)
			}
			sum += r.sign * s.sign * (east - west) * ((r.height(west)+s.height(west)+r.height(east)+s.height(east))/2 - gap) / 2
		}
	}
	return sum
}

// samples draws points that are likely to fall into each of the faces that the edges make, however thin.
func (d *drawer) samples(n int, edges []edge) []point {
	return several(n, func() point {
		e, f, g := pick(d, edges...), pick(d, edges...), pick(d, edges...)
		on := between(e.from, e.to, d.Float64())
		if d.oneIn(2) {
			return between(on, between(f.from, g.to, d.Float64()), d.Float64())
		}
		return on.plus(d.direction().times(f.from.minus(g.to).length() * d.magnitude(-6, 0)))
	})
}
