package geos

/*
#cgo noescape rg_holds
#cgo nocallback rg_holds
#cgo noescape rg_relate_pattern
#cgo nocallback rg_relate_pattern
#cgo noescape rg_nearest_points
#cgo nocallback rg_nearest_points
#include "binding.h"
*/
import "C"

import (
	"fmt"
	"strings"
	"unsafe"
)

// Predicate is one of the named spatial relations.
type Predicate uint8

// The named relations, as the OGC defines them.
const (
	Intersects Predicate = C.RG_INTERSECTS
	Disjoint   Predicate = C.RG_DISJOINT
	Contains   Predicate = C.RG_CONTAINS
	Within     Predicate = C.RG_WITHIN
	Covers     Predicate = C.RG_COVERS
	CoveredBy  Predicate = C.RG_COVERED_BY
	Crosses    Predicate = C.RG_CROSSES
	Overlaps   Predicate = C.RG_OVERLAPS
	Touches    Predicate = C.RG_TOUCHES
	Equals     Predicate = C.RG_EQUALS
)

// Converse returns the predicate that gives the same answer with the geometries swapped.
func (p Predicate) Converse() Predicate {
	switch p {
	case Contains:
		return Within
	case Within:
		return Contains
	case Covers:
		return CoveredBy
	case CoveredBy:
		return Covers
	default:
		return p
	}
}

// Prepare makes g keep the indexes that it builds as the receiver of [Geom.Holds] and
// [Geom.RelatePattern]. They are freed with g.
func (g Geom) Prepare() error {
	s, _, err := g.operands(g)
	if err != nil || s.prepared != nil {
		return err
	}
	if s.prepared = C.GEOSPrepare_r(g.context.c.handle, s.geometry); s.prepared == nil {
		return g.context.failure()
	}
	return nil
}

// Holds reports whether g stands in the relation to other: g contains other, say.
func (g Geom) Holds(p Predicate, other Geom) (bool, error) {
	a, b, err := g.operands(other)
	if err != nil {
		return false, err
	}
	if p > Equals {
		return false, fmt.Errorf("%d is not a predicate", p)
	}
	return g.context.answer(C.rg_holds(g.context.c, C.int(p), a.geometry, a.prepared, b.geometry))
}

// RelatePattern reports whether the DE-9IM matrix of g and other matches nine of T, F, *, 0, 1 and 2.
func (g Geom) RelatePattern(other Geom, pattern string) (bool, error) {
	const matrixCells = 9
	a, b, err := g.operands(other)
	if err != nil {
		return false, err
	}
	if len(pattern) != matrixCells || strings.Trim(pattern, "TF*012") != "" {
		return false, fmt.Errorf("the pattern %.40q is not nine of T, F, *, 0, 1 and 2", pattern)
	}
	var terminated [matrixCells + 1]byte
	copy(terminated[:], pattern)
	text := (*C.char)(unsafe.Pointer(&terminated))
	return g.context.answer(C.rg_relate_pattern(g.context.c, a.geometry, a.prepared, b.geometry, text))
}

// NearestPoints returns x and y of the point of g nearest to other, and then of the point of other
// nearest to g. It is an error if either is empty.
func (g Geom) NearestPoints(other Geom) (xy [4]float64, err error) {
	a, b, err := g.operands(other)
	if err != nil {
		return xy, err
	}
	_, err = g.context.answer(C.rg_nearest_points(g.context.c, a.geometry, b.geometry, (*C.double)(&xy[0])))
	return xy, err
}
