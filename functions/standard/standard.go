// Package standard holds the operators, casts and general functions of Presto that statements need
// around the geospatial ones.
package standard

import (
	"slices"
	"strings"

	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// Functions returns the declarations.
func Functions() []registry.Function {
	return slices.Concat(
		registry.Family("operators", registry.Standard, slices.Concat(arithmetic(), intervalOperators(), comparisons(), like())...),
		registry.Family("casts", registry.Standard, slices.Concat(casts(), decimalCasts(), nestedCasts())...),
		registry.Family("math", registry.Standard, mathematics()...),
		registry.Family("strings", registry.Standard, slices.Concat(texts(), textSearches(), regexps())...),
		registry.Family("arrays", registry.Standard, slices.Concat(arrays(), arrayChanges(), timeSequences())...),
		registry.Family("maps", registry.Standard, maps()...),
		registry.Family("time", registry.Standard, slices.Concat(
			times(), preciseCasts(), timeParts(), timeUnits(), timeZones(), timeTexts(), intervals(),
		)...),
		registry.Family("aggregates", registry.Standard, slices.Concat(
			totals(), decimalTotals(), intervalTotals(), extremes(), arrayAgg(), mapAggregates(),
		)...),
	)
}

type (
	env            = registry.Env
	implementation = registry.Implementation
)

// specializer is the part of a [registry.Specializer] that most functions need.
type specializer func(args []*types.Type) (implementation, error)

// generic declares a function over many types, by a signature such as "T, T -> boolean". An
// aggregate's has its partial state in the middle: "T -> array(T) -> array(T)". The specializer
// gets only calls with that many arguments, or more if the list ends in "...".
func generic(signature string, specialize specializer) implementation {
	return binding(signature, func(_ *registry.Registry, args []*types.Type, _ *types.Type) (implementation, error) {
		return specialize(args)
	})
}

// binding is generic for a specializer that needs the registry or a cast's target.
func binding(signature string, specialize registry.Specializer) implementation {
	parts := strings.Split(signature, " -> ")
	listed := registry.Signature{Arguments: strings.Split(parts[0], ", "), Returns: parts[len(parts)-1]}
	if len(parts) == 3 {
		listed.Intermediate = parts[1]
	}
	arity, variadic := len(listed.Arguments), strings.HasSuffix(parts[0], "...")
	return registry.Generic(listed, func(r *registry.Registry, args []*types.Type, to *types.Type) (implementation, error) {
		if len(args) != arity && (!variadic || len(args) < arity-1) {
			return noMatch()
		}
		return specialize(r, args, to)
	})
}

func noMatch() (implementation, error) { return implementation{}, registry.ErrNoMatch }

// columnar implements a function by a kernel that keeps no state.
func columnar(kernel registry.Kernel, result *types.Type, parameters ...*types.Type) implementation {
	return registry.Columnar(parameters, result, func() registry.Kernel { return kernel })
}

// mapping implements a function of one value that cannot fail and needs no memory.
func mapping[A, R any](f func(A) R) implementation {
	return columnar(func(_ *env, args []*types.Column, rows []int32, out *types.Column) {
		values, at := open[A](args[0])
		results := types.Values[R](out)
		for _, row := range rows {
			results[row] = f(values[at[row]])
		}
	}, types.TypeOf[R](), types.TypeOf[A]())
}

func open[T any](column *types.Column) (values []T, at []int32) {
	return types.Values[T](column), column.Positions()
}

func repeated(t *types.Type, n int) []*types.Type { return slices.Repeat([]*types.Type{t}, n) }

// grown returns values with at least n elements, the new ones zero.
func grown[T any](values []T, n int) []T {
	if n > cap(values) {
		values = slices.Grow(values, max(n, 2*cap(values))-len(values))
	}
	return values[:max(n, len(values))]
}

// oneRow returns the selection of a single row, without allocating.
func oneRow(row int32) []int32 { return types.AllRows(int(row) + 1)[row:] }
