package rtree

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rhumb-geo/rhumb/types"
)

// within notes each box that it is shown, and wants all up to a fixed limit.
type within struct {
	limit   float64
	visited map[int32]bool
}

func (w *within) Visit(id int32) float64 {
	w.visited[id] = true
	return w.limit
}

func TestNearestOnPlaneMissesNoBoxAtTheLimit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		scale := math.Pow(10, float64(rapid.IntRange(-60, 60).Draw(t, "exponent")))
		offset := scale * rapid.SampledFrom([]float64{0, 1, 1e6}).Draw(t, "offset")
		ordinate := rapid.Map(rapid.Float64Range(-1, 1), func(v float64) float64 { return offset + v*scale })
		box := rapid.Map(rapid.SliceOfN(ordinate, 2, 4), types.BoxOf)
		boxes, from := rapid.SliceOfN(box, 1, 200).Draw(t, "boxes"), box.Draw(t, "from")
		squaredGap := func(b types.Box) float64 {
			dx, dy := max(b.XMin-from.XMax, from.XMin-b.XMax, 0), max(b.YMin-from.YMax, from.YMin-b.YMax, 0)
			return dx*dx + dy*dy
		}
		visitor := &within{squaredGap(rapid.SampledFrom(boxes).Draw(t, "last")), map[int32]bool{}}
		tree := New(t.Context(), boxes, types.AllRows(len(boxes)))
		new(PlaneSearch).Nearest(tree, from, visitor)
		for i, b := range boxes {
			require.True(t, visitor.visited[int32(i)] || squaredGap(b) > visitor.limit, "box %d", i)
		}

		var fast, slow [fanOut]float32
		leaf, rounded, limit := &tree.levels[0][0], tree.round(from), reach(visitor.limit)
		require.Equal(t, gapsPortable(leaf, &rounded, limit, &slow), gaps(leaf, &rounded, limit, &fast))
		require.Equal(t, slow, fast)
	})
}
