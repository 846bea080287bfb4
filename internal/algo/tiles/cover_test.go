package tiles

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rhumb-geo/rhumb/internal/algo/planar"
	"github.com/rhumb-geo/rhumb/internal/dev/geomtest"
	"github.com/rhumb-geo/rhumb/types"
)

func shapeOf(g types.Geometry) *Shape {
	var s Shape
	s.Reset(g.Box())
	for leaf := range g.Leaves {
		s.Add(leaf.XY(), leaf.PathEnds(), leaf.Dimension() == 2, leaf.Box())
	}
	return &s
}

func prepare(g types.Geometry) *planar.Prepared {
	var f planar.Prepared
	f.Reset(g.XY(), g.PathEnds(), g.Dimension() == 2, g.Box())
	return &f
}

func meets(g types.Geometry, box types.Box) bool {
	for leaf := range g.Leaves {
		if !leaf.IsEmpty() && planar.Intersects(context.Background(), prepare(leaf), prepare(new(types.Arena).Envelope(box))) {
			return true
		}
	}
	return false
}

func hasStrayHole(g types.Geometry) bool {
	for leaf := range g.Leaves {
		if leaf.Box() != types.BoxOf(leaf.XY()) {
			return true
		}
	}
	return false
}

func TestCoversAgreeWithTestingEveryTile(t *testing.T) {
	// Multiples of 11.25 lie on the edges of columns, and 0 on the edge of a row.
	ordinate := rapid.Map(geomtest.Grid(), func(v float64) float64 { return (v - 6) * 11.25 })
	rapid.Check(t, func(t *rapid.T) {
		g := geomtest.Any(ordinate).Filter(func(g types.Geometry) bool {
			return !g.IsEmpty() && longerSide(g.Box()) > 0 && !hasStrayHole(g)
		}).Draw(t, "geometry")
		zoom := rapid.Int32Range(1, 5).Draw(t, "zoom")
		var want, expanded []Tile
		for _, tile := range (Tile{}).appendChildren(nil, zoom) {
			if box := tile.Box(); meets(g, box) && g.Box().YMax != box.YMin && g.Box().XMin != box.XMax {
				want = append(want, tile)
			}
		}
		found, err := shapeOf(g).AppendCover(context.Background(), nil, zoom, false)
		require.NoError(t, err)
		require.ElementsMatch(t, want, found)

		dissolved, err := shapeOf(g).AppendCover(context.Background(), nil, zoom, true)
		require.NoError(t, err)
		siblings := map[Tile]int{}
		for _, tile := range dissolved {
			expanded = tile.appendChildren(expanded, zoom)
			parent := Tile{tile.X / 2, tile.Y / 2, tile.Zoom - 1}
			siblings[parent]++
			require.Less(t, siblings[parent], 4)
		}
		require.ElementsMatch(t, want, expanded)
	})
}

func TestTheWholeMapDissolvesIntoOneTile(t *testing.T) {
	world := new(types.Arena).Envelope(types.Box{XMin: -180, YMin: -MaxLatitude, XMax: 180, YMax: MaxLatitude})
	found, err := shapeOf(world).AppendCover(t.Context(), nil, MaxZoom, true)
	require.NoError(t, err)
	require.Equal(t, []Tile{{}}, found)
}

func TestHugeCoversAreRefusedBeforeTheyAreBuilt(t *testing.T) {
	var arena types.Arena
	for _, g := range []types.Geometry{
		arena.LineString([]float64{0, 1, 50, 1}),
		arena.Polygon([]float64{1, 1, 20, 1, 20, 20, 1, 1}, []int32{4}),
	} {
		found, err := shapeOf(g).AppendCover(t.Context(), nil, MaxZoom, false)
		require.ErrorIs(t, err, ErrTooMany)
		require.LessOrEqual(t, len(found), 1_000_000)
	}
	found, err := AppendCoverOfBox(nil, types.Box{XMax: 60, YMax: 60}, 20)
	require.ErrorIs(t, err, ErrTooMany)
	require.Empty(t, found)
}

func TestCoveringStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := shapeOf(new(types.Arena).LineString([]float64{0, 1, 50, 1})).AppendCover(ctx, nil, 18, false)
	require.ErrorIs(t, err, context.Canceled)
}
