package extra

import (
	"fmt"

	"github.com/rhumb-geo/rhumb/geos"
	"github.com/rhumb-geo/rhumb/internal/spatial/relate"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

func planarPredicatesFamily() []registry.Function {
	const square = "ST_Polygon('POLYGON ((0 0, 0 4, 4 4, 4 0, 0 0))')"
	return registry.Family("predicates", registry.Rhumb,
		registry.Function{
			Name: "ST_Covers", Parameters: "a, b", Spatial: registry.Meets,
			Description: "True if no point of b lies outside a, so a polygon covers its boundary. False if either is empty.",
			Example:     "ST_Covers(" + square + ", ST_Point(0, 2))", Result: "true",
			Impl: relate.Predicate(geos.Covers),
		},
		registry.Function{
			Name: "ST_CoveredBy", Parameters: "a, b", Spatial: registry.Meets,
			Description: "True if b covers a.",
			Example:     "ST_CoveredBy(ST_Point(0, 2), " + square + ")", Result: "true",
			Impl: relate.Predicate(geos.CoveredBy),
		},
		registry.Function{
			Name: "ST_DWithin", Parameters: "a, b, distance", Spatial: registry.WithinDistance,
			Description: "True if ST_Distance of the two is at most the distance, in the units of their coordinates. " +
				"False if either is empty. A negative distance is an error.",
			Example: "ST_DWithin(ST_Point(0, 0), ST_Point(3, 4), 5)", Result: "true",
			Impl: registry.Ternary(withinPlanarDistance),
		},
	)
}

func withinPlanarDistance(env *registry.Env, a, b types.Geometry, most float64) (bool, error) {
	if most < 0 {
		return false, fmt.Errorf("the distance is %v, but cannot be negative", most)
	}
	if a.IsEmpty() || b.IsEmpty() {
		return false, nil
	}
	distance, err := relate.Distance(env, a, b)
	return distance <= most, err
}
