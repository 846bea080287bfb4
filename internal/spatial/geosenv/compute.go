package geosenv

import (
	"github.com/rhumb-geo/rhumb/geos"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// Call is an operation with its arguments. It is plain data, so it can be changed and computed again.
type Call struct {
	Operation geos.Operation
	// B is for overlays, and Parameter for the operations that take a length or a ratio.
	A, B      types.Geometry
	Parameter float64
	// KeepRepeats imports the operands by [geos.Context.ImportWithRepeats].
	KeepRepeats bool
}

// Compute returns the result of a call, in the env's arena. Every geometry that GEOS makes for one of
// rhumb's own functions comes through here. The operands reach GEOS wound as they are.
func Compute(env *registry.Env, call Call) (types.Geometry, error) {
	scope, err := Open(env)
	if err != nil {
		return types.Geometry{}, err
	}
	defer scope.Close()
	result, err := scope.keep(scope.operate(call))
	if err != nil {
		return types.Geometry{}, err
	}
	return result.Export(env.Arena())
}

func (s Scope) operate(call Call) (geos.Geom, error) {
	s.reserve(importedBytes(call.A) + importedBytes(call.B) + workingBytes(call))
	load := s.context.Import
	if call.KeepRepeats {
		load = s.context.ImportWithRepeats
	}
	a, err := s.keep(load(call.A))
	if err != nil {
		return geos.Geom{}, err
	}
	if !call.Operation.IsOverlay() {
		return a.Apply(call.Operation, call.Parameter)
	}
	b, err := s.keep(load(call.B))
	if err != nil {
		return geos.Geom{}, err
	}
	return a.Overlay(call.Operation, b)
}

// Inspect runs [geos.Geom.IsValid] or [geos.Geom.IsSimple] on g.
func Inspect(env *registry.Env, g types.Geometry, test func(geos.Geom) (bool, geos.Flaw, error)) (bool, geos.Flaw, error) {
	scope, err := Open(env)
	if err != nil {
		return false, geos.Flaw{}, err
	}
	defer scope.Close()
	geom, err := scope.Import(g)
	if err != nil {
		return false, geos.Flaw{}, err
	}
	return test(geom)
}
