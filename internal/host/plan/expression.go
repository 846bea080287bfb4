package plan

import (
	"strconv"
	"strings"

	_ "github.com/rhumb-geo/rhumb/functions/standard" // lends rowField
	"github.com/rhumb-geo/rhumb/internal/base/private"
	"github.com/rhumb-geo/rhumb/internal/host/sql"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// names is what an expression may refer to in the clause where it stands.
type names struct {
	input *scope
	// selected is set where the aliases of the SELECT list can be used. They hide input's columns.
	selected *selection
	// calls gathers aggregate calls. Where it is nil none is allowed, and clause names the place.
	calls  *[]Call
	clause string
	// windows is the selection that gathers window calls, or nil where none is allowed.
	windows *selection
	// outer is the enclosing query's names. Its columns may be read if correlates is set, as it is in an
	// EXISTS that can become a join. Otherwise it serves to tell a correlated subquery from a misspelling.
	outer      *names
	correlates bool
}

// without returns the names for a clause that sees no aliases, aggregates or windows.
func (n *names) without(clause string) *names {
	return &names{input: n.input, outer: n.outer, correlates: n.correlates, clause: clause}
}

// conditions binds a clause, which may be missing, and returns the conditions that AND joins in it.
func (b *binder) conditions(e *sql.Expr, n *names) ([]*registry.Expr, error) {
	if e == nil {
		return nil, nil
	}
	bound, err := b.checked(e, n)
	if err != nil {
		return nil, err
	}
	if bound, err = registry.Condition(n.clause, bound); err != nil {
		return nil, e.Locate(err)
	}
	return bound.Conjuncts(), nil
}

func (b *binder) expressions(all []*sql.Expr, n *names) ([]*registry.Expr, error) {
	bound := make([]*registry.Expr, len(all))
	for i, e := range all {
		var err error
		if bound[i], err = b.expression(e, n); err != nil {
			return nil, err
		}
	}
	return bound, nil
}

func (b *binder) expression(e *sql.Expr, n *names) (*registry.Expr, error) {
	if err := b.spend(e.Position, 1); err != nil {
		return nil, err
	}
	if parts := dottedName(e); parts != nil {
		return b.name(e.Position, parts, n)
	}
	switch {
	case e.Kind == sql.Subquery || e.Kind == sql.InSubquery || e.Kind == sql.Exists:
		return b.subquery(e, n)
	case e.Over != nil:
		return b.window(e, n)
	case e.Kind == sql.Call && b.functions.IsAggregate(e.Text):
		return b.aggregate(e, n)
	case b.parser(e) != nil:
		return b.parse(e, n)
	}
	args, err := b.expressions(e.Args, n)
	if err != nil {
		return nil, err
	}
	if e.Kind == sql.Call && b.wantsTimes(e, args) {
		args = b.allSpelled(args)
	}
	bound, err := orAsTimes(b, args, func(args []*registry.Expr) (*registry.Expr, error) { return b.combine(e, args) })
	if err == nil && bound.Type.Fields() == nil { // a row keeps its fields apart
		err = b.checkUnits(args)
	}
	return bound, e.Locate(err)
}

// combine makes e from its bound arguments.
func (b *binder) combine(e *sql.Expr, args []*registry.Expr) (*registry.Expr, error) {
	switch e.Kind {
	case sql.Field:
		return field(args[0], e.Text)
	case sql.Call:
		return b.call(e, args)
	case sql.And, sql.Or:
		return connect(e.Kind, args)
	case sql.Case:
		var conditions, results []*registry.Expr
		for ; len(args) > 1; args = args[2:] {
			conditions, results = append(conditions, args[0]), append(results, args[1])
		}
		return b.functions.Case(conditions, append(results, args[0]))
	case sql.Cast, sql.TryCast:
		return b.cast(e, args[0])
	case sql.Literal:
		return b.typedLiteral(e, args[0])
	case sql.Interval:
		return interval(e)
	case sql.Star:
		return nil, types.Errorf(types.SyntaxError, "* is not allowed here")
	default:
		return b.literal(e)
	}
}

func connect(kind sql.ExprKind, args []*registry.Expr) (_ *registry.Expr, err error) {
	for i, arg := range args {
		if args[i], err = registry.Condition("each side of AND and OR", arg); err != nil {
			return nil, err
		}
	}
	if kind == sql.And {
		return registry.And(args...), nil
	}
	return registry.Or(args...), nil
}

// rowField returns the field of a row-typed expression at an index from 0.
var rowField = private.Borrow[func(row *registry.Expr, index int) (*registry.Expr, error)]("standard.rowField")

// call binds a scalar function, or one of the forms that are written like one.
func (b *binder) call(e *sql.Expr, args []*registry.Expr) (*registry.Expr, error) {
	if e.Distinct || e.OrderBy != nil || e.Filter != nil {
		if len(b.functions.Overloads(e.Text)) == 0 {
			_, unknown := b.functions.Resolve(e.Text)
			return nil, unknown
		}
		return nil, types.Errorf(types.SyntaxError, "DISTINCT, ORDER BY and FILTER need an aggregate function, not %s", e.Text)
	}
	switch name := strings.ToLower(e.Text); {
	case name == "try" && len(args) == 1:
		return registry.Try(args[0]), nil
	case name == "coalesce" && len(args) > 1:
		return b.functions.Coalesce(args[0], args[1:]...)
	case name == "if" && len(args) == 2:
		return b.functions.Case(args[:1], []*registry.Expr{args[1], registry.Null(types.Unknown)})
	case name == "if" && len(args) == 3:
		return b.functions.Case(args[:1], args[1:])
	case name == "try" || name == "coalesce" || name == "if":
		return nil, types.Errorf(types.SyntaxError, "%s cannot take %d arguments", name, len(args))
	case name == "subscript" && len(args) == 2 && args[0].Type.Fields() != nil:
		return fieldAt(args[0], e.Args[1])
	case clockTypes[name] != nil && len(b.functions.Overloads(name)) == 0:
		return b.clock(name, args)
	case name == "row":
		return b.functions.Call("row_constructor", args...)
	}
	bound, err := b.functions.Call(e.Text, args...)
	if err != nil {
		return nil, err
	}
	return b.bindCRS(bound)
}

// name binds a column or an alias, and the fields of it that follow.
func (b *binder) name(at sql.Position, parts []string, n *names) (*registry.Expr, error) {
	bound, fields, err := b.head(at, parts, n)
	for i := 0; err == nil && i < len(fields); i++ {
		bound, err = field(bound, fields[i])
		err = at.Locate(err)
	}
	return bound, err
}

func (b *binder) head(at sql.Position, parts []string, n *names) (_ *registry.Expr, fields []string, _ error) {
	found, fields := n.input.resolve(parts)
	if isQualified := len(found) > 0 && len(fields) < len(parts)-1; n.selected != nil && !isQualified {
		if item, err := b.aliased(at, n.selected, parts[0]); item != nil || err != nil {
			return item, parts[1:], err
		}
	}
	name := strings.Join(parts[:len(parts)-len(fields)], ".")
	if len(found) == 1 {
		return b.reference(at, name, found[0].id), fields, nil
	}
	if len(found) > 1 {
		return nil, nil, at.Errorf("column %s is ambiguous", name)
	}
	for outer := n.outer; outer != nil; outer = outer.outer {
		switch found, _ := outer.input.resolve(parts); {
		case len(found) == 0:
		case n.correlates && outer == n.outer:
			return b.head(at, parts, &names{input: outer.input})
		default:
			return nil, nil, at.Errorf("a correlated subquery is not supported: %s is the outer query's; use a join, "+
				"or [NOT] EXISTS as a condition of that query's WHERE, and read the column in its own WHERE", name)
		}
	}
	return nil, nil, n.input.unknown(at, parts)
}

// aliased returns the selected item of a name, or nil.
func (b *binder) aliased(at sql.Position, s *selection, name string) (item *registry.Expr, _ error) {
	for i, alias := range s.names {
		if !strings.EqualFold(alias, name) {
			continue
		}
		if item != nil && !same(item, s.items[i]) {
			return nil, at.Errorf("column %s is ambiguous", name)
		}
		item = s.items[i]
	}
	if item == nil {
		return nil, nil
	}
	return item, b.spend(at, size(item))
}

// size returns the number of terms in e.
func size(e *registry.Expr) int {
	terms := 1
	for _, arg := range e.Args {
		terms += size(arg)
	}
	return terms
}

func field(row *registry.Expr, name string) (*registry.Expr, error) {
	var candidates []string
	for i, f := range row.Type.Fields() {
		if strings.EqualFold(f.Name, name) {
			return rowField(row, i)
		}
		if f.Name != "" {
			candidates = append(candidates, f.Name)
		}
	}
	return nil, types.Errorf(types.SyntaxError, "%s has no field %s%s", row.Type, name, hint(name, candidates))
}

// fieldAt binds row[number], which counts from 1.
func fieldAt(row *registry.Expr, number *sql.Expr) (*registry.Expr, error) {
	i, err := strconv.Atoi(number.Text)
	if number.Kind != sql.Number || err != nil || i < 1 || i > len(row.Type.Fields()) {
		return nil, types.Errorf(types.SyntaxError, "the subscript of %s must be a number from 1 to %d", row.Type, len(row.Type.Fields()))
	}
	return rowField(row, i-1)
}
