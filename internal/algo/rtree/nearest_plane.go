package rtree

import (
	"math"
	"slices"

	"github.com/rhumb-geo/rhumb/internal/base/branchless"
	"github.com/rhumb-geo/rhumb/types"
)

// PlaneSearch is [Tree.Nearest] where the bound is the squared distance to a finite box. It measures a whole node at
// once, in float32, and always goes on with the nearest box of all the nodes that it has opened, so it visits few that
// are not wanted. It belongs to one goroutine, and its zero value is ready.
type PlaneSearch struct {
	from  box32
	limit float32
	nodes []openNode
	// queue is a heap, with the least first. Each entry has an open node's least key, and below that its number.
	queue []uint64
}

// openNode is a node that has been measured.
type openNode struct {
	// The bits of a square order as it does. With a box's place in the lowest, one minimum finds both.
	keys         [fanOut]uint32
	level, index int32
}

// closed is the key of a box that is done with, or too far. It is above any number's bits.
const closed = math.MaxUint32

// Nearest visits every box of the tree that is within the visitor's limit of from.
func (s *PlaneSearch) Nearest(t *Tree, from types.Box, v Visitor) {
	// A stored side is off by 2^-24 of its size, which is at most that of the nearer side of from plus
	// the gap between them. This margin covers the first, and reach covers the second. It takes four times
	// that, since from is rounded too, and 2⁻¹⁴⁰ for numbers so small that a float32 has steps of 2⁻¹⁴⁹.
	size := math.Abs(from.XMin-t.originX) + math.Abs(from.XMax-t.originX) +
		math.Abs(from.YMin-t.originY) + math.Abs(from.YMax-t.originY)
	s.limit, s.nodes, s.queue = float32(math.Inf(1)), s.nodes[:0], s.queue[:0]
	margin := size*0x1p-22 + 0x1p-140
	s.from = box32{
		float32(from.XMin - t.originX - margin), float32(from.YMin - t.originY - margin),
		float32(from.XMax - t.originX + margin), float32(from.YMax - t.originY + margin),
	}
	top := len(t.levels) - 1
	for i := range t.levels[top] {
		s.open(t, int32(top), int32(i))
	}
	for len(s.queue) > 0 && s.isWithinLimit(uint32(s.queue[0]>>32)) {
		number, place := uint32(s.queue[0]), s.queue[0]>>32%fanOut
		n := &s.nodes[number]
		n.keys[place] = closed
		s.replaceFirst(uint64(n.least())<<32 | uint64(number))
		if child := n.index*fanOut + int32(place); n.level == 0 {
			s.limit = reach(v.Visit(t.ids[child]))
		} else {
			s.open(t, n.level-1, child)
		}
	}
}

func (s *PlaneSearch) isWithinLimit(key uint32) bool {
	return math.Float32frombits(key&^(fanOut-1)) <= s.limit // closed is a NaN
}

func (n *openNode) least() uint32 {
	k := &n.keys
	return min(min(min(k[0], k[1]), min(k[2], k[3])), min(min(k[4], k[5]), min(k[6], k[7])),
		min(min(k[8], k[9]), min(k[10], k[11])), min(min(k[12], k[13]), min(k[14], k[15])))
}

// reach returns a limit that is at least every float32 square of a gap that is truly within limit. Such a
// square has under 16 roundings of 2⁻²⁴ each, and loses its digits below 2⁻¹²⁶.
func reach(limit float64) float32 { return float32(limit*(1+0x1p-20) + 0x1p-120) }

func (s *PlaneSearch) open(t *Tree, level, index int32) {
	var squares [fanOut]float32
	near := gaps(&t.levels[level][index], &s.from, s.limit, &squares)
	if near == 0 {
		return
	}
	number := len(s.nodes)
	s.nodes = slices.Grow(s.nodes, 1)[:number+1]
	n := &s.nodes[number]
	n.level, n.index = level, index
	for i := range uint32(fanOut) {
		n.keys[i] = math.Float32bits(squares[i])&^(fanOut-1) | i | (near>>i&1 - 1)
	}
	entry, at := uint64(n.least())<<32|uint64(number), len(s.queue)
	for s.queue = append(s.queue, entry); at > 0 && s.queue[(at-1)/2] > entry; at = (at - 1) / 2 {
		s.queue[at] = s.queue[(at-1)/2]
	}
	s.queue[at] = entry
}

// replaceFirst puts an entry in place of the queue's first.
func (s *PlaneSearch) replaceFirst(entry uint64) {
	queue, at := s.queue, 0
	for child := 1; child < len(queue); at, child = child, 2*child+1 {
		if child+1 < len(queue) {
			child += int(branchless.Bit(queue[child+1] < queue[child]))
		}
		if queue[child] >= entry {
			break
		}
		queue[at] = queue[child]
	}
	queue[at] = entry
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
