package extra

import (
	"fmt"

	"github.com/twpayne/go-geos"

	"github.com/rhumb-geo/rhumb/functions/adapt"
	rhumbgeos "github.com/rhumb-geo/rhumb/geos"
	"github.com/rhumb-geo/rhumb/registry"
)

// operationsFamily is written on go-geos and registered through package adapt, as a user's functions are.
func operationsFamily() []registry.Function {
	return registry.Family("operations", registry.Rhumb,
		registry.Function{
			Name: "ST_MakeValid", Parameters: "geometry",
			Description: "A valid geometry with all the given one's vertices. What collapses is kept as lines and points.",
			Example:     "ST_MakeValid(ST_Polygon('POLYGON ((0 0, 2 2, 2 0, 0 2, 0 0))'))",
			Result:      "MULTIPOLYGON (((1 1, 0 0, 0 2, 1 1)), ((2 0, 1 1, 2 2, 2 0)))",
			Impl:        adapt.Func((*geos.Geom).MakeValid),
		},
		registry.Function{
			Name: "ST_PointOnSurface", Parameters: "geometry",
			Description: "A point that lies on the geometry, and inside it if it has area, which the centroid need not.",
			Example:     "ST_PointOnSurface(ST_Polygon('POLYGON ((0 0, 0 2, 2 2, 0 0))'))", Result: "POINT (0.5 1)",
			Impl: adapt.Func((*geos.Geom).PointOnSurface),
		},
		registry.Function{
			Name: "ST_LineMerge", Parameters: "geometry",
			Description: "The lines joined wherever exactly two of them end. Rings count as lines, and points are dropped.",
			Example:     "ST_LineMerge(ST_GeometryFromText('MULTILINESTRING ((0 0, 1 1), (1 1, 2 0))'))",
			Result:      "LINESTRING (0 0, 1 1, 2 0)",
			Impl:        adapt.Func(lineMerge),
		},
		registry.Function{
			Name: "ST_Normalize", Parameters: "geometry",
			Description: "The geometry with its parts, rings and vertices in a standard order, so that texts can be compared.",
			Example:     "ST_Normalize(ST_LineFromText('LINESTRING (3 4, 0 0)'))", Result: "LINESTRING (0 0, 3 4)",
			Impl: adapt.Func((*geos.Geom).Normalize),
		},
		registry.Function{
			Name: "ST_Polygonize", Parameters: "geometries",
			Description: "The collection of the polygons that the lines enclose. Lines count as joined only at their ends. " +
				"It skips NULLs, and is NULL if there are no others.",
			Example: "ST_Polygonize(ARRAY[ST_LineFromText('LINESTRING (0 0, 0 2, 2 2)'), " +
				"ST_LineFromText('LINESTRING (2 2, 0 0)')])",
			Result: "GEOMETRYCOLLECTION (POLYGON ((0 0, 0 2, 2 2, 0 0)))",
			Impl:   adapt.Func(polygonize),
		},
		registry.Function{
			Name: "ST_ReducePrecision", Parameters: "geometry, grid_size", KnownAs: []string{"ST_SnapToGrid"},
			Description: "The geometry with its vertices on a grid, kept valid: what collapses is dropped. " +
				"A size of 0 rounds nothing. An invalid polygon may be an error.",
			Example: "ST_ReducePrecision(ST_Point(1.234, 5.678), 0.1)", Result: "POINT (1.2 5.7)",
			Impl: adapt.Func(reducePrecision),
		},
		registry.Function{
			Name: "ST_VoronoiPolygons", Parameters: "geometry",
			Description: "The collection of each vertex's cell, the area nearer to it than to any other. The cells fill " +
				"the bounding box, widened on each side by its longer side. It is empty for fewer than two distinct vertices.",
			Example: "ST_NumGeometries(ST_VoronoiPolygons(ST_GeometryFromText('MULTIPOINT (0 0, 2 0)')))", Result: "2",
			Impl: adapt.Func(func(g *geos.Geom) (*geos.Geom, error) { return voronoiPolygons(g, 0) }),
		},
		registry.Function{
			Name: "ST_VoronoiPolygons", Parameters: "geometry, tolerance",
			Description: "The Voronoi cells, with vertices nearer each other than the tolerance taken for one.",
			Example:     "ST_NumGeometries(ST_VoronoiPolygons(ST_GeometryFromText('MULTIPOINT (0 0, 2 0, 2.01 0)'), 0.1))",
			Result:      "2",
			Impl:        adapt.Func(voronoiPolygons),
		},
		registry.Function{
			Name: "ST_OrientedEnvelope", Parameters: "geometry", KnownAs: []string{"ST_MinimumRotatedRectangle"},
			Description: "The rectangle of least area, at any angle, that holds the geometry. It is a line or a point if that is flat.",
			Example:     "ST_Area(ST_OrientedEnvelope(ST_GeometryFromText('MULTIPOINT (0 1, 1 0, 3 2, 2 3)')))", Result: "4.0",
			Impl: adapt.Func((*geos.Geom).MinimumRotatedRectangle),
		},
	)
}

func lineMerge(g *geos.Geom) *geos.Geom {
	if g.IsEmpty() {
		return g
	}
	return g.LineMerge()
}

func polygonize(context *geos.Context, lines []*geos.Geom) (*geos.Geom, error) {
	if len(lines) == 0 {
		return nil, registry.ErrNull
	}
	return context.Polygonize(lines), nil
}

func reducePrecision(g *geos.Geom, gridSize float64) (*geos.Geom, error) {
	if err := checkLength("grid size", gridSize); err != nil {
		return nil, err
	}
	return g.SetPrecision(gridSize, geos.PrecisionRuleValidOutput), nil
}

func voronoiPolygons(g *geos.Geom, tolerance float64) (*geos.Geom, error) {
	if err := checkLength("tolerance", tolerance); err != nil {
		return nil, err
	}
	return g.VoronoiDiagram(nil, tolerance, 0), nil
}

func checkLength(name string, length float64) error {
	const most = rhumbgeos.MaxOrdinate
	if length != 0 && !(length >= 1/most && length <= most) {
		return fmt.Errorf("the %s is %v, but must be 0 or from %v to %v", name, length, 1/most, most)
	}
	return nil
}
