package extra

import (
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

func nearestFamily() []registry.Function {
	const rules = " Of rows equally near, the earlier wins. Other conditions apply after the k are chosen."
	return registry.Family("joins", registry.Rhumb,
		registry.Function{
			Name: "ST_KNN", Parameters: "probe, build, k", Spatial: registry.Nearest,
			Description: "A join condition that pairs each probe with the k build rows of least ST_Distance." + rules,
			Example: "SELECT x FROM (VALUES 6) AS a(near) JOIN (VALUES 1, 5, 9) AS b(x) " +
				"ON ST_KNN(ST_Point(near, 0), ST_Point(x, 0), 1)",
			Result: "5",
			Impl:   registry.Ternary(outsideJoin[types.Geometry]),
		},
		registry.Function{
			Name: "ST_KNN", Parameters: "probe, build, k", Spatial: registry.Nearest,
			Description: "A join condition that pairs each point with the k build points nearest on the sphere." + rules,
			Example: "SELECT x FROM (VALUES 179) AS a(near) JOIN (VALUES 170, -179) AS b(x) " +
				"ON ST_KNN(to_spherical_geography(ST_Point(near, 0)), to_spherical_geography(ST_Point(x, 0)), 1)",
			Result: "-179",
			Impl:   registry.Ternary(outsideJoin[types.SphericalGeography]),
		},
	)
}

// outsideJoin runs only where no join has taken the call for its index.
func outsideJoin[Shape any](*registry.Env, Shape, Shape, int64) (bool, error) {
	return false, types.Errorf(types.NotSupported,
		"it can only be a join's condition, alone or under AND and just once, with one geometry from each side")
}
