package functions

import (
	"github.com/rhumb-geo/rhumb/internal/spatial/overlay"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

func overlaysFamily() []registry.Function {
	const lines = "(ST_GeometryFromText('LINESTRING (0 0, 2 0)'), ST_GeometryFromText('LINESTRING (1 0, 3 0)'))"
	return registry.Family("overlays", registry.Presto,
		registry.Function{
			Name: "ST_Intersection", Parameters: "left, right",
			Description: "Returns the points that lie in both geometries. An invalid polygon is repaired first.",
			Example:     "ST_Intersection" + lines, Result: "LINESTRING (1 0, 2 0)",
			Impl: registry.Binary(overlay.Intersection),
		},
		registry.Function{
			Name: "ST_Difference", Parameters: "left, right",
			Description: "Returns the points of the left geometry that do not lie in the right one.",
			Example:     "ST_Difference" + lines, Result: "LINESTRING (0 0, 1 0)",
			Impl: registry.Binary(overlay.Difference),
		},
		registry.Function{
			Name: "ST_SymDifference", Parameters: "left, right",
			Description: "Returns the points that lie in one of the geometries and not in the other.",
			Example:     "ST_SymDifference" + lines, Result: "MULTILINESTRING ((0 0, 1 0), (2 0, 3 0))",
			Impl: registry.Binary(overlay.SymDifference),
		},
		registry.Function{
			Name: "ST_Union", Parameters: "left, right",
			Description: "Returns the points that lie in either geometry, with polygons dissolved and lines merged. " +
				"For the union of many rows, use geometry_union_agg.",
			Example: "ST_Union" + lines, Result: "LINESTRING (0 0, 1 0, 2 0, 3 0)",
			Impl: registry.Binary(func(env *registry.Env, a, b types.Geometry) (types.Geometry, error) {
				return overlay.Union(env, a, b)
			}),
		},
		registry.Function{
			Name: "geometry_union", Parameters: "geometries", KnownAs: []string{"ST_UnaryUnion"},
			Description: "Returns the union of an array's geometries. It skips NULLs, and is NULL if there are no others.",
			Example:     "geometry_union(ARRAY[ST_Point(1, 2), ST_Point(3, 4), ST_Point(1, 2)])",
			Result:      "MULTIPOINT ((1 2), (3 4))",
			Impl:        registry.Unary(unionOfArray),
		},
		registry.Function{
			Name: "geometry_union_agg", Parameters: "geometry", KnownAs: []string{"ST_Union_Agg", "ST_Union_Aggr"},
			Description: "Returns the union of a group's geometries, or NULL if it has none.",
			Example:     "SELECT geometry_union_agg(ST_Point(x, 0)) FROM (VALUES 1, 2, 1) AS t(x)",
			Result:      "MULTIPOINT ((1 0), (2 0))",
			Impl:        unionAggregate(),
		},
	)
}

func unionOfArray(env *registry.Env, array types.List[types.Geometry]) (types.Geometry, error) {
	geometries := env.Arena().Geometries(array.Len())[:0]
	for i := range array.Len() {
		if g, ok := array.At(i); ok {
			geometries = append(geometries, g)
		}
	}
	if len(geometries) == 0 {
		return types.Geometry{}, registry.ErrNull
	}
	return overlay.Union(env, geometries...)
}

func unionAggregate() registry.Implementation {
	add := func(env *registry.Env, c *overlay.Cascade, g types.Geometry) error { return c.Add(env, g) }
	result := func(env *registry.Env, c *overlay.Cascade) (types.Geometry, error) { return c.Result(env) }
	return registry.Fold(registry.Steps[overlay.Cascade, types.Geometry, types.Geometry, types.Geometry]{
		Add: add, Partial: result, Merge: add, Final: result,
		Absorb: func(_ *registry.Env, c, other *overlay.Cascade) error {
			c.Absorb(other)
			return nil
		},
		Size: (*overlay.Cascade).Size,
	})
}
