package arrangement

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/rhumb-geo/rhumb/internal/algo/planar"
	"github.com/rhumb-geo/rhumb/internal/base/limit"
)

const (
	// snapShare is how near an end must be to an edge that its own edge crosses, for the crossing to move there.
	// It is a share of the largest ordinate, and 4 to 8 steps of a double, which is more than rounding moves an edge.
	snapShare = 0x1p-50
	// Cutting bends an edge, which may then cross another, so it goes in rounds. Most inputs take two, and bundles
	// of edges that all but coincide about ten. Each moves an edge by at most the snapping distance, so
	// this many keep it within 2⁻⁴⁴ of the largest ordinate.
	mostRounds = 64
	// stepsPerCheck is how many searches or crossings come between looks at the context.
	stepsPerCheck = 1 << 6
)

// ErrTangled reports edges that still cross after all rounds of cutting.
var ErrTangled = errors.New("the edges cross again each time that they are cut")

// cut is a point at which an edge is to be cut.
type cut struct {
	edge int32
	at   point
}

// meetings is what a round finds.
type meetings struct {
	cuts      []cut
	crossings [][2]int32
	// overlap is set if edges run along each other for part of their length.
	overlap bool
	// isSnapped is set once an edge is bent through a vertex that it missed by a rounding error, in any round.
	isSnapped bool
}

// node cuts and merges the edges until they meet only at their ends, and leaves them indexed.
func (r *arrangement) node() error {
	for round := range mostRounds {
		r.indexEdges()
		m := &r.meetings
		m.cuts, m.crossings, m.overlap = m.cuts[:0], m.crossings[:0], false
		err := r.findMeetings(m)
		if round == 0 {
			r.isDoubled = m.overlap || slices.ContainsFunc(r.edges, func(e edge) bool { return e.isMerged })
		}
		if err != nil || len(m.cuts)+len(m.crossings) == 0 {
			return err
		}
		for i, pair := range m.crossings {
			if i%stepsPerCheck == 0 && r.ctx.Err() != nil {
				return r.ctx.Err()
			}
			if round == 0 && m.overlap {
				// Edges that overlap are merged before anything bends them, or they might be bent apart.
				r.edges[pair[0]].isNew = true
			} else if !r.edges[pair[0]].isMerged && !r.edges[pair[1]].isMerged {
				at := m.crossing(r.edges[pair[0]].Segment, r.edges[pair[1]].Segment)
				m.cuts = append(m.cuts, cut{pair[0], at}, cut{pair[1], at})
			}
		}
		r.cutEdges(m.cuts)
	}
	return ErrTangled
}

// findMeetings tries each new edge against its neighbours, and merges those that are equal.
func (r *arrangement) findMeetings(m *meetings) error {
	x := &r.index
	for run, box := range x.boxes {
		if run%stepsPerCheck == 0 && r.ctx.Err() != nil {
			break
		}
		if len(m.cuts)+len(m.crossings) > limit.Vertices {
			return fmt.Errorf("the edges meet at more than the limit of %d vertices", limit.Vertices)
		}
		var near []int32
		for i := x.starts[run]; i < x.starts[run+1]; i++ {
			if e := &r.edges[i]; !e.isNew || e.isMerged {
				continue
			}
			if near == nil {
				near = x.near(box)
			}
			r.tryAgainst(near, i, m)
		}
	}
	for i := range r.edges {
		r.edges[i].isNew = false
	}
	return r.ctx.Err()
}

func (r *arrangement) tryAgainst(runs []int32, i int32, m *meetings) {
	x, e := &r.index, &r.edges[i]
	box := e.Box()
	for _, run := range runs {
		if !box.Intersects(x.boxes[run]) {
			continue
		}
		for j := x.starts[run]; j < x.starts[run+1]; j++ {
			// A new edge that comes earlier has been tried against this one already.
			if f := &r.edges[j]; (j > i || !f.isNew) && !f.isMerged && box.Intersects(f.Box()) && !e.absorb(f) {
				m.try(i, j, e.Segment, f.Segment)
			}
		}
	}
}

// absorb makes e stand for f too, if they have the same ends.
func (e *edge) absorb(f *edge) bool {
	switch {
	case e.From == f.From && e.To == f.To:
		e.step = e.step.plus(f.step, 1)
	case e.From == f.To && e.To == f.From:
		e.step = e.step.plus(f.step, -1)
	default:
		return false
	}
	e.on, e.drawn, f.isMerged = e.on|f.on, e.drawn|f.drawn, true
	return true
}

func (m *meetings) try(i, j int32, e, f planar.Segment) {
	before := len(m.cuts)
	m.cutAtEnds(i, e, f)
	m.cutAtEnds(j, f, e)
	if len(m.cuts) > before {
		m.overlap = m.overlap || planar.Turn(e.From, e.To, f.From) == 0 && planar.Turn(e.From, e.To, f.To) == 0
	} else if e.To != f.From && e.From != f.To && e.Crosses(f) {
		m.crossings = append(m.crossings, [2]int32{i, j})
	}
}

// cutAtEnds cuts an edge where the ends of another lie on it, or where a test of the result's validity would
// find that they do.
func (m *meetings) cutAtEnds(id int32, e, other planar.Segment) {
	for _, end := range [...]point{other.From, other.To} {
		if end == e.From || end == e.To || !e.Box().ContainsPoint(end.X, end.Y) {
			continue
		}
		if isOn := e.Holds(end); isOn || planar.SeemInLine(e.From, e.To, end) {
			m.cuts, m.isSnapped = append(m.cuts, cut{id, end}), m.isSnapped || !isOn
		}
	}
}

// crossing returns where to cut two edges that cross. An end of one that all but lies on the other is better
// than a new vertex, since edges that nearly coincide would give one after another.
func (m *meetings) crossing(e, f planar.Segment) point {
	reach := snapShare * planar.Scale(e.Box().Union(f.Box()))
	for _, pair := range [...][2]planar.Segment{{e, f}, {f, e}} {
		for _, end := range [...]point{pair[0].From, pair[0].To} {
			// Within the box, the pieces have smaller boxes than the edge, so that cutting cannot go in circles.
			if pair[1].Box().ContainsPoint(end.X, end.Y) && pair[1].IsWithin(end, reach) {
				m.isSnapped = true
				return end
			}
		}
	}
	return planar.Crossing(e.From, e.To, f.From, f.To)
}

// cutEdges replaces each edge by its pieces.
func (r *arrangement) cutEdges(cuts []cut) {
	cuts = slices.DeleteFunc(cuts, func(c cut) bool {
		e := &r.edges[c.edge]
		return e.isMerged || c.at == e.From || c.at == e.To
	})
	slices.SortFunc(cuts, func(a, b cut) int {
		if a.edge != b.edge {
			return int(a.edge - b.edge)
		}
		return compareAlong(r.edges[a.edge].Span(), a.at, b.at)
	})
	cuts = slices.Compact(cuts)
	// From the last, each edge moves up to make room for the pieces before it.
	unmoved := len(r.edges)
	r.edges = slices.Grow(r.edges, len(cuts))[:unmoved+len(cuts)]
	for i, c := range slices.Backward(cuts) {
		copy(r.edges[int(c.edge)+i+1:], r.edges[c.edge:unmoved])
		whole, piece := &r.edges[c.edge], &r.edges[int(c.edge)+i+1]
		piece.From, piece.isNew, whole.To, whole.isNew = c.at, true, c.at, true
		unmoved = int(c.edge) + 1
	}
}

// compareAlong orders points near a line by the ordinate that changes most along it, and then by the other.
func compareAlong(direction, p, q point) int {
	x, y := cmp.Compare(p.X, q.X)*cmp.Compare(direction.X, 0), cmp.Compare(p.Y, q.Y)*cmp.Compare(direction.Y, 0)
	if math.Abs(direction.X) < math.Abs(direction.Y) {
		return cmp.Or(y, x)
	}
	return cmp.Or(x, y)
}
