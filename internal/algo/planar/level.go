package planar

import (
	"cmp"
	"slices"

	"github.com/rhumb-geo/rhumb/types"
)

// Level finds points inside polygons, on level lines through them. The zero value is ready, and reuses its memory.
type Level struct{ crossed []Segment }

// WidestMiddle returns the middle of the widest stretch inside any of g's polygons, on a level line near the middle of
// that polygon's height. That is the point that PostGIS gives. It is the first vertex if no stretch has a width.
// g's rings are closed and finite.
func (l *Level) WidestMiddle(g types.Geometry) Point {
	middle, widest := vertex(g.XY(), 0), 0.0
	for polygon := range g.NumPolygons() {
		shell, end := g.Rings(polygon)
		y := heightBetweenVertices(g, shell, end)
		l.crossed = l.crossed[:0]
		for i := shell; i < end; i++ {
			l.addCrossed(Points(g.Path(i)), y)
		}
		slices.SortFunc(l.crossed, func(s, t Segment) int { return cmp.Compare(s.xAt(y), t.xAt(y)) })
		for rest := l.crossed; len(rest) >= 2; rest = rest[2:] {
			// Each edge is taken as a clockwise shell has it, so that the last bit is the same in either winding.
			west, east := rest[0].xAt(y), Segment{rest[1].To, rest[1].From}.xAt(y)
			if east-west > widest {
				middle, widest = Point{(west + east) / 2, y}, east-west
			}
		}
	}
	return middle
}

// heightBetweenVertices returns the y halfway between those of the vertices next to the middle of a polygon's height.
func heightBetweenVertices(g types.Geometry, shell, end int) float64 {
	box := g.Box()
	if g.NumPolygons() > 1 {
		box = types.BoxOf(g.Path(shell))
	}
	below, middle, above := box.YMin, (box.YMin+box.YMax)/2, box.YMax
	for i := shell; i < end; i++ {
		for _, p := range Points(g.Path(i)) {
			switch {
			case p.Y <= below || p.Y >= above:
			case p.Y <= middle:
				below = p.Y
			default:
				above = p.Y
			}
		}
	}
	return (below + above) / 2
}

// addCrossed adds the edges of a ring that rise above a height, each from its lower end.
func (l *Level) addCrossed(ring []Point, y float64) {
	wasAbove := ring[0].Y > y
	for i, p := range ring {
		if isAbove := p.Y > y; isAbove != wasAbove {
			edge := Segment{ring[i-1], p}
			if wasAbove {
				edge = Segment{p, ring[i-1]}
			}
			l.crossed, wasAbove = append(l.crossed, edge), isAbove
		}
	}
}

// xAt returns where a segment that is not level has a height.
func (s Segment) xAt(y float64) float64 {
	span := s.Span()
	return s.From.X + (y-s.From.Y)/(span.Y/span.X)
}
