package crs

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/rhumb-geo/rhumb/types"
)

const (
	esriWKT = `GEOGCS["GCS_WGS_1984",DATUM["D_WGS_1984",SPHEROID["WGS_1984",6378137.0,298.257223563]],` +
		`PRIMEM["Greenwich",0.0],UNIT["Degree",0.0174532925199433]]`
	gdalWKT = `GEOGCS["WGS 84",DATUM["WGS_1984",SPHEROID["WGS 84",6378137,298.257223563,AUTHORITY["EPSG","7030"]],TOWGS84[0,0,0,0,0,0,0]],` +
		`PRIMEM["Greenwich",0],UNIT["degree",0.01745329251994328,AUTHORITY["EPSG","9122"]],AXIS["Latitude",NORTH],AXIS["Longitude",EAST]]`
	wkt2 = `GEOGCRS["unknown", ENSEMBLE["World Geodetic System 1984 ensemble", MEMBER["World Geodetic System 1984 (G730)"],
		ELLIPSOID["WGS 84",6378137,298.257223563,LENGTHUNIT["metre",1]], ENSEMBLEACCURACY[2.0]], PRIMEM["Greenwich",0], CS[ellipsoidal,2],
		AXIS["longitude",east,ORDER[1],ANGLEUNIT["degree",0.0174532925199433]], AXIS["latitude",north,ANGLEUNIT["degree",0.0174532925199433]]]`
	projJSONText = `{"type":"GeographicCRS","name":"unknown","datum":{"name":"World Geodetic System 1984",
		"ellipsoid":{"semi_major_axis":6378137,"inverse_flattening":298.257223563},"prime_meridian":{"name":"Greenwich","longitude":0}},
		"coordinate_system":{"axis":[{"direction":"north","unit":"degree"},
		{"direction":"east","unit":{"name":"Degree","conversion_factor":0.0174532925199433}}]}}`
)

func TestWGS84IsKnownWithoutAnIdentifier(t *testing.T) {
	for _, crs := range []string{
		esriWKT, gdalWKT, wkt2, projJSONText, strings.Replace(projJSONText, `"datum"`, `"datum_ensemble"`, 1),
		`{"type":"BoundCRS","source_crs":` + projJSONText + `}`,
		"+proj=longlat +datum=WGS84 +no_defs +type=crs", "http://www.opengis.net/def/crs/OGC/1.3/CRS84",
	} {
		assert.True(t, Same(crs, "EPSG:4326"), crs)
		assert.Equal(t, types.CRS84, Name(crs))
	}
}

func TestNothingElseIsTakenForWGS84(t *testing.T) {
	others := []string{
		`PROJCS["UTM 33N",` + esriWKT + `,PROJECTION["Transverse_Mercator"],UNIT["Meter",1.0]]`,
		`{"type":"ProjectedCRS","base_crs":` + projJSONText + `}`,
		`{"type":"BoundCRS","source_crs":{"type":"GeographicCRS"},"target_crs":` + projJSONText + `}`,
		strings.Replace(wkt2, "ENSEMBLE[", `BASEGEOGCRS["WGS 84",ENSEMBLE[`, 1),
		"+proj=longlat +ellps=WGS84", "+proj=longlat +datum=WGS84 +pm=paris", "+proj=merc +datum=WGS84",
	}
	for _, change := range []*strings.Replacer{
		strings.NewReplacer("WGS_1984", "North_American_1983", "World Geodetic System 1984", "Unknown based on WGS 84 ellipsoid"),
		strings.NewReplacer("WGS_1984", "WGS_1972", "System 1984", "System 1984 (G1762)"),
		strings.NewReplacer("298.257223563", "298.257222101"),
		strings.NewReplacer("6378137", "6378135"),
		strings.NewReplacer(`"Greenwich",0`, `"Paris",2`, `"longitude":0`, `"longitude":2.3`),
		strings.NewReplacer("0.01745", "0.01570"),
	} {
		for _, crs := range []string{esriWKT, gdalWKT, wkt2, projJSONText} {
			others = append(others, change.Replace(crs))
		}
	}
	for _, crs := range append(others, strings.Replace(wkt2, ",east,", ",west,", 1)) {
		assert.False(t, Same(crs, types.CRS84), crs)
	}
}
