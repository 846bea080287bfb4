package geojson

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rhumb-geo/rhumb/internal/dev/texttest"
	"github.com/rhumb-geo/rhumb/internal/format/textfile"
	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

const (
	point  = `{"type":"Point","coordinates":[1,2]}`
	first  = `{"type":"Feature","id":7,"properties":{"name":"Mal\u00e9 }","n":1},"geometry":` + point + `}`
	second = `{"geometry":null,"bbox":[0,0,1,1],"properties":{"n":2.5,"tags":{"a":[1]},"ok":true},"type":"Feature"}`
)

var format = texttest.Format{Name: "a.geojson", Open: Open}

func collection(features ...string) string {
	return `{"type":"FeatureCollection","features":[` + strings.Join(features, ",\n") + "]}"
}

func TestEveryFormOfGeoJSONReadsTheSame(t *testing.T) {
	format := format.InBlocksOf(16)
	var indented bytes.Buffer
	require.NoError(t, json.Indent(&indented, []byte(collection(first, second)), "", " "))
	for name, text := range map[string]string{
		"collection":      collection(first, second),
		"type last":       `{"features":[` + first + "," + second + `],"name":"features","type":"FeatureCollection"}`,
		"two collections": collection(first) + collection() + collection(second),
		"marked":          "\ufeff" + collection(first, second),
		"indented":        strings.Replace(indented.String(), "{\n     \"a\": [\n      1\n     ]\n    }", `{"a":[1]}`, 1),
		"lines":           first + "\r\n\n" + second,
		"sequence":        "\x1e" + first + "\n\x1e" + second + "\n",
		"array":           "[" + first + "," + second + "]",
	} {
		got := format.Read(t, text)
		assert.Equal(t, "id bigint, name varchar, n double, tags varchar, ok boolean, geometry Geometry", got.Fields, name)
		assert.Equal(t, []string{`[7,"Malé }",1.0,null,null,"POINT (1 2)"]`, `[null,null,2.5,"{\"a\":[1]}",true,null]`},
			got.Rows, name)
		assert.Empty(t, got.Warnings, name)
	}
}

func TestGeoJSONColumns(t *testing.T) {
	with := func(properties string) string { return `{"type":"Feature","properties":` + properties + `}` }
	for _, c := range []struct{ text, fields, rows, warning string }{
		{point, "", `["POINT (1 2)"]`, ""},
		{collection(), "", ``, ""},
		{with(`null`) + with(`[]`), "", `[null] [null]`, ""},
		{strings.Repeat(`{"type":"Point","coordinates":[1,2,3]}`, 2), "", `["POINT (1 2)"] ["POINT (1 2)"]`, ""},
		{`{"type":"Feature","id":"a","properties":{"ID":1}}`, "feature_id varchar, ID bigint, ", `["a",1,null]`, ""},
		{with(`{"a":"1","b":null}`), "a varchar, b unknown, ", `["1",null,null]`, ""},
		{with(`{"a":1}`) + with(`{"a":"NaN"}`), "a double, ", `[1.0,null] ["NaN",null]`, ""},
		{with(`{"a":NaN,"b":"NaN, \"NaN\\"}`) + with(`{"a":-Infinity,"b":null}`), "a double, b varchar, ", `["NaN","NaN, \"NaN\\",null] ["-Infinity",null,null]`, ""},
		{with(`{"a":1}`) + with(`{"a":inf}`) + with(`{"a":-nan}`), "a double, ", `[1.0,null] ["Infinity",null] ["NaN",null]`, ""},
		{`{"type":"FeatureCollection","bbox":[NaN,NaN,NaN,NaN],"features":[` + with(`{"a":[NaN]}`) + `]}`, "a varchar, ", `["[\"NaN\"]",null]`, ""},
		{with(`{"a":12345678901234567890}`), "a varchar, ", `["12345678901234567890",null]`, ""},
		{with(`{"a":1}`) + "\n" + with(`{"a":"n/a"}`), "a varchar, ", `["1",null] ["n/a",null]`, `line 2, column 1: "a"`},
		{with(`{"geometry":"x"}`), "geometry_2 varchar, ", `["x",null]`, `the name "geometry" is taken`},
	} {
		got := format.Read(t, c.text)
		assert.Equal(t, c.fields+"geometry Geometry", got.Fields, c.text)
		assert.Equal(t, c.rows, strings.Join(got.Rows, " "), c.text)
		got.AssertWarning(t, c.warning)
		assert.LessOrEqual(t, strings.Count(got.Warnings, "\n"), 1)
	}
}

func TestAnUnknownZLeavesXAndY(t *testing.T) {
	for _, z := range []string{"null", "NaN", `"NaN"`, "-Infinity"} {
		got := format.Read(t, `{"type":"LineString","coordinates":[[0,1,12,5],[3,4,`+z+`,6]]}`).Batch.Columns[0]
		assert.Equal(t, "LINESTRING ZM (0 1 12 5, 3 4 NaN 6)", string(serde.AppendExactWKT(nil, types.At[types.Geometry](got, 0))), z)
	}
}

func TestAnUnlocatedFeatureHasNoGeometry(t *testing.T) {
	with := func(geometry string) string { return `{"type":"Feature","geometry":` + geometry + `}` }
	for _, geometry := range []string{
		`null`, `{}`, `[]`, `""`, `false`, `NaN`, `{"type":null,"coordinates":null}`, `{"type":"","coordinates":[]}`, `{"coordinates":[]}`,
		`{"type":"Point","coordinates":[null,null]}`, `{"type":"Point","coordinates":[null,null,null]}`, `{"type":"Point","coordinates":["",""]}`,
		`{"type":"Point","coordinates":[NaN,NaN]}`, `{"type":"Point","coordinates":[Infinity,Infinity]}`,
		`{"type":"Point","coordinates":[[]]}`, `{"type":"LineString","coordinates":[[null,null],[null,null]]}`,
		`{"type":"MultiPolygon","coordinates":null}`, `{"type":"GeometryCollection"}`, `{"type":"GeometryCollection","geometries":[null]}`,
	} {
		assert.Equal(t, []string{`[null]`, `["POINT (1 2)"]`}, format.Read(t, with(geometry)+with(point)).Rows, geometry)
	}
	for _, geometry := range []string{
		`{"type":"Point","coordinates":[null,2]}`, `{"coordinates":[1,2]}`, `{"x":1,"y":2}`, `"POINT (1 2)"`,
		`{"type":"LineString","coordinates":[[1,2],[null,null],[3,4]]}`,
	} {
		assert.Contains(t, format.Refusal(t, with(geometry)), "the feature's geometry cannot be read", geometry)
	}
}

func TestBadGeoJSONIsRefusedAtItsPlace(t *testing.T) {
	var wide []string
	for i := range textfile.MaxColumns + 1 {
		wide = append(wide, fmt.Sprintf(`"p%d":1`, i))
	}
	for _, c := range [][2]string{
		{" \n", "a.geojson: the file is empty"},
		{collection(first, second)[:170], "line 2, column 14: the JSON ends too early"},
		{`{"type":"FeatureCollection","features":[` + point, "the JSON ends too early"},
		{`{"type":"FeatureCollection"`, "the JSON ends too early"},
		{collection(first, ""), "this is not JSON"},
		{"// note\n" + point, "line 1, column 1: this is not JSON"},
		{`[{"type":"Feature","id":NaN},{"type":"Feature","id":NaN,"a":NaNa}]`, "line 1, column 61: this is not JSON"},
		{`[{"type":"Feature","id":NaN},{"type":"Point","id":NaN,"coordinates":[1]}]`, "line 1, column 30: the feature's geometry"},
		{"12", `"12" is not a GeoJSON object`},
		{collection(first, "[]"), `line 2, column 1: "[]" is not a GeoJSON feature`},
		{collection(first, `{"type":"feature"}`), `line 2, column 1: the "type" is "feature"`},
		{`{"rows":[]}`, `no "type"`},
		{`{"features":[]}`, `not "FeatureCollection"`},
		{`{"type":"FeatureCollection"}`, `an array of "features"`},
		{`{"type":"Feature","properties":3}`, "not an object"},
		{`{"type":"Feature","properties":{"a":1,"a":2}}`, `two members named "a"`},
		{`{"type":"Feature","id":"Mal` + "\xe9" + `"}`, "line 1, column 28: the text is not UTF-8"},
		{collection(first, `{"type":"Point","coordinates":["1","2"]}`), "line 2, column 1: the feature's geometry"},
		{`{"type":"Feature","id":` + strings.Repeat("[", 20000), "max depth"},
		{`{"type":"Feature","properties":{` + strings.Join(wide, ",") + `}}`, "limit of 16384 different properties"},
	} {
		assert.Contains(t, format.Refusal(t, c[0]), c[1])
	}
}

func TestGeoJSONRoundTrips(t *testing.T) {
	var arena types.Arena
	fields := []types.Field{
		{Name: `a"b`, Type: types.Varchar},
		{Name: "geometry", Type: types.GeometryType, CRS: "EPSG:3857"},
		{Name: "x", Type: types.Double},
	}
	columns := []*types.Column{
		types.ColumnOf("<\n>", ""),
		types.NewColumn(types.GeometryType, []types.Geometry{arena.Point(0.1+0.2, 1e-20), {}}, []bool{false, true}),
		types.ColumnOf(4, math.Inf(-1)),
	}
	_, err := NewWriter(nil, fields, true, nil)
	assert.ErrorContains(t, err, "ST_Transform(geometry, 4326)")
	for delimited, crs := range map[bool]string{false: "EPSG:3857", true: types.CRS84} {
		var out bytes.Buffer
		warning := ""
		fields[1].CRS = crs
		sink, err := NewWriter(&out, fields, delimited, func(message string) { warning = message })
		require.NoError(t, err)
		texttest.Write(t, sink, columns...)
		assert.Equal(t, !delimited, strings.Contains(warning, "stay in EPSG:3857"))
		assert.Equal(t, !delimited, json.Valid(out.Bytes()))
		got := format.Read(t, out.String())
		assert.Equal(t, `a"b varchar, x double, geometry Geometry`, got.Fields)
		assert.Equal(t, crs, got.Source.Fields()[2].CRS)
		assert.Equal(t, []any{"<\n>", 4.0}, []any{got.Batch.Columns[0].Value(0), got.Batch.Columns[1].Value(0)})
		assert.Equal(t, []float64{0.1 + 0.2, 1e-20}, types.At[types.Geometry](got.Batch.Columns[2], 0).XY())
		assert.Equal(t, `["","-Infinity",null]`, got.Rows[1])
	}
}

func TestGeoJSONOfNoRowsAndOfInfiniteCoordinates(t *testing.T) {
	fields := []types.Field{{Name: "g", Type: types.GeometryType}}
	var out bytes.Buffer
	sink, err := NewWriter(&out, fields, false, nil)
	require.NoError(t, err)
	require.NoError(t, sink.Finish())
	assert.JSONEq(t, collection(), out.String())

	var arena types.Arena
	column := types.ColumnOf(arena.Point(0, 0), arena.Point(math.Inf(1), 0))
	err = sink.Write(types.Batch{Columns: []*types.Column{column}, Rows: 2})
	assert.ErrorContains(t, err, "row 2 cannot be written")
}

func FuzzGeoJSON(f *testing.F) {
	format.Fuzz(f, collection(first, second), first+"\n"+point, "["+second+"]",
		`{"crs":{"properties":{"name":"urn:ogc:def:crs:EPSG::3857"}},"features":[],"type":"FeatureCollection"}`)
}
