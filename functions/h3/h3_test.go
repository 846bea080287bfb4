package h3_test

import (
	"context"
	"encoding/json"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rhumb-geo/rhumb/conformance"
	"github.com/rhumb-geo/rhumb/functions"
	"github.com/rhumb-geo/rhumb/functions/h3"
	"github.com/rhumb-geo/rhumb/internal/dev/geostest"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

func TestMain(m *testing.M) { geostest.Main(m) }

var catalogue = functions.Registry().With(h3.Functions()...)

const (
	paris    = "608543704398954495" // at resolution 7
	pentagon = "h3_cell_to_center_child(h3_string_to_h3('8009fffffffffff'), 9)"
)

// outcome returns a statement's rows as JSON, or its error's code and message.
func outcome(t require.TestingT, selected string) string {
	answer, err := conformance.Local(catalogue, conformance.Options{})(context.Background(), "SELECT "+selected)
	require.NoError(t, err)
	if answer.Error != nil {
		return answer.Error.Code + ": " + answer.Error.Message
	}
	rows, err := json.Marshal(answer.Rows)
	require.NoError(t, err)
	return string(rows)
}

func fill(wkt string, resolution int) string {
	return fmt.Sprintf("h3_polygon_to_cells(ST_GeometryFromText('%s'), %d)", wkt, resolution)
}

func TestBadArgumentsAreTheRowsError(t *testing.T) {
	const tooMany = "the result would have more than 1000000 cells"
	for call, want := range map[string]string{
		"h3_latlng_to_cell(120, 30, 5)":                                 "latitude 120 is not between -90 and 90",
		"h3_latlng_to_cell(0, nan(), 5)":                                "longitude NaN is not between",
		"h3_latlng_to_cell(0, 0, 16)":                                   "resolution 16 is not between 0 and 15",
		"h3_latlng_to_cell(ST_Buffer(ST_Point(0, 0), 1), 1)":            "is a Polygon, not a Point",
		"h3_cell_to_boundary(42)":                                       "42 is not an H3 cell",
		"h3_cell_to_latlng(-1)":                                         "-1 is not an H3 cell",
		"h3_grid_distance(" + paris + ", 0)":                            "0 is not an H3 cell",
		"h3_grid_distance(" + paris + ", " + pentagon + ")":             "different resolutions",
		"h3_grid_distance(" + paris + ", h3_latlng_to_cell(0, 170, 7))": "too far apart",
		"h3_cell_to_parent(" + paris + ", 8)":                           "coarser than resolution 8",
		"h3_cell_to_children(" + paris + ", 6)":                         "cell " + paris + " is finer than resolution 6",
		"h3_cell_to_center_child(" + paris + ", 6)":                     "cell " + paris + " is finer than resolution 6",
		"h3_cell_area(" + paris + ", 'acres')":                          `the unit is "acres"`,
		"h3_grid_disk(" + paris + ", -1)":                               "negative",
		"h3_compact_cells(ARRAY[" + paris + ", NULL])":                  "element 2 of the array is NULL",
		"h3_compact_cells(ARRAY[" + paris + ", " + pentagon + "])":      "another resolution",
		"h3_uncompact_cells(ARRAY[" + paris + ", 7], 8)":                "7 is not an H3 cell",
		"h3_string_to_h3('871fb4662fffffg')":                            "not a hexadecimal number",
		fill("LINESTRING (0 0, 1 1)", 3):                                "has no polygon",
		fill("POLYGON ((0 0, 500000 0, 0 1, 0 0))", 3):                  "longitude 500000",

		"h3_grid_disk(" + paris + ", 577)":                                              tooMany,
		"h3_grid_disk(" + paris + ", 2147483647)":                                       tooMany,
		"h3_cell_to_children(" + paris + ", 15)":                                        tooMany,
		"h3_uncompact_cells(h3_grid_disk(" + paris + ", 1), 14)":                        tooMany,
		"h3_grid_path_cells(h3_latlng_to_cell(8, 0, 15), h3_latlng_to_cell(18, 0, 15))": tooMany,
		fill("POLYGON ((0 0, 4 0, 4 4, 0 4, 0 0))", 9):                                  tooMany,
		fill("POLYGON ((-180 -90, 180 -90, 180 90, -180 90, -180 -90))", 15):            "far more than 1000000 cells",
		fill("POLYGON ((0 0, 60 60, 60 60.0000001, 0 0))", 15):                          "far more than 1000000 cells",
	} {
		got := outcome(t, call)
		assert.Regexp(t, "^INVALID_FUNCTION_ARGUMENT: h3_", got, call)
		assert.Contains(t, got, want, call)
	}
}

func TestEdgeCases(t *testing.T) {
	const triangle = "((2 48, 3 48, 3 49, 2 48))"
	for selected, want := range map[string]string{
		"h3_latlng_to_cell(ST_GeometryFromText('POINT EMPTY'), 3)":                               "[[null]]",
		"h3_is_pentagon(0), h3_is_valid_cell(-1)":                                                "[[false,false]]",
		"h3_compact_cells(CAST(ARRAY[] AS array(bigint)))":                                       "[[[]]]",
		fill("POLYGON EMPTY", 3):                                                                 "[[[]]]",
		fill("POLYGON ((0 0, 1 1, 2 2, 0 0))", 6):                                                "[[[]]]",
		"cardinality(" + fill("MULTIPOLYGON ("+triangle+", "+triangle+")", 5) + ")":              "[[19]]",
		"cardinality(" + fill("GEOMETRYCOLLECTION (POINT (0 0), POLYGON "+triangle+")", 5) + ")": "[[19]]",
		// The world has 2 + 120 * 7^r cells, and a disk on a pentagon 1 + 5k(k + 1)/2.
		"cardinality(" + fill("POLYGON ((-180 -90, 180 -90, 180 90, -180 90, -180 -90))", 4) + ")": "[[288122]]",
		"cardinality(" + fill("POLYGON ((0 -90, 360 -90, 360 90, 0 90, 0 -90))", 2) + ")":          "[[5882]]",
		"cardinality(h3_grid_disk(" + pentagon + ", 576))":                                         "[[830881]]",
		"try(h3_get_resolution(c)) FROM (VALUES 1, " + paris + ", NULL, 2, " + paris + ") AS t(c)": "[[null],[7],[null],[null],[7]]",
		// These take more than one crossing.
		"cardinality(try(h3_cell_to_children(" + paris + ", r))) FROM (VALUES 14, 15, 14, 8, 14, 6, 7) AS t(r)": "[[823543],[null],[823543],[7],[823543],[null],[1]]",
		"cardinality(h3_compact_cells(h3_cell_to_children(" + paris + ", r))) FROM (VALUES 14, 14, 9) AS t(r)":  "[[1],[1],[1]]",
	} {
		assert.Equal(t, want, outcome(t, selected), selected)
	}
}

// That holds however the boundary has to be cut, also across the antimeridian and around a pole.
func TestACellsBoundaryHoldsItsOwnCentreAlone(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		latitude := rapid.OneOf(rapid.Float64Range(-80, 80), rapid.SampledFrom([]float64{-90, 90})).Draw(t, "latitude")
		longitude := rapid.OneOf(rapid.Float64Range(-180, 180), rapid.Just(180.0)).Draw(t, "longitude")
		resolution := rapid.IntRange(1, 15).Draw(t, "resolution")
		assert.Equal(t, "[[true]]", outcome(t, fmt.Sprintf(
			"h3_polygon_to_cells(h3_cell_to_boundary(c), %d) = ARRAY[c] FROM (SELECT h3_latlng_to_cell(%e, %e, %[1]d) AS c)",
			resolution, latitude, longitude)))
	})
}

func TestCancellingStopsABatch(t *testing.T) {
	// Left to finish, these slivers would take hours, and give too few cells to end a crossing.
	const rows = 4096
	sliver := new(types.Arena).Polygon([]float64{0, 0, 10, 10, 10, 10.00000001, 0, 0}, []int32{4})
	call, err := catalogue.Call("h3_polygon_to_cells", registry.Column(0, types.GeometryType), registry.Column(1, types.Integer))
	require.NoError(t, err)
	evaluator := registry.NewEvaluator(call)
	defer evaluator.Close()
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	columns := []*types.Column{types.ColumnOf(sliver).Repeat(0, rows), types.ColumnOf(int32(11)).Repeat(0, rows)}
	_, err = evaluator.Evaluate(ctx, types.Batch{Rows: rows, Columns: columns}, types.AllRows(rows))
	assert.ErrorIs(t, err, context.DeadlineExceeded)
}
