package geography

import (
	"errors"
	"math"
	"slices"

	"github.com/golang/geo/r3"
	"github.com/golang/geo/s2"

	"github.com/rhumb-geo/rhumb/internal/algo/sphere"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

var errBalanced = errors.New("the geography balances at the centre of the Earth, so it has no centroid")

// Centroid returns the point above the centre of mass of g, which is not empty. Only the parts of the
// highest dimension count, and a polygon without area counts as its rings. For points it is Presto's.
func Centroid(env *registry.Env, g types.Geometry) (types.Geometry, error) {
	if g.Kind() == types.Point || g.Kind() == types.MultiPoint {
		return centroidOfPoints(env, g.XY())
	}
	s, err := prepare(env, 0, g)
	if err != nil {
		return g, err
	}
	var points, lines, areas mass
	for _, p := range s.paths {
		vertices := s.verticesOf(p)
		points.add(mass{1, vertices[0].Vector}, 1)
		for i := 1; i < len(vertices); i++ {
			lines.add(mass{arc{vertices[i-1], vertices[i]}.length(), s2.EdgeTrueCentroid(vertices[i-1], vertices[i]).Vector}, 1)
		}
		if p.owner.isRing() && p.isHole {
			areas.add(s.massOfRing(p), -1)
		} else if p.owner.isRing() {
			areas.add(s.massOfRing(p), 1)
		}
	}
	whole := points
	if areas.weight > touch*lines.weight { // wider on average than two places that touch
		whole = areas
	} else if lines.weight > 0 {
		whole = lines
	}
	// Each term of the moment is off by a few times 2⁻⁵³ of its weight, so one that is within 90 such errors has no direction.
	const roundingOfMoment = 1e-14
	if whole.moment.Norm() <= roundingOfMoment*whole.weight {
		return g, errBalanced
	}
	return env.Arena().Point(degreesOf(whole.moment)), nil
}

func centroidOfPoints(env *registry.Env, xy []float64) (types.Geometry, error) {
	if err := sphere.CheckAll(xy); err != nil || len(xy) == 2 {
		return types.PointAt(xy), err
	}
	longitude, latitude, ok := sphere.Centroid(xy)
	if !ok {
		return types.Geometry{}, errBalanced
	}
	return env.Arena().Point(longitude, latitude), nil
}

// mass is a count, length or area, and the integral of position over it.
type mass struct {
	weight float64
	moment r3.Vector
}

func (m *mass) add(other mass, factor float64) {
	m.weight, m.moment = m.weight+factor*other.weight, m.moment.Add(other.moment.Mul(factor))
}

// massOfRing returns the mass of a ring's smaller side.
func (s *shape) massOfRing(ring path) (m mass) {
	// Up to about 2 km, flat triangles are more accurate than the integral, whose terms cancel. Over
	// a chord c they put the centroid off by about c³ and 2⁻⁵³/c² of the radius, which are equal near 6e-4.
	const flatChord = 3e-4
	vertices := s.verticesOf(ring)
	first := vertices[0].Vector
	var left mass
	if !slices.ContainsFunc(vertices, func(v s2.Point) bool { return v.Sub(first).Norm2() > flatChord*flatChord }) {
		for i := 2; i < len(vertices); i++ {
			u, v := vertices[i-1].Sub(first), vertices[i].Sub(first)
			left.add(mass{1, first.Add(u.Add(v).Mul(1.0 / 3))}, first.Dot(u.Cross(v))/2)
		}
	} else {
		if left.weight = s.areaAwayFromAnchor(ring); isOverHalf(left.weight) {
			left.weight -= math.Copysign(4*math.Pi, left.weight)
		}
		// By Stokes's theorem, each edge adds half its length along the normal of its plane.
		for i := 1; i < len(vertices); i++ {
			c := arc{vertices[i-1], vertices[i]}
			left.moment = left.moment.Add(c.left().Mul(c.length() / 2))
		}
	}
	m.add(left, math.Copysign(1, left.weight))
	return m
}
