package limit

import (
	"context"
	"math"
)

// CacheShare is what an evaluator's limit is divided by for its cache, which leaves most of the limit to results.
const CacheShare = 4

type cacheKey struct{}

// WithCache returns a context in which each evaluator keeps at most so many bytes for reuse in later calls.
// bytes is asked each time, and gives 0 for no limit.
func WithCache(ctx context.Context, bytes func() int64) context.Context {
	return context.WithValue(ctx, cacheKey{}, bytes)
}

// Cache returns the bytes that [WithCache] allows.
func Cache(ctx context.Context) int64 {
	if bytes, ok := ctx.Value(cacheKey{}).(func() int64); ok {
		if most := bytes(); most > 0 {
			return most
		}
	}
	return math.MaxInt64
}
