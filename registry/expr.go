package registry

import (
	"errors"
	"slices"

	"github.com/rhumb-geo/rhumb/types"
)

// Op says what an [Expr] is.
type Op uint8

// The kinds of expression. Those after OpCall evaluate an argument only for the rows that need it.
const (
	// OpColumn reads the batch's column number Column.
	OpColumn Op = iota
	// OpLiteral is the one row of Value.
	OpLiteral
	// OpCall applies Function to Args.
	OpCall
	OpAnd
	OpOr
	// OpCase has Args condition, result, condition, result, … and lastly the result otherwise.
	OpCase
	OpCoalesce
	OpTry
)

// Expr is a typed expression over the columns of a batch. Make one with the functions of this
// package, and then only read it; evaluators share it.
type Expr struct {
	Op       Op
	Type     *types.Type
	Column   int
	Value    *types.Column
	Function *Function
	Args     []*Expr

	exact *Expr // see [Expr.OrExactly]
}

// Column returns a reference to a batch's column.
func Column(index int, t *types.Type) *Expr { return &Expr{Op: OpColumn, Type: t, Column: index} }

// Literal returns a constant, copied from the first row of value.
func Literal(value *types.Column) *Expr {
	return &Expr{Op: OpLiteral, Type: value.Type(), Value: keep(value, 0)}
}

// Null returns a NULL of a type.
func Null(t *types.Type) *Expr { return Literal(types.NullColumn(t, 1)) }

func keep(column *types.Column, row int32) *types.Column {
	builder := types.NewBuilder(column.Type())
	builder.Append(column, []int32{row})
	return builder.Column()
}

// Call resolves a scalar function or an operator, and coerces the arguments to its parameters.
func (r *Registry) Call(name string, args ...*Expr) (*Expr, error) {
	return bothWays(args, func(args []*Expr) (*Expr, error) {
		f, args, err := r.Bind(name, args...)
		if err != nil {
			return nil, err
		}
		if f.Impl.IsAggregate() {
			return nil, types.Errorf(types.SyntaxError, "aggregate function %s is not allowed here", f.Name)
		}
		return &Expr{Op: OpCall, Type: f.Impl.result, Function: f, Args: args}, nil
	})
}

// Bind resolves a scalar or aggregate function, and returns it with the arguments coerced for it.
func (r *Registry) Bind(name string, args ...*Expr) (*Function, []*Expr, error) {
	args = meeting(args)
	f, err := r.Resolve(name, typesOf(args)...)
	if err != nil {
		return nil, nil, err
	}
	coerced := make([]*Expr, len(args))
	for i, arg := range args {
		if coerced[i], err = r.Cast(arg, f.Impl.parameters[i]); err != nil {
			return nil, nil, err
		}
	}
	return f, coerced, nil
}

// Cast converts e to a type, as CAST does.
func (r *Registry) Cast(e *Expr, to *types.Type) (*Expr, error) {
	e = e.Meeting(to)
	if e.Type.Equal(to) {
		return e, nil
	}
	if e.Type == types.Unknown {
		return Null(to), nil
	}
	f, err := r.choose(r.Overloads(CastName), []*types.Type{e.Type}, to)
	if errors.Is(err, ErrNoMatch) {
		return nil, types.Errorf(types.SyntaxError, "cannot cast %s to %s", e.Type, to)
	}
	if err != nil {
		return nil, err
	}
	return &Expr{Op: OpCall, Type: to, Function: f, Args: []*Expr{e}}, nil
}

// Unify coerces the expressions to their [CommonType]. what names them in an error.
func (r *Registry) Unify(what string, all ...*Expr) ([]*Expr, error) {
	all = meeting(all)
	common := CommonType(typesOf(all)...)
	if common == nil {
		return nil, types.Errorf(types.SyntaxError, "%s must be of one type, not %v", what, typesOf(all))
	}
	unified := make([]*Expr, len(all))
	for i, e := range all {
		var err error
		if unified[i], err = r.Cast(e, common); err != nil {
			return nil, err
		}
	}
	return unified, nil
}

// Condition returns e as a boolean, or a SYNTAX_ERROR. what names it in the error.
func Condition(what string, e *Expr) (*Expr, error) {
	switch e.Type {
	case types.Boolean:
		return e, nil
	case types.Unknown:
		return Null(types.Boolean), nil
	}
	return nil, types.Errorf(types.SyntaxError, "%s must be boolean, not %s", what, e.Type)
}

// And returns the conjunction of boolean expressions (see [Condition]), which is true for none.
func And(conditions ...*Expr) *Expr { return connect(OpAnd, conditions) }

// Or returns the disjunction of boolean expressions (see [Condition]), which is false for none.
func Or(conditions ...*Expr) *Expr { return connect(OpOr, conditions) }

func connect(op Op, conditions []*Expr) *Expr {
	if len(conditions) == 1 {
		return conditions[0]
	}
	return &Expr{Op: op, Type: types.Boolean, Args: conditions}
}

// Case returns the result of the first condition that is true. results has one more element than
// conditions, for when none is.
func (r *Registry) Case(conditions, results []*Expr) (*Expr, error) {
	return bothWays(results, func(results []*Expr) (*Expr, error) { return r.choice(conditions, results) })
}

func (r *Registry) choice(conditions, results []*Expr) (*Expr, error) {
	results, err := r.Unify("the results of CASE", results...)
	if err != nil {
		return nil, err
	}
	var args []*Expr
	for i, condition := range conditions {
		if condition, err = Condition("a WHEN clause", condition); err != nil {
			return nil, err
		}
		args = append(args, condition, results[i])
	}
	return &Expr{Op: OpCase, Type: results[0].Type, Args: append(args, results[len(conditions)])}, nil
}

// Coalesce returns the first argument that is not NULL.
func (r *Registry) Coalesce(first *Expr, others ...*Expr) (*Expr, error) {
	return bothWays(append([]*Expr{first}, others...), func(args []*Expr) (*Expr, error) {
		args, err := r.Unify("the arguments of coalesce", args...)
		if err != nil {
			return nil, err
		}
		return &Expr{Op: OpCoalesce, Type: args[0].Type, Args: args}, nil
	})
}

// Try returns e with NULL in place of the errors that Presto's try() catches: an invalid argument
// or cast, a division by zero and a number out of range.
func Try(e *Expr) *Expr { return &Expr{Op: OpTry, Type: e.Type, Args: []*Expr{e}} }

func typesOf(all []*Expr) []*types.Type {
	result := make([]*types.Type, len(all))
	for i, e := range all {
		result[i] = e.Type
	}
	return result
}

// Conjuncts returns the conditions that AND joins in e, in order, or else e alone.
func (e *Expr) Conjuncts() []*Expr {
	if e.Op != OpAnd {
		return []*Expr{e}
	}
	var all []*Expr
	for _, arg := range e.Args {
		all = append(all, arg.Conjuncts()...)
	}
	return all
}

// Columns returns the numbers of the columns that e reads, ascending. A constant reads none.
func (e *Expr) Columns() []int {
	var columns []int
	e.Replace(func(part *Expr) *Expr {
		if part.Op == OpColumn {
			columns = append(columns, part.Column)
		}
		return nil
	})
	slices.Sort(columns)
	return slices.Compact(columns)
}

// Replace returns a copy of e in which each part is replaced by what with returns for it, from the
// top down. Where that is nil, the part stays and its arguments are visited.
func (e *Expr) Replace(with func(*Expr) *Expr) *Expr {
	if replacement := with(e); replacement != nil {
		return replacement
	}
	copied := *e
	copied.Args, copied.exact = make([]*Expr, len(e.Args)), nil
	for i, arg := range e.Args {
		copied.Args[i] = arg.Replace(with)
	}
	return &copied
}
