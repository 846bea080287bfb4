package serde

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"

	"github.com/rhumb-geo/rhumb/internal/base/unsafetext"
)

// scanner is a place in WKT or GeoJSON text.
type scanner struct {
	text string
	at   int
}

// peek returns the byte at the scanner's place, and 0 at the end.
func (s *scanner) peek() byte {
	if s.at < len(s.text) {
		return s.text[s.at]
	}
	return 0
}

// expected returns the error for finding something else at the scanner's place.
func (s *scanner) expected(what string) error {
	if s.at >= len(s.text) {
		return fmt.Errorf("expected %s, but the text ends", what)
	}
	return fmt.Errorf("expected %s, but found %s", what, excerpt(s.text[s.at:]))
}

func excerpt(text string) string { return fmt.Sprintf("%.24q", text) }

func isDigit(c byte) bool { return c-'0' < 10 }

// maxExactDigits is how many decimal digits always fit in 64 bits.
const maxExactDigits = 19

var powersOfTen = [maxExactDigits + 1]uint64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19,
}

// plainDecimal reads -?digits(.digits)? of up to 19 digits from text[at:], correctly rounded.
// end is 0 for anything else, which is then strconv's to read. The caller checks what follows.
func plainDecimal(text string, at int) (f float64, end int) {
	var sign, mantissa uint64
	if at < len(text) && text[at] == '-' {
		sign, at = 1<<63, at+1
	}
	for end = at; end < len(text) && isDigit(text[end]); end++ {
		mantissa = mantissa*10 + uint64(text[end]-'0')
	}
	whole, decimals := end-at, 0
	if end+1 < len(text) && text[end] == '.' && isDigit(text[end+1]) {
		point := end
		mantissa, end = addDigits(mantissa, text, point+1)
		decimals = end - point - 1
	}
	if whole == 0 || whole+decimals > maxExactDigits {
		return 0, 0
	}
	return math.Float64frombits(math.Float64bits(quotient(mantissa, powersOfTen[decimals])) | sign), end
}

// addDigits appends the run of digits at text[at:] to n, eight at a time while it can.
func addDigits(n uint64, text string, at int) (sum uint64, end int) {
	data := unsafetext.Bytes(text)
	for at+8 <= len(data) {
		word := binary.LittleEndian.Uint64(data[at:]) ^ 0x3030303030303030
		// Adding 0x76 sets the top bit of a byte above 9. A carry spoils only the bytes after it.
		count := bits.TrailingZeros64(((word+0x7676767676767676)|word)&0x8080808080808080) / 8
		word <<= 64 - 8*count
		word = (word*10 + word>>8) & 0x00ff00ff00ff00ff
		word = (word*100 + word>>16) & 0x0000ffff0000ffff
		n = n*powersOfTen[count] + (word*10000+word>>32)&0xffffffff
		if at += count; count < 8 {
			return n, at
		}
	}
	for ; at < len(text) && isDigit(text[at]); at++ {
		n = n*10 + uint64(text[at]-'0')
	}
	return n, at
}

// quotient returns the double nearest to n/d, where d is a power of ten up to 10^18.
func quotient(n, d uint64) float64 {
	if n <= 1<<53 {
		// Both are exact as doubles, so the division is the only rounding.
		return float64(int64(n)) / float64(int64(d))
	}
	nShift, dShift := bits.LeadingZeros64(n), bits.LeadingZeros64(d)
	n, d = n<<nShift, d<<dShift
	// The quotient has 62 or 63 bits, so its last can stand for the remainder when it is rounded to 53.
	q, remainder := bits.Div64(n>>2, n<<62, d)
	scale := math.Float64frombits(uint64(1023+dShift-nShift-62) << 52)
	return float64(int64(q|min(remainder, 1))) * scale
}
