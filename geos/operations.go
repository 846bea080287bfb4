package geos

/*
#cgo noescape rg_operate
#cgo nocallback rg_operate
#include "binding.h"
*/
import "C"

import (
	"fmt"
	"math"
)

// Operation is a way to make a new geometry from one or two others.
type Operation uint8

// The operations of [Geom.Overlay]. On invalid polygons they may fail, or give a wrong answer without failing.
const (
	// Intersection gives the points in both operands.
	Intersection Operation = C.RG_INTERSECTION
	// Difference gives the points in the first operand and not in the second.
	Difference Operation = C.RG_DIFFERENCE
	// SymDifference gives the points in just one operand.
	SymDifference Operation = C.RG_SYM_DIFFERENCE
)

// The operations of [Geom.Apply] that ignore its parameter.
const (
	// UnaryUnion gives the union of the parts, with polygons dissolved and lines split where they meet.
	UnaryUnion Operation = C.RG_UNARY_UNION
	// LineMerge joins lines wherever exactly two of them end.
	LineMerge Operation = C.RG_LINE_MERGE
	// Polygonize gives the collection of the polygons that lines enclose, which are joined only at their ends.
	Polygonize Operation = C.RG_POLYGONIZE
	// BuildArea gives the area that such lines enclose, in which inner rings make holes.
	BuildArea Operation = C.RG_BUILD_AREA
	// MakeValid gives a valid geometry with all the vertices. Its area is what lies inside an odd
	// number of the rings, and what collapses is kept as lines and points.
	MakeValid Operation = C.RG_MAKE_VALID
	// MakeValidArea gives the valid area inside the shells and outside their holes, and drops what collapses.
	MakeValidArea Operation = C.RG_MAKE_VALID_AREA
	// Normalize puts parts, rings and vertices in a standard order.
	Normalize Operation = C.RG_NORMALIZE
	// PointOnSurface gives a point on the geometry, and inside it if it has area.
	PointOnSurface Operation = C.RG_POINT_ON_SURFACE
	// OrientedEnvelope gives the rectangle of least area, at any angle, that holds the geometry.
	OrientedEnvelope Operation = C.RG_ORIENTED_ENVELOPE
	// Triangulate gives the collection of the constrained Delaunay triangles of valid polygons.
	Triangulate Operation = C.RG_TRIANGULATE
)

// The operations of [Geom.Apply] that take a length, in the units of the coordinates.
const (
	// Buffer gives the area within that distance, with 8 segments to a quarter circle.
	Buffer Operation = C.RG_BUFFER
	// Simplify drops vertices that lie within that distance of what remains, and preserves topology.
	// It refuses an ordinate other than 0 that is under 1/[MaxOrdinate] in size, on which GEOS may never end.
	Simplify Operation = C.RG_SIMPLIFY
	// ReducePrecision rounds the vertices to a grid of that size, and keeps the result valid.
	ReducePrecision Operation = C.RG_REDUCE_PRECISION
	// Voronoi gives the collection of the vertices' cells, taking those within that distance for one.
	Voronoi Operation = C.RG_VORONOI
)

// The operation of [Geom.Apply] that takes a ratio, from 0 for the tightest outline to 1 for the convex hull.
const (
	// ConcaveHull gives an outline of the vertices, which may have holes. It is not offered without them,
	// since GEOS 3.14 then walks around its triangles, and crashes if rounding has tangled them.
	ConcaveHull Operation = C.RG_CONCAVE_HULL
)

// IsOverlay reports whether the operation takes two geometries.
func (op Operation) IsOverlay() bool { return op <= SymDifference }

// Overlay returns a new geometry in the context of g and other, which it leaves as they are.
func (g Geom) Overlay(op Operation, other Geom) (Geom, error) {
	if !op.IsOverlay() {
		return Geom{}, fmt.Errorf("operation %d is not an overlay", op)
	}
	return g.operate(op, other, 0)
}

// Apply returns a new geometry in the context of g, which it leaves as it is.
func (g Geom) Apply(op Operation, parameter float64) (Geom, error) {
	switch {
	case op.IsOverlay():
		return Geom{}, fmt.Errorf("operation %d takes two geometries", op)
	case !(math.Abs(parameter) <= MaxOrdinate):
		return Geom{}, fmt.Errorf("the distance is %v, but must be finite and at most %v in size", parameter, MaxOrdinate)
	case op == Simplify:
		if err := g.checkSimplifiable(); err != nil {
			return Geom{}, err
		}
	}
	return g.operate(op, g, parameter)
}

func (g Geom) checkSimplifiable() error {
	flat, err := g.flatten()
	if err != nil {
		return err
	}
	for _, v := range flat.xy {
		if v != 0 && math.Abs(v) < 1/MaxOrdinate {
			return fmt.Errorf("the ordinate %v is too small to simplify: the least is %v", v, 1/MaxOrdinate)
		}
	}
	return nil
}

func (g Geom) operate(op Operation, other Geom, parameter float64) (Geom, error) {
	a, b, err := g.operands(other)
	if err != nil {
		return Geom{}, err
	}
	return g.context.adopt(C.rg_operate(g.context.c, C.int(op), a.geometry, b.geometry, C.double(parameter)))
}
