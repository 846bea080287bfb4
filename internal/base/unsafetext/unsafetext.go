// Package unsafetext reads bytes as a string, and a string as bytes, without copying.
package unsafetext

import "unsafe"

// String returns a view of b, which must not change while the string is in use.
func String(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// Bytes returns a view of s, which must not be written to.
func Bytes(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }
