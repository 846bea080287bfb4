package overlay

import (
	"slices"

	"github.com/rhumb-geo/rhumb/geos"
	"github.com/rhumb-geo/rhumb/internal/spatial/geosenv"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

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
	if result, err = applyToPair(env, op.plain, a, b); err != nil {
		return result, err
	}
	return regrouped(env, result)
}

func applyToPair(env *registry.Env, op geos.Operation, a, b types.Geometry) (types.Geometry, error) {
	return geosenv.Compute(env, geosenv.Call{Operation: op, A: a, B: b})
}

func apply(env *registry.Env, op geos.Operation, g types.Geometry) (types.Geometry, error) {
	return geosenv.Compute(env, geosenv.Call{Operation: op, A: g})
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
	if valid, err := IsValid(env, g); valid || err != nil {
		return g, err
	}
	valid, err := apply(env, geos.MakeValid, g)
	return env.Arena().Oriented(valid), err
}

// IsValid reports whether g, which is no collection, is valid as the OGC defines it.
func IsValid(env *registry.Env, g types.Geometry) (bool, error) {
	if g.Dimension() == 0 || g.IsEmpty() || IsPlainlyValid(env, g) {
		return true, nil
	}
	valid, _, err := geosenv.Inspect(env, g, geos.Geom.IsValid)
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
		noded, err := apply(env, geos.UnaryUnion, groups[1])
		if err != nil {
			return types.Geometry{}, err
		}
		if groups[1], err = apply(env, geos.LineMerge, noded); err != nil {
			return types.Geometry{}, err
		}
	}
	if groups = slices.DeleteFunc(groups, types.Geometry.IsEmpty); len(groups) == 1 {
		return groups[0], nil
	}
	return arena.Collection(groups), nil
}
