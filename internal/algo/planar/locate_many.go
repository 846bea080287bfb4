package planar

import "slices"

// ProbesAtOnce is the most that a [Locator] takes. A cache line for each is 32 KB, so what a step has
// read is still in the nearest cache when the next step needs it.
const ProbesAtOnce = 512

// Locator answers many probes at once. It belongs to one goroutine, and its zero value is ready.
//
// Points in no order, in many areas, miss the cache at the area, the cell, the stripe, its chains and
// their vertices. Taking each of these steps for all probes, in a short loop, lets the misses overlap.
type Locator struct {
	// Probe i asks where Points[i] lies with respect to Areas[i].
	Areas  [ProbesAtOnce]*Prepared
	Points [ProbesAtOnce]Point

	locations [ProbesAtOnce]Location
	runs      [ProbesAtOnce]*cellRun
	cells     [ProbesAtOnce]uint8   // the low bits, which give the place in the run
	open      [ProbesAtOnce]uint16  // the probes that their cells do not decide
	chains    [ProbesAtOnce][]chain // of each open probe
	rays      []ray
	warmth    float64 // means nothing, but keeps the reads that only fill the cache
}

// ray is a probe with a chain whose edges it has to try.
type ray struct {
	chain *chain
	probe uint16
}

// mostChainsStaged bounds the rays that wait. A probe with more chains has enough reads of its own to
// overlap, and gains nothing from waiting.
const mostChainsStaged = 32

// noGrid stands for the cells of an area that has no grid yet.
var noGrid = cellRun{nearEdge: 1<<cellsPerRun - 1}

// Locate is [Prepared.Locate] for the first n probes. Its result is valid until the next call.
func (l *Locator) Locate(n int) []Location {
	l.findCells(n)
	open := l.open[:l.readCells(n)]
	l.findChains(open)
	l.castRays(l.readChains(open))
	return l.locations[:n]
}

func (l *Locator) findCells(n int) {
	for i, area := range l.Areas[:n] {
		if !area.isIndexed.Load() {
			l.runs[i] = &noGrid
			continue
		}
		g, p := &area.grid, &l.Points[i]
		// This is cellOf written out, since the compiler does not inline it.
		cell := uint(g.rows.step(p.Y, g.side)*int(g.side) + g.columns.step(p.X, g.side))
		l.runs[i], l.cells[i] = &g.cells[cell/cellsPerRun], uint8(cell)
	}
}

func (l *Locator) readCells(n int) (open int) {
	var runs [ProbesAtOnce]cellRun
	for i, run := range l.runs[:n] {
		runs[i] = *run
	}
	for i := range runs[:n] {
		location := runs[i].location(uint(l.cells[i]))
		l.locations[i], l.open[uint(open)%ProbesAtOnce] = location, uint16(i)
		open += int(location / undecided)
	}
	return open
}

func (l *Locator) findChains(open []uint16) {
	for j, i := range open {
		area, p := l.Areas[i], l.Points[i]
		l.locations[i], l.chains[j] = Outside, nil
		if !area.isIndexed.Load() {
			l.locations[i] = area.locate(p, scansOfManyProbes)
		} else if area.box.ContainsPoint(p.X, p.Y) {
			if l.chains[j] = area.stripes.chainsAt(p.Y); len(l.chains[j]) > mostChainsStaged {
				l.locations[i], l.chains[j] = area.stripes.locate(area.xy, p), nil
			}
		}
	}
}

// readChains counts the chains that lie to one side of their probes, and returns the others.
func (l *Locator) readChains(open []uint16) []ray {
	warmth := int32(0)
	for _, chains := range l.chains[:len(open)] {
		if len(chains) > 0 {
			warmth += chains[0].first + chains[len(chains)-1].last
		}
	}
	l.warmth = float64(warmth)
	rays := l.rays[:0]
	for j, i := range open {
		chains, n := l.chains[j], len(rays)
		if len(chains) == 0 {
			continue
		}
		location, x := Outside, l.Areas[i].stripes.tickOf(l.Points[i].X)
		rays = slices.Grow(rays, len(chains))[:n+len(chains)]
		for k := range chains {
			effect, around := chains[k].against(x)
			rays[n] = ray{&chains[k], i}
			location, n = location^effect, n+int(around)
		}
		l.locations[i], rays = location, rays[:n]
	}
	l.rays = rays
	return rays
}

func (l *Locator) castRays(rays []ray) {
	warmth := 0.0
	for _, r := range rays {
		xy := l.Areas[r.probe].xy
		warmth += xy[2*r.chain.first] + xy[2*r.chain.last+1]
	}
	l.warmth = warmth
	for _, r := range rays {
		effect := castRay(r.chain.of(l.Areas[r.probe].xy), l.Points[r.probe])
		l.locations[r.probe] = l.locations[r.probe].after(effect)
	}
}
