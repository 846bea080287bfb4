package arrowbridge

import "math"

// arrow-go's own conversions get the subnormal numbers wrong, which are those below 2^-14.

const (
	halfSign, halfExponent, halfFraction = 0x8000, 0x7C00, 0x03FF
	// A float32 has 13 more bits of fraction, and its exponent is biased by 127 where a half's is by 15. So with
	// the bits in the same places, its value is smaller by 2^112, for subnormal numbers too.
	halfShift, halfScale = 13, 0x1p112
	floatExponent        = 0x7F800000
)

// floatOf is exact.
func floatOf(half uint16) float32 {
	bits := uint32(half&halfSign)<<16 | uint32(half&^halfSign)<<halfShift
	if half&halfExponent == halfExponent {
		return math.Float32frombits(bits | floatExponent)
	}
	return math.Float32frombits(bits) * halfScale
}

// halfOf undoes floatOf, and reports whether it can.
func halfOf(f float32) (half uint16, ok bool) {
	bits := math.Float32bits(f)
	if bits&floatExponent != floatExponent {
		bits = math.Float32bits(f / halfScale)
	}
	half = uint16(bits>>16)&halfSign | uint16(bits>>halfShift)&(halfExponent|halfFraction)
	return half, math.Float32bits(floatOf(half)) == math.Float32bits(f)
}
