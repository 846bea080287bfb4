package geosenv

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rhumb-geo/rhumb/geos"
	"github.com/rhumb-geo/rhumb/internal/base/derived"
	"github.com/rhumb-geo/rhumb/internal/dev/geostest"
	"github.com/rhumb-geo/rhumb/registry"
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
	line := env.Arena().LineString(make([]float64, 2*preparedBudget*2/5))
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
}
