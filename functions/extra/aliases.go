package extra

import (
	"slices"
	"strings"

	_ "github.com/rhumb-geo/rhumb/functions" // lends prestosFormats
	"github.com/rhumb-geo/rhumb/functions/projection"
	"github.com/rhumb-geo/rhumb/internal/base/private"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

var prestosFormats = private.Borrow[func() []registry.Function]("functions.formatsFamily")

// otherNames gives the name that PostGIS, DuckDB and Sedona have for a function.
var otherNames = map[string]string{
	"ST_GeomFromBinary":     "ST_GeomFromWKB",
	"ST_GeometryFromText":   "ST_GeomFromText",
	"geometry_from_geojson": "ST_GeomFromGeoJSON",
	"to_geojson_geometry":   "ST_AsGeoJSON",
}

// aliases declares each overload of those functions again, under its other name.
func aliases(projections []registry.Function) (all []registry.Function) {
	for _, f := range slices.Concat(prestosFormats(), formatsFamily()) {
		name, ok := otherNames[f.Name]
		if !ok {
			continue
		}
		f.Description, f.Example = "Another name for "+f.Name+".", strings.ReplaceAll(f.Example, f.Name, name)
		f.Name, f.KnownAs, f.Origin = name, nil, registry.Rhumb
		all = append(all, f)
		if name == "ST_GeomFromText" || name == "ST_GeomFromWKB" {
			all = append(all, withSRID(f), ofStoredShape(name, projections))
		}
	}
	return all
}

// withSRID returns a constructor with one more argument, which gives the result's CRS. Its kernel never looks at that.
func withSRID(f registry.Function) registry.Function {
	impl := f.Impl
	f.Parameters, f.Example = f.Parameters+", srid", strings.TrimSuffix(f.Example, ")")+", 4326)"
	f.Description = "Short for ST_SetSRID of " + f.Name + "."
	f.Impl = registry.Columnar(append(slices.Clone(impl.Parameters()), types.Bigint), impl.Returns(), func() registry.Kernel { return newKernel(impl) })
	f.BindCRS, f.OfStored = projection.Labelling(f.Impl), nil
	return f
}

// ofStoredShape is the overload for a file's column of WKT or WKB, which is geometry already.
func ofStoredShape(name string, declared []registry.Function) registry.Function {
	f := declared[slices.IndexFunc(declared, func(f registry.Function) bool { return f.String() == "ST_SetSRID(Geometry, bigint)" })]
	f.Name, f.KnownAs, f.Family, f.Origin = name, nil, "formats", registry.Rhumb
	f.Parameters, f.Example = "geometry, srid", strings.Replace(f.Example, "ST_SetSRID", name, 1)
	f.Description = "ST_SetSRID, for a column that was read as geometry already."
	return f
}

var newKernel = private.Borrow[func(registry.Implementation) registry.Kernel]("registry.newKernel")
