package serde_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

// A textCase gives what the function and a Decoder make of some text. "" stands for an error.
type textCase struct{ text, inSQL, inFile string }

var wktCases = []textCase{
	{"pointZ(1 2 3)", "POINT (1 2)", "POINT Z (1 2 3)"},
	{"POINT # why\n(+1 -.5)", "POINT (1 -0.5)", "POINT (1 -0.5)"},
	{"POINT (1d 0x1p3)", "POINT (1 8)", "POINT (1 8)"},
	{"POINT (1. 1e400)", "POINT (1 Infinity)", "POINT (1 Infinity)"},
	{"POINT (nan 1)", "POINT EMPTY", "POINT EMPTY"},
	{"POINT (-inf 1)", "", "POINT (-Infinity 1)"},
	{"POINT (1 2 3 4)", "", "POINT ZM (1 2 3 4)"},
	{"srid=4326;POINT (1 2)", "", "POINT (1 2)"},
	{"POINT (1 2) trailing", "POINT (1 2)", ""},
	{"MULTIPOINT (1 2, (3 4))", "MULTIPOINT ((1 2), (3 4))", "MULTIPOINT ((1 2), (3 4))"},
	{"MULTIPOINT (EMPTY, (3 4))", "MULTIPOINT ((3 4))", "MULTIPOINT ((3 4))"},
	{"LINEARRING (1 2, 3 4, 1 2)", "LINESTRING (1 2, 3 4, 1 2)", "LINESTRING (1 2, 3 4, 1 2)"},
	{"POLYGON (EMPTY, EMPTY)", "POLYGON EMPTY", "POLYGON EMPTY"},
	{"MULTILINESTRING (EMPTY)", "MULTILINESTRING (EMPTY)", "MULTILINESTRING (EMPTY)"},
	{"MULTIPOLYGON (EMPTY)", "MULTIPOLYGON EMPTY", "MULTIPOLYGON (EMPTY)"},
	{text: ""},
	{text: "SRID=x;POINT (1 2)"},
	{text: "POINTX (1 2)"},
	{text: "POINT Z (1 2)"},
	{text: "POINT (1 2, 3 4)"},
	{text: "POINT (1-2 3)"},
	{text: "POINT (1_0 3)"},
	{text: "MULTIPOINT ((1 2), 3 4)"},
	{text: "LINESTRING (1 2)"},
	{text: "LINEARRING (1 2, 3 4, 5 6)"},
	{text: "POLYGON ((0 0, 0 0))"},
	{text: "POLYGON ((0 0, 1 0, 1 1, 0 1))"},
	{text: "POLYGON (EMPTY, (0 0, 0 9, 9 9, 0 0))"},
	{text: "GEOMETRYCOLLECTION (POINT (1 2),)"},
}

var geoJSONCases = []textCase{
	{` {"coordinates":[1.5e2,-2,3,"m"], "x":{"type":"\"}"}, "t\u0079pe":"Point"} `, "POINT (150 -2)", "POINT Z (150 -2 3)"},
	{`{"type":"Point" "coordinates":[01 2],}`, "POINT (1 2)", "POINT (1 2)"},
	{`{"type":"Point","coordinates":null}`, "POINT EMPTY", "POINT EMPTY"},
	{`{"type":"Point","coordinates":[-0,-0.0]}`, "POINT (0 -0)", "POINT (-0 -0)"},
	{`{"type":"Point","coordinates":[1]}`, "POINT (1 0)", ""},
	{`{"type":"Point","coordinates":[1,2],"crs":{"properties":{"name":"EPSG:0"}}}`, "POINT (1 2)", "POINT (1 2)"},
	{`{"type":"Point","coordinates":[1,2],"crs":{"properties":{"name":"urn:ogc:def"}}}`, "", "POINT (1 2)"},
	{`{"type":"MultiPoint","coordinates":[[1,2],[]]}`, "MULTIPOINT ((1 2), (0 0))", "MULTIPOINT ((1 2))"},
	{`{"type":"MultiPolygon","coordinates":[[]]}`, "", "MULTIPOLYGON (EMPTY)"},
	{`{"type":"Polygon","coordinates":[[]]}`, "POLYGON EMPTY", "POLYGON EMPTY"},
	{
		`{"type":"FeatureCollection","features":[{"geometry":{"type":"Point"}}]}`,
		"GEOMETRYCOLLECTION (POINT EMPTY)", "GEOMETRYCOLLECTION (POINT EMPTY)",
	},
	{text: `null`},
	{text: `{"type":"point","coordinates":[1,2]}`},
	{text: `{"type":"Point","coordinates":[1,2]} x`},
	{text: `{"type":"Point","coordinates":[1,2,"z"]}`},
	{text: `{"type":"Point\`},
	{text: `{"type":"LineString","coordinates":[[1,2]]}`},
	{text: `{"type":"Polygon","coordinates":[[[0,0],[1,1],[1,0]]]}`},
	{text: `{"type":"MultiLineString"}`},
	{text: `{"type":"Feature","geometry":null}`},
	{text: `{"type":"GeometryCollection","geometries":[null]}`},
}

type textReader func(*types.Arena, string) (types.Geometry, error)

func checkText(t *testing.T, read textReader, text, want string) {
	g, err := read(new(types.Arena), text)
	if want == "" {
		assert.ErrorIs(t, err, types.InvalidFunctionArgument, text)
	} else if assert.NoError(t, err, text) {
		assert.Equal(t, want, exactText(g), text)
	}
}

func TestOddText(t *testing.T) {
	for _, c := range wktCases {
		checkText(t, serde.ReadWKT, c.text, c.inSQL)
		checkText(t, new(serde.Decoder).ReadWKT, c.text, c.inFile)
	}
	for _, c := range geoJSONCases {
		checkText(t, serde.ReadGeoJSON, c.text, c.inSQL)
		checkText(t, new(serde.Decoder).ReadGeoJSON, c.text, c.inFile)
	}
}

func TestErrorNamesTextPlaceAndCause(t *testing.T) {
	_, err := serde.ReadWKT(new(types.Arena), "POINT (1, 2)")
	require.EqualError(t, err, `invalid WKT "POINT (1, 2)" at offset 8: expected a number, but found ", 2)"`)
}

func TestDecoderKeepsZAndM(t *testing.T) {
	var d serde.Decoder
	for _, c := range []struct {
		read       textReader
		text, want string
	}{
		{d.ReadWKT, "SRID=4326;POINT (1 2 )", "POINT (1 2)"},
		{d.ReadWKT, "POINT (1 2 3)", "POINT Z (1 2 3)"},
		{d.ReadWKT, "pointm(1 2 3)", "POINT M (1 2 3)"},
		{d.ReadWKT, "POINT ZM EMPTY", "POINT ZM EMPTY"},
		{d.ReadWKT, "LINESTRING (1 2 3 4, 5 6)", "LINESTRING ZM (1 2 3 4, 5 6 NaN NaN)"},
		{d.ReadWKT, "MULTIPOINT Z (NaN NaN 1, 1 2 3)", "MULTIPOINT Z ((1 2 3))"},
		{d.ReadWKT, "GEOMETRYCOLLECTION M (POINT (1 2 3))", "GEOMETRYCOLLECTION M (POINT M (1 2 3))"},
		{d.ReadWKT, "GEOMETRYCOLLECTION (POINT M (1 2 3), POINT Z (4 5 6))", "GEOMETRYCOLLECTION ZM (POINT ZM (1 2 NaN 3), POINT ZM (4 5 6 NaN))"},
		{d.ReadGeoJSON, `{"type":"LineString","coordinates":[[1,2],[3,4, 5]]}`, "LINESTRING Z (1 2 NaN, 3 4 5)"},
		{d.ReadGeoJSON, `{"type":"Point","coordinates":[1, 2, 3, 4, 5]}`, "POINT ZM (1 2 3 4)"},
		{d.ReadGeoJSON, `{"type":"Point","coordinates":[1, 2, 3, "noon"]}`, "POINT Z (1 2 3)"},
		{serde.ReadWKT, "POINT Z (1 2 3)", "POINT (1 2)"},
		{serde.ReadGeoJSON, `{"type":"Point","coordinates":[1,2,3]}`, "POINT (1 2)"},
	} {
		g, err := c.read(new(types.Arena), c.text)
		require.NoError(t, err)
		require.Equal(t, c.want, exactText(g))
	}
}

func TestZStaysWithItsVertexInGeoJSON(t *testing.T) {
	for text, want := range map[string]string{
		"POLYGON ZM ((0 0 1 9, 0 6 2 9, 6 0 NaN 9, 0 0 4 9))": `{"type":"Polygon","coordinates":[[[0,0,4],[6,0],[0,6,2],[0,0,1]]]}`,
		"POINT M (1 2 3)": `{"type":"Point","coordinates":[1,2]}`,
	} {
		g, err := new(serde.Decoder).ReadWKT(new(types.Arena), text)
		require.NoError(t, err)
		written, err := serde.AppendExactGeoJSON(nil, g)
		require.NoError(t, err)
		require.Equal(t, want, string(written))
	}
}

func TestGeoJSONWriters(t *testing.T) {
	g := fromWKT(t, "GEOMETRYCOLLECTION (POINT EMPTY, POLYGON ((0 0, 0.123456789 1e7, 1 -1e15, 0 0)))")
	require.Equal(t, `{"type":"GeometryCollection","geometries":[{"type":"Point","coordinates":[]},`+
		`{"type":"Polygon","coordinates":[[[0.0,0.0],[0.12345679,1.0E7],[1,-9.999999999999999E14],[0.0,0.0]]]}],`+
		`"crs":{"type":"name","properties":{"name":"EPSG:0"}}}`, string(serde.AppendGeoJSON(nil, g)))
	exact, err := serde.AppendExactGeoJSON(nil, g)
	require.NoError(t, err)
	require.Equal(t, `{"type":"GeometryCollection","geometries":[{"type":"Point","coordinates":[]},`+
		`{"type":"Polygon","coordinates":[[[0,0],[1,-1000000000000000],[0.123456789,10000000],[0,0]]]}]}`, string(exact))
	_, err = serde.AppendExactGeoJSON(nil, fromWKT(t, "POINT (Infinity 0)"))
	require.ErrorContains(t, err, "GeoJSON cannot hold")
}
