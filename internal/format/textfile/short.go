package textfile

import (
	"encoding/binary"
	"math/bits"
)

// Nearly all numbers in files are short: a minus, then up to 15 digits with a decimal mark among them.
// Those are read here 8 bytes at a time, with no branch on their length, which no predictor could
// foresee. strconv reads all others, and is the slow twin.

// exactDigits is how many decimal digits a double always holds exactly.
const exactDigits = 15

// Words with the same byte in all 8 places.
const (
	ones     = 0x0101010101010101
	lowBits  = 0x7f * ones
	highBits = 0x80 * ones
)

var powersOfTen = [...]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8}

// window is a value and whatever bytes follow it, so that whole words can be loaded.
type window [32]byte

func windowOf(value string) *window {
	var w window
	copy(w[:], value)
	return &w
}

func (w *window) word(at int) uint64 { return binary.LittleEndian.Uint64(w[at:]) }

// gather returns a word's eight high bits as a byte. It must have no other bits set.
func gather(word uint64) uint64 { return word * 0x0002040810204081 >> 56 }

func nonDigits(word uint64) uint64 {
	word ^= '0' * ones
	return gather(((word&lowBits + (0x7f-9)*ones) | word) & highBits)
}

// scan returns where a short number's digits start, and the place of its point or comma, which is
// its length if it has none.
func (w *window) scan(length int) (start, mark int, ok bool) {
	if w[0] == '-' {
		start = 1
	}
	if length <= start || length > start+exactDigits {
		return 0, 0, false
	}
	end := uint64(1) << (length & 31)
	others := (nonDigits(w.word(0)) | nonDigits(w.word(8))<<8) & (end - 1) &^ uint64(start)
	if others == 0 {
		return start, length, true
	}
	mark = bits.TrailingZeros64(others) & 15
	return start, mark, others&(others-1) == 0 && (w[mark] == '.' || w[mark] == ',') && start < mark && mark < length-1
}

// classify returns the class of a short number, and false for anything else.
func (w *window) classify(length int) (class, bool) {
	start, mark, ok := w.scan(length)
	leadingZero := w[start&1] == '0'
	if !ok || leadingZero && mark > start+1 {
		return classText, false
	}
	if mark == length {
		return classInteger, true
	}
	c := classDecimal
	if w[mark&15] == ',' {
		c = classComma
	}
	if length-mark == len(",234") && mark-start <= 3 && !leadingZero {
		c++ // to its OrGroup
	}
	return c, true
}

// digits returns the value of up to 8 digits, by adding up neighbours in three rounds.
func (w *window) digits(at, count int) uint64 {
	word := (w.word(at&15) ^ '0'*ones) << uint(64-8*count)
	word = (word*10 + word>>8) & 0x00ff00ff00ff00ff
	word = (word*100 + word>>16) & 0x0000ffff0000ffff
	return (word*10000 + word>>32) & 0xffffffff
}

// integer reads a short number that has no mark.
func (w *window) integer(length int) (int64, bool) {
	start, mark, ok := w.scan(length)
	if !ok || mark != length {
		return 0, false
	}
	split := max(start, length-8)
	number := w.digits(start, split-start)*1e8 + w.digits(split, length-split)
	return int64(number) * int64(1-2*start), true
}

// double reads a short number with up to 8 digits on each side of the mark.
func (w *window) double(length int) (float64, bool) {
	start, mark, ok := w.scan(length)
	decimals := max(0, length-mark-1)
	if !ok || mark-start > 8 || decimals > 8 {
		return 0, false
	}
	scale := powersOfTen[decimals]
	number := w.digits(start, mark-start)*scale + w.digits(mark+1, decimals)
	// Both operands are exact, so the quotient is correctly rounded. The sign goes on the divisor to keep -0.
	return float64(int64(number)) / float64(int64(scale)*int64(1-2*start)), true
}
