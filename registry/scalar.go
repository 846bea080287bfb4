package registry

import (
	"errors"

	"github.com/rhumb-geo/rhumb/types"
)

// ErrNull is what a function returns as its error to give NULL.
var ErrNull = errors.New("the result is NULL")

// The adapters below differ only in arity. Each has its own loop so that a row costs one indirect
// call, with no boxing and no reflection.

// Nullary is [Unary] for a function without arguments.
func Nullary[R any](f func(*Env) (R, error)) Implementation {
	return stateless[R](func(env *Env, _ []*types.Column, rows []int32, out *types.Column) {
		results := types.Values[R](out)
		for _, row := range rows {
			result, err := f(env)
			results[row] = result
			if !env.finishRow(out, row, err) {
				return
			}
		}
	})
}

// Unary implements a scalar function by a Go function, whose signature gives the SQL types (see
// [types.TypeOf]). A NULL argument gives NULL without a call. f must be deterministic and must not
// keep its arguments; its result may point into them or into [Env.Arena].
//
// An error belongs to its row. Unless it has a code it becomes INVALID_FUNCTION_ARGUMENT, and the
// evaluator puts the function's name before it.
func Unary[A, R any](f func(*Env, A) (R, error)) Implementation {
	return stateless[R](func(env *Env, args []*types.Column, rows []int32, out *types.Column) {
		a, aAt := types.Values[A](args[0]), args[0].Positions()
		results := types.Values[R](out)
		for _, row := range rows {
			result, err := f(env, a[aAt[row]])
			results[row] = result
			if !env.finishRow(out, row, err) {
				return
			}
		}
	}, types.TypeOf[A]())
}

// Binary is [Unary] for two arguments.
func Binary[A, B, R any](f func(*Env, A, B) (R, error)) Implementation {
	return stateless[R](func(env *Env, args []*types.Column, rows []int32, out *types.Column) {
		a, aAt := types.Values[A](args[0]), args[0].Positions()
		b, bAt := types.Values[B](args[1]), args[1].Positions()
		results := types.Values[R](out)
		for _, row := range rows {
			result, err := f(env, a[aAt[row]], b[bAt[row]])
			results[row] = result
			if !env.finishRow(out, row, err) {
				return
			}
		}
	}, types.TypeOf[A](), types.TypeOf[B]())
}

// Ternary is [Unary] for three arguments.
func Ternary[A, B, C, R any](f func(*Env, A, B, C) (R, error)) Implementation {
	return stateless[R](func(env *Env, args []*types.Column, rows []int32, out *types.Column) {
		a, aAt := types.Values[A](args[0]), args[0].Positions()
		b, bAt := types.Values[B](args[1]), args[1].Positions()
		c, cAt := types.Values[C](args[2]), args[2].Positions()
		results := types.Values[R](out)
		for _, row := range rows {
			result, err := f(env, a[aAt[row]], b[bAt[row]], c[cAt[row]])
			results[row] = result
			if !env.finishRow(out, row, err) {
				return
			}
		}
	}, types.TypeOf[A](), types.TypeOf[B](), types.TypeOf[C]())
}

// Quaternary is [Unary] for four arguments.
func Quaternary[A, B, C, D, R any](f func(*Env, A, B, C, D) (R, error)) Implementation {
	return stateless[R](func(env *Env, args []*types.Column, rows []int32, out *types.Column) {
		a, aAt := types.Values[A](args[0]), args[0].Positions()
		b, bAt := types.Values[B](args[1]), args[1].Positions()
		c, cAt := types.Values[C](args[2]), args[2].Positions()
		d, dAt := types.Values[D](args[3]), args[3].Positions()
		results := types.Values[R](out)
		for _, row := range rows {
			result, err := f(env, a[aAt[row]], b[bAt[row]], c[cAt[row]], d[dAt[row]])
			results[row] = result
			if !env.finishRow(out, row, err) {
				return
			}
		}
	}, types.TypeOf[A](), types.TypeOf[B](), types.TypeOf[C](), types.TypeOf[D]())
}

func stateless[R any](kernel Kernel, parameters ...*types.Type) Implementation {
	return Columnar(parameters, types.TypeOf[R](), func() Kernel { return kernel })
}
