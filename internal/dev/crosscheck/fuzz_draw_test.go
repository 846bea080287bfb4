package crosscheck

import (
	"hash/fnv"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

// dice turns a fuzzer's bytes into values. Once they run out it goes on with numbers seeded by them,
// so that a short input gives whole geometries too. A change to what it draws voids testdata/fuzz.
type dice struct {
	script []byte
	random *rand.Rand
	arena  types.Arena
	// An ordinary ordinate is origin + step*n, and one in oddity is not ordinary.
	origin, step float64
	oddity       int
	drawn        []float64 // the vertices so far, to be met again
}

var oddNumbers = []float64{
	math.NaN(), math.Inf(1), math.Inf(-1), math.MaxFloat64, -math.MaxFloat64, math.SmallestNonzeroFloat64,
	math.Copysign(0, -1), 1e-300, 1e-160, -1e-100, 1e-17, 1e-9, 1 << 31, 1 << 53, 1 << 63, 1e30, 1e100, -1e100, 1e160,
	90, -90, 180, -180, 360, 85.05112878, 89.99999999999999, 2e7,
}

func newDice(script []byte) *dice {
	hash := fnv.New64a()
	hash.Write(script)
	d := &dice{script: script, random: rand.New(rand.NewPCG(hash.Sum64(), 0))}
	d.step = pick(d, 1, 1, 0.1, 0.1, 15, 22.5, 1e-7, 1e-15, 1e-99, 1e-160, 1e-320, 1e15, 1e99, 1e307)
	d.origin = pick(d, 0, 0, 0, 0, 0, 0, 1, 84, 176, 1e15)
	d.oddity = pick(d, 0, 0, 100, 30, 6)
	return d
}

// below returns a number under n, which is at most 256.
func (d *dice) below(n int) int {
	if len(d.script) == 0 {
		return d.random.IntN(n)
	}
	next := d.script[0]
	d.script = d.script[1:]
	return int(next) % n
}

func pick[T any](d *dice, among ...T) T { return among[d.below(len(among))] }

func (d *dice) ordinate() float64 {
	ordinary := d.origin + d.step*float64(d.below(9)-4)
	if d.oddity == 0 || d.below(d.oddity) > 0 {
		return ordinary
	}
	return pick(d, pick(d, oddNumbers...), math.Nextafter(ordinary, math.Inf(1)), ordinary+d.step*1e-12, 2*ordinary)
}

// number is for a distance, a tolerance or a lone coordinate.
func (d *dice) number() float64 {
	return pick(d, d.ordinate(), d.step, d.step/3, d.step*1e-9, 0.5, 1000, 1e6, pick(d, oddNumbers...))
}

// integer is seldom a zoom or a level at which a covering is large, since that takes long and tells little.
func (d *dice) integer() int64 {
	if d.below(4) > 0 {
		return int64(d.below(7))
	}
	return pick[int64](d, -1, 23, 24, 30, 31, 64, math.MaxInt32, math.MinInt32, math.MaxInt64, math.MinInt64)
}

func (d *dice) vertices(n int) (xy []float64) {
	for range n {
		if seen := len(d.drawn) / 2; seen > 0 && d.below(5) == 0 {
			xy = append(xy, d.drawn[2*(seen-1-d.below(min(seen, 256))):][:2]...)
		} else {
			xy = append(xy, d.ordinate(), d.ordinate())
		}
		d.drawn = append(d.drawn, xy[len(xy)-2:]...)
	}
	return xy
}

// path returns a few vertices anywhere, a box, or a star with enough of them to be given an index.
func (d *dice) path() (xy []float64) {
	switch d.below(8) {
	case 0:
		c := d.vertices(2)
		return []float64{c[0], c[1], c[0], c[3], c[2], c[3], c[2], c[1]}
	case 1:
		centre, n, dent := d.vertices(1), pick(d, 5, 8, 14, 50), pick(d, 1, 0.9, 0.3, 0)
		if n > 14 {
			dent = max(dent, 0.9) // GEOS takes seconds to buffer so many spikes
		}
		for i := range n {
			sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(n))
			radius := 2 * d.step * [2]float64{1, dent}[i%2]
			xy = append(xy, centre[0]+radius*cos, centre[1]+radius*sin)
		}
		copy(xy[2*d.below(n):], d.vertices(d.below(2)))
		return xy
	default:
		return d.vertices(pick(d, 3, 3, 3, 2, 2, 4, 4, 5, 9, 1, 0))
	}
}

// geometry returns one that a reader has let through, since no other can reach a function.
func (d *dice) geometry() types.Geometry {
	raw := d.unchecked(0)
	var g types.Geometry
	var err error
	switch d.below(4) {
	case 0:
		g, err = serde.ReadPresto(&d.arena, serde.AppendPresto(nil, raw))
	case 1:
		g, err = serde.ReadWKB(&d.arena, serde.AppendExactWKB(nil, raw))
	default:
		g, err = new(serde.Decoder).ReadWKB(&d.arena, serde.AppendExactWKB(nil, raw))
	}
	if err != nil || d.below(16) == 0 {
		return d.arena.Envelope(raw.Box())
	}
	return g
}

func (d *dice) unchecked(depth int) types.Geometry {
	kind, parts := types.Kind(d.below(int(types.GeometryCollection)+1-depth/2)), 1
	if kind%2 == 1 || kind == types.GeometryCollection {
		parts = pick(d, 2, 2, 3, 1, 5, 0)
	}
	var xy []float64
	var pathEnds, polygonEnds []int32
	switch kind {
	case types.Point:
		return types.PointAt(d.vertices(1))
	case types.MultiPoint:
		return d.arena.MultiPoint(d.path())
	case types.GeometryCollection:
		members := make([]types.Geometry, parts)
		for i := range members {
			members[i] = d.unchecked(depth + 1)
		}
		return d.arena.Collection(members)
	case types.LineString:
		return d.arena.LineString(d.path())
	case types.MultiLineString:
		for range parts {
			xy = append(xy, d.path()...)
			pathEnds = append(pathEnds, int32(len(xy)/2))
		}
		return d.arena.MultiLineString(xy, pathEnds)
	default:
	}
	for range parts {
		for range pick(d, 1, 1, 1, 2, 3) {
			ring := d.path()
			xy = slices.Concat(xy, ring, ring[:min(2, len(ring))])
			pathEnds = append(pathEnds, int32(len(xy)/2))
		}
		polygonEnds = append(polygonEnds, int32(len(pathEnds)))
	}
	if kind == types.Polygon {
		return d.arena.Polygon(xy, pathEnds)
	}
	return d.arena.MultiPolygon(xy, pathEnds, polygonEnds)
}

func several[T any](n int, draw func() T) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = draw()
	}
	return values
}
