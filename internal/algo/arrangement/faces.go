package arrangement

import (
	"math"
	"math/bits"
	"slices"

	"github.com/rhumb-geo/rhumb/internal/algo/planar"
	"github.com/rhumb-geo/rhumb/internal/base/reuse"
	"github.com/rhumb-geo/rhumb/types"
)

const none = -1

type vertex struct {
	point
	// spoke is the first half-edge that leaves it, counter-clockwise from the south, or none.
	spoke int32
	// face is one that it borders or lies in.
	face int32
	// on and drawn are as in an edge, for the points that lie here.
	on, drawn operands
}

// halfEdge is an edge in one direction. Half-edge h is on edge h/2, and h^1 runs the other way.
type halfEdge struct {
	from int32 // none if the edge was merged or is a point
	turn int32 // the next that leaves the same vertex, counter-clockwise
	face int32 // to its right
}

func (r *arrangement) start(h int32) point { return r.vertices[r.halves[h].from].point }

// link finds the vertices, and the order of the edges around each.
func (r *arrangement) link() {
	// The slots are a hash table of the vertices, with open addressing. There may be two for each edge.
	slots := reuse.Sized(&r.slots, 2<<bits.Len(uint(len(r.edges))))
	for i := range slots {
		slots[i] = none
	}
	r.vertices = slices.Grow(r.vertices[:0], len(r.edges))
	idOf := func(p point) int32 {
		if last := len(r.vertices) - 1; last >= 0 && r.vertices[last].point == p {
			return int32(last)
		}
		slot := int(p.Hash()) & (len(slots) - 1)
		for slots[slot] != none && r.vertices[slots[slot]].point != p {
			slot = (slot + 1) & (len(slots) - 1)
		}
		if slots[slot] == none {
			slots[slot], r.vertices = int32(len(r.vertices)), append(r.vertices, vertex{point: p, spoke: none, face: none})
		}
		return slots[slot]
	}
	for i := range reuse.Sized(&r.halves, 2*len(r.edges)) {
		r.halves[i] = halfEdge{none, none, none}
	}
	for i, e := range r.edges {
		switch {
		case e.isMerged:
		case e.From == e.To:
			id := idOf(e.From)
			r.vertices[id].on, r.vertices[id].drawn = e.on, e.drawn
		default:
			r.attach(int32(2*i), idOf(e.From))
			r.attach(int32(2*i+1), idOf(e.To))
		}
	}
	var spokes []int32
	for i := range r.vertices {
		spokes = r.sortSpokes(&r.vertices[i], spokes[:0])
	}
}

// attach adds a half-edge to a vertex's list, which is not yet in order.
func (r *arrangement) attach(h, v int32) {
	r.halves[h].from, r.halves[h].turn = v, r.vertices[v].spoke
	r.vertices[v].spoke = h
}

func (r *arrangement) sortSpokes(v *vertex, spokes []int32) []int32 {
	for h := v.spoke; h != none; h = r.halves[h].turn {
		spokes = append(spokes, h)
	}
	slices.SortFunc(spokes, func(g, h int32) int {
		p, q := r.start(g^1), r.start(h^1)
		if side := v.Compare(p); side != v.Compare(q) {
			return side
		}
		return -planar.Turn(v.point, p, q)
	})
	for i, h := range spokes {
		v.spoke, r.halves[h].turn = spokes[0], spokes[(i+1)%len(spokes)]
	}
	return spokes
}

// spokes yields the half-edges that leave a vertex.
func (r *arrangement) spokes(v *vertex) func(yield func(int32) bool) {
	return func(yield func(int32) bool) {
		for h := v.spoke; h != none && yield(h); {
			if h = r.halves[h].turn; h == v.spoke {
				return
			}
		}
	}
}

// findFaces gives each half-edge and vertex its face, and each face its winding numbers.
func (r *arrangement) findFaces() error {
	r.faces = append(r.faces[:0], windings{})
	corners := r.westmostVertices()
	hasRings := slices.ContainsFunc(r.edges, func(e edge) bool { return e.step != windings{} })
	if hasRings {
		// What lies west of a connected part then has its faces before that part does.
		slices.SortFunc(corners, func(v, w int32) int { return r.vertices[v].Compare(r.vertices[w].point) })
	}
	var waiting []int32
	for i, id := range corners {
		if i%stepsPerCheck == 0 && r.ctx.Err() != nil {
			break
		}
		v := &r.vertices[id]
		v.face = 0
		if hasRings {
			v.face = r.faceWestOf(v.point)
		}
		if v.spoke != none {
			waiting = r.encircle(v.spoke, v.face, waiting)
		}
		for len(waiting) > 0 {
			h := waiting[len(waiting)-1]
			waiting = waiting[:len(waiting)-1]
			if r.halves[h].face == none {
				r.faces = append(r.faces, r.faces[r.halves[h^1].face].plus(r.edges[h/2].step, 1-2*(h&1)))
				waiting = r.encircle(h, int32(len(r.faces)-1), waiting)
			}
		}
	}
	return r.ctx.Err()
}

// encircle follows a face's outline from a half-edge, and appends the half-edges across it.
func (r *arrangement) encircle(h, face int32, across []int32) []int32 {
	for first := h; r.halves[h].face == none; h = r.halves[h^1].turn {
		r.halves[h].face, r.vertices[r.halves[h].from].face = face, face
		if h == first || r.halves[r.halves[h].turn].turn != h { // or the same face lies across as just before
			across = append(across, h^1)
		}
	}
	return across
}

// westmostVertices returns the least vertex of each connected part.
func (r *arrangement) westmostVertices() (corners []int32) {
	seen := make([]bool, len(r.vertices))
	var waiting []int32
	for least := range int32(len(r.vertices)) {
		if seen[least] {
			continue
		}
		seen[least], waiting = true, append(waiting, least)
		for len(waiting) > 0 {
			v := waiting[len(waiting)-1]
			waiting = waiting[:len(waiting)-1]
			if r.vertices[v].Compare(r.vertices[least].point) < 0 {
				least = v
			}
			for h := range r.spokes(&r.vertices[v]) {
				if next := r.halves[h^1].from; !seen[next] {
					seen[next], waiting = true, append(waiting, next)
				}
			}
		}
		corners = append(corners, least)
	}
	return corners
}

// faceWestOf returns the face just west of a vertex: that of the first edge on a ray to the west, which runs
// a hair above the vertex. The ray is tried at growing lengths, so that it costs no more than its first hit needs.
func (r *arrangement) faceWestOf(p point) int32 {
	extent := r.index.extent
	// Evenly spread edges would be met within about 1/√edges of the width.
	length := max((extent.XMax-extent.XMin)/math.Sqrt(float64(len(r.edges))), math.SmallestNonzeroFloat64)
	for ; ; length *= 4 {
		end, nearest := point{X: p.X - length, Y: p.Y}, int32(none)
		for _, run := range r.index.near(types.Box{XMin: end.X, YMin: p.Y, XMax: p.X, YMax: p.Y}) {
			for i := r.index.starts[run]; i < r.index.starts[run+1]; i++ {
				e, rising := &r.edges[i], 2*i
				if e.isMerged || (e.From.Y > p.Y) == (e.To.Y > p.Y) {
					continue
				}
				if e.From.Y > p.Y {
					rising++
				}
				low, high := r.start(rising), r.start(rising^1)
				if planar.Turn(low, high, p) < 0 && planar.Turn(low, high, end) >= 0 && (nearest == none || r.isEastOf(rising, nearest)) {
					nearest = rising
				}
			}
		}
		if nearest != none {
			return r.halves[nearest].face
		}
		if end.X <= extent.XMin {
			return 0
		}
	}
}

// isEastOf compares two rising half-edges that span one height.
func (r *arrangement) isEastOf(g, h int32) bool {
	if r.start(g).Y < r.start(h).Y {
		return !r.isEastOf(h, g)
	}
	probe := r.start(g)
	if probe == r.start(h) {
		probe = r.start(g ^ 1)
	}
	return planar.Turn(r.start(h), r.start(h^1), probe) < 0
}
