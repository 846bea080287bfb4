package extra

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/rhumb-geo/rhumb/geos"
	"github.com/rhumb-geo/rhumb/internal/spatial/overlay"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

func concaveHullFamily() []registry.Function {
	const notch = "ST_GeometryFromText('MULTIPOINT (0 0, 0 3, 3 4, 6 3, 6 0, 3 2)')"
	return registry.Family("operations", registry.Rhumb,
		registry.Function{
			Name: "ST_ConcaveHull", Parameters: "geometry, ratio",
			Description: "An outline that holds a Polygon or MultiPolygon whole, or the vertices of another kind. " +
				"The ratio runs from 0, the tightest, to 1, about the convex hull. It makes no new holes.",
			Example: "ST_Area(ST_ConcaveHull(" + notch + ", 0.5))", Result: "15.0",
			Impl: registry.Binary(func(env *registry.Env, g types.Geometry, ratio float64) (types.Geometry, error) {
				return concaveHull(env, g, ratio, false)
			}),
		},
		registry.Function{
			Name: "ST_ConcaveHull", Parameters: "geometry, ratio, allow_holes",
			Description: "The concave hull, which may have new holes if they are allowed. " +
				"Between polygons, their edges can then differ slightly from one call to the next.",
			Example: "ST_Area(ST_ConcaveHull(" + notch + ", 1, true))", Result: "21.0",
			Impl: registry.Ternary(concaveHull),
		},
	)
}

func concaveHull(env *registry.Env, g types.Geometry, ratio float64, allowHoles bool) (types.Geometry, error) {
	if !(ratio >= 0 && ratio <= 1) {
		return g, fmt.Errorf("the ratio is %v, but must be from 0 to 1", ratio)
	}
	g = env.Arena().Oriented(g)
	if g.NumPolygons() > 0 {
		area, err := validArea(env, g)
		if err != nil {
			return g, err
		}
		if !area.IsEmpty() {
			return hullOfPolygons(env, area, ratio, allowHoles)
		}
	}
	return hullOfVertices(env, g, ratio, allowHoles)
}

func validArea(env *registry.Env, polygons types.Geometry) (types.Geometry, error) {
	if valid, err := overlay.IsValid(env, polygons); valid || err != nil {
		return polygons, err
	}
	return compute(env, geos.MakeValidArea, polygons, 0)
}

func hullOfPolygons(env *registry.Env, area types.Geometry, ratio float64, allowHoles bool) (types.Geometry, error) {
	op := geos.HullOfPolygons
	if allowHoles {
		op = geos.HullOfPolygonsWithHoles
	}
	hull, err := compute(env, op, area, ratio)
	valid := false
	if err == nil {
		valid, err = overlay.IsValid(env, hull)
	}
	if err != nil && !isFromGEOS(err) {
		return hull, err
	}
	if valid {
		// GEOS takes its triangles in the order of their addresses, so its rings start anywhere.
		return compute(env, geos.Normalize, hull, 0)
	}
	// Where parts touch, GEOS 3.14 can fail or give an invalid polygon. This outline holds the area too.
	if hull, err = hullOfVertices(env, area, ratio, allowHoles); err != nil {
		return hull, err
	}
	return overlay.Union(env, hull, area)
}

func isFromGEOS(err error) bool { return errors.As(err, new(geos.Error)) }

func hullOfVertices(env *registry.Env, g types.Geometry, ratio float64, allowHoles bool) (types.Geometry, error) {
	hull, err := hullByTriangles(env, g, ratio, allowHoles)
	if isFromGEOS(err) {
		return hullOfShakenVertices(env, g, ratio, allowHoles)
	}
	return hull, err
}

func hullByTriangles(env *registry.Env, g types.Geometry, ratio float64, allowHoles bool) (types.Geometry, error) {
	hull, err := compute(env, geos.ConcaveHull, g, ratio)
	if err != nil || allowHoles || hull.Kind() != types.Polygon || hull.NumPaths() <= 1 {
		return hull, err
	}
	// Holes never reach the outline, so filling them gives the hull that would have had none.
	return compute(env, geos.BuildArea, env.Arena().LineString(hull.Path(0)), 0)
}

// hullOfShakenVertices is for vertices that GEOS cannot triangulate because rounding hides whether they
// are in line. It finds the hull of a slightly shaken copy at a size of 1, and puts the true vertices back.
func hullOfShakenVertices(env *registry.Env, g types.Geometry, ratio float64, allowHoles bool) (types.Geometry, error) {
	// shake is some million times the rounding at a size of 1, and still too little to show in the shape.
	const shake = 1e-9
	box, random := g.Box(), rand.New(rand.NewPCG(1, 1))
	size := max(box.XMax-box.XMin, box.YMax-box.YMin)
	var shaken []float64
	seen, originals := map[[2]float64]bool{}, map[[2]float64][]float64{}
	for leaf := range g.Leaves {
		for vertex := range slices.Chunk(leaf.XY(), 2) {
			if !seen[[2]float64(vertex)] {
				moved := [2]float64{(vertex[0]-box.XMin)/size + shake*random.Float64(), (vertex[1]-box.YMin)/size + shake*random.Float64()}
				seen[[2]float64(vertex)], originals[moved], shaken = true, vertex, append(shaken, moved[:]...)
			}
		}
	}
	hull, err := hullByTriangles(env, env.Arena().MultiPoint(shaken), ratio, allowHoles)
	if err != nil {
		return g, err
	}
	for vertex := range slices.Chunk(hull.XY(), 2) {
		copy(vertex, originals[[2]float64(vertex)])
	}
	return compute(env, geos.MakeValid, hull, 0)
}
