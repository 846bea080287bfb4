package registry

import (
	"context"
	"errors"
	"io"
	"sync/atomic"

	"github.com/rhumb-geo/rhumb/types"
)

// Env is what a function may use while it runs: memory for its results, state that lasts between
// calls, and the caller's context. It belongs to one goroutine. The zero value is ready; Close it.
type Env struct {
	arena    types.Arena
	locals   []any
	ctx      context.Context
	unwatch  func() bool
	canceled *atomic.Bool
	// slowPath is the one flag that each row tests. It points to canceled, or to alwaysSet while the size of
	// each result has to be counted.
	slowPath *atomic.Bool
	function *Function
	failures []RowError
	foreign  int64 // an estimate of the bytes that GEOS holds for the env
	meter
}

// RowError is the failure of one row.
type RowError struct {
	Row int32
	Err error
}

func (e RowError) Error() string { return e.Err.Error() }
func (e RowError) Unwrap() error { return e.Err }

// Catchable reports whether [Try] would give NULL in place of the error.
func (e RowError) Catchable() bool { return isCatchable(e.Err) }

// Arena returns memory for results, which is reused after the batch.
func (e *Env) Arena() *types.Arena { return &e.arena }

// Context returns the context of the running call. A function that can run long checks it.
func (e *Env) Context() context.Context {
	if e.ctx == nil {
		return context.Background()
	}
	return e.ctx
}

// Local returns the env's one value of type T, which starts as the zero value: a scratch buffer,
// say, or a library's context. If *T is an io.Closer, it is closed with the env.
func Local[T any](e *Env) *T {
	for _, local := range e.locals {
		if value, ok := local.(*T); ok {
			return value
		}
	}
	value := new(T)
	e.locals = append(e.locals, value)
	return value
}

// Fail makes a row of a [Kernel]'s result NULL and, unless err is [ErrNull], records its error.
func (e *Env) Fail(out *types.Column, row int32, err error) {
	out.SetNull(row)
	if !errors.Is(err, ErrNull) {
		e.failures = append(e.failures, RowError{row, e.function.explain(err)})
	}
}

// finishRow records a row's outcome, and reports whether to go on to the next row.
func (e *Env) finishRow(out *types.Column, row int32, err error) bool {
	// Written to stay within the compiler's budget for inlining.
	return err == nil && !e.slowPath.Load() || e.finishRowSlowly(out, row, err)
}

func (e *Env) finishRowSlowly(out *types.Column, row int32, err error) bool {
	if err != nil {
		e.Fail(out, row, err)
	} else {
		e.measure(out, row)
	}
	return !e.canceled.Load()
}

// begin starts a batch. A flag mirrors the context, since asking it would cost more than most rows.
func (e *Env) begin(ctx context.Context) {
	e.arena.Reset()
	e.meter = meter{limit: e.limit}
	e.failures = e.failures[:0]
	if e.unwatch == nil || e.ctx.Done() != ctx.Done() {
		e.stopWatching()
		canceled := new(atomic.Bool)
		e.canceled, e.unwatch = canceled, context.AfterFunc(ctx, func() { canceled.Store(true) })
	}
	e.ctx, e.slowPath = ctx, e.canceled
}

func (e *Env) stopWatching() {
	if e.unwatch != nil {
		e.unwatch()
		e.unwatch = nil
	}
}

// Size returns the bytes that the env keeps for results, and an estimate of those that GEOS holds for it.
func (e *Env) Size() int64 { return e.arena.Size() + e.reserved + e.foreign }

// Close frees what functions have kept in the env.
func (e *Env) Close() error {
	e.stopWatching()
	var err error
	for _, local := range e.locals {
		if closer, ok := local.(io.Closer); ok {
			err = errors.Join(err, closer.Close())
		}
	}
	e.locals, e.foreign = nil, 0
	return err
}

// explain gives a function's error its name and a code.
func (f *Function) explain(err error) error {
	if f.Name == CastName {
		return types.Errorf(types.CodeOf(err, types.InvalidCastArgument), "%w", err)
	}
	return types.Errorf(types.CodeOf(err, types.InvalidFunctionArgument), "%s: %w", f.Name, err)
}

// guard turns a panic in a function into the call's error, so that it cannot take the process down.
func (e *Env) guard(err *error) {
	if cause := recover(); cause != nil {
		*err = types.Errorf(types.GenericInternalError, "%v", cause)
		if e.exceeded {
			*err = e.tooLarge()
		}
		if e.function != nil {
			*err = e.function.explain(*err)
		}
	}
}
