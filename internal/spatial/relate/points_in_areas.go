package relate

import (
	"slices"
	"sync"
	"sync/atomic"

	"github.com/rhumb-geo/rhumb/geos"
	"github.com/rhumb-geo/rhumb/internal/algo/planar"
	"github.com/rhumb-geo/rhumb/internal/base/branchless"
	"github.com/rhumb-geo/rhumb/internal/base/derived"
	"github.com/rhumb-geo/rhumb/internal/rows/tuning"
	"github.com/rhumb-geo/rhumb/internal/spatial/prepared"
	"github.com/rhumb-geo/rhumb/types"
)

// pointsInAreas decides a predicate for the rows that pair a point with an area.
type pointsInAreas struct {
	// holds is the answer by which argument is the area, and where the point lies.
	holds       [2][3]bool
	scratch     planar.Prepared
	others      []int32
	*probeBatch // only during decide
}

// probeBatch is lent by a pool, since it is too large for each call in a long statement to keep one.
type probeBatch struct {
	locator planar.Locator
	probes  int
	// rows has the row of each probe, and areaArguments which argument its area is.
	rows          [planar.ProbesAtOnce]int32
	areaArguments [planar.ProbesAtOnce]uint8
	unknown       [planar.ProbesAtOnce]int32
}

var probeBatches = sync.Pool{New: func() any { return new(probeBatch) }}

// knownAreas has, by position in a column, the shared prepared geometry of each area that has one yet.
// It spares a join the three cache misses that lead there from the geometry.
type knownAreas []atomic.Pointer[planar.Prepared]

// knownAreasOf returns those of an argument that has a memo and, by its first row, areas. It may be nil.
func knownAreasOf(args []*types.Column, rows []int32) (known knownAreas, argument uint8) {
	for argument, areas := range args[:2] {
		if memo := tuning.MemoOf(areas); memo != nil && len(rows) > 0 && isArea(types.At[types.Geometry](areas, rows[0])) {
			return *derived.Value(memo, areas, func(areas *types.Column) *knownAreas {
				return new(make(knownAreas, len(types.Values[types.Geometry](areas))))
			}), uint8(argument)
		}
	}
	return nil, 0
}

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
	results := types.Values[bool](out)
	s.others, s.probeBatch = s.others[:0], probeBatches.Get().(*probeBatch)
	defer func() {
		probeBatches.Put(s.probeBatch)
		s.probeBatch = nil
	}()
	for argument, areas := range args[:2] {
		if areas.IsConstant() && len(rows) > 1 && isArea(types.At[types.Geometry](areas, 0)) {
			s.decideInOne(types.At[types.Geometry](areas, 0), args[1-argument], rows, results, s.holds[argument])
			return s.others
		}
	}
	known, knownArgument := knownAreasOf(args, rows)
	for rows := range slices.Chunk(rows, planar.ProbesAtOnce) {
		s.probes = 0
		if known != nil {
			rows = s.addKnown(known, knownArgument, args, rows)
		}
		s.addAny(known, knownArgument, args, rows, results)
		for i, location := range s.locator.Locate(s.probes) {
			results[s.rows[i]] = s.holds[s.areaArguments[i]][location]
		}
	}
	return s.others
}

// addKnown starts the probes with the rows that pair a point with a known area, and returns the rest.
func (s *pointsInAreas) addKnown(known knownAreas, areaArgument uint8, args []*types.Column, rows []int32) []int32 {
	areaAt, pointAt := args[areaArgument].Positions(), args[1-areaArgument].Positions()
	points := types.Values[types.Geometry](args[1-areaArgument])
	n := 0
	for i, row := range rows {
		shared := known[areaAt[row]].Load()
		if x, y, ok := points[pointAt[row]].PointXY(); ok && shared != nil {
			s.locator.Areas[n], s.locator.Points[n], s.rows[n] = shared, planar.Point{X: x, Y: y}, row
			n++
		} else {
			s.unknown[i-n] = row
		}
	}
	for i := range s.areaArguments[:n] {
		s.areaArguments[i] = areaArgument
	}
	s.probes = n
	return s.unknown[:len(rows)-n]
}

// addAny makes each row a probe, or decides it at once, or leaves it to the others.
func (s *pointsInAreas) addAny(known knownAreas, knownArgument uint8, args []*types.Column, rows []int32, results []bool) {
	a, aAt := types.Values[types.Geometry](args[0]), args[0].Positions()
	b, bAt := types.Values[types.Geometry](args[1]), args[1].Positions()
	for _, row := range rows {
		area, point, areaArgument, position := a[aAt[row]], b[bAt[row]], uint8(0), aAt[row]
		if area.Kind() == types.Point {
			area, point, areaArgument, position = point, area, 1, bAt[row]
		}
		x, y, ok := point.PointXY()
		if !ok || !isArea(area) {
			s.others = append(s.others, row)
		} else if !area.Box().ContainsPoint(x, y) {
			results[row] = s.holds[areaArgument][planar.Outside]
		} else if indexed := prepared.SharedOr(&s.scratch, area, tuning.Reuse(area)); indexed == &s.scratch {
			// The next row would overwrite it, so it cannot wait for the others.
			results[row] = s.holds[areaArgument][indexed.Locate(planar.Point{X: x, Y: y})]
		} else {
			n := s.probes
			if known != nil && areaArgument == knownArgument {
				known[position].Store(indexed)
			}
			s.locator.Areas[n], s.locator.Points[n] = indexed, planar.Point{X: x, Y: y}
			s.rows[n], s.areaArguments[n], s.probes = row, areaArgument, n+1
		}
	}
}

// decideInOne is for a constant area, whose index stays in the cache.
func (s *pointsInAreas) decideInOne(area types.Geometry, points *types.Column, rows []int32, results []bool, holds [3]bool) {
	indexed, box := prepared.SharedOr(&s.scratch, area, tuning.Reuse(area)), area.Box()
	values, at := types.Values[types.Geometry](points), points.Positions()
	for rows := range slices.Chunk(rows, planar.ProbesAtOnce) {
		// Which points are in the box would seldom be predicted, so they are gathered without a branch.
		n := uint32(0)
		for _, row := range rows {
			x, y, ok := values[at[row]].PointXY()
			if !ok {
				s.others = append(s.others, row)
				continue
			}
			results[row], s.rows[n%planar.ProbesAtOnce] = holds[planar.Outside], row
			n += branchless.Bit(box.ContainsPoint(x, y))
		}
		for i, row := range s.rows[:n] {
			s.locator.Areas[i], s.locator.Points[i] = indexed, pointOf(values[at[row]])
		}
		for i, location := range s.locator.Locate(int(n)) {
			results[s.rows[i]] = holds[location]
		}
	}
}

// isArea reports whether g has polygons, from the view alone.
func isArea(g types.Geometry) bool {
	return (g.Kind() == types.Polygon || g.Kind() == types.MultiPolygon) && len(g.XY()) > 0
}
