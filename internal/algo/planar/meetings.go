package planar

import (
	"context"

	"github.com/rhumb-geo/rhumb/internal/algo/edgetree"
)

// Meetings is a set of the ways in which the edges of two geometries meet.
type Meetings uint8

const (
	// AtCrossing is where two edges cross, clear of their vertices.
	AtCrossing Meetings = 1 << iota
	// AtInnerVertex is a vertex of both at which neither ends, and from which they share no stretch.
	AtInnerVertex
	// AtEnd is such a vertex at which one of them ends. A closed line has no end.
	AtEnd
	// Otherwise stands for all else. Once it is in a set, the others may be missing.
	Otherwise
)

// nearVertex is the share of the greatest ordinate within which a crossing is left to GEOS. There it rounds the crossing
// to the vertex, and finds a touch, as Presto does. That takes a few roundings, or 2⁻⁵⁰; this is a thousand times as much.
const nearVertex = 0x1p-40

// crossesClearly reports whether two segments cross, and not next to an end of either.
func (s Segment) crossesClearly(t Segment) bool {
	if !s.Crosses(t) {
		return false
	}
	margin := nearVertex * Scale(s.Box().Union(t.Box()))
	return !s.IsWithin(t.From, margin) && !s.IsWithin(t.To, margin) && !t.IsWithin(s.From, margin) && !t.IsWithin(s.To, margin)
}

// MeetingsOf returns how the paths of two lines or areas meet. Only between two single lines does it tell
// shared vertices from [Otherwise].
func MeetingsOf(ctx context.Context, a, b *Prepared) (found Meetings) {
	w, aRoot, bRoot := newWalk(ctx, a, b)
	w.anyLeafPair(aRoot, bRoot, func(aLeaf, bLeaf *edgetree.Node) bool {
		for p, q := range segments(aLeaf, a.xy) {
			e := Segment{p, q}
			if !e.Box().Intersects(bLeaf.Box) {
				continue
			}
			for r, s := range segments(bLeaf, b.xy) {
				if segmentsMeet(p, q, r, s) {
					found |= meetingOf(a, b, e, Segment{r, s})
				}
			}
		}
		return found&Otherwise != 0
	})
	return found
}

// meetingOf is for an edge of each that meet.
func meetingOf(a, b *Prepared, e, f Segment) Meetings {
	if e.To == f.From || e.To == f.To {
		e.From, e.To = e.To, e.From
	}
	if e.From == f.To {
		f.From, f.To = f.To, f.From
	}
	switch shared := e.From; {
	case shared != f.From && e.crossesClearly(f):
		return AtCrossing
	case shared != f.From, !a.isOneLine(), !b.isOneLine(), e.Holds(f.To), f.Holds(e.To):
		return Otherwise
	case a.endsAt(shared) || b.endsAt(shared):
		return AtEnd
	}
	return AtInnerVertex
}

func (g *Prepared) isOneLine() bool { return !g.isArea && len(g.pathEnds) == 1 }

// endsAt is for a single line.
func (g *Prepared) endsAt(p Point) bool {
	line := Points(g.xy)
	return (line[0] == p) != (line[len(line)-1] == p)
}
