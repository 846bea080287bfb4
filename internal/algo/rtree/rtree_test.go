package rtree

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rhumb-geo/rhumb/internal/dev/geomtest"
	"github.com/rhumb-geo/rhumb/types"
)

func anyBox() *rapid.Generator[types.Box] {
	extremes := rapid.SampledFrom([]float64{math.Inf(-1), -1e300, -1e-300, 1e9, 1e39, math.MaxFloat64, math.Inf(1)})
	ordinate := rapid.OneOf(geomtest.Tenths(), geomtest.Tenths(), rapid.Float64Range(-2, 2), extremes)
	return rapid.Custom(func(t *rapid.T) types.Box {
		n := 2 * rapid.IntRange(1, 2).Draw(t, "corners")
		return types.BoxOf(rapid.SliceOfN(ordinate, n, n).Draw(t, "xy"))
	})
}

func drawBoxes(t *rapid.T) []types.Box {
	n := rapid.IntRange(1, 400).Draw(t, "n")
	return rapid.SliceOfN(anyBox(), n, n).Draw(t, "boxes")
}

func TestSearchesAgreeWithAScan(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		boxes := drawBoxes(t)
		ids := types.AllRows(len(boxes))
		flat, packed := newFlat(boxes, ids), newPacked(t.Context(), boxes, ids)
		probes := rapid.SliceOfN(anyBox(), 30, 30).Draw(t, "probes")
		for p, probe := range probes {
			var want []int32
			q := packed.round(probe)
			for i, box := range boxes {
				b := packed.round(box)
				near := b.xMin <= q.xMax && q.xMin <= b.xMax && b.yMin <= q.yMax && q.yMin <= b.yMax
				if near || box.Intersects(probe) {
					want = append(want, int32(i))
				}
			}
			found := packed.Search(nil, probe)
			slices.Sort(found)
			require.Equal(t, want, found)
			require.Equal(t, want, flat.Search(nil, probe))
			leaf := &packed.levels[0][p%len(packed.levels[0])]
			require.Equal(t, meetsPortable(leaf, &q), meets(leaf, &q))
		}
	})
}

func TestGridFindsWhatTheTreeDoes(t *testing.T) {
	var search GridSearch
	rapid.Check(t, func(t *rapid.T) {
		boxes := drawBoxes(t)
		tree := newPacked(t.Context(), boxes, types.AllRows(len(boxes)))
		grid := NewGrid(t.Context(), tree)
		probes := append(rapid.SliceOfN(anyBox(), 30, 30).Draw(t, "probes"), types.EmptyBox())
		search.Begin(grid, probes)
		got, limit := make([][]int32, len(probes)), rapid.IntRange(0, 500).Draw(t, "limit")
		for next := 0; next < len(probes); {
			var found, owners []int32
			found, owners, next = search.Find([]int32{-1}, []int32{-1}, next, len(probes), limit)
			require.True(t, found[0] == -1 && slices.IsSorted(owners) && (next == len(probes) || len(found) >= limit))
			for i, owner := range owners[1:] {
				got[owner] = append(got[owner], found[i+1])
			}
		}
		for p, probe := range probes {
			require.Equal(t, tree.Search(nil, probe), got[p], "%v", probe)
		}
	})
}

func TestRoundingKeepsDetailFarFromZero(t *testing.T) {
	var boxes []types.Box
	for i := range 1000 {
		boxes = append(boxes, types.BoxOf([]float64{1e12 + float64(i), 5e11}))
	}
	require.Equal(t, []int32{7}, New(t.Context(), boxes, types.AllRows(len(boxes))).Search(nil, boxes[7]))
	require.Empty(t, New(t.Context(), nil, nil).Search(nil, boxes[7]))
}

// leftmost looks for the least XMin.
type leftmost struct {
	boxes []types.Box
	least float64
}

func (*leftmost) Bound(box types.Box) float64 { return box.XMin }

func (v *leftmost) Visit(id int32) float64 {
	v.least = min(v.least, v.boxes[id].XMin)
	return v.least
}

func TestNearestFindsTheLeast(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		boxes := slices.DeleteFunc(drawBoxes(t), func(b types.Box) bool { return b.XMin < -2 })
		visitor, want := &leftmost{boxes, math.Inf(1)}, math.Inf(1)
		tree := New(t.Context(), boxes, types.AllRows(len(boxes)))
		tree.Nearest(visitor, visitor.Bound)
		for _, box := range boxes {
			want = min(want, box.XMin)
			require.True(t, tree.unround(tree.round(box)).Contains(box))
		}
		require.Equal(t, want, visitor.least)
	})
}

// scatter returns squares in the unit square.
func scatter(n int, side float64) []types.Box {
	random, boxes := rand.New(rand.NewPCG(uint64(n), 1)), make([]types.Box, n)
	for i := range boxes {
		boxes[i] = types.BoxOf([]float64{random.Float64(), random.Float64()}).Expand(side / 2)
	}
	return boxes
}

// BenchmarkCrossover is where flatBoxes comes from. Each point meets about one box.
func BenchmarkCrossover(b *testing.B) {
	probes := scatter(1<<16, 0)
	for _, n := range []int{16, 32, 48, 64, 96, 128, 256} {
		boxes, ids := scatter(n, 1/math.Sqrt(float64(n))), types.AllRows(n)
		for i, tree := range []*Tree{newFlat(boxes, ids), newPacked(b.Context(), boxes, ids)} {
			b.Run(fmt.Sprint(n, []string{"/flat", "/packed"}[i]), func(b *testing.B) {
				var found []int32
				for i := 0; b.Loop(); i++ {
					found = tree.Search(found[:0], probes[i%len(probes)])
				}
			})
		}
	}
}

// countdown is a context that ends when it has been asked a number of times.
type countdown struct {
	context.Context
	left int
}

func (c *countdown) Err() error {
	if c.left--; c.left < 0 {
		return context.Canceled
	}
	return nil
}

func TestBuildingStopsAtAnyCheck(t *testing.T) {
	boxes := scatter(3*boxesPerCheck, 0.01)
	ids, checks := types.AllRows(len(boxes)), 0
	for ; ; checks++ {
		ctx := &countdown{t.Context(), checks}
		tree := New(ctx, boxes, ids)
		if ctx.left < 0 {
			require.Empty(t, tree.Search(nil, boxes[0]))
		} else if grid := NewGrid(ctx, tree); ctx.left < 0 {
			require.Nil(t, grid)
		} else {
			break
		}
	}
	require.Greater(t, checks, 12, "sorting, packing and both passes of the grid look at the context")
}

func TestManySearchesFindWhatEachDoes(t *testing.T) {
	var search ManySearch
	rapid.Check(t, func(t *rapid.T) {
		boxes := drawBoxes(t)
		tree, probes := New(t.Context(), boxes, types.AllRows(len(boxes))), rapid.SliceOfN(anyBox(), 1, 16).Draw(t, "probes")
		want, wantOwners := []int32{-1}, []int32{-1}
		for i, probe := range probes {
			for want = tree.Search(want, probe); len(wantOwners) < len(want); {
				wantOwners = append(wantOwners, int32(5+i))
			}
		}
		found, owners, ok := search.Find(tree, probes, 5, []int32{-1}, []int32{-1})
		require.True(t, ok)
		require.Equal(t, want, found)
		require.Equal(t, wantOwners, owners)
	})
	boxes := scatter(20_000, 0)
	found, _, ok := search.Find(New(t.Context(), boxes, types.AllRows(len(boxes))), scatter(1, 4), 0, nil, nil)
	require.False(t, ok)
	require.Empty(t, found)
}
