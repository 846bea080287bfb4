package registry_test

import (
	"context"
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// fixture is a small registry that counts its calls, and a batch of 2, 0, NULL and -4.
type fixture struct {
	*registry.Registry
	t     *testing.T
	calls int
	x     *registry.Expr
	batch types.Batch
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{t: t, x: registry.Column(0, types.Double)}
	column := types.NewColumn(types.Double, []float64{2, 0, 0, -4}, []bool{false, false, true, false})
	f.batch = types.Batch{Columns: []*types.Column{column}, Rows: 4}
	type env = *registry.Env
	f.Registry = registry.New([]registry.Function{
		{Name: "Inverse", KnownAs: []string{"reciprocal"}, Impl: registry.Unary(func(_ env, x float64) (float64, error) {
			f.calls++
			if x == 0 {
				return 0, errors.New("zero has no inverse")
			}
			return 1 / x, nil
		})},
		{Name: "+", Impl: registry.Binary(func(_ env, a, b float64) (float64, error) { return a + b, nil })},
		{Name: "+", Impl: registry.Binary(func(_ env, a, b int64) (int64, error) { return a + b, nil })},
		{Name: "nonzero", Impl: registry.Unary(func(_ env, x float64) (bool, error) { return x != 0, nil })},
		{Name: "broken", Impl: registry.Unary(func(env, float64) (bool, error) { panic("a bug") })},
		{Name: registry.CastName, Impl: registry.Unary(func(_ env, x int32) (float64, error) { return float64(x), nil })},
		{Name: "total", Impl: registry.Fold(registry.Steps[float64, float64, float64, float64]{
			Add: accumulate, Merge: accumulate, Partial: report, Final: report,
		})},
	})
	return f
}

func accumulate(_ *registry.Env, total *float64, x float64) error { *total += x; return nil }
func report(_ *registry.Env, total *float64) (float64, error)     { return *total, nil }

func (f *fixture) must(e *registry.Expr, err error) *registry.Expr {
	require.NoError(f.t, err)
	return e
}

func (f *fixture) call(name string, args ...*registry.Expr) *registry.Expr {
	return f.must(f.Call(name, args...))
}

func (f *fixture) evaluate(e *registry.Expr, rows ...int32) (values []any, err error) {
	evaluator := registry.NewEvaluator(e)
	defer evaluator.Close()
	if rows == nil {
		rows = types.AllRows(f.batch.Rows)
	}
	columns, err := evaluator.Evaluate(f.t.Context(), f.batch, rows)
	for _, row := range rows {
		if columns != nil {
			values = append(values, columns[0].Value(row))
		}
	}
	return values, err
}

func literal[T any](value T) *registry.Expr { return registry.Literal(types.ColumnOf(value)) }

func TestAnErrorBelongsToItsRow(t *testing.T) {
	f := newFixture(t)
	values, err := f.evaluate(f.call("inverse", f.x))
	require.EqualError(t, err, "Inverse: zero has no inverse")
	require.ErrorIs(t, err, types.InvalidFunctionArgument)
	failure, _ := errors.AsType[registry.RowError](err)
	require.EqualValues(t, 1, failure.Row)
	require.Equal(t, []any{0.5, nil, nil, -0.25}, values)
}

func TestExcludedRowsNeverFail(t *testing.T) {
	f := newFixture(t)
	inverse, nonzero, nine := f.call("inverse", f.x), f.call("nonzero", f.x), literal(int32(9))
	failing := f.call("inverse", literal(0.0))
	for name, c := range map[string]struct {
		expression *registry.Expr
		rows       []int32
		want       []any
	}{
		"selection": {inverse, []int32{0, 3}, []any{0.5, -0.25}},
		"try":       {registry.Try(inverse), nil, []any{0.5, nil, nil, -0.25}},
		"and":       {registry.And(nonzero, f.call("nonzero", inverse)), nil, []any{true, false, nil, true}},
		"or":        {registry.Or(nonzero, literal(true)), nil, []any{true, true, true, true}},
		"case":      {f.must(f.Case([]*registry.Expr{nonzero}, []*registry.Expr{inverse, nine})), nil, []any{0.5, 9.0, 9.0, -0.25}},
		"coalesce":  {f.must(f.Coalesce(f.x, nine, failing)), nil, []any{2.0, 0.0, 9.0, -4.0}},
		"try wins":  {registry.Try(f.must(f.Coalesce(inverse, nine))), nil, []any{0.5, nil, 9.0, -0.25}},
	} {
		values, err := f.evaluate(c.expression, c.rows...)
		require.NoError(t, err, name)
		require.Equal(t, c.want, values, name)
	}
}

func TestAConstantIsComputedOnce(t *testing.T) {
	f := newFixture(t)
	evaluator := registry.NewEvaluator(f.call("+", f.x, f.call("inverse", literal(4.0))))
	defer evaluator.Close()
	for range 3 {
		columns, err := evaluator.Evaluate(t.Context(), f.batch, types.AllRows(4))
		require.NoError(t, err)
		require.Equal(t, 2.25, columns[0].Value(0))
	}
	require.Equal(t, 1, f.calls)
}

func TestAPanicIsAnErrorThatTryKeeps(t *testing.T) {
	f := newFixture(t)
	_, err := f.evaluate(registry.Try(f.call("broken", f.x)))
	require.ErrorIs(t, err, types.GenericInternalError)
	require.EqualError(t, err, "broken: a bug")
}

func TestAnEvaluatorSurvivesCancellation(t *testing.T) {
	f := newFixture(t)
	evaluator := registry.NewEvaluator(f.call("inverse", literal(4.0)))
	defer evaluator.Close()
	canceled, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := evaluator.Evaluate(canceled, f.batch, types.AllRows(4))
	require.ErrorIs(t, err, context.Canceled)
	columns, err := evaluator.Evaluate(t.Context(), f.batch, types.AllRows(4))
	require.NoError(t, err)
	require.Equal(t, 0.25, columns[0].Value(3))
}

func TestResolution(t *testing.T) {
	f := newFixture(t)
	integers, err := f.Resolve("+", types.Integer, types.Tinyint)
	require.NoError(t, err)
	require.Equal(t, "+(bigint, bigint)", integers.String())

	_, err = f.Resolve("INVERSE", types.Varchar)
	require.ErrorIs(t, err, types.SyntaxError)
	require.EqualError(t, err, "Inverse cannot be applied to (varchar); expected Inverse(double)")
	_, err = f.Resolve("reciprocl", types.Double)
	require.ErrorContains(t, err, "did you mean Inverse?")

	require.Equal(t, "array(double)",
		registry.CommonType(types.ArrayType(types.Integer), types.Unknown, types.ArrayType(types.Double)).String())
	require.Nil(t, registry.CommonType(types.Varchar, types.Double))
	require.Panics(t, func() { f.With(f.Functions()[0]) })
}

func TestAggregationInStages(t *testing.T) {
	f := newFixture(t)
	total, err := f.Resolve("total", types.Double)
	require.NoError(t, err)
	var env, otherEnv registry.Env
	defer env.Close()
	defer otherEnv.Close()
	ctx, both := t.Context(), []int32{0, 1}
	partial, final := registry.NewAggregation(total), registry.NewAggregation(total)
	partial.Grow(2)
	final.Grow(2)
	require.NoError(t, partial.Add(ctx, &env, []int32{0, 1, 1, 1}, f.batch.Columns, types.AllRows(4)))
	states, err := partial.Partial(ctx, &env, both)
	require.NoError(t, err)
	require.NoError(t, final.Merge(ctx, &otherEnv, both, states, both))
	require.NoError(t, final.Absorb(ctx, &otherEnv, []int32{0}, partial, []int32{0}))
	results, err := final.Final(ctx, &env, both)
	require.NoError(t, err)
	require.Equal(t, []float64{4, -4}, types.Values[float64](results))
}
