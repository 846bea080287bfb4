// Package arrangement overlays any two geometries, however their edges touch or nearly touch.
//
// It cuts the edges until exact predicates find that they meet only at their ends, and each piece carries what
// it adds to the winding number of its operand. Those numbers then say which faces are whose, with no test that
// rounding could tip. So a result is valid, and differs from the true one only within a few roundings of the
// operands' edges.
package arrangement

import (
	"context"
	"slices"
	"sync"

	"github.com/rhumb-geo/rhumb/internal/algo/planar"
	"github.com/rhumb-geo/rhumb/types"
)

type point = planar.Point

// operands is a set of the two operands, with a bit for each.
type operands uint8

// windings holds, for each operand, the clockwise turns of its rings around a face.
type windings [2]int32

func (w windings) plus(v windings, sign int32) windings {
	return windings{w[0] + sign*v[0], w[1] + sign*v[1]}
}

// edge is a piece of one or more lines and rings, or a point if it has no length.
type edge struct {
	planar.Segment
	step windings // the right side's less the left side's
	// on is whose edges it is a piece of, and drawn is those for which it is a line or a point.
	on, drawn operands
	// isNew is set until it has been tried against its neighbours, and isMerged once an equal edge stands for it.
	isNew, isMerged bool
}

// arrangement is the plane, cut into vertices, edges and faces by two geometries.
type arrangement struct {
	ctx      context.Context
	edges    []edge
	index    edgeIndex
	vertices []vertex
	halves   []halfEdge // two for each edge: along it, and back
	faces    []windings // the first is the unbounded one
	// isDoubled is set if edges ran along each other before any was cut.
	isDoubled bool

	meetings meetings
	slots    []int32
	traced   []point
}

var arrangements = sync.Pool{New: func() any { return new(arrangement) }}

// Overlay returns the MultiPoint, the MultiLineString and the MultiPolygon that a rule keeps of two geometries,
// each without what the next ones cover. Lines are joined wherever just two of them end. Where rounding has left
// nothing between the sides of a polygon, they are a line of an intersection, and no part of any other overlay.
//
// The ordinates must be finite. Each geometry is the union of its parts, which may overlap. A polygon is what its
// shell goes around, less what its holes do, whichever way they wind.
func Overlay(ctx context.Context, arena *types.Arena, rule Rule, a, b types.Geometry) (parts [3]types.Geometry, err error) {
	r := arrangements.Get().(*arrangement)
	defer arrangements.Put(r)
	if err := r.arrange(ctx, a, b); err != nil {
		return parts, err
	}
	s := selection{r, rule}
	return [...]types.Geometry{s.points(arena), s.lines(arena), s.area(arena)}, nil
}

// AreEqual reports whether two geometries, as [Overlay] takes them, have the same points. It has not decided if
// it fails, or if only snapping may have made them the same.
func AreEqual(ctx context.Context, a, b types.Geometry) (equal, decided bool) {
	r := arrangements.Get().(*arrangement)
	defer arrangements.Put(r)
	if r.arrange(ctx, a, b) != nil {
		return false, false
	}
	equal = r.hasNothingUnshared()
	return equal, !equal || !r.meetings.isSnapped
}

// OddArea returns the MultiPolygon that an odd number of g's rings go around. They are closed and finite, and may
// cross. isDoubled reports edges that run exactly along each other, which it counts as often as they come.
func OddArea(ctx context.Context, arena *types.Arena, g types.Geometry) (area types.Geometry, isDoubled bool, err error) {
	r := arrangements.Get().(*arrangement)
	defer arrangements.Put(r)
	if err := r.arrange(ctx, g, types.Geometry{}); err != nil {
		return area, false, err
	}
	for i := range r.faces {
		r.faces[i][0] &= 1
	}
	return selection{r, Union}.area(arena), r.isDoubled, nil
}

func (r *arrangement) arrange(ctx context.Context, a, b types.Geometry) error {
	r.ctx, r.meetings.isSnapped, r.edges = ctx, false, slices.Grow(r.edges[:0], a.NumVertices()+b.NumVertices())
	for operand, g := range [...]types.Geometry{a, b} {
		for leaf := range g.Leaves {
			r.add(leaf, operand)
		}
	}
	if err := r.node(); err != nil {
		return err
	}
	r.link()
	return r.findFaces()
}

func (r *arrangement) add(g types.Geometry, operand int) {
	drawn := edge{on: 1 << operand, drawn: 1 << operand}
	switch g.Dimension() {
	case 0:
		for i := range g.NumVertices() {
			r.addPath(planar.Points(g.XY())[i:i+1], drawn)
		}
	case 1:
		for i := range g.NumPaths() {
			r.addPath(planar.Points(g.Path(i)), drawn)
		}
	}
	for polygon := range g.NumPolygons() {
		shell, end := g.Rings(polygon)
		for i := shell; i < end; i++ {
			ring, like := planar.Points(g.Path(i)), edge{on: 1 << operand}
			if len(ring) > 1 {
				like.step[operand] = 1
				if _, turn := planar.Westmost(ring); (turn > 0) == (i == shell) {
					like.step[operand] = -1
				}
			}
			r.addPath(ring, like)
		}
	}
}

// addPath adds the edges of a path that have a length, or its point if none has.
func (r *arrangement) addPath(path []point, like edge) {
	before := len(r.edges)
	like.isNew = true
	for i := 1; i < len(path); i++ {
		if path[i-1] != path[i] {
			like.Segment = planar.Segment{From: path[i-1], To: path[i]}
			r.edges = append(r.edges, like)
		}
	}
	if len(r.edges) == before && len(path) > 0 {
		like.Segment = planar.Segment{From: path[0], To: path[0]}
		r.edges = append(r.edges, like)
	}
}
