package functions

import (
	"fmt"
	"math"

	"github.com/rhumb-geo/rhumb/geos"
	"github.com/rhumb-geo/rhumb/internal/spatial/checked"
	"github.com/rhumb-geo/rhumb/internal/spatial/overlay"
	"github.com/rhumb-geo/rhumb/internal/spatial/prepared"
	"github.com/rhumb-geo/rhumb/internal/spatial/simplified"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

func operationsFamily() []registry.Function {
	const bowTie = "(ST_GeometryFromText('POLYGON ((0 0, 4 4, 4 0, 0 2, 0 0))'))"
	return registry.Family("operations", registry.Presto,
		registry.Function{
			Name: "ST_Buffer", Parameters: "geometry, distance",
			Description: "Returns the area within a distance of the geometry, in the units of its coordinates, with 8 " +
				"segments to a quarter circle. A distance of 0 gives the geometry itself, and an empty geometry gives NULL.",
			Example: "ST_Envelope(ST_Buffer(ST_Point(5, 5), 2))", Result: "POLYGON ((3 3, 3 7, 7 7, 7 3, 3 3))",
			Impl: registry.Binary(bufferGeometry),
		},
		registry.Function{
			Name: "simplify_geometry", Parameters: "geometry, tolerance",
			KnownAs: []string{"ST_Simplify", "ST_SimplifyPreserveTopology"},
			Description: "Drops the vertices that lie within the tolerance of what remains (Douglas-Peucker), " +
				"except where that would make lines or rings cross or collapse.",
			Example: "simplify_geometry(ST_GeometryFromText('LINESTRING (0 0, 5 0.1, 10 0)'), 0.5)",
			Result:  "LINESTRING (0 0, 10 0)",
			Impl:    registry.Binary(simplifyGeometry),
		},
		registry.Function{
			Name: "ST_IsValid", Parameters: "geometry",
			Description: "Returns whether the geometry is well formed, as the OGC defines it. " +
				"geometry_invalid_reason says why not.",
			Example: "ST_IsValid" + bowTie, Result: "false",
			Impl: registry.Unary(isValidGeometry),
		},
		registry.Function{
			Name: "ST_IsSimple", Parameters: "geometry",
			Description: "Returns whether the geometry is free of repeated points, and of lines that cross or touch " +
				"other than at their ends.",
			Example: "ST_IsSimple(ST_GeometryFromText('LINESTRING (0 0, 4 4, 4 0, 0 4)'))", Result: "false",
			Impl: registry.Unary(isSimpleGeometry),
		},
		registry.Function{
			Name: "ST_IsRing", Parameters: "line",
			Description: "Returns whether a LineString is closed and simple, with no vertex repeated.",
			Example:     "ST_IsRing(ST_GeometryFromText('LINESTRING (0 0, 0 1, 1 1, 0 0)'))", Result: "true",
			Impl: registry.Unary(isRingGeometry),
		},
		registry.Function{
			Name: "geometry_invalid_reason", Parameters: "geometry", KnownAs: []string{"ST_IsValidReason"},
			Description: "Returns why the geometry is not valid or not simple, and NULL if it is both.",
			Example:     "geometry_invalid_reason" + bowTie, Result: "Self-intersection",
			Impl: registry.Unary(invalidReason),
		},
	)
}

func requireNonNegative(name string, value float64) error {
	if math.IsNaN(value) || value < 0 {
		return fmt.Errorf("the %s is %v, but must be 0 or more", name, value)
	}
	return nil
}

func bufferGeometry(env *registry.Env, g types.Geometry, distance float64) (types.Geometry, error) {
	if err := requireNonNegative("distance", distance); err != nil || distance == 0 {
		return g, err
	}
	if g.IsEmpty() {
		return g, registry.ErrNull
	}
	return overlay.Buffer(env, g, distance)
}

func simplifyGeometry(env *registry.Env, g types.Geometry, tolerance float64) (types.Geometry, error) {
	if err := requireNonNegative("tolerance", tolerance); err != nil || tolerance == 0 || g.IsEmpty() {
		return g, err
	}
	g, tolerance = prepared.Oriented(env.Arena(), g), min(tolerance, geos.MaxOrdinate)
	check := func(simpler types.Geometry) error {
		fault := overlay.CheckValidity(env, simpler)
		if fault != nil && overlay.CheckValidity(env, g) != nil {
			return nil
		}
		return fault
	}
	// The method can move a ring past another that touches it. A smaller tolerance keeps the vertex that held it back.
	var ways [len(toleranceShares)]checked.Way
	for i, share := range toleranceShares {
		ways[i] = checked.Way{Check: check, Make: func() (types.Geometry, error) {
			return simplified.Of(env, g, share*tolerance)
		}}
	}
	return checked.First(env, ways[:]...)
}

var toleranceShares = [...]float64{1, 1.0 / 2, 1.0 / 4, 1.0 / 16, 1.0 / 256, 0}
