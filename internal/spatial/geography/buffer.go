package geography

import (
	"math"
	"slices"

	"github.com/golang/geo/r3"
	"github.com/golang/geo/s2"

	"github.com/rhumb-geo/rhumb/internal/algo/planar"
	"github.com/rhumb-geo/rhumb/internal/algo/sphere"
	"github.com/rhumb-geo/rhumb/internal/spatial/checked"
	"github.com/rhumb-geo/rhumb/internal/spatial/overlay"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

const (
	// halfTurn is the segments of half a circle, as on the plane.
	halfTurn = 16
	// detail is the share of the radius below which a path's bends are left out. That is less than the
	// 1 - cos(π/32) = 0.0048 by which the segments of a circle fall short.
	detail = 0.004
)

// The angles that shape a buffer, in radians.
const (
	// sideStep keeps the side of a long edge within 0.13% of its distance: 1 - cos(sideStep/2) is 0.0012.
	sideStep = math.Pi / 32
	// Within flatReach of a chart's centre, its scale is true to 0.1%: 1/cos²(0.03) is 1.0009. That is 191 km.
	flatReach = 0.03
	// chartReach is as far as one chart is used. It ends at a quarter turn, and a degree short of that its
	// ordinates are 57 Earth radii.
	chartReach = 89 * math.Pi / 180
	// A capsule of at most this radius, and no longer than sideStep, is convex. Its ends are then at most
	// 2 × 80° + 5.6° apart, which is within a hemisphere.
	capsuleRadius = 80 * math.Pi / 180
)

// Buffer returns the area within a distance in metres of g, which is not empty. The distance is not
// negative, and one too small to tell from 0 gives g itself.
//
// No ring encloses more than a hemisphere, so a buffer that does not fit in one comes as polygons
// that meet along the edges of a cube.
func Buffer(env *registry.Env, g types.Geometry, metres float64) (types.Geometry, error) {
	s, err := prepare(env, 0, g)
	if err != nil || metres <= touchMetres {
		return g, err
	}
	radius := metres / sphere.RadiusMetres
	c, reach := s.chart()
	result := areaBuilder{leastStep: min(touchMetres, detail*metres)}
	switch {
	case radius >= math.Pi:
		for _, face := range cubeFaces() {
			result.add(face, env.Arena().Envelope(faceSquare))
		}
	case len(s.vertices) == 1 && radius < chartReach:
		result.add(c, c.polygon(env.Arena(), circle(s.vertices[0], radius)))
	case reach+radius < flatReach && g.Kind() != types.GeometryCollection:
		// The planar buffer loses parts of an invalid polygon.
		if image := c.image(env.Arena(), g); g.Dimension() < 2 || overlay.IsPlainlyValid(env, image) {
			area, err := overlay.Buffer(env, image, metres)
			result.add(c, area)
			return result.geometry(env.Arena()), err
		}
		fallthrough
	case reach+radius < chartReach:
		err = s.bufferOn(env, &result, c, false, radius)
	case radius > capsuleRadius:
		// A buffer of a buffer adds the distances. The first step is a little short, so that it takes the case below.
		const firstStep = 0.99 * capsuleRadius * sphere.RadiusMetres
		if g, err = Buffer(env, g, firstStep); err != nil {
			return g, err
		}
		return Buffer(env, g, metres-firstStep)
	default:
		result.leastStep = 0 // the faces must keep the vertices at which they meet
		for _, face := range cubeFaces() {
			if err := s.bufferOn(env, &result, face, true, radius); err != nil {
				return g, err
			}
		}
	}
	return result.geometry(env.Arena()), err
}

var faceSquare = types.Box{XMin: -sphere.RadiusMetres, YMin: -sphere.RadiusMetres, XMax: sphere.RadiusMetres, YMax: sphere.RadiusMetres}

// chart returns a chart about the middle of the shape, and the angle from there to the furthest vertex.
func (s *shape) chart() (c chart, reach float64) {
	furthest := func(from r3.Vector) s2.Point {
		found := s.vertices[0]
		for _, v := range s.vertices {
			if v.Sub(from).Norm2() > found.Sub(from).Norm2() {
				found = v
			}
		}
		return found
	}
	// Ever shorter steps towards the furthest vertex close in on the centre of the least ball. After n
	// of them the radius is within 1/√n of the least, and a poor centre only costs a slower way to the buffer.
	const steps = 16
	middle := s.vertices[0].Vector
	for i := range steps - 1 {
		middle = middle.Add(furthest(middle).Sub(middle).Mul(1 / float64(i+2)))
	}
	centre := s2.PointFromCoords(middle.X, middle.Y, middle.Z)
	return chartAt(centre.Vector), arc{centre, furthest(centre.Vector)}.length()
}

// bufferOn adds the part of the buffer that lies on a face of the cube, or all of it on another chart.
func (s *shape) bufferOn(env *registry.Env, result *areaBuilder, c chart, isFace bool, radius float64) error {
	band, err := s.band(env, c, isFace, radius)
	if err != nil {
		return err
	}
	// The chart only stretches, so a square on it is no larger on the sphere.
	band = checked.WithoutFalseHoles(env, band, sphere.RadiusMetres*radius, func(p planar.Point, metres float64) bool {
		return s.hasEdgeWithin(c.pointAt(p.X, p.Y), chordOf(metres))
	})
	clip := faceSquare
	if !isFace {
		if s.polygons == 0 {
			result.add(c, band)
			return nil
		}
		clip = band.Box().Expand(sphere.RadiusMetres * radius)
	}
	frame := env.Arena().Envelope(clip)
	gaps, err := overlay.Difference(env, frame, band)
	if err != nil {
		return err
	}
	// No ring runs through a gap, so each lies wholly inside the polygons or wholly outside.
	var outside []types.Geometry
	for i := range gaps.NumPolygons() {
		if gap := env.Arena().Part(gaps, i); !gap.IsEmpty() && !s.encloses(c.pointAt(gap.XY()[0], gap.XY()[1])) {
			outside = append(outside, gap)
		}
	}
	area := frame
	if len(outside) > 0 {
		if area, err = overlay.Union(env, outside...); err == nil {
			area, err = overlay.Difference(env, frame, area)
		}
	}
	result.add(c, area)
	return err
}

// band returns the image of all that lies within a radius of the edges.
func (s *shape) band(env *registry.Env, c chart, isFace bool, radius float64) (types.Geometry, error) {
	var images []types.Geometry
	add := func(ring []s2.Point) {
		if isFace {
			ring = c.clip(ring)
		}
		if len(ring) >= 3 {
			images = append(images, c.polygon(env.Arena(), ring))
		}
	}
	var arcs []arc
	for _, p := range s.paths {
		arcs = appendSimplified(arcs, s.verticesOf(p), detail*radius)
	}
	for _, along := range arcs {
		if err := env.Context().Err(); err != nil {
			return types.Geometry{}, err
		}
		if touches(along.a, along.b) {
			add(circle(along.a, radius))
			continue
		}
		capsules := 1.0
		if isFace {
			// Each is a little shorter than a step, so that rounding does not give it a second.
			capsules = math.Ceil(along.length() / (0.999 * sideStep))
		}
		for i, step := 0.0, along.length()/capsules; i < capsules; i++ {
			add(capsule(along, i*step, (i+1)*step, radius))
		}
	}
	if len(images) == 0 {
		return types.Empty(types.Polygon), nil
	}
	return overlay.Union(env, images...)
}

// appendSimplified appends fewer arcs that stay within about an angle of a path. They may have no length.
func appendSimplified(arcs []arc, path []s2.Point, angle float64) []arc {
	whole, middle := arc{path[0], path[len(path)-1]}, len(path)/2
	strays := func(p s2.Point) bool { return float64(whole.gapTo(p)) > angle*angle }
	if len(path) <= 2 || whole.a.Dot(whole.b.Vector) > 0 && !slices.ContainsFunc(path, strays) {
		return append(arcs, whole)
	}
	return appendSimplified(appendSimplified(arcs, path[:middle+1], angle), path[middle:], angle)
}

// circle starts due east of its centre.
func circle(centre s2.Point, radius float64) []s2.Point {
	c := chartAt(centre.Vector)
	ring := make([]s2.Point, 2*halfTurn)
	for i := range ring {
		sin, cos := math.Sincos(math.Pi * float64(i) / halfTurn)
		ring[i] = towards(centre, c.x.Mul(cos).Sub(c.y.Mul(sin)), radius)
	}
	return ring
}

// capsule returns the ring at a radius around the stretch of an arc between two angles.
func capsule(along arc, from, to, radius float64) []s2.Point {
	steps := int(math.Ceil((to - from) / sideStep))
	ring := make([]s2.Point, 0, 2*(steps+halfTurn))
	side := along.left()
	for range 2 {
		for i := range steps {
			ring = append(ring, towards(along.at(from+(to-from)*float64(i)/float64(steps)), side, radius))
		}
		end := along.at(to)
		ahead := side.Cross(end.Vector)
		for i := range halfTurn {
			sin, cos := math.Sincos(math.Pi * float64(i) / halfTurn)
			ring = append(ring, towards(end, side.Mul(cos).Add(ahead.Mul(sin)), radius))
		}
		from, to, side = to, from, side.Mul(-1)
	}
	return ring
}
