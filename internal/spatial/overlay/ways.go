package overlay

import (
	"cmp"
	"errors"

	"github.com/rhumb-geo/rhumb/geos"
	"github.com/rhumb-geo/rhumb/internal/algo/arrangement"
	"github.com/rhumb-geo/rhumb/internal/spatial/checked"
	"github.com/rhumb-geo/rhumb/internal/spatial/geosenv"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// task is an overlay of valid geometries. The union of many has them all in a, and nothing in b.
type task struct {
	env   *registry.Env
	arena *types.Arena // for the result
	rule  arrangement.Rule
	a, b  types.Geometry
}

func unionOf(env *registry.Env, arena *types.Arena, geometries []types.Geometry) task {
	return task{env: env, arena: arena, rule: arrangement.Union, a: arena.Collection(geometries)}
}

var inGEOS = map[arrangement.Rule]geos.Operation{
	arrangement.Intersection: geos.Intersection, arrangement.Difference: geos.Difference,
	arrangement.SymDifference: geos.SymDifference, arrangement.Union: geos.UnaryUnion,
}

// solve returns the overlay with Presto's structure, or an empty geometry.
func (t task) solve() (types.Geometry, error) {
	return checked.First(t.env,
		checked.Way{Make: t.byArrangement, Check: t.spotCheck},
		checked.Way{Make: t.byGEOS, Check: t.checkThoroughly})
}

func (t task) byArrangement() (types.Geometry, error) {
	if err := cmp.Or(geos.CheckOrdinates(t.a), geos.CheckOrdinates(t.b)); err != nil {
		return types.Geometry{}, err
	}
	parts, err := arrangement.Overlay(t.env.Context(), t.arena, t.rule, t.a, t.b)
	if errors.Is(err, arrangement.ErrTangled) {
		err = checked.Fault(err.Error())
	}
	return grouped(t.arena, parts), err
}

func (t task) byGEOS() (types.Geometry, error) {
	result, err := geosenv.Compute(t.env, geosenv.Call{Operation: inGEOS[t.rule], A: t.a, B: t.b})
	parts := [...]types.Geometry{gather(t.arena, result, 0), gather(t.arena, result, 1), gather(t.arena, result, 2)}
	if parts[1].NumParts() > 1 {
		parts[1], err = apply(t.env, geos.LineMerge, parts[1])
	}
	return grouped(t.arena, parts), err
}

func (t task) spotCheck(result types.Geometry) error {
	return checked.Overlay(t.env, t.rule, t.a, t.b, result, checked.Spot)
}

func (t task) checkThoroughly(result types.Geometry) error {
	if err := CheckValidity(t.env, result); err != nil {
		return err
	}
	return checked.Overlay(t.env, t.rule, t.a, t.b, result, checked.Thorough)
}
