package planar

import (
	"slices"
	"unsafe"

	"github.com/rhumb-geo/rhumb/types"
)

// Hull computes convex hulls, reusing its memory. The zero value has no points.
type Hull struct {
	points, chain []Point
	beyond        [4][]Point // scratch for Add
}

// Below this many vertices, sorting them all is cheaper than ruling some out first.
const leastFilteredVertices = 16

// Add takes in vertices, which must be finite.
func (h *Hull) Add(xy []float64) {
	n := len(xy) / 2
	if n < leastFilteredVertices {
		for i := range n {
			h.points = append(h.points, vertex(xy, i))
		}
		return
	}
	// What lies strictly inside the quadrilateral of the four extreme vertices is not on the hull.
	// The hull's corner between two of them lies in the box that they span, beyond the line that joins them.
	west, south, east, north := extremes(xy)
	southWest, southEast, northEast, northWest := h.beyond[0][:0], h.beyond[1][:0], h.beyond[2][:0], h.beyond[3][:0]
	for i := range n {
		switch p := vertex(xy, i); {
		case p.X < south.X && p.Y < west.Y && Turn(west, south, p) < 0:
			southWest = append(southWest, p)
		case p.X > south.X && p.Y < east.Y && Turn(south, east, p) < 0:
			southEast = append(southEast, p)
		case p.X > north.X && p.Y > east.Y && Turn(east, north, p) < 0:
			northEast = append(northEast, p)
		case p.X < north.X && p.Y > west.Y && Turn(north, west, p) < 0:
			northWest = append(northWest, p)
		}
	}
	h.beyond = [4][]Point{southWest, southEast, northEast, northWest}
	corners := [...]Point{west, south, east, north, west}
	for side, points := range h.beyond {
		h.points = append(h.points, corners[side])
		h.addBeyond(corners[side], corners[side+1], points, mostSplits)
	}
}

// AddVertices takes in all of g's.
func (h *Hull) AddVertices(g types.Geometry) {
	for leaf := range g.Leaves {
		h.Add(leaf.XY())
	}
}

// mostSplits keeps the work linear when each split rules out few points. When they rule out many,
// 2⁸ triangles on each side leave little to sort.
const mostSplits = 8

// addBeyond adds those of some points to the right of a line that may be corners, mostly in order along
// the hull, and overwrites them. The farthest makes a triangle with the line, which holds no corner.
// Which is the farthest need not be exact.
func (h *Hull) addBeyond(from, to Point, points []Point, splits int) {
	if len(points) < 2 || splits == 0 {
		h.points = append(h.points, points...)
		return
	}
	apex, farthest := points[0], 0.0
	for _, p := range points {
		if distance := (to.Y-from.Y)*(p.X-from.X) - (to.X-from.X)*(p.Y-from.Y); distance > farthest {
			apex, farthest = p, distance
		}
	}
	first, kept := 0, 0 // the ends of those beyond the first side, and of those beyond either
	for _, p := range points {
		if p == apex {
			continue
		}
		if Turn(from, apex, p) < 0 {
			points[kept] = points[first]
			points[first], first, kept = p, first+1, kept+1
		} else if Turn(apex, to, p) < 0 {
			points[kept], kept = p, kept+1
		}
	}
	h.addBeyond(from, apex, points[:first], splits-1)
	h.points = append(h.points, apex)
	h.addBeyond(apex, to, points[first:kept], splits-1)
}

func extremes(xy []float64) (west, south, east, north Point) {
	first := vertex(xy, 0)
	west, south, east, north = first, first, first, first
	for i := 1; i < len(xy); i += 2 {
		p := Point{xy[i-1], xy[i]}
		if p.X < west.X {
			west = p
		}
		if p.X > east.X {
			east = p
		}
		if p.Y < south.Y {
			south = p
		}
		if p.Y > north.Y {
			north = p
		}
	}
	return west, south, east, north
}

// Len returns the number of points held. Corners brings it down to the hull's.
func (h *Hull) Len() int { return len(h.points) }

// Size returns the bytes held.
func (h *Hull) Size() int64 {
	points := cap(h.points) + cap(h.chain)
	for _, scratch := range h.beyond {
		points += cap(scratch)
	}
	return int64(points) * int64(unsafe.Sizeof(Point{}))
}

// Reset drops the points.
func (h *Hull) Reset() { h.points = h.points[:0] }

// Corners returns the hull's corners clockwise from the lowest, the westernmost if several are. They
// are fewer than three when the points lie on one line. The result is valid until the next call.
func (h *Hull) Corners() []Point {
	h.sort()
	points := slices.Compact(h.points)
	if len(points) < 3 {
		h.points = points
		return points
	}
	// Up the western side, then down the eastern.
	chain := h.chain[:0]
	for _, p := range points {
		chain = extendClockwise(chain, 0, p)
	}
	top := len(chain) - 1
	for i := len(points) - 2; i >= 0; i-- {
		chain = extendClockwise(chain, top, points[i])
	}
	h.points, h.chain = chain[:len(chain)-1], points
	return h.points
}

// Geometry returns the hull of one or more points, as a Point, a LineString or a Polygon.
func (h *Hull) Geometry(arena *types.Arena) types.Geometry {
	corners := h.Corners()
	switch len(corners) {
	case 1:
		return arena.Point(corners[0].X, corners[0].Y)
	case 2:
		return arena.LineString(append(arena.Floats(4)[:0], Ordinates(corners)...))
	}
	return Polygon(arena, corners)
}

// Of drops the points, and returns the hull of g, which is not empty.
func (h *Hull) Of(arena *types.Arena, g types.Geometry) types.Geometry {
	h.Reset()
	h.AddVertices(g)
	return h.Geometry(arena)
}

func isLower(a, b Point) bool { return a.Y < b.Y || a.Y == b.Y && a.X < b.X }

// sort orders the points from the lowest up. It first merges the two ways round from the lowest, which
// leaves nothing more to do if they are in order along a hull.
func (h *Hull) sort() {
	points, n, up := h.points, len(h.points), 0
	for i, p := range points {
		if isLower(p, points[up]) {
			up = i
		}
	}
	merged, back := h.chain[:0], up-1
	for range n {
		if up == n {
			up = 0
		}
		if back < 0 {
			back = n - 1
		}
		if isLower(points[back], points[up]) {
			merged, back = append(merged, points[back]), back-1
		} else {
			merged, up = append(merged, points[up]), up+1
		}
	}
	slices.SortFunc(merged, func(a, b Point) int {
		switch {
		case isLower(a, b):
			return -1
		case a == b:
			return 0
		}
		return 1
	})
	h.points, h.chain = merged, points
}

// extendClockwise appends p, after dropping the corners past fixed at which the chain would not turn right.
func extendClockwise(chain []Point, fixed int, p Point) []Point {
	for len(chain) > fixed+1 && Turn(chain[len(chain)-2], chain[len(chain)-1], p) >= 0 {
		chain = chain[:len(chain)-1]
	}
	return append(chain, p)
}
