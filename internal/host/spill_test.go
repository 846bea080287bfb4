package host_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rhumb-geo/rhumb/internal/rows/table"
)

func TestSpillingDoesNotChangeAnswers(t *testing.T) {
	const scrambled = "(SELECT n, nullif(n * 7919 % 5003, 7) AS k, 'text ' || CAST(n * 31 % 977 AS varchar) AS s FROM t)"
	all := tables{"t": numbers(30_000, 700)}
	for _, statement := range []string{
		"SELECT n FROM %s ORDER BY k DESC NULLS FIRST",
		"SELECT n, ST_AsText(ST_Point(n, k)) FROM %s ORDER BY s, n %% 3 DESC",
		"SELECT n FROM %s ORDER BY ARRAY[n %% 2] OFFSET 100 LIMIT 9000",
		"SELECT k, s, count(*), sum(n), min(s), max_by(s, n) FROM %s GROUP BY k, s ORDER BY 1, 2",
		"SELECT k, array_agg(s ORDER BY n DESC), count(*) FILTER (WHERE n %% 2 = 0) FROM %s GROUP BY k ORDER BY 1",
		"SELECT k, ST_Area(convex_hull_agg(ST_Point(n, n %% 7))) FROM %s GROUP BY k ORDER BY 1",
		"SELECT count(DISTINCT n), count(DISTINCT s) FILTER (WHERE n > 9), count(*) FROM %s",
		"SELECT n %% 3, sum(DISTINCT n / 2), array_agg(DISTINCT s ORDER BY s DESC) FROM %s GROUP BY 1 ORDER BY 1",
		"SELECT n FROM %[1]s EXCEPT SELECT k * 3 FROM %[1]s ORDER BY 1",
		"SELECT rank() OVER (ORDER BY k), sum(n) OVER (ORDER BY k), lag(s, 900) OVER (ORDER BY k), count(k) OVER () FROM %s ORDER BY n",
		"SELECT max(s) OVER (PARTITION BY n %% 3 ORDER BY k ROWS BETWEEN 700 PRECEDING AND 3 FOLLOWING) FROM %s ORDER BY n",
		"SELECT lead(k, 2, -1) IGNORE NULLS OVER (PARTITION BY s ORDER BY n), avg(n) OVER (PARTITION BY k) FROM %s ORDER BY n",
		"SELECT n FROM (SELECT n, row_number() OVER (PARTITION BY k ORDER BY s) AS r FROM %s) WHERE r <= 2 ORDER BY n",
	} {
		statement = fmt.Sprintf(statement, scrambled)
		want := answer(t, statement, all.config(1))
		for _, threads := range []int{1, 3} {
			config := all.config(threads)
			config.MemoryLimit, config.Stats = 400_000, &table.Stats{}
			assert.True(t, want == answer(t, statement, config), "on %d threads: %s", threads, statement)
			assert.Positive(t, config.Stats.SpilledBytes.Load(), statement)
		}
	}
}

// The rows are enough for threads to set them aside, and then to aggregate them by bucket.
func TestManyGroups(t *testing.T) {
	const rows, groups = 3_000_000, 1_000_000
	statement := fmt.Sprintf(`SELECT count(*), min(c), max(c), count_if(total = 3 * first + %d)
		FROM (SELECT count(*) AS c, sum(n) AS total, min(n) AS first, max(-n) FROM t GROUP BY n %% %d)`, 3*groups, groups)
	all := tables{"t": numbers(rows, table.BatchRows)}
	for _, limit := range []int64{0, 16 << 20} {
		config := all.config(2)
		config.MemoryLimit = limit
		assert.Equal(t, fmt.Sprintf("%d 3 3 %d", groups, groups), answer(t, statement, config), limit)
	}
}

// The rows are enough to be sorted in buckets, and the keys have each kind of skew that those treat differently.
func TestALargeSortIsStable(t *testing.T) {
	const rows = 60_000
	all := tables{"t": numbers(rows, table.BatchRows)}
	mixed := func(n int) int { return n * 7919 % 10007 }
	for keys, compare := range map[string]func(a, b int) int{
		"n * 7919 % 10007":             func(a, b int) int { return mixed(a) - mixed(b) },
		"n % 2 DESC, n * 7919 % 10007": func(a, b int) int { return cmp.Or(b%2-a%2, mixed(a)-mixed(b)) },
		"n / 100000, n / 100000":       func(int, int) int { return 0 },
		"nullif(n % 3, 0), -n":         func(a, b int) int { return cmp.Or((a+2)%3-(b+2)%3, b-a) },
		"CASE n % 3 WHEN 1 THEN 9223372036854775807 WHEN 2 THEN 0 END, -n": func(a, b int) int { return cmp.Or((3-a%3+2)%3-(3-b%3+2)%3, b-a) },
		"'a long prefix ' || CAST(n * 7919 % 10007 AS varchar) DESC": func(a, b int) int {
			return strings.Compare(fmt.Sprint(mixed(b)), fmt.Sprint(mixed(a)))
		},
		"CAST(n % 12 AS varchar), -n": func(a, b int) int { return cmp.Or(strings.Compare(fmt.Sprint(a%12), fmt.Sprint(b%12)), b-a) },
	} {
		want := make([]int, rows)
		for i := range want {
			want[i] = i
		}
		slices.SortStableFunc(want, compare)
		for _, limit := range []int{rows, rows / 4} {
			got := answer(t, fmt.Sprintf("SELECT n FROM t ORDER BY %s LIMIT %d", keys, limit), all.config(3))
			require.True(t, strings.ReplaceAll(strings.Trim(fmt.Sprint(want[:limit]), "[]"), " ", "; ") == got, "%s, first %d", keys, limit)
		}
	}
}
