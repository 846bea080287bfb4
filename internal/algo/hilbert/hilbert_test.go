package hilbert

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rhumb-geo/rhumb/internal/base/share"
	"github.com/rhumb-geo/rhumb/types"
)

func TestCurveVisitsNeighbours(t *testing.T) {
	const n = 256
	cells := make([][2]int, n*n)
	for x := range n {
		for y := range n {
			cells[Index(uint16(x), uint16(y))] = [2]int{x, y}
		}
	}
	for i, cell := range cells[1:] {
		dx, dy := cell[0]-cells[i][0], cell[1]-cells[i][1]
		require.Equal(t, 1, dx*dx+dy*dy, "step %d", i)
	}
	require.Equal(t, uint32(math.MaxUint32), Index(side-1, 0))
}

func point(x, y float64) types.Box { return types.Box{XMin: x, YMin: y, XMax: x, YMax: y} }

func TestOrderSurvivesOutliers(t *testing.T) {
	const n = 10_000
	random := rand.New(rand.NewPCG(1, 2))
	boxes := []types.Box{types.EmptyBox(), point(math.MaxFloat64, -math.MaxFloat64), point(1e30, 0), point(math.Inf(1), 0)}
	for range n {
		boxes = append(boxes, point(random.Float64(), random.Float64()))
	}
	order := Order(t.Context(), boxes)
	require.Equal(t, []int32{0, 3}, order[len(order)-2:])
	require.Len(t, slices.Compact(slices.Sorted(slices.Values(order))), len(boxes))

	order = slices.DeleteFunc(order, func(i int32) bool { return i < 4 })
	var tour float64
	for i := range order[1:] {
		a, b := boxes[order[i]], boxes[order[i+1]]
		tour += math.Hypot(a.XMin-b.XMin, a.YMin-b.YMin)
	}
	require.Less(t, tour, 1.5*math.Sqrt(n), "an unsorted tour is about n/2 long")
}

func TestOrderKeepsTies(t *testing.T) {
	order := Order(t.Context(), slices.Repeat([]types.Box{point(1, 2)}, 1000))
	require.True(t, slices.IsSorted(order))
	require.Empty(t, Order(t.Context(), nil))
}

func TestThreadsGiveTheOrderOfAPlainSort(t *testing.T) {
	random, boxes := rand.New(rand.NewPCG(3, 4)), []types.Box{point(0, 0), point(side-1, side-1)}
	for range 3 * share.Stretch {
		boxes = append(boxes, point(float64(random.IntN(side)), float64(random.IntN(side))))
	}
	key := func(i int32) uint32 { return Index(uint16(boxes[i].XMin), uint16(boxes[i].YMin)) }
	want := slices.Clone(types.AllRows(len(boxes)))
	slices.SortStableFunc(want, func(a, b int32) int { return cmp.Compare(key(a), key(b)) })
	require.Equal(t, want, Order(share.WithThreads(t.Context(), 3), boxes))
}
