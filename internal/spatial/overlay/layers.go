package overlay

import (
	"github.com/rhumb-geo/rhumb/geos"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// GEOS 3.14 takes collections in an overlay, but fails on some empty operands, keeps points that a line should
// remove, and loses points and lines in a symmetric difference. So they are overlaid here, a dimension at a time.

// layers holds a geometry's dissolved points, lines and areas.
type layers [3]types.Geometry

// layeredOverlay gathers geometries whose union is the result. After an error it does nothing more.
type layeredOverlay struct {
	env   *registry.Env
	parts []types.Geometry
	err   error
}

// byLayers overlays valid geometries.
func byLayers(env *registry.Env, a, b types.Geometry, op *operation) (types.Geometry, error) {
	o := layeredOverlay{env: env}
	op.layered(&o, o.split(a), o.split(b))
	if o.err != nil {
		return types.Geometry{}, o.err
	}
	return dissolve(env, o.parts, len(o.parts))
}

func (o *layeredOverlay) split(g types.Geometry) (l layers) {
	if o.err == nil && isCollection(g) {
		g, o.err = dissolve(o.env, []types.Geometry{g}, 1)
	}
	for dimension := range l {
		l[dimension] = gather(o.env.Arena(), g, dimension)
	}
	return l
}

func (o *layeredOverlay) overlay(a, b types.Geometry, op geos.Operation) (result types.Geometry) {
	if o.err == nil {
		result, o.err = applyToPair(o.env, op, a, b)
	}
	return result
}

func (o *layeredOverlay) addIntersection(a, b layers) {
	for _, left := range a {
		for _, right := range b {
			if left.Box().Intersects(right.Box()) {
				o.parts = append(o.parts, o.overlay(left, right, geos.Intersection))
			}
		}
	}
}

func (o *layeredOverlay) addDifference(a, b layers) {
	for dimension, left := range a {
		// Lines go before areas, which would cut left at rounded points and so move it off those lines.
		for _, right := range b[dimension:] {
			if left.Box().Intersects(right.Box()) {
				left = o.overlay(left, right, geos.Difference)
			}
		}
		o.parts = append(o.parts, left)
	}
}

func (o *layeredOverlay) addSymDifference(a, b layers) {
	o.addDifference(a, b)
	o.addDifference(b, a)
}
