// Package projection holds the functions that change or tell a column's CRS, and those that measure on the
// ellipsoid. They load PROJ on first use. In a program that imports this package, PROJ also judges whether
// two CRSs are the same. Package extra includes it.
package projection

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rhumb-geo/rhumb/internal/native/proj"
	"github.com/rhumb-geo/rhumb/internal/rows/crs"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

func init() { crs.Consult(new(proj.Context)) }

// Functions returns the functions.
func Functions() []registry.Function {
	return registry.Family("projections", registry.Rhumb, slices.Concat(transforms(), labels(), geodesics())...)
}

// A CRS is given as an EPSG number or as text, and the examples show both.
var spellings = []struct {
	t               *types.Type
	wgs84, mercator string
}{{types.Bigint, "4326", "3857"}, {types.Varchar, "'OGC:CRS84'", "'EPSG:3857'"}}

// crsAt returns the CRS that a row of an argument names. As in PostGIS, the number 0 is an unknown one.
func crsAt(column *types.Column, row int32) string {
	if column.Type() == types.Varchar {
		return types.At[string](column, row)
	}
	if code := types.At[int64](column, row); code != 0 {
		return "EPSG:" + strconv.FormatInt(code, 10)
	}
	return ""
}

func labels() []registry.Function {
	const sridOf = "The EPSG number of the column's CRS, and 0 if it is unknown or has none."
	all := []registry.Function{
		{
			Name: "ST_SRID", Parameters: "geometry", Description: sridOf,
			Example: "ST_SRID(ST_SetSRID(ST_Point(1, 2), 27700))", Result: "27700",
			Impl: giving[types.Geometry](0), BindCRS: bindSRID[types.Geometry],
		},
		{
			Name: "ST_SRID", Parameters: "geography", Description: sridOf,
			Example: "ST_SRID(to_spherical_geography(ST_SetSRID(ST_Point(1, 2), 4326)))", Result: "4326",
			Impl: giving[types.SphericalGeography](0), BindCRS: bindSRID[types.SphericalGeography],
		},
	}
	for _, crs := range spellings {
		same := registry.Columnar([]*types.Type{types.GeometryType, crs.t}, types.GeometryType, func() registry.Kernel { return passOn })
		all = append(all, registry.Function{
			Name: "ST_SetSRID", Parameters: "geometry, crs", KnownAs: []string{"ST_SetCRS"},
			Description: "The same geometry, Z and M included, in a column that is declared to be in the CRS. " +
				"That must be a constant, and 0 or '' makes it unknown.",
			Example: "ST_SetSRID(ST_Point(1, 2), " + crs.mercator + ")", Result: "POINT (1 2)",
			Impl: same, Passes: true, BindCRS: Labelling(same),
		})
	}
	return all
}

func passOn(_ *registry.Env, args []*types.Column, rows []int32, out *types.Column) {
	out.Assign(args[0], rows)
}

// Labelling returns the binder of a function whose last argument names the CRS of its result, as ST_SetSRID's does.
// That is a bigint or a varchar.
func Labelling(impl registry.Implementation) registry.CRSBinder {
	return func(_ string, constants []*types.Column) (_ registry.Implementation, definition string, err error) {
		switch named := constants[len(constants)-1]; {
		case named == nil:
			err = errors.New("a CRS belongs to a whole column, so it must be a constant; " +
				"for rows in different CRSs, use ST_Transform(geometry, from, to)")
		case !named.IsNull(0) && crsAt(named, 0) != "":
			definition, err = crs.PROJJSON(crsAt(named, 0))
		}
		return impl, definition, err
	}
}

func bindSRID[Shape any](own string, _ []*types.Column) (registry.Implementation, string, error) {
	if crs.Same(own, types.CRS84) {
		return giving[Shape](4326), "", nil
	}
	var code int32
	if digits, ok := strings.CutPrefix(crs.ID(own), "EPSG:"); ok {
		_, _ = fmt.Sscan(digits, &code) // one that is no number stays 0
	}
	return giving[Shape](code), "", nil
}

func giving[Shape any](code int32) registry.Implementation {
	return registry.Unary(func(*registry.Env, Shape) (int32, error) { return code, nil })
}
