package registry

import (
	"cmp"
	"sync/atomic"

	"github.com/rhumb-geo/rhumb/internal/base/limit"
	"github.com/rhumb-geo/rhumb/internal/base/private"
	"github.com/rhumb-geo/rhumb/internal/rows/tuning"
	"github.com/rhumb-geo/rhumb/types"
)

// meter follows the memory of a batch's results as they are made, since a few rows can ask for gigabytes.
type meter struct {
	limit    int64 // 0 stands for limit.BatchBytes
	reserved int64 // the bytes that are not in the arena, such as arrays' elements
	exceeded bool
}

// Package internal/spatial/geosenv borrows these.
func init() {
	private.Lend("registry.hold", func(e *Env, bytes int64) {
		if bytes > 0 {
			e.checkRoom(bytes)
		}
		e.foreign += bytes
	})
	private.Lend("registry.cacheRoom", func(e *Env) int64 { return min(e.mostBytes()/limit.CacheShare, limit.Cache(e.Context())) })
}

// elementBytes is right for tiles and cells, which make the long arrays. Coordinates are in the arena.
const elementBytes = 8

var alwaysSet = func() *atomic.Bool {
	set := new(atomic.Bool)
	set.Store(true)
	return set
}()

// Reserve notes memory that a [Kernel] is about to take for results, other than from the arena. If the
// batch then needs more than its limit, Reserve does not return: it unwinds the kernel by a panic,
// and the whole call fails with EXCEEDED_LOCAL_MEMORY_LIMIT.
func (e *Env) Reserve(bytes int64) {
	e.checkRoom(bytes)
	e.reserved += bytes
}

func (e *Env) checkRoom(bytes int64) {
	if e.Size()+bytes > e.mostBytes() {
		e.reserved, e.exceeded = e.reserved+bytes, true
		panic(types.ExceededLocalMemoryLimit)
	}
}

func (m *meter) mostBytes() int64 { return cmp.Or(m.limit, limit.BatchBytes) }

func (m *meter) tooLarge() error {
	return types.Errorf(types.ExceededLocalMemoryLimit,
		"the results for one batch of rows need more than the limit of %s", limit.Size(m.mostBytes()))
}

// dropLargeArena lets go of an arena that has grown large, or it would count against every later batch.
// What it keeps leaves a batch three quarters of the default limit.
func (e *Env) dropLargeArena() {
	if e.arena.Size() > limit.BatchBytes/4 {
		e.arena = types.Arena{}
		tuning.WatchArena(&e.arena, e.checkRoom)
	}
}

// beginResults spares the functions that return no array, since the arena reports for itself.
func (e *Env) beginResults(t *types.Type) {
	e.slowPath = e.canceled
	if t.Element() != nil {
		e.slowPath = alwaysSet
	}
}

func (e *Env) measure(out *types.Column, row int32) {
	if out.Type().Element() != nil {
		e.Reserve(int64(types.Values[types.Array](out)[row].Len()) * elementBytes)
	}
}
