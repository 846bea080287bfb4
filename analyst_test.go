package rhumb_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rhumb-geo/rhumb/conformance"
	"github.com/rhumb-geo/rhumb/internal/dev/geomtest"
)

// The answers are Presto 0.284's, over Hive tables of the same rows with the geometry as varbinary.
func TestAnAnalystsPrestoStatementsRunUnchanged(t *testing.T) {
	tables := map[string]string{"hive.geo.cities": geomtest.DataPath(t, "data/cities.csv")}
	for _, name := range []string{"countries", "provinces", "roads"} {
		tables["hive.geo."+name] = geomtest.DataPath(t, "data/"+name+".parquet")
	}
	cases, err := conformance.Load(os.DirFS("testdata"), "analyst.jsonl")
	require.NoError(t, err)
	require.NotEmpty(t, cases)
	report, err := conformance.Run(t.Context(), cases, conformance.Local(presto, conformance.Options{Tables: tables}))
	require.NoError(t, err)
	require.Zero(t, report.Failed(), report.Text(len(cases)))
}

// awaited gives, for each analysis that cannot be planned yet, what it lacks. Once it can, it must pass.
var awaited = map[string]string{
	"month_ends": "intervals and time functions", "clock_change": "AT TIME ZONE and time functions",
	"parse_and_format": "time functions", "step_distance_and_speed": "date_diff",
	"mean_ride_duration": "intervals and extract", "iso_and_epoch_times": "AT TIME ZONE and time functions",
	"map_reads": "maps, array_sort and array_join", "tag_lookup": "maps", "road_type_histogram": "maps",
	"text_kit": "text functions", "names_by_pattern": "the regexp functions",
	"sample_names_and_spread": "array functions and decimals",
}

func TestSpatialAnalysesGivePrestosAnswers(t *testing.T) {
	tables := map[string]string{"cities": geomtest.DataPath(t, "data/cities.csv")}
	for _, name := range []string{"countries", "provinces", "roads", "urban_areas"} {
		tables[name] = geomtest.DataPath(t, "data/"+name+".parquet")
	}
	cases, err := conformance.Load(os.DirFS(geomtest.DataPath(t, "data")), "analyses.jsonl")
	require.NoError(t, err)
	require.NotEmpty(t, cases)
	for _, c := range cases {
		t.Run(c.ID, func(t *testing.T) {
			report, err := conformance.Run(t.Context(), []conformance.Case{c}, conformance.Local(presto, conformance.Options{Tables: tables}))
			require.NoError(t, err)
			if lacks := awaited[c.ID]; lacks != "" && report[0].Got.Error != nil && report[0].Got.Error.Code == "SYNTAX_ERROR" {
				t.Skipf("skipping: it needs %s", lacks)
			}
			require.Zero(t, report.Failed(), report.Text(1))
		})
	}
}
