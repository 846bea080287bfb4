package overlay

import (
	"slices"

	"github.com/rhumb-geo/rhumb/geos"
	"github.com/rhumb-geo/rhumb/internal/spatial/geosenv"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

type geosFunc func(a, b geos.Geom) (geos.Geom, error)

// byGEOS overlays any two geometries.
func byGEOS(env *registry.Env, a, b types.Geometry, op *operation) (result types.Geometry, err error) {
	if a, err = repaired(env, a); err != nil {
		return result, err
	}
	if b, err = repaired(env, b); err != nil {
		return result, err
	}
	if isCollection(a) || isCollection(b) {
		return byLayers(env, a, b, op)
	}
	if result, err = applyToPair(env, a, b, op.plain); err != nil {
		return result, err
	}
	return regrouped(env, result)
}

func applyToPair(env *registry.Env, a, b types.Geometry, operate geosFunc) (types.Geometry, error) {
	scope, err := geosenv.Open(env)
	if err != nil {
		return types.Geometry{}, err
	}
	defer scope.Close()
	left, err := scope.Import(a)
	if err != nil {
		return types.Geometry{}, err
	}
	right, err := scope.Import(b)
	if err != nil {
		return types.Geometry{}, err
	}
	return scope.Export(operate(left, right))
}

// apply takes g through GEOS operations of one operand, in order.
func apply(
	env *registry.Env, g types.Geometry, operations ...func(geos.Geom) (geos.Geom, error),
) (types.Geometry, error) {
	scope, err := geosenv.Open(env)
	if err != nil {
		return types.Geometry{}, err
	}
	defer scope.Close()
	geom, err := scope.Import(g)
	for _, operate := range operations {
		if err == nil {
			geom, err = scope.Keep(operate(geom))
		}
	}
	if err != nil {
		return types.Geometry{}, err
	}
	return geom.Export(env.Arena())
}

// repaired returns g made valid. Waiting for GEOS to fail would not do: it overlays overlapping
// parts and stray holes without complaint, and answers by whichever ring it meets first.
func repaired(env *registry.Env, g types.Geometry) (types.Geometry, error) {
	if isCollection(g) {
		members := env.Arena().Geometries(len(g.Members()))
		for i, member := range g.Members() {
			var err error
			if members[i], err = repaired(env, member); err != nil {
				return types.Geometry{}, err
			}
		}
		return env.Arena().Collection(members), nil
	}
	if valid, err := isValid(env, g); valid || err != nil {
		return g, err
	}
	valid, err := apply(env, g, geos.Geom.MakeValid)
	return env.Arena().Oriented(valid), err
}

// isValid is for a geometry that is no collection.
func isValid(env *registry.Env, g types.Geometry) (bool, error) {
	if g.Dimension() == 0 || g.IsEmpty() || IsPlainlyValid(env, g) {
		return true, nil
	}
	scope, err := geosenv.Open(env)
	if err != nil {
		return false, err
	}
	defer scope.Close()
	geom, err := scope.Import(g)
	if err != nil {
		return false, err
	}
	valid, _, err := geom.IsValid()
	return valid, err
}

// regrouped gives a result of GEOS Presto's structure: lines are merged, and a collection has one
// member for each dimension.
func regrouped(env *registry.Env, g types.Geometry) (types.Geometry, error) {
	arena := env.Arena()
	groups := arena.Geometries(3)
	for dimension := range groups {
		groups[dimension] = gather(arena, g, dimension)
	}
	if groups[1].NumParts() > 1 {
		var err error
		if groups[1], err = apply(env, groups[1], geos.Geom.UnaryUnion, geos.Geom.LineMerge); err != nil {
			return types.Geometry{}, err
		}
	}
	if groups = slices.DeleteFunc(groups, types.Geometry.IsEmpty); len(groups) == 1 {
		return groups[0], nil
	}
	return arena.Collection(groups), nil
}
