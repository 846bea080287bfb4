// Package rtree finds the boxes that meet a box, or lie near it, among a fixed set.
//
// Boxes are held as float32 offsets from a point amid them. Rounding keeps order, so a search
// never misses a box, but it may return one that lies a rounding error away.
package rtree

import (
	"context"
	"math"
	"math/bits"
	"slices"

	"github.com/rhumb-geo/rhumb/internal/algo/hilbert"
	"github.com/rhumb-geo/rhumb/internal/base/branchless"
	"github.com/rhumb-geo/rhumb/internal/base/share"
	"github.com/rhumb-geo/rhumb/types"
)

// fanOut is the number of boxes in a node: two vectors of each side.
const fanOut = 16

// flatBoxes is the most boxes for which a flat list answers as fast as a tree; see BenchmarkCrossover.
const flatBoxes = 48

// boxesPerCheck is how many boxes a loop handles between looks at its context: well under a millisecond of work.
const boxesPerCheck = 1 << 12

// node holds boxes side by side. Unused places are NaN, which meets nothing.
type node struct{ xMin, yMin, xMax, yMax [fanOut]float32 }

type box32 struct{ xMin, yMin, xMax, yMax float32 }

// Tree is an immutable index of boxes, safe for concurrent use.
type Tree struct {
	// levels[0] holds the boxes. Box i of any other level bounds node i of the level below.
	// A flat list has just one level.
	levels           [][]node
	ids              []int32
	originX, originY float64
}

// New indexes boxes, none of them empty, in a flat list or a packed tree, whichever is faster for
// their number. Searches report box i as ids[i]. New keeps neither slice. Once ctx is done it soon
// returns a tree that may lack boxes, so the caller must check ctx before it trusts a search.
func New(ctx context.Context, boxes []types.Box, ids []int32) *Tree {
	if len(boxes) <= flatBoxes {
		return newFlat(boxes, ids)
	}
	return newPacked(ctx, boxes, ids)
}

func newFlat(boxes []types.Box, ids []int32) *Tree {
	order := make([]int32, len(boxes))
	for i := range order {
		order[i] = int32(i)
	}
	return newLeaves(context.Background(), boxes, ids, order)
}

func newPacked(ctx context.Context, boxes []types.Box, ids []int32) *Tree {
	return NewInOrder(ctx, boxes, ids, hilbert.Order(ctx, boxes))
}

// NewInOrder is [New] for the boxes that order lists, which it packs as they come. It keeps order. If ids is nil,
// searches report each box by its place there.
func NewInOrder(ctx context.Context, boxes []types.Box, ids, order []int32) *Tree {
	t := newLeaves(ctx, boxes, ids, order)
	if ctx.Err() != nil {
		return newFlat(nil, nil)
	}
	for below := t.levels[0]; len(below) > 1; {
		level := newLevel(len(below))
		share.Stretches(context.WithoutCancel(ctx), len(below), func(start, end int) {
			for i := start; i < end; i++ {
				level[i/fanOut].set(i%fanOut, below[i].bounds())
			}
		})
		t.levels, below = append(t.levels, level), level
	}
	return t
}

// newLeaves stores the boxes in the given order, which it overwrites with their ids.
func newLeaves(ctx context.Context, boxes []types.Box, ids, order []int32) *Tree {
	leaves := newLevel(len(order))
	t := &Tree{levels: [][]node{leaves}, ids: order}
	t.originX, t.originY = middle(boxes)
	share.Stretches(ctx, len(order), func(start, end int) {
		for place := start; place < end; place++ {
			i := order[place]
			leaves[place/fanOut].set(place%fanOut, t.round(boxes[i]))
			order[place] = int32(place)
			if ids != nil {
				order[place] = ids[i]
			}
		}
	})
	return t
}

func newLevel(boxes int) []node {
	level := make([]node, (boxes+fanOut-1)/fanOut)
	nan := float32(math.NaN())
	for i := boxes; i < len(level)*fanOut; i++ {
		level[i/fanOut].set(i%fanOut, box32{nan, nan, nan, nan})
	}
	return level
}

// middle returns the median corner of a few of the boxes, which outliers do not move.
func middle(boxes []types.Box) (x, y float64) {
	const samples = 15 // the origin need only lie amid the boxes, and stays there with 7 outliers
	xs, ys := make([]float64, 0, samples), make([]float64, 0, samples)
	for i := 0; i < len(boxes); i += len(boxes)/samples + 1 {
		if b := boxes[i]; math.Abs(b.XMin) < math.MaxFloat32 && math.Abs(b.YMin) < math.MaxFloat32 {
			xs, ys = append(xs, b.XMin), append(ys, b.YMin)
		}
	}
	if len(xs) == 0 {
		return 0, 0
	}
	slices.Sort(xs)
	slices.Sort(ys)
	return xs[len(xs)/2], ys[len(ys)/2]
}

func (t *Tree) round(b types.Box) box32 {
	return box32{
		float32(b.XMin - t.originX), float32(b.YMin - t.originY),
		float32(b.XMax - t.originX), float32(b.YMax - t.originY),
	}
}

func (n *node) set(i int, b box32) {
	n.xMin[i], n.yMin[i], n.xMax[i], n.yMax[i] = b.xMin, b.yMin, b.xMax, b.yMax
}

func (n *node) box(i int) box32 { return box32{n.xMin[i], n.yMin[i], n.xMax[i], n.yMax[i]} }

// used counts the boxes.
func (n *node) used() int {
	count := fanOut
	for math.IsNaN(float64(n.xMin[count-1])) {
		count--
	}
	return count
}

func (n *node) bounds() box32 {
	used := n.used()
	return box32{slices.Min(n.xMin[:used]), slices.Min(n.yMin[:used]), slices.Max(n.xMax[:used]), slices.Max(n.yMax[:used])}
}

// meetsPortable returns a bit for each of the node's boxes that meets b.
func meetsPortable(n *node, b *box32) (mask uint32) {
	for i := range fanOut {
		mask |= (branchless.Bit(n.xMin[i] <= b.xMax) & branchless.Bit(b.xMin <= n.xMax[i]) &
			branchless.Bit(n.yMin[i] <= b.yMax) & branchless.Bit(b.yMin <= n.yMax[i])) << i
	}
	return mask
}

// Len returns the number of boxes.
func (t *Tree) Len() int { return len(t.ids) }

// IsFlat reports whether the boxes are in a flat list.
func (t *Tree) IsFlat() bool { return len(t.levels) == 1 }

// Search appends the ids of the boxes that meet box, each once.
func (t *Tree) Search(found []int32, box types.Box) []int32 {
	rounded, top := t.round(box), len(t.levels)-1
	for i := range t.levels[top] {
		found = t.descend(found, &rounded, top, i)
	}
	return found
}

func (t *Tree) descend(found []int32, box *box32, level, index int) []int32 {
	mask := meets(&t.levels[level][index], box)
	if level == 0 {
		for ; mask != 0; mask &= mask - 1 {
			found = append(found, t.ids[index*fanOut+bits.TrailingZeros32(mask)])
		}
		return found
	}
	for ; mask != 0; mask &= mask - 1 {
		found = t.descend(found, box, level-1, index*fanOut+bits.TrailingZeros32(mask))
	}
	return found
}
