package columnfile

import (
	"cmp"
	"encoding/csv"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rhumb-geo/rhumb/internal/dev/geomtest"
	"github.com/rhumb-geo/rhumb/internal/rows/crs"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

// These tests read the test files of the GeoParquet, GeoArrow and Parquet projects.

func publicFiles(t *testing.T, pattern string, count int) []string {
	paths, err := filepath.Glob(filepath.Join(geomtest.DataPath(t, "public"), pattern))
	require.NoError(t, err)
	require.Len(t, paths, count, pattern)
	return paths
}

// exact respells WKT as rowsOf gives it, which also drops Z and M.
func exact(t *testing.T, texts []string) []string {
	for i, text := range texts {
		texts[i] = cmp.Or(text, "NULL")
		if texts[i] != "NULL" {
			texts[i] = string(serde.AppendExactWKT(nil, parse(t, text)[0]))
		}
	}
	return texts
}

func lastCSVColumn(t *testing.T, path string) []string {
	file, err := os.Open(path)
	require.NoError(t, err)
	defer file.Close()
	records, err := csv.NewReader(file).ReadAll()
	require.NoError(t, err)
	return columnOf(records[1:], len(records[0])-1)
}

func TestGeoParquetFilesEqualTheirWKT(t *testing.T) {
	for _, path := range publicFiles(t, "geoparquet/*/data-*.parquet", 18) {
		answers := regexp.MustCompile(`encoding_\w+\.parquet$`).ReplaceAllString(path, "wkt.csv")
		assert.Equal(t, exact(t, lastCSVColumn(t, answers)), load(t, path).values("geometry"), path)
	}
	countries := exact(t, lastCSVColumn(t, publicFiles(t, "geoparquet/v2.0-dev/example.csv", 1)[0]))
	for _, path := range publicFiles(t, "geoparquet/*/example.parquet", 3) {
		read := load(t, path)
		assert.Equal(t, "Fiji", read.values("name")[0], path)
		assert.True(t, crs.Same(types.CRS84, read.field("geometry").CRS), path)
		assert.Equal(t, countries, read.values("geometry"), path)
	}
}

func TestGeoArrowVariantsHoldTheSameShapes(t *testing.T) {
	// The native variants store polygons as multipolygons.
	promoted := func(texts []string) []string {
		for i, text := range texts {
			if rings, ok := strings.CutPrefix(text, "POLYGON "); ok {
				texts[i] = "MULTIPOLYGON (" + rings + ")"
			}
		}
		return texts
	}
	for name, rows := range map[string]int{"cities": 243, "countries": 177, "countries-geography": 177, "countries-bounds": 177} {
		stem := filepath.Join(geomtest.DataPath(t, "public/geoarrow-data/natural-earth"), "natural-earth_"+name)
		want := promoted(load(t, stem+"_geo.parquet").values("geometry"))
		require.Len(t, want, rows)
		for _, variant := range []string{".arrows", "_interleaved.arrows", "_wkb.arrows", ".parquet", "_native.parquet"} {
			read := load(t, stem+variant)
			assert.True(t, slices.Equal(want, promoted(read.values("geometry"))), stem+variant)
			assert.Equal(t, name == "countries-geography", read.field("geometry").Type == types.SphericalGeographyType, stem+variant)
		}
	}
}

func TestBoxesThatWrapAreReadAsTwoPolygons(t *testing.T) {
	boxes := load(t, publicFiles(t, "geoarrow-data/natural-earth/*_box.arrows", 1)[0]).values("geometry")
	assert.Len(t, boxes, 177)
	assert.Len(t, slices.DeleteFunc(boxes, func(text string) bool { return strings.HasPrefix(text, "POLYGON") }), 2)
}

func TestEverySpellingOfACRSIsRecognised(t *testing.T) {
	for pattern, want := range map[string]struct {
		files int
		crs   string
	}{
		"geoarrow-data/example-crs/*-crs84*":          {8, "OGC:CRS84"},
		"geoarrow-data/example-crs/*-4326*":           {3, "OGC:CRS84"},
		"geoarrow-data/example-crs/*-utm*":            {3, "EPSG:32618"},
		"parquet-testing/crs-default.parquet":         {1, "OGC:CRS84"},
		"parquet-testing/crs-geography.parquet":       {1, "OGC:CRS84"},
		"parquet-testing/crs-projjson.parquet":        {1, "EPSG:5070"},
		"parquet-testing/crs-srid.parquet":            {1, "EPSG:5070"},
		"parquet-testing/crs-arbitrary-value.parquet": {1, "EPSG:5070"},
	} {
		for _, path := range publicFiles(t, pattern, want.files) {
			read := load(t, path)
			field := read.fields[slices.IndexFunc(read.fields, types.Field.IsSpatial)]
			assert.True(t, crs.Same(want.crs, field.CRS), "%s has %s", path, crs.Name(field.CRS))
			assert.Len(t, read.rows, 1)
			if read.index("wkt") >= 0 {
				assert.Equal(t, exact(t, read.values("wkt")), read.values(field.Name), path)
			}
		}
	}
	custom := publicFiles(t, "geoarrow-data/example-crs/*-custom*", 3)
	for _, path := range custom {
		declared := load(t, path).field("geometry").CRS
		assert.True(t, crs.Same(load(t, custom[0]).field("geometry").CRS, declared), path)
		assert.False(t, crs.Same(types.CRS84, declared), path)
	}
}

func TestParquetGeometryOfEveryDimensionIsReadWhole(t *testing.T) {
	read := load(t, publicFiles(t, "parquet-testing/geospatial.parquet", 1)[0])
	assert.Len(t, read.rows, 196)
	assert.Equal(t, exact(t, read.values("wkt")), read.values("geometry"))
	assert.Empty(t, read.warnings)

	assert.Equal(t, []string{
		"POINT ZM (10 20 30 40)", "POINT ZM (50 60 70 80)", "LINESTRING ZM (90 100 110 120, NaN NaN NaN NaN, 130 140 150 160)",
	},
		load(t, publicFiles(t, "parquet-testing/geospatial-with-nan.parquet", 1)[0]).values("geometry"))
}

func TestParquetGeographyIsNeverPruned(t *testing.T) {
	for name, rows := range map[string]int{"points": 500, "lines": 499, "polygons": 500} {
		source, err := Open(publicFiles(t, "parquet-testing/geography-"+name+".parquet", 1)[0], nil)
		require.NoError(t, err)
		field := slices.IndexFunc(source.Fields(), types.Field.IsSpatial)
		assert.Same(t, types.SphericalGeographyType, source.Fields()[field].Type)
		read, err := scanRows(source, table.Request{BoxFilters: []types.BoxFilter{{Field: field, Box: types.Box{XMin: 179, XMax: 180, YMax: 1}}}})
		require.NoError(t, err)
		assert.Len(t, read, rows)
	}
}
