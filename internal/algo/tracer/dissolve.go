package tracer

import (
	"context"
	"math/bits"
	"slices"

	"github.com/rhumb-geo/rhumb/internal/algo/planar"
)

// Valid polygons with clockwise shells go once around each point inside them, so their union is
// where the turns of all their rings add up to one or more. Dropping two edges that run opposite
// ways between the same vertices changes no point's sum, and leaves little of a coverage.

// Dissolve returns the union of valid areas, or declines. Where what is left of the rings touches
// itself, the result is only a candidate: it is the union if it is valid, which the caller must test.
func (t *Tracer) Dissolve(areas []Area) (union Area, isCandidate, ok bool) {
	t.reset()
	for _, a := range areas {
		t.addWound(a)
	}
	if t.declined || !t.shared.mark(t.context(), t.vertices, t.paths) {
		return Area{}, false, false
	}
	loops := t.shared.loops(t.vertices, t.paths)
	t.reset()
	t.addRings(loops, 0)
	if union, ok = t.trace(positiveWinding); ok {
		return union, false, true
	}
	t.rings.reset()
	t.rings.XY, t.rings.PathEnds = append(t.rings.XY, loops.XY...), append(t.rings.PathEnds, loops.PathEnds...)
	union, ok = t.polygons(true)
	return union, true, ok
}

// addWound adds a's shells clockwise and its holes counter-clockwise. The sum by which Presto winds
// rings will not do here, since it can have the wrong sign for a tiny one.
func (t *Tracer) addWound(a Area) {
	shell := int32(0)
	for _, end := range a.PolygonEnds {
		for i := shell; i < end; i++ {
			start := len(t.vertices)
			t.addPath(a.ring(int(i)), 0, true)
			if t.declined {
				return
			}
			if _, turn := planar.Westmost(t.vertices[start:]); (turn > 0) == (i == shell) {
				slices.Reverse(t.vertices[start:])
			}
		}
		shell = end
	}
}

type sharedEdges struct {
	table    []int32 // open addressing; an edge's number plus one
	isShared []bool
	runs     []run
	leaving  map[point]int32 // the latest unused run from a vertex, plus one
	walk     []point
	walked   map[point]int32 // the place of each vertex in walk
	left     Area
}

// run is a stretch of edges that are not shared. next leads to another from the same vertex, plus one.
type run struct{ first, last, next int32 }

// mark finds the pairs of opposite edges. It declines if two edges run the same way.
func (s *sharedEdges) mark(ctx context.Context, v []point, paths []path) bool {
	size := 2 << bits.Len(uint(len(v)))
	s.table, s.isShared = slices.Grow(s.table[:0], size)[:size], slices.Grow(s.isShared[:0], len(v))[:len(v)]
	clear(s.table)
	clear(s.isShared)
	for _, p := range paths {
		if ctx.Err() != nil {
			return false
		}
		from := v[p.start].Hash()
		for i := p.start; i < p.end-1; i++ {
			to := v[i+1].Hash()
			slot := int(from+to) & (size - 1)
			for ; s.table[slot] != 0; slot = (slot + 1) & (size - 1) {
				j := s.table[slot] - 1
				opposite := v[j] == v[i+1] && v[j+1] == v[i]
				if v[j] == v[i] && v[j+1] == v[i+1] || opposite && s.isShared[j] {
					return false
				}
				if opposite {
					s.isShared[i], s.isShared[j] = true, true
					break
				}
			}
			s.table[slot], from = i+1, to
		}
	}
	return true
}

// loops joins the edges that are not shared into rings.
func (s *sharedEdges) loops(v []point, paths []path) Area {
	if s.leaving == nil {
		s.leaving, s.walked = map[point]int32{}, map[point]int32{}
	}
	s.left.reset()
	s.runs = s.runs[:0]
	for _, p := range paths {
		s.addRuns(v, p)
	}
	for _, r := range s.runs {
		// As many runs leave a vertex as reach it, so a walk ends only where it began.
		at := v[r.first]
		s.walk = s.walk[:0]
		s.visit(at)
		for id := s.leaving[at]; id != 0; id = s.leaving[at] {
			next := s.runs[id-1]
			s.leaving[at], at = next.next, v[next.last]
			for _, vertex := range v[next.first+1 : next.last+1] {
				s.visit(vertex)
			}
		}
		delete(s.walked, at)
	}
	clear(s.leaving)
	return s.left
}

func (s *sharedEdges) addRuns(v []point, p path) {
	if !slices.Contains(s.isShared[p.start:p.end], true) {
		s.left.add(v[p.start:p.end]...)
		s.left.endRing()
		return
	}
	for first := p.start; first < p.end-1; first++ {
		last := first
		for last < p.end-1 && !s.isShared[last] {
			last++
		}
		if last > first {
			s.runs = append(s.runs, run{first, last, s.leaving[v[first]]})
			s.leaving[v[first]], first = int32(len(s.runs)), last
		}
	}
}

// visit extends the walk, and cuts off a ring when it comes back to a vertex.
func (s *sharedEdges) visit(vertex point) {
	place, seen := s.walked[vertex]
	if !seen {
		s.walked[vertex] = int32(len(s.walk))
		s.walk = append(s.walk, vertex)
		return
	}
	s.left.add(s.walk[place:]...)
	s.left.add(vertex)
	s.left.endRing()
	for _, passed := range s.walk[place+1:] {
		delete(s.walked, passed)
	}
	s.walk = s.walk[:place+1]
}
