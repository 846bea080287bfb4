package cli

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rhumb-geo/rhumb/internal/dev/geomtest"
	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

var parquetWays = []string{"--geoparquet=1.1", "--geoparquet=1.0", "--geoparquet=2.0", "--encoding=native"}

// Arrow files have no statistics, so they give the unpruned answer.
func TestPruningNeverChangesAnAnswer(t *testing.T) {
	workIn(t)
	conditions := []string{
		"ST_Intersects(t.g, $)", "ST_Contains($, t.g)", "ST_Contains(t.g, $)", "ST_Within(t.g, $)", "ST_Touches($, t.g)",
		"ST_Equals(t.g, $)", "ST_Disjoint(t.g, $)", "NOT ST_Intersects(t.g, $)", "ST_Intersects(t.g, $) OR t.id = 1",
		"ST_Intersects(t.g, $) IS NULL", "ST_Distance(t.g, $) <= 1", "0.5 > ST_Distance($, t.g)", "ST_Distance(t.g, $) > 1",
		"ST_Intersects(ST_Envelope(t.g), $)", "ST_Intersects(ST_GeomFromBinary(t.g), $)",
	}
	var skipped int
	rapid.Check(t, func(rt *rapid.T) {
		// Lines and points are always valid, so no predicate fails on a row that pruning would skip.
		kinds := rapid.SampledFrom([][]types.Kind{{types.Point, types.MultiPoint}, {types.LineString}, {types.Point, types.LineString}})
		shape := rapid.Map(geomtest.OfKinds(geomtest.Grid(), kinds.Draw(rt, "kinds")...), func(g types.Geometry) string {
			return string(serde.AppendExactWKT(nil, g))
		})
		table := "id,g\n0,POINT EMPTY\n1,\n"
		for i, text := range rapid.SliceOfN(shape, 1, 12).Draw(rt, "shapes") {
			table += fmt.Sprintf("%d,%q\n", i+2, text)
		}
		require.NoError(rt, os.WriteFile("t.csv", []byte(table), 0o600))
		outputOf(t, "convert", "t.csv", "t.arrow", "--overwrite")
		outputOf(t, "convert", "t.csv", "t.parquet", "--overwrite", "--row-group-rows=2", rapid.SampledFrom(parquetWays).Draw(rt, "way"))
		for range 5 {
			x, y := geomtest.Grid().Draw(rt, "x"), geomtest.Grid().Draw(rt, "y")
			square := fmt.Sprintf("POLYGON ((%[1]g %[2]g, %[3]g %[2]g, %[3]g %[4]g, %[1]g %[4]g, %[1]g %[2]g))", x, y, x+2, y+1)
			other := "ST_GeometryFromText('" + rapid.OneOf(rapid.Just(square), shape).Draw(rt, "other") + "')"
			condition := rapid.SampledFrom(conditions).Draw(rt, "condition")
			sql := "SELECT t.id FROM t WHERE " + strings.ReplaceAll(condition, "$", other)
			if kind := rapid.SampledFrom([]string{"", "INNER", "LEFT", "RIGHT", "FULL"}).Draw(rt, "join"); kind != "" {
				sql = fmt.Sprintf("SELECT t.id, b.n FROM t %s JOIN (VALUES (1, %s), (2, NULL)) b (n, g) ON %s",
					kind, other, strings.ReplaceAll(condition, "$", "b.g"))
			}
			pruned, all := replyTo(t, sql, "-t", "t=t.parquet"), replyTo(t, sql, "-t", "t=t.arrow")
			require.ElementsMatch(rt, all.Rows, pruned.Rows, sql)
			skipped += pruned.Stats["row_groups_skipped"]
		}
	})
	assert.Positive(t, skipped)
}

func TestFiltersAndJoinsSkipFilesRowGroupsAndPages(t *testing.T) {
	const zone = "POLYGON ((10 10, 13 10, 13 13, 10 13, 10 10))"
	workIn(t, "zone.csv", "name,g\nz,\""+zone+"\"\n", "t/_SUCCESS", "")
	outputOf(t, "query", "-o", "grid.arrow", `SELECT ST_Point(x, y) AS g
		FROM UNNEST(sequence(1, 256)) a (x) CROSS JOIN UNNEST(sequence(1, 256)) b (y)`)
	for _, way := range []string{"--geoparquet=1.1", "--geoparquet=2.0", "--encoding=native"} {
		outputOf(t, "convert", "grid.arrow", "t/near.parquet", "--overwrite", "--row-group-rows=32768", way)
		outputOf(t, "query", "-o", "t/far.parquet", way, "SELECT ST_Point(-50, -50) AS g")
		for sql, count := range map[string]float64{
			"FROM 't' WHERE ST_Contains(ST_GeometryFromText('" + zone + "'), g)": 4,
			"FROM 't' WHERE ST_Distance(g, ST_Point(20, 20)) <= 1":               5,
			"FROM 't' p JOIN 'zone.csv' z ON ST_Intersects(z.g, p.g)":            16,
			"FROM 'zone.csv' z LEFT JOIN 't' p ON ST_Contains(z.g, p.g)":         4,
			"FROM 'zone.csv' z, 't' p WHERE ST_Distance(z.g, p.g) <= 1":          32,
		} {
			got := replyTo(t, "SELECT count(*) "+sql)
			assert.Equal(t, [][]any{{count}}, got.Rows, sql)
			assert.Equal(t, 1, got.Stats["files_skipped"], "%s %s", way, sql)
			assert.Equal(t, 2, got.Stats["row_groups_skipped"], "%s %s", way, sql)
			assert.Less(t, got.Stats["rows_read"], 11_000, "%s %s", way, sql)
		}
	}
}

func TestAFilterOnFolderKeysSkipsFiles(t *testing.T) {
	workIn(t, "t/year=2020/part=a/f.csv", "id\n1\n", "t/year=2021/part=a/f.csv", "id\n2\n", "t/year=2021/part=b/f.csv", "id\n4\n",
		"t/year=__HIVE_DEFAULT_PARTITION__/f.csv", "id\n8\n")
	for condition, want := range map[string]struct{ sum, skipped int }{
		"year = 2021":                           {6, 2},
		"year > 2020 AND part = 'b' AND id > 0": {4, 3},
		"year IS NULL OR part = 'b'":            {12, 2},
		"year IN (SELECT 2020)":                 {1, 3},
		"year = 1999":                           {0, 4},
		"year = 2020 OR id = 4":                 {5, 0},
		"id > 1 AND 1 / (year - 2020) = 1":      {6, 0},
	} {
		got := replyTo(t, "SELECT coalesce(sum(id), 0) FROM (VALUES 0) v (n), 't' WHERE "+condition)
		assert.Equal(t, [][]any{{float64(want.sum)}}, got.Rows, condition)
		assert.Equal(t, want.skipped, got.Stats["files_skipped"], condition)
		assert.Equal(t, 4-want.skipped, got.Stats["rows_read"], condition)
	}
}
