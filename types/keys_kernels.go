package types

import (
	"bytes"
	"math"
	"math/bits"
	"strings"
	"unsafe"

	"github.com/cespare/xxhash/v2"

	"github.com/rhumb-geo/rhumb/internal/base/order"
	"github.com/rhumb-geo/rhumb/internal/base/reuse"
)

// gather returns the values of rows side by side: in place if they already are, or else in buffer.
// T was checked against the column's type when the hooks were declared.
func gather[T any](c *Column, rows []int32, buffer *[]T) []T {
	data, n := c.typ.storage.open(c.values)
	values := unsafe.Slice((*T)(data), n)
	if c.IsFlat() && isRun(rows) {
		return values[rows[0]:][:len(rows)]
	}
	gathered := reuse.Sized(buffer, len(rows))
	if c.IsFlat() {
		for i, row := range rows {
			gathered[i] = values[row]
		}
		return gathered
	}
	positions := c.positions
	for i, row := range rows {
		gathered[i] = values[positions[row]]
	}
	return gathered
}

// isRun tells without reading them that rows are consecutive: they are one row, or part of [AllRows].
func isRun(rows []int32) bool {
	if len(rows) <= 1 {
		return len(rows) == 1
	}
	all := counting.known.Load()
	return all != nil && int(rows[0]) < len(*all) && &(*all)[rows[0]] == &rows[0]
}

type hookKernel[T any] struct {
	compareHook func(a, b []T, out []int8)
	hashHook    func(values []T, out []uint64)
	a, b        []T
}

func (k *hookKernel[T]) hash(c *Column, rows []int32, out []uint64) {
	k.hashHook(gather(c, rows, &k.a), out)
}

func (k *hookKernel[T]) compare(a *Column, aRows []int32, b *Column, bRows []int32, _ NullRule, out []int8) {
	k.compareHook(gather(a, aRows, &k.a), gather(b, bRows, &k.b), out)
	for i, sign := range out {
		out[i] = oneIf(sign > 0) - oneIf(sign < 0)
	}
}

type ordinalSource interface {
	ordinals(c *Column, rows []int32) []int64
	packedOrdinals(c *Column, rows []int32) (packed []int64, shift uint8)
}

type ordinalKernel[T any] struct {
	ordinalHook func(values []T, out []int64)  // nil when T is int64, and a value is its own ordinal
	hashHook    func(values []T, out []uint64) // nil to hash the ordinal
	shift       uint8                          // if not 0, values are stored as int64, and an ordinal is a value without that many low bits
	values      []T
	a, b        []int64
}

func (k *ordinalKernel[T]) ordinals(c *Column, rows []int32) []int64 { return k.convert(c, rows, &k.a) }

func (k *ordinalKernel[T]) packedOrdinals(c *Column, rows []int32) ([]int64, uint8) {
	return k.packed(c, rows, &k.a)
}

func (k *ordinalKernel[T]) packed(c *Column, rows []int32, buffer *[]int64) ([]int64, uint8) {
	if k.shift == 0 {
		return k.convert(c, rows, buffer), 0
	}
	return gather(c, rows, buffer), k.shift
}

func (k *ordinalKernel[T]) convert(c *Column, rows []int32, buffer *[]int64) []int64 {
	if k.ordinalHook == nil {
		return gather(c, rows, buffer)
	}
	out := reuse.Sized(buffer, len(rows))
	k.ordinalHook(gather(c, rows, &k.values), out)
	return out
}

func (k *ordinalKernel[T]) hash(c *Column, rows []int32, out []uint64) {
	if k.hashHook != nil {
		k.hashHook(gather(c, rows, &k.values), out)
		return
	}
	hashOrdinals(k.ordinals(c, rows), out)
}

func hashOrdinals(ordinals []int64, out []uint64) {
	out = out[:len(ordinals)]
	for i, ordinal := range ordinals {
		out[i] = hashBigint(ordinal)
	}
}

func (k *ordinalKernel[T]) compare(a *Column, aRows []int32, b *Column, bRows []int32, _ NullRule, out []int8) {
	left, shift := k.packed(a, aRows, &k.a)
	left = left[:len(out)]
	if b.constant && len(bRows) > 0 {
		y := k.convert(b, bRows[:1], &k.b)[0]
		for i, x := range left {
			x >>= shift & 63 // the mask spares the compiler's test for a shift of 64 or more
			out[i] = oneIf(x > y) - oneIf(x < y)
		}
		return
	}
	right, _ := k.packed(b, bRows, &k.b)
	order.Compare(left, right, shift, out)
}

// hashBigint is Presto Java's hash of an integer of any width: one round of xxHash64, with its primes 2 and 1.
func hashBigint(value int64) uint64 {
	return bits.RotateLeft64(uint64(value)*0xC2B2AE3D27D4EB4F, 31) * 0x9E3779B185EBCA87
}

func integerOrdinals[T int8 | int16 | int32](values []T, out []int64) {
	for i, value := range values {
		out[i] = int64(value)
	}
}

func booleanOrdinals(values []bool, out []int64) {
	for i, value := range values {
		out[i] = int64(oneIf(value))
	}
}

func hashBooleans(values []bool, out []uint64) {
	const ofFalse, ofTrue = 1237, 1231 // Java's Boolean.hashCode
	for i, value := range values {
		out[i] = [2]uint64{ofFalse, ofTrue}[oneIf(value)]
	}
}

// The bits of Java's one NaN.
const (
	doubleNaN = 0x7FF8000000000000
	realNaN   = 0x7FC00000
)

// floatOrdinals orders numbers as Presto has since 0.288: 0 equals -0, and NaNs are equal and largest.
func floatOrdinals[T float32 | float64](values []T, out []int64) {
	const infinity = 0x7FF0000000000000
	out = out[:len(values)]
	for i, value := range values {
		signed := int64(math.Float64bits(float64(value)))
		magnitude, sign := signed&math.MaxInt64, signed>>63
		ordinal := (magnitude ^ sign) - sign
		if magnitude > infinity {
			ordinal = doubleNaN
		}
		out[i] = ordinal
	}
}

func hashDoubles(values []float64, out []uint64) {
	for i, value := range values {
		switch {
		case value == 0:
			out[i] = hashBigint(0)
		case math.IsNaN(value):
			out[i] = hashBigint(doubleNaN)
		default:
			out[i] = hashBigint(int64(math.Float64bits(value)))
		}
	}
}

func hashReals(values []float32, out []uint64) {
	for i, value := range values {
		switch {
		case value == 0:
			out[i] = hashBigint(0)
		case math.IsNaN(float64(value)):
			out[i] = hashBigint(realNaN)
		default:
			out[i] = hashBigint(int64(int32(math.Float32bits(value))))
		}
	}
}

func compareStrings(a, b []string, out []int8) {
	for i := range out {
		out[i] = int8(strings.Compare(a[i], b[i]))
	}
}

func hashStrings(values []string, out []uint64) {
	for i, value := range values {
		out[i] = xxhash.Sum64String(value)
	}
}

func compareBytes(a, b [][]byte, out []int8) {
	for i := range out {
		out[i] = int8(bytes.Compare(a[i], b[i]))
	}
}

func hashBytes(values [][]byte, out []uint64) {
	for i, value := range values {
		out[i] = xxhash.Sum64(value)
	}
}
