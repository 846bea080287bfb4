package cli

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/rhumb-geo/rhumb/internal/dev/servertest"
)

func TestAFilterOnFoldersOpensNoOtherFile(t *testing.T) {
	objects := []string{
		"t/year=2019/area=north/a.parquet", "broken", "t/year=2020/area=north/a.csv", "n\n1\n", "t/year=2020/area=south/000_0", "PAR1 broken",
		"t/year=2021/area=north/a.parquet", "broken",
	}
	workIn(t, objects...)
	server := servertest.Start(t, servertest.Bucket(t, objects...))
	server.UseForS3(t)
	for _, sql := range []string{
		"SELECT n FROM t WHERE year = 2020 AND area = 'north' AND n > 0",
		"SELECT n FROM t WHERE (t.year + 1 IN (2021, 1) OR year IS NULL) AND upper(AREA) LIKE 'N%'",
		"SELECT n FROM t a JOIN (VALUES 1) b (m) ON n = m AND a.year BETWEEN 2020 AND 2020 WHERE area < 'p'",
		"SELECT n FROM (VALUES 1) b (m) LEFT JOIN t ON n = m AND year = 2020 AND area = 'north'",
		"WITH w AS (SELECT * FROM t WHERE area = 'north') SELECT n FROM w WHERE w.year = 2020",
		"SELECT total FROM (SELECT year AS y, area, sum(n) AS total FROM t GROUP BY 1, 2) WHERE y = 2020 AND area = 'north'",
	} {
		for _, path := range []string{"t", "t/*/*/*", "s3://bucket/t"} {
			got := replyTo(t, sql, "-t", "t="+path)
			assert.Equal(t, [][]any{{1.0}}, got.Rows, sql)
			assert.Equal(t, [2]int{1, 3}, [2]int{got.Stats["files_read"], got.Stats["files_skipped"]}, sql)
		}
		for _, r := range server.TakeRequests() {
			assert.Contains(t, []string{"/bucket", "/bucket/t", "/bucket/t/year=2020/area=north/a.csv"}, r.URL.Path)
		}
	}
}

func TestFoldersNamedByDatesServeAsDates(t *testing.T) {
	workIn(t, "t/d=2024-01-31/a.csv", "n\n1\n", "t/d=2024-02-01/a.csv", "n\n2\n", "t/d=__HIVE_DEFAULT_PARTITION__/a.csv", "n\n3\n",
		"mixed/d=2024-01-31/a.csv", "n\n1\n", "mixed/d=latest/a.csv", "n\n2\n")
	for _, condition := range []string{"d > DATE '2024-01-31'", "month(d) = 2", "d = '2024-02-01'", "d >= TIMESTAMP '2024-01-31 10:00'"} {
		got := replyTo(t, "SELECT n, d, day(d) FROM 't' WHERE "+condition)
		assert.Equal(t, [][]any{{2.0, "2024-02-01", 1.0}}, got.Rows, condition)
		assert.Equal(t, 2, got.Stats["files_skipped"], condition)
	}
	assert.Equal(t, [][]any{{31.0}, {1.0}, {nil}}, replyTo(t, "SELECT day(d) FROM 't' ORDER BY n").Rows)
	assert.Contains(t, refusalOf(t, "query", "SELECT day(d) FROM 'mixed'"), "day cannot be applied to (varchar)")
}

// The same rows in one file give the reference.
func TestLeavingFilesUnopenedNeverChangesAnAnswer(t *testing.T) {
	workIn(t, "t/k=1/a.csv", "n\n1\n2\n", "t/k=2/a.csv", "n,extra\n2,x\n3,y\n", "t/k=__HIVE_DEFAULT_PARTITION__/a.csv", "n\n4\n", "t/a.csv", "n\n5\n",
		"one.csv", "n,extra,k\n1,,1\n2,,1\n2,x,2\n3,y,2\n4,,\n5,,\n",
		"own/k=1/a.csv", "n,extra,k\n1,,1\n2,,1\n2,x,2\n", "own/k=2/a.csv", "n,extra,k\n3,y,2\n4,,\n5,,\n")
	statements := []string{
		"SELECT n, k FROM t WHERE $", "SELECT n, extra FROM t WHERE $", "SELECT a.n, b.n FROM t a, (SELECT n FROM t) b WHERE $",
		"SELECT n FROM (SELECT * FROM t ORDER BY n, k LIMIT 3) WHERE $", "SELECT * FROM (SELECT k, count(*) OVER () FROM t) WHERE $",
		"SELECT * FROM (SELECT n AS k, k AS n FROM t) WHERE $", "SELECT * FROM (SELECT max(k) AS k FROM t) WHERE $",
		"SELECT * FROM (SELECT n, k FROM t) x (k, n) WHERE $", "SELECT * FROM (SELECT k + 1 k FROM t) WHERE $",
		"WITH w AS (SELECT n, k FROM t) SELECT a.n, b.n FROM w a, (SELECT n FROM w) b WHERE $",
		"SELECT n FROM t WHERE EXISTS (SELECT 1 FROM (VALUES 1, 2) v (k) WHERE $ AND k = n)",
		"SELECT * FROM (SELECT v.* FROM (VALUES 1, 2) v (k), t) WHERE $",
	}
	for _, kind := range []string{"INNER", "LEFT", "RIGHT", "FULL"} {
		for _, form := range []string{
			"SELECT n, m FROM t %s JOIN (VALUES 2, 3, 7) v (m) ON n = m WHERE $", "SELECT n, m FROM (VALUES 2, 3, 7) v (m) %s JOIN t ON n = m WHERE $",
			"SELECT n, m FROM t %s JOIN (VALUES 2, 3, 7) v (m) ON n = m AND $", "SELECT n, k FROM t %s JOIN (VALUES 2, 7) v (k) USING (k) WHERE $",
		} {
			statements = append(statements, fmt.Sprintf(form, kind))
		}
	}
	for _, statement := range statements {
		for _, condition := range []string{"k = 1", "k <> 1", "k IS NULL", "k = 7", "coalesce(k, 2) = 2"} {
			sql := strings.ReplaceAll(statement, "$", condition)
			want := replyTo(t, sql, "-t", "t=one.csv").Rows
			assert.ElementsMatch(t, want, replyTo(t, sql, "-t", "t=t").Rows, sql)
			assert.ElementsMatch(t, want, replyTo(t, sql, "-t", "t=own").Rows, sql)
		}
	}
}
