package geography

import (
	"context"
	"slices"

	"github.com/golang/geo/s2"

	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// Contains reports whether no point of b lies outside a, and their interiors share a point.
func Contains(env *registry.Env, a, b types.Geometry) (bool, error) {
	if a.IsEmpty() || b.IsEmpty() {
		return false, nil
	}
	outer, inner, err := preparePair(env, a, b)
	if err != nil || !outer.extent.isWithin(touch, inner.extent) {
		return false, err
	}
	if b.Kind() == types.Point {
		return outer.hasInInterior(inner.vertices[0]), nil
	}
	c := containment{ctx: env.Context(), outer: outer, inner: inner}
	return c.holdsForEdges() && (inner.polygons == 0 || c.holdsForArea()), c.ctx.Err()
}

// containment cuts edges wherever other edges meet them. One point then speaks for each span.
type containment struct {
	ctx          context.Context
	outer, inner *shape
	// cuts are angles along the edge in hand.
	cuts []float64
}

// holdsForEdges reports whether outer covers inner's edges, and if so whether the interiors meet.
func (c *containment) holdsForEdges() bool {
	interiorsMeet := false
	covers := func(p s2.Point) bool {
		if !interiorsMeet && c.outer.hasInInterior(p) {
			interiorsMeet = true
			return true
		}
		return c.outer.covers(p)
	}
	// An area that is covered has its interior in outer's.
	interiorsMeet = c.outer.polygons > 0 && slices.ContainsFunc(c.inner.paths, func(p path) bool { return p.owner.isRing() })
	coveredUpTo := int32(-1)
	for _, e := range c.inner.edges {
		along := c.inner.arcOf(e)
		c.cuts = c.cuts[:0]
		switch {
		case c.ctx.Err() != nil:
			return false
		case e.owner == aPoint:
			if !covers(along.a) {
				return false
			}
		case c.cut(along, c.outer):
			if !c.allSpans(along, covers) {
				return false
			}
		case e.from == coveredUpTo || covers(along.a):
			// An edge that meets nothing is where the one before it is, if that met nothing either.
			coveredUpTo = e.to
		default:
			return false
		}
	}
	return interiorsMeet
}

// holdsForArea reports whether outer covers inner's polygons, given that it covers their rings. What
// is left out would have to border on one of outer's edges, so it looks to either side of those.
func (c *containment) holdsForArea() bool {
	const step = 4 * touch // clear of the edge, and of any other that touches it
	return c.outer.eachNear(c.outer.root(), &c.inner.extent, func(e edge) bool {
		if e.owner == aPoint {
			return true
		}
		along := c.outer.arcOf(e)
		c.cuts = c.cuts[:0]
		if !c.cut(along, c.inner) && !c.inner.encloses(along.a) {
			return c.ctx.Err() == nil
		}
		c.cut(along, c.outer)
		left := along.left()
		isLeftOut := func(p s2.Point) bool { return c.inner.encloses(p) && !c.outer.covers(p) && !c.inner.isOnEdge(p) }
		return c.allSpans(along, func(p s2.Point) bool {
			return !isLeftOut(towards(p, left, step)) && !isLeftOut(towards(p, left, -step))
		})
	})
}

// cut adds the places where the edges of by meet an arc, and reports whether any do.
func (c *containment) cut(along arc, by *shape) (met bool) {
	near := ballOf(along)
	by.eachNear(by.root(), &near, func(e edge) bool {
		other := by.arcOf(e)
		touching := other.touches(along.a) || other.touches(along.b)
		for _, end := range [...]s2.Point{other.a, other.b} {
			if along.touches(end) {
				touching, c.cuts = true, append(c.cuts, arc{along.a, end}.length())
			}
		}
		if !touching && along.crosses(other) {
			crossing := s2.Intersection(along.a, along.b, other.a, other.b)
			touching, c.cuts = true, append(c.cuts, arc{along.a, crossing}.length())
		}
		met = met || touching
		return true
	})
	return met
}

// allSpans reports whether the middle of each span between the cuts passes a test.
func (c *containment) allSpans(along arc, test func(s2.Point) bool) bool {
	c.cuts = append(c.cuts, along.length())
	slices.Sort(c.cuts)
	start := 0.0
	for _, end := range c.cuts {
		if end-start < touch/2 { // two cuts at one place
			continue
		}
		if c.ctx.Err() != nil || !test(along.at((start+end)/2)) {
			return false
		}
		start = end
	}
	return true
}
