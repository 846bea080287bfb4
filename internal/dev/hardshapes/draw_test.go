package hardshapes

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rhumb-geo/rhumb/geos"
	"github.com/rhumb-geo/rhumb/types"
)

type point struct{ x, y float64 }

func (p point) plus(q point) point        { return point{p.x + q.x, p.y + q.y} }
func (p point) minus(q point) point       { return point{p.x - q.x, p.y - q.y} }
func (p point) times(k float64) point     { return point{p.x * k, p.y * k} }
func (p point) dot(q point) float64       { return p.x*q.x + p.y*q.y }
func (p point) cross(q point) float64     { return p.x*q.y - p.y*q.x }
func (p point) length() float64           { return math.Sqrt(p.dot(p)) }
func between(p, q point, t float64) point { return p.plus(q.minus(p).times(t)) }

func heading(angle float64) point {
	sin, cos := math.Sincos(angle)
	return point{cos, sin}
}

// drawer draws the shapes of one case, on a lattice that doubles seldom hold exactly and often far from the origin.
type drawer struct {
	*rand.Rand
	t       *testing.T
	engine  *geos.Context
	arena   *types.Arena
	origin  point
	step    point // along the lattice's first axis
	decimal bool  // whether ordinates are rounded to six decimals, as if typed
	side    int
}

func pick[T any](d *drawer, choices ...T) T { return choices[d.IntN(len(choices))] }

func newDrawer(t *testing.T, engine *geos.Context, random *rand.Rand) drawer {
	d := drawer{Rand: random, t: t, engine: engine, arena: new(types.Arena)}
	d.origin = pick(&d, point{}, point{}, point{-3, -2}, point{8, 47}, point{145, 2670}, point{5e5, 54e5}, point{5e5, 9e6}, point{-2e7, 1e7})
	d.step = pick(&d, point{1, 0}, point{1, 0}, point{1, 0}, heading(math.Pi/4), d.direction()).times(pick(&d, 1, 0.1, 0.1, 1.1, 0.03, 72))
	d.decimal, d.side = d.oneIn(2), pick(&d, 4, 8, 20)
	return d
}

func (d *drawer) oneIn(n int) bool { return d.IntN(n) == 0 }

func (d *drawer) direction() point { return heading(2 * math.Pi * d.Float64()) }

// magnitude draws a number between two powers of ten, with each power as likely.
func (d *drawer) magnitude(low, high float64) float64 {
	return math.Pow(10, low+(high-low)*d.Float64())
}

func (d *drawer) place(p point) point {
	p = d.origin.plus(d.step.times(p.x)).plus(point{-d.step.y, d.step.x}.times(p.y))
	if d.decimal {
		return point{math.Round(p.x*1e6) / 1e6, math.Round(p.y*1e6) / 1e6}
	}
	return p
}

func (d *drawer) latticePoint() point {
	return d.place(point{float64(d.IntN(d.side + 1)), float64(d.IntN(d.side + 1))})
}

// along returns a point that only rounding keeps off the edge.
func (d *drawer) along(p, q point) point {
	return between(p, q, pick(d, 0.5, float64(1+d.IntN(9))/10, 1.0/3, d.Float64()))
}

// nudged moves a point by a few steps of a double, or by a few thousand.
func (d *drawer) nudged(p point) point {
	reach := max(math.Abs(p.x), math.Abs(p.y), d.step.length()) * 0x1p-52 * pick(d, 1, 1, 3, d.magnitude(0, 5))
	return p.plus(point{float64(d.IntN(3) - 1), float64(d.IntN(3) - 1)}.times(reach))
}

func several[T any](n int, draw func() T) []T {
	all := make([]T, n)
	for i := range all {
		all[i] = draw()
	}
	return all
}

func flat(points []point) (xy []float64) {
	for _, p := range points {
		xy = append(xy, p.x, p.y)
	}
	return xy
}

func pointsOf(xy []float64) (points []point) {
	for ; len(xy) > 0; xy = xy[2:] {
		points = append(points, point{xy[0], xy[1]})
	}
	return points
}

func (d *drawer) line(points []point) types.Geometry { return d.arena.LineString(flat(points)) }

// polygon closes the rings, and winds each either way.
func (d *drawer) polygon(rings ...[]point) types.Geometry {
	var xy []float64
	var ends []int32
	for _, ring := range rings {
		ring = append(slices.Clone(ring), ring[0])
		if d.oneIn(2) {
			slices.Reverse(ring)
		}
		xy = append(xy, flat(ring)...)
		ends = append(ends, int32(len(xy)/2))
	}
	return d.arena.Polygon(xy, ends)
}

// passes asks GEOS whether g is valid or simple, which it decides with 106 bits.
func (d *drawer) passes(g types.Geometry, test func(geos.Geom) (bool, geos.Flaw, error)) bool {
	geom, err := d.engine.Import(g)
	require.NoError(d.t, err)
	defer geom.Free()
	passes, _, err := test(geom)
	require.NoError(d.t, err)
	return passes
}

func (d *drawer) valid(draw func() types.Geometry) types.Geometry {
	for {
		// GEOS can miss that a vertex is exactly on an edge, in one of the two windings.
		if g := draw(); d.passes(g, geos.Geom.IsValid) && d.passes(d.arena.Oriented(g), geos.Geom.IsValid) {
			return g
		}
	}
}

// star joins lattice points in order of their angle around their mean.
func (d *drawer) star() []point {
	ring := several(3+d.IntN(pick(d, 2, 6, 20)), d.latticePoint)
	var mean point
	for _, p := range ring {
		mean = mean.plus(p.times(1 / float64(len(ring))))
	}
	angle := func(p point) float64 { return math.Atan2(p.y-mean.y, p.x-mean.x) }
	slices.SortFunc(ring, func(p, q point) int { return cmp.Compare(angle(p), angle(q)) })
	return ring
}

func (d *drawer) sliver(p, q point) []point {
	return []point{p, q, pick(d, d.along(p, q), d.nudged(d.along(p, q)))}
}

func (d *drawer) rectangle(low, high float64) []point {
	return []point{d.place(point{low, low}), d.place(point{high, low}), d.place(point{high, high}), d.place(point{low, high})}
}

// real returns a shape from one of the optional files, now and then.
func (d *drawer) real(names ...string) (types.Geometry, bool) {
	name, wanted := pick(d, names...), d.oneIn(12)
	if shapes := realShapesOf(d.t, name); wanted && len(shapes) > 0 {
		return pick(d, shapes...), true
	}
	return types.Geometry{}, false
}

// area draws a valid polygon: plain, a sliver, or with holes that are hairlines or touch the shell.
func (d *drawer) area() types.Geometry {
	if g, ok := d.real("provinces", "urban_areas"); ok && d.passes(g, geos.Geom.IsValid) {
		return g
	}
	kind := d.IntN(8)
	return d.valid(func() types.Geometry {
		switch shell := d.star(); kind {
		case 0:
			return d.polygon(d.sliver(d.latticePoint(), d.latticePoint()))
		case 1, 2:
			return d.polygon(d.rectangle(-1, float64(d.side+1)), d.sliver(d.latticePoint(), d.latticePoint()))
		case 3:
			touch := pick(d, shell[0], d.along(shell[0], shell[1]))
			return d.polygon(shell, []point{touch, between(touch, d.latticePoint(), 0.2), between(touch, d.latticePoint(), 0.2)})
		case 4:
			return d.polygon(d.rectangle(0, float64(d.side)), shell)
		default:
			return d.polygon(shell)
		}
	})
}

// pathOf returns one of g's lines or rings, without a closing vertex.
func (d *drawer) pathOf(g types.Geometry) []point {
	path := pointsOf(g.Path(d.IntN(g.NumPaths())))
	return path[:len(path)-g.Dimension()+1]
}

// roughened returns nearly the same path: with points inserted along its edges, vertices repeated or nudged.
func (d *drawer) roughened(path []point) (rough []point) {
	inserts, nudges := pick(d, 1, 2, 4), pick(d, 2, 5, 1000)
	for i, p := range path {
		rough = append(rough, p)
		for next := path[(i+1)%len(path)]; d.oneIn(inserts+1) || d.oneIn(20); rough = append(rough, p) {
			p = pick(d, d.along(p, next), d.along(p, next), d.along(p, next), p)
		}
	}
	for i := range rough {
		if d.oneIn(nudges) {
			rough[i] = d.nudged(rough[i])
		}
	}
	return rough
}

// stretch returns two or more consecutive vertices of a path.
func (d *drawer) stretch(path []point) []point {
	start := d.IntN(len(path))
	return slices.Concat(path, path)[start : start+2+d.IntN(len(path)-1)]
}

// areaNear draws a valid polygon that shares or nearly shares a border with g, or now and then any other.
func (d *drawer) areaNear(g types.Geometry) types.Geometry {
	return d.valid(func() types.Geometry {
		path := d.pathOf(g)
		switch d.IntN(6) {
		case 0:
			return d.area()
		case 1:
			if len(path) > 2 {
				return d.polygon(d.roughened(path))
			}
		case 2:
			return d.polygon(append(d.stretch(d.roughened(path)), d.around(g)))
		case 3:
			return d.polygon(d.sliver(path[d.IntN(len(path))], pick(d, d.around(g), path[0])))
		}
		border := d.stretch(path)
		return d.polygon([]point{pick(d, border[0], d.nudged(border[0]), d.along(border[0], border[1])),
			pick(d, border[1], d.nudged(border[1]), between(border[0], border[1], 1.7)), d.around(g)})
	})
}

// around draws a point in or near g's box.
func (d *drawer) around(g types.Geometry) point {
	box := g.Box().Expand(g.Box().HalfPerimeter() / 8)
	if p := d.latticePoint(); box.ContainsPoint(p.x, p.y) && d.oneIn(2) {
		return p
	}
	return point{box.XMin + d.Float64()*(box.XMax-box.XMin), box.YMin + d.Float64()*(box.YMax-box.YMin)}
}

// lineNear draws a line that runs along g's outline, or across it.
func (d *drawer) lineNear(g types.Geometry) types.Geometry {
	return d.valid(func() types.Geometry {
		path := d.pathOf(g)
		return d.line(slices.Concat(
			several(d.IntN(3), func() point { return d.around(g) }),
			d.stretch(pick(d, path, d.roughened(path))),
			several(d.IntN(2), func() point { return d.around(g) })))
	})
}

func (d *drawer) collectionNear(g types.Geometry) types.Geometry {
	return d.arena.Collection(several(1+d.IntN(3), func() types.Geometry {
		switch d.IntN(3) {
		case 0:
			return d.arena.MultiPoint(flat([]point{d.around(g), pick(d, d.roughened(d.pathOf(g))...)}))
		case 1:
			return d.lineNear(g)
		}
		return d.areaNear(g)
	}))
}

// track draws a walk in metres, as a GPS receiver gives it: with stops, repeated fixes, and a hook at an end.
func (d *drawer) track() []point {
	pace, bearing, swerve := d.magnitude(0, 2.2), 2*math.Pi*d.Float64(), pick(d, 0.05, 0.4, 1.5)
	grain := pick(d, 0.01, 0.1, 1, 1e-9)
	var at point
	track := []point{at}
	for steps := 2 + d.IntN(pick(d, 3, 10, 40)); steps > 0; steps-- {
		bearing += swerve * d.NormFloat64()
		switch {
		case steps <= 2 && d.oneIn(2) || d.oneIn(6):
			at = at.plus(heading(bearing + d.NormFloat64()).times(pace * d.magnitude(-3, -1)))
		case !d.oneIn(10):
			at = at.plus(heading(bearing).times(pace * (0.3 + d.Float64())))
		}
		track = append(track, point{math.Round(at.x/grain) * grain, math.Round(at.y/grain) * grain})
	}
	if d.oneIn(10) {
		track = append(track, track[0])
	}
	if d.oneIn(2) {
		slices.Reverse(track)
	}
	return track
}

func moved(points []point, by point) []point {
	for i := range points {
		points[i] = points[i].plus(by)
	}
	return points
}

// sites draws points that lie on a grid, near one circle or near one line.
func (d *drawer) sites() []point {
	n := 2 + d.IntN(pick(d, 4, 10, 40))
	p, q := d.latticePoint(), d.latticePoint()
	switch d.IntN(6) {
	case 0:
		return several(n, func() point { return d.place(heading(2 * math.Pi * float64(d.IntN(24)) / 24).times(5)) })
	case 1:
		return several(n, func() point { return pick(d, d.along(p, q), d.along(p, q), d.nudged(d.along(p, q)), p) })
	case 2:
		return moved(d.track(), d.origin)
	case 3:
		return d.roughened(d.star())
	}
	return several(n, d.latticePoint)
}

// coverage draws cells that share their borders, some with a border roughened on one side alone.
func (d *drawer) coverage() (cells []types.Geometry) {
	across := 2 + d.IntN(6)
	for i := range across * across {
		corner := func(dx, dy int) point { return d.place(point{float64(i%across + dx), float64(i/across + dy)}) }
		ring := []point{corner(0, 0), corner(1, 0), corner(1, 1), corner(0, 1)}
		if cell := d.polygon(pick(d, ring, ring, ring[1:], d.roughened(ring))); !d.oneIn(6) && d.passes(cell, geos.Geom.IsValid) {
			cells = append(cells, cell)
		}
	}
	return append(cells, d.polygon(d.rectangle(0, 1)))
}

// discs draws regular polygons around lattice points, which repeat and meet at vertices.
func (d *drawer) discs() []types.Geometry {
	radius := d.step.length() * pick(d, 0.5, 1, 1.3)
	return several(2+d.IntN(60), func() types.Geometry {
		centre, ring := d.latticePoint(), make([]point, 8)
		for i := range ring {
			ring[i] = centre.plus(heading(float64(i) * math.Pi / 4).times(radius))
		}
		return d.polygon(ring)
	})
}

// pile draws areas that each lie along one before them.
func (d *drawer) pile() []types.Geometry {
	pile := []types.Geometry{d.area()}
	for range 2 + d.IntN(pick(d, 3, 3, 10, 50)) {
		if next := d.areaNear(pick(d, pile...)); next.NumVertices() < 60 {
			pile = append(pile, next)
		}
	}
	return pile
}
