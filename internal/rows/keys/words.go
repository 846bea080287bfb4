package keys

import (
	"context"
	"math/bits"
	"unsafe"

	"github.com/rhumb-geo/rhumb/internal/base/reuse"
)

// Absent is the group of a key that a table does not hold.
const Absent = -1

// wordMap maps 64-bit words to groups, by open addressing with linear probing.
type wordMap struct {
	slots  []slot
	shift  uint8 // 64 - log2(len(slots))
	groups int32
	ctx    context.Context
}

type slot struct {
	word  int64
	entry int32 // the group plus one, so that a zeroed slot is free
}

const (
	firstSlots = 16 // the least power of two in which two words stay sparse
	// Below sparseSlots, which take 512 KB, the map fits a second-level cache. It is then filled to an eighth, so
	// that only one word in 16 leaves its home slot. A larger one is filled to half.
	sparseSlots = 1 << 15
	// stride is how many words are probed together: their slots' 64-byte lines fill a first-level cache of 32 KB.
	stride = 512
	// pageSlots is how many slots the smallest page of memory holds.
	pageSlots = 4096 / int(unsafe.Sizeof(slot{}))
)

func newWordMap() wordMap {
	m := wordMap{ctx: context.Background()}
	m.resize(firstSlots)
	return m
}

// home returns a word's first slot. It comes from the top bits, so resizing moves through both
// arrays in order. The first multiplier is 2^64 over the golden ratio, as in Fibonacci hashing. Folding the
// product and multiplying by a second odd number also spreads keys that are evenly spaced.
func home(word int64, shift uint8) uint64 {
	high, low := bits.Mul64(uint64(word), 0x9E3779B97F4A7C15)
	return (high ^ low) * 0xD6E8FEB86659FD93 >> (shift & 63)
}

// packedWords is a run of words, each with some low bits that do not count.
type packedWords struct {
	values  []int64
	lowBits uint8
}

func pack(values []int64, lowBits uint8) packedWords { return packedWords{values, lowBits} }

func (w packedWords) at(i int) int64 { return w.values[i] >> (w.lowBits & 63) }

// strideFrom returns as many words from start on as are probed together.
func (w packedWords) strideFrom(start int) packedWords {
	return pack(w.values[start:min(start+stride, len(w.values))], w.lowBits)
}

// probeHome sets groups[rows[i]] from the home slot of word i, and returns each i for which that
// was wrong. No branch depends on a slot.
func (m *wordMap) probeHome(words packedWords, rows, groups []int32, missed *[stride]uint16) []uint16 {
	slots, shift, n := m.slots, m.shift, uint(0)
	rows = rows[:len(words.values)]
	if len(slots) > sparseSlots {
		m.fetch(words)
	}
	for i := range words.values {
		word := words.at(i)
		s := &slots[home(word, shift)]
		group := s.entry - 1
		groups[rows[i]] = group
		missed[n%stride] = uint16(i)
		if (s.word^word)|int64(group>>31) != 0 {
			n++
		}
	}
	return missed[:n]
}

// fetch brings the words' home slots into the cache. A loop that also stores at places which depend on
// the slots has far fewer misses under way at once.
//
//go:noinline
func (m *wordMap) fetch(words packedWords) (unused int32) {
	slots, shift := m.slots, m.shift
	for i := range words.values {
		unused |= slots[home(words.at(i), shift)].entry
	}
	return unused
}

// find returns the slot that holds word, or the free one where it belongs.
func (m *wordMap) find(word int64) *slot {
	for at := home(word, m.shift); ; at = (at + 1) & uint64(len(m.slots)-1) {
		if s := &m.slots[at]; s.word == word || s.entry == 0 {
			return s
		}
	}
}

// lookup sets groups[rows[i]] to the group of word i, or to Absent.
func (m *wordMap) lookup(words packedWords, rows, groups []int32) {
	var missed [stride]uint16
	for start := 0; start < len(words.values); start += stride {
		words, rows := words.strideFrom(start), rows[start:]
		for _, i := range m.probeHome(words, rows, groups, &missed) {
			groups[rows[i]] = m.find(words.at(int(i))).entry - 1
		}
	}
}

// insert is lookup, but gives each new word the next group, and appends its row to fresh.
func (m *wordMap) insert(words packedWords, rows, groups, fresh []int32) []int32 {
	var missed [stride]uint16
	for start := 0; start < len(words.values); start += stride {
		words, rows := words.strideFrom(start), rows[start:]
		for _, i := range m.probeHome(words, rows, groups, &missed) {
			s := m.find(words.at(int(i)))
			if s.entry == 0 {
				if m.isFull() {
					m.resize(2 * len(m.slots))
					s = m.find(words.at(int(i)))
				}
				m.groups++
				*s = slot{words.at(int(i)), m.groups}
				fresh = append(fresh, rows[i])
			}
			groups[rows[i]] = s.entry - 1
		}
	}
	return fresh
}

func (m *wordMap) isFull() bool {
	if len(m.slots) < sparseSlots {
		return int(m.groups) >= len(m.slots)/8
	}
	return int(m.groups) >= len(m.slots)/2
}

// resize keeps a large map as it is once the context is done, for as long as it has room: moving
// millions of words takes a second or more. At three quarters full, linear probing still ends in about 8 steps.
func (m *wordMap) resize(slots int) {
	old, oldShift := m.slots, m.shift
	canWait := len(old) >= sparseSlots && int(m.groups) < len(old)/4*3
	if canWait && m.ctx.Err() != nil {
		return
	}
	m.slots, m.shift = make([]slot, slots), uint8(64-bits.TrailingZeros(uint(slots)))
	// Memory that is read before it is written is mapped twice, and the second time stops the other cores.
	for i := 0; i < slots; i += pageSlots {
		m.slots[i].word = 1
	}
	for i, s := range old {
		if i%sparseSlots == 0 && canWait && m.ctx.Err() != nil {
			m.slots, m.shift = old, oldShift
			return
		}
		if s.entry != 0 {
			*m.find(s.word) = s
		}
	}
}

func (m *wordMap) size() int64 { return reuse.Bytes(m.slots) }
