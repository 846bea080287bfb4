package plan

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rhumb-geo/rhumb/internal/base/limit"
	"github.com/rhumb-geo/rhumb/internal/host/sql"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

func (b *binder) cast(e *sql.Expr, arg *registry.Expr) (*registry.Expr, error) {
	if nestsDeeperThan(e.Type, limit.Nesting) {
		return nil, fmt.Errorf("the type is nested beyond the limit of %d levels", limit.Nesting)
	}
	to, err := b.typeNamed(e.Type.Words, e.Type.Parameters)
	if err != nil {
		return nil, err
	}
	if e.Kind == sql.TryCast && !arg.Type.Equal(to) && arg.Type != types.Unknown {
		return b.tryCast(arg, to)
	}
	return b.functions.Cast(arg, to)
}

func nestsDeeperThan(t *sql.TypeName, levels int) bool {
	return levels < 0 || slices.ContainsFunc(t.Parameters, func(inner *sql.TypeName) bool { return nestsDeeperThan(inner, levels-1) })
}

// tryCast differs from try(CAST(…)) in that arg's own errors stand. So the cast runs by itself, as a
// function of arg's values.
func (b *binder) tryCast(arg *registry.Expr, to *types.Type) (*registry.Expr, error) {
	cast, err := b.functions.Cast(registry.Column(0, arg.Type), to)
	if err != nil {
		return nil, err
	}
	impl := registry.Columnar([]*types.Type{arg.Type}, to, func() registry.Kernel {
		var evaluator *registry.Evaluator
		return func(env *registry.Env, args []*types.Column, rows []int32, out *types.Column) {
			if evaluator == nil {
				evaluator = registry.Local[innerEvaluators](env).add(registry.NewEvaluator(registry.Try(cast)))
			}
			results, err := evaluator.Evaluate(env.Context(), types.Batch{Columns: args, Rows: out.Len()}, rows)
			if err == nil {
				out.Assign(results[0], rows)
			}
			for i := 0; err != nil && i < len(rows); i++ {
				env.Fail(out, rows[i], err)
			}
		}
	})
	function := &registry.Function{Name: "try_cast", Impl: impl}
	return &registry.Expr{Op: registry.OpCall, Type: to, Function: function, Args: []*registry.Expr{arg}}, nil
}

// innerEvaluators are closed with the evaluator that they work for.
type innerEvaluators []*registry.Evaluator

func (all *innerEvaluators) add(e *registry.Evaluator) *registry.Evaluator {
	*all = append(*all, e)
	return e
}

func (all *innerEvaluators) Close() (err error) {
	for _, e := range *all {
		err = errors.Join(err, e.Close())
	}
	return err
}

func (b *binder) typeNamed(words []string, parameters []*sql.TypeName) (*types.Type, error) {
	name := strings.ToLower(strings.Join(words, " "))
	switch {
	case name == "array" && len(parameters) == 1:
		element, err := b.typeNamed(parameters[0].Words, parameters[0].Parameters)
		if err != nil {
			return nil, err
		}
		return types.ArrayType(element), nil
	case name == "row" && len(parameters) > 0:
		return b.rowType(parameters)
	case name == "decimal":
		return nil, fmt.Errorf("type decimal is not supported; use double")
	case name == "varchar" && len(parameters) > 0:
		return nil, fmt.Errorf("varchar with a length is not supported; use varchar")
	case len(parameters) > 0:
		return nil, fmt.Errorf("type %s(…) is not supported", name)
	case name == "int":
		return types.Integer, nil
	case name == "double precision":
		return types.Double, nil
	}
	if t := b.functions.Type(name); t != nil {
		return t, nil
	}
	return nil, fmt.Errorf("type %s is not known", name)
}

func (b *binder) rowType(written []*sql.TypeName) (_ *types.Type, err error) {
	fields := make([]types.Field, len(written))
	for i, f := range written {
		words := f.Words
		if _, err := b.typeNamed(words, nil); err != nil && len(words) > 1 {
			fields[i].Name, words = words[0], words[1:]
		}
		if fields[i].Type, err = b.typeNamed(words, f.Parameters); err != nil {
			return nil, err
		}
	}
	return types.RowType(fields...), nil
}
