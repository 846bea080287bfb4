package planar

// Probe asks where a point lies with respect to an area whose box holds it.
type Probe struct {
	Area     *Figure
	Point    Point
	Location Location // the answer
	place    uint8
	run      *cellRun
}

// Locator answers many probes at once. It belongs to one goroutine, and its zero value is ready.
type Locator struct {
	open   []openProbe
	warmth float64
}

type openProbe struct {
	*Probe
	edges []int32
}

// noGrid stands for the cells of an area that has no grid yet.
var noGrid = cellRun{nearEdge: 1<<cellsPerRun - 1}

// Locate is [Figure.Locate] for some hundreds of probes. Points in no order, in many areas, miss the
// cache at the cell, the stripe, its edges and their vertices. Taking each of these steps for all
// probes before the next lets the misses overlap.
func (l *Locator) Locate(probes []Probe) {
	for i := range probes {
		p := &probes[i]
		if p.Area.hasGrid.Load() {
			p.run, p.place = p.Area.grid.cellOf(p.Point)
		} else {
			p.run = &noGrid
		}
	}
	for i := range probes {
		probes[i].Location = probes[i].run.location(probes[i].place)
	}
	open := l.open[:0]
	for i := range probes {
		if p := &probes[i]; p.Location == undecided {
			open = append(open, openProbe{Probe: p})
		}
	}
	for i, p := range open {
		if p.Area.hasGrid.Load() {
			open[i].edges = p.Area.grid.edgesAt(p.Point.Y)
		}
	}
	warmth := 0.0
	for _, p := range open {
		if len(p.edges) > 0 {
			warmth += float64(p.edges[0] + p.edges[len(p.edges)-1])
		}
	}
	for _, p := range open {
		for _, first := range p.edges {
			warmth += p.Area.xy[2*first+1]
		}
	}
	for _, p := range open {
		p.Location = p.Area.Locate(p.Point)
	}
	l.open, l.warmth = open, warmth
}
