package rhumb_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/rhumb-geo/rhumb"
)

// repeatedly returns a statement that applies step to x in one subquery after another.
func repeatedly(start, step string, times int) string {
	statement := "WITH t0 AS (SELECT " + start + " AS x)"
	for i := range times {
		statement += fmt.Sprintf(", t%d AS (SELECT %s AS x FROM t%d)", i+1, step, i)
	}
	return fmt.Sprintf("%s SELECT x IS NULL FROM t%d", statement, times)
}

func nested(before, middle, after string, depth int) string {
	return strings.Repeat(before, depth) + middle + strings.Repeat(after, depth)
}

func TestARefusalNamesItsLimit(t *testing.T) {
	const (
		world  = "ST_Polygon('POLYGON ((-80 -80, -80 80, 80 70, -80 -80))')"
		extent = `"extent":{"xmin":0,"ymin":0,"xmax":1,"ymax":1}`
	)
	kdbTree := func(depth int) string {
		return `SELECT CAST('{"root":` + nested("{"+extent+`,"left":`, "{}", "}", depth) + "}' AS KdbTree)"
	}
	for _, c := range []struct{ statement, want string }{
		{"SELECT ST_GeometryFromText('" + nested("GEOMETRYCOLLECTION (", "POINT (1 2)", ")", 50_000) + "')", "limit of 100"},
		{"SELECT ST_GeomFromBinary(from_hex('" + strings.Repeat("010700000001000000", 50_000) + "'))", "limit of 100"},
		{`SELECT geometry_from_geojson('{"type":"Point","other":` + nested("[", "", "]", 50_000) + "}')", "limit of 308"},
		{"SELECT " + nested("(", "1", ")", 50_000), "limit of 200"},
		{"SELECT " + strings.Repeat("NOT ", 50_000) + "true", "limit of 1000"},
		{"SELECT 1 IN (" + strings.Repeat("1,", 500_000) + "1)", "limit of 1000000 words"},
		{"SELECT CAST(NULL AS " + nested("array<", "int", " >", 50_000) + ")", "limit of 100 levels"},
		{kdbTree(1001), "more than 1000 levels"},
		{kdbTree(20_000), "max depth"},
		{"SELECT sequence(1, 10001)", "limit of 10000"},
		{"SELECT geometry_to_bing_tiles(" + world + ", 23)", "more than 1000000 tiles"},
		{"SELECT bing_tiles_around(0, 0, 23, 1000)", "more than 1000000 tiles"},
		{"SELECT bing_tile_children(bing_tile(0, 0, 0), 23)", "more than 1000000 tiles"},
		{"SELECT s2_cells(" + world + ", 30)", "more than 1000000 cells"},
		{"SELECT s2_cells(ST_LineFromText('LINESTRING (0 0, 9 9, 0 0)'), 30)", "more than 1000000 cells"},
		{repeatedly("1", "ROW(x, x)", 60), "limit of 100 levels or 10000 fields"},
		{repeatedly("1", "ARRAY[x]", 101), "limit of 100 levels or 10000 fields"},
		{repeatedly("sequence(1, 10000)", "concat(x"+strings.Repeat(", x", 49)+")", 2), "the limit is 16000000"},
		{repeatedly("'abcdefghij'", "concat(x"+strings.Repeat(", x", 499)+")", 3), "the limit is 1073741824"},
	} {
		result, err := rhumb.Query(t.Context(), presto, c.statement, checked(t, nil))
		if err == nil {
			result.Next()
			err = result.Err()
			result.Release()
		}
		assert.ErrorContains(t, err, c.want, "%.80s", c.statement)
	}
}
