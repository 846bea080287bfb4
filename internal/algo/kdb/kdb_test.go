package kdb

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rhumb-geo/rhumb/internal/dev/geomtest"
	"github.com/rhumb-geo/rhumb/types"
)

// fromPresto is what Presto gives for the boxes (0, 0, 1, 1) and (2, 2, 3, 3).
const fromPresto = `{"root":{"extent":{"xmin":"-Infinity","ymin":"-Infinity","xmax":"Infinity","ymax":"Infinity"},` +
	`"left":{"extent":{"xmin":"-Infinity","ymin":"-Infinity","xmax":1.0,"ymax":"Infinity"},"leafId":0},` +
	`"right":{"extent":{"xmin":1.0,"ymin":"-Infinity","xmax":"Infinity","ymax":"Infinity"},"leafId":1}}}`

func TestJSONIsPrestos(t *testing.T) {
	tree, err := Build(t.Context(), []types.Box{{XMax: 1, YMax: 1}, {XMin: 2, YMin: 2, XMax: 3, YMax: 3}}, 2)
	require.NoError(t, err)
	require.Equal(t, fromPresto, tree.String())
}

func TestTreesTileThePlane(t *testing.T) {
	ordinate := rapid.OneOf(geomtest.Grid(), rapid.SampledFrom([]float64{
		math.Inf(-1), math.MaxFloat64, math.Nextafter(1, 2), math.Nextafter(1, 0), 1e-5,
	}))
	box := rapid.Map(rapid.SliceOfN(ordinate, 2, 4), types.BoxOf)
	rapid.Check(t, func(t *rapid.T) {
		boxes := rapid.SliceOfN(box, 0, 60).Draw(t, "boxes")
		built, err := Build(t.Context(), boxes, rapid.IntRange(1, 40).Draw(t, "partitions"))
		require.NoError(t, err)
		tree, err := Parse(built.String())
		require.NoError(t, err)
		require.Equal(t, built, tree)
		leaves, tiled := tree.Leaves()
		require.True(t, tiled)
		for _, b := range boxes {
			var want []int32
			holders := 0
			for _, leaf := range slices.Backward(leaves) {
				if leaf.Extent.Intersects(b) && b.XMin < leaf.Extent.XMax && b.YMin < leaf.Extent.YMax {
					want = append(want, leaf.ID)
				}
				if leaf.Holds(b.XMin, b.YMin) {
					holders++
				}
			}
			require.Equal(t, want, tree.Search(nil, b))
			require.Equal(t, 1, holders)
		}
	})
}

func TestSkewedSamplesGiveEvenCells(t *testing.T) {
	const n, partitions = 200_000, 8
	var boxes []types.Box
	parts := [2]Sample{{Capacity: 4000}, {Capacity: 4000}}
	for i := range n {
		boxes = append(boxes, types.BoxOf([]float64{math.Exp(float64(i) / 1000), math.Pow(float64(i*7919%n), 5)}))
		parts[min(i/(n/10), 1)].Add(boxes[i])
	}
	parts[0].Merge(&parts[1])
	require.Len(t, parts[0].Boxes, 4000)
	tree, err := Build(t.Context(), parts[0].Boxes, partitions)
	require.NoError(t, err)
	counts := map[int32]int{}
	for _, box := range boxes {
		counts[tree.Search(nil, box)[0]]++
	}
	for _, count := range counts {
		require.Less(t, count, n/partitions*5/4)
	}
}

func TestBadTreesAreRefused(t *testing.T) {
	const leaf = `{"extent":{},"leafId":0}`
	deep := strings.Repeat(`{"extent":{},"right":`+leaf+`,"left":`, maxDepth) + leaf + strings.Repeat("}", maxDepth)
	for root, message := range map[string]string{
		`null`:                                 "no root",
		`{"leafId":0}`:                         "no extent",
		`{"extent":{"xmin":1},"leafId":0}`:     "is empty",
		`{"extent":{"xmin":"NaN"},"leafId":0}`: "is empty",
		`{"extent":{"xmin":[]},"leafId":0}`:    "not an ordinate",
		`{"extent":{},"leafId":-1}`:            "negative id",
		`{"extent":{},"left":` + leaf + `}`:    "nor two children",
		deep:                                   "levels deep",
	} {
		_, err := Parse(`{"root":` + root + `}`)
		require.ErrorContains(t, err, message)
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{fromPresto, "null", `{"root":{"extent":{"xmax":"5","ymax":5e0},"leafId":3,"x":1}} x`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		tree, err := Parse(text)
		if err != nil || tree == nil {
			return
		}
		again, err := Parse(tree.String())
		require.NoError(t, err)
		require.Equal(t, tree, again)
		if _, tiled := tree.Leaves(); tiled {
			require.Len(t, tree.Search(nil, types.Box{}), 1)
		}
	})
}
