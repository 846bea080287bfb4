package relate

import (
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rhumb-geo/rhumb/internal/dev/geomtest"
	"github.com/rhumb-geo/rhumb/internal/dev/geostest"
	"github.com/rhumb-geo/rhumb/types"
)

func TestOutlinesAgreeWithGEOS(t *testing.T) {
	env, oracle := newEnv(t), geostest.Context(t)
	shapes := geomtest.Any(geomtest.Grid()).Filter(func(g types.Geometry) bool {
		geom, err := oracle.Import(g)
		defer geom.Free()
		valid, _, _ := geom.IsValid()
		return err == nil && valid && !g.IsEmpty()
	})
	distanceByGEOS := func(t *rapid.T, a, b types.Geometry) float64 {
		first, _ := oracle.Import(a)
		defer first.Free()
		second, _ := oracle.Import(b)
		defer second.Free()
		return inGoGEOS(t, first).Distance(inGoGEOS(t, second))
	}
	rapid.Check(t, func(t *rapid.T) {
		for range 10 {
			a, b := shapes.Draw(t, "a"), env.Arena().Collection(rapid.SliceOfN(shapes, 1, 3).Draw(t, "b"))
			want := distanceByGEOS(t, a, b)
			require.Equal(t, want == 0, intersectsByOutlines(env, a, b))
			require.InDelta(t, want, distanceByOutlines(env, a, b), 1e-12)
			ofA, ofB := nearestRuns(env, a, b)
			require.InDelta(t, want, distanceByGEOS(t, ofA, ofB), 1e-12)
			require.Zero(t, distanceByGEOS(t, ofA, a)+distanceByGEOS(t, ofB, b))
		}
	})
}
