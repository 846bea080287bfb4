package adapt

import (
	"reflect"
	"sync"

	"github.com/twpayne/go-geos"

	"github.com/rhumb-geo/rhumb/registry"
)

// idleContexts keeps the contexts of closed sessions for the next ones. go-geos never frees a context,
// so one that is dropped, as a sync.Pool would drop it, is lost for good.
var idleContexts struct {
	sync.Mutex
	contexts []*geos.Context
}

// session is what one evaluator's adapted functions share.
type session struct {
	env          *registry.Env
	context      *geos.Context
	stopWatching func()
	// The rest is the running call's.
	arguments []reflect.Value
	owned     []*geos.Geom
}

func (s *session) geosContext() *geos.Context {
	if s.context == nil {
		s.context = takeContext()
		s.stopWatching = s.context.SetInterruptCallback(func() bool { return s.env.Context().Err() != nil })
	}
	return s.context
}

func takeContext() *geos.Context {
	idleContexts.Lock()
	defer idleContexts.Unlock()
	last := len(idleContexts.contexts) - 1
	if last < 0 {
		return newLastingContext()
	}
	context := idleContexts.contexts[last]
	idleContexts.contexts = idleContexts.contexts[:last]
	return context
}

// Close hands the context back. The env calls it.
func (s *session) Close() error {
	if s.context != nil {
		s.stopWatching()
		idleContexts.Lock()
		defer idleContexts.Unlock()
		idleContexts.contexts, s.context = append(idleContexts.contexts, s.context), nil
	}
	return nil
}

// adopt takes charge of the go-geos geometries in a result, even one that came with an error.
func (s *session) adopt(result reflect.Value) {
	if g, ok := reflect.TypeAssert[*geos.Geom](result); ok {
		s.owned = append(s.owned, g)
	} else if list, ok := reflect.TypeAssert[[]*geos.Geom](result); ok {
		s.owned = append(s.owned, list...)
	}
}

// endCall frees the call's geometries. Destroy passes over nil, a part of another geometry and one
// that is destroyed already, so a function may return its argument or put it in a collection.
func (s *session) endCall() {
	for _, g := range s.owned {
		g.Destroy()
	}
	clear(s.owned)
	clear(s.arguments)
	s.owned, s.arguments = s.owned[:0], s.arguments[:0]
}
