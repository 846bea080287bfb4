package checked

import (
	"slices"

	"github.com/rhumb-geo/rhumb/internal/algo/planar"
	"github.com/rhumb-geo/rhumb/internal/algo/rtree"
	"github.com/rhumb-geo/rhumb/internal/rows/tuning"
	"github.com/rhumb-geo/rhumb/internal/spatial/prepared"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// region is a geometry of any kind, ready to be probed.
type region struct {
	types.Geometry
	// whole is the geometry prepared or, for a collection, nil until edges needs its outline.
	whole   *planar.Prepared
	scratch planar.Prepared
	// areas and their index are a collection's.
	areas []*planar.Prepared
	index *rtree.Tree
	found []int32
}

func (r *region) reset(env *registry.Env, g types.Geometry) {
	r.Geometry, r.whole, r.areas, r.index = g, nil, nil, nil
	if g.Kind() != types.GeometryCollection {
		r.whole = prepared.SharedOr(&r.scratch, g, tuning.Reuse(g))
		return
	}
	var boxes []types.Box
	for leaf := range g.Leaves {
		if leaf.Dimension() == 2 && !leaf.IsEmpty() {
			r.areas, boxes = append(r.areas, prepared.New(leaf)), append(boxes, leaf.Box())
		}
	}
	r.index = rtree.New(env.Context(), boxes, types.AllRows(len(boxes)))
}

func (r *region) edges() *planar.Prepared {
	if r.whole == nil {
		r.whole = prepared.Outline(r.Geometry)
	}
	return r.whole
}

// encloses reports whether p lies in or on one of the polygons.
func (r *region) encloses(p planar.Point) bool {
	if r.index == nil {
		return r.NumPolygons() > 0 && r.whole.Locate(p) != planar.Outside
	}
	r.found = r.index.Search(r.found[:0], p.Box())
	return slices.ContainsFunc(r.found, func(i int32) bool { return r.areas[i].Locate(p) != planar.Outside })
}

// clearance returns the distance from p to the nearest point, line or ring. It may be 0 inside a polygon.
func (r *region) clearance(p planar.Point) float64 {
	if r.index == nil && r.NumVertices() <= planar.FewVertices {
		return planar.DistanceToFew(p, r.XY(), r.PathEnds(), false, r.Box())
	}
	return r.edges().DistanceTo(p)
}

// reaches reports whether any of its points is at most a distance from p.
func (r *region) reaches(p planar.Point, distance float64) bool {
	return r.encloses(p) || r.edges().HasEdgeWithin(p, distance)
}

// paths yields the dimension and the vertices of each point, line and ring of g that has any.
func paths(g types.Geometry) func(yield func(dimension int, path []planar.Point) bool) {
	return func(yield func(int, []planar.Point) bool) {
		for leaf := range g.Leaves {
			for i := 0; leaf.Dimension() == 0 && i < leaf.NumVertices(); i++ {
				if !yield(0, planar.Points(leaf.XY())[i:i+1]) {
					return
				}
			}
			for i := range leaf.NumPaths() {
				if path := planar.Points(leaf.Path(i)); len(path) > 0 && !yield(leaf.Dimension(), path) {
					return
				}
			}
		}
	}
}

// edgeAt returns the edge that ends at a vertex of a path, or the path's only point.
func edgeAt(path []planar.Point, i int) planar.Segment {
	return planar.Segment{From: path[max(i-1, 0)], To: path[i]}
}
