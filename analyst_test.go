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

func TestSpatialAnalysesGivePrestosAnswers(t *testing.T) {
	tables := map[string]string{"cities": geomtest.DataPath(t, "data/cities.csv")}
	for _, name := range []string{"countries", "provinces", "roads", "urban_areas"} {
		tables[name] = geomtest.DataPath(t, "data/"+name+".parquet")
	}
	cases, err := conformance.Load(os.DirFS(geomtest.DataPath(t, "data")), "analyses.jsonl")
	require.NoError(t, err)
	require.NotEmpty(t, cases)
	report, err := conformance.Run(t.Context(), cases, conformance.Local(presto, conformance.Options{Tables: tables}))
	require.NoError(t, err)
	require.Zero(t, report.Failed(), report.Text(len(cases)))
}
