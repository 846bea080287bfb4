package overlay

import (
	"slices"

	"github.com/rhumb-geo/rhumb/geos"
	"github.com/rhumb-geo/rhumb/internal/algo/planar"
	"github.com/rhumb-geo/rhumb/internal/algo/rtree"
	"github.com/rhumb-geo/rhumb/internal/spatial/checked"
	"github.com/rhumb-geo/rhumb/internal/spatial/prepared"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// dissolve returns the union of the geometries, the first few of which are known to be valid.
func dissolve(env *registry.Env, geometries []types.Geometry, known int) (types.Geometry, error) {
	arena := env.Arena()
	var areas, others []types.Geometry
	for i, g := range geometries {
		err := env.Context().Err()
		g = prepared.Oriented(arena, g)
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
	all := arena.Collection(others)
	if err := geos.CheckOrdinates(all); err != nil {
		return types.Geometry{}, err
	}
	points, lines := gather(arena, all, 0), gather(arena, all, 1)
	loose := uncovered(env, points, slices.Concat(areas, others))
	// A few areas are best cut together with the lines, which rounding would otherwise move them off.
	if len(others) == 0 || len(areas) > fewAreas {
		area, err := dissolveAreas(env, areas)
		if err != nil || len(others) == 0 {
			return area, err
		}
		areas = []types.Geometry{area}
	}
	whole := unionOf(env, arena, slices.Concat(areas, []types.Geometry{lines, points}))
	if loose.NumVertices() == points.NumVertices() {
		return whole.solve()
	}
	// A point that an edge covers would add a vertex to it. But one that a hairline covers may outlast it.
	return checked.First(env,
		checked.Way{Make: unionOf(env, arena, append(areas, lines, loose)).solve, Check: whole.checkThoroughly},
		checked.Way{Make: whole.solve})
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
