package tracer

import (
	"slices"

	"github.com/rhumb-geo/rhumb/internal/algo/planar"
	"github.com/rhumb-geo/rhumb/types"
)

// CutLines returns the stretches of some lines that lie inside an area, or those outside it, or declines.
// The area's rings are closed and finite, and the box holds both operands. It looks only at the area's edges near
// the lines, and its result has no polygons.
func (t *Tracer) CutLines(lines Area, area *planar.Prepared, box types.Box, kept planar.Location) (Area, bool) {
	t.reset()
	for i := range lines.PathEnds {
		t.addPath(lines.ring(i), 0, false)
	}
	// Lines that meet have to be cut and joined there.
	if !t.findCuts() || len(t.cuts) > 0 || t.turnsBack() || !(planar.Scale(box) <= largestScale) {
		return Area{}, false
	}
	t.margin = relativeMargin * planar.Scale(box)
	t.cutBy(area)
	if t.declined || !t.sortCuts() {
		return Area{}, false
	}
	t.result.reset()
	cuts := t.cuts
	for _, p := range t.paths {
		isKept, from := area.Locate(t.vertices[p.start]) == kept, p.start
		for ; len(cuts) > 0 && cuts[0].edge < p.end; cuts = cuts[1:] {
			if isKept {
				t.result.add(t.vertices[from : cuts[0].edge+1]...)
			}
			t.result.add(t.joints[cuts[0].joint].at)
			if isKept {
				t.result.endRing()
			}
			isKept, from = !isKept, cuts[0].edge+1
		}
		if isKept {
			t.result.add(t.vertices[from:p.end]...)
			t.result.endRing()
		}
	}
	return t.result, true
}

// turnsBack reports whether an edge runs back along the one before it, which no search for crossings sees.
func (t *Tracer) turnsBack() bool {
	for _, p := range t.paths {
		for v := t.vertices[p.start:p.end]; len(v) >= 3; v = v[1:] {
			if v[1].Minus(v[0]).Dot(v[2].Minus(v[1])) < 0 && planar.Turn(v[0], v[1], v[2]) == 0 {
				return true
			}
		}
	}
	return false
}

// cutBy finds where an area's edges cross the paths.
func (t *Tracer) cutBy(area *planar.Prepared) {
	guest := int32(len(t.vertices)) // the place of the area's edge that is being tried
	for i := 0; i < len(t.tree) && t.tree[i].IsLeaf(); i++ {
		leaf := &t.tree[i]
		area.AnyEdgeNear(leaf.Box, t.margin, func(s planar.Segment) bool {
			reach := s.Box().Expand(t.margin)
			if !reach.Intersects(leaf.Box) || s.From == s.To {
				return !t.spend(1)
			}
			// A fixed direction makes the last bit of a crossing the same in either winding.
			if s.From.Compare(s.To) > 0 {
				s.From, s.To = s.To, s.From
			}
			t.vertices = append(t.vertices[:guest], s.From, s.To)
			for edge := leaf.First; edge < leaf.Last; edge++ {
				if reach.Intersects(boxOf(t.vertices[edge], t.vertices[edge+1])) {
					t.crossEdges(edge, guest, 0, 1)
				}
			}
			return !t.spend(1)
		})
	}
	t.cuts = slices.DeleteFunc(t.cuts, func(c cut) bool { return c.edge == guest })
}
