// Package share spreads a loop over the threads that a context allows, for steps such as building an index,
// during which a statement's other threads would only wait.
package share

import (
	"context"
	"sync"
	"sync/atomic"
)

type threadsKey struct{}

// WithThreads allows loops under the returned context so many threads. Without it they have one.
func WithThreads(ctx context.Context, threads int) context.Context {
	return context.WithValue(ctx, threadsKey{}, threads)
}

// Each calls work for each number below count, on the caller's goroutine and perhaps on others, and returns once
// those calls have. When ctx is done it leaves out the rest. A panic in any of them is the caller's.
func Each(ctx context.Context, count int, work func(i int)) {
	threads := 1
	if count > 1 {
		threads, _ = ctx.Value(threadsKey{}).(int)
	}
	if threads <= 1 {
		for i := 0; i < count && ctx.Err() == nil; i++ {
			work(i)
		}
		return
	}
	var taken atomic.Int64
	var failure atomic.Pointer[any]
	take := func() {
		defer func() {
			if cause := recover(); cause != nil {
				failure.Store(&cause)
			}
		}()
		for i := int(taken.Add(1)) - 1; i < count && ctx.Err() == nil; i = int(taken.Add(1)) - 1 {
			work(i)
		}
	}
	var others sync.WaitGroup
	for range min(threads, count) - 1 {
		others.Go(take)
	}
	take()
	others.Wait()
	if cause := failure.Load(); cause != nil {
		panic(*cause)
	}
}

// Stretch is the length of what [Stretches] hands out. For a cheap step that is about a tenth of a
// millisecond, which is ten times what it costs to wake a thread.
const Stretch = 1 << 14

// Stretches is [Each] for a cheap step on many elements, which work gets from start up to end.
func Stretches(ctx context.Context, elements int, work func(start, end int)) {
	Each(ctx, (elements+Stretch-1)/Stretch, func(i int) { work(i*Stretch, min((i+1)*Stretch, elements)) })
}
