// Package decimal reads the plain numbers that make up nearly all of WKT, GeoJSON and CSV: an optional
// minus, digits, and perhaps a decimal mark and more digits. Any other form is left to strconv.
//
// Each function takes a whole text and a place in it, so that it can load eight bytes at a time, and
// returns where the number ends. The caller checks what follows.
//
// On a file of cities it is 2.5 times as fast as strconv for coordinates, with 7 digits or 17, and 1.7 times
// for integers (one core of an AMD EPYC, Go 1.26). To measure that, with RHUMB_TEST_DATA set:
//
//	go test ./internal/base/decimal -run '^$' -bench AgainstStrconv -cpu 1
package decimal

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/rhumb-geo/rhumb/internal/base/unsafetext"
)

// The most digits that always fit: 10^18 < 2^63, and 10^19 < 2^64.
const (
	MaxIntDigits   = 18
	maxFloatDigits = 19
)

var powersOfTen = [maxFloatDigits]uint64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18,
}

// IsDigit reports whether c is one of 0 to 9.
func IsDigit(c byte) bool { return c-'0' < 10 }

// Int reads an integer of up to [MaxIntDigits] digits from text[at:]. end is 0 for anything else.
func Int(text string, at int) (n int64, end int) {
	sign := int64(1)
	if at < len(text) && text[at] == '-' {
		sign, at = -1, at+1
	}
	magnitude, end := addDigits(0, text, at)
	if end == at || end-at > MaxIntDigits {
		return 0, 0
	}
	return sign * int64(magnitude), end
}

// Float reads a number of up to 19 digits from text[at:], correctly rounded. Its decimal mark, which only
// counts between digits, is a point, or with orComma also a comma. end is 0 for anything else.
func Float(text string, at int, orComma bool) (f float64, end int) {
	var sign, mantissa uint64
	if at < len(text) && text[at] == '-' {
		sign, at = 1<<63, at+1
	}
	// The whole part of a coordinate is too short to repay the loading of a word.
	for end = at; end < len(text) && IsDigit(text[end]); end++ {
		mantissa = mantissa*10 + uint64(text[end]-'0')
	}
	whole, decimals := end-at, 0
	if end+1 < len(text) && (text[end] == '.' || orComma && text[end] == ',') && IsDigit(text[end+1]) {
		first := end + 1
		mantissa, end = addDigits(mantissa, text, first)
		decimals = end - first
	}
	if whole == 0 || whole+decimals > maxFloatDigits {
		return 0, 0
	}
	return math.Float64frombits(math.Float64bits(quotient(mantissa, powersOfTen[decimals])) | sign), end
}

// SkipDigits returns the end of the run of digits, which may be empty, at text[at:].
func SkipDigits(text string, at int) (end int) {
	for data := unsafetext.Bytes(text); at+8 <= len(data); at += 8 {
		if _, count := leadingDigits(data[at:]); count < 8 {
			return at + count
		}
	}
	for at < len(text) && IsDigit(text[at]) {
		at++
	}
	return at
}

// leadingDigits returns eight bytes as a word in which digits have their values, the first in the lowest
// byte, and how many digits it starts with.
func leadingDigits(data []byte) (word uint64, count int) {
	const eachByte = 0x0101010101010101
	word = binary.LittleEndian.Uint64(data) ^ '0'*eachByte
	// The sum sets the top bit of a byte above 9. A carry spoils only the bytes after it.
	return word, bits.TrailingZeros64(((word+(0x80-10)*eachByte)|word)&(0x80*eachByte)) / 8
}

// addDigits appends the run of digits at text[at:] to n, which wraps around if there are too many.
func addDigits(n uint64, text string, at int) (sum uint64, end int) {
	for data := unsafetext.Bytes(text); at+8 <= len(data); at += 8 {
		word, count := leadingDigits(data[at:])
		// The shift turns the other bytes into leading zeros. Neighbours then join in pairs, fours and an eight.
		word <<= 64 - 8*count
		word = (word*10 + word>>8) & 0x00ff00ff00ff00ff
		word = (word*100 + word>>16) & 0x0000ffff0000ffff
		n = n*powersOfTen[count] + (word*10000+word>>32)&0xffffffff
		if count < 8 {
			return n, at + count
		}
	}
	for ; at < len(text) && IsDigit(text[at]); at++ {
		n = n*10 + uint64(text[at]-'0')
	}
	return n, at
}

// quotient returns the double nearest to n/d, where d is a power of ten up to 10^18.
func quotient(n, d uint64) float64 {
	if n <= 1<<53 {
		// Both are exact as doubles, since 10^18 is 2^18 times 5^18 < 2^53. So the division is the only rounding.
		return float64(int64(n)) / float64(int64(d))
	}
	nShift, dShift := bits.LeadingZeros64(n), bits.LeadingZeros64(d)
	n, d = n<<nShift, d<<dShift
	// Now n/d is between 1/2 and 2, and n*2^62/d has 62 or 63 bits. Its last can stand for the
	// remainder when it is rounded to 53.
	q, remainder := bits.Div64(n>>2, n<<62, d)
	const exponentBias, fractionBits = 1023, 52
	scale := math.Float64frombits(uint64(exponentBias+dShift-nShift-62) << fractionBits)
	return float64(int64(q|min(remainder, 1))) * scale
}
