package registry

import (
	"slices"

	"github.com/rhumb-geo/rhumb/types"
)

// mayReturnZM reports whether f is a geospatial function that could give an argument back as its result.
// Those compute in two dimensions, so Z and M must not show in just the rows that they leave as they are.
func (f *Function) mayReturnZM() bool {
	isGeospatial := f.Origin == Presto || f.Origin == Velox || f.Origin == Rhumb
	return isGeospatial && !f.Passes && f.Impl.result.Physical() == types.GeometryType && slices.ContainsFunc(f.Impl.parameters, holdsGeometry)
}

func holdsGeometry(t *types.Type) bool {
	return t.Physical() == types.GeometryType || slices.ContainsFunc(t.Parts(), holdsGeometry)
}

func (f *Function) newKernel() Kernel {
	kernel := f.Impl.newKernel()
	if !f.mayReturnZM() {
		return kernel
	}
	return func(env *Env, args []*types.Column, rows []int32, out *types.Column) {
		kernel(env, args, rows, out)
		flatten(out, rows)
	}
}

func flatten(results *types.Column, rows []int32) {
	values, at := types.Values[types.Geometry](results), results.Positions()
	for _, row := range rows {
		if !results.IsNull(row) && values[at[row]].Dimensions() != types.XY {
			values[at[row]] = values[at[row]].Flat()
		}
	}
}
