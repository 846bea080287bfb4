package types

import (
	"reflect"
	"unsafe"

	"github.com/rhumb-geo/rhumb/internal/base/reuse"
)

// storage is what can be done to a slice of values without knowing their Go type.
// Each `any` below is a []T of the physical type.
type storage interface {
	// holds reports whether a Go type has the stored type's memory layout.
	holds(reflect.Type) bool
	// adopt returns n values at data, which the caller has checked with holds.
	adopt(data unsafe.Pointer, n int) any
	open(values any) (data unsafe.Pointer, n int)
	resize(values any, n int) any
	// reserve makes room for n values, and keeps the length.
	reserve(values any, n int) any
	// growth returns the bytes that resize would allocate.
	growth(values any, n int) int64
	slice(values any, start, end int) any
	// assign sets target's value at each of rows to source's, without copying what they point to.
	assign(target, source *Column, rows []int32)
	// keep sets the builder's values from start on to deep copies of source's rows.
	keep(b *Builder, start int, source *Column, rows []int32)
	size(values any) int64
}

type sliceStorage[T any] struct {
	clone func(*Builder, T) T // nil when a value points to nothing
}

func (sliceStorage[T]) holds(t reflect.Type) bool {
	stored := reflect.TypeFor[T]()
	return t.Kind() == stored.Kind() && t.ConvertibleTo(stored)
}

func (sliceStorage[T]) adopt(data unsafe.Pointer, n int) any { return unsafe.Slice((*T)(data), n) }

func (sliceStorage[T]) open(values any) (unsafe.Pointer, int) {
	typed, _ := values.([]T)
	return unsafe.Pointer(unsafe.SliceData(typed)), len(typed)
}

func (sliceStorage[T]) resize(values any, n int) any {
	typed, ok := values.([]T)
	if ok && len(typed) == n {
		return values
	}
	if n > cap(typed) {
		// Doubling, where append would add a quarter, keeps a large builder from being copied often.
		typed = reserved(typed, max(n, 2*cap(typed)))
	}
	return typed[:n]
}

func (sliceStorage[T]) reserve(values any, n int) any {
	if typed := values.([]T); n > cap(typed) {
		return reserved(typed, n)
	}
	return values
}

// reserved returns a copy with room for n values. Unlike append, make does not touch new pages to clear them, so
// room that is never used takes no memory.
func reserved[T any](values []T, n int) []T { return append(make([]T, 0, n), values...) }

func (sliceStorage[T]) growth(values any, n int) int64 {
	if typed, _ := values.([]T); n > cap(typed) {
		return int64(max(n, 2*cap(typed))) * int64(unsafe.Sizeof(*new(T)))
	}
	return 0
}

func (sliceStorage[T]) slice(values any, start, end int) any { return values.([]T)[start:end:end] }

func (sliceStorage[T]) assign(target, source *Column, rows []int32) {
	to, from, positions := target.values.([]T), source.values.([]T), source.Positions()
	for _, row := range rows {
		if source.IsNull(row) {
			target.SetNull(row)
		} else {
			to[row] = from[positions[row]]
		}
	}
}

func (s sliceStorage[T]) keep(b *Builder, start int, source *Column, rows []int32) {
	to, from, positions := b.column.values.([]T)[start:], source.values.([]T), source.Positions()
	for i, row := range rows {
		switch {
		case source.IsNull(row):
			to[i] = *new(T)
			b.column.SetNull(int32(start + i))
		case s.clone == nil:
			to[i] = from[positions[row]]
		default:
			to[i] = s.clone(b, from[positions[row]])
		}
	}
}

func (sliceStorage[T]) size(values any) int64 {
	typed, _ := values.([]T)
	return reuse.Bytes(typed)
}
