// Package prepared gives functions the planar figure of a geometry: the shared and indexed one when
// the geometry is used again and again, and otherwise a scratch one.
package prepared

import (
	"github.com/rhumb-geo/rhumb/internal/algo/planar"
	"github.com/rhumb-geo/rhumb/internal/algo/rect"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

type scratch [2]planar.Figure

// Of returns the figure of g, which is no collection. It is valid until the next call with env.
func Of(env *registry.Env, g types.Geometry) *planar.Figure { return InSlot(env, 0, g, g.Reuse()) }

// InSlot is [Of] for a caller that has g's memo already. There are two scratch figures, 0 and 1.
func InSlot(env *registry.Env, slot int, g types.Geometry, memo *types.Memo) *planar.Figure {
	if memo != nil {
		return types.Derived(memo, g, New)
	}
	return Fill(&registry.Local[scratch](env)[slot], g)
}

// New returns a figure of g, which is no collection, that is valid while g is.
func New(g types.Geometry) *planar.Figure { return Fill(new(planar.Figure), g) }

// Fill makes a figure that of g, which is no collection, and returns it.
func Fill(figure *planar.Figure, g types.Geometry) *planar.Figure {
	figure.Reset(g.XY(), g.PathEnds(), g.NumPolygons() > 0, g.Box())
	return figure
}

// Outline returns the points, lines and rings of g, which may be a collection, as a figure that has no inside.
func Outline(g types.Geometry) *planar.Figure {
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
	figure := new(planar.Figure)
	figure.Reset(xy, pathEnds, false, rect.Of(xy))
	return figure
}
