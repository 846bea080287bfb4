// Package wkbpoint reads the commonest value of a geometry column, with so little code that it is
// inlined into its callers' loops.
package wkbpoint

import (
	"encoding/binary"
	"math"
)

// Size is the length of a two-dimensional point in WKB: the byte order, the type, x and y.
const Size = 1 + 4 + 8 + 8

// Is reports whether wkb is a little-endian point of two dimensions, with no SRID.
func Is(wkb []byte) bool {
	return len(wkb) == Size && wkb[0] == 1 && binary.LittleEndian.Uint32(wkb[1:]) == 1
}

// XY returns the ordinates of such a point.
func XY(wkb []byte) (x, y float64) {
	return math.Float64frombits(binary.LittleEndian.Uint64(wkb[5:])), math.Float64frombits(binary.LittleEndian.Uint64(wkb[13:]))
}
