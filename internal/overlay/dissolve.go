package overlay

import (
	"github.com/rhumb-geo/rhumb/geos"
	"github.com/rhumb-geo/rhumb/internal/outline"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// dissolve returns the union of the geometries, the first few of which are known to be valid.
func dissolve(env *registry.Env, geometries []types.Geometry, known int) (types.Geometry, error) {
	arena := env.Arena()
	var areas, others []types.Geometry
	for i, g := range geometries {
		err := env.Context().Err()
		if g = arena.Oriented(g); err == nil && i >= known {
			g, err = repaired(env, g)
		}
		if err != nil {
			return types.Geometry{}, err
		}
		for leaf := range g.Leaves {
			if isArea(leaf) {
				areas = append(areas, leaf)
			} else if !leaf.IsEmpty() {
				others = append(others, leaf)
			}
		}
	}
	area, err := dissolveAreas(env, areas)
	if err != nil || len(others) == 0 {
		return area, err
	}
	all := arena.Collection(others)
	points, lines := gather(arena, all, 0), gather(arena, all, 1)
	// Points go before the lines are cut at rounded crossings, which would move the lines off them.
	if points.Box().Intersects(lines.Box()) {
		if points, err = applyToPair(env, points, lines, geos.Geom.Difference); err != nil {
			return types.Geometry{}, err
		}
	}
	union, err := apply(env, arena.Collection(append(others[:0], points, lines, area)), geos.Geom.UnaryUnion)
	if err != nil {
		return types.Geometry{}, err
	}
	return regrouped(env, union)
}

// dissolveAreas returns the union of valid, oriented areas.
func dissolveAreas(env *registry.Env, areas []types.Geometry) (types.Geometry, error) {
	if len(areas) == 0 {
		return types.Empty(types.MultiPolygon), nil
	}
	plain := make([]outline.Area, len(areas))
	for i, g := range areas {
		plain[i] = areaOf(g)
	}
	if area, isCandidate, ok := tracer(env).Dissolve(plain); ok {
		union := geometryOf(env.Arena(), area)
		if !isCandidate {
			return union, nil
		}
		if valid, err := isValid(env, union); valid || err != nil {
			return union, err
		}
	}
	union, err := apply(env, env.Arena().Collection(areas), geos.Geom.UnaryUnion)
	return gather(env.Arena(), union, 2), err
}
