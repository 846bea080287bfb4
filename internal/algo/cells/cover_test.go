package cells

import (
	"context"
	"math"
	"testing"

	"github.com/golang/geo/s2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	_ "github.com/rhumb-geo/rhumb/internal/dev/geomtest" // seeds rapid
)

func TestAnIndexedLineIsCoveredAsAPlainOne(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		level := rapid.IntRange(1, 30).Draw(t, "level")
		step := 40 / math.Exp2(float64(level))
		xy := []float64{rapid.Float64Range(-180, 180).Draw(t, "x"), rapid.Float64Range(-90, 90).Draw(t, "y")}
		for i := range 2 * rapid.IntRange(10, 50).Draw(t, "edges") {
			xy = append(xy, xy[i]+step*float64(rapid.IntRange(-2, 3).Draw(t, "step")))
		}
		line := s2.Polyline(distinctVertices(xy))
		coverer := s2.RegionCoverer{MinLevel: level, MaxLevel: level, LevelMod: 1, MaxCells: 1}
		require.Equal(t, coverer.Covering(&line), coverer.Covering(indexLine(line)))
	})
}

func cellAt(x, y float64, level int) int64 {
	return int64(s2.CellIDFromLatLng(s2.LatLngFromDegrees(y, x)).Parent(level))
}

func TestAPolygonIsCoveredWithoutItsHoleInEitherWinding(t *testing.T) {
	hole := []float64{178, 4, -178, 4, -178, 8, 178, 8, 178, 4}
	for _, shell := range [][]float64{
		{175, 0, -175, 0, -175, 12, 175, 12, 175, 0},
		{175, 0, 175, 12, -175, 12, -175, 0, -175, 0, 175, 0},
	} {
		cover := Cover{MinLevel: 7, MaxLevel: 7, MaxCells: 1}
		require.NoError(t, cover.AddPolygon(t.Context(), [][]float64{shell, hole}))
		assert.Contains(t, cover.Cells, cellAt(180, 2, 7))
		assert.NotContains(t, cover.Cells, cellAt(180, 6, 7))
		assert.NotContains(t, cover.Cells, cellAt(0, 2, 7))
	}
}

func TestInvalidPolygonsAreRefused(t *testing.T) {
	for flaw, rings := range map[string][][]float64{
		"the edge from (0 0) crosses":    {{0, 0, 2, 2, 2, 0, 0, 2, 0, 0}},
		"crosses another":                {{0, 0, 4, 0, 4, 4, 0, 4, 0, 0}, {1, 1, 9, 1, 9, 2, 1, 1}},
		"passes twice through (1 1)":     {{0, 0, 1, 1, 2, 0, 2, 2, 1, 1, 0, 2, 0, 0}},
		"ring 1 has 2 distinct vertices": {{0, 0, 1, 1, 1, 1, 0, 0}},
	} {
		assert.ErrorContains(t, (&Cover{MaxLevel: 5, MaxCells: 8}).AddPolygon(t.Context(), rings), flaw)
	}
}

func TestCoversAreBounded(t *testing.T) {
	cover := Cover{MinLevel: 30, MaxLevel: 30, MaxCells: 1}
	require.ErrorIs(t, cover.AddPolygon(t.Context(), [][]float64{{0, 0, 1, 0, 1, 1, 0, 0}}), ErrTooMany)
	require.ErrorIs(t, cover.AddLine(t.Context(), []float64{0, 0, 50, 50}), ErrTooMany)

	// A line that passes the estimate is stopped by the count.
	nearlyFull := Cover{MinLevel: 30, MaxLevel: 30, MaxCells: 1, Cells: make([]int64, 999_990)}
	require.ErrorIs(t, nearlyFull.AddLine(t.Context(), []float64{1, 1, 1.01, 1.01}), ErrTooMany)

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	require.ErrorIs(t, cover.AddLine(ctx, []float64{1, 1, 1.01, 1.01}), context.Canceled)
}
