package types

import (
	"reflect"
	"unsafe"

	"github.com/rhumb-geo/rhumb/internal/base/reuse"
	"github.com/rhumb-geo/rhumb/internal/base/unsafetext"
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
	// clone replaces values, of which some may be zero, by copies in the builder's memory. It is nil if they point to nothing.
	clone func(*Builder, []T)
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
	to, from, positions := b.column.values.([]T)[start:start+len(rows)], source.values.([]T), source.Positions()
	// Gathering and copying are separate loops, so that the cache misses of scattered rows overlap in each.
	if source.Nulls() == nil {
		for i, row := range rows {
			to[i] = from[positions[row]]
		}
	} else {
		for i, row := range rows {
			if source.IsNull(row) {
				to[i] = *new(T)
				b.column.SetNull(int32(start + i))
			} else {
				to[i] = from[positions[row]]
			}
		}
	}
	if s.clone != nil {
		s.clone(b, to)
	}
}

func cloneTexts(b *Builder, texts []string) {
	for i, text := range texts {
		texts[i] = b.arena.Text(unsafetext.Bytes(text))
	}
}

func cloneBinaries(b *Builder, binaries [][]byte) {
	for i, bytes := range binaries {
		binaries[i] = b.arena.CopyBytes(bytes)
	}
}

func cloneGeometries(b *Builder, geometries []Geometry) {
	points := 0
	for points < len(geometries) && geometries[points].tag == uint8(Point) && geometries[points].floats == 2 {
		points++
	}
	xy := b.arena.Floats(2 * points)
	for i := range geometries[:points] {
		g := &geometries[i]
		*(*[2]float64)(xy[2*i:]) = *(*[2]float64)(unsafe.Pointer(g.xy))
		g.xy = &xy[2*i]
	}
	for i := points; i < len(geometries); i++ {
		geometries[i] = b.arena.Clone(geometries[i])
	}
}

func (sliceStorage[T]) size(values any) int64 {
	typed, _ := values.([]T)
	return reuse.Bytes(typed)
}
