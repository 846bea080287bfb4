package tests

import (
	"fmt"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// startWithGrid gives a host 90,000 points as the table grid (n, p). Tables are in no query's memory pool.
func startWithGrid(t *testing.T, batchRows int64) *velox {
	t.Helper()
	v := startVelox(t)
	v.load("grid", batchesOf(t, batchRows, `SELECT x * 300 + y AS n, ST_Point(x, y) AS p
		FROM UNNEST(sequence(0, 299)) AS s(x), UNNEST(sequence(0, 299)) AS t(y)`))
	return v
}

func (p plan) count() plan { return p.aggregate("PARTIAL", "", "count", "") }

// In each plan Velox's own vectors are small, and what is large is rhumb's.
func TestAQueryPastItsMemoryLimitFails(t *testing.T) {
	t.Parallel()
	const limit = 16 << 20
	v := startWithGrid(t, 500)
	some := table("grid").filter("n < 20000")
	for operator, p := range map[string]plan{
		"FilterProject":  table("grid").filter("n < 500").project("geometry_to_bing_tiles(expand_envelope(st_point(0, cast(n % 2 as double)), 1), 14) as t").count(),
		"RhumbJoinBuild": table("grid").filter("n = 0").join("INNER", some.project("p as q"), "st_contains(st_buffer(q, 1), p)", "n").count(),
		"Aggregation":    some.project("n, st_buffer(p, 1) as b").aggregate("SINGLE", "n", "convex_hull_agg", "b").count(),
	} {
		assert.Greater(t, v.run(query{Plan: p}).Operators[operator].PeakBytes, int64(limit), operator)
		failed := v.attempt(query{Plan: p, MemoryBytes: limit})
		require.NotNil(t, failed.Error, operator)
		assert.Equal(t, "MEM_CAP_EXCEEDED", failed.Error.Code, "%s: %s", operator, failed.Error.Message)
	}

	// Left to finish, one batch would take some 7 MB for each of its 500 rows. try() must not hide the limit.
	runaway := table("grid").project("try(cardinality(geometry_to_bing_tiles(expand_envelope(st_point(0, cast(n % 2 as double)), 10), 14)))")
	assert.Regexp(t, "^EXCEEDED_LOCAL_MEMORY_LIMIT", v.attempt(query{Plan: runaway, MemoryBytes: limit}).Error.Message)
}

func TestAnAggregationSpills(t *testing.T) {
	t.Parallel()
	v := startWithGrid(t, 200)
	areas := table("grid").filter("n < 40000").project("n % 10000 as k, st_buffer(p, 1) as b").aggregate("SINGLE", "k", "convex_hull_agg", "b").
		project("k, round(st_area(result), 6)")
	spilled := v.run(query{Plan: areas, MemoryBytes: 48 << 20, SpillFolder: t.TempDir(), Config: map[string]any{"spill_enabled": true}})
	assert.Positive(t, spilled.Operators["Aggregation"].SpilledBytes)
	assert.Equal(t, sorted(v.rows(areas)), sorted(spilled.Rows))
}

// Each plan would spend hours in one call of rhumb's, so a task that did not stop would run into the test's time limit.
func TestACancelledTaskStops(t *testing.T) {
	t.Parallel()
	v := startWithGrid(t, 90_000)
	const spokes = "st_linestring(transform(sequence(1, 400), i -> st_point(cos(cast(i * 3 as double)), sin(cast(i * 3 as double)))))"
	for name, q := range map[string]query{
		"an expression": {Plan: table("grid").project("st_isempty(st_buffer(" + spokes + ", st_x(p) / 1000 + 0.001))"), CancelAtHandles: 1},
		"a join":        {Plan: table("grid").join("INNER", table("grid").project("p as q"), "st_distance(st_buffer(q, 1), p) > 1000", "n"), CancelAtHandles: 2},
	} {
		cancelled := v.attempt(q)
		require.NotNil(t, cancelled.Error, name)
		assert.Equal(t, "Cancelled", cancelled.Error.Message, name)
	}
}

func (v *velox) residentBytes() int {
	var size, resident int
	_, err := fmt.Sscan(v.procFile("statm"), &size, &resident)
	require.NoError(v.tb, err)
	return resident * os.Getpagesize()
}

func TestTenThousandQueriesLeaveMemoryFlat(t *testing.T) {
	t.Parallel()
	v := startVelox(t)
	v.appendRows("t", []string{"n INTEGER"}, [][]any{{1}, {2}, {3}})
	points := table("t").project("n, st_point(n, n) as p")
	plans := []plan{
		points.project("st_astext(st_intersection(st_buffer(p, 1), st_buffer(st_point(2, 2), 1)))"),
		points.aggregate("PARTIAL", "n", "geometry_union_agg", "p").aggregate("FINAL", "n", "geometry_union_agg", "state"),
		points.join("LEFT", points.project("p as q"), "st_distance(p, q) < 2", "n, q"),
		points.project("st_x(st_buffer(p, 1))"), // fails
	}
	runAll := func(times int) {
		for i, p := range plans {
			require.Equal(t, i == len(plans)-1, v.attempt(query{Plan: p, Times: times}).Error != nil)
		}
	}
	runAll(500)
	before := v.residentBytes()
	runAll(2500)
	// Go's heap and the threads' arenas move by a few megabytes. This allows under 1 KB for each query.
	assert.Less(t, v.residentBytes()-before, 8<<20)
	t.Logf("resident: %d KB before, and %d KB after", before>>10, v.residentBytes()>>10)
}
