package acme_test

import (
	"encoding/json"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// run runs one of the programs that `make example-test` builds.
func run(t *testing.T, program string, args ...string) string {
	t.Helper()
	output, err := exec.CommandContext(t.Context(), "../../bin/"+program, args...).CombinedOutput()
	require.NoError(t, err, "%s", output)
	return string(output)
}

func query(t *testing.T, sql string) string {
	t.Helper()
	return run(t, "acme", "query", "--format", "csv", "--threads", "4", sql)
}

func TestFunctionsRunInSQL(t *testing.T) {
	assert.Equal(t, "square,moved,line\n0.785,POINT (11 22),true\n", query(t, `
		SELECT round(compactness(ST_Polygon('POLYGON ((0 0, 0 1, 1 1, 1 0, 0 0))')), 3) AS square,
		  translate(ST_Point(1, 2), 10, 20) AS moved,
		  try(translate(ST_LineFromText('LINESTRING (0 0, 1 1)'), 1, 1)) IS NULL AS line`))
}

func TestTheAggregateAgreesWithAvg(t *testing.T) {
	assert.Equal(t, "agree\ntrue\n", query(t, `
		SELECT max(ST_Distance(centre, ST_Point(x, y))) < 1e-9 AS agree FROM (
		  SELECT mean_centre(ST_Point(longitude, latitude)) AS centre, avg(longitude) AS x, avg(latitude) AS y
		  FROM '../cities_small.csv' CROSS JOIN UNNEST(sequence(1, 100)) AS copies(n) GROUP BY country) AS countries`))
}

func TestTheListingAndTheCCatalogueHaveThem(t *testing.T) {
	type entry struct{ Name, Kind, Returns, Origin string }
	for _, listing := range []string{run(t, "acme", "functions", "--format", "json"), run(t, "acme-catalogue")} {
		var entries []entry
		require.NoError(t, json.Unmarshal([]byte(listing), &entries))
		assert.Subset(t, entries, []entry{
			{"compactness", "scalar", "double", "acme"},
			{"translate", "scalar", "Geometry", "acme"},
			{"mean_centre", "aggregate", "Geometry", "acme"},
			{"st_area", "scalar", "double", "Presto"},
		})
	}
}
