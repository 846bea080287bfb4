package planar

import "math"

// grid locates most points in an area: those in a cell that no edge comes near, which has one answer.
//
// It is exact although cells are found in floating point: an axis never decreases, so the points of
// a cell form a rectangle, and an edge that enters it has the cell within its own range of cells.
// The outer cells reach to infinity, so a point need not be in the area's box.
type grid struct {
	side          int32
	columns, rows axis
	cells         []cellRun // row by row
}

// cellRun has a bit for each of cellsPerRun cells. inside means nothing for a cell that is near an edge.
type cellRun struct{ nearEdge, inside uint32 }

// undecided is the location of a cell that is near an edge.
const undecided = OnBoundary

const (
	cellsPerRun = 32 // the bits of a cellRun's words
	// At 2 bits a cell, the grid is a quarter of the size of the vertices. An outline of n vertices that
	// crosses it a few times comes near a multiple of √n of its 16n cells.
	cellsPerVertex = 16
)

// axis divides an interval into equal steps. Its owner keeps their number.
type axis struct{ origin, scale float64 }

func newAxis(from, to float64, steps int32) axis {
	scale := float64(steps) / (to - from)
	if !(scale > 0 && scale < math.MaxFloat64) {
		return axis{}
	}
	return axis{from, scale}
}

func (a axis) step(v float64, steps int32) int {
	at := (v - a.origin) * a.scale
	if at >= float64(steps) {
		return int(steps - 1)
	}
	if at > 0 {
		return int(at)
	}
	return 0
}

// build makes the grid coarser until long edges do not cover too many cells.
func (g *grid) build(area *Prepared) {
	for cells := len(area.xy) / 2 * cellsPerVertex; !g.markCells(area, cells); {
		cells = (cells + 3) / 4
	}
	accumulateCrossings(g.cells)
}

func (g *grid) markCells(area *Prepared, cells int) bool {
	g.side = int32(math.Sqrt(float64(cells)))
	g.columns, g.rows = newAxis(area.box.XMin, area.box.XMax, g.side), newAxis(area.box.YMin, area.box.YMax, g.side)
	g.cells = make([]cellRun, int(g.side)*int(g.side)/cellsPerRun+2)
	budget := cellsPerVertex * len(area.xy)
	for start, end := range area.paths {
		if budget = g.markRing(area.xy[2*start:2*end], budget); budget < 0 {
			return false
		}
	}
	return true
}

// markRing marks the cells of each edge's box, and returns what is left of a budget of cells.
//
// A clear cell is inside if an odd number of edges cross the foot of its row to the west of it. An edge
// crosses within its own cells, none of which is clear, so it can be counted at the first of them.
func (g *grid) markRing(ring []float64, budget int) int {
	side, cells := int(g.side), g.cells
	column, row := g.columns.step(ring[0], g.side), g.rows.step(ring[1], g.side)
	for i := 3; i < len(ring); i += 2 {
		nextColumn, nextRow := g.columns.step(ring[i-1], g.side), g.rows.step(ring[i], g.side)
		west, width := span(column, nextColumn)
		south, height := span(row, nextRow)
		column, row = nextColumn, nextRow
		if budget -= (width + 1) * (height + 1); budget < 0 {
			break
		}
		first := south*side + west
		if width >= cellsPerRun {
			markWideBox(cells, first, width, height, side)
			continue
		}
		// Most edges are within two rows, and then no branch depends on which.
		near := uint64(2)<<(width%cellsPerRun) - 1
		mark(cells, first, near, 0)
		mark(cells, first+height*side, near, uint32(-height)>>31)
		for between := 1; between < height; between++ {
			mark(cells, first+between*side, near, 1)
		}
	}
	return budget
}

// span returns the lesser of two steps and how far the other is from it, without a branch.
func span(a, b int) (first, length int) {
	descends := (b - a) >> 63
	return a + (b-a)&descends, (b - a) ^ descends - descends
}

// mark sets up to cellsPerRun bits of near from a cell on, and counts 0 or 1 crossings at that cell.
func mark(cells []cellRun, cell int, near uint64, crossings uint32) {
	run, place := uint(cell)/cellsPerRun, uint(cell)%cellsPerRun
	near <<= place
	cells[run+1].nearEdge |= uint32(near >> cellsPerRun)
	cells[run].nearEdge |= uint32(near)
	cells[run].inside ^= crossings << place
}

func markWideBox(cells []cellRun, first, width, height, side int) {
	for row := range height + 1 {
		mark(cells, first+row*side, 0, uint32(min(row, 1)))
		for column := 0; column <= width; column += cellsPerRun {
			mark(cells, first+row*side+column, 1<<min(width+1-column, cellsPerRun)-1, 0)
		}
	}
}

// accumulateCrossings makes each inside bit the parity of those up to it. Rings are closed, so every
// row ends even, and the count can run on into the next.
func accumulateCrossings(runs []cellRun) {
	carry := uint32(0)
	for i := range runs {
		parity := runs[i].inside
		parity ^= parity << 1
		parity ^= parity << 2
		parity ^= parity << 4
		parity ^= parity << 8
		parity ^= parity << 16
		runs[i].inside = parity ^ carry
		carry = -(runs[i].inside >> (cellsPerRun - 1))
	}
}

func (g *grid) cellOf(p Point) uint {
	return uint(g.rows.step(p.Y, g.side)*int(g.side) + g.columns.step(p.X, g.side))
}

func (r *cellRun) location(cell uint) Location {
	place := cell % cellsPerRun
	return Location(r.nearEdge>>place&1)*undecided | Location(r.inside&^r.nearEdge>>place&1)
}

func (g *grid) locate(p Point) Location {
	cell := g.cellOf(p)
	return g.cells[cell/cellsPerRun].location(cell)
}
