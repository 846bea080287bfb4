package extra

import (
	"fmt"

	"github.com/rhumb-geo/rhumb/geos"
	"github.com/rhumb-geo/rhumb/internal/algo/planar"
	"github.com/rhumb-geo/rhumb/internal/spatial/geosenv"
	"github.com/rhumb-geo/rhumb/internal/spatial/overlay"
	"github.com/rhumb-geo/rhumb/internal/spatial/prepared"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

func operationsFamily() []registry.Function {
	return registry.Family("operations", registry.Rhumb,
		registry.Function{
			Name: "ST_MakeValid", Parameters: "geometry",
			Description: "A valid geometry with all the given one's vertices. What collapses is kept as lines and points.",
			Example:     "ST_MakeValid(ST_Polygon('POLYGON ((0 0, 2 2, 2 0, 0 2, 0 0))'))",
			Result:      "MULTIPOLYGON (((1 1, 0 0, 0 2, 1 1)), ((2 0, 1 1, 2 2, 2 0)))",
			Impl:        registry.Unary(makeValid),
		},
		registry.Function{
			Name: "ST_PointOnSurface", Parameters: "geometry",
			Description: "A point that lies on the geometry, and inside it if it has area, which the centroid need not.",
			Example:     "ST_PointOnSurface(ST_Polygon('POLYGON ((0 0, 0 2, 2 2, 0 0))'))", Result: "POINT (0.5 1)",
			Impl: registry.Unary(pointOnSurface),
		},
		registry.Function{
			Name: "ST_LineMerge", Parameters: "geometry",
			Description: "The lines joined wherever exactly two of them end. Rings count as lines, and points are dropped.",
			Example:     "ST_LineMerge(ST_GeometryFromText('MULTILINESTRING ((0 0, 1 1), (1 1, 2 0))'))",
			Result:      "LINESTRING (0 0, 1 1, 2 0)",
			Impl:        registry.Unary(lineMerge),
		},
		registry.Function{
			Name: "ST_Normalize", Parameters: "geometry",
			Description: "The geometry with its parts, rings and vertices in a standard order, so that texts can be compared.",
			Example:     "ST_Normalize(ST_LineFromText('LINESTRING (3 4, 0 0)'))", Result: "LINESTRING (0 0, 3 4)",
			Impl: unaryOperation(geos.Normalize),
		},
		registry.Function{
			Name: "ST_Polygonize", Parameters: "geometries",
			Description: "The collection of the polygons that the lines enclose. Lines count as joined only at their ends. " +
				"It skips NULLs, and is NULL if there are no others.",
			Example: "ST_Polygonize(ARRAY[ST_LineFromText('LINESTRING (0 0, 0 2, 2 2)'), " +
				"ST_LineFromText('LINESTRING (2 2, 0 0)')])",
			Result: "GEOMETRYCOLLECTION (POLYGON ((0 0, 0 2, 2 2, 0 0)))",
			Impl:   registry.Unary(polygonize),
		},
		registry.Function{
			Name: "ST_ReducePrecision", Parameters: "geometry, grid_size", KnownAs: []string{"ST_SnapToGrid"},
			Description: "The geometry with its vertices on a grid, kept valid: what collapses is dropped. " +
				"A size of 0 rounds nothing. An invalid polygon may be an error.",
			Example: "ST_ReducePrecision(ST_Point(1.234, 5.678), 0.1)", Result: "POINT (1.2 5.7)",
			Impl: withLength("grid size", func(env *registry.Env, g types.Geometry, size float64) (types.Geometry, error) {
				return compute(env, geos.ReducePrecision, g, size)
			}),
		},
		registry.Function{
			Name: "ST_VoronoiPolygons", Parameters: "geometry",
			Description: "The collection of each vertex's cell, the area nearer to it than to any other. The cells fill " +
				"the bounding box, widened on each side by its longer side. It is empty for fewer than two distinct vertices.",
			Example: "ST_NumGeometries(ST_VoronoiPolygons(ST_GeometryFromText('MULTIPOINT (0 0, 2 0)')))", Result: "2",
			Impl: registry.Unary(func(env *registry.Env, g types.Geometry) (types.Geometry, error) { return voronoiCells(env, g, 0) }),
		},
		registry.Function{
			Name: "ST_VoronoiPolygons", Parameters: "geometry, tolerance",
			Description: "The Voronoi cells, with vertices nearer each other than the tolerance taken for one.",
			Example:     "ST_NumGeometries(ST_VoronoiPolygons(ST_GeometryFromText('MULTIPOINT (0 0, 2 0, 2.01 0)'), 0.1))",
			Result:      "2",
			Impl:        withLength("tolerance", voronoiCells),
		},
		registry.Function{
			Name: "ST_OrientedEnvelope", Parameters: "geometry", KnownAs: []string{"ST_MinimumRotatedRectangle"},
			Description: "The rectangle of least area, at any angle, that holds the geometry. It is a line or a point if that is flat.",
			Example:     "ST_Area(ST_OrientedEnvelope(ST_GeometryFromText('MULTIPOINT (0 1, 1 0, 3 2, 2 3)')))", Result: "4.0",
			Impl: registry.Unary(orientedEnvelope),
		},
	)
}

// compute gives GEOS every vertex, wound as Presto stores it, so that no answer depends on how g was stored.
func compute(env *registry.Env, op geos.Operation, g types.Geometry, parameter float64) (types.Geometry, error) {
	return geosenv.Compute(env, geosenv.Call{Operation: op, A: prepared.Oriented(env.Arena(), g), Parameter: parameter, KeepRepeats: true})
}

// byGEOS is compute as a way for checked.First to try.
func byGEOS(env *registry.Env, op geos.Operation, g types.Geometry, parameter float64) func() (types.Geometry, error) {
	return func() (types.Geometry, error) { return compute(env, op, g, parameter) }
}

// hullOf returns the convex hull of g, which is finite and not empty.
func hullOf(env *registry.Env, g types.Geometry) types.Geometry {
	return registry.Local[planar.Hull](env).Of(env.Arena(), g)
}

func unaryOperation(op geos.Operation) registry.Implementation {
	return registry.Unary(func(env *registry.Env, g types.Geometry) (types.Geometry, error) { return compute(env, op, g, 0) })
}

// withLength refuses a length that GEOS could not multiply or divide an ordinate by without overflow.
func withLength(name string, operation func(*registry.Env, types.Geometry, float64) (types.Geometry, error)) registry.Implementation {
	const most = geos.MaxOrdinate
	return registry.Binary(func(env *registry.Env, g types.Geometry, length float64) (types.Geometry, error) {
		if length != 0 && !(length >= 1/most && length <= most) {
			return g, fmt.Errorf("the %s is %v, but must be 0 or from %v to %v", name, length, 1/most, most)
		}
		return operation(env, g, length)
	})
}

func makeValid(env *registry.Env, g types.Geometry) (types.Geometry, error) {
	if !g.IsEnvelope() && overlay.IsPlainlyValid(env, g) {
		return g, nil
	}
	if members := g.Members(); len(members) > 0 {
		valid := env.Arena().Geometries(len(members))
		for i, member := range members {
			var err error
			if valid[i], err = makeValid(env, member); err != nil {
				return g, err
			}
		}
		return env.Arena().Collection(valid), nil
	}
	return overlay.MakeValid(env, g, byGEOS(env, geos.MakeValid, g, 0))
}

func lineMerge(env *registry.Env, g types.Geometry) (types.Geometry, error) {
	if g.IsEmpty() {
		return types.Empty(g.Kind()), nil
	}
	return compute(env, geos.LineMerge, g, 0)
}

func polygonize(env *registry.Env, array types.List[types.Geometry]) (types.Geometry, error) {
	lines := presentElements(env.Arena(), array)
	if len(lines) == 0 {
		return types.Geometry{}, registry.ErrNull
	}
	return compute(env, geos.Polygonize, env.Arena().Collection(lines), 0)
}
