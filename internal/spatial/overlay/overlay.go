// Package overlay computes Presto's overlays and buffers. It tries package tracer, then package arrangement or
// GEOS, until a result passes its check, and gives it the kind that Presto would: lines merged, parts grouped by
// dimension, and Presto's kind of empty. An invalid operand is repaired, as in Presto.
//
// Results may point into the operands or the env's arena.
package overlay

import (
	"github.com/rhumb-geo/rhumb/internal/algo/arrangement"
	"github.com/rhumb-geo/rhumb/internal/algo/planar"
	"github.com/rhumb-geo/rhumb/internal/algo/tracer"
	"github.com/rhumb-geo/rhumb/internal/spatial/checked"
	"github.com/rhumb-geo/rhumb/internal/spatial/prepared"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// operation is an overlay of two geometries.
type operation struct {
	trace traceFunc // nil if its outlines always touch themselves
	rule  arrangement.Rule
	// keptOfLines is where in an area the stretches of lines lie that are kept, if trace is set.
	keptOfLines planar.Location
	// clips says for each operand whether only its part near the other one matters.
	clips [2]bool
}

var (
	intersection = &operation{
		trace: (*tracer.Tracer).Intersection, rule: arrangement.Intersection, keptOfLines: planar.Inside, clips: [2]bool{true, true},
	}
	difference = &operation{
		trace: (*tracer.Tracer).Difference, rule: arrangement.Difference, keptOfLines: planar.Outside, clips: [2]bool{false, true},
	}
	symDifference = &operation{rule: arrangement.SymDifference}
)

// Intersection returns the points in both a and b.
func Intersection(env *registry.Env, a, b types.Geometry) (types.Geometry, error) {
	arena := env.Arena()
	switch {
	case a.IsEnvelope() && b.IsEnvelope():
		return boxGeometry(arena, a.Box().Intersection(b.Box())), nil
	case a.IsEnvelope() && !b.IsEmpty() && a.Box().Contains(b.Box()):
		return b, nil
	case b.IsEnvelope() && !a.IsEmpty() && b.Box().Contains(a.Box()):
		return a, nil
	case isFlatEnvelope(a) && b.Dimension() > 0 || isFlatEnvelope(b) && a.Dimension() > 0:
		// Presto finds points in such an envelope, but clips lines and areas away.
		return emptyResult(2, a, b), nil
	case a.IsEmpty() || b.IsEmpty() || areApart(a, b):
		return emptyResult(2, a, b), nil
	}
	result, err := compute(env, a, b, intersection, emptyResult(2, a, b))
	if a.Dimension() > b.Dimension() {
		a, b = b, a
	}
	if b.Dimension() == 1 && a.Kind() == types.MultiPoint && !isCollection(b) {
		return withRepeats(arena, result, a), err
	}
	if b.Dimension() == 2 {
		result = likeOperand(env, result, a, b)
	}
	return result, err
}

// Difference returns the points in a and not in b.
func Difference(env *registry.Env, a, b types.Geometry) (types.Geometry, error) {
	empty := emptyResult(a.Dimension(), a, b)
	switch {
	case a.IsEmpty():
		return empty, nil
	case b.IsEmpty() && isCollection(a):
		return a, nil
	case b.IsEmpty() && isCollection(b):
		return env.Arena().Collection(append(env.Arena().Geometries(1)[:0], a)), nil
	case !isCollection(a) && !isCollection(b) && (b.IsEmpty() || b.Dimension() < a.Dimension() || areApart(a, b)):
		return untouched(env.Arena(), a), nil
	}
	result, err := compute(env, a, b, difference, empty)
	return likeOperand(env, result, a, b), err
}

// SymDifference returns the points in just one of a and b.
func SymDifference(env *registry.Env, a, b types.Geometry) (types.Geometry, error) {
	empty := emptyResult(max(a.Dimension(), b.Dimension()), a, b)
	if isCollection(a) || isCollection(b) {
		return compute(env, a, b, symDifference, empty)
	}
	if only, ok := onlyOperand(a, b); ok {
		return untouched(env.Arena(), only), nil
	}
	// Of operands that are apart or differ in dimension, neither takes anything from the other's closure.
	if a.IsEmpty() || a.Dimension() == b.Dimension() && !areApart(a, b) {
		return compute(env, a, b, symDifference, empty)
	}
	if a.Dimension() < b.Dimension() {
		a, b = b, a
	}
	union, err := Union(env, a, b)
	if a.Dimension() == 1 && b.Dimension() == 0 && !isCollection(union) {
		return untouched(env.Arena(), a), err // the points all lie on the lines
	}
	return union, err
}

// Union returns the points in any of the geometries, of which there is at least one.
func Union(env *registry.Env, geometries ...types.Geometry) (types.Geometry, error) {
	if only, ok := onlyOperand(geometries...); ok && (only.IsEnvelope() || !hasOtherDimension(geometries, only)) {
		return untouched(env.Arena(), only), nil
	}
	union, err := dissolve(env, geometries, 0)
	if err == nil && union.IsEmpty() {
		return emptyUnion(geometries), nil
	}
	return union, err
}

func areApart(a, b types.Geometry) bool {
	return !a.Box().Intersects(b.Box()) && !boxOfRings(a).Intersects(boxOfRings(b))
}

// compute returns an overlay with Presto's structure, or the given empty geometry.
func compute(env *registry.Env, a, b types.Geometry, op *operation, empty types.Geometry) (types.Geometry, error) {
	// The check and the cutting of lines take the operands as they came, whose indexes a join may have built already.
	t := task{env, env.Arena(), op.rule, a, b}
	isOriented := false
	orient := func() {
		if !isOriented {
			a, b, isOriented = prepared.Oriented(env.Arena(), a), prepared.Oriented(env.Arena(), b), true
		}
	}
	result, err := checked.First(env,
		checked.Way{Check: t.spotCheck, Make: func() (types.Geometry, error) {
			if a.Dimension() != b.Dimension() {
				return tracedLines(env, a, b, op)
			}
			orient()
			return traced(env, a, b, op.trace)
		}},
		checked.Way{Make: func() (types.Geometry, error) {
			orient()
			return general(env, a, b, op)
		}})
	if err != nil {
		return types.Geometry{}, err
	}
	if result.IsEmpty() {
		return empty, nil
	}
	return result, nil
}
