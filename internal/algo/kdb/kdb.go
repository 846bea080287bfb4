// Package kdb cuts the plane into cells that hold about equally many boxes, as Presto does.
package kdb

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/rhumb-geo/rhumb/types"
)

// maxDepth bounds the levels of a tree. Splits at the median need a few dozen for any sample.
const maxDepth = 1000

// Tree is an immutable binary partition. A cell holds its lower sides and not its upper ones.
type Tree struct{ root *node }

type node struct {
	extent      types.Box
	left, right *node // nil in a leaf
	id          int32
}

// Leaf is a cell of a tree.
type Leaf struct {
	ID     int32
	Extent types.Box
}

// Holds reports whether the point lies in the cell.
func (l Leaf) Holds(x, y float64) bool {
	return l.Extent.XMin <= x && x < l.Extent.XMax && l.Extent.YMin <= y && y < l.Extent.YMax
}

func plane() types.Box {
	return types.Box{XMin: math.Inf(-1), YMin: math.Inf(-1), XMax: math.Inf(1), YMax: math.Inf(1)}
}

// corner is the lower left corner of a box, which is all that decides its side of a split.
type corner [2]float64

// Build splits the plane until no cell has more than its share of the boxes, or cannot be split.
// So there may be more or fewer leaves than partitions. They are numbered from 0, left first.
func Build(ctx context.Context, boxes []types.Box, partitions int) (*Tree, error) {
	corners := make([]corner, len(boxes))
	for i, box := range boxes {
		corners[i] = corner{box.XMin, box.YMin}
	}
	b := builder{ctx: ctx, share: (len(boxes) + partitions - 1) / partitions}
	root := b.node(plane(), corners, 1)
	return &Tree{root}, ctx.Err()
}

type builder struct {
	ctx    context.Context
	share  int
	leaves int32
}

func (b *builder) node(extent types.Box, corners []corner, depth int) *node {
	if len(corners) > b.share && depth < maxDepth && b.ctx.Err() == nil {
		first := longerAxis(extent)
		for _, axis := range [...]int{first, 1 - first} {
			at, before := median(corners, axis)
			if left, right, ok := cut(extent, axis, at); ok {
				return &node{
					extent: extent,
					left:   b.node(left, corners[:before], depth+1),
					right:  b.node(right, corners[before:], depth+1),
				}
			}
		}
	}
	b.leaves++
	return &node{extent: extent, id: b.leaves - 1}
}

// longerAxis prefers the axis with more infinite ends, then the longer, then x.
func longerAxis(extent types.Box) int {
	x, y := infinite(extent.XMin)+infinite(extent.XMax), infinite(extent.YMin)+infinite(extent.YMax)
	if x > y || x == y && extent.XMax-extent.XMin >= extent.YMax-extent.YMin {
		return 0
	}
	return 1
}

func infinite(v float64) int {
	if math.IsInf(v, 0) {
		return 1
	}
	return 0
}

// median sorts the corners along the axis. It returns the point halfway between the median and the
// next larger ordinate, which is NaN if there is none, and how many corners come before it.
func median(corners []corner, axis int) (at float64, before int) {
	slices.SortFunc(corners, func(a, b corner) int { return cmp.Compare(a[axis], b[axis]) })
	middle := (len(corners) - 1) / 2
	for i := middle + 1; i < len(corners); i++ {
		if corners[i][axis] != corners[middle][axis] {
			return (corners[middle][axis] + corners[i][axis]) / 2, i
		}
	}
	return math.NaN(), 0
}

// cut halves an extent. ok is false unless both halves have room.
func cut(extent types.Box, axis int, at float64) (left, right types.Box, ok bool) {
	left, right = extent, extent
	if axis == 0 {
		left.XMax, right.XMin = at, at
		return left, right, extent.XMin < at && at < extent.XMax
	}
	left.YMax, right.YMin = at, at
	return left, right, extent.YMin < at && at < extent.YMax
}

// Search appends the ids of the leaves that a box meets, from right to left as in Presto.
func (t *Tree) Search(ids []int32, box types.Box) []int32 { return t.root.search(ids, &box) }

func (n *node) search(ids []int32, box *types.Box) []int32 {
	for e := &n.extent; e.XMin <= box.XMax && box.XMin < e.XMax && e.YMin <= box.YMax && box.YMin < e.YMax; e = &n.extent {
		if n.left == nil {
			return append(ids, n.id)
		}
		ids, n = n.right.search(ids, box), n.left
	}
	return ids
}

// Leaves returns the cells from left to right. tiled reports whether they are numbered in that
// order from 0 and hold each point of the plane exactly once, as those from [Build] do.
func (t *Tree) Leaves() (leaves []Leaf, tiled bool) {
	tiled = t.root.extent == plane()
	var walk func(n *node)
	walk = func(n *node) {
		if n.left == nil {
			tiled = tiled && int(n.id) == len(leaves)
			leaves = append(leaves, Leaf{n.id, n.extent})
			return
		}
		tiled = tiled && (n.isCutAt(0, n.left.extent.XMax) || n.isCutAt(1, n.left.extent.YMax))
		walk(n.left)
		walk(n.right)
	}
	walk(t.root)
	return leaves, tiled
}

func (n *node) isCutAt(axis int, at float64) bool {
	left, right, ok := cut(n.extent, axis, at)
	return ok && left == n.left.extent && right == n.right.extent
}
