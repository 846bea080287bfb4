package standard

import (
	"slices"
	"strings"

	"github.com/rhumb-geo/rhumb/internal/base/private"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

func rowConstructor(args []*types.Type) (implementation, error) {
	if err := checkNesting(args...); err != nil {
		return implementation{}, err
	}
	fields := make([]types.Field, len(args))
	for i, arg := range args {
		fields[i].Type = arg
	}
	return columnar(func(_ *env, args []*types.Column, rows []int32, out *types.Column) {
		columns, results := slices.Clone(args), types.Values[types.Row](out)
		for _, row := range rows {
			results[row] = types.NewRow(columns, row)
		}
	}, types.RowType(fields...), args...).CalledOnNull(), nil
}

// Package internal/host/plan borrows this.
func init() { private.Lend("standard.rowField", rowField) }

// rowField returns the field of a row-typed expression at an index from 0. It is not in the registry,
// since its type depends on the index's value.
func rowField(row *registry.Expr, index int) (*registry.Expr, error) {
	fields := row.Type.Fields()
	if index < 0 || index >= len(fields) {
		return nil, types.Errorf(types.SyntaxError, "%s has no field number %d", row.Type, index+1)
	}
	pattern := "row(" + strings.Repeat("_,", index) + "T), integer -> T"
	impl := generic(pattern, func(args []*types.Type) (implementation, error) {
		t := args[0].Fields()[index].Type
		return registry.Columnar(args, t, func() registry.Kernel {
			values := newCollector(t)
			return func(env *env, args []*types.Column, rows []int32, out *types.Column) {
				collectField(env, values, args[0], rows, index)
				values.scatter(env, rows, out)
			}
		}), nil
	})
	// The index is an argument too, so that two fields of one row are different expressions.
	own := registry.New([]registry.Function{{Name: "field", Impl: impl, Passes: true}})
	return own.Call("field", row, registry.Literal(types.ColumnOf(int32(index))))
}

// collectField refills into with one field of each of rows, and returns its column.
func collectField(env *env, into *collector, column *types.Column, rows []int32, index int) *types.Column {
	into.reset(env)
	values, at := open[types.Row](column)
	for _, row := range rows {
		fields, place := values[at[row]].Fields()
		into.add(fields[index], oneRow(place))
	}
	return into.column()
}
