package cli

import (
	"encoding/json"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rhumb-geo/rhumb/functions/extra"
	"github.com/rhumb-geo/rhumb/registry"
)

// The British National Grid as a Shapefile's .prj has it: under other names, and with no identifier.
const esriGrid = `PROJCS["British_National_Grid",GEOGCS["GCS_OSGB_1936",DATUM["D_OSGB_1936",SPHEROID["Airy_1830",6377563.396,299.3249646]],` +
	`PRIMEM["Greenwich",0.0],UNIT["Degree",0.0174532925199433]],PROJECTION["Transverse_Mercator"],PARAMETER["False_Easting",400000.0],` +
	`PARAMETER["False_Northing",-100000.0],PARAMETER["Central_Meridian",-2.0],PARAMETER["Scale_Factor",0.9996012717],` +
	`PARAMETER["Latitude_Of_Origin",49.0],UNIT["Meter",1.0]]`

// workWithAdditionsIn is workIn for a test whose commands have rhumb's own functions too.
func workWithAdditionsIn(t *testing.T, files ...string) {
	before, all := prestoFunctions, prestoFunctions().With(extra.Functions()...)
	prestoFunctions = func() *registry.Registry { return all }
	t.Cleanup(func() { prestoFunctions = before })
	workIn(t, files...)
}

// inLondon makes one zone in the British National Grid, and two places of which one is inside it.
func inLondon(t *testing.T) {
	workWithAdditionsIn(t, "zones.csv", "g\n\"SRID=27700;POLYGON ((520000 170000, 540000 170000, 540000 190000, 520000 190000, 520000 170000))\"\n",
		"places.csv", "lon,lat,x,y\n-0.12,51.5,530000,180000\n2.35,48.86,0,0\n")
	outputOf(t, "query", "-o", "places.parquet", "SELECT CAST(lon AS decimal(9,6)) AS lng, CAST(lat AS varchar) AS Latitude FROM 'places.csv'")
}

func csvRowsOf(t *testing.T, sql string) string {
	t.Helper()
	rows, err := json.Marshal(replyTo(t, sql).Rows)
	require.NoError(t, err)
	return string(rows)
}

func TestTheMismatchErrorShowsATransformThatWorks(t *testing.T) {
	inLondon(t)
	for _, point := range []string{"p.geometry", "ST_Point(p.lon, p.lat)"} {
		sql := "SELECT count(*) FROM 'places.csv' p JOIN 'zones.csv' z ON ST_Contains(z.g, " + point + ")"
		advice := regexp.MustCompile(`as in (ST_Transform\(.*\))`).FindStringSubmatch(refusalOf(t, "query", sql))
		require.NotNil(t, advice)
		assert.Equal(t, "ST_Transform("+point+", 27700)", advice[1])
		assert.Equal(t, "[[1]]", csvRowsOf(t, strings.Replace(sql, point, advice[1], 1)))
	}
}

func TestDegreesNeverMeetAProjection(t *testing.T) {
	inLondon(t)
	for _, points := range []string{
		"SELECT ST_Point(lon, lat) FROM 'places.csv'",
		"SELECT ST_Point(lng, CAST(latitude AS double)) FROM 'places.parquet'",
		"SELECT ST_Point(a, b) FROM (SELECT lon a, lat b FROM 'places.csv' UNION ALL SELECT lon, lat FROM 'places.csv' UNION ALL SELECT 1, 2)",
		"SELECT ST_Point(avg(lon), max(lat)) FROM 'places.csv'",
		"SELECT ST_Point(a, b) FROM (SELECT DISTINCT round(lon, 1) a, coalesce(lat + 0.1, 0) b FROM 'places.csv')",
		"SELECT ST_Point(lag(lon) OVER (), if(x > 0, lat)) FROM 'places.csv'",
		"SELECT ST_Point(a, b) FROM (SELECT array_agg(lon) xs, array_agg(lat) ys FROM 'places.csv'), UNNEST(xs, ys) u(a, b)",
		"SELECT ST_Point((SELECT min(lon) FROM 'places.csv'), (SELECT min(lat) FROM 'places.csv'))",
		"SELECT ST_GeometryFromText('POINT (' || CAST(lon AS varchar) || ' ' || CAST(lat AS varchar) || ')') FROM 'places.csv'",
		"SELECT ST_GeomFromBinary(ST_AsBinary(geometry)) FROM 'places.csv'",
		"SELECT ST_Point(ST_X(geometry), ST_Y(geometry)) FROM 'places.csv'",
		"SELECT ST_MakeEnvelope(lon - 1, lat - 1, lon + 1, lat + 1) FROM 'places.csv'",
		"SELECT h3_cell_to_boundary(h3_latlng_to_cell(51, 0, 3))",
		"SELECT bing_tile_polygon(bing_tile('0313'))",
		"SELECT to_geometry(ST_Buffer(to_spherical_geography(ST_Point(0, 51)), 10))",
		"VALUES ST_Point(1, 2), ST_SetSRID(ST_Point(0, 51), 4326)",
		"SELECT ST_GeomFromEWKT('SRID=4326;POINT (0 51)')",
		"SELECT ST_GeomFromText('POINT (0 51)', 4326)",
		"SELECT ST_Transform(g, 4000 + 326) FROM 'zones.csv'",
	} {
		message := refusalOf(t, "query", "SELECT 1 FROM ("+points+") p(g) JOIN 'zones.csv' z ON ST_Intersects(z.g, p.g)")
		assert.Contains(t, message, "different coordinate reference systems", points)
		assert.Contains(t, message, "ST_Transform(p.g, 27700)", points)
	}
	assert.Contains(t, refusalOf(t, "query", "SELECT ST_Point(lon, lat) AS p FROM 'places.csv' UNION ALL SELECT g FROM 'zones.csv'"),
		"ST_Transform(p, 27700)")
}

func TestFunctionsOfDegreesRefuseAProjection(t *testing.T) {
	workWithAdditionsIn(t, "near.csv", "g\nSRID=3857;POINT (1 2)\n", "nad83.csv", "g\nSRID=4269;POINT (1 2)\n")
	for _, call := range []string{
		"to_spherical_geography(g)", "to_spherical_geography(ST_Centroid(g))", "geometry_to_bing_tiles(g, 3)", "s2_cells(g, 3)",
		"geometry_to_dissolved_bing_tiles(g, 3)", "ST_GeoHash(g)", "google_polyline_encode(ARRAY[g])", "ST_AreaSpheroid(g)",
		"h3_latlng_to_cell(g, 3)", "h3_latlng_to_cell(ST_Y(g), ST_X(g), 3)", "bing_tile_at(ST_Y(g), ST_X(g), 3)", "bing_tiles_around(ST_YMin(g), ST_XMin(g), 3)", "great_circle_distance(0, 0, ST_Y(g), ST_X(g))",
	} {
		message := refusalOf(t, "query", "SELECT try("+call+") FROM 'near.csv'")
		assert.Contains(t, message, "EPSG:3857 and OGC:CRS84: reproject it first, as in ST_Transform(g, 4326)", call)
		assert.Equal(t, "[[true]]", csvRowsOf(t, "SELECT "+call+" IS NOT NULL FROM 'nad83.csv'"), call)
	}
}

func TestCoordinatesThatFitAreLeftAlone(t *testing.T) {
	inLondon(t)
	for _, condition := range []string{
		"ST_Contains(z.g, ST_Point(x, y))",
		"ST_Contains(z.g, ST_Point(lon * 0 + x, lat * 0 + y))",
		"ST_Contains(ST_Transform(z.g, 4258), ST_Point(lon, lat))",
		"ST_Contains(z.g, ST_Transform(p.geometry, ST_SRID(z.g)))",
		"ST_Contains(z.g, ST_Transform(p.geometry, '" + esriGrid + "'))",
		"ST_Contains(ST_SetSRID(z.g, 0), ST_SetSRID(ST_Point(x, y), 3857))",
		"ST_Contains(ST_Transform(z.g, 'ESRI:102100'), ST_Transform(p.geometry, 3857))",
		"ST_Contains(ST_Transform(z.g, '+proj=utm +zone=30 +datum=WGS84'), ST_Transform(p.geometry, 'WGS 84 / UTM zone 30N'))",
	} {
		assert.Equal(t, "[[1]]", csvRowsOf(t, "SELECT count(*) FROM 'places.csv' p JOIN 'zones.csv' z ON "+condition), condition)
	}
	shifted := strings.Replace(esriGrid, "400000.0", "400001.0", 1)
	assert.Contains(t, refusalOf(t, "query", "SELECT ST_Distance(g, ST_SetSRID(g, '"+shifted+"')) FROM 'zones.csv'"), "different coordinate")
}

func TestSRIDs(t *testing.T) {
	inLondon(t)
	assert.Equal(t, "[[27700,4326,0,27700,0,null,2154]]", csvRowsOf(t, `SELECT ST_SRID(g), ST_SRID(geometry), ST_SRID(ST_Point(x, y)),
		ST_SRID(ST_SetSRID(g, '`+esriGrid+`')), ST_SRID(ST_Transform(g, '+proj=moll')), ST_SRID(if(x < 0, g)), ST_SRID(ST_GeomFromText(g, 2154))
		FROM 'zones.csv', 'places.csv' LIMIT 1`))
	outputOf(t, "query", "-o", "moved.parquet", "SELECT ST_Transform(geometry, 27700) AS g FROM 'places.csv'")
	stored, err := os.ReadFile("moved.parquet")
	require.NoError(t, err)
	assert.Contains(t, string(stored), `"type":"ProjectedCRS","name":"OSGB36 / British National Grid"`)
}

func TestTheFormOfPROJ4NamesACRS(t *testing.T) {
	workWithAdditionsIn(t)
	assert.Equal(t, "[[27700]]", csvRowsOf(t, "SELECT ST_SRID(ST_Transform(ST_Point(0, 51), '+init=epsg:4326', '+init=EPSG:27700 +no_defs'))"))
}

func TestSetSRIDChangesNoOrdinate(t *testing.T) {
	workWithAdditionsIn(t, "z.csv", "g\nPOINT ZM (0.1 2 3 4)\n\"LINESTRING M (1 2 3, 4 5 6)\"\n")
	assert.Equal(t, "g\nPOINT ZM (0.1 2 3 4)\n\"LINESTRING M (1 2 3, 4 5 6)\"\n",
		outputOf(t, "query", "-f", "csv", "SELECT ST_SetSRID(g, 4326) AS g FROM 'z.csv'"))
}

func TestTransformFailsByRow(t *testing.T) {
	workWithAdditionsIn(t)
	const rows = " FROM (VALUES (3, 0, 'EPSG:32631'), (3, 95, 'EPSG:32631'), (9, 0, '32632'), (3, 0, 'nowhere'), (3, 0, NULL)) t(x, y, zone)"
	assert.Equal(t, "[[500000],[null],[500000],[null],[null]]", csvRowsOf(t, "SELECT round(ST_X(try(ST_Transform(ST_Point(x, y), 4326, zone))))"+rows))
	for call, want := range map[string]string{
		"ST_Transform(ST_Point(x, y), 4326, 32631)":            "(3 95) cannot be taken from EPSG:4326 to EPSG:32631: invalid coordinate",
		"try(ST_Transform(ST_Point(x, y), 3857))":              "the geometry's CRS is unknown",
		"try(ST_Transform(ST_Point(x, y), 4326, 999999))":      `"EPSG:999999" is not a CRS that PROJ knows`,
		"ST_Transform(ST_Point(x, y), 4326, 'Amersf')":         "the nearest name is",
		"ST_Transform(ST_Point(x, y), 4326, 4978)":             "not a CRS of two-dimensional positions",
		"ST_Transform(ST_Point(x, y), 4326, 'IAU_2015:49900')": "PROJ finds no way",
		"ST_SetSRID(ST_Point(x, y), zone)":                     "must be a constant",
	} {
		assert.Contains(t, refusalOf(t, "query", "SELECT "+call+rows), want)
	}
}
