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

// Each operation here returns a new geometry in the context of its operands, which it leaves as
// they are. An overlay of invalid polygons may fail, or give a wrong answer without failing.

// Intersection returns the points in both g and other.
func (g Geom) Intersection(other Geom) (Geom, error) { return g.operate(C.RG_INTERSECTION, other, 0) }

// Difference returns the points in g and not in other.
func (g Geom) Difference(other Geom) (Geom, error) { return g.operate(C.RG_DIFFERENCE, other, 0) }

// SymDifference returns the points in just one of g and other.
func (g Geom) SymDifference(other Geom) (Geom, error) {
	return g.operate(C.RG_SYM_DIFFERENCE, other, 0)
}

// Union returns the points in g or other.
func (g Geom) Union(other Geom) (Geom, error) { return g.operate(C.RG_UNION, other, 0) }

// UnaryUnion returns the union of g's parts, with polygons dissolved and lines split where they meet.
func (g Geom) UnaryUnion() (Geom, error) { return g.operate(C.RG_UNARY_UNION, g, 0) }

// LineMerge joins g's lines wherever exactly two of them end.
func (g Geom) LineMerge() (Geom, error) { return g.operate(C.RG_LINE_MERGE, g, 0) }

// MakeValid returns a valid geometry with all of g's vertices. Its area is what lies inside an odd
// number of g's rings, and what collapses is kept as lines and points.
func (g Geom) MakeValid() (Geom, error) { return g.operate(C.RG_MAKE_VALID, g, 0) }

// ConvexHull returns the smallest convex geometry that holds g.
func (g Geom) ConvexHull() (Geom, error) { return g.operate(C.RG_CONVEX_HULL, g, 0) }

// Buffer returns the area within the distance of g, with 8 segments to a quarter circle.
func (g Geom) Buffer(distance float64) (Geom, error) { return g.operate(C.RG_BUFFER, g, distance) }

// Simplify drops vertices that lie within the tolerance of what remains, and preserves topology.
// It refuses an ordinate other than 0 that is under 1/[MaxOrdinate] in size, on which GEOS may never end.
func (g Geom) Simplify(tolerance float64) (Geom, error) {
	flat, err := g.flatten()
	if err != nil {
		return Geom{}, err
	}
	for _, v := range flat.xy {
		if v != 0 && math.Abs(v) < 1/MaxOrdinate {
			return Geom{}, fmt.Errorf("the ordinate %v is too small to simplify: the least is %v", v, 1/MaxOrdinate)
		}
	}
	return g.operate(C.RG_SIMPLIFY, g, tolerance)
}

func (g Geom) operate(operation C.int, other Geom, distance float64) (Geom, error) {
	a, b, err := g.operands(other)
	if err != nil {
		return Geom{}, err
	}
	if !(math.Abs(distance) <= MaxOrdinate) {
		return Geom{}, fmt.Errorf("the distance is %v, but must be finite and at most %v in size", distance, MaxOrdinate)
	}
	return g.context.adopt(C.rg_operate(g.context.c, operation, a.geometry, b.geometry, C.double(distance)))
}
