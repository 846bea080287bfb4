// These tests run the example worker, and judge its answers by the rules of package conformance.
package answers_test

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rhumb-geo/rhumb/conformance"
	"github.com/rhumb-geo/rhumb/functions"
	"github.com/rhumb-geo/rhumb/internal/host/sql"
	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

func builtWorker(tb testing.TB) string {
	tb.Helper()
	program := os.Getenv("RHUMB_WORKER")
	if program == "" {
		tb.Skip("RHUMB_WORKER does not name the built worker: run `make worker-test`")
	}
	return program
}

// run returns what the worker printed. A leak makes it fail, if it was built with the sanitizer.
func run(tb testing.TB, args ...string) (output, notices string) {
	tb.Helper()
	var stderr bytes.Buffer
	command := exec.CommandContext(tb.Context(), builtWorker(tb), args...)
	command.Stderr = &stderr
	stdout, err := command.Output()
	require.NoError(tb, err, stderr.String())
	return string(stdout), stderr.String()
}

func fileOf(tb testing.TB, lines []string) string {
	tb.Helper()
	path := filepath.Join(tb.TempDir(), "lines")
	require.NoError(tb, os.WriteFile(path, []byte(strings.Join(lines, "\n")), 0o600))
	return path
}

func decodeLines[T any](t *testing.T, text string) (values []T) {
	t.Helper()
	decoder := json.NewDecoder(strings.NewReader(text))
	for decoder.UseNumber(); decoder.More(); {
		var value T
		require.NoError(t, decoder.Decode(&value))
		values = append(values, value)
	}
	return values
}

// asRecorded turns a value as it crossed the C interface into what Presto's clients see.
func asRecorded(t *testing.T, sqlType string, value any) any {
	t.Helper()
	if value == nil {
		return nil
	}
	if element, isArray := strings.CutPrefix(sqlType, "array("); isArray {
		elements := value.([]any)
		for i := range elements {
			elements[i] = asRecorded(t, strings.TrimSuffix(element, ")"), elements[i])
		}
		return elements
	}
	switch sqlType {
	case "BingTile":
		packed, err := value.(json.Number).Int64()
		require.NoError(t, err)
		text, err := json.Marshal(types.BingTile(packed))
		require.NoError(t, err)
		return decodeLines[any](t, string(text))[0]
	case "varbinary", "Geometry", "SphericalGeography":
		raw, err := hex.DecodeString(value.(string))
		require.NoError(t, err)
		if sqlType == "varbinary" {
			return base64.StdEncoding.EncodeToString(raw)
		}
		g, err := serde.ReadPresto(new(types.Arena), raw)
		require.NoError(t, err)
		return string(serde.AppendWKT(nil, g))
	default:
		return value
	}
}

// scalarCases returns the recorded cases that read no table, and their lists of expressions.
func scalarCases(t *testing.T) (cases []conformance.Case, lists []string) {
	t.Helper()
	recorded, err := conformance.Recorded()
	require.NoError(t, err)
	for _, c := range recorded {
		list, isSelect := strings.CutPrefix(c.SQL, "SELECT ")
		if _, err := sql.ParseExpression("ARRAY[" + list + "]"); isSelect && err == nil && !strings.Contains(list, "SELECT ") {
			cases, lists = append(cases, c), append(lists, strings.ReplaceAll(list, "\n", " "))
		}
	}
	require.Greater(t, len(cases), len(recorded)*9/10)
	return cases, lists
}

func TestRecordedScalarCases(t *testing.T) {
	builtWorker(t)
	for name, flags := range map[string][]string{"nested": nil, "call by call": {"--call-by-call"}} {
		t.Run(name, func(t *testing.T) {
			cases, lists := scalarCases(t)
			output, _ := run(t, append([]string{"answer", fileOf(t, lists)}, flags...)...)
			answers := map[string]conformance.Answer{}
			for i, answer := range decodeLines[conformance.Answer](t, output) {
				for column, sqlType := range answer.Types {
					answer.Rows[0][column] = asRecorded(t, sqlType, answer.Rows[0][column])
				}
				answers[cases[i].SQL] = answer
			}
			report, err := conformance.Run(t.Context(), cases, func(_ context.Context, sql string) (conformance.Answer, error) {
				if answer, ok := answers[sql]; ok {
					return answer, nil
				}
				return conformance.Answer{}, fmt.Errorf("the worker did not answer %s", sql)
			})
			require.NoError(t, err)
			require.Zero(t, report.Failed(), report.Text(20))
			t.Log(len(cases), "cases")
		})
	}
}

// query runs SQL on rhumb's own host, which does not go through C.
func query(t *testing.T, statement string) [][]any {
	t.Helper()
	answer, err := conformance.Local(functions.Registry(), conformance.Options{})(t.Context(), statement)
	require.NoError(t, err)
	require.Nil(t, answer.Error)
	return answer.Rows
}

// shapes holds the same geometries as a file for the worker and as a table (n, g) for SQL.
type shapes struct{ file, table string }

func shapesOf(t *testing.T, statement string) shapes {
	t.Helper()
	var lines []string
	for _, row := range query(t, statement) {
		lines = append(lines, row[0].(string))
	}
	return shapes{fileOf(t, lines), "(SELECT n - 1 AS n, ST_GeometryFromText(wkt) AS g FROM UNNEST(ARRAY['" +
		strings.Join(lines, "', '") + "']) WITH ORDINALITY AS t(wkt, n))"}
}

// The cities come three times over, a little apart, so that there are batches for several threads.
const (
	cities    = "SELECT ST_Point(longitude + d, latitude) FROM '../../cities_small.csv', UNNEST(ARRAY[0, 0.5, 1]) AS t(d)"
	countries = "SELECT geometry FROM '../../countries_small.geojson'"
)

func TestJoinsGiveThePairsOfTheNestedLoop(t *testing.T) {
	builtWorker(t)
	points, polygons := shapesOf(t, cities), shapesOf(t, countries)
	for condition, sides := range map[string][2]shapes{
		"ST_Contains(b, p)":        {points, polygons},
		"ST_Intersects(p, b)":      {polygons, polygons},
		"ST_Distance(p, b) <= 0.7": {points, points},
	} {
		// coalesce hides the condition from the planner, so that no index has a part in the answer.
		want := query(t, fmt.Sprintf("SELECT i, j FROM %s AS l(i, p), %s AS r(j, b) WHERE coalesce(%s, false) ORDER BY 1, 2",
			sides[0].table, sides[1].table, condition))
		require.Greater(t, len(want), 500)
		output, _ := run(t, "join", condition, sides[0].file, sides[1].file)
		require.Equal(t, want, decodeLines[[]any](t, output), condition)
		output, notices := run(t, "join", condition, sides[0].file, sides[1].file, "8")
		require.Equal(t, want, decodeLines[[]any](t, output), condition)
		require.NotContains(t, notices, " 1 partitions")
	}
}

func TestAggregatesInStagesGiveThoseOfOne(t *testing.T) {
	builtWorker(t)
	const groups = 3
	polygons := shapesOf(t, countries+" WHERE ST_IsValid(geometry)")
	for function, sqlType := range map[string]string{
		"convex_hull_agg": "Geometry", "geometry_union_agg": "Geometry", "spatial_partitioning": "varchar",
	} {
		want := conformance.Case{SQL: fmt.Sprintf("SELECT %s(g) FROM %s GROUP BY n %% %d ORDER BY min(n)", function, polygons.table, groups)}
		want.Rows = query(t, want.SQL)
		output, _ := run(t, "aggregate", function, polygons.file, strconv.Itoa(groups))
		var got conformance.Answer
		for _, value := range decodeLines[any](t, output) {
			got.Rows = append(got.Rows, []any{asRecorded(t, sqlType, value)})
		}
		require.NoError(t, want.Compare(t.Context(), got), function)
	}
}
