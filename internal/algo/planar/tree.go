package planar

import (
	"context"
	"slices"

	"github.com/rhumb-geo/rhumb/internal/algo/hilbert"
	"github.com/rhumb-geo/rhumb/internal/algo/rect"
)

// tree is a binary tree of boxes over runs of consecutive edges. The root is the last node.
type tree struct{ nodes []node }

// node is a leaf over the vertices from first to last, or else the parent of two nodes.
type node struct {
	box         rect.Box
	first, last int32
	isLeaf      bool
}

const (
	edgesPerLeaf = 8
	// A path's edges are near each other already, but many paths can come in any order.
	mostUnsortedPaths = 64
)

func (t *tree) root() *node { return &t.nodes[len(t.nodes)-1] }

// edges returns the tree of f, which has vertices.
func (f *Figure) edges() *tree {
	if t := f.tree.Load(); t != nil {
		return t
	}
	t := f.spare
	if t == nil {
		t = new(tree)
	}
	t.build(f)
	f.tree.Store(t)
	return t
}

func (t *tree) build(f *Figure) {
	paths := len(f.pathEnds)
	if paths == 0 {
		paths = len(f.xy) / 2
	}
	t.nodes = slices.Grow(t.nodes[:0], 2*(len(f.xy)/2/edgesPerLeaf+paths))
	for start, end := range f.paths {
		for first := start; first == start || first < end-1; first += edgesPerLeaf {
			last := min(first+edgesPerLeaf, end-1)
			t.nodes = append(t.nodes, node{rect.Of(f.xy[2*first : 2*last+2]), int32(first), int32(last), true})
		}
	}
	if paths > mostUnsortedPaths {
		t.sortLeaves()
	}
	t.join(0, len(t.nodes))
}

func (t *tree) sortLeaves() {
	leaves := slices.Clone(t.nodes)
	boxes := make([]rect.Box, len(leaves))
	for i, leaf := range leaves {
		boxes[i] = leaf.box
	}
	// The tree outlives the call that builds it, so it has to be whole.
	for i, leaf := range hilbert.Order(context.Background(), boxes) {
		t.nodes[i] = leaves[leaf]
	}
}

// join returns the root over the leaves from start up to end.
func (t *tree) join(start, end int) int32 {
	if end-start == 1 {
		return int32(start)
	}
	middle := (start + end) / 2
	left, right := t.join(start, middle), t.join(middle, end)
	t.nodes = append(t.nodes, node{box: t.nodes[left].box.Union(t.nodes[right].box), first: left, last: right})
	return int32(len(t.nodes) - 1)
}

// shouldSplit reports whether a walk over two trees descends a, rather than b. They are not both leaves.
func shouldSplit(a, b *node) bool {
	return b.isLeaf || !a.isLeaf && halfPerimeter(a.box) >= halfPerimeter(b.box)
}

func halfPerimeter(b rect.Box) float64 { return b.XMax - b.XMin + b.YMax - b.YMin }

// segments yields a leaf's edges, or for a lone vertex one edge of no length.
func (n *node) segments(xy []float64) func(yield func(a, b Point) bool) {
	return func(yield func(a, b Point) bool) {
		for i := int(n.first); i == int(n.first) || i < int(n.last); i++ {
			if !yield(vertex(xy, i), vertex(xy, min(i+1, int(n.last)))) {
				return
			}
		}
	}
}
