package checked

import (
	"cmp"
	"math"
	"slices"

	"github.com/rhumb-geo/rhumb/internal/algo/arrangement"
	"github.com/rhumb-geo/rhumb/internal/algo/planar"
	"github.com/rhumb-geo/rhumb/internal/spatial/prepared"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// These distances are in tolerances.
const (
	// A probe beside an edge lies this far from it, so that it is clear of the edge and of all that nearly coincide.
	probeOffset = 4
	// A shorter stretch of an edge has no middle that is clear of its ends.
	leastStretch = 16
)

// leastCrossingSine is the shallowest crossing that an intersection must have as a point. Moving the edges by
// the tolerance moves it by up to twice the tolerance over this sine.
const leastCrossingSine = 1.0 / 16

// Overlay checks the overlay of two valid geometries, either of which may be a collection. Each face that their
// edges make has a stretch of an edge at its side. So it probes on and beside each such stretch, and requires
// the result to have just the probes that the rule keeps. Within the tolerance of an edge, either answer will do.
func Overlay(env *registry.Env, rule arrangement.Rule, a, b, result types.Geometry, depth Depth) error {
	c := registry.Local[overlayCheck](env)
	c.rule, c.tolerance = rule, Tolerance(a.Box().Union(b.Box()))
	c.operands[0].reset(env, a)
	c.operands[1].reset(env, b)
	c.result.reset(env, result)
	c.thin = [2]*planar.Prepared{}
	// Beyond this box, the result has nothing that its own edges would not show.
	window := a.Box().Union(b.Box())
	switch rule {
	case arrangement.Intersection:
		window = a.Box().Intersection(b.Box())
	case arrangement.Difference:
		window = a.Box()
	}
	for i, g := range [...]types.Geometry{a, b, result} {
		for edge, dimension := range edgesOf(g, depth) {
			var err error
			switch isOperand := i < len(c.operands); {
			case isOperand && !window.Intersects(edge.Box()):
				continue
			case isOperand && depth == Thorough:
				err = cmp.Or(c.stretches(edge, dimension, i), env.Context().Err())
			case dimension == 2:
				err = c.beside(edge, 0.5)
			default:
				err = c.on(edge, 0.5)
			}
			if err != nil {
				return err
			}
			if depth == Spot {
				break
			}
		}
	}
	return nil
}

// edgesOf yields g's points and edges with their dimensions, or for a spot check the middle one of each path.
func edgesOf(g types.Geometry, depth Depth) func(yield func(planar.Segment, int) bool) {
	return func(yield func(planar.Segment, int) bool) {
		for dimension, path := range paths(g) {
			first, last := min(1, len(path)-1), len(path)-1
			if depth == Spot {
				first, last = len(path)/2, len(path)/2
			}
			for end := first; end <= last; end++ {
				if !yield(edgeAt(path, end), dimension) {
					return
				}
			}
		}
	}
}

type overlayCheck struct {
	rule      arrangement.Rule
	tolerance float64
	operands  [2]region
	result    region
	// thin has the result's points and its lines, once they are needed.
	thin   [2]*planar.Prepared
	shares []float64
}

// stretches probes an operand's edge between each two places where other edges meet it.
func (c *overlayCheck) stretches(edge planar.Segment, dimension, operand int) (err error) {
	length := edge.Span().Length()
	if length == 0 {
		if dimension == 0 {
			return c.on(edge, 0)
		}
		return nil
	}
	c.shares = append(c.shares[:0], 0, 1)
	reach := edge.Box().Expand(c.tolerance)
	for i := range c.operands {
		// Only in a collection do an operand's own edges part its faces.
		if other := &c.operands[i]; i != operand || other.index != nil {
			other.edges().AnyEdgeNear(reach, 0, func(s planar.Segment) bool {
				if reach.Intersects(s.Box()) {
					err = cmp.Or(err, c.meet(edge, s, i != operand))
				}
				return err != nil
			})
		}
	}
	slices.Sort(c.shares)
	for i := 1; i < len(c.shares) && err == nil; i++ {
		middle := (c.shares[i-1] + c.shares[i]) / 2
		if (c.shares[i]-c.shares[i-1])*length < leastStretch*c.tolerance {
			continue
		}
		if dimension == 2 {
			err = c.beside(edge, middle)
		}
		// Where areas touch, their intersection has lines.
		if dimension == 1 || err == nil && c.rule == arrangement.Intersection && len(c.shares) > 2 {
			err = c.on(edge, middle)
		}
	}
	return err
}

// meet notes how far along an edge another meets it. An intersection must have that point if the edges are
// of different operands.
func (c *overlayCheck) meet(edge, other planar.Segment, isOtherOperand bool) error {
	isKept := isOtherOperand && c.rule == arrangement.Intersection
	for _, end := range [...]planar.Point{other.From, other.To} {
		if !edge.IsWithin(end, c.tolerance) {
			continue
		}
		c.shares = append(c.shares, edge.ShareOf(end))
		if isKept && edge.Holds(end) && !c.result.reaches(end, c.tolerance) {
			return FaultAt("a point is missing", end)
		}
	}
	if !edge.Crosses(other) {
		return nil
	}
	along, across := edge.Span(), other.Span()
	share := other.From.Minus(edge.From).Cross(across) / along.Cross(across)
	if !(share >= 0 && share <= 1) { // the edges are all but parallel, and their ends have been noted
		return nil
	}
	c.shares = append(c.shares, share)
	if isKept && math.Abs(along.Cross(across)) > leastCrossingSine*along.Length()*across.Length() &&
		!c.result.reaches(edge.At(share), 2*c.tolerance/leastCrossingSine) {
		return FaultAt("a crossing is missing", edge.At(share))
	}
	return nil
}

// beside probes the area on either side of an edge.
func (c *overlayCheck) beside(edge planar.Segment, share float64) error {
	length := edge.Span().Length()
	if length == 0 {
		return nil
	}
	a, b := &c.operands[0], &c.operands[1]
	middle, offset := edge.At(share), edge.Span().Times(probeOffset*c.tolerance/length).Left()
	for _, p := range [...]planar.Point{middle.Plus(offset), middle.Minus(offset)} {
		if c.result.encloses(p) != c.rule.Keeps(a.encloses(p), b.encloses(p)) &&
			!a.edges().HasEdgeWithin(p, c.tolerance) && !b.edges().HasEdgeWithin(p, c.tolerance) {
			return FaultAt("the area is wrong", p)
		}
	}
	return nil
}

// place is where a point of an edge lies with respect to an operand.
type place struct {
	// isOn is set if an edge of the operand runs exactly along there, and isNear if any other is within the tolerance.
	isOn, isNear, isInside bool
}

// on probes a point of an edge, which rounding may have moved off it.
func (c *overlayCheck) on(edge planar.Segment, share float64) error {
	p := edge.At(share)
	a, b := c.placeIn(&c.operands[0], edge, p), c.placeIn(&c.operands[1], edge, p)
	// What lies on an edge is the operand's. But the result may have another edge there, unless none is near.
	if !c.mayBe(false, a, b, true) && !c.result.reaches(p, c.tolerance) {
		return FaultAt("a line or point is missing", p)
	}
	if !c.mayBe(true, a, b, !a.isNear && !b.isNear) && c.thinParts(edge).HasEdgeWithin(p, c.tolerance/2) {
		return FaultAt("a line or point is too many", p)
	}
	return nil
}

func (c *overlayCheck) placeIn(operand *region, edge planar.Segment, p planar.Point) (at place) {
	reach := 2 * c.tolerance
	operand.edges().AnyEdgeNear(p.Box(), reach, func(s planar.Segment) bool {
		switch {
		case s == edge:
			at.isOn = true
		case !s.IsWithin(p, reach):
		case runsAlong(s, edge, p, reach):
			at.isOn = true
		default:
			at.isNear = true
		}
		return false
	})
	at.isInside = !at.isOn && !at.isNear && operand.encloses(p)
	return at
}

// runsAlong reports whether s, which is within reach of the edge's point p, is sure to hold that point.
func runsAlong(s, edge planar.Segment, p planar.Point, reach float64) bool {
	if edge.From == edge.To {
		return s.Holds(p)
	}
	return min(planar.PointDistance(s.From, p), planar.PointDistance(s.To, p)) > reach &&
		planar.Turn(edge.From, edge.To, s.From) == 0 && planar.Turn(edge.From, edge.To, s.To) == 0
}

// mayBe reports whether the rule can give an answer for a point at these places.
func (c *overlayCheck) mayBe(answer bool, a, b place, onIsIn bool) bool {
	allows := func(at place, in bool) bool {
		if at.isOn && onIsIn {
			return in
		}
		return at.isOn || at.isNear || at.isInside == in
	}
	for _, inA := range [...]bool{false, true} {
		for _, inB := range [...]bool{false, true} {
			if allows(a, inA) && allows(b, inB) && c.rule.Keeps(inA, inB) == answer {
				return true
			}
		}
	}
	return false
}

// thinParts returns the result's points if the edge is one, and otherwise its lines.
func (c *overlayCheck) thinParts(edge planar.Segment) *planar.Prepared {
	dimension := 1
	if edge.From == edge.To {
		dimension = 0
	}
	if c.thin[dimension] == nil {
		parts := slices.DeleteFunc(slices.Collect(c.result.Leaves), func(g types.Geometry) bool { return g.Dimension() != dimension })
		c.thin[dimension] = prepared.Outline(new(types.Arena).Collection(parts))
	}
	return c.thin[dimension]
}
