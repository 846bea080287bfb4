package geosenv

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rhumb-geo/rhumb/geos"
	"github.com/rhumb-geo/rhumb/internal/base/derived"
	"github.com/rhumb-geo/rhumb/internal/base/limit"
	"github.com/rhumb-geo/rhumb/internal/dev/geostest"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

func TestMain(m *testing.M) { geostest.Main(m) }

func open(t *testing.T, env *registry.Env) Scope {
	scope, err := Open(env)
	require.NoError(t, err)
	return scope
}

func TestScopesFreeTheirOwnAndCloseReportsTheRest(t *testing.T) {
	var env registry.Env
	outer := open(t, &env)
	point, err := outer.Import(env.Arena().Point(1, 2))
	require.NoError(t, err)
	inner := open(t, &env)
	_, err = inner.Import(env.Arena().Point(3, 4))
	require.NoError(t, err)
	inner.Close()
	assert.Equal(t, 1, outer.context.Live())
	_, err = point.Apply(geos.Buffer, 1)
	require.NoError(t, err)
	outer.Close()
	assert.ErrorContains(t, env.Close(), "1 GEOS geometries outlived")
}

func TestPreparedGeometriesStayWithinTheBudget(t *testing.T) {
	var env registry.Env
	defer func() { assert.NoError(t, env.Close()) }()
	line := env.Arena().LineString(make([]float64, 2*(preparedBudget/(copyBytes+indexBytes)*2/5)))
	prepare := func(memo *derived.Memo) geos.Geom {
		scope := open(t, &env)
		defer scope.Close()
		geom, err := scope.Prepared(line, memo)
		require.NoError(t, err)
		return geom
	}
	memos := make([]derived.Memo, 3)
	first, second := prepare(&memos[0]), prepare(&memos[1])
	assert.Equal(t, first, prepare(&memos[0]))
	prepare(&memos[2])
	require.NoError(t, first.Prepare(), "used lately")
	require.ErrorIs(t, second.Prepare(), geos.ErrFreed, "unused the longest")
	require.ErrorIs(t, prepare(nil).Prepare(), geos.ErrFreed, "never cached")
	assert.Equal(t, 2*importedBytes(line), env.Size()-env.Arena().Size())
}

// evaluate calls a function on g, in an evaluator that it returns.
func evaluate(ctx context.Context, t *testing.T, g types.Geometry, f func(*registry.Env, types.Geometry) (types.Geometry, error)) (*registry.Evaluator, error) {
	call, err := registry.New([]registry.Function{{Name: "f", Impl: registry.Unary(f)}}).Call("f", registry.Column(0, types.GeometryType))
	require.NoError(t, err)
	evaluator := registry.NewEvaluator(call)
	t.Cleanup(func() { assert.NoError(t, evaluator.Close()) })
	_, err = evaluator.Evaluate(ctx, types.Batch{Columns: []*types.Column{types.ColumnOf(g)}, Rows: 1}, types.AllRows(1))
	return evaluator, err
}

func TestALimitLeavesFewerGeometriesPrepared(t *testing.T) {
	line := new(types.Arena).LineString(make([]float64, 2000))
	for room, kept := range map[int64]int64{0: 10, 1: 1, 3*importedBytes(line) + 1: 3} {
		ctx := limit.WithCache(t.Context(), func() int64 { return room })
		evaluator, err := evaluate(ctx, t, line, func(env *registry.Env, g types.Geometry) (types.Geometry, error) {
			for range 10 {
				scope := open(t, env)
				_, err := scope.Prepared(g, new(derived.Memo))
				assert.NoError(t, err)
				scope.Close()
			}
			return g, nil
		})
		require.NoError(t, err)
		assert.Equal(t, kept*importedBytes(line), evaluator.Size())
	}
}

func TestACallThatGEOSNeedsTooMuchMemoryForIsRefused(t *testing.T) {
	sites := new(types.Arena).MultiPoint(make([]float64, 2*(limit.BatchBytes/meshBytes)))
	_, err := evaluate(t.Context(), t, sites, func(env *registry.Env, g types.Geometry) (types.Geometry, error) {
		return Compute(env, Call{Operation: geos.Voronoi, A: g})
	})
	require.ErrorIs(t, err, types.ExceededLocalMemoryLimit)
}
