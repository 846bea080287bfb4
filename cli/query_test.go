package cli

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFormats(t *testing.T) {
	const feature = `{"type":"Feature","properties":{"name":"=1+1","n":-5},"geometry":{"type":"Point","coordinates":[1,2]}}`
	for flags, want := range map[string]string{
		"-f csv":       "name,n,g\n'=1+1,-5,POINT (1 2)\n",
		"-f csv --raw": "name,n,g\n=1+1,-5,POINT (1 2)\n",
		"-f tsv":       "name\tn\tg\n'=1+1\t-5\tPOINT (1 2)\n",
		"-f json":      `{"types":["varchar","integer","Geometry"],"rows":[["=1+1",-5,"POINT (1 2)"]]}` + "\n",
		"-f geojsonl":  feature + "\n",
	} {
		assert.Equal(t, want, outputOf(t, append(strings.Fields("query "+flags), "SELECT '=1+1' AS name, -5 AS n, ST_Point(1, 2) AS g")...))
	}
}

func TestBatchAnswersEachLineAndGoesOnAfterErrors(t *testing.T) {
	end := invoke(t, `{"sql": "SELECT 1", "id": 7}`+"\n\nSELECT 2\n"+`{"sql": "SELEC"}`+"\r\n"+`{"sql": "SELECT 'a'"}`, "query", "--batch")
	lines := strings.Split(end.out, "\n")
	require.Len(t, lines, 5)
	assert.Zero(t, end.status)
	assert.JSONEq(t, `{"types":["integer"],"rows":[[1]]}`, lines[0])
	assert.Contains(t, lines[1], "line 3 is not like")
	assert.Contains(t, lines[2], `{"error":{"code":"SYNTAX_ERROR"`)
	assert.JSONEq(t, `{"types":["varchar"],"rows":[["a"]]}`, lines[3])
}

func TestAFolderOrGlobIsOneTableWithItsKeysAsColumns(t *testing.T) {
	workIn(t, "t/year=2020/country=NA/a.csv", "id,size\n1,2\n", "t/year=2021/country=a%2Fb/b.csv", "SIZE;ID\n2,5;2\n",
		"t/year=__HIVE_DEFAULT_PARTITION__/country=007/c.csv", "id\n3\n", "t/_SUCCESS", "", "t/_temporary/d.csv", "id\n9\n")
	const want = "id,size,year,country\n1,2.0,2020,NA\n2,2.5,2021,a/b\n3,,,007\n"
	assert.Equal(t, want, outputOf(t, "query", "-f", "csv", "SELECT * FROM 't'"))
	assert.Equal(t, want, outputOf(t, "query", "-f", "csv", "-t", "Named=t/**/*.csv", "SELECT * FROM named"))
	assert.Contains(t, invoke(t, "", "info", "t").errOut, `column "size" is NULL for the files that lack it`)

	require.NoError(t, os.WriteFile("t/z.csv", []byte("id\ntrue\n"), 0o600))
	assert.Regexp(t, `column "id" is bigint in t/.*a.csv but boolean in t/z.csv`, refusalOf(t, "query", "SELECT * FROM 't'"))
}

func TestAColumnThatIsTextInOneCSVFileIsTextInAll(t *testing.T) {
	workIn(t, "t/a.csv", "zip,lon,lat\n1.50,1,2\n", "t/b.csv", "ZIP,lon,lat\n007,3,4\n", "t/c.csv", "zip,lon,lat\n12,5,6\n")
	assert.Equal(t, ending{
		out:    "zip,geometry\n1.50,POINT (1 2)\n007,POINT (3 4)\n12,POINT (5 6)\n",
		errOut: "rhumb: warning: column \"zip\" is read as text, because it is so in t/b.csv\n",
	}, invoke(t, "", "query", "-f", "csv", "SELECT zip, geometry FROM 't'"))

	// Or the points of a whole file would be NULL.
	require.NoError(t, os.WriteFile("t/d.csv", []byte("zip,lon,lat\n1,NA,8\n"), 0o600))
	assert.Contains(t, refusalOf(t, "query", "SELECT * FROM 't'"), `column "lon" is bigint in t/a.csv but varchar in t/d.csv`)
}

func TestColumnsWhoseCRSsDifferCannotBeCombined(t *testing.T) {
	workIn(t, "t/metres.csv", "g\nSRID=3857;POINT (1 2)\nSRID=3857;POINT (3 4)\n", "t/degrees.csv", "g,n\nSRID=4326;POINT (1 2),1\n",
		"unknown.csv", "g\nPOINT (1 2)\n", "lonlat.csv", "lon,lat\n1,2\n")
	outputOf(t, "query", "-o", "metres.parquet", "SELECT ST_Buffer(g, 1) AS g FROM 't/metres.csv'")
	for _, sql := range []string{
		"SELECT 1 FROM 't/metres.csv' a JOIN 't/degrees.csv' b ON ST_Intersects(a.g, b.g)",
		"SELECT ST_Distance(ST_Centroid(a.g), b.g) FROM 'metres.parquet' a, 't/degrees.csv' b",
		"SELECT * FROM 't'",
	} {
		message := refusalOf(t, "query", sql)
		assert.Contains(t, message, "EPSG:3857")
		assert.Contains(t, message, "EPSG:4326")
	}
	for _, sql := range []string{
		"SELECT count(*) FROM 'metres.parquet' a JOIN 'unknown.csv' b ON ST_Intersects(a.g, b.g)",
		"SELECT count(*) FROM 't/degrees.csv' a JOIN 'lonlat.csv' b ON ST_Intersects(a.g, b.geometry)",
	} {
		assert.Equal(t, [][]any{{1.0}}, replyTo(t, sql).Rows)
	}
}

func TestZAndMPassThroughButNotThroughFunctions(t *testing.T) {
	workIn(t, "z.csv", "id,g\n"+strings.Repeat("1,POINT ZM (1 2 3 4)\n", 20_000))
	const sql = "SELECT arbitrary(g) AS g, arbitrary(ST_AsText(g)) AS text, arbitrary(ST_GeometryN(g, 1)) AS part FROM 'z.csv'"
	assert.Equal(t, ending{0, "g,text,part\nPOINT ZM (1 2 3 4),POINT (1 2),POINT (1 2)\n", ""}, invoke(t, "", "query", "-f", "csv", "--threads=3", sql))
	assert.Contains(t, invoke(t, "", "info", "z.csv").out, "Point ZM")
	end := invoke(t, "", "query", "-f", "geojson", "SELECT g FROM 'z.csv' LIMIT 2")
	assert.Contains(t, end.out, "[1,2,3]")
	assert.Equal(t, "rhumb: warning: M is dropped, since GeoJSON has no place for it\n", end.errOut)
}

func TestPrestosConversionsOfAGeometryColumnAreThatColumn(t *testing.T) {
	workWithAdditionsIn(t)
	const hex = "0101000000000000000000F03F0000000000000040"
	workIn(t, "t.csv", "wkt,hex,ewkt\nPOINT (1 2),"+hex+",SRID=4326;POINT (1 2)\n")
	for _, call := range []string{
		"ST_GeometryFromText(wkt)", "st_geomfrombinary(FROM_HEX(hex))", "ST_GeomFromEWKT(ewkt)",
		"ST_GeometryFromText(ST_AsText(wkt))", "ST_GeomFromBinary(from_hex('" + hex + "'))",
	} {
		assert.Equal(t, [][]any{{"POINT (1 2)"}}, replyTo(t, "SELECT "+call+" FROM 't.csv'").Rows, call)
	}
	assert.Contains(t, refusalOf(t, "query", "SELECT ST_GeomFromBinary(from_hex(1))"), "1:26: from_hex cannot be applied")
}

func TestAStatementMayBeginWithAComment(t *testing.T) {
	assert.Equal(t, "n\n1\n", outputOf(t, "query", "-- Counts to one.\nSELECT 1 AS n", "-f", "csv"))
	assert.Equal(t, "n\n1\n", outputOf(t, "query", "-f", "csv", "--", "--one\nSELECT 1 AS n"))
}

func TestParquetWithoutAnExtensionIsReadAsPrestoWritesIt(t *testing.T) {
	workIn(t, "t/day=1/README", "notes")
	const path = "t/day=1/20240101_000000_00001_abcde"
	outputOf(t, "query", "-o", "a.parquet", "SELECT 7 AS id")
	require.NoError(t, os.Rename("a.parquet", path))
	for _, name := range []string{"t", "t/*/*", path} {
		assert.Equal(t, [][]any{{7.0}}, replyTo(t, "SELECT id FROM '"+name+"'").Rows, name)
	}
	assert.Contains(t, outputOf(t, "info", "t"), "Parquet")
	assert.Contains(t, invoke(t, "", "info", "t").errOut, "README is left out")
}

func TestCoordinatesShowThatACommaIsADecimalMark(t *testing.T) {
	workIn(t, "sheet.csv", "Lat,Lon,size\n\"48,5\",\"-2,25\",\"1,5\"\n", "three.csv", "lat;lon;size\n48,500;-2,250;1,500\n",
		"lists.csv", "long,size\n\"1,234\",\"1,5\"\n")
	for _, name := range []string{"sheet.csv", "three.csv"} {
		assert.Equal(t, [][]any{{1.5, "POINT (-2.25 48.5)"}}, replyTo(t, "SELECT size, geometry FROM '"+name+"'").Rows, name)
	}
	assert.Equal(t, [][]any{{"1,234", "1,5"}}, replyTo(t, "SELECT * FROM 'lists.csv'").Rows)
}
