package exec

import (
	"math"
	"slices"

	"github.com/rhumb-geo/rhumb/internal/base/reuse"
	"github.com/rhumb-geo/rhumb/internal/host/plan"
	"github.com/rhumb-geo/rhumb/internal/rows/keys"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/types"
)

// leaders keeps from a window's sort most of the rows that cannot be among the first few of their partition.
// It knows the best ranks of the first order key in each partition, and lets a row pass unless it is behind all
// of them. The window and the filter above it settle the rest, so it may give up at any time.
type leaders struct {
	s *sorting
	// key is the number of the first order key, and so of the partition keys before it.
	key    int
	count  int
	dense  bool
	sorter *keys.Sorter
	// partitions is nil if all rows pass.
	partitions *keys.Table
	best       []uint64 // count for each partition, ascending

	seen, kept      int // rows in all, and in the sort after the losers were last dropped
	numbers, passed []int32
}

// mostLeaders have ranks of 2 KB, and moving those for a row costs about as much as sorting it.
const mostLeaders = 256

func newLeaders(s *sorting, partitionKeys int, op *plan.Window) *leaders {
	count, dense := op.Leaders()
	l := &leaders{s: s, key: partitionKeys, count: int(max(min(count, mostLeaders), 1)), dense: dense, sorter: keys.NewSorter(s.by.orders...)}
	if count <= mostLeaders && len(op.OrderBy) > 0 && l.sorter.HasRanks(l.key) {
		keyTypes := make([]*types.Type, partitionKeys)
		for i := range keyTypes {
			keyTypes[i] = s.by.orders[i].Type
		}
		l.partitions = keys.NewTable(keyTypes...)
	}
	return l
}

// screen returns the rows of a batch that pass, valid until the next call.
func (l *leaders) screen(batch types.Batch) []int32 {
	// Fewer rows take too little memory, and too little time to sort, to matter.
	const slack = 16 * table.BatchRows
	if l.s.rows.Len() > 2*l.kept+slack {
		l.dropLosers()
	}
	// With more places than rows, most rows would pass.
	if l.partitions != nil && (len(l.best) > 2*l.seen+slack*mostLeaders || l.partitions.Size()+reuse.Bytes(l.best) > l.s.room.allowance()/2) {
		l.partitions, l.best = nil, nil
	}
	if l.partitions == nil {
		return types.AllRows(batch.Rows)
	}
	l.seen += batch.Rows
	ranks := l.lookUp(batch)
	for len(l.best) < l.partitions.Len()*l.count {
		l.best = append(l.best, math.MaxUint64)
	}
	l.passed = l.passed[:0]
	for row, rank := range ranks {
		best := l.best[int(l.numbers[row])*l.count:][:l.count]
		if rank > best[l.count-1] {
			continue
		}
		l.passed = append(l.passed, int32(row))
		if at, isKnown := slices.BinarySearch(best, rank); !isKnown || !l.dense {
			copy(best[at+1:], best[at:])
			best[at] = rank
		}
	}
	return l.passed
}

// lookUp sets numbers to the partition of each row, and returns its rank.
func (l *leaders) lookUp(batch types.Batch) []uint64 {
	columns, rows := pick(batch, l.s.by.places).Columns, types.AllRows(batch.Rows)
	l.partitions.Insert(columns[:l.key], rows, reuse.Sized(&l.numbers, batch.Rows))
	return l.sorter.Ranks(l.key, columns[l.key], rows)
}

// dropLosers removes from the sort the rows that later ones have beaten.
func (l *leaders) dropLosers() {
	if l.partitions == nil {
		return
	}
	all := l.s.rows.Batch()
	var kept []int32
	for start := 0; start < all.Rows; start += table.BatchRows {
		for i, rank := range l.lookUp(all.Slice(start, min(start+table.BatchRows, all.Rows))) {
			if rank <= l.best[int(l.numbers[i]+1)*l.count-1] {
				kept = append(kept, int32(start+i))
			}
		}
	}
	if l.kept = len(kept); l.kept < all.Rows {
		l.s.retain(kept)
	}
}
