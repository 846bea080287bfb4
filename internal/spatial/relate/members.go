package relate

import (
	"slices"

	"github.com/rhumb-geo/rhumb/geos"
	"github.com/rhumb-geo/rhumb/internal/algo/arrangement"
	"github.com/rhumb-geo/rhumb/internal/algo/planar"
	"github.com/rhumb-geo/rhumb/internal/algo/rtree"
	"github.com/rhumb-geo/rhumb/internal/spatial/prepared"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// Up to this many members, trying each against each is as fast as indexing them. GEOS always does so.
const fewMembers = 32

func hasManyMembers(g types.Geometry) bool {
	if g.Kind() != types.GeometryCollection {
		return false
	}
	leaves := 0
	for range g.Leaves {
		if leaves++; leaves > fewMembers {
			return true
		}
	}
	return false
}

func countPointsAndPaths(g types.Geometry) (n int) {
	for leaf := range g.Leaves {
		n += max(leaf.NumParts(), leaf.NumPaths())
	}
	return n
}

func areIdentical(a, b types.Geometry) bool {
	return a.Kind() == b.Kind() && slices.Equal(a.XY(), b.XY()) && slices.Equal(a.PathEnds(), b.PathEnds()) &&
		slices.Equal(a.PolygonEnds(), b.PolygonEnds()) && slices.EqualFunc(a.Members(), b.Members(), areIdentical)
}

// areEqualByArrangement takes n log n time, where GEOS locates each part among all the others.
func areEqualByArrangement(env *registry.Env, a, b types.Geometry) (equal, decided bool) {
	if geos.CheckOrdinates(a) != nil || geos.CheckOrdinates(b) != nil {
		return false, false
	}
	return arrangement.AreEqual(env.Context(), a, b)
}

// partStarts yields the first vertex of each point, line and polygon of g.
func partStarts(g types.Geometry) func(yield func(planar.Point) bool) {
	return func(yield func(planar.Point) bool) {
		for leaf := range g.Leaves {
			for i := range leaf.NumParts() {
				var xy []float64
				switch leaf.Dimension() {
				case 0:
					xy = leaf.XY()[2*i:]
				case 1:
					xy = leaf.Path(i)
				default:
					if shell, end := leaf.Rings(i); shell < end {
						xy = leaf.Path(shell)
					}
				}
				if len(xy) > 0 && !yield(planar.Point{X: xy[0], Y: xy[1]}) {
					return
				}
			}
		}
	}
}

// FirstStartInside finds the first part of g that starts in or on one of other's polygons.
func FirstStartInside(env *registry.Env, g, other types.Geometry) (planar.Point, bool) {
	var areas []*planar.Prepared
	var boxes []types.Box
	for leaf := range other.Leaves {
		if leaf.NumPolygons() > 0 && leaf.Box().Intersects(g.Box()) {
			areas, boxes = append(areas, prepared.New(leaf)), append(boxes, leaf.Box())
		}
	}
	if len(areas) == 0 {
		return planar.Point{}, false
	}
	tree := rtree.New(env.Context(), boxes, types.AllRows(len(boxes)))
	var near []int32
	for p := range partStarts(g) {
		if env.Context().Err() != nil {
			break
		}
		near = tree.Search(near[:0], types.Box{XMin: p.X, YMin: p.Y, XMax: p.X, YMax: p.Y})
		for _, i := range near {
			if areas[i].Locate(p) != planar.Outside {
				return p, true
			}
		}
	}
	return planar.Point{}, false
}

// startInEither finds a point that a and b share because a part of one starts inside the other.
// Without one, they are as far apart as their outlines.
func startInEither(env *registry.Env, a, b types.Geometry) (planar.Point, bool) {
	if p, ok := FirstStartInside(env, b, a); ok {
		return p, true
	}
	return FirstStartInside(env, a, b)
}

// intersectsByOutlines and the two functions below take geometries of any kind that are not empty.
func intersectsByOutlines(env *registry.Env, a, b types.Geometry) bool {
	_, inside := startInEither(env, a, b)
	return inside || planar.EdgesMeet(env.Context(), prepared.Outline(a), prepared.Outline(b))
}

func distanceByOutlines(env *registry.Env, a, b types.Geometry) float64 {
	if _, inside := startInEither(env, a, b); inside {
		return 0
	}
	return planar.Distance(env.Context(), prepared.Outline(a), prepared.Outline(b))
}

// nearestRuns returns a few vertices of each geometry that are as near each other as any.
func nearestRuns(env *registry.Env, a, b types.Geometry) (ofA, ofB types.Geometry) {
	arena := env.Arena()
	if p, inside := startInEither(env, a, b); inside {
		return arena.Point(p.X, p.Y), arena.Point(p.X, p.Y)
	}
	run := func(xy []float64) types.Geometry {
		if len(xy) == 2 {
			return types.PointAt(xy)
		}
		return arena.LineString(xy)
	}
	aXY, bXY := planar.NearestRuns(env.Context(), prepared.Outline(a), prepared.Outline(b))
	return run(aXY), run(bXY)
}
