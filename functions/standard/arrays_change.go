package standard

import (
	"errors"
	"fmt"
	"slices"

	"github.com/rhumb-geo/rhumb/internal/base/limit"
	"github.com/rhumb-geo/rhumb/internal/base/reuse"
	"github.com/rhumb-geo/rhumb/internal/rows/keys"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

func arrayChanges() []registry.Function {
	return []registry.Function{{
		Name: "array_sort", Parameters: "array", KnownAs: []string{"sort_array", "list_sort"}, Description: "Sorts the elements, with NULLs last.",
		Example: "array_sort(ARRAY[3, NULL, 1])", Result: "[1, 3, NULL]", Impl: generic("array(T) -> array(T)", arraySort), Passes: true,
	}, {
		Name: "array_distinct", Parameters: "array", Description: "Keeps the first of each set of equal elements, or of NULLs.",
		Example: "array_distinct(ARRAY[3, 1, 3])", Result: "[3, 1]", Impl: generic("array(T) -> array(T)", arrayDistinct), Passes: true,
	}, {
		Name: "slice", Parameters: "array, start, length", KnownAs: []string{"array_slice"},
		Description: "Returns at most length elements from start on. The first is 1, and the last is -1.",
		Example:     "slice(ARRAY[7, 8, 9], -2, 5)", Result: "[8, 9]", Impl: generic("array(T), bigint, bigint -> array(T)", slice), Passes: true,
	}, {
		Name: "flatten", Parameters: "arrays", Description: "Joins the arrays in an array, other than NULLs.",
		Example: "flatten(ARRAY[ARRAY[7, 8], ARRAY[9]])", Result: "[7, 8, 9]", Impl: generic("array(array(T)) -> array(T)", flatten), Passes: true,
	}, {
		Name: "array_join", Parameters: "array, delimiter", KnownAs: []string{"array_to_string"},
		Description: "Joins the elements as text, other than NULLs.",
		Example:     "array_join(ARRAY[7, NULL, 8], '+')", Result: "7+8", Impl: binding("array(T), varchar -> varchar", arrayJoin),
	}, {
		Name: "array_join", Parameters: "array, delimiter, null_text", Description: "Joins the elements as text, with null_text for each NULL.",
		Example: "array_join(ARRAY[7, NULL], '+', '?')", Result: "7+?", Impl: binding("array(T), varchar, varchar -> varchar", arrayJoin),
	}}
}

// picking implements a function that picks among an array's own elements. Its picker gets those of a whole batch, in
// which each array runs up to its end. It returns the rows that are picked, and sets the ends to those among them.
func picking(t *types.Type, newPicker func() func(env *env, elements *types.Column, ends []int32) []int32) implementation {
	return registry.Columnar([]*types.Type{types.ArrayType(t)}, types.ArrayType(t), func() registry.Kernel {
		copies, pick := newCollector(t), newPicker()
		return func(env *env, args []*types.Column, rows []int32, out *types.Column) {
			copies.reset(env)
			arrays, at := open[types.Array](args[0])
			ends := env.Arena().Ints(len(rows))
			for i, row := range rows {
				copies.add(arrays[at[row]].Elements())
				ends[i] = copies.len()
			}
			picked := pick(env, copies.column(), ends)
			setArrays(out, rows, copies.column().Take(picked, env.Arena()), ends)
		}
	})
}

func arraySort(args []*types.Type) (implementation, error) {
	t := elementType(args[0])
	if t == nil {
		return noMatch()
	}
	return picking(t, func() func(*env, *types.Column, []int32) []int32 {
		sorter := keys.NewSorter(keys.Order{Type: t})
		return func(env *env, elements *types.Column, ends []int32) []int32 {
			order, columns, start := env.Arena().Ints(elements.Len()), []*types.Column{elements}, int32(0)
			copy(order, types.AllRows(len(order)))
			for _, end := range ends {
				if sorter.Sort(env.Context(), columns, order[start:end]) != nil {
					break // the evaluator reports the cancellation
				}
				start = end
			}
			return order
		}
	}), keys.CheckOrder(t, "sorting an array")
}

func arrayDistinct(args []*types.Type) (implementation, error) {
	t := elementType(args[0])
	if t == nil {
		return noMatch()
	}
	return picking(t, func() func(*env, *types.Column, []int32) []int32 {
		seen := keys.NewTable(types.Integer, t)
		var groups []int32
		return func(env *env, elements *types.Column, ends []int32) []int32 {
			owners := env.Arena().Ints(elements.Len())[:0]
			for array, end := range ends {
				for len(owners) < int(end) {
					owners = append(owners, int32(array))
				}
			}
			seen.Reset()
			firsts := seen.Insert([]*types.Column{types.ColumnOf(owners...), elements}, types.AllRows(len(owners)), reuse.Sized(&groups, len(owners)))
			for array, end := range ends {
				before, _ := slices.BinarySearch(firsts, end)
				ends[array] = int32(before)
			}
			return firsts
		}
	}), keys.Check(t, "telling elements apart")
}

func slice(args []*types.Type) (implementation, error) {
	t := elementType(args[0])
	if t == nil || !widensTo(args[1], types.Bigint) || !widensTo(args[2], types.Bigint) {
		return noMatch()
	}
	return byRow(func(_ *env, _ *struct{}, args []*types.Column, out *types.Column) rowStep {
		arrays, at := open[types.Array](args[0])
		results := types.Values[types.Array](out)
		return func(row int32) error {
			start, length := types.At[int64](args[1], row), types.At[int64](args[2], row)
			if length < 0 {
				return fmt.Errorf("the length %d is negative", length)
			}
			column, elements := arrays[at[row]].Elements()
			place, err := lenientPlace(start, int64(len(elements)))
			switch {
			case errors.Is(err, registry.ErrNull):
				results[row] = types.NewArray(column, 0, 0)
			case err != nil:
				return err
			default:
				results[row] = types.NewArray(column, elements[place], elements[place]+int32(min(length, int64(len(elements))-place)))
			}
			return nil
		}
	}, types.ArrayType(t), types.ArrayType(t), types.Bigint, types.Bigint), nil
}

func flatten(args []*types.Type) (implementation, error) {
	inner := elementType(args[0])
	if inner == nil || elementType(inner) == nil {
		return noMatch()
	}
	t := types.ArrayType(elementType(inner))
	return registry.Columnar([]*types.Type{types.ArrayType(t)}, t, func() registry.Kernel {
		elements := newCollector(t.Element())
		return func(env *env, args []*types.Column, rows []int32, out *types.Column) {
			elements.reset(env)
			ends := env.Arena().Ints(len(rows))
			for i, row := range rows {
				arrays, members := types.At[types.Array](args[0], row).Elements()
				start := elements.len()
				for _, member := range members {
					if !arrays.IsNull(member) {
						elements.add(types.At[types.Array](arrays, member).Elements())
					}
					if elements.len()-start > limit.Elements {
						env.Fail(out, row, fmt.Errorf("the result would have more than the limit of %d elements", limit.Elements))
						break
					}
				}
				ends[i] = elements.len()
			}
			setArrays(out, rows, elements.column(), ends)
		}
	}), nil
}

// arrayJoin leaves it to the cast of its first argument to make texts of the elements.
func arrayJoin(r *registry.Registry, args []*types.Type, _ *types.Type) (implementation, error) {
	t := elementType(args[0])
	if t == nil || slices.ContainsFunc(args[1:], func(arg *types.Type) bool { return !widensTo(arg, types.Varchar) }) {
		return noMatch()
	}
	if _, err := r.Cast(registry.Column(0, t), types.Varchar); err != nil {
		return implementation{}, types.Errorf(types.InvalidFunctionArgument, "elements of type %s cannot be cast to varchar", t)
	}
	parameters := repeated(types.Varchar, len(args))
	parameters[0] = types.ArrayType(types.Varchar)
	return byRow(joinTexts, types.Varchar, parameters...), nil
}

func joinTexts(env *env, buffer *textBuffer, args []*types.Column, out *types.Column) rowStep {
	lists, at := open[types.List[string]](args[0])
	results := types.Values[string](out)
	return func(row int32) error {
		list, joined, delimiter := lists[at[row]], buffer.bytes[:0], ""
		for i := range list.Len() {
			text, ok := list.At(i)
			if !ok && len(args) < 3 {
				continue
			} else if !ok {
				text = types.At[string](args[2], row)
			}
			if err := checkLength(len(joined) + len(delimiter) + len(text)); err != nil {
				return err
			}
			joined, delimiter = append(append(joined, delimiter...), text...), types.At[string](args[1], row)
		}
		buffer.bytes, results[row] = joined, env.Arena().Text(joined)
		return nil
	}
}
