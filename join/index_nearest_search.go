package join

import (
	"context"
	"math"
	"slices"

	"github.com/rhumb-geo/rhumb/internal/algo/planar"
	"github.com/rhumb-geo/rhumb/internal/algo/rtree"
	"github.com/rhumb-geo/rhumb/internal/algo/sphere"
	"github.com/rhumb-geo/rhumb/internal/spatial/relate"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

type neighbour struct {
	distance float64
	place    int32
}

func (a neighbour) compare(b neighbour) int {
	switch {
	case a.distance < b.distance:
		return -1
	case a.distance > b.distance:
		return 1
	}
	return int(a.place - b.place)
}

type nearestSearcher struct {
	index   *nearestIndex
	env     registry.Env
	ctx     context.Context
	keys    []*types.Column
	rows    []int32
	boxes   []types.Box
	onPlane rtree.PlaneSearch

	// The search under way.
	probe  types.Geometry
	box    types.Box
	cosine float64 // of the probe's latitude
	k      int
	best   []neighbour // a heap with the worst first
	err    error
}

func (s *nearestSearcher) Begin(ctx context.Context, keys []*types.Column, rows []int32) error {
	s.ctx, s.keys, s.rows, s.boxes = ctx, keys, rows, plainBoxes(ctx, s.boxes, keys[0], rows)
	return s.index.check(keys[0], rows)
}

func (s *nearestSearcher) Search(found []int32, i int) ([]int32, error) {
	k := types.At[int64](s.keys[1], s.rows[i])
	if k < 1 {
		return nil, types.Errorf(types.InvalidFunctionArgument, "%s: k must be at least 1, not %d", s.index.name, k)
	}
	if s.box = s.boxes[i]; s.box.IsEmpty() {
		return found, nil
	}
	s.probe, s.k, s.best, s.err = types.At[types.Geometry](s.keys[0], s.rows[i]), int(k), s.best[:0], s.ctx.Err()
	if s.index.onSphere {
		s.cosine = math.Cos(sphere.Radians(s.box.YMin))
		s.index.tree.Nearest(s, s.haversineTo)
	} else {
		s.onPlane.Nearest(s.index.tree, s.box, s)
	}
	slices.SortFunc(s.best, neighbour.compare)
	for _, n := range s.best {
		found = append(found, s.index.rows[n.place])
	}
	return found, s.err
}

// haversineTo returns at most the haversine of the angle from the probe to anything in the box.
func (s *nearestSearcher) haversineTo(b types.Box) float64 {
	dx, dy := gap(b.XMin-s.box.XMax, s.box.XMin-b.XMax), gap(b.YMin-s.box.YMax, s.box.YMin-b.YMax)
	// Going the other way round leads to the box's far side.
	dx = min(dx, gap(360-dx-(b.XMax-b.XMin), 0))
	across, along := lowSine(dx/2), lowSine(dy/2)
	return along*along + s.cosine*lowSine(gap(90-gap(b.YMax, -b.YMin), 0))*across*across
}

// gap returns the greatest of a, b and 0, passing over NaN.
func gap(a, b float64) (greatest float64) {
	if a > 0 {
		greatest = a
	}
	if b > greatest {
		return b
	}
	return greatest
}

// lowSine is at most the sine of 0 to 90 degrees, and within (π/2)⁹/9!, or 0.0002, of it: its series, cut
// after a negative term.
func lowSine(degrees float64) float64 {
	x := degrees * (math.Pi / 180)
	square := x * x
	return x * (1 - square*(1.0/6-square*(1.0/120-square*(1.0/5040))))
}

// Visit measures a site, and returns the distance of the k-th nearest so far: squared on the plane,
// and as a haversine on the sphere.
func (s *nearestSearcher) Visit(id int32) (limit float64) {
	x, to := s.index, &s.index.sites[id]
	var distance float64
	switch fromX, fromY, isPoint := s.probe.PointXY(); {
	case x.onSphere && to.isPoint:
		distance = 1000 * sphere.Kilometres(fromY, fromX, to.at.Y, to.at.X)
	case x.onSphere:
		distance = math.NaN() // a point that is not finite
	case isPoint && to.isPoint:
		distance = planar.PointDistance(planar.Point{X: fromX, Y: fromY}, to.at)
	case s.err == nil:
		distance, s.err = relate.Distance(&s.env, s.probe, x.shape(to.first))
	}
	if s.err != nil {
		return -1
	}
	for place := to.first; !math.IsNaN(distance) && s.offer(neighbour{distance, place}) && x.twins != nil && x.twins[place] > 0; {
		place = x.twins[place]
	}
	if len(s.best) < s.k {
		return math.Inf(1)
	}
	if s.index.onSphere {
		limit = math.Sin(min(s.best[0].distance/sphere.RadiusMetres+sphere.Radians(slackDegrees), math.Pi) / 2)
		// Near the antipode the haversine is flat, so the slack adds nothing and its own rounding needs room.
		return limit * limit * (1 + 1e-12)
	}
	limit = padded(s.best[0].distance, s.box)
	return limit * limit
}

// offer keeps n if it is among the k best, and reports whether it is.
func (s *nearestSearcher) offer(n neighbour) bool {
	if i := len(s.best); i < s.k {
		for s.best = append(s.best, n); i > 0 && s.best[(i-1)/2].compare(n) < 0; i = (i - 1) / 2 {
			s.best[i] = s.best[(i-1)/2]
		}
		s.best[i] = n
		return true
	}
	if n.compare(s.best[0]) > 0 {
		return false
	}
	i := 0
	for child := 1; child < len(s.best); i, child = child, 2*child+1 {
		if child+1 < len(s.best) && s.best[child+1].compare(s.best[child]) > 0 {
			child++
		}
		if s.best[child].compare(n) < 0 {
			break
		}
		s.best[i] = s.best[child]
	}
	s.best[i] = n
	return true
}

func (s *nearestSearcher) Close() error { return s.env.Close() }
