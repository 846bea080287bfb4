// Package reuse lets a loop over batches keep its scratch memory.
package reuse

import "slices"

// Sized makes *buffer hold n elements with arbitrary contents, in its own memory if it has room, and returns it.
func Sized[T any](buffer *[]T, n int) []T {
	if n > cap(*buffer) {
		*buffer = slices.Grow((*buffer)[:0], n)
	}
	*buffer = (*buffer)[:n]
	return *buffer
}
