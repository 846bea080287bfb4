package join_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rhumb-geo/rhumb/join"
	"github.com/rhumb-geo/rhumb/types"
)

func describe(filters []types.BoxFilter) (text string) {
	for _, f := range filters {
		if f.Box.IsEmpty() {
			text += fmt.Sprintf("%d nothing;", f.Field)
		} else {
			text += fmt.Sprintf("%d %.3f;", f.Field, f.Box)
		}
	}
	return text
}

func TestBoxFiltersOfAFilter(t *testing.T) {
	const line, empty = "ST_GeometryFromText('LINESTRING (1 2, 3 4)')", "ST_GeometryFromText('POINT EMPTY')"
	for filter, want := range map[string]string{
		"ST_Within(a_g, " + line + ") AND a_k > 1":                           "1 {1.000 2.000 3.000 4.000};",
		"3 > ST_Distance(" + line + ", b_g)":                                 "6 {-2.000 -1.000 6.000 7.000};",
		"ST_Equals(a_g, ST_Point(1, 2))":                                     "1 {1.000 2.000 1.000 2.000};",
		"ST_Intersects(a_g, " + empty + ")":                                  "1 nothing;",
		"ST_Distance(a_g, " + line + ") < NULL":                              "1 nothing;",
		"ST_Equals(a_g, " + empty + ")":                                      "",
		"ST_Distance(a_g, " + line + ") < infinity()":                        "",
		"ST_Distance(a_g, " + line + ") < a_r":                               "",
		"ST_Distance(a_g, " + line + ") > 1":                                 "",
		"ST_Intersects(a_g, " + line + ") = false":                           "",
		"ST_Disjoint(a_g, " + line + ")":                                     "",
		"NOT ST_Intersects(a_g, " + line + ")":                               "",
		"ST_Intersects(a_g, " + line + ") OR a_k = 1":                        "",
		"ST_Intersects(ST_Buffer(a_g, 1), " + line + ")":                     "",
		"ST_Intersects(a_g, b_g)":                                            "",
		"ST_Intersects(a_g, ST_GeometryFromText('nonsense'))":                "",
		"ST_Distance(a_s, to_spherical_geography(ST_Point(179, 0))) < 500e3": "",
	} {
		require.Equal(t, want, describe(join.BoxFilters(t.Context(), bind(t, filter))), filter)
	}
}

func TestBoxFiltersOfABuildSide(t *testing.T) {
	rows := []row{point(1, 2), point(3, 4), {shape: types.Empty(types.Polygon)}, {shape: point(9, 9).shape, null: 1}}
	for _, c := range []struct {
		kind            join.Kind
		condition, want string
	}{
		{join.Inner, "ST_Intersects(a_g, b_g)", "1 {1.000 2.000 3.000 4.000};"},
		{join.Semi, "ST_Intersects(a_g, b_g) AND b_id = 1", "1 {3.000 4.000 3.000 4.000};"},
		{join.RightOuter, "ST_Distance(a_g, b_g) <= b_id + 3 AND a_k = b_k", "1 {-2.000 -1.000 7.000 8.000};"},
		{join.Inner, "ST_Intersects(a_g, b_g) AND b_id > 7", "1 nothing;"},
		{join.LeftOuter, "ST_Intersects(a_g, b_g)", ""},
		{join.FullOuter, "ST_Intersects(a_g, b_g)", ""},
		{join.Anti, "ST_Intersects(a_g, b_g)", ""},
		{join.Inner, "ST_Equals(a_g, b_g)", ""},
		{join.Inner, "ST_Distance(a_g, b_g) <= a_r", ""},
		{join.Inner, "ST_Distance(a_s, b_s) <= 1", ""},
		{join.Inner, "ST_Intersects(ST_Centroid(a_g), b_g)", ""},
		{join.Inner, "ST_KNN(a_g, b_g, 1)", ""},
	} {
		j := planOf(t, specOf(t, c.kind, c.condition)).Start()
		require.NoError(t, build(t.Context(), j, batchOf(rows)))
		require.Equal(t, c.want, describe(j.BoxFilters()), "%s join on %s", c.kind, c.condition)
		require.NoError(t, j.Close())
	}
}
