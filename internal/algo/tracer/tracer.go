// Package tracer traces the boundary of an overlay or a buffer in the common case where edges cross
// cleanly or stay clear of each other. Wherever rounding could decide the answer, or the work would
// grow much faster than the input, it declines, and the caller turns to a slower way.
//
// Coordinates are interleaved x and y, and ends count vertices or rings, as in a geometry view.
package tracer

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/rhumb-geo/rhumb/internal/algo/edgetree"
	"github.com/rhumb-geo/rhumb/internal/algo/planar"
	"github.com/rhumb-geo/rhumb/types"
)

type point = planar.Point

// Area is some polygons. One that a [Tracer] returns has clockwise shells and counter-clockwise
// holes, and lasts until the tracer's next call.
type Area struct {
	XY                    []float64
	PathEnds, PolygonEnds []int32
}

func (a Area) ring(i int) []point {
	start := int32(0)
	if i > 0 {
		start = a.PathEnds[i-1]
	}
	return planar.Points(a.XY)[start:a.PathEnds[i]]
}

func (a *Area) reset() { a.XY, a.PathEnds, a.PolygonEnds = a.XY[:0], a.PathEnds[:0], a.PolygonEnds[:0] }

func (a *Area) add(vertices ...point) { a.XY = append(a.XY, planar.Ordinates(vertices)...) }

func (a *Area) endRing() { a.PathEnds = append(a.PathEnds, int32(len(a.XY)/2)) }

const (
	// Edges that come nearer than this share of the largest ordinate may be touching. It is 2⁹ roundings
	// of that ordinate, and so some hundred times the error of a crossing, which takes about five.
	relativeMargin = 0x1p-44
	// Between these, no product of three ordinates overflows or vanishes: it is within 1e±150, and so is far
	// from 1e±308 even when each factor is as small as the margin.
	smallestScale, largestScale = 1e-50, 1e50
	// The budget of steps keeps time and memory linear. A search visits a few nodes on each level of
	// the tree for each leaf, which leaves room to spare, and a small input may have all its edges cross. It is
	// drawn in instalments of about a millisecond, between which the tracer looks at its context.
	stepsPerVertex, spareSteps, instalment = 100, 50_000, 50_000
)

// Tracer holds the memory that tracing reuses. The zero value is ready. It belongs to one goroutine.
type Tracer struct {
	vertices []point // edge i runs from vertex i to vertex i+1 of the same path
	paths    []path
	margin   float64
	steps    int // left in the instalment
	reserve  int // left in the budget beyond that
	ctx      context.Context
	declined bool

	tree     edgetree.Tree
	cuts     []cut
	sections []section
	joints   []joint
	rings    Area // traced, before they are sorted into polygons
	result   Area

	operands [2]planar.Prepared
	frame    [10]float64
	nesting  []nesting
	hits     []hit
	shared   sharedEdges
	offset   offsetter
}

// path is a ring, or the stretch of one that matters. No vertex equals the one before it.
type path struct {
	start, end int32
	operand    uint8
	closed     bool
}

func (t *Tracer) reset() {
	t.vertices, t.paths, t.cuts, t.joints = t.vertices[:0], t.paths[:0], t.cuts[:0], t.joints[:0]
	t.declined = false
}

func (t *Tracer) spend(steps int) bool {
	if t.steps -= steps; t.steps < 0 {
		t.draw()
	}
	return !t.declined
}

func (t *Tracer) draw() {
	drawn := min(t.reserve, instalment)
	t.steps, t.reserve = t.steps+drawn, t.reserve-drawn
	t.declined = t.declined || t.steps < 0 || t.context().Err() != nil
}

// Watch makes the tracer decline once ctx is done.
func (t *Tracer) Watch(ctx context.Context) { t.ctx = ctx }

func (t *Tracer) context() context.Context { return cmp.Or(t.ctx, context.Background()) }

func (t *Tracer) addPath(vertices []point, operand uint8, closed bool) {
	start := len(t.vertices)
	t.vertices = append(t.vertices, vertices...)
	added := slices.Compact(t.vertices[start:])
	t.vertices = t.vertices[:start+len(added)]
	if closed && !isRing(added) || len(added) < 2 {
		t.declined = true
	}
	t.paths = append(t.paths, path{int32(start), int32(len(t.vertices)), operand, closed})
}

// isRing rules out the flaws that no pair of edges shows, since neighbours are never compared.
func isRing(v []point) bool {
	return len(v) >= 4 && v[0] == v[len(v)-1] && (len(v) > 4 || planar.Turn(v[0], v[1], v[2]) != 0)
}

func (t *Tracer) addRings(a Area, operand uint8) {
	for i := range a.PathEnds {
		t.addPath(a.ring(i), operand, true)
	}
}

func hasNaN(p point) bool { return math.IsNaN(p.X) || math.IsNaN(p.Y) }

func boxOf(a, b point) types.Box { return planar.Segment{From: a, To: b}.Box() }
