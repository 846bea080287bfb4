package crosscheck

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rhumb-geo/rhumb/internal/base/suggest"
	"github.com/rhumb-geo/rhumb/internal/host"
	"github.com/rhumb-geo/rhumb/internal/host/listing"
	"github.com/rhumb-geo/rhumb/registry"
)

func entries(functions *registry.Registry) []listing.Entry {
	return listing.Entries(functions, func(*registry.Function) bool { return true })
}

func TestEveryFunctionIsDocumented(t *testing.T) {
	for _, e := range entries(everything) {
		assert.Regexp(t, `^[A-Z0-9].*\.$`, e.Description, "the description of %s is not in sentences", e.Function)
		assert.Len(t, e.Parameters, len(e.Arguments), "the names of the parameters of %s", e.Function)
		assert.NotContains(t, []string{e.Family, string(e.Origin), e.Example}, "", "the family, origin and example of %s", e.Function)
	}
}

func TestEveryExampleGivesItsResult(t *testing.T) {
	for _, functions := range []*registry.Registry{prestoOnly, everything} {
		evaluated := entries(functions)
		listing.Evaluate(t.Context(), functions, evaluated)
		for _, e := range evaluated {
			assert.Equal(t, e.Function.Result, e.Result, e.Example)
		}
	}
}

func TestEveryExampleCallsItsOverload(t *testing.T) {
	for _, e := range entries(everything) {
		statement, err := host.Prepare(t.Context(), e.Statement(), host.Config{Registry: everything})
		require.NoError(t, err, e.Example)
		assert.True(t, slices.ContainsFunc(statement.Functions(), func(f *registry.Function) bool {
			// A generic function is called as a copy with fixed types, and one that needs a CRS as a copy that has it.
			return f == e.Function || ((e.Function.Impl.Returns() == nil || f.BindCRS != nil) && f.Name == e.Spelling && f.Example == e.Example)
		}), "%s does not call %s", e.Example, e.Function)
	}
}

func TestAnUnknownNameLeadsToTheOneMeant(t *testing.T) {
	for written, meant := range map[string]string{
		"ST_GeomFromText": "ST_GeometryFromText", "st_geomfromwkb": "ST_GeomFromBinary", "ST_MakePoint": "ST_Point",
		"ST_AsGeoJSON": "geometry_as_geojson", "ST_GeomFromGeoJSON": "geometry_from_geojson", "ST_Bufer": "ST_Buffer",
		"bing_tiles_arround": "bing_tiles_around", "cuont": "count", "rownumber": "row_number", "STContains": "ST_Contains", "mxa": "max",
		"coalese": "coalesce",
	} {
		_, err := prestoOnly.Resolve(written)
		assert.ErrorContains(t, err, "did you mean "+meant+"?")
	}
}

func TestANameThatIsNoSlipLeadsToNoOther(t *testing.T) {
	for written, rest := range map[string]string{
		"to_base64": ", though Presto has it", "COSH": ", though Presto has it", "cossh": "", "ST_Q": "", "ST_Snap2": "", "mad": "", "median": "",
		"ST_ZMax": "", "ST_Force3D": "", "array_avg": "", "last": "",
		"transform":    ", since lambdas are not supported; " + suggest.WithoutLambdas,
		"json_extract": ", since JSON functions are not supported; " + suggest.WithoutJSON,
	} {
		_, err := everything.Resolve(written)
		assert.EqualError(t, err, "function "+written+" is not registered"+rest)
	}
}
