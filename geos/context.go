// Package geos is rhumb's binding to the reentrant C API of GEOS, version 3.14 or newer.
//
// # Ownership
//
// A [Context] owns every [Geom] made in it, until [Geom.Free] or [Context.Close]. There is no
// finalizer. A Geom is a small handle that may be copied; using one that was freed is an error,
// never a crash.
//
// # Concurrency
//
// There is no lock. A context and its geometries belong to one goroutine at a time.
package geos

/*
#cgo pkg-config: geos
#cgo noescape rg_free
#cgo nocallback rg_free
#include "binding.h"
*/
import "C"

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"unsafe"
)

// Error is a failure that GEOS reported, with its message.
type Error string

func (e Error) Error() string { return string(e) }

// ErrFreed reports the use of a geometry that was freed or is another context's, or of a closed context.
var ErrFreed = errors.New("the GEOS object was freed or belongs to another context")

// Version returns the version of the GEOS library in use, such as "3.14.1".
func Version() string {
	version, _, _ := strings.Cut(C.GoString(C.GEOSversion()), "-CAPI")
	return version
}

// The loader may find another GEOS than the compiler did, and an older one answers differently.
var libraryError = sync.OnceValue(func() error {
	return checkVersion(Version(), C.GEOS_VERSION_MAJOR, C.GEOS_VERSION_MINOR)
})

func checkVersion(loaded string, headerMajor, headerMinor int) error {
	var major, minor int
	_, err := fmt.Sscanf(loaded, "%d.%d", &major, &minor)
	if err != nil || major != headerMajor || minor < headerMinor {
		return fmt.Errorf("rhumb was built for GEOS %d.%d but loaded %s: put the right library first on the "+
			"loader's path, or run go clean -cache and build again", headerMajor, headerMinor, loaded)
	}
	return nil
}

var live atomic.Int64

// Live counts the open contexts and their geometries in the whole process.
func Live() int { return int(live.Load()) }

// Context is one GEOS context with the geometries made in it.
type Context struct {
	c       *C.rg_context
	slots   []slot
	vacant  []int32
	watched context.Context
	unwatch func()
}

type slot struct {
	geometry   *C.GEOSGeometry
	prepared   *C.GEOSPreparedGeometry
	generation uint32 // how often the slot has been vacated, which tells stale handles
}

// NewContext opens a context. Close it.
func NewContext() (*Context, error) {
	if err := libraryError(); err != nil {
		return nil, err
	}
	c := C.rg_open()
	if c == nil {
		return nil, Error("out of memory")
	}
	live.Add(1)
	return &Context{c: c, watched: context.Background(), unwatch: func() {}}, nil
}

// Live counts the context's geometries.
func (c *Context) Live() int { return len(c.slots) - len(c.vacant) }

// Close frees the context and every geometry still in it. Closing it again does nothing.
func (c *Context) Close() {
	if c.c == nil {
		return
	}
	c.unwatch()
	for i, s := range c.slots {
		Geom{c, int32(i), s.generation}.Free()
	}
	C.rg_close(c.c)
	*c = Context{}
	live.Add(-1)
}

// Watch makes later operations stop with ctx's error once it is done, at GEOS's next interrupt
// check. It replaces the context watched before, and costs next to nothing when that is the same.
func (c *Context) Watch(ctx context.Context) {
	if c.c == nil || ctx.Done() == c.watched.Done() {
		return
	}
	c.unwatch()
	flag := c.interruptFlag()
	flag.Store(0)
	if ctx.Err() != nil {
		flag.Store(1)
	}
	stored := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		flag.Store(1)
		close(stored)
	})
	c.watched = ctx
	c.unwatch = func() {
		// The flag is C memory, so a store that is under way must end before it is reset or freed.
		if !stop() {
			<-stored
		}
	}
}

func (c *Context) interruptFlag() *atomic.Int32 {
	return (*atomic.Int32)(unsafe.Pointer(&c.c.interrupted))
}

// ready reports why no operation can start, if so.
func (c *Context) ready() error {
	if c == nil || c.c == nil {
		return ErrFreed
	}
	if c.interruptFlag().Load() != 0 {
		return c.watched.Err()
	}
	return nil
}

// failure returns the error of the call that just failed.
func (c *Context) failure() error {
	if err := c.ready(); err != nil {
		return err
	}
	return Error(c.message())
}

func (c *Context) message() string { return strings.TrimSpace(C.GoString(&c.c.message[0])) }

// answer decodes GEOS's three-valued result.
func (c *Context) answer(result C.char) (bool, error) {
	if result == 2 {
		return false, c.failure()
	}
	return result == 1, nil
}

// adopt takes ownership of a call's result, which is nil if it failed.
func (c *Context) adopt(geometry *C.GEOSGeometry) (Geom, error) {
	if geometry == nil {
		return Geom{}, c.failure()
	}
	if len(c.vacant) == 0 {
		c.vacant = append(c.vacant, int32(len(c.slots)))
		c.slots = append(c.slots, slot{})
	}
	i := c.vacant[len(c.vacant)-1]
	c.vacant = c.vacant[:len(c.vacant)-1]
	c.slots[i].geometry = geometry
	live.Add(1)
	return Geom{c, i, c.slots[i].generation}, nil
}

// Geom is a handle to a geometry in GEOS's memory. The zero value is like one that was freed.
type Geom struct {
	context    *Context
	index      int32
	generation uint32
}

// Free releases the geometry. Freeing it again does nothing.
func (g Geom) Free() {
	s := g.slot()
	if s == nil {
		return
	}
	C.rg_free(g.context.c, s.geometry, s.prepared)
	*s = slot{generation: s.generation + 1}
	g.context.vacant = append(g.context.vacant, g.index)
	live.Add(-1)
}

func (g Geom) slot() *slot {
	if g.context == nil || int(g.index) >= len(g.context.slots) {
		return nil
	}
	if s := &g.context.slots[g.index]; s.generation == g.generation && s.geometry != nil {
		return s
	}
	return nil
}

// operands returns the slots of g and other if an operation on them can start.
// An operation on one geometry passes it twice.
func (g Geom) operands(other Geom) (a, b *slot, err error) {
	a, b = g.slot(), other.slot()
	if a == nil || b == nil || g.context != other.context {
		return nil, nil, ErrFreed
	}
	return a, b, g.context.ready()
}
