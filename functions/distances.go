package functions

import (
	"github.com/rhumb-geo/rhumb/internal/spatial/relate"
	"github.com/rhumb-geo/rhumb/internal/spatial/shortcut"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

func distancesFamily() []registry.Function {
	return registry.Family("measures", registry.Presto,
		registry.Function{
			Name: "ST_Distance", Parameters: "a, b", Spatial: registry.Distance,
			Description: "The least distance between the two on the plane, in the units of their coordinates. " +
				"NULL if either is empty.",
			Example: "ST_Distance(ST_Point(0, 0), ST_Point(3, 4))", Result: "5.0",
			Impl: shortcut.Before(registry.Binary(planarDistance), relate.PointDistances),
		},
		registry.Function{
			Name: "geometry_nearest_points", Parameters: "a, b",
			Description: "A point of a and a point of b that are as near each other as any. NULL if either is empty.",
			Example:     "geometry_nearest_points(ST_Point(1, 3), ST_LineFromText('LINESTRING (0 0, 4 0)'))",
			Result:      "[POINT (1 3), POINT (1 0)]",
			Impl:        registry.Binary(nearestPoints),
		},
	)
}

func planarDistance(env *registry.Env, a, b types.Geometry) (float64, error) {
	if a.IsEmpty() || b.IsEmpty() {
		return 0, registry.ErrNull
	}
	return relate.Distance(env, a, b)
}

func nearestPoints(env *registry.Env, a, b types.Geometry) (types.List[types.Geometry], error) {
	if a.IsEmpty() || b.IsEmpty() {
		return types.List[types.Geometry]{}, registry.ErrNull
	}
	xy, err := relate.NearestPoints(env, a, b)
	if err == nil && xy[0] == xy[2] && xy[1] == xy[3] {
		// Of the points that the two share, Presto prefers a start of b, where GEOS first looks for one of a.
		if p, ok := relate.FirstStartInside(env, b, a); ok {
			xy = [4]float64{p.X, p.Y, p.X, p.Y}
		}
	}
	return types.ListOf([]types.Geometry{env.Arena().Point(xy[0], xy[1]), env.Arena().Point(xy[2], xy[3])}), err
}
