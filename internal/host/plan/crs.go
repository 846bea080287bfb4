package plan

import (
	"slices"

	"github.com/rhumb-geo/rhumb/internal/host/sql"
	"github.com/rhumb-geo/rhumb/internal/rows/crs"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// withCRS binds a whole expression, and returns the CRS of its result as well.
func (b *binder) withCRS(e *sql.Expr, n *names) (_ *registry.Expr, crs string, _ error) {
	bound, err := b.expression(e, n)
	if err != nil {
		return nil, "", err
	}
	crs, err = b.crsOf(bound)
	return bound, crs, e.Locate(err)
}

// crsOf returns the CRS that e's geometry has from its columns, which is empty if none is known.
// It fails if a part of e combines columns whose CRSs differ.
func (b *binder) crsOf(e *registry.Expr) (string, error) {
	origin, err := b.originOf(e)
	return origin.CRS, err
}

// originOf returns a column that gives e its CRS, or the zero Field.
func (b *binder) originOf(e *registry.Expr) (origin types.Field, _ error) {
	if e.Op == registry.OpColumn {
		origin = b.plan.columns[e.Column]
		if written, ok := b.written[e]; ok {
			origin.Name = written.name
		}
		return origin, nil
	}
	for i := 0; e.Op == registry.OpCall && len(e.Args) == 0 && i < len(b.plan.Subqueries); i++ {
		if subquery := b.plan.Subqueries[i]; e.Function == subquery.Placeholder {
			return subquery.Fields[0], nil
		}
	}
	for _, arg := range e.Args {
		other, err := b.originOf(arg)
		if err != nil {
			return origin, err
		}
		if origin.CRS == "" {
			origin = other
		} else if err := crs.Check(origin, other); err != nil {
			return origin, err
		}
	}
	if !holdsGeometry(types.Field{Type: e.Type}) {
		return types.Field{}, nil
	}
	return origin, nil
}

func holdsGeometry(f types.Field) bool {
	if element := f.Type.Physical().Element(); element != nil {
		return holdsGeometry(types.Field{Type: element})
	}
	return f.IsSpatial() || slices.ContainsFunc(f.Type.Fields(), holdsGeometry)
}
