package geography

import (
	"math"

	"github.com/golang/geo/r3"
	"github.com/golang/geo/s1"
	"github.com/golang/geo/s2"

	"github.com/rhumb-geo/rhumb/internal/algo/sphere"
)

func pointAt(longitude, latitude float64) s2.Point {
	sinLatitude, cosLatitude := math.Sincos(sphere.Radians(latitude))
	sinLongitude, cosLongitude := math.Sincos(sphere.Radians(longitude))
	return s2.Point{Vector: r3.Vector{X: cosLongitude * cosLatitude, Y: sinLongitude * cosLatitude, Z: sinLatitude}}
}

// degreesOf returns the place above v, which may have any length.
func degreesOf(v r3.Vector) (longitude, latitude float64) {
	// Adding zero turns -0 into 0.
	return sphere.Degrees(math.Atan2(v.Y, v.X)) + 0, sphere.Degrees(math.Atan2(v.Z, math.Hypot(v.X, v.Y))) + 0
}

func touches(a, b s2.Point) bool { return a.Sub(b.Vector).Norm2() <= touch*touch }

// towards returns the point an angle away from p, in a direction given by a unit tangent at p.
func towards(p s2.Point, direction r3.Vector, angle float64) s2.Point {
	sin, cos := math.Sincos(angle)
	return s2.Point{Vector: p.Mul(cos).Add(direction.Mul(sin))}
}

// arc is the shorter way from a to b, which may be the same point.
type arc struct{ a, b s2.Point }

func (c arc) length() float64 { return c.a.Distance(c.b).Radians() }

// left returns the unit tangent that points to the arc's left, which is the same all along it.
func (c arc) left() r3.Vector { return c.a.PointCross(c.b).Normalize() }

// at returns the point an angle along the arc.
func (c arc) at(angle float64) s2.Point { return s2.InterpolateAtDistance(s1.Angle(angle), c.a, c.b) }

// gapTo returns the squared chord from p to the nearest point of the arc.
func (c arc) gapTo(p s2.Point) s1.ChordAngle {
	if c.a == c.b {
		return s2.ChordAngleBetweenPoints(p, c.a)
	}
	gap, _ := s2.UpdateMinDistance(p, c.a, c.b, s1.InfChordAngle())
	return min(gap, s1.StraightChordAngle)
}

func (c arc) touches(p s2.Point) bool { return c.gapTo(p) <= touch*touch }

func (c arc) crosses(d arc) bool { return s2.CrossingSign(c.a, c.b, d.a, d.b) == s2.Cross }

// gapToArc returns the squared chord between the nearest points of two arcs.
func (c arc) gapToArc(d arc) s1.ChordAngle {
	switch {
	case c.a == c.b:
		return d.gapTo(c.a)
	case d.a == d.b:
		return c.gapTo(d.a)
	}
	gap := min(c.gapTo(d.a), c.gapTo(d.b), d.gapTo(c.a), d.gapTo(c.b))
	// Arcs that touch are spared the crossing test, which would need exact arithmetic for them.
	if gap > touch*touch && c.crosses(d) {
		return 0
	}
	return gap
}
