package csv

import (
	"encoding/binary"
	"math/bits"
	"slices"

	"github.com/rhumb-geo/rhumb/internal/base/reuse"
)

// lineBytes is how many bytes one word of a mask stands for.
const lineBytes = 64

// masks has bits for the bytes of a block, so that finding cells and telling numbers takes no branch for a byte.
type masks struct {
	// special has the separators, quotes and control characters.
	special []uint64
	// nonDigits has one more word than the block needs.
	nonDigits []uint64
}

func (m *masks) reset(data []byte, separator byte) {
	lines := len(data) / lineBytes
	reuse.Sized(&m.special, lines+1)
	reuse.Sized(&m.nonDigits, lines+2)
	fillMasks(m.special, m.nonDigits, data[:lines*lineBytes], separator)
	var last [lineBytes]byte
	rest := copy(last[:], data[lines*lineBytes:])
	fillMasks(m.special[lines:], m.nonDigits[lines:], last[:], separator)
	m.special[lines] &= 1<<rest - 1
}

// appendMarks appends the place of each special byte.
func (m *masks) appendMarks(marks []int32) []int32 {
	for line, found := range m.special {
		known, count := len(marks), bits.OnesCount64(found)
		marks = slices.Grow(marks, count)[:known+count]
		added := marks[known:]
		for i := range added {
			added[i] = int32(line*lineBytes + bits.TrailingZeros64(found))
			found &= found - 1
		}
	}
	return marks
}

// nonDigitsFrom returns the bits of the 64 bytes from a place on.
func (m *masks) nonDigitsFrom(at int) uint64 {
	line, shift := uint(at)/lineBytes, uint(at)%lineBytes
	return m.nonDigits[line]>>shift | m.nonDigits[line+1]<<1<<(lineBytes-1-shift)
}

// fillMasksPortable sets a word of each mask for each whole line of data. It tests 8 bytes at a time.
func fillMasksPortable(special, nonDigits []uint64, data []byte, separator byte) {
	const ones, lowBits, highBits = 0x0101010101010101, 0x7f7f7f7f7f7f7f7f, 0x8080808080808080
	// The factor has every seventh bit, so it moves the high bit of byte i to bit 56+i, and nothing collides.
	packed := func(word uint64) uint64 { return (word & highBits) * 0x0002040810204081 >> 56 }
	for line := range len(data) / lineBytes {
		special[line], nonDigits[line] = 0, 0
		for at := 0; at < lineBytes; at += 8 {
			word := binary.LittleEndian.Uint64(data[line*lineBytes+at:])
			ascii := word & lowBits
			// Each sum carries into the high bit of the other bytes. Flipping bit 1 makes a quote the
			// successor of the control characters.
			others := ((ascii ^ ones*uint64(separator)) + lowBits) & ((ascii ^ 2*ones) + (0x7f-0x20)*ones)
			special[line] |= packed(^(others | word)) << at
			nonDigits[line] |= packed(((ascii^'0'*ones)+(0x80-10)*ones)|word) << at
		}
	}
}
