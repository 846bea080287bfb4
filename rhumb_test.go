package rhumb_test

import (
	"context"
	"errors"
	"os/exec"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/stretchr/testify/require"

	"github.com/rhumb-geo/rhumb"
	"github.com/rhumb-geo/rhumb/functions"
	"github.com/rhumb-geo/rhumb/internal/dev/geostest"
	"github.com/rhumb-geo/rhumb/types"
)

var presto = functions.Registry()

const (
	threePoints = "SELECT i, ST_Point(i, 2 * i) AS g FROM UNNEST(sequence(1, 3)) t(i)"
	endless     = `SELECT ST_Buffer(ST_Point(a, b), 1)
		FROM UNNEST(sequence(1, 10000)) x(a) CROSS JOIN UNNEST(sequence(1, 10000)) y(b)`
)

func TestMain(m *testing.M) { geostest.Main(m) }

// checked returns options whose allocator must be empty when the test ends.
func checked(t *testing.T, tables map[string]rhumb.Table) rhumb.Options {
	allocator := memory.NewCheckedAllocator(memory.NewGoAllocator())
	t.Cleanup(func() { allocator.AssertSize(t, 0) })
	return rhumb.Options{Allocator: allocator, Tables: tables, Threads: 3}
}

func start(t *testing.T, sql string, options rhumb.Options) *rhumb.Result {
	result, err := rhumb.Query(t.Context(), presto, sql, options)
	require.NoError(t, err)
	return result
}

func firstColumn(t *testing.T, result *rhumb.Result) (values []string) {
	defer result.Release()
	for result.Next() {
		for i := range int(result.RecordBatch().NumRows()) {
			values = append(values, strings.Clone(result.RecordBatch().Column(0).ValueStr(i)))
		}
	}
	require.NoError(t, result.Err())
	return values
}

func TestOneResultIsAnotherQuerysStream(t *testing.T) {
	points := start(t, threePoints, checked(t, nil))
	extension, _ := points.Schema().Field(1).Metadata.GetValue("ARROW:extension:name")
	require.Equal(t, "geoarrow.wkb", extension)
	options := checked(t, map[string]rhumb.Table{"my.Points": rhumb.Stream(points)})
	result := start(t, "SELECT ST_AsText(b.g) FROM my.points a JOIN MY.POINTS b ON a.i = b.i - 1 ORDER BY a.i", options)
	points.Release()
	require.Equal(t, []string{"POINT (2 4)", "POINT (3 6)"}, firstColumn(t, result))
	require.EqualValues(t, 6, result.Stats().RowsRead)

	_, err := rhumb.Query(t.Context(), presto, "SELECT * FROM my.points", options)
	require.ErrorContains(t, err, "table my.Points: the stream has already been read")
}

func TestRecordsAreRetainedAndServeManyQueries(t *testing.T) {
	points := start(t, threePoints, checked(t, nil))
	require.True(t, points.Next())
	options := checked(t, map[string]rhumb.Table{"p": rhumb.Records(points.Schema(), points.RecordBatch(), points.RecordBatch())})
	first, second := start(t, "SELECT sum(ST_Y(g)) FROM p", options), start(t, "SELECT count(*) FROM p", options)
	points.Release()
	require.Equal(t, []string{"24"}, firstColumn(t, first))
	require.Equal(t, []string{"6"}, firstColumn(t, second))
}

func TestReleaseStopsTheStatement(t *testing.T) {
	start(t, endless, checked(t, nil)).Release()
	result := start(t, endless, checked(t, nil))
	require.True(t, result.Next())
	result.Release()
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	result, err := rhumb.Query(ctx, presto, endless, checked(t, nil))
	require.NoError(t, err)
	defer result.Release()
	for result.Next() {
		cancel()
	}
	cancel()
	require.ErrorIs(t, result.Err(), context.Canceled)
	require.False(t, result.Next())
}

func TestErrorInTheData(t *testing.T) {
	result := start(t, "SELECT ST_X(ST_Envelope(g)) FROM ("+threePoints+")", checked(t, nil))
	defer result.Release()
	require.False(t, result.Next())
	require.Equal(t, types.InvalidFunctionArgument, types.CodeOf(result.Err(), ""))
}

func TestMistakes(t *testing.T) {
	broken := array.ReaderFromIter(arrow.NewSchema(nil, nil), func(yield func(arrow.RecordBatch, error) bool) {
		yield(nil, errors.New("the line dropped"))
	})
	defer broken.Release()
	options := checked(t, map[string]rhumb.Table{
		"a": rhumb.File("absent.csv"), "zero": {}, "B": {}, "b": {}, "broken": rhumb.Stream(broken),
	})
	for name, message := range map[string]string{
		"c": "the tables are B, a, b, broken, zero", "a": "absent.csv", "zero": "not made by", "b": "letter case", "broken": "the line dropped",
	} {
		_, err := rhumb.Query(t.Context(), presto, "SELECT * FROM "+name, options)
		require.ErrorContains(t, err, message)
	}
	_, err := rhumb.Query(t.Context(), nil, "SELECT 1", rhumb.Options{})
	require.ErrorContains(t, err, "needs a registry")
	_, err = rhumb.Query(t.Context(), presto, "SELECT 1", rhumb.Options{Threads: -1})
	require.ErrorContains(t, err, "cannot be negative")
}

func TestAPrestoOnlyProgramLinksNoAdditions(t *testing.T) {
	linked, err := exec.CommandContext(t.Context(), "go", "list", "-deps", ".", "./functions").Output()
	require.NoError(t, err)
	require.Contains(t, string(linked), "rhumb/geos\n")
	require.NotContains(t, string(linked), "functions/extra")
	require.NotContains(t, string(linked), "twpayne/go-geos")
}
