package overlay

import (
	"slices"

	"github.com/rhumb-geo/rhumb/geos"
	"github.com/rhumb-geo/rhumb/internal/algo/planar"
	"github.com/rhumb-geo/rhumb/internal/algo/rtree"
	"github.com/rhumb-geo/rhumb/internal/algo/tracer"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// dissolve returns the union of the geometries, the first few of which are known to be valid.
func dissolve(env *registry.Env, geometries []types.Geometry, known int) (types.Geometry, error) {
	arena := env.Arena()
	var areas, others []types.Geometry
	for i, g := range geometries {
		err := env.Context().Err()
		g = arena.Oriented(g)
		if err == nil && i >= known {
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
	if err := geos.CheckOrdinates(all); err != nil {
		return types.Geometry{}, err
	}
	points, lines := uncovered(env, gather(arena, all, 0), slices.Concat(areas, others)), gather(arena, all, 1)
	union, err := apply(env, geos.UnaryUnion, arena.Collection(append(others[:0], points, lines, area)))
	if err != nil {
		return types.Geometry{}, err
	}
	return regrouped(env, union)
}

// uncovered returns the points that lie on none of the lines and areas among leaves. It has to look before
// those are cut at rounded crossings, which moves their edges off such points.
func uncovered(env *registry.Env, points types.Geometry, leaves []types.Geometry) types.Geometry {
	xy := points.XY()
	if len(xy) == 0 {
		return points
	}
	boxes, covered := make([]types.Box, len(xy)/2), make([]bool, len(xy)/2)
	for i := range boxes {
		boxes[i] = types.BoxOf(xy[2*i : 2*i+2])
	}
	tree := rtree.New(env.Context(), boxes, types.AllRows(len(boxes)))
	var cover, point planar.Prepared
	var near []int32
	for _, leaf := range leaves {
		if leaf.Dimension() == 0 || env.Context().Err() != nil {
			continue
		}
		cover.Reset(leaf.XY(), leaf.PathEnds(), isArea(leaf), leaf.Box())
		near = tree.Search(near[:0], leaf.Box())
		for _, i := range near {
			point.Reset(xy[2*i:2*i+2], nil, false, boxes[i])
			covered[i] = covered[i] || planar.Intersects(env.Context(), &cover, &point)
		}
	}
	left := env.Arena().Floats(len(xy))[:0]
	for i := range covered {
		if !covered[i] {
			left = append(left, xy[2*i:2*i+2]...)
		}
	}
	return env.Arena().MultiPoint(left)
}

// dissolveAreas returns the union of valid, oriented areas.
func dissolveAreas(env *registry.Env, areas []types.Geometry) (types.Geometry, error) {
	if len(areas) == 0 {
		return types.Empty(types.MultiPolygon), nil
	}
	plain := make([]tracer.Area, len(areas))
	for i, g := range areas {
		plain[i] = areaOf(g)
	}
	if area, isCandidate, ok := tracerOf(env).Dissolve(plain); ok {
		union := geometryOf(env.Arena(), area)
		if !isCandidate {
			return union, nil
		}
		if valid, err := IsValid(env, union); valid || err != nil {
			return union, err
		}
	}
	union, err := apply(env, geos.UnaryUnion, env.Arena().Collection(areas))
	return gather(env.Arena(), union, 2), err
}
