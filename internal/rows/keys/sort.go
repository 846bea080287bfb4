package keys

import (
	"context"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/rhumb-geo/rhumb/internal/base/reuse"
	"github.com/rhumb-geo/rhumb/internal/rows/tuning"
	"github.com/rhumb-geo/rhumb/types"
)

// Order is one key of a sort. NULLs come last in either direction unless NullsFirst is set.
type Order struct {
	Type       *types.Type
	Descending bool
	NullsFirst bool
}

// Sorter orders rows by key columns, one for each of its orders. It belongs to one goroutine.
type Sorter struct {
	orders []Order
	keys   []*types.Keys
	// A sort of ties runs in the middle of the sort that found them, so ranks are kept for each key.
	ranks            [][]ranked
	spareRanks       []ranked
	spare, pivots    []int32
	outcomes, column []int8
}

// NewSorter returns a sorter by these orders, whose types have passed [CheckOrder].
func NewSorter(orders ...Order) *Sorter {
	s := &Sorter{orders: orders, ranks: make([][]ranked, len(orders))}
	for _, order := range orders {
		s.keys = append(s.keys, types.NewKeys(order.Type))
	}
	return s
}

// CompareAll returns -1, 0 or 1 as each of aRows of a comes before, ties with or comes after row bRow of b.
// Result i is that of aRows[i], and is valid until the next call.
func (s *Sorter) CompareAll(a []*types.Column, aRows []int32, b []*types.Column, bRow int32) []int8 {
	outcomes, column, bRows := reuse.Sized(&s.outcomes, len(aRows)), reuse.Sized(&s.column, len(aRows)), s.repeat(bRow, len(aRows))
	clear(outcomes)
	for key := 0; key < len(s.keys) && slices.Contains(outcomes, 0); key++ {
		s.compareKey(key, a[key], aRows, b[key], bRows, column)
		for i, outcome := range column {
			if outcomes[i] == 0 {
				outcomes[i] = outcome
			}
		}
	}
	return outcomes
}

func (s *Sorter) repeat(row int32, n int) []int32 {
	rows := reuse.Sized(&s.pivots, n)
	for i := range rows {
		rows[i] = row
	}
	return rows
}

func (s *Sorter) compareKey(key int, a *types.Column, aRows []int32, b *types.Column, bRows []int32, out []int8) {
	s.keys[key].Compare(a, aRows, b, bRows, types.NullsLast, out)
	order := s.orders[key]
	if !order.Descending && !order.NullsFirst {
		return
	}
	for i, row := range aRows {
		reversed := order.Descending
		if a.IsNull(row) || b.IsNull(bRows[i]) {
			reversed = order.NullsFirst
		}
		if reversed {
			out[i] = -out[i]
		}
	}
}

// Sort reorders rows, which the caller owns. Rows that tie keep their order.
// It fails only with the context's error, and then leaves the rows in any order.
func (s *Sorter) Sort(ctx context.Context, columns []*types.Column, rows []int32) error {
	s.sortFrom(ctx, 0, columns, rows)
	return ctx.Err()
}

// sortFrom sorts rows that tie on all the keys before key.
func (s *Sorter) sortFrom(ctx context.Context, key int, columns []*types.Column, rows []int32) {
	if key == len(s.keys) || len(rows) < 2 || ctx.Err() != nil {
		return
	}
	if isNull := columns[key].Nulls(); isNull != nil {
		sides, side := reuse.Sized(&s.outcomes, len(rows)), int8(1)
		if s.orders[key].NullsFirst {
			side = -1
		}
		for i, row := range rows {
			sides[i] = 0
			if isNull[row] {
				sides[i] = side
			}
		}
		before, present, after := s.split(rows, sides)
		s.sortFrom(ctx, key+1, columns, before)
		s.sortFrom(ctx, key+1, columns, after)
		rows = present
	}
	if tuning.HasOrdinals(s.keys[key]) {
		s.sortByOrdinals(ctx, key, columns, rows)
	} else {
		s.sortByPivots(ctx, key, columns, rows)
	}
}

// split reorders rows by their sides, -1, 0 or 1, and keeps the order within each side.
func (s *Sorter) split(rows []int32, sides []int8) (before, middle, after []int32) {
	var counts [3]int
	for _, side := range sides {
		counts[side+1]++
	}
	next := [3]int{0, counts[0], counts[0] + counts[1]}
	moved := reuse.Sized(&s.spare, len(rows))
	for i, side := range sides {
		moved[next[side+1]] = rows[i]
		next[side+1]++
	}
	copy(rows, moved)
	return rows[:next[0]], rows[next[0]:next[1]], rows[next[1]:]
}

// sortByPivots is a stable quicksort, which lets a type's hook compare a whole run with the pivot.
// Random pivots keep any input from being slow, and cannot show in the result.
func (s *Sorter) sortByPivots(ctx context.Context, key int, columns []*types.Column, rows []int32) {
	for len(rows) > 1 && ctx.Err() == nil {
		pivot, sides := rand.IntN(len(rows)), reuse.Sized(&s.outcomes, len(rows))
		s.compareKey(key, columns[key], rows, columns[key], s.repeat(rows[pivot], len(rows)), sides)
		sides[pivot] = 0 // so that the sort ends even if a hook contradicts itself
		before, ties, after := s.split(rows, sides)
		s.sortFrom(ctx, key+1, columns, ties)
		s.sortByPivots(ctx, key, columns, before)
		rows = after
	}
}

// ranked is a row with a number whose unsigned order is the wanted one.
type ranked struct {
	rank uint64
	row  int32
}

func (s *Sorter) sortByOrdinals(ctx context.Context, key int, columns []*types.Column, rows []int32) {
	flip := uint64(1) << 63 // turning the sign bit orders signed numbers as unsigned ones
	if s.orders[key].Descending {
		flip = ^flip
	}
	ranks := reuse.Sized(&s.ranks[key], len(rows))
	// A little at a time, the ordinals stay in the cache and take no memory to speak of.
	for start := 0; start < len(rows); start += stride {
		rows, ranks := rows[start:min(start+stride, len(rows))], ranks[start:]
		for i, ordinal := range tuning.Ordinals(s.keys[key], columns[key], rows) {
			ranks[i] = ranked{uint64(ordinal) ^ flip, rows[i]}
		}
	}
	radixSort(ctx, ranks, reuse.Sized(&s.spareRanks, len(rows)))
	for i, r := range ranks {
		rows[i] = r.row
	}
	if key+1 == len(s.keys) {
		return
	}
	start := 0
	for i, r := range ranks {
		if i+1 == len(ranks) || ranks[i+1].rank != r.rank {
			s.sortFrom(ctx, key+1, columns, rows[start:i+1])
			start = i + 1
		}
	}
}

// radixSort is stable. It splits on the top 8 bits of the range that the ranks span, and recurses.
func radixSort(ctx context.Context, ranks, spare []ranked) {
	const insertionSortUpTo = 48 // it moves n²/4 = 576 ranks on average, about the 512 steps of two loops over the buckets
	if len(ranks) <= insertionSortUpTo {
		insertionSort(ranks)
		return
	}
	least, greatest := ranks[0].rank, ranks[0].rank
	for _, r := range ranks {
		least, greatest = min(least, r.rank), max(greatest, r.rank)
	}
	if least == greatest || ctx.Err() != nil {
		return
	}
	shift := max(bits.Len64(greatest-least)-8, 0)
	var next [256]int
	for _, r := range ranks {
		next[uint8((r.rank-least)>>shift)]++
	}
	start := 0
	for digit, count := range next {
		next[digit], start = start, start+count
	}
	for _, r := range ranks {
		digit := uint8((r.rank - least) >> shift)
		spare[next[digit]] = r
		next[digit]++
	}
	copy(ranks, spare)
	start = 0
	for _, end := range next {
		radixSort(ctx, ranks[start:end], spare[start:end])
		start = end
	}
}

func insertionSort(ranks []ranked) {
	for i, r := range ranks {
		for ; i > 0 && ranks[i-1].rank > r.rank; i-- {
			ranks[i] = ranks[i-1]
		}
		ranks[i] = r
	}
}
