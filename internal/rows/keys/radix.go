package keys

import (
	"context"
	"math/bits"
)

// ranked is a row with its rank.
type ranked struct {
	rank uint64
	row  int32
}

const (
	// insertionSortUpTo ranks take n²/4 = 144 moves on average, about the work of a pass that splits them.
	insertionSortUpTo = 24
	// mostDigitBits gives 1,024 places to write at, whose lines a second-level cache holds easily.
	mostDigitBits = 10
)

// radixSort is stable. It splits on the top bits of the range that the ranks span, into about as many
// buckets as there are ranks if it can, and recurses on the large ones. spare is as long as ranks.
func radixSort(ctx context.Context, ranks, spare []ranked) {
	if len(ranks) <= insertionSortUpTo {
		insertionSort(ranks, ranks)
		return
	}
	least, greatest, isSorted := ranks[0].rank, ranks[0].rank, true
	for _, r := range ranks {
		isSorted = isSorted && r.rank >= greatest
		least, greatest = min(least, r.rank), max(greatest, r.rank)
	}
	if isSorted || ctx.Err() != nil {
		return
	}
	shift := uint(max(bits.Len64(greatest-least)-min(bits.Len(uint(len(ranks))), mostDigitBits), 0)) & 63
	var counts [1 << mostDigitBits]int32
	next := counts[:(greatest-least)>>shift+1]
	for _, r := range ranks {
		next[(r.rank-least)>>shift]++
	}
	start := int32(0)
	for digit, count := range next {
		next[digit], start = start, start+count
	}
	for _, r := range ranks {
		digit := (r.rank - least) >> shift
		spare[next[digit]] = r
		next[digit]++
	}
	start = 0
	for _, end := range next {
		if end-start > insertionSortUpTo && shift > 0 {
			radixSort(ctx, spare[start:end], ranks[start:end])
		}
		start = end
	}
	if ctx.Err() != nil {
		copy(ranks, spare) // with a large bucket unsorted, insertion would be quadratic
		return
	}
	insertionSort(ranks, spare) // which orders the small buckets, all in one loop
}

// insertionSort fills to, which may be the same slice, with the ranks of from.
func insertionSort(to, from []ranked) {
	to = to[:len(from)]
	for i, r := range from {
		for ; i > 0 && to[i-1].rank > r.rank; i-- {
			to[i] = to[i-1]
		}
		to[i] = r
	}
}
