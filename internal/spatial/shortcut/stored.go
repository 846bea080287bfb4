package shortcut

import (
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// AlreadyParsed is the [registry.Function.OfStored] of the functions that parse a planar geometry.
func AlreadyParsed(r *registry.Registry, column *registry.Expr) (*registry.Expr, error) {
	if column.Type == types.SphericalGeographyType {
		return r.Call("to_geometry", column)
	}
	return column, nil
}
