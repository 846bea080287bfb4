package crosscheck

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rhumb-geo/rhumb/functions"
	"github.com/rhumb-geo/rhumb/functions/extra"
	"github.com/rhumb-geo/rhumb/internal/dev/geostest"
	"github.com/rhumb-geo/rhumb/internal/format/render"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

func TestMain(m *testing.M) { geostest.Main(m) }

var (
	prestoOnly = functions.Registry()
	everything = prestoOnly.With(extra.Functions()...)
)

// overloads returns each function that has fixed types, and each generic one bound to a range of types.
// One that an addition replaces is there as well as the addition.
func overloads(t *testing.T) (all []*registry.Function) {
	seen := map[string]bool{}
	for _, declared := range slices.Concat(prestoOnly.Functions(), extra.Functions()) {
		bound := []*registry.Function{&declared}
		if declared.Impl.Returns() == nil {
			bound = specializations(&declared)
			require.NotEmpty(t, bound, "%s takes none of the sample types", &declared)
		}
		for _, f := range bound {
			if f.Replaces || !seen[label(f)] {
				all, seen[label(f)] = append(all, f), true
			}
		}
	}
	return all
}

func label(f *registry.Function) string { return f.String() + f.Impl.Signature().Returns }

func specializations(generic *registry.Function) (bound []*registry.Function) {
	row := types.RowType(types.Field{Type: types.Double}, types.Field{Type: types.Varchar})
	candidates := []*types.Type{
		types.Boolean, types.Integer, types.Bigint, types.Double, types.Varchar, types.ZonedTimestampType, types.GeometryType,
		types.ArrayType(types.Double), types.ArrayType(types.Varchar), types.ArrayType(types.GeometryType), row,
		types.DecimalType(5, 2), types.DecimalType(38, 10), types.ZonedTimestampType.WithPrecision(types.Microseconds),
		types.MapType(types.Varchar, types.Double), types.ArrayType(types.ArrayType(types.Double)),
	}
	for _, first := range candidates {
		for _, other := range candidates {
			if generic.Name == registry.CastName {
				if cast, err := everything.Cast(registry.Column(0, first), other); err == nil && cast.Function != nil {
					bound = append(bound, cast.Function)
				}
				continue
			}
			if other != first && !slices.Contains(first.Parts(), other) && other != types.Bigint {
				continue
			}
			arity := len(generic.Impl.Signature().Arguments)
			args := append([]*types.Type{first}, slices.Repeat([]*types.Type{other}, arity-1)...)
			if f, err := everything.Resolve(generic.Name, args...); err == nil {
				bound = append(bound, f)
			}
		}
	}
	if bound == nil {
		return overTimes(generic, nil)
	}
	return bound
}

// overTimes tries every order of the types that the functions of time mix, after the arguments so far.
func overTimes(generic *registry.Function, args []*types.Type) (bound []*registry.Function) {
	if len(args) == len(generic.Impl.Signature().Arguments) {
		if f, err := everything.Resolve(generic.Name, args...); err == nil {
			bound = append(bound, f)
		}
		return bound
	}
	for _, next := range []*types.Type{
		types.Varchar, types.Bigint, types.ZonedTimestampType, types.DateType, types.DayIntervalType, types.MonthIntervalType,
	} {
		bound = append(bound, overTimes(generic, append(slices.Clip(args), next))...)
	}
	return bound
}

// outcome is what a function gave for one row.
type outcome struct {
	column *types.Column
	row    int32
	err    error
}

func (o outcome) isNull() bool { return o.err == nil && o.column.IsNull(o.row) }

func (o outcome) String() string {
	if o.err != nil {
		return string(types.CodeOf(o.err, "an error without a code"))
	}
	return string(render.AppendText(nil, o.column, o.row))
}

// caller calls one function on batch after batch, so that whatever it keeps between them is tested too.
type caller struct {
	t         *testing.T
	ctx       context.Context
	function  *registry.Function
	evaluator *registry.Evaluator
}

func newCaller(t *testing.T, f *registry.Function) caller {
	c := caller{t: t, ctx: t.Context(), function: f}
	if !f.Impl.IsAggregate() {
		call := &registry.Expr{Op: registry.OpCall, Type: f.Impl.Returns(), Function: f}
		for i, parameter := range f.Impl.Parameters() {
			call.Args = append(call.Args, registry.Column(i, parameter))
		}
		c.evaluator = registry.NewEvaluator(call)
		t.Cleanup(func() { require.NoError(t, c.evaluator.Close()) })
	}
	return c
}

// call returns the outcome of each of rows, as the function left it: valid until the next call.
// It returns none once the context is done.
func (c caller) call(args types.Batch, rows []int32) []outcome {
	outcomes := make([]outcome, len(rows))
	if c.evaluator == nil {
		for i, row := range rows {
			outcomes[i].column, outcomes[i].err = c.aggregate(args, row)
		}
		return outcomes
	}
	results, err := c.evaluator.Evaluate(c.ctx, args, rows)
	if c.ctx.Err() != nil {
		return nil
	}
	require.NotNil(c.t, results, "the whole batch failed: %v", err)
	for i, row := range rows {
		outcomes[i] = outcome{column: results[0], row: row}
	}
	for _, failure := range c.evaluator.Failures() {
		i, selected := slices.BinarySearch(rows, failure.Row)
		require.True(c.t, selected, "a row that was not selected failed: %v", failure)
		outcomes[i].err = failure.Err
	}
	return outcomes
}

// aggregate runs a group of one row, given twice, through both stages.
func (c caller) aggregate(args types.Batch, row int32) (*types.Column, error) {
	ctx, env, groups := c.ctx, new(registry.Env), make([]int32, args.Rows)
	defer env.Close()
	first, second := registry.NewAggregation(c.function), registry.NewAggregation(c.function)
	first.Grow(1)
	second.Grow(1)
	if err := errors.Join(
		first.Add(ctx, env, groups, args.Columns, []int32{row}), second.Add(ctx, env, groups, args.Columns, []int32{row}),
	); err != nil {
		return nil, err
	}
	state, err := first.Partial(ctx, env, groups[:1])
	if err != nil {
		return nil, err
	}
	if err := second.Merge(ctx, env, groups, flat(state), groups[:1]); err != nil {
		return nil, err
	}
	result, err := second.Final(ctx, env, groups[:1])
	if err != nil {
		return nil, err
	}
	return flat(result), nil
}

// texts is call, with results that last.
func (c caller) texts(args types.Batch, rows []int32) []string {
	texts := make([]string, len(rows))
	for i, o := range c.call(args, rows) {
		texts[i] = o.String()
	}
	return texts
}

// flat returns a flat copy of a column.
func flat(column *types.Column) *types.Column {
	builder := types.NewBuilder(column.Type())
	builder.Append(column, types.AllRows(column.Len()))
	return builder.Column()
}

// describe shows a row's arguments, for a failure's message.
func describe(args types.Batch, row int32) string {
	texts := make([]string, len(args.Columns))
	for i, column := range args.Columns {
		texts[i] = string(render.AppendText(nil, column, row))
		if column.Type() == types.Varchar {
			texts[i] = fmt.Sprintf("%q", texts[i])
		}
	}
	return fmt.Sprintf("%.300s", texts)
}
