package keys

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/rhumb-geo/rhumb/internal/base/reuse"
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
	orders            []Order
	keys              []*types.Keys
	ranks, spareRanks []ranked
	numbers           []uint64
	spare, pivots     []int32
	outcomes, column  []int8
}

// NewSorter returns a sorter by these orders, whose types have passed [CheckOrder].
func NewSorter(orders ...Order) *Sorter {
	s := &Sorter{orders: orders}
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
	return s.SortFrom(ctx, 0, columns, rows)
}

// SortFrom is [Sorter.Sort] for rows that tie on all the keys before key.
func (s *Sorter) SortFrom(ctx context.Context, key int, columns []*types.Column, rows []int32) error {
	if key < len(s.keys) {
		s.sortFrom(ctx, key, columns, rows, reuse.Sized(&s.ranks, len(rows)))
	}
	return ctx.Err()
}

// SorterBytesPerRow is the most that a sorter holds for each row of its largest sort: a rank and a spare
// one of 16 bytes each, a spare row number and a pivot's of 4, and an outcome.
const SorterBytesPerRow = 41

// sortFrom may overwrite ranks, which is at least as long as rows.
func (s *Sorter) sortFrom(ctx context.Context, key int, columns []*types.Column, rows []int32, ranks []ranked) {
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
		s.sortFrom(ctx, key+1, columns, before, ranks)
		s.sortFrom(ctx, key+1, columns, after, ranks)
		rows = present
	}
	s.sortByRanks(ctx, key, 0, columns, rows, ranks)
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
func (s *Sorter) sortByPivots(ctx context.Context, key int, columns []*types.Column, rows []int32, ranks []ranked) {
	for len(rows) > 1 && ctx.Err() == nil {
		pivot, sides := rand.IntN(len(rows)), reuse.Sized(&s.outcomes, len(rows))
		s.compareKey(key, columns[key], rows, columns[key], s.repeat(rows[pivot], len(rows)), sides)
		sides[pivot] = 0 // so that the sort ends even if a hook contradicts itself
		before, ties, after := s.split(rows, sides)
		s.sortFrom(ctx, key+1, columns, ties, ranks)
		s.sortByPivots(ctx, key, columns, before, ranks)
		rows = after
	}
}

// mostRankedBytes of a text are sorted by ranks. Texts that are alike for longer are probably equal, which
// one comparison of each shows.
const mostRankedBytes = 16 * rankBytes

// sortByRanks sorts rows that are not NULL, and whose texts are alike before offset.
func (s *Sorter) sortByRanks(ctx context.Context, key, offset int, columns []*types.Column, rows []int32, ranks []ranked) {
	if offset >= mostRankedBytes || !s.HasRanks(key) {
		s.sortByPivots(ctx, key, columns, rows, ranks)
		return
	}
	ranks = ranks[:len(rows)]
	// A little at a time, the numbers stay in the cache and take no memory to speak of.
	for start := 0; start < len(rows); start += stride {
		rows, ranks := rows[start:min(start+stride, len(rows))], ranks[start:]
		for i, rank := range s.ranksAt(key, offset, columns[key], rows) {
			ranks[i] = ranked{rank, rows[i]}
		}
	}
	radixSort(ctx, ranks, reuse.Sized(&s.spareRanks, len(rows)))
	for i, r := range ranks {
		rows[i] = r.row
	}
	if key+1 == len(s.keys) && !isText(s.orders[key].Type) {
		return
	}
	for start, end := 0, 0; start < len(ranks); start = end {
		rank := ranks[start].rank
		for end < len(ranks) && ranks[end].rank == rank {
			end++
		}
		switch {
		case end-start == 1:
		case s.hasMoreText(key, rank):
			s.sortByRanks(ctx, key, offset+rankBytes, columns, rows[start:end], ranks[start:end])
		default:
			s.sortFrom(ctx, key+1, columns, rows[start:end], ranks[start:end])
		}
	}
}
