package extra

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/rhumb-geo/rhumb/geos"
	"github.com/rhumb-geo/rhumb/internal/algo/arrangement"
	"github.com/rhumb-geo/rhumb/internal/algo/measure"
	"github.com/rhumb-geo/rhumb/internal/spatial/checked"
	"github.com/rhumb-geo/rhumb/internal/spatial/overlay"
	"github.com/rhumb-geo/rhumb/internal/spatial/prepared"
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
			Description: "The concave hull, which may have new holes if they are allowed.",
			Example:     "ST_Area(ST_ConcaveHull(" + notch + ", 1, true))", Result: "21.0",
			Impl: registry.Ternary(concaveHull),
		},
	)
}

func concaveHull(env *registry.Env, g types.Geometry, ratio float64, allowHoles bool) (types.Geometry, error) {
	if !(ratio >= 0 && ratio <= 1) {
		return g, fmt.Errorf("the ratio is %v, but must be from 0 to 1", ratio)
	}
	g = prepared.Oriented(env.Arena(), g)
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
	return checked.First(env,
		checked.Way{Make: func() (types.Geometry, error) {
			hull, err := withGapsFilled(env, area, ratio, allowHoles)
			if err != nil {
				return hull, err
			}
			return compute(env, geos.Normalize, hull, 0)
		}},
		// GEOS 3.14 can fail to triangulate slivers. This outline holds the area too.
		checked.Way{Make: func() (types.Geometry, error) {
			hull, err := hullOfVertices(env, area, ratio, allowHoles)
			if err != nil {
				return hull, err
			}
			return overlay.Union(env, hull, area)
		}})
}

// holds returns the check of a hull: it is valid, and nothing of g is left outside it.
func holds(env *registry.Env, g types.Geometry) func(hull types.Geometry) error {
	return func(hull types.Geometry) error {
		if err := overlay.CheckValidity(env, hull); err != nil {
			return err
		}
		return checked.Overlay(env, arrangement.Difference, g, hull, types.Empty(types.Polygon), checked.Thorough)
	}
}

func hullOfVertices(env *registry.Env, g types.Geometry, ratio float64, allowHoles bool) (types.Geometry, error) {
	check := holds(env, env.Arena().MultiPoint(verticesOf(g)))
	shaken := func(shake float64) checked.Way {
		return checked.Way{Check: check, Make: func() (types.Geometry, error) { return hullOfShakenVertices(env, g, ratio, allowHoles, shake) }}
	}
	// The first shake is some million times the rounding at a size of 1, and still too little to show in the
	// shape. It can leave a vertex that far outside, which the second, at some fifty times, cannot.
	const firstShake, secondShake = 1e-9, 1e-14
	return checked.First(env,
		checked.Way{Check: check, Make: func() (types.Geometry, error) { return hullByTriangles(env, g, ratio, allowHoles) }},
		shaken(firstShake), shaken(secondShake),
		checked.Way{Check: check, Make: func() (types.Geometry, error) {
			hull, size := hullOf(env, g), g.Box().HalfPerimeter()
			if ratio < 1 && measure.Area(hull.XY(), true) > firstShake*size*size {
				return hull, checked.Declined
			}
			return hull, nil // it has no room for a bay, or none is asked for
		}})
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
func hullOfShakenVertices(env *registry.Env, g types.Geometry, ratio float64, allowHoles bool, shake float64) (types.Geometry, error) {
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
