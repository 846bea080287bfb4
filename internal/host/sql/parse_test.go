package sql

import (
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rhumb-geo/rhumb/internal/base/limit"
	"github.com/rhumb-geo/rhumb/types"
)

// tree writes an expression with all its parentheses.
func tree(e *Expr) string {
	parts := []string{e.Text + map[ExprKind]string{And: "AND", Or: "OR", Case: "CASE", Null: "NULL"}[e.Kind]}
	if len(e.Args) == 0 {
		return parts[0]
	}
	for _, arg := range e.Args {
		parts = append(parts, tree(arg))
	}
	return "(" + strings.Join(parts, " ") + ")"
}

var trees = map[string]string{
	"a OR b AND NOT c = d OR e":                      "(OR a (AND b (not (= c d))) e)",
	"a || b + c * -d % e":                            "(|| a (+ b (% (* c (- d)) e)))",
	"a - -1 - - - 2":                                 "(- (- a -1) (- -2))",
	"a NOT BETWEEN b AND c AND d":                    "(AND (not (between a b c)) d)",
	"-a AT TIME ZONE b.c * extract(DOW FROM d)":      "(* (- (at_timezone a (c b))) (DOW d))",
	"interval - to + at - INTERVAL -'1' DAY TO HOUR": "(- (+ (- interval to) at) (- 1))",
	"a != b":                          "(<> a b)",
	"-a.b[1].natural":                 "(- (natural (subscript (b a) 1)))",
	"CASE a WHEN 1 THEN 2 END":        "(CASE (= a 1) 2 NULL)",
	`"a""b" || 'c''' || ''`:           `(|| (|| a"b c') )`,
	"1.e2 + .5 + 1E-3":                "(+ (+ 1.e2 .5) 1E-3)",
	"array + filter + over + größe":   "(+ (+ (+ array filter) over) größe)",
	"rows + range + unbounded + row":  "(+ (+ (+ rows range) unbounded) row)",
	"a /* b */ + -- c\n d IN (e, f)":  "(in (+ a d) e f)",
	"x'41 42' IS NOT DISTINCT FROM x": "(not (is_distinct_from AB x))",
}

func TestExpressions(t *testing.T) {
	for text, want := range trees {
		e, err := ParseExpression(text)
		require.NoError(t, err, text)
		assert.Equal(t, want, tree(e), text)
	}
}

var mistakes = map[string]string{
	"":                                     "line 1:1: the statement ends too soon",
	"SELECT 1,\n  'é' +":                   "line 2:8: the statement ends too soon",
	"SELECT 1, FROM t":                     "line 1:11: unexpected 'FROM'",
	"SELECT 1; SELECT 2":                   "line 1:11: unexpected 'SELECT'",
	"SELECT 1 # 2":                         "line 1:10: unexpected '#'",
	"SELECT 1 \x00":                        "line 1:10: unexpected '\x00'",
	"SELECT 'a":                            "line 1:8: the string is never closed",
	`SELECT "a`:                            "line 1:8: the name is never closed",
	`SELECT ""`:                            "line 1:8: a name cannot be empty",
	"SELECT 1 /*/":                         "line 1:10: the comment is never closed",
	"SELECT X'1'":                          "line 1:8: a binary literal needs pairs of hexadecimal digits, not '1'",
	"SELECT 2nd":                           "line 1:8: '2nd' is not a number; a name that starts with a digit needs double quotes",
	"SELECT 1 except all SELECT 2":         "line 1:10: EXCEPT ALL is not supported; use EXCEPT, or NOT EXISTS to keep repeated rows",
	"SELECT 1 LIMIT 1 UNION SELECT 2":      "line 1:18: unexpected 'UNION'",
	"SELECT 1 > ALL (SELECT 2)":            "line 1:12: ALL (subquery) is not supported; " + quantifiedWay,
	"SELECT rank() OVER w FROM t":          "line 1:15: a named window is not supported; write the window out in each OVER (…)",
	"SELECT f() OVER (ROWS 1 FOLLOWING)":   "line 1:18: a frame cannot run from FOLLOWING to CURRENT ROW",
	"SELECT f() OVER (GROUPS 1 PRECEDING)": "line 1:18: a GROUPS frame is not supported; use ROWS",
	"SELECT f() OVER (RANGE 1 PRECEDING)":  "line 1:18: a RANGE frame with an offset is not supported; use ROWS, or join the table to itself",
	"SELECT 1 GROUP BY ROLLUP (a)":         "line 1:19: ROLLUP is not supported; " + groupingSetsWay,
	"SELECT 1 GROUP BY GROUPING SETS (a)":  "line 1:19: GROUPING SETS is not supported; " + groupingSetsWay,
	"insert INTO t VALUES 1":               "line 1:1: INSERT is not supported; only queries are",
	"SELECT a FROM t LIMIT 1 OFFSET 2":     "line 1:25: unexpected OFFSET; it stands after ORDER BY and before LIMIT",
	"SELECT a FROM t NATURAL JOIN u":       "line 1:17: NATURAL is not supported",
	"SELECT transform(a, x -> x)":          "line 1:23: -> (a lambda) is not supported; UNNEST the array or map, and gather the results with array_agg",
	"SELECT a::double":                     "line 1:9: :: (write CAST(x AS type)) is not supported",
	"SELECT a + INTERVAL '1 day'":          "line 1:12: this form of INTERVAL is not supported; " + waysAround[looseInterval],
	"EXPLAIN ANALYZE SELECT 1":             "line 1:1: EXPLAIN ANALYZE is not supported",
}

func TestMistakesAreNamedAndPlaced(t *testing.T) {
	for text, want := range mistakes {
		_, err := Parse(text)
		assert.EqualError(t, err, want, text)
		assert.ErrorIs(t, err, types.SyntaxError, text)
	}
}

func TestNestingIsBounded(t *testing.T) {
	const n = 100_000
	for _, text := range []string{
		strings.Repeat("(", n), strings.Repeat("f(", n), strings.Repeat("ARRAY[", n), strings.Repeat("(SELECT ", n),
		strings.Repeat("NOT ", n) + "a", strings.Repeat("- ", n) + "a", strings.Repeat("a + ", n) + "a",
		"a" + strings.Repeat(".a", n), strings.Repeat("CASE WHEN a THEN ", n) + "1" + strings.Repeat(" END", n),
	} {
		_, err := ParseExpression(text)
		assert.ErrorContains(t, err, "beyond the limit", text[:20])
	}
	_, err := ParseExpression(strings.Repeat("f(", limit.Parentheses) + strings.Repeat(")", limit.Parentheses))
	assert.NoError(t, err)
}

func TestLongListsStayFlat(t *testing.T) {
	const n = 100_000
	for _, text := range []string{"a" + strings.Repeat(" OR a = 1", n), "a IN (1" + strings.Repeat(", 1", n-1) + ")"} {
		e, err := ParseExpression(text)
		require.NoError(t, err)
		assert.Equal(t, n+1, len(e.Args))
	}
}

func FuzzParse(f *testing.F) {
	for text := range trees {
		f.Add("SELECT " + text)
	}
	for text := range mistakes {
		f.Add(text)
	}
	f.Add(`EXPLAIN WITH a(x) AS (VALUES (1, 2)) SELECT DISTINCT a.*, count(*) FILTER (WHERE x) n FROM a LEFT JOIN 'b'
		USING (x), UNNEST(y) WITH ORDINALITY u GROUP BY 1 HAVING CAST(x AS row(a int)) ORDER BY 1 DESC NULLS FIRST LIMIT 1;`)
	f.Fuzz(func(t *testing.T, text string) {
		statement, err := Parse(text)
		if err == nil && statement.Query == nil {
			t.Fatal("no query and no error")
		}
		if err != nil && (!errors.Is(err, types.SyntaxError) || !strings.HasPrefix(err.Error(), "line ")) {
			t.Fatalf("not a placed SYNTAX_ERROR: %v", err)
		}
	})
}
