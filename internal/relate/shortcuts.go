package relate

import (
	"slices"

	"github.com/rhumb-geo/rhumb/geos"
	"github.com/rhumb-geo/rhumb/internal/figures"
	"github.com/rhumb-geo/rhumb/internal/planar"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// probesAtOnce keeps what a step has read in the nearest caches until the next needs it.
const probesAtOnce = 256

// pointsInAreas decides a predicate for the rows that pair a point with an area.
type pointsInAreas struct {
	// holds is the answer by which argument is the area, and where the point lies.
	holds   [2][3]bool
	locator planar.Locator
	scratch planar.Figure
	probes  []planar.Probe
	pending []pendingRow
	others  []int32
}

type pendingRow struct{ row, areaArgument int32 }

func newPointsInAreas(predicate geos.Predicate) *pointsInAreas {
	s, negated := new(pointsInAreas), predicate == geos.Disjoint
	if negated {
		predicate = geos.Intersects
	}
	for location := range planar.OnBoundary + 1 {
		s.holds[0][location] = holdsForPoint(predicate, location) != negated
		s.holds[1][location] = holdsForPoint(predicate.Converse(), location) != negated
	}
	return s
}

func (s *pointsInAreas) decide(args []*types.Column, rows []int32, out *types.Column) []int32 {
	a, aAt := types.Values[types.Geometry](args[0]), args[0].Positions()
	b, bAt := types.Values[types.Geometry](args[1]), args[1].Positions()
	results := types.Values[bool](out)
	s.others = s.others[:0]
	for argument, areas := range args[:2] {
		if areas.IsConstant() && len(rows) > 1 && isArea(types.At[types.Geometry](areas, 0)) {
			s.decideInOne(types.At[types.Geometry](areas, 0), args[1-argument], rows, results, s.holds[argument])
			return s.others
		}
	}
	for rows := range slices.Chunk(rows, probesAtOnce) {
		probes, pending := s.probes[:0], s.pending[:0]
		for _, row := range rows {
			area, point, areaArgument := a[aAt[row]], b[bAt[row]], int32(0)
			if area.Kind() == types.Point {
				area, point, areaArgument = point, area, 1
			}
			if !isPoint(point) || !isArea(area) {
				s.others = append(s.others, row)
				continue
			}
			p := pointOf(point)
			if !area.Box().ContainsPoint(p.X, p.Y) {
				results[row] = s.holds[areaArgument][planar.Outside]
			} else if memo := area.Reuse(); memo != nil {
				probes = append(probes, planar.Probe{Area: types.Derived(memo, area, figures.New), Point: p})
				pending = append(pending, pendingRow{row, areaArgument})
			} else {
				s.scratch.Reset(area.XY(), area.PathEnds(), true, area.Box())
				results[row] = s.holds[areaArgument][s.scratch.Locate(p)]
			}
		}
		s.locator.Locate(probes)
		for i, p := range pending {
			results[p.row] = s.holds[p.areaArgument][probes[i].Location]
		}
		s.probes, s.pending = probes, pending
	}
	return s.others
}

// decideInOne is for a constant area, whose index stays in the cache.
func (s *pointsInAreas) decideInOne(area types.Geometry, points *types.Column, rows []int32, results []bool, holds [3]bool) {
	figure, box := &s.scratch, area.Box()
	if memo := area.Reuse(); memo != nil {
		figure = types.Derived(memo, area, figures.New)
	} else {
		figure.Reset(area.XY(), area.PathEnds(), true, box)
	}
	values, at := types.Values[types.Geometry](points), points.Positions()
	for _, row := range rows {
		if point := values[at[row]]; !isPoint(point) {
			s.others = append(s.others, row)
		} else if p := pointOf(point); box.ContainsPoint(p.X, p.Y) {
			results[row] = holds[figure.Locate(p)]
		} else {
			results[row] = holds[planar.Outside]
		}
	}
}

// isArea reports whether g has polygons, from the view alone.
func isArea(g types.Geometry) bool {
	return (g.Kind() == types.Polygon || g.Kind() == types.MultiPolygon) && len(g.XY()) > 0
}

func isPoint(g types.Geometry) bool { return g.Kind() == types.Point && len(g.XY()) > 0 }

// PointDistances returns a shortcut of the distance, for the rows that pair two points.
func PointDistances() registry.Shortcut {
	var others []int32
	return func(args []*types.Column, rows []int32, out *types.Column) []int32 {
		a, aAt := types.Values[types.Geometry](args[0]), args[0].Positions()
		b, bAt := types.Values[types.Geometry](args[1]), args[1].Positions()
		results := types.Values[float64](out)
		others = others[:0]
		for _, row := range rows {
			if from, to := a[aAt[row]], b[bAt[row]]; isPoint(from) && isPoint(to) {
				results[row] = planar.PointDistance(pointOf(from), pointOf(to))
			} else {
				others = append(others, row)
			}
		}
		return others
	}
}
