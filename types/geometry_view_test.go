package types_test

import (
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rhumb-geo/rhumb/internal/base/derived"
	"github.com/rhumb-geo/rhumb/internal/dev/geomtest"
	"github.com/rhumb-geo/rhumb/internal/rows/tuning"
	"github.com/rhumb-geo/rhumb/types"
)

func TestPartsAddUpToTheWhole(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var arena types.Arena
		g := geomtest.Any(geomtest.Grid()).Draw(t, "g")
		parts := make([]types.Geometry, g.NumParts())
		for i := range parts {
			parts[i] = arena.Part(arena.Clone(g), i)
		}
		whole := arena.Collection(parts)
		require.Equal(t, g.NumVertices(), whole.NumVertices())
		require.Equal(t, g.IsEmpty(), whole.IsEmpty())
		require.Equal(t, g.Box(), whole.Box())
	})
}

func TestOnlyShellsCountTowardsTheBox(t *testing.T) {
	g := new(types.Arena).Polygon([]float64{0, 0, 0, 1, 1, 0, 0, 0, 5, 5, 6, 5, 5, 6, 5, 5}, []int32{4, 8})
	require.Equal(t, types.Box{XMax: 1, YMax: 1}, g.Box())
}

func TestGoroutinesShareWhatIsDerived(t *testing.T) {
	g := new(types.Arena).LineString([]float64{0, 0, 1, 1})
	require.Nil(t, tuning.Reuse(g))
	var group sync.WaitGroup
	got := make([]*int, 8)
	for i := range got {
		group.Go(func() { got[i] = derived.Value(tuning.Reuse(g), g, func(types.Geometry) *int { return new(i) }) })
	}
	group.Wait()
	for _, value := range got {
		require.Same(t, got[0], value)
	}
}

func TestAColumnsMemoGoesOnlyWithItsValues(t *testing.T) {
	plain := types.ColumnOf[int64](1, 2, 3)
	kept := tuning.WithMemo(plain)
	taken := kept.Take([]int32{2, 0}, new(types.Arena))
	require.NotNil(t, tuning.MemoOf(kept))
	require.Same(t, tuning.MemoOf(kept), tuning.MemoOf(taken))
	require.Same(t, tuning.MemoOf(kept), tuning.MemoOf(taken.Slice(1, 2)))
	for _, other := range []*types.Column{plain, kept.Slice(1, 3), kept.Repeat(1, 5)} {
		require.Nil(t, tuning.MemoOf(other))
	}
}

func TestPointXYIsForPointsWithAVertex(t *testing.T) {
	var arena types.Arena
	x, y, ok := arena.Point(1, 2).PointXY()
	require.Equal(t, []any{1.0, 2.0, true}, []any{x, y, ok})
	for _, g := range []types.Geometry{types.Empty(types.Point), arena.MultiPoint([]float64{1, 2})} {
		_, _, ok := g.PointXY()
		require.False(t, ok)
	}
}
