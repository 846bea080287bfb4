package standard

import (
	"errors"
	"fmt"
	"slices"

	"github.com/rhumb-geo/rhumb/internal/base/limit"
	"github.com/rhumb-geo/rhumb/internal/base/reuse"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

func arrays() []registry.Function {
	return []registry.Function{{
		Name: "array_constructor", Parameters: "elements", Description: "Makes an array, written ARRAY[…].",
		Example: "ARRAY[1, 2]", Result: "[1, 2]", Impl: generic("T... -> array(T)", arrayConstructor), Passes: true,
	}, {
		Name: "row_constructor", Parameters: "first, others", Description: "Makes a row, written ROW(…).",
		Example: "ROW(1, 'a') = ROW(1, 'a')", Result: "true", Impl: generic("T, U... -> row", rowConstructor), Passes: true,
	}, {
		Name: "subscript", Parameters: "array, index",
		Description: "Returns an element, written array[index]. The first is 1, and an index out of range is an error.",
		Example:     "ARRAY[7, 8][2]", Result: "8", Impl: generic("array(T), bigint -> T", element(subscriptPlace)), Passes: true,
	}, {
		Name: "element_at", Parameters: "array, index",
		Description: "Returns an element, or NULL past either end. The first is 1, and the last is -1.",
		Example:     "element_at(ARRAY[7, 8], -1)", Result: "8", Impl: generic("array(T), bigint -> T", element(lenientPlace)), Passes: true,
	}, {
		Name: "cardinality", Parameters: "array", Description: "Counts the elements.",
		Example: "cardinality(ARRAY[7, 8])", Result: "2", Impl: generic("array(T) -> bigint", cardinality),
	}, {
		Name: "contains", Parameters: "array, x", Description: "Tells whether x is IN the array's elements.",
		Example: "contains(ARRAY[7, 8], 8)", Result: "true", Impl: generic("array(T), T -> boolean", contains),
	}, {
		Name: "sequence", Parameters: "start, stop", Description: "Counts up or down from start to stop.",
		Example: "sequence(3, 1)", Result: "[3, 2, 1]",
		Impl: registry.Columnar(repeated(types.Bigint, 2), types.ArrayType(types.Bigint), newSequenceKernel),
	}, {
		Name: "sequence", Parameters: "start, stop, step", Description: "Counts from start by step, and not past stop.",
		Example: "sequence(0, 10, 4)", Result: "[0, 4, 8]",
		Impl: registry.Columnar(repeated(types.Bigint, 3), types.ArrayType(types.Bigint), newSequenceKernel),
	}}
}

// elementType returns the type of an array's elements, and nil for what is neither an array nor a bare NULL.
func elementType(array *types.Type) *types.Type {
	if array == types.Unknown {
		return types.Unknown
	}
	return array.Element()
}

func arrayConstructor(args []*types.Type) (implementation, error) {
	t := registry.CommonType(args...)
	if t == nil {
		return implementation{}, fmt.Errorf("the elements of an array must be of one type, not %v", args[:min(len(args), 10)])
	}
	if err := checkNesting(t); err != nil {
		return implementation{}, err
	}
	return registry.Columnar(repeated(t, len(args)), types.ArrayType(t), func() registry.Kernel {
		copies := newCollector(t)
		return func(env *env, args []*types.Column, rows []int32, out *types.Column) {
			// The arguments are copied one after another, and then interleaved by their positions.
			copies.reset(env)
			order := env.Arena().Ints(len(args) * len(rows))
			for a, arg := range args {
				copies.add(arg, rows)
				for i := range rows {
					order[i*len(args)+a] = int32(a*len(rows) + i)
				}
			}
			elements, results := copies.column().Take(order, env.Arena()), types.Values[types.Array](out)
			for i, row := range rows {
				results[row] = types.NewArray(elements, int32(i*len(args)), int32((i+1)*len(args)))
			}
		}
	}).CalledOnNull(), nil
}

// checkNesting refuses to wrap types that are too large, which ROW(r, r) doubles in each subquery.
func checkNesting(parts ...*types.Type) error {
	fields := 0
	var fits func(t *types.Type, depth int) bool
	fits = func(t *types.Type, depth int) bool {
		if fields++; fields > limit.Columns || depth > limit.Nesting {
			return false
		}
		return !slices.ContainsFunc(t.Parts(), func(part *types.Type) bool { return !fits(part, depth+1) })
	}
	if slices.ContainsFunc(parts, func(t *types.Type) bool { return !fits(t, 1) }) {
		return fmt.Errorf("the type is beyond the limit of %d levels or %d fields", limit.Nesting, limit.Columns)
	}
	return nil
}

var errIndexZero = errors.New("the index is 0, but an array's first element is 1")

func subscriptPlace(index, length int64) (int64, error) {
	if index == 0 {
		return 0, errIndexZero
	}
	if index < 0 || index > length {
		return 0, fmt.Errorf("index %d is outside an array of %d elements", index, length)
	}
	return index - 1, nil
}

func lenientPlace(index, length int64) (int64, error) {
	if index > length || index < -length {
		return 0, registry.ErrNull
	}
	if index < 0 {
		return length + index, nil
	}
	return subscriptPlace(index, length)
}

func element(placeOf func(index, length int64) (int64, error)) specializer {
	return func(args []*types.Type) (implementation, error) {
		t := elementType(args[0])
		if t == nil || registry.CommonType(args[1], types.Bigint) != types.Bigint {
			return noMatch()
		}
		return registry.Columnar([]*types.Type{types.ArrayType(t), types.Bigint}, t, func() registry.Kernel {
			picked := newCollector(t)
			return func(env *env, args []*types.Column, rows []int32, out *types.Column) {
				picked.reset(env)
				arrays, arrayAt := open[types.Array](args[0])
				indexes, indexAt := open[int64](args[1])
				for _, row := range rows {
					column, elements := arrays[arrayAt[row]].Elements()
					if place, err := placeOf(indexes[indexAt[row]], int64(len(elements))); err != nil {
						env.Fail(out, row, err)
					} else {
						picked.add(column, elements[place:place+1])
					}
				}
				picked.scatter(env, rows, out)
			}
		}), nil
	}
}

func cardinality(args []*types.Type) (implementation, error) {
	t := elementType(args[0])
	if t == nil {
		return noMatch()
	}
	return columnar(countElements, types.Bigint, types.ArrayType(t)), nil
}

// countElements is also for maps, which are stored as arrays.
func countElements(_ *env, args []*types.Column, rows []int32, out *types.Column) {
	arrays, at := open[types.Array](args[0])
	results := types.Values[int64](out)
	for _, row := range rows {
		results[row] = int64(arrays[at[row]].Len())
	}
}

func contains(args []*types.Type) (implementation, error) {
	if elementType(args[0]) == nil {
		return noMatch()
	}
	t, err := keyType(types.NullsInEquality, elementType(args[0]), args[1])
	if err != nil {
		return implementation{}, err
	}
	return registry.Columnar([]*types.Type{types.ArrayType(t), t}, types.Boolean, func() registry.Kernel {
		keys := types.NewKeys(t)
		var sought []int32
		var outcomes []int8
		return func(_ *env, args []*types.Column, rows []int32, out *types.Column) {
			arrays, at := open[types.Array](args[0])
			results := types.Values[bool](out)
			for _, row := range rows {
				column, elements := arrays[at[row]].Elements()
				results[row] = false
				if len(elements) == 0 {
					continue
				}
				for i := range reuse.Sized(&sought, len(elements)) {
					sought[i] = row
				}
				keys.Compare(column, elements, args[1], sought, types.NullsInEquality, reuse.Sized(&outcomes, len(elements)))
				results[row] = slices.Contains(outcomes, 0)
				if !results[row] && slices.Contains(outcomes, types.Indeterminate) {
					out.SetNull(row)
				}
			}
		}
	}), nil
}

// concatArrays joins arrays, or one array and an element on either side of it.
func concatArrays(args []*types.Type) (implementation, error) {
	t := registry.CommonType(args...)
	parameters, single := repeated(t, len(args)), -1
	for i := 0; t == nil && len(args) == 2 && i < 2; i++ {
		if t = registry.CommonType(types.ArrayType(args[i]), args[1-i]); t != nil {
			parameters[i], parameters[1-i], single = t.Element(), t, i
		}
	}
	if t == nil || t.Element() == nil {
		return noMatch()
	}
	return registry.Columnar(parameters, t, func() registry.Kernel {
		elements := newCollector(t.Element())
		return func(env *env, args []*types.Column, rows []int32, out *types.Column) {
			elements.reset(env)
			joined, results := elements.column(), types.Values[types.Array](out)
			for _, row := range rows {
				if length := joinedLength(args, single, row); length > limit.Elements {
					env.Fail(out, row, fmt.Errorf("the result would have %d elements, and the limit is %d", length, limit.Elements))
					continue
				}
				start := elements.len()
				for i, arg := range args {
					if i == single {
						elements.add(arg, oneRow(row))
					} else {
						elements.add(types.At[types.Array](arg, row).Elements())
					}
				}
				results[row] = types.NewArray(joined, start, elements.len())
			}
			elements.flush()
		}
	}), nil
}

func joinedLength(args []*types.Column, single int, row int32) (length int) {
	for i, arg := range args {
		if i == single {
			length++
		} else {
			length += types.At[types.Array](arg, row).Len()
		}
	}
	return length
}
