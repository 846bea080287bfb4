package cli

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAFileOfUnknownCRSTakesNoneFromItsFolder(t *testing.T) {
	workIn(t, "t/a.csv", "g\nSRID=3857;POINT (1 2)\n", "t/empty.csv", "g\n")
	assert.Equal(t, "g\n\"SRID=3857;POINT (1 2)\"\n", outputOf(t, "query", "-f", "csv", "SELECT * FROM 't'"))
	outputOf(t, "query", "-o", "t/b.parquet", "--geoparquet=1.0", "SELECT ST_GeometryFromText('POINT (1 2)') AS g")
	assert.Contains(t, refusalOf(t, "query", "SELECT count(*) FROM 't'"), "EPSG:3857 in t/a.csv but an unknown one in t/b.parquet")
}

func TestGeoJSONIsNotTakenForDegreesAgainstItsWord(t *testing.T) {
	feature := func(inFeature, inGeometry string) string {
		return `{"type":"Feature",` + inFeature + `"geometry":{"type":"Point",` + inGeometry + `"coordinates":[1,2]}}` + "\n"
	}
	const mercator = `"crs":{"type":"name","properties":{"name":"EPSG:3857"}},`
	workIn(t, "feature.geojsonl", feature(mercator, ""), "postgis.geojsonl", feature("", mercator)+`{"type":"Feature","geometry":null}`,
		"presto.geojsonl", feature("", `"crs":{"type":"name","properties":{"name":"EPSG:0"}},`), "mixed.geojsonl", feature("", "")+feature("", mercator))
	outputOf(t, "query", "-o", "metres.geojsonl", "SELECT ST_GeometryFromText('POINT (500000 4000000)')")
	for name, crs := range map[string]string{"feature": "EPSG:3857", "postgis": "EPSG:3857", "presto": "OGC:CRS84", "metres": "unknown"} {
		assert.Regexp(t, "CRS +"+crs, outputOf(t, "info", name+".geojsonl"), name)
	}
	assert.Contains(t, refusalOf(t, "info", "mixed.geojsonl"), "line 2, column 1: this feature's CRS is EPSG:3857, and an earlier one's is OGC:CRS84")
}

func TestEveryWayToNameACRSInGeoJSON(t *testing.T) {
	for _, member := range []string{
		`{"type":"EPSG","properties":{"code":27700}}`, `{"type":"EPSG","properties":{"code":"27700"}}`,
		`{"type":"OGC","properties":{"urn":"urn:ogc:def:crs:EPSG::27700"}}`,
	} {
		workIn(t, "a.geojson", `{"type":"FeatureCollection","crs":`+member+`,"features":[]}`)
		assert.Regexp(t, "CRS +EPSG:27700", outputOf(t, "info", "a.geojson"), member)
	}
}

func TestDegreesWithHeightsAreGeoJSONsOwnCRS(t *testing.T) {
	workIn(t, "a.csv", "g\nSRID=4979;POINT Z (1 2 3)\n")
	for _, name := range []string{"a.geojson", "a.geojsonl"} {
		assert.Equal(t, ending{}, invoke(t, "", "convert", "a.csv", name))
		assert.Contains(t, contentOf(t, name), "[1,2,3]")
	}
	assert.Regexp(t, "CRS +EPSG:4979", outputOf(t, "info", "a.geojson"))
}

func TestLongitudeAndLatitudeAreFoundWithinNames(t *testing.T) {
	workIn(t, "zones.csv", "g\nSRID=2263;POINT (1 2)\n", "trips.csv", "pickup_longitude,pickup_latitude,Lon DD,Lat DD,long_side,lat_side2\n1,2,1,2,1,2\n")
	join := func(ordinates string) string {
		return "SELECT count(*) FROM 'zones.csv' JOIN 'trips.csv' ON ST_Intersects(g, ST_Point(" + ordinates + "))"
	}
	for _, ordinates := range []string{"pickup_longitude, pickup_latitude", `"Lon DD", "Lat DD"`} {
		assert.Contains(t, refusalOf(t, "query", join(ordinates)), "EPSG:2263 and OGC:CRS84")
	}
	assert.Equal(t, [][]any{{1.0}}, replyTo(t, join("long_side, lat_side2")).Rows)
}
