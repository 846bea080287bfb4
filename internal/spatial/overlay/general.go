package overlay

import (
	"cmp"

	"github.com/rhumb-geo/rhumb/geos"
	"github.com/rhumb-geo/rhumb/internal/algo/planar"
	"github.com/rhumb-geo/rhumb/internal/spatial/checked"
	"github.com/rhumb-geo/rhumb/internal/spatial/geosenv"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// general overlays any two geometries.
func general(env *registry.Env, a, b types.Geometry, op *operation) (result types.Geometry, err error) {
	whole := a
	if op.clips[0] && gainsByClip(a, b) {
		a = clipped(env, a, b)
	}
	if op.clips[1] && (!op.clips[0] || gainsByClip(b, whole)) {
		b = clipped(env, b, whole)
	}
	if a, err = operand(env, a); err != nil {
		return result, err
	}
	if b, err = operand(env, b); err != nil {
		return result, err
	}
	return task{env, env.Arena(), op.rule, a, b}.solve()
}

// gainsByClip is true of the larger operand of an intersection, and of one that lies mostly outside the other's box.
func gainsByClip(g, other types.Geometry) bool {
	return g.NumVertices() >= other.NumVertices() || g.Box().Intersection(other.Box()).HalfPerimeter() < 0.7*g.Box().HalfPerimeter()
}

// operand returns g made valid, and dissolved if it is a collection of many parts.
func operand(env *registry.Env, g types.Geometry) (types.Geometry, error) {
	if isCollection(g) && countParts(g) > fewAreas {
		return dissolve(env, []types.Geometry{g}, 0)
	}
	return repaired(env, g)
}

func apply(env *registry.Env, op geos.Operation, g types.Geometry) (types.Geometry, error) {
	return geosenv.Compute(env, geosenv.Call{Operation: op, A: g})
}

// repaired returns g made valid, by the rule that agrees best with Presto.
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
	valid, err := MakeValid(env, g, func() (types.Geometry, error) { return apply(env, geos.MakeValid, g) })
	return env.Arena().Oriented(valid), err
}

// IsValid reports whether g, which is no collection, is valid as the OGC defines it.
func IsValid(env *registry.Env, g types.Geometry) (bool, error) {
	if g.Dimension() == 0 || g.IsEmpty() || IsPlainlyValid(env, g) || arePlainLines(g) {
		return true, nil
	}
	valid, _, err := geosenv.Inspect(env, g, geos.Geom.IsValid)
	return valid, err
}

// arePlainLines reports whether g is finite lines that each start with an edge of some length.
func arePlainLines(g types.Geometry) bool {
	if g.Dimension() != 1 || geos.CheckOrdinates(g) != nil {
		return false
	}
	for i := range g.NumPaths() {
		if line := planar.Points(g.Path(i)); len(line) < 2 || line[0] == line[1] {
			return false
		}
	}
	return true
}

// CheckValidity returns a fault if g has a Polygon or MultiPolygon that is not valid.
func CheckValidity(env *registry.Env, g types.Geometry) error {
	for leaf := range g.Leaves {
		if leaf.Dimension() < 2 {
			continue
		}
		if valid, err := IsValid(env, leaf); !valid {
			return cmp.Or(err, error(checked.Fault("a polygon is not valid")))
		}
	}
	return nil
}
