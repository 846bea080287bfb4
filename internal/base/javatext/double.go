// Package javatext prints doubles with the digits and layout that Presto's Java runtime gives them.
package javatext

import (
	"bytes"
	"math"
	"math/big"
	"strconv"
)

// AppendDouble appends f as Java's Double.toString does: 1.0, 0.001, 1.0E-4, 1.0E7, NaN, -Infinity.
// The text always reads back as f.
func AppendDouble(dst []byte, f float64) []byte {
	if math.IsNaN(f) {
		return append(dst, "NaN"...)
	}
	if math.Signbit(f) {
		dst, f = append(dst, '-'), -f
	}
	switch {
	case f == 0:
		return append(dst, "0.0"...)
	case math.IsInf(f, 0):
		return append(dst, "Infinity"...)
	case f >= 1e-3 && f < 1e7: // where Java uses no exponent
		dst = strconv.AppendFloat(dst, f, 'f', -1, 64)
		if f == math.Trunc(f) {
			dst = append(dst, ".0"...)
		}
		return dst
	}
	var buffer [32]byte
	digits, exponent := significantDigits(buffer[:0], f)
	dst = append(append(dst, digits[0], '.'), digits[1:]...)
	if len(digits) == 1 {
		dst = append(dst, '0')
	}
	return strconv.AppendInt(append(dst, 'E'), int64(exponent), 10)
}

// significantDigits returns the digits of a positive, finite f without trailing zeros, and the power
// of ten of the first. Before version 19, Java prints more digits than it needs for some numbers:
// those from 2^53 up, powers of two, and subnormal ones.
func significantDigits(buffer []byte, f float64) (digits []byte, exponent int) {
	fraction, _ := math.Frexp(f)
	switch {
	case f >= 0x1p53 && f < 0x1p63:
		digits, exponent = integerDigits(buffer, f)
	case f >= 0x1p63 || f < 0x1p-1022 || fraction == 0.5:
		digits, exponent = digitsWithinMargin(buffer, f)
	default:
		digits, exponent = splitScientific(strconv.AppendFloat(buffer, f, 'e', -1, 64))
	}
	return bytes.TrimRight(digits, "0"), exponent
}

// integerDigits rounds away only the decimal places that are below a quarter of f's spacing.
func integerDigits(buffer []byte, f float64) (digits []byte, exponent int) {
	unit := uint64(1)
	for float64(unit*10) <= spacing(f)/4 {
		unit *= 10
	}
	digits = strconv.AppendUint(buffer, (uint64(f)+unit/2)/unit*unit, 10)
	return digits, len(digits) - 1
}

// digitsWithinMargin returns the fewest digits, but at least two, that lie strictly within half of
// f's spacing. At a power of two the narrower spacing below it counts for both sides.
func digitsWithinMargin(buffer []byte, f float64) (digits []byte, exponent int) {
	exact := new(big.Rat).SetFloat64(f)
	margin := new(big.Rat).SetFloat64(spacing(f))
	margin.Mul(margin, big.NewRat(1, 2))
	if fraction, _ := math.Frexp(f); fraction == 0.5 {
		margin.Mul(margin, big.NewRat(1, 2))
	}
	shortest, _ := splitScientific(strconv.AppendFloat(buffer, f, 'e', -1, 64))
	for decimals := max(len(shortest)-1, 1); ; decimals++ {
		text := strconv.AppendFloat(buffer, f, 'e', decimals, 64)
		distance, _ := new(big.Rat).SetString(string(text))
		if distance.Abs(distance.Sub(distance, exact)).Cmp(margin) < 0 {
			return splitScientific(text)
		}
	}
}

// spacing returns the value of f's last bit.
func spacing(f float64) float64 {
	_, exponent := math.Frexp(f)
	return math.Ldexp(1, max(exponent-53, -1074)) // 53 bits of mantissa, and the least subnormal
}

// splitScientific takes text such as 1.25e+07 apart, in place.
func splitScientific(text []byte) (digits []byte, exponent int) {
	digits, power, _ := bytes.Cut(text, []byte{'e'})
	exponent, _ = strconv.Atoi(string(power))
	if len(digits) > 1 {
		digits = append(digits[:1], digits[2:]...)
	}
	return digits, exponent
}
