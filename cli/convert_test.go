package cli

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestATableSurvivesEveryFormat(t *testing.T) {
	const table = `id,name,share,geometry
1,NA,0.1,POINT (0.30000000000000004 -2)
2,007,,"POLYGON ((0 0, 4 0, 0 3, 0 0))"
3,"a ""b"", c",1.0E20,"MULTIPOLYGON (((0 0, 4 0, 0 3, 0 0)))"
4,é,-2.5,GEOMETRYCOLLECTION (GEOMETRYCOLLECTION (POINT (1 2)))
5,,3.0,LINESTRING EMPTY
6,"",4.0,
`
	workIn(t, "in.csv", table)
	for _, way := range []string{
		"t.parquet", "t.parquet --geoparquet=1.0", "t.parquet --geoparquet=2.0", "t.parquet --encoding=native",
		"t.arrow", "t.arrows --encoding=native", "t.tsv", "t.geojson", "t.geojsonl",
	} {
		args := strings.Fields(way)
		outputOf(t, append([]string{"convert", "--no-sort", "--overwrite", "in.csv"}, args...)...)
		outputOf(t, "convert", args[0], "out.csv", "--overwrite")
		assert.Equal(t, table, contentOf(t, "out.csv"), way)
	}
}

func TestConvertSortsUnlessToldNotTo(t *testing.T) {
	workIn(t, "in.csv", "id,lon,lat\n1,0,0\n2,90,0\n3,1,1\n4,89,1\n")
	outputOf(t, "convert", "in.csv", "sorted.parquet")
	outputOf(t, "convert", "in.csv", "kept.parquet", "--no-sort")
	assert.Equal(t, "id\n1\n3\n4\n2\n", outputOf(t, "query", "-f", "csv", "SELECT id FROM 'sorted.parquet'"))
	assert.Equal(t, "id\n1\n2\n3\n4\n", outputOf(t, "query", "-f", "csv", "SELECT id FROM 'kept.parquet'"))

	// A second conversion, even onto its input, replaces the covering.
	outputOf(t, "convert", "sorted.parquet", "sorted.parquet", "--overwrite")
	assert.Equal(t, [][]any{{1.0, 0.0, 0.0, "POINT (0 0)", []any{0.0, 0.0, 0.0, 0.0}, 0.0}},
		replyTo(t, "SELECT *, bbox.xmin FROM 'sorted.parquet' LIMIT 1").Rows)
}

func TestInfo(t *testing.T) {
	workIn(t)
	const countries = "examples/countries_small.geojson"
	outputOf(t, "convert", countries, "wkb.parquet")
	outputOf(t, "convert", countries, "native.parquet", "--encoding=native")
	outputOf(t, "convert", countries, "native.arrow", "--encoding=native")
	for path, facts := range map[string][]string{
		countries:        {"format GeoJSON", "rows 177"},
		"wkb.parquet":    {"format GeoParquet 1.1.0", "encoding WKB", "pruning row groups and pages, by the covering bbox"},
		"native.parquet": {"encoding multipolygon, with the true kinds in geometry_kind", "by the statistics of x and y"},
		"native.arrow":   {"format Arrow IPC file", "rows 177", "encoding geoarrow.geometry"},
		"*.parquet":      {"GeoParquet 1.1.0 in 2 files", "rows 354"},
	} {
		text := strings.Join(strings.Fields(outputOf(t, "info", path)), " ")
		for _, fact := range append(facts, "name varchar", "kinds Polygon, MultiPolygon", "CRS OGC:CRS84", "extent x -180 to 180, y -90 to 83.6451") {
			assert.Contains(t, text, fact, path)
		}
	}
}
