package functions_test

import (
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rhumb-geo/rhumb/conformance"
	"github.com/rhumb-geo/rhumb/functions"
)

// These are Presto 0.284's answers where GEOS has another, and no recorded case says so.
func TestPrestosChoices(t *testing.T) {
	wkt, engine := regexp.MustCompile(`<(.*?)>`), conformance.Local(functions.Registry(), conformance.Options{})
	for _, c := range [][2]string{
		{"ST_Intersection(ST_Envelope(<POINT (3 2)>), <POLYGON ((0 0, 6 0, 0 6, 0 0))>)", "MULTIPOLYGON EMPTY"},
		{"ST_Intersection(<POLYGON ((0 0, 0 3, 3 0, 0 0))>, ST_Envelope(<LINESTRING (1 1, 5 1)>))", "MULTIPOLYGON EMPTY"},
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
