package registry_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rhumb-geo/rhumb/internal/base/limit"
	"github.com/rhumb-geo/rhumb/internal/rows/tuning"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

func TestABatchPastTheLimitOnMemoryFailsAndTheNextDoesNot(t *testing.T) {
	const room = 1000
	for name, take := range map[string]func(*registry.Env, int){
		"elsewhere": func(env *registry.Env, n int) { env.Reserve(8 * int64(n)) },
		"arena":     func(env *registry.Env, n int) { env.Arena().Floats(n) },
		"builder": func(env *registry.Env, n int) {
			builder := types.NewBuilder(types.ArrayType(types.Integer))
			tuning.WatchBuilder(builder, env.Reserve)
			builder.Append(types.ColumnOf(types.ListOf(types.AllRows(2*n))), types.AllRows(1))
		},
	} {
		r := registry.New([]registry.Function{{Name: "take", Impl: registry.Unary(func(env *registry.Env, n int64) (bool, error) {
			env.Reserve(limit.BatchBytes - room)
			take(env, int(n))
			return true, nil
		})}})
		call, err := r.Call("take", registry.Column(0, types.Bigint))
		require.NoError(t, err)
		evaluator := registry.NewEvaluator(registry.Try(call))
		evaluate := func(n int64) error {
			_, err := evaluator.Evaluate(t.Context(), types.Batch{Columns: []*types.Column{types.ColumnOf(n)}, Rows: 1}, types.AllRows(1))
			return err
		}
		err = evaluate(room)
		require.ErrorIs(t, err, types.ExceededLocalMemoryLimit, name)
		require.ErrorContains(t, err, "take: the results for one batch of rows need more than the limit of 4.0 GiB")
		require.NoError(t, evaluate(1), name)
		require.NoError(t, evaluator.Close())
	}
}
