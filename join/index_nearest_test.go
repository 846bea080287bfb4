package join

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rhumb-geo/rhumb/types"
)

func TestRowsOfOneGeometryAreOneSite(t *testing.T) {
	var arena types.Arena
	var shapes []types.Geometry
	for range 1000 {
		shapes = append(shapes, arena.Point(1, 1), arena.LineString([]float64{5, 0, 5, 4}), arena.Point(2, 1))
	}
	index, err := nearestIndexer("ST_KNN")(t.Context(), Right, []*types.Column{types.ColumnOf(shapes...)}, types.AllRows(len(shapes)))
	require.NoError(t, err)
	require.Len(t, index.(*nearestIndex).sites, 3)

	searcher := index.NewSearcher()
	defer func() { require.NoError(t, closeSearcher(searcher)) }()
	probes := []*types.Column{types.ColumnOf(arena.Point(1.5, 0), arena.Point(9, 9)), types.ColumnOf[int64](3, 2)}
	require.NoError(t, searcher.Begin(t.Context(), probes, types.AllRows(2)))
	for i, want := range [][]int32{{0, 2, 3}, {1, 4}} {
		found, err := searcher.Search(nil, i)
		require.NoError(t, err)
		require.Equal(t, want, found)
	}
}
