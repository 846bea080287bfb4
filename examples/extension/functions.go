// Package acme is what a team's own module looks like: it adds two functions and an aggregate to rhumb.
package acme

import (
	"fmt"
	"math"

	"github.com/twpayne/go-geom"
	"github.com/twpayne/go-geos"

	"github.com/rhumb-geo/rhumb/functions"
	"github.com/rhumb-geo/rhumb/functions/adapt"
	"github.com/rhumb-geo/rhumb/registry"
)

// Registry returns Presto's functions and this module's.
func Registry() *registry.Registry {
	return functions.Registry().With(registry.Family("shape statistics", "acme",
		registry.Function{
			Name: "compactness", Parameters: "geometry",
			Description: "The area as a share of that of a circle with the same perimeter. NULL without a perimeter.",
			Example:     "round(compactness(ST_Polygon('POLYGON ((0 0, 0 1, 1 1, 1 0, 0 0))')), 3)", Result: "0.785",
			Impl: adapt.Func(compactness),
		},
		registry.Function{
			Name: "translate", Parameters: "point, dx, dy",
			Description: "The point, moved.",
			Example:     "translate(ST_Point(1, 2), 10, 20)", Result: "POINT (11 22)",
			Impl: adapt.Func(translate),
		},
		registry.Function{
			Name: "mean_centre", Parameters: "geometry",
			Description: "The mean of all vertices in a group, or NULL if it has none.",
			Example:     "SELECT mean_centre(ST_Point(x, 0)) FROM (VALUES 1, 2, 6) AS t(x)", Result: "POINT (3 0)",
			Impl: meanCentre(),
		},
	)...)
}

func compactness(g *geos.Geom) (float64, error) {
	perimeter := g.Length()
	if perimeter == 0 {
		return 0, registry.ErrNull
	}
	return 4 * math.Pi * g.Area() / (perimeter * perimeter), nil
}

func translate(point *geom.Point, dx, dy float64) (*geom.Point, error) {
	if point.Empty() {
		return nil, fmt.Errorf("an empty point cannot be moved by (%v %v)", dx, dy)
	}
	return geom.NewPointFlat(geom.XY, []float64{point.X() + dx, point.Y() + dy}), nil
}
