package extra

import (
	"fmt"

	"github.com/rhumb-geo/rhumb/internal/spatial/geography"
	"github.com/rhumb-geo/rhumb/internal/spatial/prepared"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

func geographyFamily() []registry.Function {
	of := func(wkt string) string { return "to_spherical_geography(ST_GeometryFromText('" + wkt + "'))" }
	var (
		origin  = of("POINT (0 0)")
		pole    = of("POINT (0 90)")
		arctic  = of("POLYGON ((0 80, 120 80, -120 80, 0 80))")
		equator = of("LINESTRING (179 0, -179 0)")
		north   = of("POINT (180 1)")
	)
	return registry.Family("spherical", registry.Rhumb,
		registry.Function{
			Name: "ST_Distance", Parameters: "a, b", Origin: registry.Presto, Replaces: true, Spatial: registry.Distance,
			Description: "Returns the least distance in metres between two geographies, or NULL if either is empty. " +
				"Presto takes only points; the other kinds are rhumb's addition.",
			Example: "round(ST_Distance(" + north + ", " + equator + "))", Result: "111195.0",
			Impl: registry.Binary(geographyDistance),
		},
		registry.Function{
			Name: "ST_Centroid", Parameters: "geography", Origin: registry.Presto, Replaces: true,
			Description: "Returns the point above the centre of mass of the parts of the highest dimension, or NULL for an " +
				"empty geography. Presto takes only points and multi-points; the other kinds are rhumb's addition.",
			Example: "ST_Centroid(" + of("LINESTRING (-10 0, 10 0)") + ")", Result: "POINT (0 0)",
			Impl: registry.Unary(geographyCentroid),
		},
		registry.Function{
			Name: "ST_Intersects", Parameters: "a, b", Spatial: registry.Meets,
			Description: "True if the two geographies share a point, boundaries included.",
			Example:     "ST_Intersects(" + equator + ", " + of("LINESTRING (180 -1, 180 1)") + ")", Result: "true",
			Impl: geographyPredicate(geography.Intersects),
		},
		registry.Function{
			Name: "ST_Disjoint", Parameters: "a, b",
			Description: "True if the two geographies share no point.",
			Example:     "ST_Disjoint(" + equator + ", " + origin + ")", Result: "true",
			Impl: geographyPredicate(func(env *registry.Env, a, b types.Geometry) (bool, error) {
				intersects, err := geography.Intersects(env, a, b)
				return !intersects, err
			}),
		},
		registry.Function{
			Name: "ST_Contains", Parameters: "a, b", Spatial: registry.Meets,
			Description: "True if no point of b lies outside a, and their interiors share a point. " +
				"A ring encloses its smaller side, whichever way it winds.",
			Example: "ST_Contains(" + arctic + ", " + pole + ")", Result: "true",
			Impl: geographyPredicate(geography.Contains),
		},
		registry.Function{
			Name: "ST_Within", Parameters: "a, b", Spatial: registry.Meets,
			Description: "True if the geography b contains a.",
			Example:     "ST_Within(" + pole + ", " + arctic + ")", Result: "true",
			Impl: geographyPredicate(func(env *registry.Env, a, b types.Geometry) (bool, error) {
				return geography.Contains(env, b, a)
			}),
		},
		registry.Function{
			Name: "ST_DWithin", Parameters: "a, b, metres", Spatial: registry.WithinDistance,
			Description: "True if the two geographies are at most so many metres apart. False if either is empty.",
			Example:     "ST_DWithin(" + north + ", " + equator + ", 112000)", Result: "true",
			Impl: registry.Ternary(func(env *registry.Env, a, b types.SphericalGeography, metres float64) (bool, error) {
				return geography.IsWithinDistance(env, types.Geometry(a), types.Geometry(b), metres)
			}),
		},
		registry.Function{
			Name: "ST_Buffer", Parameters: "geography, metres",
			Description: "Returns the area within so many metres of the geography, with 8 segments to a quarter circle. " +
				"A distance of 0 gives the geography itself, and an empty geography gives NULL.",
			Example: "round(ST_Area(ST_Buffer(" + pole + ", 100)))", Result: "31214.0",
			Impl: registry.Binary(geographyBuffer),
		},
		registry.Function{
			Name: "ST_Perimeter", Parameters: "geography",
			Description: "Returns the length in metres of all the geography's rings, holes included, and 0 if it has none.",
			Example:     "round(ST_Perimeter(" + of("POLYGON ((0 0, 1 0, 0 1, 0 0))") + "))", Result: "379640.0",
			Impl: registry.Unary(func(env *registry.Env, g types.SphericalGeography) (float64, error) {
				return geography.Perimeter(prepared.Oriented(env.Arena(), types.Geometry(g)))
			}),
		},
		registry.Function{
			Name: "ST_Azimuth", Parameters: "origin, target",
			Description: "Returns the direction from one point to another, in radians clockwise from north, from 0 up to " +
				"2π. NULL if they are the same place or either is empty.",
			Example: "round(ST_Azimuth(" + origin + ", " + of("POINT (1 0)") + "), 4)", Result: "1.5708",
			Impl: registry.Binary(func(_ *registry.Env, from, to types.SphericalGeography) (float64, error) {
				return geography.Azimuth(types.Geometry(from), types.Geometry(to))
			}),
		},
		registry.Function{
			Name: "ST_Project", Parameters: "origin, metres, azimuth",
			Description: "Returns the point so many metres along the great circle that leaves a point at an azimuth, in " +
				"radians clockwise from north. A negative distance goes backwards. NULL if the point is empty.",
			Example: "round(ST_Y(to_geometry(ST_Project(" + origin + ", 111195, 0))), 4)", Result: "1.0",
			Impl: registry.Ternary(func(env *registry.Env, from types.SphericalGeography, metres, azimuth float64) (types.SphericalGeography, error) {
				to, err := geography.Project(env, types.Geometry(from), metres, azimuth)
				return types.SphericalGeography(to), err
			}),
		},
	)
}

func geographyPredicate(holds func(env *registry.Env, a, b types.Geometry) (bool, error)) registry.Implementation {
	return registry.Binary(func(env *registry.Env, a, b types.SphericalGeography) (bool, error) {
		return holds(env, types.Geometry(a), types.Geometry(b))
	})
}

func geographyDistance(env *registry.Env, first, second types.SphericalGeography) (float64, error) {
	a, b := types.Geometry(first), types.Geometry(second)
	if a.IsEmpty() || b.IsEmpty() {
		return 0, registry.ErrNull
	}
	return geography.Distance(env, a, b)
}

func geographyCentroid(env *registry.Env, g types.SphericalGeography) (types.SphericalGeography, error) {
	if types.Geometry(g).IsEmpty() {
		return g, registry.ErrNull
	}
	centroid, err := geography.Centroid(env, prepared.Oriented(env.Arena(), types.Geometry(g)))
	return types.SphericalGeography(centroid), err
}

func geographyBuffer(env *registry.Env, g types.SphericalGeography, metres float64) (types.SphericalGeography, error) {
	if !(metres >= 0) {
		return g, fmt.Errorf("the distance must be 0 or more, not %v", metres)
	}
	if types.Geometry(g).IsEmpty() {
		return g, registry.ErrNull
	}
	buffer, err := geography.Buffer(env, prepared.Oriented(env.Arena(), types.Geometry(g)), metres)
	return types.SphericalGeography(buffer), err
}
