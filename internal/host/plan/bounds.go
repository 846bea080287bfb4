package plan

import (
	"slices"

	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// mostListedValues bounds the values of an IN that are held against each row group and page.
const mostListedValues = 1024

// BoundsTest turns a condition on one column into a test of bounds, such as a file's statistics give. The test
// reads a least value from column 0 and a greatest from column 1, and is true if a value between the two might
// meet the condition. It is nil if the condition says nothing of that.
//
// The test is made of the condition's own casts and comparisons, so the two cannot disagree on an order.
func (p *Plan) BoundsTest(condition *registry.Expr) *registry.Expr {
	switch condition.Op {
	case registry.OpAnd, registry.OpOr:
		return p.connectedBoundsTest(condition)
	case registry.OpCall:
		return p.comparisonBoundsTest(condition.Function.Name, condition.Args)
	default:
		return nil
	}
}

func (p *Plan) connectedBoundsTest(condition *registry.Expr) *registry.Expr {
	var tests []*registry.Expr
	for _, arg := range condition.Args {
		if test := p.BoundsTest(arg); test != nil {
			tests = append(tests, test)
		}
	}
	switch {
	case condition.Op == registry.OpAnd && len(tests) > 0:
		return registry.And(tests...)
	case condition.Op == registry.OpOr && len(tests) == len(condition.Args):
		return registry.Or(tests...)
	default:
		return nil
	}
}

// mirrored gives the comparison that holds with its operands swapped.
var mirrored = map[string]string{"<": ">", "<=": ">=", "=": "=", ">=": "<=", ">": "<"}

func (p *Plan) comparisonBoundsTest(name string, args []*registry.Expr) *registry.Expr {
	varies := func(e *registry.Expr) bool { return len(e.Columns()) > 0 }
	if len(args) == 2 && mirrored[name] != "" && varies(args[1]) {
		name, args = mirrored[name], []*registry.Expr{args[1], args[0]}
	}
	if len(args) < 2 || len(args) > mostListedValues || !keepsOrder(args[0]) || slices.ContainsFunc(args[1:], varies) {
		return nil
	}
	least, greatest := ofBound(args[0], 0), ofBound(args[0], 1)
	failed := false
	call := func(name string, args ...*registry.Expr) *registry.Expr {
		e, err := p.functions.Call(name, args...)
		failed = failed || err != nil
		return e
	}
	var alternatives []*registry.Expr
	switch name {
	case "<", "<=":
		alternatives = append(alternatives, call(name, least, args[1]))
	case ">", ">=":
		alternatives = append(alternatives, call(name, greatest, args[1]))
	case "between":
		alternatives = append(alternatives, registry.And(call(">=", greatest, args[1]), call("<=", least, args[2])))
	case "=", "in":
		for _, value := range args[1:] {
			alternatives = append(alternatives, call("between", value, least, greatest))
		}
	}
	if failed || alternatives == nil {
		return nil
	}
	return registry.Or(alternatives...)
}

// ofBound returns an expression of one column as one of the bound with that number.
func ofBound(e *registry.Expr, bound int) *registry.Expr {
	return e.Replace(func(part *registry.Expr) *registry.Expr {
		if part.Op == registry.OpColumn {
			return registry.Column(bound, part.Type)
		}
		return nil
	})
}

// keepsOrder reports whether e is a column, or casts of one that never give less for a greater value.
func keepsOrder(e *registry.Expr) bool {
	if e.Op != registry.OpCall || e.Function.Name != registry.CastName {
		return e.Op == registry.OpColumn
	}
	from, to := e.Args[0].Type, e.Type
	// A zoned timestamp's clock can go back, so only its instant keeps the order.
	ordered := isNumber(from) && isNumber(to) || isLocalTime(from) && isLocalTime(to) || (isLocalTime(from) || isZoned(from)) && isZoned(to)
	return ordered && keepsOrder(e.Args[0])
}

func isNumber(t *types.Type) bool {
	return t == types.Double || t == types.Real || t.AsDecimal() != nil
}

func isLocalTime(t *types.Type) bool {
	return t == types.DateType || t.WithPrecision(types.Milliseconds) == types.TimestampType
}

func isZoned(t *types.Type) bool {
	return t.WithPrecision(types.Milliseconds) == types.ZonedTimestampType
}
