package functions

import (
	"errors"
	"fmt"
	"slices"

	"github.com/rhumb-geo/rhumb/internal/algo/sphere"
	"github.com/rhumb-geo/rhumb/internal/spatial/prepared"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

func sphericalFamily() []registry.Function {
	return registry.Family("spherical", registry.Presto,
		registry.Function{
			Name: "to_spherical_geography", Parameters: "geometry", KnownAs: []string{"geography", "ST_GeogFromText"},
			Coordinates: registry.TakesDegrees,
			Description: "Reads a geometry's x as longitude and its y as latitude, in degrees, on a sphere of radius " +
				"6371.01 km. A coordinate out of range is an error.",
			Example: "to_spherical_geography(ST_Point(2.35, 48.86))", Result: "POINT (2.35 48.86)",
			Impl: registry.Unary(toSphericalGeography),
		},
		registry.Function{
			Name: "to_geometry", Parameters: "geography",
			Coordinates: registry.GivesDegrees,
			Description: "Returns the planar geometry with the same coordinates.",
			Example:     "to_geometry(to_spherical_geography(ST_Point(2.35, 48.86)))", Result: "POINT (2.35 48.86)",
			Impl: registry.Unary(func(_ *registry.Env, g types.SphericalGeography) (types.Geometry, error) {
				return types.Geometry(g), nil
			}),
		},
		registry.Function{
			Name: "great_circle_distance", Parameters: "latitude1, longitude1, latitude2, longitude2",
			Coordinates: registry.TakesDegrees,
			KnownAs:     []string{"ST_DistanceSphere"},
			Description: "Returns the distance in kilometres between two points on the sphere. Latitude comes first.",
			Example:     "round(great_circle_distance(48.86, 2.35, 51.51, -0.13), 1)", Result: "343.5",
			Spatial: registry.GreatCircleKilometres,
			Impl:    registry.Quaternary(greatCircleDistance),
		},
		registry.Function{
			Name: "ST_AsText", Parameters: "geography",
			Coordinates: registry.CarriesCRS,
			Description: "Returns the geography as WKT, longitude first.",
			Example:     "ST_AsText(to_spherical_geography(ST_Point(2.35, 48.86)))", Result: "POINT (2.35 48.86)",
			Impl: registry.Unary(func(env *registry.Env, g types.SphericalGeography) (string, error) {
				text := registry.Local[[]byte](env)
				*text = serde.AppendWKT((*text)[:0], types.Geometry(g))
				return env.Arena().Text(*text), nil
			}),
		},
		registry.Function{
			Name: "ST_Distance", Parameters: "a, b",
			Description: "Returns the great-circle distance in metres between two points, or NULL if either is empty.",
			Example:     "round(ST_Distance(to_spherical_geography(ST_Point(0, 0)), to_spherical_geography(ST_Point(1, 0))))",
			Result:      "111195.0",
			Spatial:     registry.Distance,
			Impl:        registry.Binary(sphericalDistance),
		},
		registry.Function{
			Name: "ST_Length", Parameters: "geography",
			Description: "Returns the length in metres of a line or multi-line along great circles, or NULL if it is empty.",
			Example:     "round(ST_Length(to_spherical_geography(ST_LineFromText('LINESTRING (0 0, 1 0, 1 1)'))))",
			Result:      "222390.0",
			Impl:        registry.Unary(sphericalLength),
		},
		registry.Function{
			Name: "ST_Area", Parameters: "geography",
			Description: "Returns the area in square metres of a polygon or multi-polygon, or NULL if it is empty. " +
				"A ring that repeats a vertex twice in a row is an error.",
			Example: "round(ST_Area(to_spherical_geography(ST_Polygon('POLYGON ((0 0, 1 0, 0 1, 0 0))'))) / 1e6)",
			Result:  "6182.0",
			Impl:    registry.Unary(sphericalArea),
		},
		registry.Function{
			Name: "ST_Centroid", Parameters: "geography",
			Description: "Returns the centre on the sphere of a point or multi-point, or NULL if it is empty.",
			Example:     "ST_Centroid(to_spherical_geography(ST_GeometryFromText('MULTIPOINT ((-10 0), (10 0))')))",
			Result:      "POINT (0 0)",
			Impl:        registry.Unary(sphericalCentroid),
		},
	)
}

func toSphericalGeography(_ *registry.Env, g types.Geometry) (types.SphericalGeography, error) {
	return types.SphericalGeography(g), sphere.CheckGeometry(g)
}

func greatCircleDistance(_ *registry.Env, latitude1, longitude1, latitude2, longitude2 float64) (float64, error) {
	if err := sphere.Check(latitude1, longitude1); err != nil {
		return 0, err
	}
	if err := sphere.Check(latitude2, longitude2); err != nil {
		return 0, err
	}
	return sphere.Kilometres(latitude1, longitude1, latitude2, longitude2), nil
}

// measurable returns a geography of the single kind or its multi kind. An empty one of any kind gives NULL.
func measurable(geography types.SphericalGeography, single, multi types.Kind) (types.Geometry, error) {
	g := types.Geometry(geography)
	if g.IsEmpty() {
		return g, registry.ErrNull
	}
	if g.Kind() != single && g.Kind() != multi {
		return g, fmt.Errorf("a geography must be a %s or a %s here, not a %s", single, multi, g.Kind())
	}
	return g, nil
}

func sphericalDistance(_ *registry.Env, first, second types.SphericalGeography) (float64, error) {
	a, b := types.Geometry(first), types.Geometry(second)
	if a.IsEmpty() || b.IsEmpty() {
		return 0, registry.ErrNull
	}
	if a.Kind() != types.Point || b.Kind() != types.Point {
		return 0, fmt.Errorf("both geographies must be points, not a %s and a %s", a.Kind(), b.Kind())
	}
	from, to := a.XY(), b.XY()
	return 1000 * sphere.Kilometres(from[1], from[0], to[1], to[0]), nil
}

func sphericalLength(_ *registry.Env, geography types.SphericalGeography) (metres float64, err error) {
	g, err := measurable(geography, types.LineString, types.MultiLineString)
	if err != nil {
		return 0, err
	}
	for i := range g.NumPaths() {
		metres += sphere.Length(g.Path(i))
	}
	return metres, nil
}

func sphericalArea(env *registry.Env, geography types.SphericalGeography) (float64, error) {
	g, err := measurable(geography, types.Polygon, types.MultiPolygon)
	if err != nil {
		return 0, err
	}
	// Winding decides which end of a ring may repeat its vertex.
	g = prepared.Oriented(env.Arena(), g)
	area := 0.0
	for polygon := range g.NumPolygons() {
		shell, end := g.Rings(polygon)
		for ring := shell; ring < end; ring++ {
			if err := checkSphericalRing(g.Path(ring)); err != nil {
				return 0, fmt.Errorf("ring %d of polygon %d %w", ring-shell+1, polygon+1, err)
			}
			if ring == shell {
				area += sphere.RingArea(g.Path(ring))
			} else {
				area -= sphere.RingArea(g.Path(ring))
			}
		}
	}
	return max(area, -area), nil
}

// checkSphericalRing refuses what Presto refuses. Like Presto it lets the closing vertex come twice.
func checkSphericalRing(xy []float64) error {
	if n := len(xy); n >= 4 && slices.Equal(xy[n-4:n-2], xy[n-2:]) {
		xy = xy[:n-2]
	}
	if len(xy) > 0 && len(xy) < 8 {
		return errors.New("has fewer than three vertices")
	}
	for i := 3; i < len(xy); i += 2 {
		if xy[i-1] == xy[i-3] && xy[i] == xy[i-2] {
			return fmt.Errorf("has the vertex (%v %v) twice in a row", xy[i-1], xy[i])
		}
	}
	return nil
}

func sphericalCentroid(env *registry.Env, geography types.SphericalGeography) (types.SphericalGeography, error) {
	g, err := measurable(geography, types.Point, types.MultiPoint)
	if err != nil {
		return geography, err
	}
	if g.NumVertices() == 1 {
		return types.SphericalGeography(types.PointAt(g.XY())), nil
	}
	longitude, latitude, ok := sphere.Centroid(g.XY())
	if !ok {
		return geography, errors.New("the points balance at the centre of the Earth, so they have no centroid")
	}
	return types.SphericalGeography(env.Arena().Point(longitude, latitude)), nil
}
