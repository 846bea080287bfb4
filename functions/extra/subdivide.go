package extra

import (
	"fmt"
	"math"

	"github.com/rhumb-geo/rhumb/geos"
	"github.com/rhumb-geo/rhumb/internal/spatial/overlay"
	"github.com/rhumb-geo/rhumb/internal/spatial/prepared"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

const (
	usualPartVertices = 256 // as in PostGIS
	leastPartVertices = 5   // those of a rectangle
	// Cuts that gain nothing, as among vertices that lie within rounding of each other, end at these. Halving
	// both axes uses up their doubles' bits in 2 × 53 cuts, and this allows for uneven ones.
	mostCutDepth = 200
	// This is 16 for each part of the usual size in the largest geometry.
	mostCuts = 1_000_000
)

func subdivideFamily() []registry.Function {
	return registry.Family("operations", registry.Rhumb,
		registry.Function{
			Name: "ST_Subdivide", Parameters: "geometry",
			Description: "The geometry cut along upright and level lines into pieces of at most 256 vertices, " +
				"each one Point, MultiPoint, LineString or Polygon. UNNEST gives a row for each. " +
				"A collection keeps only its parts of the highest dimension.",
			Example: "ST_Subdivide(ST_GeometryFromText('MULTILINESTRING ((0 0, 1 1), (2 2, 3 3))'))",
			Result:  "[LINESTRING (0 0, 1 1), LINESTRING (2 2, 3 3)]",
			Impl: registry.Unary(func(env *registry.Env, g types.Geometry) (types.List[types.Geometry], error) {
				return subdivide(env, g, usualPartVertices)
			}),
		},
		registry.Function{
			Name: "ST_Subdivide", Parameters: "geometry, max_vertices",
			Description: "The geometry cut into pieces of at most that many vertices, which must be 5 or more.",
			Example:     "cardinality(ST_Subdivide(ST_Polygon('POLYGON ((0 0, 0 2, 2 3, 4 2, 4 0, 0 0))'), 5))", Result: "2",
			Impl: registry.Binary(subdivide),
		},
	)
}

func subdivide(env *registry.Env, g types.Geometry, maxVertices int64) (types.List[types.Geometry], error) {
	if maxVertices < leastPartVertices {
		return types.List[types.Geometry]{}, fmt.Errorf("a piece needs room for %d vertices, not %d", leastPartVertices, maxVertices)
	}
	if err := geos.CheckOrdinates(g); err != nil {
		return types.List[types.Geometry]{}, err
	}
	c := cutter{env: env, maxVertices: int(maxVertices)}
	for leaf := range g.Leaves {
		if !leaf.IsEmpty() {
			c.dimension = max(c.dimension, leaf.Dimension())
		}
	}
	err := c.add(prepared.Oriented(env.Arena(), g), 0)
	return types.ListOf(c.parts), err
}

type cutter struct {
	env         *registry.Env
	maxVertices int
	dimension   int
	cuts        int
	parts       []types.Geometry
}

func (c *cutter) add(g types.Geometry, depth int) error {
	switch {
	case g.IsEmpty() || g.Dimension() < c.dimension:
	case !isSingle(g.Kind()) && g.Kind() != types.MultiPoint:
		for i := range g.NumParts() {
			if err := c.add(c.env.Arena().Part(g, i), depth); err != nil {
				return err
			}
		}
	case g.NumVertices() <= c.maxVertices:
		c.parts = append(c.parts, g)
	case g.Box().XMin == g.Box().XMax && g.Box().YMin == g.Box().YMax:
		// No cut can part the repeats of one vertex.
		c.parts = append(c.parts, types.PointAt(g.XY()))
	default:
		return c.cut(g, depth)
	}
	return nil
}

func (c *cutter) cut(g types.Geometry, depth int) error {
	c.cuts++
	if c.cuts > mostCuts || depth > mostCutDepth {
		return fmt.Errorf("the part near (%v %v) still has over %d vertices after %d cuts", g.XY()[0], g.XY()[1], c.maxVertices, c.cuts-1)
	}
	if err := c.env.Context().Err(); err != nil {
		return err
	}
	// The rest is a difference, so that a point or an edge on the cut falls in one half alone.
	half := lowerHalf(c.env.Arena(), g)
	for _, clip := range []func(*registry.Env, types.Geometry, types.Geometry) (types.Geometry, error){
		overlay.Intersection, overlay.Difference,
	} {
		part, err := clip(c.env, g, half)
		if err == nil {
			err = c.add(part, depth+1)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// lowerHalf returns a rectangle that ends across the middle of g's longer side, and reaches beyond g elsewhere.
func lowerHalf(arena *types.Arena, g types.Geometry) types.Geometry {
	box := g.Box()
	width, height := box.XMax-box.XMin, box.YMax-box.YMin
	// Any margin will do that is not lost in rounding, so it is a share of the size or of the largest ordinate.
	half := box.Expand(max(width, height, -box.XMin, -box.YMin, box.XMax, box.YMax, 1) / 1024)
	if width > height {
		half.XMax = cutPosition(g, 0, box.XMin, box.XMax)
	} else {
		half.YMax = cutPosition(g, 1, box.YMin, box.YMax)
	}
	rectangle := arena.Envelope(half)
	return arena.Polygon(rectangle.XY(), rectangle.PathEnds())
}

// cutPosition returns the middle of low and high on an axis. For a polygon it prefers the vertex
// nearest to that, since a cut through a vertex adds fewer new ones.
func cutPosition(g types.Geometry, axis int, low, high float64) float64 {
	middle := min((low+high)/2, math.Nextafter(high, low)) // it may round up to high
	position, least := middle, math.Inf(1)
	if g.Kind() == types.Polygon {
		for xy, i := g.XY(), axis; i < len(xy); i += 2 {
			if offset := math.Abs(xy[i] - middle); offset < least && xy[i] > low && xy[i] < high {
				position, least = xy[i], offset
			}
		}
	}
	return position
}
