package relate

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rhumb-geo/rhumb/geos"
	"github.com/rhumb-geo/rhumb/internal/algo/planar"
	"github.com/rhumb-geo/rhumb/internal/dev/geomtest"
	"github.com/rhumb-geo/rhumb/internal/rows/tuning"
	"github.com/rhumb-geo/rhumb/types"
)

func TestShortcutsAgreeWithOneRowAtATime(t *testing.T) {
	env := newEnv(t)
	rapid.Check(t, func(t *rapid.T) {
		var arena types.Arena
		shapes := rapid.SliceOfN(geomtest.Any(geomtest.Grid()), 2, 2).Draw(t, "shapes")
		shapes = append(shapes, disc(&arena, geomtest.Grid().Draw(t, "x"), 6, 3+geomtest.Grid().Draw(t, "radius")))
		var a, b []types.Geometry
		for i := range 3 * planar.ProbesAtOnce {
			shape, point := shapes[i%3], arena.Point(float64(i%23)/2, float64(i/23%23)/2)
			if i%2 == 0 {
				shape, point = point, shape
			}
			a, b = append(a, shape), append(b, point)
		}
		hasArea := true
		args, rows := []*types.Column{types.ColumnOf(a...), types.ColumnOf(b...)}, types.AllRows(len(a))
		argument := rapid.IntRange(0, 1).Draw(t, "argument")
		switch values := [][]types.Geometry{a, b}[argument]; rapid.SampledFrom([]string{"flat", "constant", "memo"}).Draw(t, "form") {
		case "constant":
			area := shapes[rapid.IntRange(0, 2).Draw(t, "constant")]
			copy(values, slices.Repeat([]types.Geometry{area}, len(a)))
			args[argument] = types.ColumnOf(area).Repeat(0, len(a))
			hasArea = isArea(area)
		case "memo": // as on the build side of a join
			built, positions := []types.Geometry{shapes[2], shapes[0], shapes[1], arena.Point(3, 6)}, make([]int32, len(a))
			for row := range positions {
				positions[row] = int32(row / 2 % len(built))
				values[row] = built[positions[row]]
			}
			args[argument] = tuning.WithMemo(types.ColumnOf(built...)).Take(positions, &arena)
		}
		predicate := geos.Predicate(rapid.IntRange(0, int(geos.Equals)).Draw(t, "predicate"))
		verdicts, distances := types.ColumnOf(make([]bool, len(a))...), types.ColumnOf(make([]float64, len(a))...)
		undecided, unmeasured := newPointsInAreas(predicate).decide(args, rows, verdicts), PointDistances()(args, rows, distances)
		require.True(t, len(undecided) < len(rows) || !hasArea)
		for _, row := range without(rows, undecided) {
			want, err := Holds(env, predicate, a[row], b[row])
			require.NoError(t, err)
			require.Equal(t, want, types.At[bool](verdicts, row), "row %d", row)
		}
		for _, row := range without(rows, unmeasured) {
			want, err := Distance(env, a[row], b[row])
			require.NoError(t, err)
			require.InDelta(t, want, types.At[float64](distances, row), 0)
		}
	})
}

func without(rows, others []int32) []int32 {
	return slices.DeleteFunc(slices.Clone(rows), func(row int32) bool { return slices.Contains(others, row) })
}
