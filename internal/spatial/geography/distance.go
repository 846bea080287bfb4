package geography

import (
	"cmp"
	"context"
	"math"

	"github.com/golang/geo/s1"

	"github.com/rhumb-geo/rhumb/internal/algo/sphere"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// Distance returns the least distance in metres between two geographies that are not empty. For two
// points it is Presto's answer to the last bit. For all others it is 0 just if they intersect.
func Distance(env *registry.Env, a, b types.Geometry) (float64, error) {
	return distanceBetween(env, a, b, 0, math.Inf(1))
}

// IsWithinDistance reports whether two geographies intersect or are at most so many metres apart.
// It is false for an empty geography, and for a distance that is negative or NaN.
func IsWithinDistance(env *registry.Env, a, b types.Geometry, metres float64) (bool, error) {
	if a.IsEmpty() || b.IsEmpty() || !(metres >= 0) {
		return false, nil
	}
	distance, err := distanceBetween(env, a, b, metres, metres)
	return distance <= max(metres, touchMetres), err
}

// Intersects reports whether two geographies share a point.
func Intersects(env *registry.Env, a, b types.Geometry) (bool, error) {
	return IsWithinDistance(env, a, b, 0)
}

// distanceBetween returns the distance if it lies between two bounds in metres, and otherwise some
// value beyond the same bound.
func distanceBetween(env *registry.Env, a, b types.Geometry, low, high float64) (float64, error) {
	if a.Kind() == types.Point && b.Kind() == types.Point {
		from, to := a.XY(), b.XY()
		err := cmp.Or(sphere.Check(from[1], from[0]), sphere.Check(to[1], to[0]))
		return 1000 * sphere.Kilometres(from[1], from[0], to[1], to[0]), err
	}
	first, second, err := preparePair(env, a, b)
	if err != nil {
		return 0, err
	}
	// Both bounds lean to the side on which a rounding error only makes the search go on.
	search := nearest{
		ctx: env.Context(), a: first, b: second, gap: s1.InfChordAngle(),
		enough: chordOf(low) - touch, limit: chordOf(high) + 2*touch,
	}
	if !first.extent.isWithin(search.limit, second.extent) {
		return math.Inf(1), nil
	}
	if first.enclosesPathOf(search.ctx, second) || second.enclosesPathOf(search.ctx, first) {
		return 0, nil
	}
	search.descend(first.root(), second.root())
	return search.metres(), search.ctx.Err()
}

func chordOf(metres float64) float64 { return 2 * math.Sin(min(metres/sphere.RadiusMetres, math.Pi)/2) }

// enclosesPathOf tries one vertex of each path. The rest can only be elsewhere if edges meet.
func (s *shape) enclosesPathOf(ctx context.Context, other *shape) bool {
	for i := 0; s.polygons > 0 && i < len(other.paths) && ctx.Err() == nil; i++ {
		if s.encloses(other.vertices[other.paths[i].start]) {
			return true
		}
	}
	return false
}

// nearest searches two trees for their nearest pair of edges.
type nearest struct {
	ctx  context.Context
	a, b *shape
	// Pairs more than the chord limit apart are passed over, and one within enough ends the search.
	limit, enough float64
	done          bool
	gap           s1.ChordAngle
	pair          [2]arc
}

func (n *nearest) descend(a, b node) {
	aBall, bBall := &n.a.balls[a.index], &n.b.balls[b.index]
	switch {
	case n.done || !aBall.isWithin(n.limit, *bBall):
	case a.isLeaf() && b.isLeaf():
		n.measure(n.a.arcOf(n.a.edges[a.start]), n.b.arcOf(n.b.edges[b.start]))
	case b.isLeaf() || !a.isLeaf() && aBall.radius > bBall.radius:
		near, far := n.a.halvesFrom(a, bBall)
		n.descend(near, b)
		n.descend(far, b)
	default:
		near, far := n.b.halvesFrom(b, aBall)
		n.descend(a, near)
		n.descend(a, far)
	}
}

func (s *shape) halvesFrom(n node, from *ball) (near, far node) {
	near, far = n.halves()
	if s.balls[far.index].centre.Sub(from.centre).Norm2() < s.balls[near.index].centre.Sub(from.centre).Norm2() {
		return far, near
	}
	return near, far
}

func (n *nearest) measure(a, b arc) {
	if gap := a.gapToArc(b); gap < n.gap {
		chord := math.Sqrt(float64(gap))
		n.gap, n.pair, n.limit = gap, [2]arc{a, b}, min(n.limit, chord)
		n.done = gap <= touch*touch || chord <= n.enough
	}
	n.done = n.done || n.ctx.Err() != nil
}

func (n *nearest) metres() float64 {
	switch a, b := n.pair[0], n.pair[1]; {
	case n.gap.IsInfinity():
		return math.Inf(1)
	case n.gap <= touch*touch:
		return 0
	case n.gap > s1.RightChordAngle+1:
		// That is a squared chord of 3, or 120°.
		// A chord loses half its digits towards the antipode. So far apart, the nearest points are vertices.
		return sphere.RadiusMetres * min(a.a.Distance(b.a), a.a.Distance(b.b), a.b.Distance(b.a), a.b.Distance(b.b)).Radians()
	default:
		return sphere.RadiusMetres * n.gap.Angle().Radians()
	}
}
