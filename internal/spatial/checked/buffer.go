package checked

import (
	"cmp"
	"math"
	"slices"

	"github.com/rhumb-geo/rhumb/internal/algo/planar"
	"github.com/rhumb-geo/rhumb/internal/algo/rtree"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// leeway is the share of its distance by which a buffer's outline may be off. The chords of Presto's arcs span up
// to 1.5 × 11.25°, and so cut 1.1% off. It also passes over dents of up to 1%.
const leeway = 0.022

// Buffer checks the buffer of a valid geometry: its outline keeps the distance, and it holds the geometry.
// A thorough check also looks for holes that it lacks.
func Buffer(env *registry.Env, g types.Geometry, distance float64, buffer types.Geometry, depth Depth) error {
	c := registry.Local[bufferCheck](env)
	slack := leeway*distance + Tolerance(g.Box().Expand(distance))
	c.near, c.far = distance-slack, distance+slack
	if c.near <= 0 { // the distance is lost in rounding
		return nil
	}
	c.input.reset(env, g)
	c.buffer.reset(env, buffer)
	check := c.notches
	if depth == Thorough {
		check = c.outline
	}
	for i := range buffer.NumPaths() {
		if err := cmp.Or(check(planar.Points(buffer.Path(i))), env.Context().Err()); err != nil {
			return err
		}
	}
	// The outline is clear of the geometry, so one vertex speaks for each path.
	for _, path := range paths(g) {
		if !c.buffer.encloses(path[0]) {
			return FaultAt("the buffer misses the geometry", path[0])
		}
		for i := 0; depth == Thorough && i < len(path); i++ {
			if err := cmp.Or(c.beyond(path, i), env.Context().Err()); err != nil {
				return err
			}
		}
	}
	return nil
}

type bufferCheck struct {
	input, buffer region
	near, far     float64
}

// notches tries the sharp corners that point inwards: where a traced outline strays, it does so in a notch,
// and a notch ends in such a corner.
func (c *bufferCheck) notches(ring []planar.Point) error {
	at := ring[0]
	before := edgeAt(ring, len(ring)-1).Span()
	for _, next := range ring[1:] {
		after := next.Minus(at)
		// Shells are clockwise, so this is a turn of over 45° away from the inside. The rarer condition comes first.
		if turn := before.Cross(after); turn > before.Dot(after) && turn > 0 {
			if err := c.keepsDistance(at); err != nil {
				return err
			}
		}
		at, before = next, after
	}
	return nil
}

// outline tries a ring's vertices and the middles of its edges.
func (c *bufferCheck) outline(ring []planar.Point) error {
	if c.input.encloses(ring[0]) {
		return FaultAt("the outline is inside the geometry", ring[0])
	}
	for i := 1; i < len(ring); i++ {
		if err := cmp.Or(c.keepsDistance(ring[i]), c.keepsDistance(edgeAt(ring, i).At(0.5))); err != nil {
			return err
		}
	}
	return nil
}

func (c *bufferCheck) keepsDistance(p planar.Point) error {
	if distance := c.input.clearance(p); !(c.near < distance && distance <= c.far) {
		return FaultAt("the outline does not keep its distance", p)
	}
	return nil
}

// beyond probes just outside where the outline would pass an edge and its end, if nothing else were near.
func (c *bufferCheck) beyond(path []planar.Point, i int) error {
	edge := edgeAt(path, i)
	along := planar.Point{X: 1}
	if length := edge.Span().Length(); length > 0 {
		along = edge.Span().Times(1 / length)
	}
	const beyond = 1.001 // of the far distance, so that rounding does not bring the probe back within it
	along = along.Times(beyond * c.far)
	for _, from := range [...]planar.Point{edge.At(0.5), edge.To} {
		for _, p := range [...]planar.Point{from.Plus(along.Left()), from.Minus(along.Left()), from.Plus(along)} {
			if c.buffer.encloses(p) && !c.input.reaches(p, c.far) {
				return FaultAt("the buffer reaches too far", p)
			}
		}
	}
	return nil
}

// WithoutSpecks returns the buffer of g without the parts and holes that its chords and shortcuts have left.
func WithoutSpecks(env *registry.Env, g types.Geometry, distance float64, buffer types.Geometry) types.Geometry {
	if buffer.NumPaths() <= 1 {
		return buffer
	}
	c := registry.Local[bufferCheck](env)
	c.input.reset(env, g)
	buffer = WithoutFalseHoles(env, buffer, distance, c.input.reaches)
	if buffer.NumPolygons() <= 1 || leeway*distance < Tolerance(g.Box()) {
		return buffer
	}
	// Each true part holds some of the geometry.
	var starts []types.Box
	for _, path := range paths(g) {
		starts = append(starts, path[0].Box())
	}
	index := rtree.New(env.Context(), starts, types.AllRows(len(starts)))
	var found []int32
	return withRings(env.Arena(), buffer, func(ring []float64, isShell bool) bool {
		if !isShell {
			return true
		}
		box := types.BoxOf(ring)
		c.buffer.scratch.Reset(ring, []int32{int32(len(ring) / 2)}, true, box)
		found = index.Search(found[:0], box)
		return slices.ContainsFunc(found, func(i int32) bool {
			return c.buffer.scratch.Locate(planar.Point{X: starts[i].XMin, Y: starts[i].YMin}) != planar.Outside
		})
	})
}

// WithoutFalseHoles fills each hole of a buffer that has no point beyond its distance. reaches reports whether
// the geometry is within a distance of a point. It may measure in a way that gives less than the plane does.
func WithoutFalseHoles(env *registry.Env, buffer types.Geometry, distance float64, reaches func(planar.Point, float64) bool) types.Geometry {
	return withRings(env.Arena(), buffer, func(ring []float64, isShell bool) bool {
		return isShell || env.Context().Err() != nil || isTrueHole(ring, distance, reaches)
	})
}

const (
	// A hole is searched in squares down to this share of the distance, which is a fiftieth of what a chord cuts off.
	finestSquare = 1e-4
	// A hole that needs more squares than this is long, thin and very nearly true, so it stays.
	mostSquares = 1 << 14
)

func isTrueHole(ring []float64, distance float64, reaches func(planar.Point, float64) bool) bool {
	// Where the outline is no chord it lies at the very distance, and that is so somewhere on most true holes.
	for points, i := planar.Points(ring), 1; i < len(points); i++ {
		if edge := edgeAt(points, i); !reaches(edge.At(0.5), (1-finestSquare)*distance) {
			return true
		}
	}
	type square struct {
		centre planar.Point
		radius float64 // to its corners
	}
	box := types.BoxOf(ring)
	var hole planar.Prepared
	hole.Reset(ring, []int32{int32(len(ring) / 2)}, true, box)
	diagonal := planar.Segment{From: planar.Point{X: box.XMin, Y: box.YMin}, To: planar.Point{X: box.XMax, Y: box.YMax}}
	squares := []square{{diagonal.At(0.5), max(box.XMax-box.XMin, box.YMax-box.YMin) / math.Sqrt2}}
	for i := 0; i < len(squares); i++ {
		s := squares[i]
		isInside := hole.Locate(s.centre) != planar.Outside
		switch {
		case isInside && !reaches(s.centre, distance) || i == mostSquares:
			return true
		case !isInside && !hole.HasEdgeWithin(s.centre, s.radius):
		case s.radius < finestSquare*distance || s.radius < distance && reaches(s.centre, distance-s.radius):
		default:
			step := planar.Point{X: 1, Y: 1}.Times(s.radius / (2 * math.Sqrt2))
			for range 4 {
				squares, step = append(squares, square{s.centre.Plus(step), s.radius / 2}), step.Left()
			}
		}
	}
	return false
}

// withRings returns an area with just the rings that are wanted, and without the holes of the shells that are not.
func withRings(arena *types.Arena, area types.Geometry, isWanted func(ring []float64, isShell bool) bool) types.Geometry {
	var kept []int
	var polygonEnds []int32
	for polygon := range area.NumPolygons() {
		shell, end := area.Rings(polygon)
		if shell == end || !isWanted(area.Path(shell), true) {
			continue
		}
		kept = append(kept, shell)
		for hole := shell + 1; hole < end; hole++ {
			if isWanted(area.Path(hole), false) {
				kept = append(kept, hole)
			}
		}
		polygonEnds = append(polygonEnds, int32(len(kept)))
	}
	if len(kept) == area.NumPaths() {
		return area
	}
	xy, pathEnds := arena.Floats(len(area.XY()))[:0], arena.Ints(len(kept))[:0]
	for _, ring := range kept {
		xy = append(xy, area.Path(ring)...)
		pathEnds = append(pathEnds, int32(len(xy)/2))
	}
	if len(polygonEnds) <= 1 {
		return arena.Polygon(xy, pathEnds)
	}
	return arena.MultiPolygon(xy, pathEnds, polygonEnds)
}
