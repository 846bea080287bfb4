package hardshapes

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/golang/geo/r3"
	"github.com/golang/geo/s2"

	"github.com/rhumb-geo/rhumb/geos"
	"github.com/rhumb-geo/rhumb/types"
)

// toBuffer draws a valid geometry near the drawer's origin, or a real one, and a distance.
func (d *drawer) toBuffer() (types.Geometry, float64) {
	g, isReal := d.real("roads", "roads", "urban_areas", "provinces")
	track := func() types.Geometry { return d.line(moved(d.track(), d.origin)) }
	if !isReal || !d.passes(g, geos.Geom.IsValid) {
		g = d.valid(func() types.Geometry {
			switch d.IntN(12) {
			case 0:
				return d.area()
			case 1:
				return d.polygon(moved(append(d.track(), point{}), d.origin))
			case 2:
				return d.arena.MultiPoint(flat(d.sites()))
			case 3:
				return d.arena.Collection([]types.Geometry{track(), track()})
			case 4:
				return d.line(d.roughened(d.star()))
			}
			return track()
		})
	}
	return g, max(g.Box().HalfPerimeter(), 1e-3) * d.magnitude(-2, pick(d, 0, 2.0))
}

func planarBuffer(c *trial) error {
	g, distance := c.toBuffer()
	result, err := c.geometry("ST_Buffer(a, b)", g, distance)
	if err != nil {
		return err
	}
	input := figureOf(g)
	return judgeBuffer(c, input, figureOf(result), func(p point) float64 { return input.distance(p) / distance })
}

const earthRadius = 6371010

// sphericalBuffer judges on a gnomonic map, where great circles are straight.
func sphericalBuffer(c *trial) error {
	c.origin = point{}
	g, distance := c.toBuffer()
	centre := s2.PointFromLatLng(s2.LatLngFromDegrees(pick(&c.drawer, 0, 47, 89.999, -70), pick(&c.drawer, 8, 180, -122.4))).Vector
	east := centre.Ortho()
	north := centre.Cross(east)
	onSphere := func(p point) s2.Point {
		return s2.Point{Vector: centre.Add(east.Mul(p.x)).Add(north.Mul(p.y)).Normalize()}
	}
	toMap := func(degrees point) point {
		v := s2.PointFromLatLng(s2.LatLngFromDegrees(degrees.y, degrees.x)).Vector
		return point{v.Dot(east), v.Dot(north)}.times(1 / v.Dot(centre))
	}
	// The shape and its buffer span from some tens of metres up to some thousands of kilometres.
	corner := point{g.Box().XMin, g.Box().YMin}
	scale := pick(&c.drawer, c.magnitude(-5, -3), c.magnitude(-5, -3), c.magnitude(-3, -0.3)) / (g.Box().HalfPerimeter() + distance)
	g = c.mapped(g, func(p point) point {
		place := s2.LatLngFromPoint(onSphere(p.minus(corner).times(scale)))
		return point{place.Lng.Degrees(), place.Lat.Degrees()}
	})
	angle := max(distance*scale, 0.05/earthRadius)
	result, err := evaluate[types.Geometry](c, "to_geometry(ST_Buffer(to_spherical_geography(a), b))", g, angle*earthRadius)
	if err != nil {
		return err
	}
	input := figureOf(c.mapped(g, toMap))
	var arcs [][2]r3.Vector
	for _, e := range input.edges {
		arcs = append(arcs, [2]r3.Vector{onSphere(e.from).Vector, onSphere(e.to).Vector})
	}
	return judgeBuffer(c, input, figureOf(c.mapped(result, toMap)), func(p point) float64 {
		if input.encloses(p) {
			return 0
		}
		v, chord := onSphere(p).Vector, math.Inf(1)
		for _, arc := range arcs {
			chord = min(chord, chordToArc(v, arc[0], arc[1]))
		}
		return 2 * math.Asin(math.Sqrt(chord)/2) / angle
	})
}

// chordToArc returns the square of the chord from v to the nearest point of the arc from a to b.
func chordToArc(v, a, b r3.Vector) float64 {
	normal := a.Cross(b.Sub(a))
	if normal.Cross(a).Dot(v.Sub(a)) <= 0 || normal.Cross(b).Dot(v.Sub(b)) >= 0 {
		return min(v.Sub(a).Norm2(), v.Sub(b).Norm2())
	}
	sin := normal.Dot(v.Sub(a)) / normal.Norm()
	return 2 * sin * sin / (1 + math.Sqrt(1-sin*sin))
}

func (d *drawer) mapped(g types.Geometry, move func(point) point) types.Geometry {
	if g.Kind() == types.GeometryCollection {
		var members []types.Geometry
		for _, member := range g.Members() {
			members = append(members, d.mapped(member, move))
		}
		return d.arena.Collection(members)
	}
	points := pointsOf(g.XY())
	for i, p := range points {
		points[i] = move(p)
	}
	switch g.Dimension() {
	case 0:
		return d.arena.MultiPoint(flat(points))
	case 1:
		return d.arena.MultiLineString(flat(points), g.PathEnds())
	}
	return d.arena.MultiPolygon(flat(points), g.PathEnds(), g.PolygonEnds())
}

// judgeBuffer takes the distance of a point from the input, as a share of the buffer's.
func judgeBuffer(c *trial, input, got figure, share func(point) float64) error {
	// Chords cut up to 1.1% off an arc, and Presto's outline ignores dents of up to 1% more.
	const leeway = 0.025
	if len(got.polygons) == 0 {
		return errors.New("the buffer is empty")
	}
	for _, e := range got.edges {
		for _, p := range []point{e.from, between(e.from, e.to, c.Float64())} {
			if share := share(p); math.Abs(share-1) > leeway {
				return fmt.Errorf("the outline at %v is at %v of the distance", p, share)
			}
		}
	}
	vertices := input.vertices()
	for _, p := range slices.Concat(c.samples(60, slices.Concat(input.edges, got.edges)), vertices) {
		if share := share(p); math.Abs(share-1) > leeway && got.encloses(p) != (share < 1) {
			return fmt.Errorf("the buffer is wrong at %v, which is at %v of the distance", p, share)
		}
	}
	for _, rings := range got.polygons {
		if !slices.ContainsFunc(vertices, func(p point) bool { return surrounds(rings, p) }) {
			return fmt.Errorf("the part at %v is a speck", rings[0][0])
		}
		for _, hole := range rings[1:] {
			if farthest := farthestIn(c, hole, share); farthest < 0.998 {
				return fmt.Errorf("the hole at %v reaches only %v of the distance", hole[0], farthest)
			}
		}
	}
	return nil
}

// farthestIn climbs towards the largest share in a ring from each of its edges, and stops at 1.
func farthestIn(c *trial, ring []point, share func(point) float64) (farthest float64) {
	for i := 1; i < len(ring) && farthest < 1; i++ {
		best := between(ring[i-1], ring[i], 0.5)
		height := share(best)
		for range 200 {
			p := between(best, between(pick(&c.drawer, ring...), pick(&c.drawer, ring...), c.Float64()), c.magnitude(-2, 0))
			if height < 1 && share(p) > height && surrounds([][]point{ring}, p) {
				best, height = p, share(p)
			}
		}
		farthest = max(farthest, height, share(ring[i]))
	}
	return farthest
}
