package rtree

import (
	"math"

	"github.com/rhumb-geo/rhumb/types"
)

// Visitor steers a search for the nearest boxes.
type Visitor interface {
	// Visit considers a box, and returns the distance beyond which no other is wanted.
	Visit(id int32) (limit float64)
}

// Nearest visits every box whose bound is within the visitor's limit, nearer branches first.
// boundOf returns at most the distance to anything in a box, in the visitor's units, and never NaN.
func (t *Tree) Nearest(v Visitor, boundOf func(types.Box) float64) {
	top, limit := len(t.levels)-1, math.Inf(1)
	for i := range t.levels[top] {
		limit = t.approach(v, boundOf, top, i, limit)
	}
}

func (t *Tree) approach(v Visitor, boundOf func(types.Box) float64, level, index int, limit float64) float64 {
	var bounds [fanOut]float64
	var children [fanOut]int
	n, open := &t.levels[level][index], 0
	for i := range n.used() {
		if bound := boundOf(t.unround(n.box(i))); bound <= limit {
			bounds[open], children[open] = bound, index*fanOut+i
			open++
		}
	}
	for ; open > 0; open-- {
		best := 0
		for i := 1; i < open; i++ {
			if bounds[i] < bounds[best] {
				best = i
			}
		}
		switch {
		case bounds[best] > limit:
			return limit
		case level == 0:
			limit = v.Visit(t.ids[children[best]])
		default:
			limit = t.approach(v, boundOf, level-1, children[best], limit)
		}
		bounds[best], children[best] = bounds[open-1], children[open-1]
	}
	return limit
}

// unround returns a box that holds every box that rounds to b.
func (t *Tree) unround(b box32) types.Box {
	return types.Box{
		XMin: below(b.xMin) + t.originX, YMin: below(b.yMin) + t.originY,
		XMax: t.originX - below(-b.xMax), YMax: t.originY - below(-b.yMax),
	}
}

// below returns less than any number that rounds to v. Rounding moves one by at most 2⁻²⁴ of its size,
// or half the least float32.
func below(v float32) float64 {
	if v > math.MaxFloat32 {
		return math.MaxFloat32
	}
	return float64(v) - math.Abs(float64(v))*0x1p-23 - math.SmallestNonzeroFloat32
}
