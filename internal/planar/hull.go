package planar

import "slices"

// Hull computes convex hulls, reusing its memory. The zero value has no points.
type Hull struct {
	points, chain []Point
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
	h.points = append(h.points, west, south, east, north)
	for i := range n {
		p := vertex(xy, i)
		if p.X < south.X && p.Y < west.Y && Turn(west, south, p) < 0 ||
			p.X > south.X && p.Y < east.Y && Turn(south, east, p) < 0 ||
			p.X > north.X && p.Y > east.Y && Turn(east, north, p) < 0 ||
			p.X < north.X && p.Y > west.Y && Turn(north, west, p) < 0 {
			h.points = append(h.points, p)
		}
	}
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
func (h *Hull) Size() int64 { return int64(cap(h.points)+cap(h.chain)) * 16 }

// Reset drops the points.
func (h *Hull) Reset() { h.points = h.points[:0] }

// Corners returns the hull's corners clockwise from the lowest, the westernmost if several are. They
// are fewer than three when the points lie on one line. The result is valid until the next call.
func (h *Hull) Corners() []Point {
	slices.SortFunc(h.points, func(a, b Point) int {
		switch {
		case a.Y < b.Y, a.Y == b.Y && a.X < b.X:
			return -1
		case a == b:
			return 0
		}
		return 1
	})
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

// extendClockwise appends p, after dropping the corners past fixed at which the chain would not turn right.
func extendClockwise(chain []Point, fixed int, p Point) []Point {
	for len(chain) > fixed+1 && Turn(chain[len(chain)-2], chain[len(chain)-1], p) >= 0 {
		chain = chain[:len(chain)-1]
	}
	return append(chain, p)
}
