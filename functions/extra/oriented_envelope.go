package extra

import (
	"math"
	"slices"

	"github.com/rhumb-geo/rhumb/geos"
	"github.com/rhumb-geo/rhumb/internal/algo/measure"
	"github.com/rhumb-geo/rhumb/internal/algo/planar"
	"github.com/rhumb-geo/rhumb/internal/spatial/checked"
	"github.com/rhumb-geo/rhumb/internal/spatial/overlay"
	"github.com/rhumb-geo/rhumb/internal/spatial/prepared"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

func orientedEnvelope(env *registry.Env, g types.Geometry) (types.Geometry, error) {
	if err := geos.CheckOrdinates(g); err != nil || g.IsEmpty() {
		return types.Empty(types.Polygon), err
	}
	hull := hullOf(env, g)
	least := hull
	if hull.Dimension() == 2 {
		corners := planar.LeastRectangle(planar.Points(hull.XY())[1:])
		// Rounding may flatten it.
		least = hullOf(env, env.Arena().MultiPoint(planar.Ordinates(corners[:])))
	}
	check := func(rectangle types.Geometry) error { return checkEnvelope(env, hull, least, rectangle) }
	// Several rectangles may have the least area, and users of PostGIS expect GEOS's.
	return checked.First(env,
		checked.Way{Make: byGEOS(env, geos.OrientedEnvelope, g, 0), Check: check},
		checked.Way{Make: func() (types.Geometry, error) { return least, nil }, Check: check})
}

// checkEnvelope requires a rectangle to hold a hull, and to be no larger than one that is known to.
func checkEnvelope(env *registry.Env, hull, least, rectangle types.Geometry) error {
	// GEOS loses digits with the square of the ordinates. This share of the size keeps its answer on maps in degrees.
	const share = 1e-10
	size := hull.Box().HalfPerimeter()
	tolerance := checked.Tolerance(hull.Box()) + share*size
	if geos.CheckOrdinates(rectangle) != nil || rectangle.IsEmpty() {
		return checked.Fault("the rectangle is not finite")
	}
	if err := overlay.CheckValidity(env, rectangle); err != nil {
		return err
	}
	outline := prepared.Of(env, rectangle)
	if slices.ContainsFunc(planar.Points(hull.XY()), func(p planar.Point) bool {
		return !outline.HasEdgeWithin(p, tolerance) && (rectangle.Dimension() < 2 || outline.Locate(p) == planar.Outside)
	}) {
		return checked.Fault("the rectangle misses a vertex")
	}
	// No corner of a rectangle whose sides all touch is farther from the hull than the hull is across.
	if math.Abs(measure.Area(rectangle.XY(), true)-measure.Area(least.XY(), true)) > tolerance*size ||
		!hull.Box().Expand(size/2+tolerance).Contains(rectangle.Box()) {
		return checked.Fault("the rectangle is not the least")
	}
	return nil
}
