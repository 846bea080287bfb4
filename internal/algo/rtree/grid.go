package rtree

import (
	"context"
	"math"
	"slices"
)

const (
	// A grid aims at cellsPerBox cells for each box, and is made coarser until it has at most
	// entriesPerBox entries and quadsPerBox quads for each. Small sets get those of smallSet boxes,
	// which still fit a cache: 512 KB of starts and at most 1.5 MB of quads. mostCells is 16 MB of starts.
	cellsPerBox   = 8
	entriesPerBox = 4
	quadsPerBox   = 2
	smallSet      = 1 << 14
	mostCells     = 1 << 22
	// mostCellsAlong keeps a cell at least 16 steps of a float32 wide.
	mostCellsAlong = 1 << 20
	// tickBits divides the side of a cell into ticks, so that a tick and a guard bit fill a lane of a quad.
	tickBits = 15
	lastTick = 1<<tickBits - 1
)

// Grid answers a tree's searches for points. Each cell of a uniform grid lists the boxes that meet
// it, so that a point costs one look-up and a short scan instead of a descent. It is immutable, and
// is searched through a [GridSearch].
type Grid struct {
	tree   *Tree
	x, y   axis
	starts []uint32 // cell i has quads[starts[i]:starts[i+1]]
	quads  []quad
}

// quad holds the parts of four boxes that lie in a cell, as ticks in lanes of 16 bits. A subtraction
// then compares all four, and leaves the answers in the lanes' guard bits.
type quad struct {
	xMin, yMin uint64
	// The guard bits are set in these two, but for unused lanes, which so meet nothing.
	xMax, yMax uint64
	leaves     [4]int32 // the boxes' places in the tree
}

const (
	eachLane = 0x0001_0001_0001_0001
	guard    = 1 << tickBits
	guards   = guard * eachLane
)

// axis maps an ordinate to a tick, keeping order. The outer ticks reach to infinity.
type axis struct {
	low, scale, last float64
	cells            int
}

func newAxis(low, high float32, cells int) axis {
	ticks := float64(cells) * (1 << tickBits)
	return axis{float64(low), ticks / (float64(high) - float64(low)), ticks - 1, cells}
}

func (a *axis) tick(v float32) int64 {
	scaled := (float64(v) - a.low) * a.scale
	if !(scaled > 0) {
		return 0
	}
	if scaled > a.last {
		return int64(a.last)
	}
	return int64(scaled)
}

// NewGrid returns a grid over a tree that is not empty, or nil once ctx is done.
func NewGrid(ctx context.Context, t *Tree) *Grid {
	g, extent, boxes := &Grid{tree: t}, t.usualExtent(), max(t.Len(), smallSet)
	width, height := float64(extent.xMax-extent.xMin), float64(extent.yMax-extent.yMin)
	for cells := min(cellsPerBox*boxes, mostCells); ctx.Err() == nil; cells /= 2 {
		columns := 1
		if square := math.Sqrt(float64(cells) * width / height); square > 1 {
			columns = int(min(square, float64(cells), mostCellsAlong))
		}
		g.x = newAxis(extent.xMin, extent.xMax, columns)
		g.y = newAxis(extent.yMin, extent.yMax, min(cells/columns, mostCellsAlong))
		if g.countEntries() <= entriesPerBox*boxes && g.fill(ctx, quadsPerBox*boxes) {
			break
		}
	}
	if ctx.Err() != nil {
		return nil
	}
	return g
}

func (t *Tree) leaf(i int) box32 { return t.levels[0][i/fanOut].box(i % fanOut) }

// usualExtent bounds all but the outermost boxes of a sample, so that a few outliers do not stretch the cells.
func (t *Tree) usualExtent() box32 {
	const samples, outerShare = 1024, 256 // 8 of the 2,048 sides are left out at each end
	var xs, ys []float32
	for i := 0; i < t.Len(); i += t.Len()/samples + 1 {
		b := t.leaf(i)
		xs, ys = append(xs, b.xMin, b.xMax), append(ys, b.yMin, b.yMax)
	}
	slices.Sort(xs)
	slices.Sort(ys)
	low := len(xs) / outerShare
	high := len(xs) - 1 - low
	return box32{xs[low], ys[low], xs[high], ys[high]}
}

// ticks is a box in ticks of the whole grid.
type ticks struct{ left, right, bottom, top int64 }

func (g *Grid) ticksOf(i int) ticks {
	b := g.tree.leaf(i)
	return ticks{g.x.tick(b.xMin), g.x.tick(b.xMax), g.y.tick(b.yMin), g.y.tick(b.yMax)}
}

func (g *Grid) countEntries() (total int) {
	for i := range g.tree.Len() {
		b := g.ticksOf(i)
		total += int((b.right>>tickBits - b.left>>tickBits + 1) * (b.top>>tickBits - b.bottom>>tickBits + 1))
	}
	return total
}

// fill is a counting sort of the boxes into their cells. It reports false if they need more than mostQuads.
func (g *Grid) fill(ctx context.Context, mostQuads int) bool {
	// Counted two places on, so that after the running sum and the filling each cell has its start.
	next := make([]uint32, g.x.cells*g.y.cells+2)
	g.eachEntry(ctx, func(cell int, _ ticks, _ int32) { next[cell+2]++ })
	lanes := 0
	for i, count := range next {
		lanes += int(count+3) &^ 3
		next[i] = uint32(lanes)
	}
	if lanes/4 > mostQuads {
		return false
	}
	g.quads = make([]quad, lanes/4)
	g.eachEntry(ctx, func(cell int, b ticks, leaf int32) {
		q, lane := &g.quads[next[cell+1]/4], next[cell+1]%4
		next[cell+1]++
		q.leaves[lane] = leaf
		q.xMin |= uint64(max(b.left, 0)) << (16 * lane)
		q.yMin |= uint64(max(b.bottom, 0)) << (16 * lane)
		q.xMax |= uint64(min(b.right, lastTick)|guard) << (16 * lane)
		q.yMax |= uint64(min(b.top, lastTick)|guard) << (16 * lane)
	})
	g.starts = next[:len(next)-1]
	for i, lane := range g.starts {
		g.starts[i] = (lane + 3) / 4
	}
	return true
}

// eachEntry visits each box in each of its cells, in ticks from that cell's corner.
func (g *Grid) eachEntry(ctx context.Context, visit func(cell int, b ticks, leaf int32)) {
	for i := range g.tree.Len() {
		if i%boxesPerCheck == 0 && ctx.Err() != nil {
			return
		}
		b := g.ticksOf(i)
		for y := b.bottom &^ lastTick; y <= b.top; y += 1 << tickBits {
			for x := b.left &^ lastTick; x <= b.right; x += 1 << tickBits {
				visit(g.cellAt(x, y), ticks{b.left - x, b.right - x, b.bottom - y, b.top - y}, int32(i))
			}
		}
	}
}

func (g *Grid) cellAt(x, y int64) int { return int(y>>tickBits)*g.x.cells + int(x>>tickBits) }
