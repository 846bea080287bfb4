package simplify

import (
	"math/bits"

	"github.com/rhumb-geo/rhumb/internal/algo/planar"
	"github.com/rhumb-geo/rhumb/internal/base/reuse"
	"github.com/rhumb-geo/rhumb/types"
)

// none is the successor of a vertex that has been dropped, or ends a path.
const none = -1

// verticesPerLeaf is larger than in a tree of fixed edges, since most of a leaf's soon go.
const verticesPerLeaf = 16

// edges is the paths as they stand, with an index that follows the changes. An edge belongs to the vertex that it starts from.
type edges struct {
	xy   []float64
	next []int32
	// boxes is a binary heap, in whose second half each box bounds the edges of consecutive vertices. Boxes only grow.
	boxes []types.Box
}

func (e *edges) vertex(i int32) planar.Point { return planar.Point{X: e.xy[2*i], Y: e.xy[2*i+1]} }

func (e *edges) reset(xy []float64, pathEnds []int32) {
	e.xy = xy
	vertices := len(xy) / 2
	for i := range reuse.Sized(&e.next, vertices) {
		e.next[i] = int32(i + 1)
	}
	leaves := 1 << bits.Len(uint(vertices/verticesPerLeaf))
	for i := range reuse.Sized(&e.boxes, 2*leaves) {
		e.boxes[i] = types.EmptyBox()
	}
	first := 0
	for _, end := range pathEnds {
		last := int(end) - 1
		e.next[last] = none
		for start, stop := first, 0; start < last; start = stop {
			stop = min(start-start%verticesPerLeaf+verticesPerLeaf, last)
			box := &e.boxes[leaves+start/verticesPerLeaf]
			*box = box.Union(types.BoxOf(xy[2*start : 2*stop+2]))
		}
		first = int(end)
	}
	for i := leaves - 1; i > 0; i-- {
		e.boxes[i] = e.boxes[2*i].Union(e.boxes[2*i+1])
	}
}

// join drops the vertices between two.
func (e *edges) join(first, last int32) {
	for i := first + 1; i < last; i++ {
		e.next[i] = none
	}
	e.link(first, last)
}

func (e *edges) link(from, to int32) {
	e.next[from] = to
	p := e.vertex(to)
	for i := len(e.boxes)/2 + int(from)/verticesPerLeaf; i > 0 && !e.boxes[i].ContainsPoint(p.X, p.Y); i /= 2 {
		e.boxes[i] = e.boxes[i].Union(types.Box{XMin: p.X, YMin: p.Y, XMax: p.X, YMax: p.Y})
	}
}

// obstruct reports whether the segment from a to b would meet an edge anywhere but at an end of both.
// The edges of the vertices from first up to last do not count.
func (e *edges) obstruct(a, b planar.Point, first, last int32) bool {
	box := types.Box{XMin: min(a.X, b.X), YMin: min(a.Y, b.Y), XMax: max(a.X, b.X), YMax: max(a.Y, b.Y)}
	leaves := len(e.boxes) / 2
	for node := 1; ; {
		meets := e.boxes[node].Intersects(box)
		if meets && node < leaves {
			node *= 2
			continue
		}
		if meets && e.leafObstructs(int32(node-leaves)*verticesPerLeaf, a, b, &box, first, last) {
			return true
		}
		node >>= bits.TrailingZeros(^uint(node)) // up past every node that is the second of two
		if node == 0 {
			return false
		}
		node++
	}
}

func (e *edges) leafObstructs(start int32, a, b planar.Point, box *types.Box, first, last int32) bool {
	for i := start; i < min(start+verticesPerLeaf, int32(len(e.next))); i++ {
		if e.next[i] == none || first <= i && i < last {
			continue
		}
		c, d := e.vertex(i), e.vertex(e.next[i])
		isApart := c.X < box.XMin && d.X < box.XMin || c.X > box.XMax && d.X > box.XMax ||
			c.Y < box.YMin && d.Y < box.YMin || c.Y > box.YMax && d.Y > box.YMax
		if !isApart && clash(a, b, c, d) {
			return true
		}
	}
	return false
}

// clash reports whether two segments whose boxes meet are the same, or share a point that is not an end of both.
func clash(a, b, c, d planar.Point) bool {
	if a != c && a != d {
		a, b = b, a
	}
	if a == d {
		c, d = d, c
	}
	if a != c {
		return planar.Turn(a, b, c)*planar.Turn(a, b, d) <= 0 && planar.Turn(c, d, a)*planar.Turn(c, d, b) <= 0
	}
	// They start from one point, and so overlap if they leave it in one direction.
	alike := func(from, one, other float64) bool {
		return one > from == (other > from) && one < from == (other < from)
	}
	return alike(a.X, b.X, d.X) && alike(a.Y, b.Y, d.Y) && planar.Turn(a, b, d) == 0
}

// jumps reports whether joining the ends of a run of vertices would put another path on the other side of it.
func (s *Simplifier) jumps(run []float64) bool {
	if len(s.witnesses) == 1 {
		return false
	}
	box, last := types.BoxOf(run), len(run)-2
	near := s.layout.pathsNear(box)
	s.measured += len(near)
	for _, path := range near {
		p := s.witnesses[path]
		if !box.ContainsPoint(p.X, p.Y) || int(path) == s.path {
			continue
		}
		changes := liesToTheRight(p, run[:2], run[last:])
		for i := 0; i < last; i += 2 {
			changes = changes != liesToTheRight(p, run[i:], run[i+2:])
		}
		if changes {
			return true
		}
	}
	return false
}

// liesToTheRight reports whether an edge crosses the ray that goes east from p. Its lower end counts, and not its upper.
func liesToTheRight(p planar.Point, from, to []float64) bool {
	low, high := planar.Point{X: from[0], Y: from[1]}, planar.Point{X: to[0], Y: to[1]}
	if low.Y > high.Y {
		low, high = high, low
	}
	return low.Y <= p.Y && p.Y < high.Y && planar.Turn(low, high, p) > 0
}
