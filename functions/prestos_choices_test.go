package functions_test

import (
	"encoding/json"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rhumb-geo/rhumb/conformance"
	"github.com/rhumb-geo/rhumb/functions"
)

// These are Presto 0.284's answers where GEOS has another, and no recorded case says so.
func TestPrestosChoices(t *testing.T) {
	const loop = "<LINESTRING (0 0, 4 0, 4 4, 0 4, 0 0)>"
	wkt, engine := regexp.MustCompile(`<(.*?)>`), conformance.Local(functions.Registry(), conformance.Options{})
	for _, c := range [][2]string{
		{"ST_Intersection(ST_Envelope(<POINT (3 2)>), <POLYGON ((0 0, 6 0, 0 6, 0 0))>)", "MULTIPOLYGON EMPTY"},
		{"ST_Intersection(<POLYGON ((0 0, 0 3, 3 0, 0 0))>, ST_Envelope(<LINESTRING (1 1, 5 1)>))", "MULTIPOLYGON EMPTY"},
		{"ST_Intersection(ST_Envelope(<POINT (3 2)>), <MULTIPOINT (3 2, 5 5)>)", "POINT (3 2)"},
		{"ST_Union(<MULTILINESTRING EMPTY>, <MULTIPOINT (1 1, 1 1, 2 2)>)", "MULTIPOINT ((1 1), (2 2))"},
		{"ST_SymDifference(<LINESTRING (0 0, 4 4, 4 0, 0 4)>, <POINT (4 4)>)", "LINESTRING (0 0, 4 4, 4 0, 0 4)"},
		{"ST_SymDifference(<MULTIPOINT (0 1, 0 1)>, <MULTIPOINT (6 3, 8 6)>)", "MULTIPOINT ((0 1), (6 3), (8 6))"},
		{"ST_SymDifference(<POINT (3 5)>, <LINESTRING (2 7, 1 3, 4 6, 4 2, 2 5)>)", "LINESTRING (2 7, 1 3, 4 6, 4 2, 2 5)"},
		{"ST_GeometryType(ST_Union(<POINT (7 5)>, <MULTILINESTRING ((2 3, 5 1, 6 7, 8 3, 2 3), (0 0, 7 7))>))", "ST_MultiLineString"},
		{"ST_GeometryType(ST_Difference(<LINESTRING (7 1, 8 3, 7 0, 3 0, 8 3)>, <GEOMETRYCOLLECTION (POINT (1 1))>))", "ST_MultiLineString"},
		{"ST_Difference(<MULTIPOINT (3 3, 3 3)>, <MULTIPOINT (5 8, 7 7)>)", "MULTIPOINT ((3 3), (3 3))"},
		{"ST_Difference(<MULTIPOINT (1 1, 1 1, 2 2)>, <LINESTRING (2 2, 4 1)>)", "POINT (1 1)"},
		{"ST_Difference(<MULTILINESTRING ((0 0, 2 2), (2 2, 4 0))>, <LINESTRING (3 4, 0 7)>)", "MULTILINESTRING ((0 0, 2 2), (2 2, 4 0))"},
		{"ST_GeometryType(ST_Difference(" + loop + ", <LINESTRING (0 2, 9 2)>))", "ST_MultiLineString"},
		{"ST_GeometryType(ST_Difference(" + loop + ", <LINESTRING (1 1, 2 2)>))", "ST_LineString"},
		{"ST_GeometryType(ST_Intersection(" + loop + ", <POLYGON ((0 0, 0 9, 9 9, 9 0, 0 0))>))", "ST_MultiLineString"},
		{"ST_GeometryType(ST_Intersection(" + loop + ", <POLYGON ((0 0, 0 4, 4 4, 4 0, 0 0))>))", "ST_LineString"},
		{"ST_GeometryType(ST_Intersection(<LINESTRING (0 0, 3 0, 3 3, 0 0)>, <POLYGON ((0 0, 6 0, 0 6, 0 0))>))", "ST_MultiLineString"},
		{
			"ST_GeometryType(geometry_union(ARRAY[<POINT (2 7)>, <POLYGON ((0 7, 7 5, 8 1, 6 3, 7 1, 0 7))>, " +
				"<POLYGON ((5 0, 7 0, 5 5, 3 8, 1 6, 5 0))>]))", "ST_Polygon",
		},
		{"ST_Difference(<GEOMETRYCOLLECTION (POINT (1 1))>, <POLYGON EMPTY>)", "GEOMETRYCOLLECTION (POINT (1 1))"},
		{"ST_Difference(<MULTIPOINT (6 1, 6 5)>, <GEOMETRYCOLLECTION EMPTY>)", "GEOMETRYCOLLECTION (MULTIPOINT ((6 1), (6 5)))"},
		{
			"geometry_nearest_points(<POLYGON ((0 0, 8 0, 8 8, 4 2, 0 8, 0 0))>, " +
				"<GEOMETRYCOLLECTION (POINT (9 9), LINESTRING (0 6, 3 9), POLYGON ((0 0, 4 0, 4 4, 0 0)))>)[1]",
			"POINT (0 6)",
		},
		{
			"geometry_invalid_reason(<GEOMETRYCOLLECTION (LINESTRING (0 0, 4 4, 4 0, 0 4))>)",
			"[GeometryCollection] Topology exception at or near: (2.0 2.0)",
		},
	} {
		got, err := engine(t.Context(), "SELECT "+wkt.ReplaceAllString(c[0], "ST_GeometryFromText('$1')"))
		require.NoError(t, err)
		assert.Equal(t, [][]any{{c[1]}}, got.Rows, c[0])
	}
}

func TestTheBufferOfATangledLoopHoldsTheBuffersOfItsVertices(t *testing.T) {
	const sql = `SELECT count_if(NOT ST_Contains(ST_Buffer(g, 1), ST_Buffer(p, 0.99))), count(*) FROM (SELECT ST_GeometryFromText(
		'LINESTRING (-73.770512 -34.819921, -71.591858 -34.785756, -73.397456 -34.428416, -74.060367 -34.365298,
		-73.795831 -33.881696, -73.770512 -34.819921)') AS g), UNNEST(ST_Points(g)) AS t(p)`
	got, err := conformance.Local(functions.Registry(), conformance.Options{})(t.Context(), sql)
	require.NoError(t, err)
	assert.Equal(t, [][]any{{json.Number("0"), json.Number("6")}}, got.Rows)
}
