package conformance

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rhumb-geo/rhumb/functions"
)

func casesOf(t *testing.T, lines string) []Case {
	t.Helper()
	cases, err := readCases([]byte(lines), "own")
	require.NoError(t, err)
	return cases
}

func TestTheReportShowsFailuresAndCounts(t *testing.T) {
	report, err := Run(t.Context(), casesOf(t, `{"sql": "SELECT 1; -- one", "rows": [[1]]}
		{"sql": "SELECT '\u001b[2J'", "rows": [[3]]}
		{"sql": "SELECT nothing", "rows": [[4]]}`), Local(functions.Registry(), Options{}))
	require.NoError(t, err)
	assert.Equal(t, 2, report.Failed())
	text := report.Text(1)
	assert.Contains(t, text, "FAIL own:2")
	assert.Contains(t, text, "and 1 more in own")
	assert.Regexp(t, `total +3 +1 +2 +0`, text)
	assert.NotContains(t, text, "\x1b")
}

func TestOpenCasesAreCountedApart(t *testing.T) {
	report, err := Run(t.Context(), casesOf(t, `{"sql": "SELECT 1", "rows": [[1]]}
		{"sql": "SELECT 2", "match": "open"}
		{"sql": "SELECT ST_GeometryFromText('POINT (')", "match": "open"}
		{"sql": "SELECT nothing", "match": "open"}`), Local(functions.Registry(), Options{}))
	require.NoError(t, err)
	assert.Regexp(t, `cases +passed +failed +known +open\n.*\ntotal +4 +1 +1 +0 +2\n`, report.Text(0))
}

func TestAKnownDifferenceFailsOnceItPasses(t *testing.T) {
	knownDifferences["SELECT 7"] = "a reason"
	t.Cleanup(func() { delete(knownDifferences, "SELECT 7") })
	report, err := Run(t.Context(), casesOf(t, `{"sql": "SELECT 7", "rows": [[8]]}
		{"sql": "SELECT 7", "rows": [[7]]}`), Local(functions.Registry(), Options{}))
	require.NoError(t, err)
	require.NoError(t, report[0].Problem)
	assert.Equal(t, "a reason", report[0].Known)
	assert.ErrorContains(t, report[1].Problem, "listed as a known difference")
}

func TestACancelledRunHasNoReport(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	_, err := Run(ctx, casesOf(t, `{"sql": "SELECT 1", "rows": [[1]]}`), func(context.Context, string) (Answer, error) {
		cancel()
		return Answer{}, nil
	})
	assert.ErrorIs(t, err, context.Canceled)
}
