package cli

import (
	"context"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rhumb-geo/rhumb/functions"
	"github.com/rhumb-geo/rhumb/functions/extra"
)

var joinFunctions = functions.Registry().With(extra.Functions()...)

// joinExamples runs a query over the example files, and returns its status and standard error.
func joinExamples(ctx context.Context, out io.Writer, args ...string) (int, string) {
	var messages strings.Builder
	args = append([]string{
		"query", "-f", "csv", "-t", "cities=../examples/cities_small.csv", "-t", "zones=../examples/countries_small.geojson",
	}, args...)
	return run(ctx, joinFunctions, args, nil, out, &messages), messages.String()
}

func joinAnswer(t *testing.T, args ...string) (rows, messages string) {
	t.Helper()
	var out strings.Builder
	status, messages := joinExamples(t.Context(), &out, args...)
	require.Zero(t, status, messages)
	return out.String(), messages
}

func TestJoinFlagsKeepTheAnswer(t *testing.T) {
	for _, from := range []string{
		"cities a FULL JOIN zones b ON ST_Contains(b.geometry, a.geometry)",
		"zones a LEFT JOIN zones b ON ST_Touches(a.geometry, b.geometry)",
		"cities a, cities b WHERE great_circle_distance(a.latitude, a.longitude, b.latitude, b.longitude) < 200",
	} {
		statement := "SELECT a.name, b.name FROM " + from + " ORDER BY 1, 2"
		want, stats := joinAnswer(t, "--stats", statement)
		require.Contains(t, stats, "spilled_bytes=0")
		require.Greater(t, strings.Count(want, "\n"), 500)

		rows, _ := joinAnswer(t, "--partitions", "7", statement)
		require.Equal(t, want, rows)
		plan, _ := joinAnswer(t, "--partitions", "7", "EXPLAIN "+statement)
		require.Regexp(t, `spatial join on \w+ in 7 partitions`, plan)

		// The sort would not fit in the limit.
		rows, stats = joinAnswer(t, "--memory-limit", "100KB", "--stats", "SELECT a.name, b.name FROM "+from)
		require.ElementsMatch(t, strings.Split(want, "\n"), strings.Split(rows, "\n"))
		require.Regexp(t, `spilled_bytes=[1-9]`, stats)
	}
}

func TestJoinByPrestosPartitioningIdiom(t *testing.T) {
	want, _ := joinAnswer(t, "SELECT c.id, z.name FROM cities c JOIN zones z ON ST_Contains(z.geometry, c.geometry) ORDER BY 1, 2")
	rows, _ := joinAnswer(t, `WITH kdb AS (SELECT CAST(spatial_partitioning(geometry) AS KdbTree) AS tree FROM cities),
		c AS (SELECT id, geometry, cell FROM cities, kdb CROSS JOIN UNNEST(spatial_partitions(tree, geometry)) AS t(cell)),
		z AS (SELECT name, geometry, cell FROM zones, kdb CROSS JOIN UNNEST(spatial_partitions(tree, geometry)) AS t(cell))
		SELECT c.id, z.name FROM c JOIN z ON c.cell = z.cell AND ST_Contains(z.geometry, c.geometry) ORDER BY 1, 2`)
	require.Equal(t, want, rows)
}

func TestJoinOfAllPairsWarnsWhenLarge(t *testing.T) {
	_, messages := joinAnswer(t, "SELECT count(*) FROM cities a JOIN cities b ON a.id < b.id")
	require.Empty(t, messages)
	const large = "SELECT count(*) FROM UNNEST(sequence(1, 3200)) a(n) JOIN UNNEST(sequence(1, 3200)) b(n) ON a.n < b.n"
	rows, messages := joinAnswer(t, large)
	require.Contains(t, rows, "5118400")
	require.Contains(t, messages, "warning: a join tests all pairs")
	plan, _ := joinAnswer(t, "EXPLAIN "+large)
	require.Contains(t, plan, "nested-loop join of all pairs")
}

// interrupter cancels a query once its rows begin to arrive.
type interrupter context.CancelFunc

func (cancel interrupter) Write(p []byte) (int, error) {
	cancel()
	return len(p), nil
}

func TestJoinThatSpillsLeavesNoFile(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("TMPDIR", folder)
	for statement, message := range map[string]string{
		"SELECT a.id, b.id FROM cities a JOIN cities b ON ST_Distance(a.geometry, b.geometry) < 99":          "interrupted",
		"SELECT sum(1 / (a.id - b.id)) FROM cities a JOIN cities b ON ST_Intersects(a.geometry, b.geometry)": "by zero",
		"SELECT count(*) FROM cities a JOIN cities b ON ST_KNN(a.geometry, b.geometry, 2)":                   "memory limit of 100 kB",
	} {
		ctx, cancel := context.WithCancel(t.Context())
		out := io.Discard
		if message == "interrupted" {
			out = interrupter(cancel)
		}
		status, messages := joinExamples(ctx, out, "--memory-limit", "100KB", statement)
		cancel()
		require.Equal(t, 1, status)
		require.Contains(t, messages, message)
		left, err := os.ReadDir(folder)
		require.NoError(t, err)
		require.Empty(t, left)
	}
}
