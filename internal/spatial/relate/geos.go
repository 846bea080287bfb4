package relate

import (
	"cmp"
	"strings"

	"github.com/rhumb-geo/rhumb/geos"
	"github.com/rhumb-geo/rhumb/internal/spatial/geosenv"
	"github.com/rhumb-geo/rhumb/internal/spatial/prepared"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

const (
	// With fewer vertices, GEOS is no faster for having prepared a geometry.
	leastPreparedVertices = 48
	// Up to this many pairs of vertices, nearest points come from trying them all in order, which
	// breaks ties as Presto does. At some nanoseconds each, they take a small part of a second.
	mostPairsTried = 1 << 22
)

// inGEOS calls f with the operands in GEOS, the one that gains most from it prepared and first.
// swapped says that b came first.
func inGEOS[T any](p pair, f func(first, second geos.Geom, swapped bool) (T, error)) (result T, err error) {
	scope, err := geosenv.Open(p.env)
	if err != nil {
		return result, err
	}
	defer scope.Close()
	aVertices, bVertices := p.a.NumVertices(), p.b.NumVertices()
	prepare := max(aVertices, bVertices) >= leastPreparedVertices
	swapped := prepare && bVertices > aVertices
	if aCost, bCost := unpreparedCost(p.a, p.b), unpreparedCost(p.b, p.a); aCost != bCost {
		prepare, swapped = true, bCost > aCost
	}
	if swapped {
		p.a, p.aMemo, p.b = p.b, p.bMemo, p.a
	}
	if !prepare {
		p.aMemo = nil
	}
	first, err := scope.Prepared(p.a, p.aMemo)
	if err == nil && prepare {
		err = first.Prepare()
	}
	if err != nil {
		return result, err
	}
	second, err := scope.Import(p.b)
	if err != nil {
		return result, err
	}
	return f(first, second, swapped)
}

// unpreparedCost counts the edges that GEOS tries if it has no index of an area in which it has to
// locate each of very many parts, and is 0 for other operands.
func unpreparedCost(area, other types.Geometry) int {
	parts := countPointsAndPaths(other)
	if parts <= fewMembers || area.Dimension() < 2 {
		return 0
	}
	return parts * area.NumVertices()
}

// containmentPatterns are right for geometries that are not empty.
var containmentPatterns = [geos.Equals + 1]string{geos.Contains: "T*****FF*", geos.Covers: "******FF*"}

func (p pair) holdsInGEOS(predicate geos.Predicate) (bool, error) {
	// A geometry and its copy, which every self-join has, are GEOS's worst case: each edge and part meets another.
	if p.a.NumVertices() > fewMembers && areIdentical(p.a, p.b) {
		return predicate != geos.Touches && predicate != geos.Crosses && predicate != geos.Overlaps, nil
	}
	return inGEOS(p, func(first, second geos.Geom, swapped bool) (bool, error) {
		if swapped {
			predicate = predicate.Converse()
		}
		// For these two, GEOS puts its indexes aside when the other geometry is a collection.
		if pattern := containmentPatterns[predicate]; pattern != "" && (hasManyMembers(p.a) || hasManyMembers(p.b)) {
			return first.RelatePattern(second, pattern)
		}
		return first.Holds(predicate, second)
	})
}

// Matches reports whether the DE-9IM matrix of a and b fits a pattern of nine of T, F, *, 0, 1 and 2.
func Matches(env *registry.Env, a, b types.Geometry, pattern string) (bool, error) {
	const boundaryOfAOutsideB, boundaryOfBOutsideA = 5, 7
	pattern, fitsA := settleFarEnds(pattern, boundaryOfAOutsideB, a, b.Box())
	pattern, fitsB := settleFarEnds(pattern, boundaryOfBOutsideA, b, a.Box())
	fits, err := inGEOS(newPair(env, a, b), func(first, second geos.Geom, swapped bool) (bool, error) {
		if swapped {
			pattern = transpose(pattern)
		}
		return first.RelatePattern(second, pattern)
	})
	return fits && fitsA && fitsB, err
}

// settleFarEnds decides a pattern's cell if lines has a boundary point outside the other geometry's box,
// and returns what is left of the pattern. GEOS 3.14 can miss such a point: once it has seen any end
// outside, even one where two lines meet, it passes over the lines that lie clear of the box.
func settleFarEnds(pattern string, cell int, lines types.Geometry, other types.Box) (rest string, fits bool) {
	if lines.Kind() != types.MultiLineString || len(pattern) != 9 || !strings.ContainsAny(pattern[cell:cell+1], "TF012") {
		return pattern, true
	}
	isBoundary := map[[2]float64]bool{} // an odd number of lines end there
	for i := range lines.NumPaths() {
		if xy := lines.Path(i); len(xy) > 0 {
			for _, end := range [][2]float64{[2]float64(xy), [2]float64(xy[len(xy)-2:])} {
				isBoundary[end] = !isBoundary[end]
			}
		}
	}
	for end, odd := range isBoundary {
		if odd && !other.ContainsPoint(end[0], end[1]) {
			return pattern[:cell] + "*" + pattern[cell+1:], pattern[cell] == 'T' || pattern[cell] == '0'
		}
	}
	return pattern, true
}

func transpose(pattern string) string {
	if len(pattern) != 9 {
		return pattern
	}
	m := pattern
	return string([]byte{m[0], m[3], m[6], m[1], m[4], m[7], m[2], m[5], m[8]})
}

// NearestPoints returns x and y of a point of a, and then of a point of b, that are as near as any.
// Neither geometry is empty.
func NearestPoints(env *registry.Env, a, b types.Geometry) (xy [4]float64, err error) {
	a, b = prepared.Oriented(env.Arena(), a), prepared.Oriented(env.Arena(), b)
	if a.NumVertices()*b.NumVertices() > mostPairsTried {
		if err := cmp.Or(geos.CheckOrdinates(a), geos.CheckOrdinates(b)); err != nil {
			return xy, err
		}
		a, b = nearestRuns(env, a, b)
	}
	scope, err := geosenv.Open(env)
	if err != nil {
		return xy, err
	}
	defer scope.Close()
	first, err := scope.Import(a)
	if err != nil {
		return xy, err
	}
	second, err := scope.Import(b)
	if err != nil {
		return xy, err
	}
	return first.NearestPoints(second)
}
