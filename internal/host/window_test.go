package host_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rhumb-geo/rhumb/internal/rows/table"
)

// scattered has a row for each of t's, with a partition p, a key k with ties and NULLs, and a value v with NULLs.
func scattered(t *rapid.T) string {
	return fmt.Sprintf("WITH s AS (SELECT n, n * 31 %% %d AS p, nullif(n * 7919 %% %d, 3) AS k, nullif(n * 13 %% 11, 0) AS v FROM t) ",
		rapid.SampledFrom([]int{1, 2, 40}).Draw(t, "partitions"), rapid.SampledFrom([]int{5, 1009}).Draw(t, "keys"))
}

// The reference aggregates each row's frame afresh, from a join.
func TestAFrameHasTheRowsBetweenItsBounds(t *testing.T) {
	const calls = "count(%[1]s)%[2]s, sum(%[1]s)%[2]s, max(CAST(%[1]s AS varchar))%[2]s"
	bound := func(offset int) string {
		if offset < 0 {
			return fmt.Sprintf("%d PRECEDING", -offset)
		}
		return fmt.Sprintf("%d FOLLOWING", offset)
	}
	rapid.Check(t, func(t *rapid.T) {
		with, start := scattered(t), rapid.IntRange(-200, 20).Draw(t, "start")
		end := rapid.IntRange(start, 200).Draw(t, "end")
		config := tables{"t": numbers(rapid.SampledFrom([]int{1, 20, 64, 200}).Draw(t, "rows"), 50)}.config(3)
		over := fmt.Sprintf(" OVER (PARTITION BY p ORDER BY k ROWS BETWEEN %s AND %s)", bound(start), bound(end))
		got := answer(t, with+"SELECT "+fmt.Sprintf(calls, "v", over)+", array_agg(n)"+over+" FROM s ORDER BY n", config)
		want := answer(t, with+fmt.Sprintf(`, r AS (SELECT *, row_number() OVER (PARTITION BY p ORDER BY k) AS i FROM s)
			SELECT %s, array_agg(b.n ORDER BY b.i) FILTER (WHERE b.n IS NOT NULL)
			FROM r a LEFT JOIN r b ON a.p = b.p AND b.i - a.i BETWEEN %d AND %d GROUP BY a.n ORDER BY a.n`,
			fmt.Sprintf(calls, "b.v", ""), start, end), config)
		require.Equal(t, want, got)
	})
}

// Adding 0 hides the bound from the planner, so the reference sorts all rows.
func TestTheFirstOfEachPartitionAreThoseOfAWholeSort(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		statement := scattered(t) + fmt.Sprintf("SELECT * FROM (SELECT n, %s() OVER (%s ORDER BY %s) AS r, sum(v) OVER (%[2]s ORDER BY %[3]s) FROM s) WHERE ",
			rapid.SampledFrom([]string{"row_number", "rank", "dense_rank"}).Draw(t, "function"),
			rapid.SampledFrom([]string{"", "PARTITION BY p", "PARTITION BY v, p", "PARTITION BY bing_tile(CAST(p AS int), 0, 8)"}).Draw(t, "partition"),
			rapid.SampledFrom([]string{"k", "k DESC NULLS FIRST, v", "-n", "'prefix' || CAST(k AS varchar) DESC"}).Draw(t, "order"))
		condition := rapid.SampledFrom([]string{"%s <= 3", "%s = 1", "2 > %s", "%s BETWEEN 2 AND 20", "%s IN (4, 2)"}).Draw(t, "condition")
		config := tables{"t": numbers(rapid.IntRange(0, 2000).Draw(t, "rows"), 100)}.config(2)
		require.Contains(t, answer(t, "EXPLAIN "+statement+fmt.Sprintf(condition, "r"), config), "for the first")
		require.Equal(t, answer(t, statement+fmt.Sprintf(condition, "r + 0")+" ORDER BY n", config),
			answer(t, statement+fmt.Sprintf(condition, "r")+" ORDER BY n", config))
	})
}

func TestRowsThatLaterOnesBeatAreNotHeld(t *testing.T) {
	config := tables{"t": numbers(1_000_000, 4000)}.config(2)
	config.MemoryLimit, config.Stats = 48<<20, &table.Stats{}
	assert.Equal(t, "999998; 999999", answer(t,
		"SELECT n FROM (SELECT n, rank() OVER (PARTITION BY n % 2 ORDER BY n DESC) AS r FROM t) WHERE r = 1", config))
	assert.Zero(t, config.Stats.SpilledBytes.Load())
}

func TestLongFramesOverManyRows(t *testing.T) {
	assert.Equal(t, "300000 300000", answer(t, `SELECT count_if(running = n * (n + 1) / 2), count_if(highest = least(n + 100000, 299999))
		FROM (SELECT n, sum(n) OVER (ORDER BY n) AS running, max(n) OVER (ORDER BY n ROWS BETWEEN 5 PRECEDING AND 100000 FOLLOWING) AS highest FROM t)`,
		tables{"t": numbers(300_000, 4000)}.config(2)))
}
