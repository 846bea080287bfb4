package planar

import (
	"context"
	"slices"

	"github.com/rhumb-geo/rhumb/internal/algo/edgetree"
	"github.com/rhumb-geo/rhumb/internal/algo/hilbert"
	"github.com/rhumb-geo/rhumb/types"
)

// Paths can come in any order, which leaves the top log₂(paths) levels of a tree without power to prune.
// Up to this many, those are at most 6 levels, which are cheaper to visit than to sort away.
const mostUnsortedPaths = 64

// edges returns the tree of g, which has vertices.
func (g *Prepared) edges() edgetree.Tree {
	if t := g.tree.Load(); t != nil {
		return *t
	}
	t := g.spare
	if t == nil {
		t = new(edgetree.Tree)
	}
	*t = g.leaves(*t)
	t.Link()
	g.tree.Store(t)
	return *t
}

// leaves cuts g's paths into leaves, in the memory of an old tree, with room for as many parents.
func (g *Prepared) leaves(old edgetree.Tree) edgetree.Tree {
	paths := len(g.pathEnds)
	if paths == 0 {
		paths = len(g.xy) / 2
	}
	t := slices.Grow(old[:0], 2*(len(g.xy)/2/edgetree.EdgesPerLeaf+paths))
	path := int32(0)
	for start, end := range g.paths {
		for first := start; first == start || first < end-1; first += edgetree.EdgesPerLeaf {
			last := min(first+edgetree.EdgesPerLeaf, end-1)
			t = append(t, edgetree.Node{Box: types.BoxOf(g.xy[2*first : 2*last+2]), First: int32(first), Last: int32(last), Path: path})
		}
		path++
	}
	if paths > mostUnsortedPaths {
		sortLeaves(t)
	}
	return t
}

func sortLeaves(t edgetree.Tree) {
	leaves := slices.Clone(t)
	boxes := make([]types.Box, len(leaves))
	for i, leaf := range leaves {
		boxes[i] = leaf.Box
	}
	// The tree outlives the call that builds it, so it has to be whole.
	for i, leaf := range hilbert.Order(context.Background(), boxes) {
		t[i] = leaves[leaf]
	}
}

// segments yields a leaf's edges, or for a lone vertex one edge of no length.
func segments(leaf *edgetree.Node, xy []float64) func(yield func(a, b Point) bool) {
	return func(yield func(a, b Point) bool) {
		for i := int(leaf.First); i == int(leaf.First) || i < int(leaf.Last); i++ {
			if !yield(vertex(xy, i), vertex(xy, min(i+1, int(leaf.Last)))) {
				return
			}
		}
	}
}
