package plan

import (
	"slices"
	"strings"

	"github.com/rhumb-geo/rhumb/internal/host/sql"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// parse binds a call that reads WKB, hex WKB or WKT. Presto sees a file's geometry column as bytes or
// text, so its users' statements convert it; here it is geometry already, and the call is that column.
func (b *binder) parse(e *sql.Expr, n *names) (*registry.Expr, error) {
	steps := []*sql.Expr{e}
	if isUnaryCall(e, "ST_GeomFromBinary", "ST_GeomFromWKB") && isUnaryCall(e.Args[0], "from_hex") {
		steps = []*sql.Expr{e.Args[0], e}
	}
	bound, err := b.expression(steps[0].Args[0], n)
	if err != nil {
		return nil, err
	}
	if isStoredShape(bound) {
		if bound.Type == types.SphericalGeographyType {
			bound, err = b.functions.Call("to_geometry", bound)
		}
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

// isUnaryCall reports whether e calls one of the functions with one argument and nothing more.
func isUnaryCall(e *sql.Expr, functions ...string) bool {
	return e.Kind == sql.Call && len(e.Args) == 1 && !e.Distinct && e.OrderBy == nil && e.Filter == nil && e.Over == nil &&
		slices.ContainsFunc(functions, func(name string) bool { return strings.EqualFold(name, e.Text) })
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
