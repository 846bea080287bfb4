package extra

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/rhumb-geo/rhumb/geos"
	"github.com/rhumb-geo/rhumb/internal/algo/planar"
	"github.com/rhumb-geo/rhumb/internal/spatial/checked"
	"github.com/rhumb-geo/rhumb/internal/spatial/overlay"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

const (
	usualQuarterSegments = 48 // as in PostGIS
	// With this many, the corners lie 1/cos(π/40,000) - 1, or 3e-9, of the radius beyond the circle.
	mostQuarterSegments = 10_000
)

func circleFamily() []registry.Function {
	const line = "ST_LineFromText('LINESTRING (0 0, 6 8)')"
	return registry.Family("operations", registry.Rhumb,
		registry.Function{
			Name: "ST_MinimumBoundingCircle", Parameters: "geometry",
			Description: "A polygon of 192 sides drawn around the smallest circle that holds the geometry. " +
				"It is a point if all vertices are the same, and POINT EMPTY if there are none.",
			Example: "round(ST_Area(ST_MinimumBoundingCircle(" + line + ")), 1)", Result: "78.5",
			Impl: registry.Unary(func(env *registry.Env, g types.Geometry) (types.Geometry, error) {
				return boundingCircle(env, g, usualQuarterSegments)
			}),
		},
		registry.Function{
			Name: "ST_MinimumBoundingCircle", Parameters: "geometry, quarter_segments",
			Description: "The bounding circle with that many sides, from 1 to 10,000, in each quarter.",
			Example:     "round(ST_Area(ST_MinimumBoundingCircle(" + line + ", 1)), 1)", Result: "100.0",
			Impl: registry.Binary(boundingCircle),
		},
	)
}

func boundingCircle(env *registry.Env, g types.Geometry, quarterSegments int64) (types.Geometry, error) {
	if quarterSegments < 1 || quarterSegments > mostQuarterSegments {
		return g, fmt.Errorf("a quarter circle has 1 to %d segments, not %d", mostQuarterSegments, quarterSegments)
	}
	if err := geos.CheckOrdinates(g); err != nil || g.IsEmpty() {
		return types.Empty(types.Point), err
	}
	hull := registry.Local[planar.Hull](env)
	hull.Reset()
	hull.AddVertices(g)
	c, arena := smallestCircle(hull.Corners()), env.Arena()
	if c.radius == 0 {
		return arena.Point(c.centre.X, c.centre.Y), nil
	}
	sides := 4 * int(quarterSegments)
	step := 2 * math.Pi / float64(sides)
	reach := c.radius / math.Cos(step/2) // the sides touch the circle, so the corners lie beyond it
	xy := arena.Floats(2*sides + 2)
	for i := range sides {
		sin, cos := math.Sincos(float64(i) * step)
		xy[2*i], xy[2*i+1] = c.centre.X+reach*sin, c.centre.Y+reach*cos
	}
	copy(xy[2*sides:], xy[:2])
	drawn := arena.Polygon(xy, append(arena.Ints(1)[:0], int32(sides+1)))
	// Rounding tangles a circle that is only a few steps of a double wide.
	return checked.First(env,
		checked.Way{
			Make:  func() (types.Geometry, error) { return drawn, nil },
			Check: func(circle types.Geometry) error { return overlay.CheckValidity(env, circle) },
		},
		checked.Way{Make: func() (types.Geometry, error) { return hullOf(env, arena.Collection([]types.Geometry{drawn, g})), nil }})
}

type circle struct {
	centre planar.Point
	radius float64
}

// smallestCircle takes one or more distinct points.
func smallestCircle(points []planar.Point) circle {
	// Working near the origin and at a size of 1 keeps the products from losing digits or underflowing.
	origin, size := points[0], 0.0
	for _, p := range points {
		size = max(size, separation(origin, p))
	}
	if size == 0 {
		return circle{centre: origin}
	}
	scaled := make([]planar.Point, len(points))
	for i, p := range points {
		scaled[i] = planar.Point{X: (p.X - origin.X) / size, Y: (p.Y - origin.Y) / size}
	}
	// In a random order the search takes linear time. The seed is fixed so that answers repeat.
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(scaled), func(i, j int) { scaled[i], scaled[j] = scaled[j], scaled[i] })
	centre := enclose(scaled).centre
	c := circle{centre: planar.Point{X: origin.X + size*centre.X, Y: origin.Y + size*centre.Y}}
	for _, p := range points {
		c.radius = max(c.radius, separation(c.centre, p))
	}
	return c
}

// enclose rests on one fact: a point outside the smallest circle of those before it lies on the next.
func enclose(points []planar.Point) circle {
	c := circle{centre: points[0]}
	for i, p := range points {
		if c.holds(p) {
			continue
		}
		c = circle{centre: p}
		for j, q := range points[:i] {
			if c.holds(q) {
				continue
			}
			c = circle{planar.Point{X: (p.X + q.X) / 2, Y: (p.Y + q.Y) / 2}, separation(p, q) / 2}
			for _, r := range points[:j] {
				if !c.holds(r) {
					c = c.through(p, q, r)
				}
			}
		}
	}
	return c
}

// holds allows for rounding at a size of 1, or points on one circle would each start a new search.
// 1e-13 is some 450 steps of a double at 1, since a centre from three points loses a few digits.
func (c circle) holds(p planar.Point) bool { return separation(c.centre, p) <= c.radius+1e-13 }

// through returns the circle on three points, or c if rounding has put them on one line.
func (c circle) through(p, q, r planar.Point) circle {
	qx, qy, rx, ry := q.X-p.X, q.Y-p.Y, r.X-p.X, r.Y-p.Y
	cross := 2 * (qx*ry - qy*rx)
	if cross == 0 {
		return c
	}
	qq, rr := qx*qx+qy*qy, rx*rx+ry*ry
	x, y := (ry*qq-qy*rr)/cross, (qx*rr-rx*qq)/cross
	return circle{planar.Point{X: p.X + x, Y: p.Y + y}, math.Hypot(x, y)}
}

func separation(a, b planar.Point) float64 { return math.Hypot(a.X-b.X, a.Y-b.Y) }
