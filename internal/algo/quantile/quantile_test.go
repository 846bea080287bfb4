package quantile

import (
	"math/rand/v2"
	"slices"
	"sort"
	"testing"

	"github.com/stretchr/testify/require"
)

// summarize gives each of some parts a stretch of the values, and merges them in pairs.
func summarize(t *testing.T, values []int64, parts int, accuracy float64) *Summary {
	if parts > 1 {
		left := summarize(t, values[:len(values)/2], parts/2, accuracy)
		require.NoError(t, left.MergeBinary(summarize(t, values[len(values)/2:], parts/2, accuracy).AppendBinary(nil)))
		return left
	}
	s := &Summary{Accuracy: accuracy}
	for _, value := range values {
		s.Add(value, 1)
	}
	return s
}

func TestRanksAreWithinTheAccuracy(t *testing.T) {
	const count = 200_000
	random := rand.New(rand.NewPCG(1, 2))
	for name, draw := range map[string]func(i int) int64{
		"uniform":    func(int) int64 { return random.Int64() },
		"descending": func(i int) int64 { return int64(-i) },
		"skewed":     func(int) int64 { return random.Int64N(1 << random.IntN(30)) },
	} {
		values := make([]int64, count)
		for i := range values {
			values[i] = draw(i)
		}
		sorted := slices.Sorted(slices.Values(values))
		for parts, accuracy := range map[int]float64{1: 0.01, 64: 0.01, 4: 0.0001} {
			s := summarize(t, values, parts, accuracy)
			for step := range 101 {
				fraction := float64(step) / 100
				got := s.Quantile(fraction)
				below, isGiven := slices.BinarySearch(sorted, got)
				upTo := sort.Search(count, func(i int) bool { return sorted[i] > got })
				require.True(t, isGiven, name)
				require.LessOrEqual(t, float64(below)/count, fraction+accuracy, name)
				require.GreaterOrEqual(t, float64(upTo)/count, fraction-accuracy, name)
			}
			require.Less(t, len(s.entries), max(ExactValues+1, int(4/accuracy)), name)
		}
	}
}

func TestFewValuesAreExact(t *testing.T) {
	values := make([]int64, 3*ExactValues)
	for i := range values {
		values[i] = int64(i * 7919 % ExactValues)
	}
	s := summarize(t, values, 4, 0.01)
	for _, value := range []int64{0, 1, 4000, ExactValues - 1} {
		require.Equal(t, value, s.Quantile(float64(value)/ExactValues))
	}
}
