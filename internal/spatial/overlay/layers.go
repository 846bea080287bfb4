package overlay

import (
	"slices"

	"github.com/rhumb-geo/rhumb/geos"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// GEOS 3.14 takes collections in an overlay, but fails on some empty operands and keeps points that a
// line should remove. So intersections and differences are made here, a dimension at a time.

// layers holds a geometry's dissolved points, lines and areas.
type layers [3]types.Geometry

// pieces gathers geometries whose union is the result. After an error it does nothing more.
type pieces struct {
	env  *registry.Env
	list []types.Geometry
	err  error
}

// byLayers overlays valid geometries.
func byLayers(env *registry.Env, a, b types.Geometry, op *operation) (types.Geometry, error) {
	p := pieces{env: env}
	op.layered(&p, p.split(a), p.split(b))
	if p.err != nil {
		return types.Geometry{}, p.err
	}
	return dissolve(env, p.list, len(p.list))
}

func (p *pieces) split(g types.Geometry) (l layers) {
	if p.err == nil && isCollection(g) {
		g, p.err = dissolve(p.env, []types.Geometry{g}, 1)
	}
	for dimension := range l {
		l[dimension] = gather(p.env.Arena(), g, dimension)
	}
	return l
}

func (p *pieces) overlay(a, b types.Geometry, operate geosFunc) (result types.Geometry) {
	if p.err == nil {
		result, p.err = applyToPair(p.env, a, b, operate)
	}
	return result
}

func (p *pieces) addIntersection(a, b layers) {
	for _, left := range a {
		for _, right := range b {
			if left.Box().Intersects(right.Box()) {
				p.list = append(p.list, p.overlay(left, right, geos.Geom.Intersection))
			}
		}
	}
}

func (p *pieces) addDifference(a, b layers) {
	for dimension, left := range a {
		// Lines go before areas, which would cut left at rounded points and so move it off those lines.
		for _, right := range b[dimension:] {
			if left.Box().Intersects(right.Box()) {
				left = p.overlay(left, right, geos.Geom.Difference)
			}
		}
		p.list = append(p.list, left)
	}
}

func (p *pieces) addSymDifference(a, b layers) {
	p.addDifference(a, b)
	p.addDifference(b, a)
}

// addSymDifferenceOfGEOS has the fault that [SymDifference] describes.
func (p *pieces) addSymDifferenceOfGEOS(a, b layers) {
	left, right := a.joined(p.env.Arena()), b.joined(p.env.Arena())
	p.list = append(p.list, p.overlay(left, right, geos.Geom.SymDifference))
}

// joined returns the layers as one geometry, which is a collection only if it has several dimensions.
func (l layers) joined(arena *types.Arena) types.Geometry {
	switch members := slices.DeleteFunc(append(arena.Geometries(3)[:0], l[:]...), types.Geometry.IsEmpty); len(members) {
	case 0:
		return l[2]
	case 1:
		return members[0]
	default:
		return arena.Collection(members)
	}
}
