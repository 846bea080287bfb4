// Package relate decides the spatial predicates and distances of two geometries: in Go where the
// answer is plain, and in GEOS where boundaries touch in other ways than neighbours' do, or a predicate has a collection.
//
// The path depends on the geometries alone, not on how often they have been used, so that a join and
// a filter agree even on invalid polygons.
package relate

import (
	"math"

	"github.com/rhumb-geo/rhumb/geos"
	"github.com/rhumb-geo/rhumb/internal/algo/planar"
	"github.com/rhumb-geo/rhumb/internal/base/derived"
	"github.com/rhumb-geo/rhumb/internal/rows/tuning"
	"github.com/rhumb-geo/rhumb/internal/spatial/prepared"
	"github.com/rhumb-geo/rhumb/internal/spatial/shortcut"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// Predicate implements a named relation as a SQL function.
func Predicate(predicate geos.Predicate) registry.Implementation {
	general := registry.Binary(func(env *registry.Env, a, b types.Geometry) (bool, error) {
		return Holds(env, predicate, a, b)
	})
	return shortcut.Before(general, func() shortcut.Kernel { return newPointsInAreas(predicate).decide })
}

// Holds reports whether a stands in the relation to b. An empty geometry is disjoint from every
// geometry, equals every empty one, and stands in no other relation.
func Holds(env *registry.Env, predicate geos.Predicate, a, b types.Geometry) (bool, error) {
	switch predicate {
	case geos.Disjoint:
		intersects, err := Holds(env, geos.Intersects, a, b)
		return !intersects, err
	case geos.Within, geos.CoveredBy:
		predicate, a, b = predicate.Converse(), b, a
	default:
	}
	aBox, bBox := a.Box(), b.Box()
	switch {
	case !aBox.Intersects(bBox):
		return predicate == geos.Equals && a.IsEmpty() && b.IsEmpty(), nil
	case b.Kind() == types.Point && a.NumPolygons() > 0:
		return holdsForPoint(predicate, prepared.Of(env, a).Locate(pointOf(b))), nil
	case predicate == geos.Equals && (aBox != bBox || differInDimension(a, b)),
		(predicate == geos.Contains || predicate == geos.Covers) && !aBox.Contains(bBox):
		return false, nil
	case a.Kind() == types.Point && b.Kind() == types.Point:
		// Their boxes meet, so they are the same point.
		return predicate != geos.Touches && predicate != geos.Crosses && predicate != geos.Overlaps, nil
	case a.Kind() == types.Point && b.NumPolygons() > 0:
		return holdsForPoint(predicate.Converse(), prepared.Of(env, b).Locate(pointOf(a))), nil
	}
	p := newPair(env, a, b)
	if !p.hasCollection() {
		if holds, decided := p.decide(predicate); decided {
			return holds, nil
		}
	} else if predicate == geos.Intersects && (hasManyMembers(a) || hasManyMembers(b)) {
		return intersectsByOutlines(env, a, b), nil
	}
	if predicate == geos.Equals && max(countPointsAndPaths(a), countPointsAndPaths(b)) > fewMembers {
		if equal, decided := areEqualByArrangement(env, a, b); decided {
			return equal, nil
		}
	}
	return p.holdsInGEOS(predicate)
}

// differInDimension goes by kind, as Presto does: GEOS takes a line of no length for a point.
func differInDimension(a, b types.Geometry) bool {
	return a.Kind() != types.GeometryCollection && b.Kind() != types.GeometryCollection && a.Dimension() != b.Dimension()
}

// holdsForPoint decides a predicate of an area and a point.
func holdsForPoint(predicate geos.Predicate, location planar.Location) bool {
	switch predicate {
	case geos.Contains:
		return location == planar.Inside
	case geos.Intersects, geos.Covers:
		return location != planar.Outside
	case geos.Touches:
		return location == planar.OnBoundary
	default:
		return false
	}
}

// Distance returns the least distance between two geometries that are not empty.
func Distance(env *registry.Env, a, b types.Geometry) (float64, error) {
	if b.Kind() == types.Point || a.Kind() == types.GeometryCollection {
		a, b = b, a
	}
	switch {
	case hasManyMembers(a) && hasManyMembers(b):
		return distanceByOutlines(env, a, b), nil
	case b.Kind() == types.GeometryCollection:
		return distanceToMembers(env, a, b)
	case a.Kind() != types.Point:
	case b.Kind() == types.Point:
		return planar.PointDistance(pointOf(a), pointOf(b)), nil
	case hasFewVertices(&b):
		return distanceToFew(pointOf(a), &b), nil
	default:
		return prepared.Of(env, b).DistanceTo(pointOf(a)), nil
	}
	first, second := newPair(env, a, b).prepared()
	return planar.Distance(env.Context(), first, second), nil
}

// distanceToMembers does not ask GEOS, whose last bit depends on the winding of the rings.
func distanceToMembers(env *registry.Env, g, collection types.Geometry) (float64, error) {
	nearest := math.Inf(1)
	for member := range collection.Leaves {
		// Twice the distance leaves room for the rounding of the box.
		if member.IsEmpty() || nearest < math.Inf(1) && !g.Box().Expand(2*nearest).Intersects(member.Box()) {
			continue
		}
		distance, err := Distance(env, g, member)
		if err != nil || distance == 0 {
			return 0, err
		}
		nearest = min(nearest, distance)
	}
	return nearest, env.Context().Err()
}

func pointOf(point types.Geometry) planar.Point {
	xy := point.XY()
	return planar.Point{X: xy[0], Y: xy[1]}
}

// pair is two operands, each of whose use has been noted once.
type pair struct {
	env          *registry.Env
	a, b         types.Geometry
	aMemo, bMemo *derived.Memo
}

func newPair(env *registry.Env, a, b types.Geometry) pair {
	return pair{env, a, b, tuning.Reuse(a), tuning.Reuse(b)}
}

func (p pair) hasCollection() bool {
	return p.a.Kind() == types.GeometryCollection || p.b.Kind() == types.GeometryCollection
}

// hasLineAndPaths reports whether one is a line, and the other a line or an area.
func (p pair) hasLineAndPaths() bool {
	return min(p.a.Dimension(), p.b.Dimension()) == 1 && planar.HasWholePaths(p.a) && planar.HasWholePaths(p.b)
}

func (p pair) prepared() (a, b *planar.Prepared) {
	return prepared.InSlot(p.env, 0, p.a, p.aMemo), prepared.InSlot(p.env, 1, p.b, p.bMemo)
}

// contact is for operands that intersect.
func (p pair) contact(a, b *planar.Prepared) planar.Contact {
	if p.a.Dimension() < 2 || p.b.Dimension() < 2 {
		return planar.Unclear
	}
	return registry.Local[planar.Contacts](p.env).Of(p.env.Context(), p.a, p.b, a, b)
}

// decide answers what follows from whether the two meet, how they do, or whether one lies clear inside the other.
func (p pair) decide(predicate geos.Predicate) (holds, decided bool) {
	a, b := p.prepared()
	ctx := p.env.Context()
	if (predicate == geos.Contains || predicate == geos.Covers) && p.a.Dimension() == 2 {
		surrounds, touching := planar.Surrounds(ctx, a, b)
		return surrounds, !touching || p.contact(a, b) != planar.Unclear
	}
	if (predicate == geos.Touches || predicate == geos.Crosses) && p.hasLineAndPaths() {
		switch meetings := planar.MeetingsOf(ctx, a, b); {
		case meetings&planar.Otherwise != 0:
			return false, false
		case meetings&^planar.AtEnd != 0:
			return predicate == geos.Crosses, true
		default:
			return meetings != 0 && predicate == geos.Touches, true
		}
	}
	if intersects := planar.Intersects(ctx, a, b); !intersects || predicate == geos.Intersects {
		return intersects, true
	}
	switch p.contact(a, b) {
	case planar.Abutting:
		return predicate == geos.Touches, true
	case planar.Overlapping:
		return predicate == geos.Overlaps, true
	case planar.Unclear:
	}
	// One that lies clear inside the other neither touches, crosses, overlaps nor equals it.
	if p.a.Dimension() == 2 && p.a.Box().Contains(p.b.Box()) {
		decided, _ = planar.Surrounds(ctx, a, b)
	} else if p.b.Dimension() == 2 && p.b.Box().Contains(p.a.Box()) {
		decided, _ = planar.Surrounds(ctx, b, a)
	}
	return false, decided
}
