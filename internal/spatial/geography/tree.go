package geography

import (
	"math"
	"slices"

	"github.com/golang/geo/r3"
	"github.com/golang/geo/s2"
)

// The tree here is not package edgetree's, since it shares neither its bounds nor its leaves: it has a ball
// for each single arc, because an arc costs far more to test than a segment does.

// ball is a solid ball in space. Unlike a box of degrees, it is as tight at a pole as anywhere.
type ball struct {
	centre r3.Vector
	radius float64
}

// rounding is more than the error of one step of arithmetic on balls: some ten operations on numbers
// up to 2, each off by at most 2⁻⁵³ of its result.
const rounding = 2e-15

// ballOf has the arc's chord as its diameter.
func ballOf(c arc) ball {
	return ball{c.a.Add(c.b.Vector).Mul(0.5), c.a.Sub(c.b.Vector).Norm()/2 + rounding}
}

func (b ball) union(other ball) ball {
	offset := other.centre.Sub(b.centre)
	apart := offset.Norm()
	switch {
	case apart+other.radius <= b.radius:
		return b
	case apart+b.radius <= other.radius:
		return other
	}
	radius := (apart + b.radius + other.radius) / 2
	return ball{b.centre.Add(offset.Mul((radius - b.radius) / apart)), radius + rounding}
}

// isWithin reports whether the balls are at most a chord apart.
func (b ball) isWithin(chord float64, other ball) bool {
	reach := b.radius + other.radius + chord
	return b.centre.Sub(other.centre).Norm2() <= reach*reach
}

func (b ball) reaches(p s2.Point) bool { return b.isWithin(touch, ball{centre: p.Vector}) }

// node is the edges from start up to end, which balls[index] holds. Balls are stored in pre-order.
type node struct{ index, start, end int32 }

func (s *shape) root() node { return node{0, 0, int32(len(s.edges))} }

func (n node) isLeaf() bool { return n.end-n.start == 1 }

func (n node) halves() (node, node) {
	half := (n.end - n.start) / 2
	return node{n.index + 1, n.start, n.start + half}, node{n.index + 2*half, n.start + half, n.end}
}

func (s *shape) buildTree() {
	count := 2*len(s.edges) - 1
	s.balls = slices.Grow(s.balls[:0], count)[:count]
	s.extent = s.bound(s.root())
	// A ball that cuts less than a hemisphere from the sphere holds the smaller side of any ring in it.
	// It cuts exactly a hemisphere when radius² is 1 + |centre|², and 0.999 keeps well clear of rounding.
	if s.polygons > 0 && s.extent.radius*s.extent.radius > 0.999+s.extent.centre.Norm2() {
		s.extent.radius = math.Inf(1)
	}
}

func (s *shape) bound(n node) ball {
	if n.isLeaf() {
		s.balls[n.index] = ballOf(s.arcOf(s.edges[n.start]))
	} else {
		first, second := n.halves()
		s.balls[n.index] = s.bound(first).union(s.bound(second))
	}
	return s.balls[n.index]
}

// eachNear visits the edges under n that may touch a ball, until visit returns false. It reports
// whether it came to the end.
func (s *shape) eachNear(n node, near *ball, visit func(edge) bool) bool {
	if !s.balls[n.index].isWithin(touch, *near) {
		return true
	}
	if n.isLeaf() {
		return visit(s.edges[n.start])
	}
	first, second := n.halves()
	return s.eachNear(first, near, visit) && s.eachNear(second, near, visit)
}

// eachTouching is eachNear for exactly the edges that touch p.
func (s *shape) eachTouching(p s2.Point, visit func(edge) bool) bool {
	return s.eachNear(s.root(), &ball{centre: p.Vector}, func(e edge) bool { return !s.arcOf(e).touches(p) || visit(e) })
}

// ray is half a great circle, given by the unit tangents to its left and ahead at its start.
type ray struct{ left, ahead r3.Vector }

// eachAcross visits the edges under n that may cross a ray.
func (s *shape) eachAcross(n node, r *ray, visit func(edge)) {
	for {
		b := &s.balls[n.index]
		if reach := b.radius + touch; math.Abs(b.centre.Dot(r.left)) > reach || b.centre.Dot(r.ahead) < -reach {
			return
		}
		if n.isLeaf() {
			visit(s.edges[n.start])
			return
		}
		first, second := n.halves()
		s.eachAcross(first, r, visit)
		n = second
	}
}
