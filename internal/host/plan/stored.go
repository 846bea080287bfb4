package plan

import (
	"slices"
	"strings"

	"github.com/rhumb-geo/rhumb/internal/host/sql"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// parser returns the declaration of the function with which e parses a geometry, or nil.
func (b *binder) parser(e *sql.Expr) *registry.Function {
	if !isUnaryCall(e, e.Text) {
		return nil
	}
	for _, f := range b.functions.Overloads(e.Text) {
		if f.OfStored != nil {
			return f
		}
	}
	return nil
}

// parse binds such a call, of bytes, their hex digits or text. Presto sees a file's geometry column as bytes or
// text, so its users' statements convert it; here it is geometry already, and the call is that column.
func (b *binder) parse(e *sql.Expr, n *names) (*registry.Expr, error) {
	parser, steps := b.parser(e), []*sql.Expr{e}
	if slices.Contains(parser.Impl.Parameters(), types.Varbinary) && isUnaryCall(e.Args[0], "from_hex") {
		steps = []*sql.Expr{e.Args[0], e}
	}
	bound, err := b.expression(steps[0].Args[0], n)
	if err != nil {
		return nil, err
	}
	if isStoredShape(bound) {
		bound, err = parser.OfStored(b.functions, bound)
		return bound, e.Locate(err)
	}
	for _, step := range steps {
		if bound, err = b.functions.Call(step.Text, bound); err != nil {
			return nil, step.Locate(err)
		}
	}
	bound, err = b.bindCRS(bound)
	return bound, e.Locate(err)
}

// isUnaryCall reports whether e calls the function with one argument and nothing more.
func isUnaryCall(e *sql.Expr, function string) bool {
	return e.Kind == sql.Call && len(e.Args) == 1 && !e.Distinct && e.OrderBy == nil && e.Filter == nil && e.Over == nil &&
		strings.EqualFold(function, e.Text)
}

// isStoredShape reports whether e is a spatial column, or a choice among such columns.
func isStoredShape(e *registry.Expr) bool {
	if e.Type.Physical() != types.GeometryType {
		return false
	}
	switch e.Op {
	case registry.OpCoalesce, registry.OpCase:
		return slices.ContainsFunc(e.Args, isStoredShape)
	default:
		return e.Op == registry.OpColumn
	}
}
