// Package edgetree is a binary tree of boxes over runs of consecutive edges, for finding the edges of
// one or two geometries that come near each other.
//
// Edges that follow each other along a path are near each other already, so the tree is built without
// sorting: its owner adds the leaves in order, and [Tree.Link] pairs them up by halves.
package edgetree

import "github.com/rhumb-geo/rhumb/types"

// EdgesPerLeaf is the most edges in a leaf. Its 9 vertices take 144 bytes and its two nodes 96, so a
// tree is smaller than the vertices that it indexes, and two leaves have only 64 pairs of edges.
const EdgesPerLeaf = 8

// Node is a leaf, or the parent of two nodes.
type Node struct {
	Box types.Box
	// First and Last are a leaf's first and last vertex. A parent keeps the places of its children there.
	First, Last int32
	// Path is the number of the line or ring that a leaf lies on, and negative in a parent.
	Path int32
}

// IsLeaf reports whether n has edges rather than children.
func (n *Node) IsLeaf() bool { return n.Path >= 0 }

// Tree lists the leaves and, once it is linked, the parents after them. Cutting it to no length keeps
// its memory for the next. Goroutines may share one that is linked.
type Tree []Node

// Link adds the parents to a tree that has one or more leaves and nothing else.
func (t *Tree) Link() { t.link(0, int32(len(*t))) }

// link returns the place of the root over the leaves from start up to end.
func (t *Tree) link(start, end int32) int32 {
	if end-start == 1 {
		return start
	}
	middle := (start + end) / 2
	left, right := t.link(start, middle), t.link(middle, end)
	*t = append(*t, Node{Box: (*t)[left].Box.Union((*t)[right].Box), First: left, Last: right, Path: -1})
	return int32(len(*t) - 1)
}

// Root returns the node over all leaves.
func (t Tree) Root() *Node { return &t[len(t)-1] }

// Children returns the two nodes under a parent.
func (t Tree) Children(parent *Node) (left, right *Node) { return &t[parent.First], &t[parent.Last] }

// ShouldSplit reports whether a search of two nodes, which are not both leaves, descends a rather than b.
// Splitting the larger rules out more.
func ShouldSplit(a, b *Node) bool {
	return b.IsLeaf() || !a.IsLeaf() && a.Box.HalfPerimeter() >= b.Box.HalfPerimeter()
}
