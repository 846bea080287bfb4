package arrangement

import (
	"cmp"
	"slices"

	"github.com/rhumb-geo/rhumb/internal/algo/planar"
	"github.com/rhumb-geo/rhumb/internal/base/disjoint"
	"github.com/rhumb-geo/rhumb/internal/base/reuse"
	"github.com/rhumb-geo/rhumb/types"
)

// Rule is an overlay, as the set of the places that it keeps.
type Rule uint8

// The places, each of which is the bit for a set of operands.
const (
	onlyA Rule = 1 << (iota + 1)
	onlyB
	both
)

// The overlays.
const (
	Intersection  = both
	Difference    = onlyA
	SymDifference = onlyA | onlyB
	Union         = onlyA | onlyB | both
)

// Keeps reports whether the overlay has a point, given whether each operand has it.
func (rule Rule) Keeps(inA, inB bool) bool { return rule.keeps(setOf(inA, inB)) }

func (rule Rule) keeps(in operands) bool { return rule>>in&1 != 0 }

func setOf(a, b bool) (set operands) {
	if a {
		set |= 1
	}
	if b {
		set |= 2
	}
	return set
}

func (r *arrangement) ownersOfFace(face int32) operands {
	return setOf(r.faces[face][0] > 0, r.faces[face][1] > 0)
}

func (r *arrangement) ownersOfEdge(h int32) operands {
	return r.edges[h/2].on | r.ownersOfFace(r.halves[h].face) | r.ownersOfFace(r.halves[h^1].face)
}

func (r *arrangement) ownersOfVertex(v *vertex) operands {
	owners := v.on | r.ownersOfFace(v.face)
	for h := range r.spokes(v) {
		owners |= r.ownersOfEdge(h)
	}
	return owners
}

func (r *arrangement) hasNothingUnshared() bool {
	for h, half := range r.halves {
		if half.from != none && (SymDifference.keeps(r.ownersOfFace(half.face)) || SymDifference.keeps(r.ownersOfEdge(int32(h)))) {
			return false
		}
	}
	return !slices.ContainsFunc(r.vertices, func(v vertex) bool { return SymDifference.keeps(r.ownersOfVertex(&v)) })
}

type selection struct {
	*arrangement
	rule Rule
}

func (s selection) hasFace(face int32) bool { return s.rule.keeps(s.ownersOfFace(face)) }

func (s selection) hasAreaRightOf(h int32) bool { return s.hasFace(s.halves[h].face) }

func (s selection) hasLine(h int32) bool {
	return (s.edges[h/2].drawn != 0 || s.rule == Intersection) && s.rule.keeps(s.ownersOfEdge(h)) &&
		!s.hasAreaRightOf(h) && !s.hasAreaRightOf(h^1)
}

func (s selection) hasPoint(v *vertex) bool {
	if v.drawn == 0 && s.rule != Intersection || s.hasFace(v.face) {
		return false
	}
	for h := range s.spokes(v) {
		if s.hasAreaRightOf(h) || s.hasLine(h) {
			return false
		}
	}
	return s.rule.keeps(s.ownersOfVertex(v))
}

func (s selection) points(arena *types.Arena) types.Geometry {
	s.traced = s.traced[:0]
	for i := range s.vertices {
		if v := &s.vertices[i]; s.hasPoint(v) {
			s.traced = append(s.traced, v.point)
		}
	}
	return arena.MultiPoint(s.copyOfTraced(arena))
}

func (s selection) copyOfTraced(arena *types.Arena) []float64 {
	return append(arena.Floats(2 * len(s.traced))[:0], planar.Ordinates(s.traced)...)
}

// lines gives each line the direction of the first of its edges, and starts a loop there.
func (s selection) lines(arena *types.Arena) types.Geometry {
	s.traced = s.traced[:0]
	var ends []int32
	isTaken := make([]bool, len(s.edges))
	for first := int32(0); int(first) < len(s.halves); first += 2 {
		if s.halves[first].from == none || isTaken[first/2] || !s.hasLine(first) {
			continue
		}
		h := first
		for back := s.lineAfter(h ^ 1); back != none; back = s.lineAfter(back) {
			h = back ^ 1
			if h == first {
				break
			}
		}
		s.traced = append(s.traced, s.start(h))
		for ; h != none && !isTaken[h/2]; h = s.lineAfter(h) {
			isTaken[h/2], s.traced = true, append(s.traced, s.start(h^1))
		}
		ends = append(ends, int32(len(s.traced)))
	}
	return arena.MultiLineString(s.copyOfTraced(arena), ends)
}

// lineAfter returns the half-edge by which a line goes on, or none unless there is just one.
func (s selection) lineAfter(h int32) int32 {
	after := int32(none)
	for g := s.halves[h^1].turn; g != h^1; g = s.halves[g].turn {
		if s.hasLine(g) {
			if after != none {
				return none
			}
			after = g
		}
	}
	return after
}

// ring is a stretch of the traced vertices. Its polygon is named by one of its faces.
type ring struct {
	start, end, polygon int32
	turn                int // -1 for a shell, and 1 for a hole
}

func (s selection) area(arena *types.Arena) types.Geometry {
	traced, rings := s.traceRings(s.traced[:0])
	s.traced = traced
	slices.SortStableFunc(rings, func(a, b ring) int { return cmp.Or(cmp.Compare(a.polygon, b.polygon), a.turn-b.turn) })
	points := planar.Points(arena.Floats(2 * len(traced)))[:0]
	var pathEnds, polygonEnds []int32
	for i, ring := range rings {
		points = append(points, traced[ring.start:ring.end]...)
		pathEnds = append(pathEnds, int32(len(points)))
		if i+1 == len(rings) || rings[i+1].polygon != ring.polygon {
			polygonEnds = append(polygonEnds, int32(i+1))
		}
	}
	return arena.MultiPolygon(planar.Ordinates(points), pathEnds, polygonEnds)
}

// traceRings walks each outline with the area to its right, and cuts off a ring whenever it comes back to a vertex.
func (s selection) traceRings(traced []point) (_ []point, rings []ring) {
	polygons := disjoint.New(len(s.faces))
	isOutline := make([]bool, len(s.halves))
	for h, half := range s.halves {
		if half.from == none || !s.hasFace(half.face) {
			continue
		}
		isOutline[h] = !s.hasAreaRightOf(int32(h ^ 1))
		if !isOutline[h] {
			polygons.Join(half.face, s.halves[h^1].face)
		}
	}
	var walk []int32
	places := reuse.Sized(&s.slots, len(s.vertices)) // in the walk, from 1
	clear(places)
	visit := func(v, face int32) {
		if places[v] == 0 {
			walk = append(walk, v)
			places[v] = int32(len(walk))
			return
		}
		start, place := len(traced), places[v]
		for _, passed := range append(walk[place-1:], v) {
			traced, places[passed] = append(traced, s.vertices[passed].point), 0
		}
		walk, places[v] = walk[:place], place
		_, turn := planar.Westmost(traced[start:])
		rings = append(rings, ring{int32(start), int32(len(traced)), polygons.Find(face), turn})
	}
	for first := range int32(len(s.halves)) {
		if !isOutline[first] {
			continue
		}
		visit(s.halves[first].from, s.halves[first].face)
		for h := first; isOutline[h]; {
			isOutline[h] = false
			visit(s.halves[h^1].from, s.halves[h].face)
			for h = s.halves[h^1].turn; s.hasAreaRightOf(h ^ 1); {
				h = s.halves[h].turn
			}
		}
		places[walk[0]], walk = 0, walk[:0]
	}
	return traced, rings
}
