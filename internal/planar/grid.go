package planar

import (
	"math"

	"github.com/rhumb-geo/rhumb/internal/rect"
)

// grid locates points in an area. Most fall in a cell that no edge comes near, which has one answer;
// the others try just the edges of their horizontal stripe.
//
// It is exact although cells are found in floating point: an axis never decreases, so the points of
// a cell form a rectangle, and an edge that enters it has the cell within its own range of cells.
type grid struct {
	columns, rows axis
	cells         []cellRun // row by row
	stripes       axis
	stripeStart   []int32
	edges         []int32 // by stripe, the first vertex of each edge that reaches it
}

// cellRun has a bit for each of cellsPerRun cells. inside means nothing for a cell that is near an edge.
type cellRun struct{ nearEdge, inside uint32 }

// undecided is the location of a cell that is near an edge.
const undecided = OnBoundary

const (
	cellsPerRun    = 32
	cellsPerVertex = 16
	edgesPerStripe = 4
	// Long edges span many stripes and cells. Both get coarser until the entries are within this
	// multiple of the vertices.
	entriesPerVertex = 8
)

// axis divides an interval into equal steps.
type axis struct {
	origin, scale float64
	steps         int
}

func newAxis(from, to float64, steps int) axis {
	scale := float64(steps) / (to - from)
	if !(scale > 0 && scale < math.MaxFloat64) {
		return axis{steps: 1}
	}
	return axis{from, scale, steps}
}

func (a axis) step(v float64) int {
	at := (v - a.origin) * a.scale
	if at >= float64(a.steps) {
		return a.steps - 1
	}
	if at > 0 {
		return int(at)
	}
	return 0
}

func (a axis) span(v, w float64) (first, last int) {
	first, last = a.step(v), a.step(w)
	return min(first, last), max(first, last)
}

func (g *grid) build(f *Figure) {
	vertices := len(f.xy) / 2
	for stripes := vertices/edgesPerStripe + 1; !g.fillStripes(f, stripes); {
		stripes = (stripes + 3) / 4
	}
	for cells := vertices * cellsPerVertex; !g.markCells(f, cells); {
		cells = (cells + 3) / 4
	}
}

// fillStripes reports false if the stripes would hold too many entries.
func (g *grid) fillStripes(f *Figure, stripes int) bool {
	g.stripes = newAxis(f.box.YMin, f.box.YMax, stripes)
	// Counted two places on, so that after the running sum and the filling each stripe has its start.
	starts := make([]int32, g.stripes.steps+2)
	entries := 0
	for start, end := range f.paths {
		for i := start; i < end-1; i++ {
			first, last := g.stripes.span(f.xy[2*i+1], f.xy[2*i+3])
			if entries += last - first + 1; entries > entriesPerVertex*len(f.xy)/2 {
				return false
			}
			for stripe := first; stripe <= last; stripe++ {
				starts[stripe+2]++
			}
		}
	}
	for stripe := 2; stripe < len(starts); stripe++ {
		starts[stripe] += starts[stripe-1]
	}
	g.stripeStart, g.edges = starts, make([]int32, entries)
	for start, end := range f.paths {
		for i := start; i < end-1; i++ {
			first, last := g.stripes.span(f.xy[2*i+1], f.xy[2*i+3])
			for stripe := first; stripe <= last; stripe++ {
				g.edges[starts[stripe+1]] = int32(i)
				starts[stripe+1]++
			}
		}
	}
	return true
}

// markCells reports false if the edges' boxes would cover too many cells.
//
// A clear cell is inside if an odd number of edges cross the foot of its row to the west of it. An edge
// crosses within its own cells, none of which is clear, so it can be counted at the first of them.
func (g *grid) markCells(f *Figure, cells int) bool {
	side := int(math.Sqrt(float64(cells)))
	g.columns, g.rows = newAxis(f.box.XMin, f.box.XMax, side), newAxis(f.box.YMin, f.box.YMax, side)
	runs := make([]cellRun, g.columns.steps*g.rows.steps/cellsPerRun+1)
	budget := 2 * cellsPerVertex * len(f.xy) / 2
	for start, end := range f.paths {
		column, row := g.columns.step(f.xy[2*start]), g.rows.step(f.xy[2*start+1])
		for i := start + 1; i < end; i++ {
			nextColumn, nextRow := g.columns.step(f.xy[2*i]), g.rows.step(f.xy[2*i+1])
			west, east, south, north := min(column, nextColumn), max(column, nextColumn), min(row, nextRow), max(row, nextRow)
			if budget -= (east - west + 1) * (north - south + 1); budget < 0 {
				return false
			}
			crosses := uint32(0)
			for r := south; r <= north; r, crosses = r+1, 1 {
				cell := uint(r*g.columns.steps + west)
				runs[cell/cellsPerRun].inside ^= crosses << (cell % cellsPerRun)
				for ; cell <= uint(r*g.columns.steps+east); cell++ {
					runs[cell/cellsPerRun].nearEdge |= 1 << (cell % cellsPerRun)
				}
			}
			column, row = nextColumn, nextRow
		}
	}
	accumulateCrossings(runs)
	g.cells = runs
	return true
}

// accumulateCrossings makes each inside bit the parity of those up to it. Rings are closed, so every
// row ends even, and the count can run on into the next.
func accumulateCrossings(runs []cellRun) {
	carry := uint32(0)
	for i := range runs {
		parity := runs[i].inside
		for shift := 1; shift < cellsPerRun; shift *= 2 {
			parity ^= parity << shift
		}
		runs[i].inside = parity ^ carry
		carry = -(runs[i].inside >> (cellsPerRun - 1))
	}
}

// cellOf returns the run that holds a point's cell, and the cell's place in it.
func (g *grid) cellOf(p Point) (*cellRun, uint8) {
	cell := uint(g.rows.step(p.Y)*g.columns.steps + g.columns.step(p.X))
	return &g.cells[cell/cellsPerRun], uint8(cell % cellsPerRun)
}

func (r *cellRun) location(place uint8) Location {
	place %= cellsPerRun
	return Location(r.nearEdge>>place&1)*undecided | Location(r.inside&^r.nearEdge>>place&1)
}

func (g *grid) edgesAt(y float64) []int32 {
	stripe := g.stripes.step(y)
	return g.edges[g.stripeStart[stripe]:g.stripeStart[stripe+1]]
}

func (g *grid) locate(xy []float64, p Point) Location {
	run, place := g.cellOf(p)
	if location := run.location(place); location != undecided {
		return location
	}
	return g.castRay(xy, p)
}

// castRay counts the edges that lie wholly east without a branch, which would seldom be predicted. Only
// an edge whose box holds the point needs more.
func (g *grid) castRay(xy []float64, p Point) Location {
	location := Outside
	for _, first := range g.edgesAt(p.Y) {
		edge := (*[4]float64)(xy[2*first:])
		a, b := Point{edge[0], edge[1]}, Point{edge[2], edge[3]}
		level := (rect.Bit(a.Y <= p.Y) | rect.Bit(b.Y <= p.Y)) & (rect.Bit(a.Y >= p.Y) | rect.Bit(b.Y >= p.Y))
		east, west := rect.Bit(a.X > p.X)&rect.Bit(b.X > p.X), rect.Bit(a.X < p.X)&rect.Bit(b.X < p.X)
		location ^= Location(level & east & (rect.Bit(a.Y > p.Y) | rect.Bit(b.Y > p.Y)))
		if level&^(east|west) != 0 {
			effect := rayEffect(a, b, p)
			if effect == OnBoundary {
				return OnBoundary
			}
			location ^= effect
		}
	}
	return location
}
