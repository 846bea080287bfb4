// Package reuse lets a loop over batches keep its scratch memory.
package reuse

import (
	"slices"
	"unsafe"
)

// Sized makes *buffer hold n elements with arbitrary contents, in its own memory if it has room, and returns it.
func Sized[T any](buffer *[]T, n int) []T {
	if n > cap(*buffer) {
		*buffer = slices.Grow((*buffer)[:0], n)
	}
	*buffer = (*buffer)[:n]
	return *buffer
}

// Bytes returns the memory that a buffer holds, used or not, without what its elements point to.
func Bytes[T any](buffer []T) int64 { return int64(cap(buffer)) * int64(unsafe.Sizeof(*new(T))) }
