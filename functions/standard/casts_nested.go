package standard

import (
	"errors"
	"slices"

	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

func nestedCasts() []registry.Function {
	return []registry.Function{{
		Name: registry.CastName, Parameters: "array", Description: "Casts each element.",
		Example: "CAST(ARRAY[1, 2] AS array(double))", Result: "[1.0, 2.0]", Impl: binding("array(T) -> array(U)", castArray),
	}, {
		Name: registry.CastName, Parameters: "row", Description: "Casts each field, and gives it the new type's name for it.",
		Example: "CAST(ROW(1, 2) AS row(x double, y double)).y", Result: "2.0", Impl: binding("row -> row", castRow),
	}, {
		Name: registry.CastName, Parameters: "map", Description: "Casts each key and value. Keys that become equal are an error.",
		Example: "CAST(MAP(ARRAY[1], ARRAY[2]) AS map(varchar, double))", Result: "{1=2.0}", Impl: binding("map(K,V) -> map(L,W)", castMap),
	}}
}

// converter applies a cast of column 0 inside another function's kernel.
type converter struct {
	cast      *registry.Expr
	evaluator *registry.Evaluator
}

// innerEvaluators are closed with the env of the kernels that made them.
type innerEvaluators []*registry.Evaluator

func (all *innerEvaluators) Close() (err error) {
	for _, evaluator := range *all {
		err = errors.Join(err, evaluator.Close())
	}
	return err
}

// convert returns the column cast, valid until the next call, and calls fail for each row that cannot be.
func (c *converter) convert(env *env, column *types.Column, rows []int32, fail func(int32, error)) *types.Column {
	if c.evaluator == nil {
		c.evaluator = registry.NewEvaluator(c.cast)
		inner := registry.Local[innerEvaluators](env)
		*inner = append(*inner, c.evaluator)
	}
	batch := types.Batch{Columns: []*types.Column{column}, Rows: column.Len()}
	results, err := c.evaluator.Evaluate(env.Context(), batch, rows)
	if results == nil {
		for _, row := range rows {
			fail(row, err)
		}
		return types.NullColumn(c.cast.Type, column.Len())
	}
	for _, failure := range c.evaluator.Failures() {
		fail(failure.Row, failure.Err)
	}
	return results[0]
}

func castArray(r *registry.Registry, args []*types.Type, to *types.Type) (implementation, error) {
	from := args[0].Element()
	if from == nil || to == nil || to.Element() == nil {
		return noMatch()
	}
	cast, err := r.Cast(registry.Column(0, from), to.Element())
	if err != nil {
		return noMatch()
	}
	return registry.Columnar(args, to, func() registry.Kernel {
		elements, inner := newCollector(from), converter{cast: cast}
		return func(env *env, args []*types.Column, rows []int32, out *types.Column) {
			elements.reset(env)
			arrays, at := open[types.Array](args[0])
			ends := env.Arena().Ints(len(rows))
			for i, row := range rows {
				elements.add(arrays[at[row]].Elements())
				ends[i] = elements.len()
			}
			converted := inner.convert(env, elements.column(), types.AllRows(int(elements.len())), func(element int32, err error) {
				owner, _ := slices.BinarySearch(ends, element+1)
				env.Fail(out, rows[owner], err)
			})
			results, start := types.Values[types.Array](out), int32(0)
			for i, row := range rows {
				results[row], start = types.NewArray(converted, start, ends[i]), ends[i]
			}
		}
	}), nil
}

func castRow(r *registry.Registry, args []*types.Type, to *types.Type) (implementation, error) {
	from := args[0].Fields()
	if from == nil || to == nil || len(to.Fields()) != len(from) {
		return noMatch()
	}
	fieldCasts := make([]*registry.Expr, len(from))
	for i, field := range from {
		var err error
		if fieldCasts[i], err = r.Cast(registry.Column(0, field.Type), to.Fields()[i].Type); err != nil {
			return noMatch()
		}
	}
	return registry.Columnar(args, to, func() registry.Kernel {
		fields, inner := make([]*collector, len(from)), make([]converter, len(from))
		for i, field := range from {
			fields[i], inner[i].cast = newCollector(field.Type), fieldCasts[i]
		}
		converted := make([]*types.Column, len(from))
		return func(env *env, args []*types.Column, rows []int32, out *types.Column) {
			for f, field := range fields {
				converted[f] = inner[f].convert(env, collectField(env, field, args[0], rows, f), types.AllRows(len(rows)),
					func(i int32, err error) { env.Fail(out, rows[i], err) })
			}
			results := types.Values[types.Row](out)
			for i, row := range rows {
				results[row] = types.NewRow(converted, int32(i))
			}
		}
	}), nil
}
