// Package geosenv gives SQL functions the GEOS context of their evaluator. [Compute] makes a geometry, and
// [Inspect] tests one. For other questions, open a scope:
//
//	scope, err := geosenv.Open(env)
//	if err != nil { … }
//	defer scope.Close()
//	geom, err := scope.Import(g)
//
// Handles never outlive a scope. What passes between functions is always a view.
package geosenv

import (
	"fmt"

	"github.com/rhumb-geo/rhumb/geos"
	"github.com/rhumb-geo/rhumb/internal/base/derived"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// state is what an env keeps between calls.
type state struct {
	context     *geos.Context
	temporaries []geos.Geom // of the open scopes, the innermost last
	open        int
	prepared    cache
	// passing is the bytes of the temporaries and of the work on them. They count until the outermost scope closes.
	passing  int64
	hasGrown bool // the cache, since it was last held to its budget
}

// Close frees the context, and reports geometries that no scope took charge of.
func (s *state) Close() error {
	if s.context == nil {
		return nil
	}
	defer s.context.Close()
	s.prepared.shrink(-1, 0)
	if leaked := s.context.Live(); leaked != 0 {
		return fmt.Errorf("%d GEOS geometries outlived their scope", leaked)
	}
	return nil
}

// Scope owns the GEOS geometries of one call. Scopes nest, and close in reverse order.
type Scope struct {
	*state
	env   *registry.Env
	start int
}

// Open starts a scope, in which GEOS stops when env's context is done. Close it.
func Open(env *registry.Env) (Scope, error) {
	s := registry.Local[state](env)
	if s.context == nil {
		var err error
		if s.context, err = geos.NewContext(); err != nil {
			return Scope{}, types.Errorf(types.GenericInternalError, "%w", err)
		}
	}
	s.context.Watch(env.Context())
	s.open++
	return Scope{s, env, len(s.temporaries)}, nil
}

// Close frees the scope's geometries.
func (s Scope) Close() {
	for _, geom := range s.temporaries[s.start:] {
		geom.Free()
	}
	s.temporaries = s.temporaries[:s.start]
	if s.open--; s.open > 0 {
		return
	}
	// Only now can no handle from the cache be in use. The latest stays however large it is, since it is likely to
	// be needed for the next row, and would then take as much again.
	if s.hasGrown {
		s.passing += s.prepared.shrink(min(preparedBudget, cacheRoom(s.env)), 1)
	}
	hold(s.env, -s.passing)
	s.passing, s.hasGrown = 0, false
}

// reserve counts memory that GEOS is about to take against the env's limit.
func (s Scope) reserve(bytes int64) {
	hold(s.env, bytes)
	s.passing += bytes
}

// Import copies g into GEOS for the life of the scope.
func (s Scope) Import(g types.Geometry) (geos.Geom, error) {
	s.reserve(importedBytes(g))
	return s.keep(s.context.Import(g))
}

// keep puts a new geometry in the scope's charge.
func (s Scope) keep(geom geos.Geom, err error) (geos.Geom, error) {
	if err == nil {
		s.temporaries = append(s.temporaries, geom)
	}
	return geom, err
}

// Prepared returns g prepared, from the env's cache if it is there. memo is what tuning.Reuse returned;
// if that is nil, this is Import. The handle is valid until the scope closes, and must not be freed.
func (s Scope) Prepared(g types.Geometry, memo *derived.Memo) (geos.Geom, error) {
	if memo == nil {
		return s.Import(g)
	}
	if geom, ok := s.prepared.get(memo); ok {
		return geom, nil
	}
	bytes := importedBytes(g)
	s.reserve(bytes)
	geom, err := s.context.Import(g)
	if err != nil {
		return geos.Geom{}, err
	}
	if err := geom.Prepare(); err != nil {
		geom.Free()
		return geos.Geom{}, err
	}
	s.prepared.put(memo, geom, bytes)
	s.passing, s.hasGrown = s.passing-bytes, true
	return geom, nil
}
