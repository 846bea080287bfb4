package keys

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"syscall"
	"testing"

	"github.com/rhumb-geo/rhumb/internal/base/order"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/types"
)

const benchRows = 10_000_000

// sample is the same keys as numbers, as bigints and as instants in mixed zones.
type sample struct {
	numbers        []int64
	bigints, zoned *types.Column
	batches        map[*types.Column][]*types.Column
}

// batch returns the rows of bigints or zoned from start on, as a scan would hand them over.
func (s sample) batch(column *types.Column, start int) []*types.Column {
	return s.batches[column][start/table.BatchRows:][:1]
}

// numbersAt is what a loop for bigint alone reads. It too starts from a column, since reaching one
// that is not in the cache costs as much as some hundreds of rows.
func (s sample) numbersAt(start int) []int64 {
	return types.Values[int64](s.batch(s.bigints, start)[0])
}

func newSample(distinct int64, seed uint64) sample {
	const someZones, aDay, in2024 = 2000, 86_400_000, 1_712_743_200_000
	random := rand.New(rand.NewPCG(seed, 0))
	numbers, zoned := make([]int64, benchRows), make([]types.ZonedTimestamp, benchRows)
	for i := range numbers {
		numbers[i] = in2024 + (random.Int64N(distinct)-distinct/2)*(aDay/1000)
		zoned[i], _ = types.ZonedTimestamp(random.IntN(someZones)).WithMillis(numbers[i])
	}
	s := sample{numbers, types.ColumnOf(numbers...), types.ColumnOf(zoned...), map[*types.Column][]*types.Column{}}
	for _, column := range []*types.Column{s.bigints, s.zoned} {
		inBatches(func(start, end int) { s.batches[column] = append(s.batches[column], column.Slice(start, end)) })
	}
	return s
}

// race runs a loop for bigint alone, and the path for keys on bigints and on zoned timestamps. It
// reports the least processor time of each, and their ratios. They take turns so as to meet the same noise.
func race(b *testing.B, s sample, alone func(), path func(*types.Column)) {
	b.Helper()
	least := [3]float64{math.Inf(1), math.Inf(1), math.Inf(1)}
	for b.Loop() {
		for i, run := range []func(){alone, func() { path(s.bigints) }, func() { path(s.zoned) }} {
			before := processorTime(b)
			run()
			least[i] = min(least[i], processorTime(b)-before)
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(least[0]/benchRows, "alone-ns/row")
	b.ReportMetric(least[1]/least[0], "bigint/alone")
	b.ReportMetric(least[2]/least[1], "zoned/bigint")
}

func processorTime(b *testing.B) float64 {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return float64(usage.Utime.Nano() + usage.Stime.Nano())
}

func inBatches(work func(start, end int)) {
	for start := 0; start < benchRows; start += table.BatchRows {
		work(start, min(start+table.BatchRows, benchRows))
	}
}

// Both sides run the same comparison, in AVX2 where the processor has it, so the ratio is the path's own cost.
func BenchmarkCompare(b *testing.B) {
	left, right, out := newSample(1000, 1), newSample(1000, 2), make([]int8, table.BatchRows)
	race(b, left, func() {
		inBatches(func(start, _ int) { order.Compare(left.numbersAt(start), right.numbersAt(start), 0, out) })
	}, func(column *types.Column) {
		keys, other := types.NewKeys(column.Type()), right.bigints
		if column == left.zoned {
			other = right.zoned
		}
		inBatches(func(start, end int) {
			rows := types.AllRows(end - start)
			keys.Compare(left.batch(column, start)[0], rows, right.batch(other, start)[0], rows, types.NullsLast, out)
		})
	})
}

func BenchmarkHash(b *testing.B) {
	s, out := newSample(1000, 1), make([]uint64, table.BatchRows)
	race(b, s, func() {
		inBatches(func(start, _ int) { hashAlone(s.numbersAt(start), out) })
	}, func(column *types.Column) {
		hasher := NewHasher(column.Type())
		inBatches(func(start, end int) { hasher.Hash(s.batch(column, start), types.AllRows(end-start)) })
	})
}

//go:noinline
func hashAlone(values []int64, out []uint64) {
	out = out[:len(values)]
	for i, value := range values {
		out[i] = bits.RotateLeft64(uint64(value)*0xC2B2AE3D27D4EB4F, 31) * 0x9E3779B185EBCA87
	}
}

// The loops for bigint alone that follow are the table's and the sorter's own, fed plain numbers.

func BenchmarkGroupFew(b *testing.B)  { benchmarkGroup(b, 1000) }
func BenchmarkGroupMany(b *testing.B) { benchmarkGroup(b, 1_000_000) }

func benchmarkGroup(b *testing.B, distinct int64) {
	s, groups := newSample(distinct, 1), make([]int32, table.BatchRows)
	race(b, s, func() {
		words, fresh, kept := newWordMap(), []int32{}, make([]int64, 0, distinct)
		inBatches(func(start, end int) {
			fresh = words.insert(pack(s.numbersAt(start), 0), types.AllRows(end-start), groups, fresh[:0])
			for _, row := range fresh {
				kept = append(kept, s.numbers[start+int(row)])
			}
		})
	}, func(column *types.Column) {
		keys := NewTable(column.Type())
		inBatches(func(start, end int) {
			keys.Insert(s.batch(column, start), types.AllRows(end-start), groups)
		})
	})
}

func BenchmarkJoinProbe(b *testing.B) {
	const built = 100_000
	s, groups := newSample(2*built, 1), make([]int32, built)
	tables := map[*types.Column]*Table{}
	for _, column := range []*types.Column{s.bigints, s.zoned} {
		tables[column] = NewTable(column.Type())
		tables[column].Insert([]*types.Column{column}, types.AllRows(built), groups)
	}
	race(b, s, func() {
		inBatches(func(start, end int) {
			tables[s.bigints].words.lookup(pack(s.numbersAt(start), 0), types.AllRows(end-start), groups)
		})
	}, func(column *types.Column) {
		finder := tables[column].NewFinder()
		inBatches(func(start, end int) {
			finder.Find(s.batch(column, start), types.AllRows(end-start), groups)
		})
	})
}

func BenchmarkSort(b *testing.B) {
	s, rows := newSample(benchRows, 1), make([]int32, benchRows)
	ranks, spare := make([]ranked, benchRows), make([]ranked, benchRows)
	sorters := map[*types.Column]*Sorter{
		s.bigints: NewSorter(Order{Type: types.Bigint}), s.zoned: NewSorter(Order{Type: types.ZonedTimestampType}),
	}
	race(b, s, func() {
		copy(rows, types.AllRows(benchRows))
		for i, row := range rows {
			ranks[i] = ranked{uint64(s.numbers[row]) ^ 1<<63, row}
		}
		radixSort(b.Context(), ranks, spare)
		for i, r := range ranks {
			rows[i] = r.row
		}
	}, func(column *types.Column) {
		copy(rows, types.AllRows(benchRows))
		if err := sorters[column].Sort(b.Context(), []*types.Column{column}, rows); err != nil {
			b.Fatal(err)
		}
	})
}
