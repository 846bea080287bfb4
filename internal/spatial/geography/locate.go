package geography

import (
	"math"
	"slices"

	"github.com/golang/geo/s2"
)

// dropAnchor picks the point from which crossings are counted, and finds the polygons around it.
func (s *shape) dropAnchor() {
	const (
		// clearance is 64 cm. An edge's term in areaAwayFromAnchor is off by about 2⁻⁵³ over its distance from
		// the anchor, so by no more than the margin of isOverHalf.
		clearance = 1e-7
		// Only a shape made for the purpose passes that near to all the candidates.
		tries = 64
	)
	// The candidates lie far south, so that a ring along the equator encloses the north. They start at no
	// round place, and step east by the golden angle, so that no grid meets many, and north to no further than 12°S.
	for i := range tries {
		s.anchor = pointAt(-131.4159+137.5078*float64(i), -57.2958+0.7183*float64(i))
		isClear := func(e edge) bool { return s.arcOf(e).gapTo(s.anchor) > clearance*clearance }
		if s.eachNear(s.root(), &ball{s.anchor.Vector, clearance}, isClear) {
			break
		}
	}
	if !s.extent.reaches(s.anchor) {
		return
	}
	for _, p := range s.paths {
		if p.owner.isRing() && isOverHalf(s.areaAwayFromAnchor(p)) {
			s.aroundAnchor = append(s.aroundAnchor, int32(p.owner))
		}
	}
}

// areaAwayFromAnchor returns the area of that side of a ring on which the anchor is not, positive if
// that is the left side. It sums the triangles that the edges make with the anchor's antipode.
func (s *shape) areaAwayFromAnchor(ring path) (area float64) {
	vertices := s.verticesOf(ring)
	for i := 1; i < len(vertices); i++ {
		u, v := vertices[i-1].Sub(s.anchor.Vector), vertices[i].Sub(s.anchor.Vector)
		area += 2 * math.Atan2(s.anchor.Dot(v.Cross(u)), u.Dot(v))
	}
	return area
}

// isOverHalf has a margin, so that rounding does not choose the side of a ring that halves the sphere.
// It is a million edges' worth of rounding at 1e-15 each, and 4 hectares on the Earth.
func isOverHalf(area float64) bool { return math.Abs(area) > 2*math.Pi+1e-9 }

// encloses reports whether p is in one of the polygons. On a ring it may give either answer.
func (s *shape) encloses(p s2.Point) bool {
	if s.polygons == 0 || !s.extent.reaches(p) {
		return false
	}
	var buffer [32]int32
	flips := append(buffer[:0], s.aroundAnchor...)
	if p.Dot(s.anchor.Vector) < -0.99 { // within 8° of the antipode
		// The way to an antipode is ill defined, so it is gone in two legs.
		halfway := s2.Ortho(s.anchor)
		flips, p = s.appendCrossed(flips, arc{p, halfway}), halfway
	}
	flips = s.appendCrossed(flips, arc{p, s.anchor})
	slices.Sort(flips)
	for ; len(flips) >= 2; flips = flips[2:] {
		if flips[0] != flips[1] {
			return true
		}
	}
	return len(flips) == 1
}

// appendCrossed appends the polygon of each ring edge that the way crosses.
func (s *shape) appendCrossed(polygons []int32, way arc) []int32 {
	left, crosser := way.left(), s2.NewEdgeCrosser(way.a, way.b)
	s.eachAcross(s.root(), &ray{left, left.Cross(way.a.Vector)}, func(e edge) {
		if e.owner.isRing() && crosser.EdgeOrVertexCrossing(s.vertices[e.from], s.vertices[e.to]) {
			polygons = append(polygons, int32(e.owner))
		}
	})
	return polygons
}

func (s *shape) isOnEdge(p s2.Point) bool {
	return !s.eachTouching(p, func(edge) bool { return false })
}

// hasEdgeWithin reports whether an edge is at most a chord from p.
func (s *shape) hasEdgeWithin(p s2.Point, chord float64) bool {
	return !s.eachNear(s.root(), &ball{centre: p.Vector, radius: chord}, func(e edge) bool { return float64(s.arcOf(e).gapTo(p)) > chord*chord })
}

// covers reports whether p is in the shape or on its boundary.
func (s *shape) covers(p s2.Point) bool { return s.isOnEdge(p) || s.encloses(p) }

// hasInInterior reports whether p is in the shape and not on its boundary. Where parts overlap, the
// one of the highest dimension decides.
func (s *shape) hasInInterior(p s2.Point) bool {
	var spokes []s2.Point
	var onLine, onPoint bool
	lineEnds := 0
	s.eachTouching(p, func(e edge) bool {
		switch c := s.arcOf(e); e.owner {
		case aPoint:
			onPoint = true
		case aLine:
			// A vertex within a line ends two edges, so only the ends of lines change the parity.
			onLine = true
			if touches(p, c.a) != touches(p, c.b) {
				lineEnds++
			}
		default:
			spokes = append(spokes, c.a, c.b)
		}
		return true
	})
	switch {
	case len(spokes) > 0:
		return s.surrounds(p, spokes)
	case s.encloses(p):
		return true
	case onLine:
		return lineEnds%2 == 0
	default:
		return onPoint
	}
}

// surrounds reports whether polygons fill every sector between the ring edges that run from p to the
// spokes. They do along a seam, such as where a country has been cut at the antimeridian.
func (s *shape) surrounds(p s2.Point, spokes []s2.Point) bool {
	const (
		// A probe goes far enough that rounding, at about 1e-16, turns it by only 1e-5 radians.
		step = 64 * touch
		// A narrower sector is a seam whose two sides have rounded differently: edges that touch 1 m away span it.
		leastAngle = 1e-6
	)
	x := s2.Ortho(p).Vector
	y := p.Cross(x)
	var bearings []float64
	for _, spoke := range spokes {
		if offset := spoke.Sub(p.Vector); !touches(p, spoke) {
			bearings = append(bearings, math.Atan2(offset.Dot(y), offset.Dot(x)))
		}
	}
	if len(bearings) == 0 {
		return false
	}
	slices.Sort(bearings)
	previous := bearings[len(bearings)-1] - 2*math.Pi
	for _, bearing := range bearings {
		sin, cos := math.Sincos((previous + bearing) / 2)
		if bearing-previous > leastAngle && !s.encloses(towards(p, x.Mul(cos).Add(y.Mul(sin)), step)) {
			return false
		}
		previous = bearing
	}
	return true
}
