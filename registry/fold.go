package registry

import (
	"errors"
	"sync/atomic"

	"github.com/rhumb-geo/rhumb/internal/base/reuse"
	"github.com/rhumb-geo/rhumb/types"
)

// Steps is an aggregate of one argument, written for one group. S is the group's state in memory,
// which starts as the zero value; In, Partial and Out give the SQL types. A step copies what it
// keeps of its argument. Partial and Final may return [ErrNull].
type Steps[S, In, Partial, Out any] struct {
	Add     func(env *Env, state *S, value In) error
	Partial func(env *Env, state *S) (Partial, error)
	Merge   func(env *Env, state *S, partial Partial) error
	Final   func(env *Env, state *S) (Out, error)
	// Absorb is optional. It moves other's contents into state, where Partial would do work too early.
	Absorb func(env *Env, state, other *S) error
	// Size is optional. It returns the bytes that a state points to, and is called for every row.
	Size func(state *S) int64
}

// Fold implements an aggregate function by its steps.
func Fold[S, In, Partial, Out any](steps Steps[S, In, Partial, Out]) Implementation {
	return Aggregate([]*types.Type{types.TypeOf[In]()}, types.TypeOf[Partial](), types.TypeOf[Out](),
		func() Accumulator { return &folder[S, In, Partial, Out]{steps: steps} })
}

type folder[S, In, Partial, Out any] struct {
	steps  Steps[S, In, Partial, Out]
	states []S
	held   atomic.Int64
}

func (f *folder[S, In, Partial, Out]) Grow(groups int) {
	if more := groups - len(f.states); more > 0 {
		f.states = append(f.states, make([]S, more)...)
	}
}

func (f *folder[S, In, Partial, Out]) Size() int64 {
	return reuse.Bytes(f.states) + f.held.Load()
}

func (f *folder[S, In, Partial, Out]) Add(env *Env, groups []int32, args []*types.Column, rows []int32) error {
	return feed(env, f.states, groups, args[0], rows, measured(f.steps.Add, f.steps.Size, &f.held))
}

func (f *folder[S, In, Partial, Out]) Merge(env *Env, groups []int32, states *types.Column, rows []int32) error {
	return feed(env, f.states, groups, states, rows, measured(f.steps.Merge, f.steps.Size, &f.held))
}

func (f *folder[S, In, Partial, Out]) absorb(env *Env, groups []int32, other Accumulator, otherGroups []int32) (bool, error) {
	source, ok := other.(*folder[S, In, Partial, Out])
	if !ok || f.steps.Absorb == nil {
		return false, nil
	}
	step := measured(f.steps.Absorb, f.steps.Size, &f.held)
	for i, group := range groups {
		if err := step(env, &f.states[group], &source.states[otherGroups[i]]); err != nil {
			return true, err
		}
	}
	return true, nil
}

func (f *folder[S, In, Partial, Out]) Partial(env *Env, groups []int32) (*types.Column, error) {
	return collect(env, f.states, groups, f.steps.Partial)
}

func (f *folder[S, In, Partial, Out]) Final(env *Env, groups []int32) (*types.Column, error) {
	return collect(env, f.states, groups, f.steps.Final)
}

// measured returns step, made to add each state's change in size to held.
func measured[S, T any](step func(*Env, *S, T) error, size func(*S) int64, held *atomic.Int64) func(*Env, *S, T) error {
	if size == nil {
		return step
	}
	return func(env *Env, state *S, value T) error {
		before := size(state)
		err := step(env, state, value)
		held.Add(size(state) - before)
		return err
	}
}

func feed[S, T any](env *Env, states []S, groups []int32, column *types.Column, rows []int32, step func(*Env, *S, T) error) error {
	values, at := types.Values[T](column), column.Positions()
	for _, row := range rows {
		if err := step(env, &states[groups[row]], values[at[row]]); err != nil {
			return RowError{row, err}
		}
		if env.canceled.Load() {
			return env.ctx.Err()
		}
	}
	return nil
}

func collect[S, T any](env *Env, states []S, groups []int32, step func(*Env, *S) (T, error)) (*types.Column, error) {
	column := types.NewBuffer(types.TypeOf[T]())
	column.Reset(len(groups))
	values := types.Values[T](column)
	for i, group := range groups {
		var err error
		if values[i], err = step(env, &states[group]); errors.Is(err, ErrNull) {
			column.SetNull(int32(i))
		} else if err != nil {
			return nil, err
		}
	}
	return column, nil
}
