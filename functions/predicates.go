package functions

import (
	"github.com/rhumb-geo/rhumb/geos"
	"github.com/rhumb-geo/rhumb/internal/spatial/relate"
	"github.com/rhumb-geo/rhumb/registry"
)

func predicatesFamily() []registry.Function {
	const square = "ST_Polygon('POLYGON ((0 0, 0 4, 4 4, 4 0, 0 0))')"
	return registry.Family("predicates", registry.Presto,
		registry.Function{
			Name: "ST_Contains", Parameters: "a, b", Spatial: registry.Meets,
			Description: "True if no point of b lies outside a, and their interiors share a point. " +
				"A polygon does not contain its boundary.",
			Example: "ST_Contains(" + square + ", ST_Point(1, 2))", Result: "true",
			Impl: relate.Predicate(geos.Contains),
		},
		registry.Function{
			Name: "ST_Within", Parameters: "a, b", Spatial: registry.Meets,
			Description: "True if b contains a.",
			Example:     "ST_Within(ST_Point(0, 2), " + square + ")", Result: "false",
			Impl: relate.Predicate(geos.Within),
		},
		registry.Function{
			Name: "ST_Intersects", Parameters: "a, b", Spatial: registry.Meets,
			Description: "True if the two share a point, boundaries included.",
			Example:     "ST_Intersects(ST_Point(0, 2), " + square + ")", Result: "true",
			Impl: relate.Predicate(geos.Intersects),
		},
		registry.Function{
			Name: "ST_Disjoint", Parameters: "a, b",
			Description: "True if the two share no point.",
			Example:     "ST_Disjoint(ST_Point(5, 2), " + square + ")", Result: "true",
			Impl: relate.Predicate(geos.Disjoint),
		},
		registry.Function{
			Name: "ST_Touches", Parameters: "a, b", Spatial: registry.Meets,
			Description: "True if the two share a point but their interiors do not.",
			Example:     "ST_Touches(ST_Point(0, 2), " + square + ")", Result: "true",
			Impl: relate.Predicate(geos.Touches),
		},
		registry.Function{
			Name: "ST_Crosses", Parameters: "a, b", Spatial: registry.Meets,
			Description: "True if the interiors meet in a lower dimension than the larger of the two, " +
				"and neither lies within the other.",
			Example: "ST_Crosses(ST_LineFromText('LINESTRING (2 2, 6 2)'), " + square + ")", Result: "true",
			Impl: relate.Predicate(geos.Crosses),
		},
		registry.Function{
			Name: "ST_Overlaps", Parameters: "a, b", Spatial: registry.Meets,
			Description: "True if the two and their common part have one dimension, and neither lies within the other.",
			Example:     "ST_Overlaps(ST_Polygon('POLYGON ((2 2, 2 6, 6 2, 2 2))'), " + square + ")", Result: "true",
			Impl: relate.Predicate(geos.Overlaps),
		},
		registry.Function{
			Name: "ST_Equals", Parameters: "a, b", Spatial: registry.MeetsOrBothEmpty,
			Description: "True if the two cover the same points, however they are written. Any two empty geometries are equal.",
			Example:     "ST_Equals(ST_Point(1, 2), ST_GeometryFromText('MULTIPOINT (1 2, 1 2)'))", Result: "true",
			Impl: relate.Predicate(geos.Equals),
		},
		registry.Function{
			Name: "ST_Relate", Parameters: "a, b, pattern",
			Description: "True if the DE-9IM matrix of the two fits the pattern: nine of T, F, *, 0, 1 and 2.",
			Example:     "ST_Relate(ST_Point(1, 2), " + square + ", '0FFFFF212')", Result: "true",
			Impl: registry.Ternary(relate.Matches),
		},
	)
}
