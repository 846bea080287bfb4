package tracer

import (
	"cmp"
	"math"
	"slices"

	"github.com/rhumb-geo/rhumb/internal/algo/edgetree"
)

// joint is a point where two edges cross, with the sections of the outline that end there.
type joint struct {
	at       point
	sections [2]int32
	count    int32
}

// cut is a joint as one of its two edges sees it.
type cut struct {
	edge, joint int32
	// along is the share of the edge before the cut. Within slack of it, the edges are within the margin.
	along, slack float64
	winding      int32 // how the clockwise turns around a point change as it passes the cut
	byOperand    uint8 // whose the other edge is
}

// stepsPerJoint makes the budget bound the memory for joints as well: beyond the spare steps, there are at
// most stepsPerVertex/stepsPerJoint, or 5, for each vertex.
const stepsPerJoint = 20

// findCuts finds every crossing, and sorts the cuts along the paths.
func (t *Tracer) findCuts() bool {
	if !t.index() {
		return false
	}
	for i := range t.tree {
		if n := &t.tree[i]; !n.IsLeaf() {
			t.crossNodes(t.tree.Children(n))
		}
	}
	return !t.declined && t.sortCuts()
}

// sortCuts reports false if rounding may have decided the order.
func (t *Tracer) sortCuts() bool {
	slices.SortFunc(t.cuts, func(a, b cut) int {
		if a.edge != b.edge {
			return int(a.edge - b.edge)
		}
		return cmp.Compare(a.along, b.along)
	})
	for i := 1; i < len(t.cuts); i++ {
		if a, b := &t.cuts[i-1], &t.cuts[i]; a.edge == b.edge && a.along+a.slack >= b.along-b.slack {
			return false
		}
	}
	return true
}

func (t *Tracer) crossNodes(a, b *edgetree.Node) {
	if !t.spend(1) {
		return
	}
	if a.IsLeaf() && b.IsLeaf() {
		if !t.goesOn(a, b) && !t.goesOn(b, a) {
			t.crossLeaves(a, b)
		}
		return
	}
	if !edgetree.ShouldSplit(a, b) {
		a, b = b, a
	}
	reach := b.Box.Expand(t.margin)
	left, right := t.tree.Children(a)
	if left.Box.Intersects(reach) {
		t.crossNodes(left, b)
	}
	if right.Box.Intersects(reach) {
		t.crossNodes(right, b)
	}
}

// goesOn reports whether leaf b follows a, and keeps to its heading along one axis. Their edges that are not
// neighbours are then more than the margin apart. Most leaves whose boxes meet are such a pair.
func (t *Tracer) goesOn(a, b *edgetree.Node) bool {
	if a.Last != b.First {
		return false
	}
	v := t.vertices[a.Last-1 : a.Last+2]
	in, out := v[1].Minus(v[0]), v[2].Minus(v[1])
	// This holds only if both have one sign, and each is larger than the margin.
	agree := func(in, out float64) bool { return in*out > t.margin*math.Abs(in+out) }
	return agree(in.X, out.X) || agree(in.Y, out.Y)
}

func (t *Tracer) crossLeaves(a, b *edgetree.Node) {
	v, p := t.vertices, t.paths[a.Path]
	wrap := int32(1)
	if p.closed && a.Path == b.Path {
		wrap = p.end - p.start - 2
	}
	for i := a.First; i < a.Last; i++ {
		reach := boxOf(v[i], v[i+1]).Expand(t.margin)
		if !reach.Intersects(b.Box) {
			continue
		}
		for j := b.First; j < b.Last; j++ {
			if apart := max(i-j, j-i); apart != 1 && apart != wrap && reach.Intersects(boxOf(v[j], v[j+1])) {
				t.crossEdges(i, j, p.operand, t.paths[b.Path].operand)
			}
		}
	}
}

// sides says how far the ends of one edge lie to the left of another, times the other's length.
// Values within the tolerance may be on either side.
type sides struct{ start, end, tolerance float64 }

func (t *Tracer) sidesOf(edge, other int32) sides {
	a, b, c, d := t.vertices[edge], t.vertices[edge+1], t.vertices[other], t.vertices[other+1]
	dx, dy := d.X-c.X, d.Y-c.Y
	return sides{
		start:     float64(dx*(a.Y-c.Y)) - float64(dy*(a.X-c.X)),
		end:       float64(dx*(b.Y-c.Y)) - float64(dy*(b.X-c.X)),
		tolerance: t.margin * (math.Abs(dx) + math.Abs(dy)),
	}
}

func (s sides) areCertain() bool {
	return math.Abs(s.start) > s.tolerance && math.Abs(s.end) > s.tolerance
}

func (s sides) areSame() bool { return (s.start > 0) == (s.end > 0) && s.areCertain() }

func (s sides) cut(edge, joint int32, byOperand uint8) cut {
	span := s.start - s.end
	return cut{edge, joint, s.start / span, s.tolerance / math.Abs(span), int32(math.Copysign(1, span)), byOperand}
}

func (t *Tracer) crossEdges(i, j int32, iOperand, jOperand uint8) {
	iSides := t.sidesOf(i, j)
	if iSides.areSame() {
		return
	}
	jSides := t.sidesOf(j, i)
	if jSides.areSame() {
		return
	}
	if !iSides.areCertain() || !jSides.areCertain() || !t.spend(stepsPerJoint) {
		t.declined = true
		return
	}
	a, b := t.vertices[i], t.vertices[i+1]
	// Held within both boxes, the point is exactly on an edge that is parallel to an axis.
	within := boxOf(a, b).Intersection(boxOf(t.vertices[j], t.vertices[j+1]))
	at := point{
		X: min(max(iSides.interpolate(a.X, b.X), within.XMin), within.XMax),
		Y: min(max(iSides.interpolate(a.Y, b.Y), within.YMin), within.YMax),
	}
	id := int32(len(t.joints))
	t.joints = append(t.joints, joint{at: at})
	t.cuts = append(t.cuts, iSides.cut(i, id, jOperand), jSides.cut(j, id, iOperand))
}

// interpolate returns an ordinate of the crossing. It carries the rounding errors of the division
// and the sum along, so that for round inputs it gives the nearest double, as GEOS does.
func (s sides) interpolate(from, to float64) float64 {
	dividend, divisor := float64(s.start*(to-from)), s.start-s.end
	step := dividend / divisor
	sum := from + step
	taken := sum - from
	return sum + ((from - (sum - taken)) + (step - taken) + math.FMA(-step, divisor, dividend)/divisor)
}
