package rtree

import (
	"context"
	"math"
	"slices"

	"github.com/rhumb-geo/rhumb/internal/rect"
)

const (
	// A grid aims at cellsPerBox cells for each box, and is made coarser until it has at most
	// entriesPerBox entries for each. Small sets get those of smallSet boxes, which still fit a cache.
	cellsPerBox   = 8
	entriesPerBox = 4
	smallSet      = 1 << 14
	mostCells     = 1 << 22
	// crowded is the longest list that is scanned. Beyond it the tree is faster.
	crowded = 96
)

// Grid answers a tree's searches for points. Each cell of a uniform grid lists the boxes that meet
// it, so that a point costs one look-up and a short scan instead of a descent. It is immutable.
type Grid struct {
	tree    *Tree
	x, y    axis
	starts  []uint32 // cell i has entries[starts[i]:starts[i+1]]
	entries []entry
}

type entry struct {
	box32
	id int32
}

// axis maps an ordinate to a cell, keeping order. The outer cells reach to infinity.
type axis struct {
	low, scale, last float32
	cells            int
}

func newAxis(low, high float32, cells int) axis {
	return axis{low, float32(cells) / (high - low), float32(cells - 1), cells}
}

func (a *axis) cell(v float32) int {
	scaled := (v - a.low) * a.scale
	if !(scaled > 0) {
		return 0
	}
	if scaled > a.last {
		return a.cells - 1
	}
	return int(scaled)
}

// NewGrid returns a grid over a tree that is not empty, or nil once ctx is done.
func NewGrid(ctx context.Context, t *Tree) *Grid {
	g, extent, boxes := &Grid{tree: t}, t.usualExtent(), max(t.Len(), smallSet)
	width, height := float64(extent.xMax-extent.xMin), float64(extent.yMax-extent.yMin)
	for cells := min(cellsPerBox*boxes, mostCells); ctx.Err() == nil; cells /= 2 {
		columns := 1
		if square := math.Sqrt(float64(cells) * width / height); square > 1 {
			columns = int(min(square, float64(cells), 1<<20))
		}
		g.x = newAxis(extent.xMin, extent.xMax, columns)
		g.y = newAxis(extent.yMin, extent.yMax, min(cells/columns, 1<<20))
		if g.countEntries() <= entriesPerBox*boxes {
			g.fill(ctx)
			break
		}
	}
	if ctx.Err() != nil {
		return nil
	}
	return g
}

func (t *Tree) leaf(i int) box32 { return t.levels[0][i/fanOut].box(i % fanOut) }

// usualExtent bounds all but the outermost boxes of a sample.
func (t *Tree) usualExtent() box32 {
	var xs, ys []float32
	for i := 0; i < t.Len(); i += t.Len()/1024 + 1 {
		b := t.leaf(i)
		xs, ys = append(xs, b.xMin, b.xMax), append(ys, b.yMin, b.yMax)
	}
	slices.Sort(xs)
	slices.Sort(ys)
	low := len(xs) / 256
	high := len(xs) - 1 - low
	return box32{xs[low], ys[low], xs[high], ys[high]}
}

func (g *Grid) span(b box32) (left, right, bottom, top int) {
	return g.x.cell(b.xMin), g.x.cell(b.xMax), g.y.cell(b.yMin), g.y.cell(b.yMax)
}

func (g *Grid) countEntries() (total int) {
	for i := range g.tree.Len() {
		left, right, bottom, top := g.span(g.tree.leaf(i))
		total += (right - left + 1) * (top - bottom + 1)
	}
	return total
}

// fill is a counting sort of the boxes into their cells.
func (g *Grid) fill(ctx context.Context) {
	next := make([]uint32, g.x.cells*g.y.cells+2)
	g.eachEntry(ctx, func(cell int, _ entry) { next[cell+2]++ })
	for i := 1; i < len(next); i++ {
		next[i] += next[i-1]
	}
	g.entries = make([]entry, next[len(next)-1])
	g.eachEntry(ctx, func(cell int, e entry) {
		g.entries[next[cell+1]] = e
		next[cell+1]++
	})
	g.starts = next[:len(next)-1]
}

func (g *Grid) eachEntry(ctx context.Context, visit func(cell int, e entry)) {
	for i, id := range g.tree.ids {
		if i%boxesPerCheck == 0 && ctx.Err() != nil {
			return
		}
		box := g.tree.leaf(i)
		left, right, bottom, top := g.span(box)
		for row := bottom; row <= top; row++ {
			for column := left; column <= right; column++ {
				visit(row*g.x.cells+column, entry{box, id})
			}
		}
	}
}

// Size returns the bytes held, apart from the tree's.
func (g *Grid) Size() int64 { return int64(4*len(g.starts) + 20*len(g.entries)) }

// Query is a box that [Grid.Locate] has looked up.
type Query struct {
	box        box32
	start, end uint32
}

// Locate looks up the cell of each box. Doing so for many at once lets their cache misses overlap.
func (g *Grid) Locate(queries []Query, boxes []rect.Box) []Query {
	queries = slices.Grow(queries[:0], len(boxes))[:len(boxes)]
	for i := range boxes {
		q := &queries[i]
		q.box = g.tree.round(boxes[i])
		left, right, bottom, top := g.span(q.box)
		if left != right || bottom != top {
			q.start, q.end = 0, math.MaxUint32
			continue
		}
		cell := bottom*g.x.cells + left
		q.start, q.end = g.starts[cell], g.starts[cell+1]
	}
	return queries
}

// Warm reads the entries that the queries will scan, so that their cache misses overlap. The result
// means nothing, but must be kept for the reads to happen.
func (g *Grid) Warm(queries []Query) (sum int32) {
	const entriesPerLine = 3
	for i := range queries {
		if q := &queries[i]; q.end-q.start <= crowded {
			for at := q.start; at < q.end; at += entriesPerLine {
				sum += g.entries[at].id
			}
		}
	}
	return sum
}

// Search is [Tree.Search], with the same result in the same order. A box that is not within one
// cell, or whose cell is crowded, is passed on to the tree.
func (g *Grid) Search(found []int32, q *Query) []int32 {
	if q.end-q.start > crowded {
		return g.tree.search(found, &q.box)
	}
	entries := g.entries[q.start:q.end]
	n := len(found)
	found = slices.Grow(found, len(entries))[:n+len(entries)]
	for i := range entries {
		e := &entries[i]
		found[n] = e.id
		n += int(rect.Bit(e.xMin <= q.box.xMax) & rect.Bit(q.box.xMin <= e.xMax) & rect.Bit(e.yMin <= q.box.yMax) & rect.Bit(q.box.yMin <= e.yMax))
	}
	return found[:n]
}
