package conformance

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rhumb-geo/rhumb/functions"
	"github.com/rhumb-geo/rhumb/internal/dev/geostest"
)

func TestMain(m *testing.M) { geostest.Main(m) }

func recordedCases(t *testing.T, keep func(Case) bool) []Case {
	t.Helper()
	cases, err := Recorded()
	require.NoError(t, err)
	return slices.DeleteFunc(cases, func(c Case) bool { return !keep(c) })
}

func TestEveryRecordedCasePasses(t *testing.T) {
	require.NoError(t, Verify(t.Context(), functions.Registry()))
}

func TestJoinsPassInPartitions(t *testing.T) {
	cases := recordedCases(t, func(c Case) bool { return c.Family == "joins" || c.Family == "reports" })
	require.NotEmpty(t, cases)
	report, err := Run(t.Context(), cases, Local(functions.Registry(), Options{Partitions: 7}))
	require.NoError(t, err)
	require.Zero(t, report.Failed(), report.Text(10))
}

func TestKnownDifferencesAreFewAndRecorded(t *testing.T) {
	require.LessOrEqual(t, len(knownDifferences), 10, "the list is for what no general rule can meet")
	require.Len(t, recordedCases(t, func(c Case) bool { return knownDifferences[c.SQL] != "" }), len(knownDifferences))
}

func TestEverySignatureOfPrestoResolves(t *testing.T) {
	text, err := os.ReadFile("signatures.jsonl")
	require.NoError(t, err)
	require.Equal(t, 97, bytes.Count(text, []byte("\n")))
	declared := map[string]string{}
	for _, f := range functions.Registry().Functions() {
		signature := f.Impl.Signature()
		declared[strings.ToLower(f.Name)+" "+strings.Join(signature.Arguments, ",")] = signature.Returns
	}
	for line := range bytes.Lines(text) {
		var want struct {
			Name, Returns string
			Arguments     []string
		}
		require.NoError(t, decodeJSON(line, &want))
		got := declared[want.Name+" "+strings.Join(want.Arguments, ",")]
		assert.Equal(t, plainTypes([]string{want.Returns}), plainTypes([]string{got}), "%s", line)
	}
}
