package keys

import (
	"encoding/binary"
	"math"

	"github.com/rhumb-geo/rhumb/internal/base/reuse"
	"github.com/rhumb-geo/rhumb/internal/base/unsafetext"
	"github.com/rhumb-geo/rhumb/internal/rows/tuning"
	"github.com/rhumb-geo/rhumb/types"
)

// A rank is a number whose unsigned order never contradicts that of a key. It is a type's ordinal, or the
// next rankBytes bytes of a text above a last byte that counts them, or says that moreText follows.
const (
	rankBytes = 7
	moreText  = rankBytes + 1
)

func isText(t *types.Type) bool { return t == types.Varchar || t == types.Varbinary }

// HasRanks reports whether [Sorter.Ranks] may be called for a key.
func (s *Sorter) HasRanks(key int) bool {
	return tuning.HasOrdinals(s.keys[key]) || isText(s.orders[key].Type)
}

// Ranks returns a number for each of rows, at its index in rows. A row with a lesser number sorts earlier by
// this key. Rows with the same number need not tie. The result is valid until the next call.
func (s *Sorter) Ranks(key int, column *types.Column, rows []int32) []uint64 {
	isNull := column.Nulls()
	if isNull == nil {
		return s.ranksAt(key, 0, column, rows)
	}
	present := s.spare[:0]
	for _, row := range rows {
		if !isNull[row] {
			present = append(present, row)
		}
	}
	s.spare = present
	reuse.Sized(&s.numbers, len(rows))
	known, ranks := s.ranksAt(key, 0, column, present), s.numbers[:len(rows)]
	// Spreading from the end moves each rank before its place is overwritten.
	for i := len(rows) - 1; i >= 0; i-- {
		if isNull[rows[i]] {
			ranks[i] = s.rankOfNull(key)
		} else {
			ranks[i], known = known[len(known)-1], known[:len(known)-1]
		}
	}
	return ranks
}

func (s *Sorter) rankOfNull(key int) uint64 {
	if s.orders[key].NullsFirst {
		return 0
	}
	return math.MaxUint64
}

// Settles reports whether all the rows that have a rank tie on the key.
func (s *Sorter) Settles(key int, rank uint64) bool {
	return rank != s.rankOfNull(key) && !s.hasMoreText(key, rank)
}

func (s *Sorter) hasMoreText(key int, rank uint64) bool {
	if s.orders[key].Descending {
		rank = ^rank
	}
	return uint8(rank) == moreText && isText(s.orders[key].Type)
}

// ranksAt is Ranks for rows that are not NULL, and whose texts are alike before offset.
func (s *Sorter) ranksAt(key, offset int, column *types.Column, rows []int32) []uint64 {
	ranks, flip := reuse.Sized(&s.numbers, len(rows)), uint64(0)
	if s.orders[key].Descending {
		flip = math.MaxUint64
	}
	switch s.orders[key].Type {
	case types.Varchar:
		values, at := types.Values[string](column), column.Positions()
		for i, row := range rows {
			ranks[i] = rankOfText(unsafetext.Bytes(values[at[row]])[offset:]) ^ flip
		}
	case types.Varbinary:
		values, at := types.Values[[]byte](column), column.Positions()
		for i, row := range rows {
			ranks[i] = rankOfText(values[at[row]][offset:]) ^ flip
		}
	default:
		flip ^= 1 << 63 // turning the sign bit orders signed numbers as unsigned ones
		for i, ordinal := range tuning.Ordinals(s.keys[key], column, rows) {
			ranks[i] = uint64(ordinal) ^ flip
		}
	}
	return ranks
}

func rankOfText(text []byte) uint64 {
	if len(text) > rankBytes {
		return binary.BigEndian.Uint64(text)&^0xFF | moreText
	}
	rank := uint64(len(text))
	for i, b := range text {
		rank |= uint64(b) << (8 * (rankBytes - i))
	}
	return rank
}
