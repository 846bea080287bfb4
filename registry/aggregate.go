package registry

import (
	"context"

	"github.com/rhumb-geo/rhumb/types"
)

// Accumulator holds an aggregate's state for many groups, numbered from 0. Most aggregates get one
// from [Fold]. It copies whatever it keeps of its arguments, and holds only Go memory.
type Accumulator interface {
	// Grow makes sure that there are that many groups. New ones have seen no row.
	Grow(groups int)
	// Add feeds each of rows to the group groups[row]. No argument is NULL in those rows.
	Add(env *Env, groups []int32, args []*types.Column, rows []int32) error
	// Merge is Add for states that Partial returned, none of them NULL.
	Merge(env *Env, groups []int32, states *types.Column, rows []int32) error
	// Partial and Final return a row for each of groups, which may point into env's arena or the
	// accumulator. Goroutines may call them at once for different groups, each with its own env.
	Partial(env *Env, groups []int32) (*types.Column, error)
	Final(env *Env, groups []int32) (*types.Column, error)
	// Size returns roughly the bytes held.
	Size() int64
}

// absorber is an Accumulator that can take over groups of another of its kind more cheaply than
// through their partial states.
type absorber interface {
	absorb(env *Env, groups []int32, other Accumulator, otherGroups []int32) (done bool, err error)
}

// Aggregate implements an aggregate function by an [Accumulator] whose partial results are of type state.
func Aggregate(parameters []*types.Type, state, result *types.Type, newAccumulator func() Accumulator) Implementation {
	impl := Columnar(parameters, result, nil)
	impl.state, impl.signature.Intermediate, impl.newAccumulator = state, state.String(), newAccumulator
	return impl
}

// Aggregation runs an aggregate function for many groups, whole or in stages: Add and then Final,
// or Add and Partial in one place and Merge and Final in another.
//
// Each call borrows the calling goroutine's [Env], and its result is valid until that env's next
// use. Only Partial, Final and being absorbed may happen on several goroutines at once, and then
// for different groups.
type Aggregation struct {
	function    *Function
	accumulator Accumulator
	present     []int32
}

// NewAggregation starts an aggregate that [Registry.Resolve] or [Registry.Bind] returned, with no groups.
func NewAggregation(aggregate *Function) *Aggregation {
	return &Aggregation{function: aggregate, accumulator: aggregate.Impl.newAccumulator()}
}

// Grow makes sure that there are that many groups.
func (a *Aggregation) Grow(groups int) { a.accumulator.Grow(groups) }

// Size returns roughly the bytes held.
func (a *Aggregation) Size() int64 { return a.accumulator.Size() }

// Add feeds each of rows to the group groups[row]. Rows with a NULL argument are passed over,
// unless the function is [Implementation.CalledOnNull].
func (a *Aggregation) Add(ctx context.Context, env *Env, groups []int32, args []*types.Column, rows []int32) error {
	if !a.function.Impl.seesNulls {
		rows = a.withoutNulls(rows, args...)
	}
	return a.run(ctx, env, func() error { return a.accumulator.Add(env, groups, args, rows) })
}

// Merge is Add for partial states.
func (a *Aggregation) Merge(ctx context.Context, env *Env, groups []int32, states *types.Column, rows []int32) error {
	return a.run(ctx, env, func() error { return a.merge(env, groups, states, rows) })
}

func (a *Aggregation) merge(env *Env, groups []int32, states *types.Column, rows []int32) error {
	return a.accumulator.Merge(env, groups, states, a.withoutNulls(rows, states))
}

// Absorb merges other's group otherGroups[i] into group groups[i], within one process.
// Those groups of other must not be used afterwards.
func (a *Aggregation) Absorb(ctx context.Context, env *Env, groups []int32, other *Aggregation, otherGroups []int32) error {
	return a.run(ctx, env, func() error {
		if direct, ok := a.accumulator.(absorber); ok {
			if done, err := direct.absorb(env, groups, other.accumulator, otherGroups); done {
				return err
			}
		}
		states, err := other.accumulator.Partial(env, otherGroups)
		if err != nil {
			return err
		}
		return a.merge(env, groups, states, types.AllRows(len(groups)))
	})
}

// Partial returns the state of each of groups, as a column of [Implementation.Intermediate].
func (a *Aggregation) Partial(ctx context.Context, env *Env, groups []int32) (states *types.Column, err error) {
	err = a.run(ctx, env, func() (err error) {
		states, err = a.accumulator.Partial(env, groups)
		return err
	})
	return states, err
}

// Final returns the result of each of groups.
func (a *Aggregation) Final(ctx context.Context, env *Env, groups []int32) (results *types.Column, err error) {
	err = a.run(ctx, env, func() (err error) {
		results, err = a.accumulator.Final(env, groups)
		if err == nil && a.function.mayReturnZM() {
			flatten(results, types.AllRows(len(groups)))
		}
		return err
	})
	return results, err
}

func (a *Aggregation) run(ctx context.Context, env *Env, step func() error) (err error) {
	env.begin(ctx)
	env.function = a.function
	defer env.guard(&err)
	if err := step(); err != nil {
		return a.function.explain(err)
	}
	return ctx.Err()
}

func (a *Aggregation) withoutNulls(rows []int32, columns ...*types.Column) []int32 {
	for _, column := range columns {
		if column.Nulls() != nil {
			a.present = selectPresent(a.present, column, rows)
			rows = a.present
		}
	}
	return rows
}
