package planar

import (
	"math"
	"slices"
)

// Location is where a point lies with respect to an area.
type Location uint8

// The three locations.
const (
	Outside Location = iota
	Inside
	OnBoundary
)

// after returns the location once a ray from the point has had one more [rayEffect].
func (l Location) after(effect Location) Location {
	if l|effect >= OnBoundary {
		return OnBoundary
	}
	return l ^ effect
}

const (
	// Building the grid and the stripes costs about as much as this many scans of the edges. Waiting until
	// as much has been spent on scans never costs more than twice the better choice.
	scansBeforeIndex = 12
	// A scan for one of many probes counts as this many, since more are likely to follow: the third builds the index.
	scansOfManyProbes = 4
	// An area with fewer vertices is scanned as fast as a grid is read.
	leastIndexedVertices = 12
)

// Locate returns where a point lies with respect to g, which is an area. It is exact.
func (g *Prepared) Locate(p Point) Location { return g.locate(p, 1) }

func (g *Prepared) locate(p Point, scans int32) Location {
	if !g.box.ContainsPoint(p.X, p.Y) {
		return Outside
	}
	if !g.isIndexed.Load() && !g.indexAfter(scans) {
		return g.scan(p)
	}
	if location := g.grid.locate(p); location != undecided {
		return location
	}
	return g.stripes.locate(g.xy, p)
}

// indexAfter counts scans, and reports whether they have made it index the area. Exactly one caller
// does that, and the others go on scanning meanwhile.
func (g *Prepared) indexAfter(scans int32) bool {
	if len(g.xy) < 2*leastIndexedVertices {
		return false
	}
	if total := g.located.Add(scans); total < scansBeforeIndex || total-scans >= scansBeforeIndex {
		return false
	}
	if slices.ContainsFunc(g.xy, math.IsNaN) { // it has no place on an axis
		return false
	}
	g.grid.build(g)
	g.stripes.build(g)
	g.isIndexed.Store(true)
	return true
}

// scan locates a point by trying every edge.
func (g *Prepared) scan(p Point) Location {
	location := Outside
	for start, end := range g.paths {
		location = location.after(scanRing(g.xy[2*start:2*end], p))
	}
	return location
}

// scanRing returns the [rayEffect] of a ring.
func scanRing(ring []float64, p Point) Location {
	location := Outside
	for i := 3; i < len(ring); i += 2 {
		// Most edges lie in long runs above or below the point, where one comparison passes each.
		if ring[i-2] > p.Y {
			for i < len(ring)-2 && ring[i] > p.Y {
				i += 2
			}
		} else if ring[i-2] < p.Y {
			for i < len(ring)-2 && ring[i] < p.Y {
				i += 2
			}
		}
		if isLevelWith(ring[i-2], ring[i], p.Y) {
			location = location.after(rayEffect(Point{ring[i-3], ring[i-2]}, Point{ring[i-1], ring[i]}, p))
		}
	}
	return location
}

func isLevelWith(y0, y1, y float64) bool { return (y0 <= y || y1 <= y) && (y0 >= y || y1 >= y) }

// rayEffect says what the edge from a to b, which is level with p, does to a ray from p to the east:
// Inside if the ray crosses it, OnBoundary if p is on it, and otherwise Outside. An edge owns its
// lower end and not its upper, so that a ray through a vertex counts once or not at all.
func rayEffect(a, b, p Point) Location {
	if a.X < p.X && b.X < p.X {
		return Outside
	}
	if a.Y > b.Y {
		a, b = b, a
	}
	if a.X <= p.X || b.X <= p.X {
		switch Turn(a, b, p) {
		case 0:
			return OnBoundary
		case -1:
			return Outside
		}
	}
	if p.Y < b.Y {
		return Inside
	}
	return Outside
}
