package plan

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rhumb-geo/rhumb/internal/base/limit"
	"github.com/rhumb-geo/rhumb/internal/base/suggest"
	"github.com/rhumb-geo/rhumb/internal/host/sql"
	"github.com/rhumb-geo/rhumb/internal/rows/keys"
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
	arg = arg.Meeting(to)
	if to != types.Varchar && b.spelledType(arg) != nil {
		if cast, err := b.functions.Cast(b.spelled(arg), to); err == nil {
			return cast, nil
		}
	}
	if arg.Type == types.Varchar && to == types.Varchar && len(e.Type.Parameters) > 0 {
		// The type has no length here. As in Presto, text is cut to it, and what becomes text is not.
		length, _ := typeNumbers(e.Type.Parameters)
		return b.functions.Call("substr", arg, constant(int32(1)), constant(int64(length[0])))
	}
	if arg.Type.Equal(to) {
		return b.withoutProvenance(arg), nil
	}
	if e.Kind == sql.TryCast && arg.Type != types.Unknown {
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
	case name == "map" && len(parameters) == 2:
		entry, err := b.rowType(parameters)
		if err != nil {
			return nil, err
		}
		return types.MapType(entry.Parts()[0], entry.Parts()[1]), keys.Check(entry.Parts()[0], "a map's key")
	case name == "row" && len(parameters) > 0:
		return b.rowType(parameters)
	case name == "decimal" || len(parameters) > 0:
		return b.sizedType(name, parameters)
	case name == "int":
		return types.Integer, nil
	case name == "double precision":
		return types.Double, nil
	}
	if t := b.functions.Type(name); t != nil {
		return t, nil
	}
	if name == "json" {
		return nil, errors.New("the type json and its functions are not supported; " + suggest.WithoutJSON)
	}
	return nil, fmt.Errorf("type %s is not known", name)
}

// sizedType returns a type whose parameters are numbers.
func (b *binder) sizedType(name string, parameters []*sql.TypeName) (*types.Type, error) {
	sizes, ok := typeNumbers(parameters)
	switch t := b.functions.Type(name); {
	case !ok:
	case name == "decimal" && len(sizes) <= 2:
		sizes = append(sizes, []int{types.DecimalDigits, 0}[len(sizes):]...)
		if precision, scale := sizes[0], sizes[1]; precision >= 1 && precision <= types.DecimalDigits && scale <= precision {
			return types.DecimalType(precision, scale), nil
		}
		return nil, types.Errorf(types.InvalidFunctionArgument,
			"there is no decimal(%d, %d): the precision is from 1 to %d, and the scale is at most that", sizes[0], sizes[1], types.DecimalDigits)
	case t == types.Varchar && len(sizes) == 1:
		return t, nil
	case t != nil && t.Precision() > 0 && len(sizes) == 1:
		if digits := sizes[0]; digits == types.Milliseconds || digits == types.Microseconds || digits == types.Nanoseconds {
			return t.WithPrecision(digits), nil
		}
		return nil, fmt.Errorf("the precision of %s is 3, 6 or 9, not %d", name, sizes[0])
	}
	return nil, fmt.Errorf("type %s(…) is not supported", name)
}

func typeNumbers(parameters []*sql.TypeName) (numbers []int, ok bool) {
	for _, parameter := range parameters {
		n, err := strconv.Atoi(strings.Join(parameter.Words, " "))
		if err != nil {
			return nil, false
		}
		numbers = append(numbers, n)
	}
	return numbers, true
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
