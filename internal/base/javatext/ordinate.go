package javatext

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"strconv"
)

// maxDecimals is where Presto's WKT rounds.
const maxDecimals = 16

var powersOfTen = [...]uint64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16,
}

// AppendOrdinate appends f as Presto does in WKT: the digits of [AppendDouble] without an exponent,
// rounded to at most 16 decimals, or one of NaN, Inf and -Inf.
func AppendOrdinate(dst []byte, f float64) []byte {
	// The 53 bits of a number in [2^e, 2^(e+1)) have 52-e after the point: 60 for e = -8, and 1 for e = 51.
	if magnitude := math.Abs(f); magnitude >= 0x1p-8 && magnitude < 0x1p52 {
		return appendFixedPoint(dst, f)
	}
	return appendAny(dst, f)
}

func appendAny(dst []byte, f float64) []byte {
	if math.IsNaN(f) {
		return append(dst, "NaN"...)
	}
	if math.Signbit(f) {
		dst, f = append(dst, '-'), -f
	}
	switch {
	case f == 0:
		return append(dst, '0')
	case math.IsInf(f, 0):
		return append(dst, "Inf"...)
	case f < 1:
		start := len(dst)
		if dst = strconv.AppendFloat(dst, f, 'f', -1, 64); len(dst)-start > len("0.")+maxDecimals {
			dst = strconv.AppendFloat(dst[:start], f, 'f', maxDecimals, 64)
		}
		return bytes.TrimSuffix(bytes.TrimRight(dst, "0"), []byte{'.'})
	case f < 0x1p53:
		return strconv.AppendFloat(dst, f, 'f', -1, 64)
	}
	var buffer [32]byte
	digits, exponent := significantDigits(buffer[:0], f)
	dst = append(dst, digits...)
	for range exponent + 1 - len(digits) {
		dst = append(dst, '0')
	}
	return dst
}

// appendFixedPoint is appendAny for a number with 1 to 60 bits after the binary point, for which
// 128-bit integers are exact. With 60 bits, ten times a fraction still fits a word.
func appendFixedPoint(dst []byte, f float64) []byte {
	const longest = len("-4503599627370496.") + maxDecimals
	raw := math.Float64bits(f)
	// |f| is mantissa / 2^shift. 1075 is the exponent's bias, 1023, and the 52 stored bits.
	mantissa, shift := raw&(1<<52-1)|1<<52, uint(1075-raw>>52&0x7ff)&63
	dst = slices.Grow(dst, longest)
	text := dst[len(dst):][:longest]

	text[0] = '-'
	n := int(raw >> 63)
	if whole := mantissa >> shift; whole < 1e8 {
		digits := eightDigits(whole)
		leadingZeros := bits.TrailingZeros64(digits|1<<56) / 8
		binary.LittleEndian.PutUint64(text[n:], (digits|asciiZeros)>>(8*leadingZeros))
		n += 8 - leadingZeros
	} else {
		n = len(strconv.AppendUint(text[:n], whole, 10))
	}
	decimals := shortestDecimals(mantissa&(1<<shift-1), shift)
	if decimals == 0 {
		return dst[:len(dst)+n]
	}
	first, second := eightDigits(decimals/1e8), eightDigits(decimals%1e8)
	text[n] = '.'
	binary.LittleEndian.PutUint64(text[n+1:], first|asciiZeros)
	binary.LittleEndian.PutUint64(text[n+9:], second|asciiZeros)
	trailingZeros := bits.LeadingZeros64(second) / 8
	if second == 0 {
		trailingZeros += bits.LeadingZeros64(first) / 8
	}
	return dst[:len(dst)+n+1+maxDecimals-trailingZeros]
}

// shortestDecimals returns the decimals of fraction/2^shift, padded with zeros to 16.
//
// Let `places` be the most decimals whose last is still coarser than the last bit. At most one number
// of that many decimals reads back as the double, and any shorter one is that one with zeros cut off.
// If there is none, the nearest number with one more decimal does.
func shortestDecimals(fraction uint64, shift uint) uint64 {
	places := min(shift*1233>>12, maxDecimals-1) // 1233/4096 is log10(2)
	scale, one := powersOfTen[places], uint64(1)<<shift
	high, low := bits.Mul64(fraction, scale)
	decimals, rest := high<<(64-shift)|low>>shift, low&(one-1)
	switch {
	case 2*rest < scale:
		decimals *= 10
	case 2*(one-rest) < scale:
		decimals = (decimals + 1) * 10
	default:
		tieToEven := rest * 10 >> shift & 1
		decimals = decimals*10 + (rest*10+one/2-1+tieToEven)>>shift
	}
	return decimals * powersOfTen[maxDecimals-1-places]
}

const asciiZeros = 0x3030303030303030

// eightDigits spreads n < 10^8 over the bytes of a word, the first digit in the lowest. It divides
// all lanes at once, by multiplying with 2^20/100 and then 2^10/10. Rounding those up to 10486
// and 103 adds less than 0.003 to a quotient of up to 9999/100, and 0.06 to one of up to 99/10, so neither
// reaches the next whole number.
func eightDigits(n uint64) uint64 {
	fours := n/1e4 | n%1e4<<32
	hundreds := fours * 10486 >> 20 & 0x0000007f0000007f
	twos := hundreds | (fours-100*hundreds)<<16
	tens := twos * 103 >> 10 & 0x000f000f000f000f
	return tens | (twos-10*tens)<<8
}
