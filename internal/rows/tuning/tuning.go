// Package tuning has the methods of package types that only rhumb's own packages may call.
package tuning

import (
	"github.com/rhumb-geo/rhumb/internal/base/derived"
	"github.com/rhumb-geo/rhumb/internal/base/private"
	"github.com/rhumb-geo/rhumb/types"
)

// What is derived from a value once, and then shared.
var (
	// Reuse notes a use of g, and returns its memo from the second use on. It returns nil for the
	// first use, which seldom repays an index, and for a point.
	//
	// This is how constants, dictionary entries and the sides of a join all get prepared once.
	Reuse = private.Borrow[func(g types.Geometry) *derived.Memo]("types.reuse")

	// WithMemo returns the same column with a memo of all its values, which must not change while it is in
	// use. Dictionaries that are taken from it share the memo. A join gives one to its build side, so that
	// a function can find what it has derived for a value by position, without reading the value.
	WithMemo = private.Borrow[func(*types.Column) *types.Column]("types.withMemo")

	// MemoOf returns the memo of the column's values, or nil if it has none.
	MemoOf = private.Borrow[func(*types.Column) *derived.Memo]("types.memoOf")
)

// WatchArena and WatchBuilder have notify called before each allocation from the heap, with its size.
var (
	WatchArena   = private.Borrow[func(a *types.Arena, notify func(bytes int64))]("types.watchArena")
	WatchBuilder = private.Borrow[func(b *types.Builder, notify func(bytes int64))]("types.watchBuilder")
)

// Reserve makes room in a builder for so many rows in all, which spares it the copies of growing to that.
var Reserve = private.Borrow[func(b *types.BatchBuilder, rows int)]("types.reserve")

// Keys as integers; see [types.WithOrdinals].
var (
	// HasOrdinals reports whether the two functions below may be called.
	HasOrdinals = private.Borrow[func(*types.Keys) bool]("types.hasOrdinals")

	// Ordinals returns numbers that are equal and ordered just as the values are. No row may be NULL.
	// The result must not be modified, and is valid until the next use of k.
	Ordinals = private.Borrow[func(k *types.Keys, c *types.Column, rows []int32) []int64]("types.ordinals")

	// PackedOrdinals is Ordinals for a caller that can shift in its own loop, which for some types
	// saves a pass over the column. Ordinal i is packed[i] >> shift.
	PackedOrdinals = private.Borrow[func(k *types.Keys, c *types.Column, rows []int32) (packed []int64, shift uint8)]("types.packedOrdinals")
)
