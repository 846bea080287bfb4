package capi

// #include "binding.h"
import "C"

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/rhumb-geo/rhumb/internal/base/limit"
	"github.com/rhumb-geo/rhumb/types"
)

// object is what a handle names.
type object interface {
	// kind names the type in errors, such as "an evaluator". It is also called on a nil pointer.
	kind() string
	// size returns roughly the bytes held.
	size() int64
	close() error
}

// handle guards an object against the mistakes that C allows: a second thread, and use after closing.
type handle struct {
	id     C.rhumb_handle
	object object
	// ctx ends when the handle can take no more calls, and its cause is what those calls return.
	ctx    context.Context
	fail   context.CancelCauseFunc
	busy   sync.RWMutex
	held   atomic.Int64
	budget atomic.Int64
}

var (
	handles    sync.Map // of C.rhumb_handle to *handle
	lastHandle atomic.Uint64
	totalHeld  atomic.Int64

	errCanceled = types.Errorf(types.UserCanceled, "the call was cancelled")
)

// open gives the object a handle.
func open(o object) C.rhumb_handle {
	h := &handle{id: C.rhumb_handle(lastHandle.Add(1)), object: o}
	h.ctx, h.fail = context.WithCancelCause(limit.WithCache(context.Background(), h.cacheRoom))
	h.hold(o.size())
	handles.Store(h.id, h)
	return h.id
}

func find(id C.rhumb_handle) (*handle, error) {
	if h, ok := handles.Load(id); ok {
		return h.(*handle), nil
	}
	return nil, stale(id)
}

func stale(id C.rhumb_handle) error { return misuse("handle %d is closed, or was never opened", id) }

// use runs an exported function on an object that it has to itself. A body that may have grown the
// object calls h.account before it writes its results.
func use[T object](id C.rhumb_handle, body func(h *handle, o T) error) *C.rhumb_error {
	return enter(id, (*sync.RWMutex).TryLock, (*sync.RWMutex).Unlock, body)
}

// share is use for a body that only reads the object, which threads may do at once.
func share[T object](id C.rhumb_handle, body func(h *handle, o T) error) *C.rhumb_error {
	return enter(id, (*sync.RWMutex).TryRLock, (*sync.RWMutex).RUnlock, body)
}

func enter[T object](
	id C.rhumb_handle, tryLock func(*sync.RWMutex) bool, unlock func(*sync.RWMutex), body func(*handle, T) error,
) *C.rhumb_error {
	return call(func() error {
		h, err := find(id)
		if err != nil {
			return err
		}
		o, ok := h.object.(T)
		if !ok {
			return misuse("handle %d is %s, and the call needs %s", id, h.object.kind(), o.kind())
		}
		if !tryLock(&h.busy) {
			return misuse("handle %d is in another call: %s takes one at a time", id, o.kind())
		}
		defer unlock(&h.busy)
		if h.ctx.Err() != nil {
			return context.Cause(h.ctx)
		}
		err = guarded(func() error { return body(h, o) })
		if errors.Is(err, context.Canceled) && h.ctx.Err() != nil {
			return context.Cause(h.ctx)
		}
		return err
	})
}

func (h *handle) hold(bytes int64) (total int64) { return totalHeld.Add(bytes - h.held.Swap(bytes)) }

// allowance returns the bytes that the object may come to hold in this call, or 0 for no limit.
func (h *handle) allowance() int64 {
	budget, most := h.budget.Load(), current.Load().memoryLimit
	if most == 0 {
		return budget
	}
	spare := max(1, h.held.Load()+max(0, most-totalHeld.Load()))
	if budget == 0 {
		return spare
	}
	return min(budget, spare)
}

// cacheRoom is 0 if nothing limits the handle.
func (h *handle) cacheRoom() int64 { return (h.allowance() + limit.CacheShare - 1) / limit.CacheShare }

// account notes what the object holds now, and fails the handle if that is too much.
func (h *handle) account() error {
	before, held := h.held.Load(), h.object.size()
	total := h.hold(held)
	if budget := h.budget.Load(); budget > 0 && held > budget {
		return h.spoil(types.Errorf(types.ExceededLocalMemoryLimit,
			"%s holds %d bytes, and its budget is %d", h.object.kind(), held, budget))
	}
	// Only a handle that grew is to blame, so that one large query does not fail all the others.
	if most := current.Load().memoryLimit; most > 0 && total > most && held > before {
		return h.spoil(types.Errorf(types.ExceededLocalMemoryLimit,
			"%s grew to %d bytes, so all handles hold %d, and options.memory_bytes is %d", h.object.kind(), held, total, most))
	}
	return nil
}

// spoil returns err. Unless it is nil, every later call on the handle returns it too.
func (h *handle) spoil(err error) error {
	if err != nil {
		h.fail(err)
	}
	return err
}

//export rhumb_close
func rhumb_close(id C.rhumb_handle) *C.rhumb_error {
	return call(func() error {
		if id == 0 {
			return nil
		}
		found, ok := handles.LoadAndDelete(id)
		if !ok {
			return stale(id)
		}
		h := found.(*handle)
		h.fail(errCanceled)
		h.busy.Lock()
		defer h.busy.Unlock()
		h.hold(0)
		return h.object.close()
	})
}

//export rhumb_cancel
func rhumb_cancel(id C.rhumb_handle) *C.rhumb_error {
	return call(func() error {
		h, err := find(id)
		if err == nil {
			h.fail(errCanceled)
		}
		return err
	})
}

//export rhumb_memory
func rhumb_memory(id C.rhumb_handle, bytes *C.int64_t) *C.rhumb_error {
	return call(func() error {
		if bytes == nil {
			return missing("bytes")
		}
		if id == 0 {
			*bytes = C.int64_t(totalHeld.Load())
			return nil
		}
		h, err := find(id)
		if err == nil {
			*bytes = C.int64_t(h.held.Load())
		}
		return err
	})
}

//export rhumb_count_handles
func rhumb_count_handles(count *C.int64_t) *C.rhumb_error {
	return call(func() error {
		if count == nil {
			return missing("count")
		}
		*count = 0
		for range handles.Range {
			*count++
		}
		return nil
	})
}

//export rhumb_set_budget
func rhumb_set_budget(id C.rhumb_handle, bytes C.int64_t) *C.rhumb_error {
	return call(func() error {
		if bytes < 0 {
			return misuse("a budget of %d bytes is negative: use 0 for no limit", bytes)
		}
		h, err := find(id)
		if err == nil {
			h.budget.Store(int64(bytes))
		}
		return err
	})
}
