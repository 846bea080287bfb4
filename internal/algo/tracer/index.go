package tracer

import (
	"github.com/rhumb-geo/rhumb/internal/algo/edgetree"
	"github.com/rhumb-geo/rhumb/internal/algo/hilbert"
	"github.com/rhumb-geo/rhumb/internal/algo/planar"
	"github.com/rhumb-geo/rhumb/types"
)

// Paths can come in any order, which leaves the top log₂(paths) levels of the tree without power to prune.
// A search for crossings tries each pair of those: up to this many, at most 120.
const mostUnsortedPaths = 16

// index builds the tree of the paths, and sets the margin and the budget.
func (t *Tracer) index() bool {
	if t.declined || len(t.paths) == 0 {
		return false
	}
	t.tree = t.tree[:0]
	if len(t.paths) <= mostUnsortedPaths {
		for i := range t.paths {
			t.addLeaves(int32(i))
		}
	} else {
		starts := make([]types.Box, len(t.paths))
		for i, p := range t.paths {
			starts[i] = boxOf(t.vertices[p.start], t.vertices[p.start])
		}
		for _, i := range hilbert.Order(t.context(), starts) {
			t.addLeaves(i)
		}
	}
	t.tree.Link()
	scale := planar.Scale(t.tree.Root().Box)
	t.margin, t.steps, t.reserve = scale*relativeMargin, spareSteps, stepsPerVertex*len(t.vertices)
	t.declined = t.declined || !(smallestScale <= scale && scale <= largestScale)
	return !t.declined
}

// addLeaves cuts a path into monotone chains: the edges of a leaf all head into the same quadrant, so
// that they cannot meet each other and its ends give its box.
func (t *Tracer) addLeaves(path int32) {
	v, p := t.vertices, t.paths[path]
	for first := p.start; first < p.end-1; {
		last := first + 1
		west, south := v[last].X < v[first].X, v[last].Y < v[first].Y
		for last < p.end-1 && last-first < edgetree.EdgesPerLeaf && !hasNaN(v[last]) &&
			(v[last+1].X < v[last].X) == west && (v[last+1].Y < v[last].Y) == south {
			last++
		}
		t.declined = t.declined || hasNaN(v[first]) || hasNaN(v[last])
		t.tree = append(t.tree, edgetree.Node{Box: boxOf(v[first], v[last]), First: first, Last: last, Path: path})
		first = last
	}
}

// hit is an edge that a ray crosses. winding is what it adds to the clockwise turns around the ray's origin.
type hit struct{ path, winding int32 }

// castWest returns the edges of all paths but one that a ray from p to the west crosses.
func (t *Tracer) castWest(p point, except int) []hit {
	t.hits = t.hits[:0]
	t.castInto(t.tree.Root(), p, int32(except))
	return t.hits
}

func (t *Tracer) castInto(n *edgetree.Node, p point, except int32) {
	if p.Y < n.Box.YMin || p.Y >= n.Box.YMax || p.X < n.Box.XMin || n.Path == except || !t.spend(1) {
		return
	}
	if !n.IsLeaf() {
		left, right := t.tree.Children(n)
		t.castInto(left, p, except)
		t.castInto(right, p, except)
		return
	}
	for i := n.First; i < n.Last; i++ {
		a, b := t.vertices[i], t.vertices[i+1]
		if a.Y <= p.Y && p.Y < b.Y && planar.Turn(a, b, p) < 0 {
			t.hits = append(t.hits, hit{n.Path, 1})
		} else if b.Y <= p.Y && p.Y < a.Y && planar.Turn(a, b, p) > 0 {
			t.hits = append(t.hits, hit{n.Path, -1})
		}
	}
}
