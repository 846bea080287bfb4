package exec

import (
	"context"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/rhumb-geo/rhumb/internal/rows/keys"
	"github.com/rhumb-geo/rhumb/types"
)

// arrangeBytesPerRow is what arrange holds beside its sorters: a row's number, a spare one and its bucket.
const arrangeBytesPerRow = 9

// arrange returns the numbers of all rows, such that those from index start up to end are where a stable sort would
// put them. The others are on the right side of those, with ties as they came.
//
// It cuts the range of the first key into buckets of about as many rows each. The threads then sort the
// buckets, which fit a cache better than all rows do, and pass over those that are not wanted.
func (x *execution) arrange(ctx context.Context, all types.Batch, by sortKeys, start, end int) ([]int32, error) {
	a := &arranger{x: x, columns: pick(all, by.places).Columns, rows: counting(all.Rows), wanted: span{int32(start), int32(end)}}
	for range x.Threads {
		a.sorters = append(a.sorters, keys.NewSorter(by.orders...))
	}
	err := a.sort(ctx, 0, span{0, int32(all.Rows)})
	return a.rows, err
}

// span is the indexes from start up to end.
type span struct{ start, end int32 }

func (s span) len() int { return int(s.end - s.start) }

type arranger struct {
	x       *execution
	columns []*types.Column
	sorters []*keys.Sorter // by thread
	rows    []int32
	wanted  span
}

// fewRows are sorted by one thread: their ranks and the spare ones take a second-level cache of 512 KB.
const fewRows = 1 << 14

// sort orders a span of rows that tie on all the keys before key.
func (a *arranger) sort(ctx context.Context, key int, within span) error {
	rows, sorter := a.rows[within.start:within.end], a.sorters[0]
	if len(rows) <= fewRows || key == len(a.columns) || !sorter.HasRanks(key) {
		return sorter.SortFrom(ctx, key, a.columns, rows)
	}
	bounds := a.sampleBounds(key, rows)
	ends, err := a.distribute(ctx, key, bounds, rows)
	if err != nil {
		return err
	}
	type bucket struct {
		span
		key int // the first on which its rows may differ
	}
	var small []bucket
	start := within.start
	for i, end := range ends {
		b := bucket{span{start, within.start + end}, key}
		if i+1 < bucketCount && bounds[i+1] == bounds[i]+1 && sorter.Settles(key, bounds[i]) {
			b.key++
		}
		switch start = b.end; {
		case b.end <= a.wanted.start || b.start >= a.wanted.end:
		case b.key > key && b.len() > len(rows)/(morselsPerThread*a.x.Threads):
			if err := a.sort(ctx, b.key, b.span); err != nil {
				return err
			}
		default:
			small = append(small, b)
		}
	}
	return a.x.inParallel(ctx, len(small), func(ctx context.Context, thread, i int) error {
		return a.sorters[thread].SortFrom(ctx, small[i].key, a.columns, a.rows[small[i].start:small[i].end])
	})
}

// rankBounds has the least rank of each bucket. Buckets may be empty.
type rankBounds [bucketCount]uint64

// sampleBounds gives a rank that fills a bucket or more a bucket of its own. The sample is random, so that no
// input is slow, and cannot show in the result.
func (a *arranger) sampleBounds(key int, rows []int32) *rankBounds {
	const samplesPerBucket = 8 // so that buckets differ in size by about a third
	sample := make([]int32, samplesPerBucket*bucketCount)
	for i := range sample {
		sample[i] = rows[rand.IntN(len(rows))]
	}
	ranks := a.sorters[0].Ranks(key, a.columns[key], sample)
	slices.Sort(ranks)
	bounds := new(rankBounds)
	for i := 1; i < bucketCount; i++ {
		rank := ranks[i*samplesPerBucket]
		if rank <= bounds[i-1] && rank < math.MaxUint64 {
			rank++
		}
		bounds[i] = rank
	}
	return bounds
}

// findBuckets is a binary search for all the ranks at once, so that no step waits for another or has a branch.
func (b *rankBounds) findBuckets(ranks []uint64, buckets []uint8) {
	buckets = buckets[:len(ranks)]
	clear(buckets)
	for step := uint8(bucketCount / 2); step > 0; step /= 2 {
		for i, rank := range ranks {
			_, isBelow := bits.Sub64(rank, b[buckets[i]+step], 0)
			buckets[i] += step & uint8(isBelow-1)
		}
	}
}

// distribute reorders rows by their buckets, keeping the order within each, and returns where the buckets end.
func (a *arranger) distribute(ctx context.Context, key int, bounds *rankBounds, rows []int32) (ends bucketCounts, _ error) {
	stretches := a.x.stretches(rows)
	copies, buckets, next := make([][]int32, len(stretches)), make([][]uint8, len(stretches)), make([]bucketCounts, len(stretches))
	err := a.x.inParallel(ctx, len(stretches), func(ctx context.Context, thread, i int) error {
		copies[i], buckets[i] = slices.Clone(stretches[i]), make([]uint8, len(stretches[i]))
		return inBatches(ctx, stretches[i], func(rows []int32, start int) error {
			own := buckets[i][start:][:len(rows)]
			bounds.findBuckets(a.sorters[thread].Ranks(key, a.columns[key], rows), own)
			next[i].count(own)
			return nil
		})
	})
	if err != nil {
		return ends, err
	}
	total := int32(0)
	for bucket := range ends {
		for i := range next {
			next[i][bucket], total = total, total+next[i][bucket]
		}
		ends[bucket] = total
	}
	return ends, a.x.inParallel(ctx, len(stretches), func(_ context.Context, _, i int) error {
		next[i].scatter(copies[i], buckets[i], rows)
		return nil
	})
}
