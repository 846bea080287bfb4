package relate

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rhumb-geo/rhumb/geos"
	"github.com/rhumb-geo/rhumb/internal/geomtest"
	"github.com/rhumb-geo/rhumb/types"
)

func TestShortcutsAgreeWithOneRowAtATime(t *testing.T) {
	env := newEnv(t)
	rapid.Check(t, func(t *rapid.T) {
		var arena types.Arena
		shapes := rapid.SliceOfN(geomtest.Any(geomtest.Grid()), 2, 2).Draw(t, "shapes")
		shapes = append(shapes, disc(&arena, geomtest.Grid().Draw(t, "x"), 6, 3+geomtest.Grid().Draw(t, "radius")))
		var a, b []types.Geometry
		for i := range 2 * probesAtOnce {
			shape, point := shapes[i%3], arena.Point(float64(i%23)/2, float64(i/23)/2)
			if i%2 == 0 {
				shape, point = point, shape
			}
			a, b = append(a, shape), append(b, point)
		}
		hasArea := true
		args, rows := []*types.Column{types.ColumnOf(a...), types.ColumnOf(b...)}, types.AllRows(len(a))
		if constant := rapid.IntRange(-2, 1).Draw(t, "constant argument"); constant >= 0 {
			area := shapes[rapid.IntRange(0, 2).Draw(t, "constant")]
			copy([][]types.Geometry{a, b}[constant], slices.Repeat([]types.Geometry{area}, len(a)))
			args[constant] = types.ColumnOf(area).Repeat(0, len(a))
			hasArea = isArea(area)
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
