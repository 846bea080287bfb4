package rtree

import (
	"math"
	"math/bits"

	"github.com/rhumb-geo/rhumb/internal/base/branchless"
	"github.com/rhumb-geo/rhumb/types"
)

// NearestOnPlane is [Tree.Nearest] where the bound is the squared distance to a finite box. It measures
// a whole node at once, in float32.
func (t *Tree) NearestOnPlane(from types.Box, v Visitor) {
	// A stored side is off by 2^-24 of its size, which is at most that of the nearer side of from plus
	// the gap between them. This margin covers the first, and reach covers the second. It takes four times
	// that, since from is rounded too, and 2⁻¹⁴⁰ for numbers so small that a float32 has steps of 2⁻¹⁴⁹.
	size := math.Abs(from.XMin-t.originX) + math.Abs(from.XMax-t.originX) +
		math.Abs(from.YMin-t.originY) + math.Abs(from.YMax-t.originY)
	s := planeSearch{tree: t, visitor: v, limit: float32(math.Inf(1))}
	margin := size*0x1p-22 + 0x1p-140
	s.from = box32{
		float32(from.XMin - t.originX - margin), float32(from.YMin - t.originY - margin),
		float32(from.XMax - t.originX + margin), float32(from.YMax - t.originY + margin),
	}
	top := len(t.levels) - 1
	for i := range t.levels[top] {
		s.approach(top, i)
	}
}

type planeSearch struct {
	tree    *Tree
	visitor Visitor
	from    box32
	limit   float32
}

// reach returns a limit that is at least every float32 square of a gap that is truly within limit. Such a
// square has under 16 roundings of 2⁻²⁴ each, and loses its digits below 2⁻¹²⁶.
func reach(limit float64) float32 { return float32(limit*(1+0x1p-20) + 0x1p-120) }

func (s *planeSearch) approach(level, index int) {
	var squares [fanOut]float32
	for open := gaps(&s.tree.levels[level][index], &s.from, s.limit, &squares); open != 0; {
		// The bits of a square order as it does. With a place in the lowest, one minimum finds both.
		least := uint32(math.MaxUint32)
		for rest := open; rest != 0; rest &= rest - 1 {
			i := uint32(bits.TrailingZeros32(rest)) % fanOut
			least = min(least, math.Float32bits(squares[i])&^(fanOut-1)|i)
		}
		if math.Float32frombits(least&^(fanOut-1)) > s.limit {
			return
		}
		open &^= 1 << (least % fanOut)
		if child := index*fanOut + int(least%fanOut); level == 0 {
			s.limit = reach(s.visitor.Visit(s.tree.ids[child]))
		} else {
			s.approach(level-1, child)
		}
	}
}

// gapsPortable gives the squared distance from b to each of the node's boxes, and returns a bit for each
// box within limit.
func gapsPortable(n *node, b *box32, limit float32, squares *[fanOut]float32) (mask uint32) {
	for i := range fanOut {
		dx := larger(n.xMin[i]-b.xMax, larger(b.xMin-n.xMax[i], 0))
		dy := larger(n.yMin[i]-b.yMax, larger(b.yMin-n.yMax[i], 0))
		squares[i] = float32(dx*dx) + float32(dy*dy)
		mask |= branchless.Bit(squares[i] <= limit) & branchless.Bit(n.xMin[i] <= n.xMax[i]) << i
	}
	return mask
}

// larger passes over an a that is NaN, as the difference of two infinite sides is.
func larger(a, b float32) float32 {
	if a > b {
		return a
	}
	return b
}
