// Package quantile summarizes weighted values, to find their quantiles in little memory.
//
// It is Greenwald and Khanna's summary, with the bounds on ranks kept outright so that it takes weights and merges.
// Its answers are values that it was given, the same on every run, and exact for up to [ExactValues] different
// ones, as Presto's are for small groups. The libraries at hand lack one of these: a t-digest interpolates,
// DDSketch bounds the error of the value and not of the rank, and DataSketches' KLL is random and takes no weights.
package quantile

import (
	"cmp"
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"github.com/rhumb-geo/rhumb/internal/base/reuse"
)

// ExactValues is how many different values a summary holds before it drops some. Presto's digest starts to
// at no more than 6,500 values, with its default accuracy.
const ExactValues = 1 << 13

// Summary is ready once Accuracy is set.
type Summary struct {
	// Accuracy is the most by which the rank of an answer may be off, as a fraction of all the weight.
	Accuracy float64

	entries []entry // ascending
	pending []item
}

type item struct {
	value  int64
	weight float64
}

// entry is a value of at least its weight, with at least so much weight below it, and at most so much up to and with it.
type entry struct {
	item
	below, upTo float64
}

// leastUpTo and mostBelow are the other two bounds.
func (e entry) leastUpTo() float64 { return e.below + e.weight }
func (e entry) mostBelow() float64 { return e.upTo - e.weight }

// Add takes a value with a positive weight.
func (s *Summary) Add(value int64, weight float64) {
	if s.pending = append(s.pending, item{value, weight}); len(s.pending) >= max(ExactValues, len(s.entries)) {
		s.settle()
	}
}

// settle moves the pending values to the entries.
func (s *Summary) settle() {
	slices.SortFunc(s.pending, func(a, b item) int { return cmp.Compare(a.value, b.value) })
	exact, total := make([]entry, 0, len(s.pending)), 0.0
	for _, next := range s.pending {
		if last := len(exact) - 1; last >= 0 && exact[last].value == next.value {
			exact[last].weight += next.weight
		} else {
			exact = append(exact, entry{item: next, below: total})
		}
		total += next.weight
		exact[len(exact)-1].upTo = total
	}
	s.pending = s.pending[:0]
	s.merge(exact)
}

func (s *Summary) merge(b []entry) {
	if len(b) == 0 {
		return
	}
	a := s.entries
	merged := make([]entry, 0, len(a)+len(b))
	for i, j := 0, 0; i < len(a) || j < len(b); {
		switch {
		case j == len(b) || i < len(a) && a[i].value < b[j].value:
			merged = append(merged, a[i].before(b, j))
			i++
		case i == len(a) || b[j].value < a[i].value:
			merged = append(merged, b[j].before(a, i))
			j++
		default:
			merged = append(merged, entry{item{a[i].value, a[i].weight + b[j].weight}, a[i].below + b[j].below, a[i].upTo + b[j].upTo})
			i, j = i+1, j+1
		}
	}
	s.entries = merged
	s.shrink()
}

// before adds to an entry's bounds the weight of another summary, in which it would come just before index next.
func (e entry) before(others []entry, next int) entry {
	if next > 0 {
		e.below += others[next-1].leastUpTo()
	}
	if next < len(others) {
		e.upTo += others[next].mostBelow()
	} else {
		e.upTo += totalOf(others)
	}
	return e
}

// totalOf is exact, since the greatest value is never dropped.
func totalOf(entries []entry) float64 {
	if len(entries) == 0 {
		return 0
	}
	return entries[len(entries)-1].upTo
}

// shrink drops entries, as long as the weight that may then lie between two neighbours is within the accuracy. It
// uses no more of that than it must, since merging adds the gaps of two summaries, and then needs room to shrink.
func (s *Summary) shrink() {
	if len(s.entries) <= ExactValues {
		return
	}
	total := totalOf(s.entries)
	for share := 2.0 / ExactValues; len(s.entries) > ExactValues/2; share *= 2 {
		kept, last, gap := s.entries[:1], len(s.entries)-1, min(share, s.Accuracy)*total
		for i := 1; i <= last; i++ {
			if i == last || s.entries[i+1].mostBelow()-kept[len(kept)-1].leastUpTo() > gap {
				kept = append(kept, s.entries[i])
			}
		}
		s.entries = kept
		if share >= s.Accuracy {
			break
		}
	}
}

// Quantile returns the least value up to and with which lies more than a fraction of the weight, or else the
// greatest. The summary must have a value.
func (s *Summary) Quantile(fraction float64) int64 {
	s.settle()
	rank := fraction * totalOf(s.entries)
	at, _ := slices.BinarySearchFunc(s.entries, rank, func(e entry, rank float64) int {
		if (e.leastUpTo()+e.upTo)/2 > rank {
			return 1
		}
		return -1
	})
	return s.entries[min(at, len(s.entries)-1)].value
}

// Size returns the bytes that the summary points to.
func (s *Summary) Size() int64 { return reuse.Bytes(s.entries) + reuse.Bytes(s.pending) }

const entryBytes = 32

// AppendBinary appends the summary's values, in the form that MergeBinary reads.
func (s *Summary) AppendBinary(to []byte) []byte {
	s.settle()
	for _, e := range s.entries {
		to = binary.LittleEndian.AppendUint64(to, uint64(e.value))
		for _, weight := range [...]float64{e.weight, e.below, e.upTo} {
			to = binary.LittleEndian.AppendUint64(to, math.Float64bits(weight))
		}
	}
	return to
}

// MergeBinary adds the values of another summary.
func (s *Summary) MergeBinary(data []byte) error {
	if len(data) == 0 || len(data)%entryBytes != 0 {
		return errors.New("the summary of values is cut short")
	}
	entries := make([]entry, 0, len(data)/entryBytes)
	for bytes := range slices.Chunk(data, entryBytes) {
		weight := func(i int) float64 { return math.Float64frombits(binary.LittleEndian.Uint64(bytes[8*i:])) }
		entries = append(entries, entry{item{int64(binary.LittleEndian.Uint64(bytes)), weight(1)}, weight(2), weight(3)})
	}
	s.merge(entries)
	return nil
}
