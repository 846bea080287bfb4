package tests

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rhumb-geo/rhumb/conformance"
	"github.com/rhumb-geo/rhumb/functions"
)

// requireRhumbsAnswer holds a reply to what rhumb alone answers to a statement.
func requireRhumbsAnswer(t *testing.T, sql string, r reply) {
	t.Helper()
	answer, err := conformance.Local(functions.Registry(), conformance.Options{})(t.Context(), sql)
	require.NoError(t, err)
	require.Nil(t, answer.Error)
	require.NoError(t, conformance.Case{SQL: sql, Answer: conformance.Answer{Rows: answer.Rows}}.Compare(t.Context(), answerOf(t, r)))
}

// A square around each city, in the order of k. All of those with a k of 0 are NULL.
const squares = `(SELECT id, id % 23 AS k,
	CASE WHEN id % 23 > 0 AND id % 5 > 0 THEN expand_envelope(ST_Point(longitude, latitude), 8) END AS g
	FROM '../../examples/cities_small.csv' ORDER BY k, id LIMIT 1000)`

func TestAggregatesInStages(t *testing.T) {
	t.Parallel()
	v := startVelox(t)
	v.load("squares", batchesOf(t, 50, "SELECT * FROM "+squares))
	for _, function := range []string{"geometry_union_agg", "convex_hull_agg"} {
		grouped := fmt.Sprintf("SELECT k, %s(g) FROM %s GROUP BY k", function, squares)
		partial := table("squares").spread().aggregate("PARTIAL", "k", function, "g")
		twoStages := partial.gather().aggregate("FINAL", "k", function, "state")
		for name, p := range map[string]plan{
			"one stage":    table("squares").aggregate("SINGLE", "k", function, "g"),
			"lazy vectors": lazyTable("squares").filter("id > 0").aggregate("SINGLE", "k", function, "g"),
			"two stages":   twoStages,
			"three stages": partial.aggregate("INTERMEDIATE", "k", function, "state").gather().aggregate("FINAL", "k", function, "state"),
			"streaming":    table("squares").then(step{Kind: "aggregate", Stage: "SINGLE", Keys: "k", Sorted: true, Name: function, SQL: "g"}),
			// A state is a plain geometry, so either stage may be another engine's.
			"states as input": partial.gather().aggregate("SINGLE", "k", function, "state"),
			"input as states": table("squares").aggregate("FINAL", "k", function, "g"),
		} {
			t.Run(function+"/"+name, func(t *testing.T) {
				requireRhumbsAnswer(t, grouped, v.run(query{Plan: p, Drivers: 4, Config: map[string]any{"preferred_output_batch_rows": 3}}))
			})
		}

		flushed := v.run(query{Plan: twoStages, Drivers: 4, Config: map[string]any{
			"max_partial_aggregation_memory": 1, "max_extended_partial_aggregation_memory": 1,
		}})
		assert.Positive(t, flushed.Operators["PartialAggregation"].Flushes)
		requireRhumbsAnswer(t, grouped, flushed)

		abandoned := v.run(query{Plan: twoStages, Drivers: 4, Config: map[string]any{
			"abandon_partial_aggregation_min_rows": 1, "abandon_partial_aggregation_min_pct": 0,
		}})
		requireRhumbsAnswer(t, grouped, abandoned)

		for _, kept := range []string{"id % 2 = 0", "id < 0"} {
			masked := table("squares").project("g, "+kept+" as kept").spread().
				then(step{Kind: "aggregate", Stage: "PARTIAL", Name: function, SQL: "g", Mask: "kept"}).
				gather().aggregate("FINAL", "", function, "state")
			requireRhumbsAnswer(t, fmt.Sprintf("SELECT %s(g) FROM %s WHERE %s", function, squares, kept), v.run(query{Plan: masked, Drivers: 4}))
		}
	}
}

func TestSpatialPartitioningInStages(t *testing.T) {
	t.Parallel()
	v := startVelox(t)
	v.load("squares", batchesOf(t, 50, "SELECT * FROM "+squares))
	tree := table("squares").spread().aggregate("PARTIAL", "", "spatial_partitioning", "g, 8").
		gather().aggregate("FINAL", "", "spatial_partitioning", "state")
	requireRhumbsAnswer(t, "SELECT spatial_partitioning(g, 8) FROM "+squares, v.run(query{Plan: tree, Drivers: 4}))
}

func TestAnAggregateOverAWindow(t *testing.T) {
	t.Parallel()
	v := startVelox(t)
	v.appendRows("t", []string{"n INTEGER"}, [][]any{{1}, {2}, {4}})
	hulls := table("t").project("n, st_point(n, 0) as g").then(step{Kind: "window", Keys: "n", Name: "convex_hull_agg", SQL: "g"})
	assert.Equal(t, "[[1 1] [1 2] [2 4]]", fmt.Sprint(v.rows(hulls.project("st_xmin(result), st_xmax(result)"))))
}
