// Package shortcut puts a fast path, which takes a batch at a time, in front of a scalar function.
package shortcut

import (
	"github.com/rhumb-geo/rhumb/internal/base/private"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// Kernel is a [registry.Kernel] that computes only the rows that it can do quickly. It returns the
// others, in order, in memory of its own.
type Kernel func(args []*types.Column, rows []int32, out *types.Column) (others []int32)

var newKernel = private.Borrow[func(registry.Implementation) registry.Kernel]("registry.newKernel")

// Before returns a function that tries a shortcut first, which must give the same results as general.
// That one has fixed types and is not called on NULL. newShortcut is called once for each call site in
// each evaluator.
func Before(general registry.Implementation, newShortcut func() Kernel) registry.Implementation {
	return registry.Columnar(general.Parameters(), general.Returns(), func() registry.Kernel {
		shortcut, kernel := newShortcut(), newKernel(general)
		return func(env *registry.Env, args []*types.Column, rows []int32, out *types.Column) {
			kernel(env, args, shortcut(args, rows, out), out)
		}
	})
}
