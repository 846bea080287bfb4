// Package unsafeslice reads bytes as values that hold no pointer, and such values as bytes, without copying.
package unsafeslice

import "unsafe"

// Cast returns a view of as many whole values as b holds, in the host's byte order.
func Cast[T any](b []byte) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(b))), len(b)/int(unsafe.Sizeof(*new(T))))
}

// Bytes returns a view of the values' memory.
func Bytes[T any](values []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), len(values)*int(unsafe.Sizeof(*new(T))))
}
