package columnfile

import (
	"math"

	"github.com/rhumb-geo/rhumb/types"
)

// pageSize is the least that a page holds: so many rows, so many vertices, or with the other columns' pages so many bytes.
// Most hold less than twice that. The bytes count since writers and readers hold many copies of a page.
type pageSize struct{ rows, vertices, bytes int }

// A page is the least that a box filter can skip, and all that the compressor sees at once. Coordinate
// columns are chosen for their size, so they get larger pages. docs/files.md has what these sizes
// cost and skip.
var (
	wkbPage    = pageSize{rows: 2048, vertices: 32 << 10, bytes: 512 << 10}
	nativePage = pageSize{rows: 5120, vertices: 64 << 10, bytes: 2 << 20}
)

// pageBreaker chooses where the pages of a row group end. Sorted rows jump wherever the curve leaves
// the data, and a page across a jump has a box that most box filters meet. So pages end at the jumps.
type pageBreaker struct {
	size  pageSize
	boxes []types.Box
	// filled[i] is how many pages the rows before row i would fill.
	filled []float64
}

func newPageBreaker(size pageSize) *pageBreaker {
	return &pageBreaker{size: size, filled: []float64{0}}
}

// add takes in rows whose columns have so many bytes in all.
func (c *pageBreaker) add(column *types.Column, bytes int) {
	least := max(1/float64(c.size.rows), float64(bytes)/float64(column.Len())/float64(c.size.bytes))
	values := types.Values[types.Geometry](column)
	for row, position := range column.Positions() {
		box, share := types.EmptyBox(), least
		if !column.IsNull(int32(row)) && !values[position].IsEmpty() {
			g := values[position]
			box, share = g.Box(), max(share, float64(g.NumVertices())/float64(c.size.vertices))
		}
		c.filled = append(c.filled, c.filled[len(c.boxes)]+share)
		c.boxes = append(c.boxes, box)
	}
}

// endGroup returns the row at which each page ends, and starts the next row group.
func (c *pageBreaker) endGroup() []int {
	ends := c.split(nil, 0, len(c.boxes), make([]float64, len(c.boxes)))
	c.boxes, c.filled = c.boxes[:0], c.filled[:1]
	return ends
}

// split divides the rows in two where that leaves a box filter the fewest to read, and then divides each side.
func (c *pageBreaker) split(ends []int, start, end int, costAfter []float64) []int {
	// Each side gets at least a sixteenth, so the depth is at most log(pages)/log(16/15), or 64 for a
	// full row group's 64 pages.
	least := max(1, (c.filled[end]-c.filled[start])/16)
	after := types.EmptyBox()
	for row := end - 1; row > start; row-- {
		after = after.Union(c.boxes[row])
		costAfter[row] = halfPerimeter(after) * float64(end-row)
	}
	before, best, bestCost := types.EmptyBox(), 0, math.Inf(1)
	for row := start + 1; row < end && c.filled[end]-c.filled[row] >= least; row++ {
		before = before.Union(c.boxes[row-1])
		cost := halfPerimeter(before)*float64(row-start) + costAfter[row]
		if c.filled[row]-c.filled[start] >= least && (best == 0 || cost < bestCost) {
			best, bestCost = row, cost
		}
	}
	if best == 0 {
		return append(ends, end)
	}
	return c.split(c.split(ends, start, best, costAfter), best, end, costAfter)
}

// halfPerimeter stands for the chance that a box filter meets a box. Unlike the area, it counts a thin box too.
func halfPerimeter(box types.Box) float64 {
	if box.IsEmpty() {
		return 0
	}
	return box.XMax - box.XMin + box.YMax - box.YMin
}
