package join_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rhumb-geo/rhumb/join"
	"github.com/rhumb-geo/rhumb/types"
)

// star returns a polygon with enough vertices to be indexed, all on whole numbers.
func star(random *rand.Rand, arena *types.Arena) row {
	const vertices = 20
	x, y, xy := float64(random.IntN(200)), float64(random.IntN(200)), []float64{}
	for i := range vertices {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / vertices)
		radius := float64(8 + random.IntN(8))
		xy = append(xy, x+math.Round(radius*cos), y+math.Round(radius*sin))
	}
	return row{shape: arena.Polygon(append(xy, xy[:2]...), []int32{vertices + 1})}
}

// The other properties' tables are too small for a grid to be laid over the tree.
func TestManyPointsJoinAsInTheNestedLoop(t *testing.T) {
	scaleChecks(t, 3)
	for _, condition := range []string{"ST_Contains(a_g, b_g)", "ST_Touches(b_g, a_g) AND b_k < 5"} {
		t.Run(condition, rapid.MakeCheck(func(t *rapid.T) {
			random, arena := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)), new(types.Arena)
			areas, points := make([]row, 150), make([]row, 30_000)
			for i := range areas {
				areas[i] = star(random, arena)
			}
			areas[7], areas[8].null, areas[9].shape = point(5, 5), 1, types.Empty(types.Polygon)
			for i := range points {
				points[i] = point(float64(random.IntN(460)-30)/2, float64(random.IntN(460)-30)/2)
				points[i].key, points[i].null = int64(i%7), random.IntN(20)/19
				if i%1000 == 0 {
					points[i].shape = arena.Envelope(points[i].shape.Box().Expand(1))
				}
			}
			left, right, spec := batchOf(areas), batchOf(points), specOf(t, join.Inner, condition)
			want, err := nestedLoop(spec.Condition, left, right)
			require.NoError(t, err)
			require.NotEmpty(t, want)
			spec.Build = join.Left
			require.Equal(t, want, run(t, planOf(t, spec), left, right))
			require.Equal(t, want, shuffle(t, spec, left, right))
		}))
	}
}
