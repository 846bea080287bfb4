package extra

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/twpayne/go-geos"

	"github.com/rhumb-geo/rhumb/functions/adapt"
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
			Impl: adapt.Func(func(context *geos.Context, g *geos.Geom, ratio float64) (*geos.Geom, error) {
				return concaveHull(context, g, ratio, false)
			}),
		},
		registry.Function{
			Name: "ST_ConcaveHull", Parameters: "geometry, ratio, allow_holes",
			Description: "The concave hull, which may have new holes if they are allowed.",
			Example:     "ST_Area(ST_ConcaveHull(" + notch + ", 1, true))", Result: "21.0",
			Impl: adapt.Func(concaveHull),
		},
	)
}

func concaveHull(context *geos.Context, g *geos.Geom, ratio float64, allowHoles bool) (*geos.Geom, error) {
	if !(ratio >= 0 && ratio <= 1) {
		return nil, fmt.Errorf("the ratio is %v, but must be from 0 to 1", ratio)
	}
	if kind := g.TypeID(); kind == geos.TypeIDPolygon || kind == geos.TypeIDMultiPolygon {
		area := g
		if !g.IsValid() {
			area = g.MakeValidWithParams(geos.MakeValidStructure, geos.MakeValidDiscardCollapsed)
			defer area.Destroy()
		}
		if area != nil && !area.IsEmpty() {
			return hullOfPolygons(context, area, ratio, allowHoles), nil
		}
	}
	if hull := unlessGEOSFails(func() *geos.Geom { return hullOfVertices(g, ratio, allowHoles) }); hull != nil {
		return hull, nil
	}
	return hullOfShakenVertices(context, g, ratio, allowHoles)
}

func unlessGEOSFails(operation func() *geos.Geom) *geos.Geom {
	defer func() {
		if cause := recover(); cause != nil {
			if _, fromGEOS := cause.(geos.Error); !fromGEOS {
				panic(cause)
			}
		}
	}()
	return operation()
}

func hullOfVertices(g *geos.Geom, ratio float64, allowHoles bool) *geos.Geom {
	// Asked for no holes, GEOS walks around its triangles, and crashes if rounding has tangled them.
	// Holes never reach the outline, so filling them afterwards gives the same shape.
	hull := g.ConcaveHull(ratio, 1)
	if allowHoles || hull.TypeID() != geos.TypeIDPolygon || hull.NumInteriorRings() == 0 {
		return hull
	}
	defer hull.Destroy()
	return hull.ExteriorRing().BuildArea()
}

// hullOfShakenVertices is for vertices that GEOS cannot triangulate because rounding hides whether they
// are in line. It finds the hull of a slightly shaken copy at a size of 1, and puts the true vertices back.
func hullOfShakenVertices(context *geos.Context, g *geos.Geom, ratio float64, allowHoles bool) (*geos.Geom, error) {
	const shake = 1e-9
	var arena types.Arena
	view, err := adapt.FromGEOS(&arena, g)
	if err != nil {
		return nil, err
	}
	box, random := view.Box(), rand.New(rand.NewPCG(1, 1))
	size := max(box.XMax-box.XMin, box.YMax-box.YMin)
	var shaken []float64
	seen, originals := map[[2]float64]bool{}, map[[2]float64][]float64{}
	for leaf := range view.Leaves {
		for vertex := range slices.Chunk(leaf.XY(), 2) {
			if !seen[[2]float64(vertex)] {
				moved := [2]float64{(vertex[0]-box.XMin)/size + shake*random.Float64(), (vertex[1]-box.YMin)/size + shake*random.Float64()}
				seen[[2]float64(vertex)], originals[moved], shaken = true, vertex, append(shaken, moved[:]...)
			}
		}
	}
	points, err := adapt.ToGEOS(context, arena.MultiPoint(shaken))
	if err != nil {
		return nil, err
	}
	defer points.Destroy()
	shakenHull := hullOfVertices(points, ratio, allowHoles)
	defer shakenHull.Destroy()
	if view, err = adapt.FromGEOS(&arena, shakenHull); err != nil {
		return nil, err
	}
	for vertex := range slices.Chunk(view.XY(), 2) {
		copy(vertex, originals[[2]float64(vertex)])
	}
	hull, err := adapt.ToGEOS(context, view)
	if err != nil {
		return nil, err
	}
	defer hull.Destroy()
	return hull.MakeValid(), nil
}
