package tracer

import (
	"github.com/rhumb-geo/rhumb/internal/algo/hilbert"
	"github.com/rhumb-geo/rhumb/internal/algo/planar"
	"github.com/rhumb-geo/rhumb/internal/algo/rect"
)

// node belongs to a binary tree of boxes whose root is the last node. A leaf is a run of edges that
// all head into the same quadrant, so that they cannot meet each other and its ends give its box.
type node struct {
	box         rect.Box
	first, last int32 // a leaf's vertices, or else the two children
	path        int32 // negative unless it is a leaf
}

const (
	edgesPerLeaf      = 8
	mostUnsortedPaths = 16
)

// index builds the tree of the paths, and sets the margin and the budget.
func (t *Tracer) index() bool {
	if t.declined || len(t.paths) == 0 {
		return false
	}
	t.nodes = t.nodes[:0]
	if len(t.paths) <= mostUnsortedPaths {
		for i := range t.paths {
			t.addLeaves(int32(i))
		}
	} else {
		starts := make([]rect.Box, len(t.paths))
		for i, p := range t.paths {
			starts[i] = boxOf(t.vertices[p.start], t.vertices[p.start])
		}
		for _, i := range hilbert.Order(t.context(), starts) {
			t.addLeaves(i)
		}
	}
	scale := scaleOf(t.nodes[t.join(0, int32(len(t.nodes)))].box)
	t.margin, t.steps, t.reserve = scale*relativeMargin, spareSteps, stepsPerVertex*len(t.vertices)
	t.declined = t.declined || !(smallestScale <= scale && scale <= largestScale)
	return !t.declined
}

func (t *Tracer) addLeaves(path int32) {
	v, p := t.vertices, t.paths[path]
	for first := p.start; first < p.end-1; {
		last := first + 1
		west, south := v[last].X < v[first].X, v[last].Y < v[first].Y
		for last < p.end-1 && last-first < edgesPerLeaf && !hasNaN(v[last]) &&
			(v[last+1].X < v[last].X) == west && (v[last+1].Y < v[last].Y) == south {
			last++
		}
		t.declined = t.declined || hasNaN(v[first]) || hasNaN(v[last])
		t.nodes = append(t.nodes, node{boxOf(v[first], v[last]), first, last, path})
		first = last
	}
}

func (t *Tracer) join(start, end int32) int32 {
	if end-start == 1 {
		return start
	}
	left, right := t.join(start, (start+end)/2), t.join((start+end)/2, end)
	t.nodes = append(t.nodes, node{t.nodes[left].box.Union(t.nodes[right].box), left, right, -1})
	return int32(len(t.nodes) - 1)
}

func (t *Tracer) root() *node { return &t.nodes[len(t.nodes)-1] }

// hit is an edge that a ray crosses. winding is what it adds to the clockwise turns around the ray's origin.
type hit struct{ path, winding int32 }

// castWest returns the edges of all paths but one that a ray from p to the west crosses.
func (t *Tracer) castWest(p point, except int) []hit {
	t.hits = t.hits[:0]
	t.castInto(t.root(), p, int32(except))
	return t.hits
}

func (t *Tracer) castInto(n *node, p point, except int32) {
	if p.Y < n.box.YMin || p.Y >= n.box.YMax || p.X < n.box.XMin || n.path == except || !t.spend(1) {
		return
	}
	if n.path < 0 {
		t.castInto(&t.nodes[n.first], p, except)
		t.castInto(&t.nodes[n.last], p, except)
		return
	}
	for i := n.first; i < n.last; i++ {
		a, b := t.vertices[i], t.vertices[i+1]
		if a.Y <= p.Y && p.Y < b.Y && planar.Turn(a, b, p) < 0 {
			t.hits = append(t.hits, hit{n.path, 1})
		} else if b.Y <= p.Y && p.Y < a.Y && planar.Turn(a, b, p) > 0 {
			t.hits = append(t.hits, hit{n.path, -1})
		}
	}
}
