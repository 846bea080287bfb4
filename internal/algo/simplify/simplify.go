// Package simplify drops vertices by Douglas and Peucker's method, but none whose loss would make paths cross or
// change sides. It makes the choices of GEOS's topology-preserving simplifier, which is its tests' reference, in the
// same order and with the same rounding. It is several times as fast, since it allocates nothing for an edge.
package simplify

import (
	"context"
	"math"

	"github.com/rhumb-geo/rhumb/internal/algo/planar"
	"github.com/rhumb-geo/rhumb/internal/base/reuse"
)

// Simplifier keeps its memory from call to call. It belongs to one goroutine, and its zero value is ready.
type Simplifier struct {
	ctx       context.Context
	tolerance float64
	edges     edges
	// witnesses has a vertex of each path, which shows what side of another path it lies on.
	witnesses []planar.Point
	layout    layout
	measured  int // vertices since the last look at ctx

	// The path in hand.
	path   int
	fewest int // vertices that it must keep
	kept   int // edges so far

	xy       []float64
	pathEnds []int32
}

// Paths simplifies lines or, if areRings, rings. Each has two vertices or more, all finite, and ends where pathEnds says.
// The results are valid until the next call, and are arbitrary once ctx is done.
func (s *Simplifier) Paths(ctx context.Context, xy []float64, pathEnds []int32, areRings bool, tolerance float64) ([]float64, []int32) {
	s.ctx, s.tolerance, s.xy, s.pathEnds = ctx, tolerance, s.xy[:0], s.pathEnds[:0]
	s.edges.reset(s.layout.arrange(ctx, xy, pathEnds))
	reuse.Sized(&s.witnesses, len(pathEnds))
	for path, span := range s.layout.spans {
		s.witnesses[path] = s.edges.vertex(span.first + 1)
	}
	for path, span := range s.layout.spans {
		first, last := span.first, span.last
		s.path, s.kept, s.fewest = path, 0, 2
		if s.edges.vertex(first) == s.edges.vertex(last) {
			s.fewest = 4
		}
		s.section(first, last, 1)
		start, stop := first, last
		if areRings && s.kept+1 > s.fewest {
			start, stop = s.dropRingStart(first, last)
		}
		s.witnesses[path] = s.edges.vertex(start)
		s.emit(start, stop)
	}
	return s.xy, s.pathEnds
}

// emit appends the edges that lead from one vertex to another, which may be the same.
func (s *Simplifier) emit(start, stop int32) {
	s.xy = append(s.xy, s.edges.xy[2*start:2*start+2]...)
	for i, begun := start, false; i != stop || !begun; begun = true {
		i = s.edges.next[i]
		s.xy = append(s.xy, s.edges.xy[2*i:2*i+2]...)
	}
	s.pathEnds = append(s.pathEnds, int32(len(s.xy)/2))
}

// section simplifies the vertices from first to last. At a depth of n, the path is sure to keep n+1 vertices.
func (s *Simplifier) section(first, last int32, depth int) {
	for ; first+1 < last && !s.isStopped(); depth++ {
		furthest, distance := s.furthest(first, last)
		keepsEnough := s.kept > 0 && s.kept+1 >= s.fewest || depth+1 >= s.fewest
		if keepsEnough && distance <= s.tolerance && s.canJoin(first, last) {
			s.edges.join(first, last)
			break
		}
		s.section(first, furthest, depth+1)
		first = furthest
	}
	s.kept++
}

func (s *Simplifier) isStopped() bool {
	const verticesPerCheck = 1 << 16 // under a millisecond
	if s.measured > verticesPerCheck && s.ctx.Err() == nil {
		s.measured = 0
	}
	return s.measured > verticesPerCheck
}

// furthest returns the first of the vertices between two that lie furthest from the segment that joins them.
func (s *Simplifier) furthest(first, last int32) (furthest int32, distance float64) {
	chord := newSegment(s.edges.vertex(first), s.edges.vertex(last))
	distance, s.measured = -1, s.measured+int(last-first)
	for i := first + 1; i < last; i++ {
		if d := chord.distance(s.edges.vertex(i)); d > distance {
			furthest, distance = i, d
		}
	}
	return max(furthest, first+1), distance
}

// segment holds what the distances of many points have in common.
type segment struct {
	a, b                          planar.Point
	dx, dy, squaredLength, length float64
}

func newSegment(a, b planar.Point) segment {
	dx, dy := b.X-a.X, b.Y-a.Y
	squaredLength := float64(dx*dx) + float64(dy*dy)
	return segment{a, b, dx, dy, squaredLength, math.Sqrt(squaredLength)}
}

func (s *segment) distance(p planar.Point) float64 {
	px, py := p.X-s.a.X, p.Y-s.a.Y
	switch along := float64(px*s.dx) + float64(py*s.dy); {
	case along <= 0:
		return planar.PointDistance(p, s.a)
	case along >= s.squaredLength:
		return planar.PointDistance(p, s.b)
	}
	return math.Abs((float64(px*s.dy)-float64(py*s.dx))/s.squaredLength) * s.length
}

// canJoin reports whether one edge can replace those between two vertices.
func (s *Simplifier) canJoin(first, last int32) bool {
	a, b := s.edges.vertex(first), s.edges.vertex(last)
	return !s.edges.obstruct(a, b, first, last) && !s.jumps(s.edges.xy[2*first:2*last+2])
}

// dropRingStart joins the edges on each side of a simplified ring's first vertex, if it can. It returns
// where the ring then starts and stops.
func (s *Simplifier) dropRingStart(first, last int32) (start, stop int32) {
	before, after := first, s.edges.next[first]
	for s.edges.next[before] != last {
		before = s.edges.next[before]
	}
	a, corner, b := s.edges.vertex(before), s.edges.vertex(first), s.edges.vertex(after)
	if chord := newSegment(a, b); chord.distance(corner) > s.tolerance {
		return first, last
	}
	if planar.Turn(a, b, corner) != 0 && (s.edges.obstruct(a, b, 0, 0) || s.jumps([]float64{a.X, a.Y, corner.X, corner.Y, b.X, b.Y})) {
		return first, last
	}
	s.edges.next[first] = none
	s.edges.link(before, after)
	return before, before
}
