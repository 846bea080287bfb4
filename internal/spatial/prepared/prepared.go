// Package prepared gives functions a prepared geometry for a view: the shared and indexed one when
// the geometry is used again and again, and otherwise a scratch one.
package prepared

import (
	"github.com/rhumb-geo/rhumb/internal/algo/planar"
	"github.com/rhumb-geo/rhumb/internal/base/derived"
	"github.com/rhumb-geo/rhumb/internal/rows/tuning"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

type slots [2]planar.Prepared

// Of prepares g, which is no collection. The result is valid until the next call with env.
func Of(env *registry.Env, g types.Geometry) *planar.Prepared {
	return InSlot(env, 0, g, tuning.Reuse(g))
}

// InSlot is [Of] for a caller that has g's memo already. There are two scratch slots, 0 and 1.
func InSlot(env *registry.Env, slot int, g types.Geometry, memo *derived.Memo) *planar.Prepared {
	return SharedOr(&registry.Local[slots](env)[slot], g, memo)
}

// SharedOr returns the prepared geometry that g's memo keeps or, if that is nil, prepares g in scratch.
func SharedOr(scratch *planar.Prepared, g types.Geometry, memo *derived.Memo) *planar.Prepared {
	if memo != nil {
		return derived.Value(memo, g, New)
	}
	return fill(scratch, g)
}

// New prepares g, which is no collection. The result is valid while g is.
func New(g types.Geometry) *planar.Prepared { return fill(new(planar.Prepared), g) }

func fill(p *planar.Prepared, g types.Geometry) *planar.Prepared {
	p.Reset(g.XY(), g.PathEnds(), g.NumPolygons() > 0, g.Box())
	return p
}

// Outline returns the points, lines and rings of g, which may be a collection, prepared as paths that have no inside.
func Outline(g types.Geometry) *planar.Prepared {
	xy := make([]float64, 0, 2*g.NumVertices())
	var pathEnds []int32
	for leaf := range g.Leaves {
		start := int32(len(xy) / 2)
		for _, end := range leaf.PathEnds() {
			pathEnds = append(pathEnds, start+end)
		}
		for i := 0; leaf.Dimension() == 0 && i < leaf.NumVertices(); i++ {
			pathEnds = append(pathEnds, start+int32(i)+1)
		}
		xy = append(xy, leaf.XY()...)
	}
	p := new(planar.Prepared)
	p.Reset(xy, pathEnds, false, types.BoxOf(xy))
	return p
}
