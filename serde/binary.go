package serde

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/rhumb-geo/rhumb/internal/base/unsafeslice"
)

const (
	floatBytes  = 8
	vertexBytes = 2 * floatBytes
	countBytes  = 4
	// javaNaN is the NaN that Presto writes. Go's math.NaN has another payload.
	javaNaN = 0x7FF8000000000000
)

var littleEndianHost = binary.NativeEndian.Uint16([]byte{1, 0}) == 1

func littleFloat(b []byte) float64 { return math.Float64frombits(binary.LittleEndian.Uint64(b)) }

// decodeFloats fills xy from little-endian bytes.
func decodeFloats(xy []float64, data []byte) {
	if littleEndianHost {
		copy(unsafeslice.Bytes(xy), data)
		return
	}
	for i := range xy {
		xy[i] = littleFloat(data[i*floatBytes:])
	}
}

func appendCount(dst []byte, n int) []byte { return binary.LittleEndian.AppendUint32(dst, uint32(n)) }

func appendFloat(dst []byte, f float64) []byte {
	return binary.LittleEndian.AppendUint64(dst, math.Float64bits(f))
}

func appendNaNs(dst []byte, n int) []byte {
	for range n {
		dst = binary.LittleEndian.AppendUint64(dst, javaNaN)
	}
	return dst
}

// appendPointXY appends a point's coordinates, which are NaN for an empty one.
func appendPointXY(dst []byte, xy []float64) []byte {
	if len(xy) == 0 {
		return appendNaNs(dst, 2)
	}
	return appendFloat(appendFloat(dst, xy[0]), xy[1])
}

// appendXY appends the vertices in little-endian order.
func appendXY(dst []byte, xy []float64, reversed bool) []byte {
	if littleEndianHost && !reversed {
		return append(dst, unsafeslice.Bytes(xy)...)
	}
	dst = slices.Grow(dst, len(xy)*floatBytes)
	for i := 0; i < len(xy); i += 2 {
		x, y := vertexAt(xy, i, reversed)
		dst = appendFloat(appendFloat(dst, x), y)
	}
	return dst
}

// vertexAt returns the vertex at offset i of xy, or of its reverse.
func vertexAt(xy []float64, i int, reversed bool) (x, y float64) {
	if reversed {
		i = len(xy) - 2 - i
	}
	return xy[i], xy[i+1]
}
