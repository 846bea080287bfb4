package extra

import (
	"github.com/rhumb-geo/rhumb/geos"
	"github.com/rhumb-geo/rhumb/internal/algo/planar"
	"github.com/rhumb-geo/rhumb/internal/spatial/checked"
	"github.com/rhumb-geo/rhumb/internal/spatial/overlay"
	"github.com/rhumb-geo/rhumb/internal/spatial/prepared"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

func pointOnSurface(env *registry.Env, g types.Geometry) (types.Geometry, error) {
	middle := func() (types.Geometry, error) {
		if g.NumPolygons() == 0 || !planar.HasWholePaths(g) || geos.CheckOrdinates(g) != nil {
			return compute(env, geos.PointOnSurface, g, 0)
		}
		p := registry.Local[planar.Level](env).WidestMiddle(g)
		return env.Arena().Point(p.X, p.Y), nil
	}
	return checked.First(env,
		checked.Way{Make: middle, Check: func(point types.Geometry) error { return checkInside(env, g, point) }},
		checked.Way{Make: func() (types.Geometry, error) { return pointInCorner(env, prepared.Oriented(env.Arena(), g)), nil }})
}

// checkInside requires a point to lie inside one of g's polygons, if it has any and all are valid.
func checkInside(env *registry.Env, g, point types.Geometry) error {
	x, y, isPoint := point.PointXY()
	hasArea := false
	for leaf := range g.Leaves {
		if leaf.Dimension() < 2 || leaf.IsEmpty() {
			continue
		}
		if isPoint && prepared.Of(env, leaf).Locate(planar.Point{X: x, Y: y}) == planar.Inside {
			return nil
		}
		hasArea = true
	}
	if hasArea && overlay.CheckValidity(env, g) == nil {
		return checked.Fault("the point is not inside")
	}
	return nil
}

// pointInCorner returns the first middle of three consecutive vertices that lies inside one of g's polygons.
// If there is none, as in a hairline, it returns a vertex.
func pointInCorner(env *registry.Env, g types.Geometry) (vertex types.Geometry) {
	for leaf := range g.Leaves {
		if leaf.Dimension() < 2 || leaf.IsEmpty() {
			continue
		}
		area := prepared.Of(env, leaf)
		for v := planar.Points(leaf.XY()); len(v) >= 3; v = v[1:] {
			if p := planar.Middle(v[:3]); area.Locate(p) == planar.Inside {
				return env.Arena().Point(p.X, p.Y)
			}
		}
		vertex = types.PointAt(leaf.XY())
	}
	return vertex
}
