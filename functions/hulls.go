package functions

import (
	"github.com/rhumb-geo/rhumb/geos"
	"github.com/rhumb-geo/rhumb/internal/algo/planar"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

func hullsFamily() []registry.Function {
	return registry.Family("operations", registry.Presto,
		registry.Function{
			Name: "ST_ConvexHull", Parameters: "geometry",
			Description: "The smallest convex geometry that holds the given one: a polygon, a line or a point. " +
				"An empty geometry comes back as it is.",
			Example: "ST_ConvexHull(ST_GeometryFromText('MULTIPOINT (0 0, 4 0, 1 1, 0 4)'))",
			Result:  "POLYGON ((0 0, 0 4, 4 0, 0 0))",
			Impl:    registry.Unary(convexHull),
		},
		registry.Function{
			Name: "convex_hull_agg", Parameters: "geometry",
			Description: "The convex hull of a group's geometries. NULL if it has none, and the first if all are empty.",
			Example:     "SELECT convex_hull_agg(ST_Point(x, y)) FROM (VALUES (0, 0), (4, 0), (1, 1), (0, 4)) AS t(x, y)",
			Result:      "POLYGON ((0 0, 0 4, 4 0, 0 0))",
			Impl: registry.Fold(registry.Steps[hullState, types.Geometry, types.Geometry, types.Geometry]{
				Add: addToHull, Merge: addToHull, Partial: finishHull, Final: finishHull,
				Size: func(state *hullState) int64 { return state.hull.Size() },
			}),
		},
	)
}

func convexHull(env *registry.Env, g types.Geometry) (types.Geometry, error) {
	if g.IsEmpty() || g.Kind() == types.Point {
		return g, nil
	}
	if err := geos.CheckOrdinates(g); err != nil {
		return g, err
	}
	return registry.Local[planar.Hull](env).Of(env.Arena(), g), nil
}

type hullState struct {
	hull planar.Hull
	// corners is the hull's size when it was last reduced to them.
	corners   int
	firstKind types.Kind
	seen      bool
}

// A group's points are reduced to their hull when they pass twice its size and this many more. Doubling keeps
// the sorting within a constant factor of one sort, and the slack, a kilobyte, spares small hulls a sort for each row.
const hullSlack = 64

func addToHull(_ *registry.Env, state *hullState, g types.Geometry) error {
	if !state.seen {
		state.seen, state.firstKind = true, g.Kind()
	}
	if err := geos.CheckOrdinates(g); err != nil {
		return err
	}
	state.hull.AddVertices(g)
	if state.hull.Len() > 2*state.corners+hullSlack {
		state.corners = len(state.hull.Corners())
	}
	return nil
}

func finishHull(env *registry.Env, state *hullState) (types.Geometry, error) {
	switch {
	case !state.seen:
		return types.Geometry{}, registry.ErrNull
	case state.hull.Len() == 0:
		return types.Empty(state.firstKind), nil
	}
	return state.hull.Geometry(env.Arena()), nil
}
