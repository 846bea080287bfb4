package geos

/*
#cgo noescape rg_valid
#cgo nocallback rg_valid
#cgo noescape rg_simple
#cgo nocallback rg_simple
#include "binding.h"
*/
import "C"

// Flaw says why and near which point a geometry is not valid or not simple.
type Flaw struct {
	// Reason is GEOS's text, such as "Self-intersection". [Geom.IsSimple] gives none.
	Reason string
	X, Y   float64
}

// IsValid reports whether g is valid as the OGC defines it, and if not, its first flaw.
func (g Geom) IsValid() (bool, Flaw, error) {
	s, _, err := g.operands(g)
	if err != nil {
		return false, Flaw{}, err
	}
	var xy [2]C.double
	valid, err := g.context.answer(C.rg_valid(g.context.c, s.geometry, &xy[0]))
	if valid || err != nil {
		return valid, Flaw{}, err
	}
	return false, Flaw{g.context.message(), float64(xy[0]), float64(xy[1])}, nil
}

// IsSimple reports whether g is simple as the OGC defines it, and if not, where it meets itself.
func (g Geom) IsSimple() (bool, Flaw, error) {
	s, _, err := g.operands(g)
	if err != nil {
		return false, Flaw{}, err
	}
	var xy [2]C.double
	simple, err := g.context.answer(C.rg_simple(g.context.c, s.geometry, &xy[0]))
	return simple, Flaw{X: float64(xy[0]), Y: float64(xy[1])}, err
}
