package host_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rhumb-geo/rhumb/types"
)

// sampleQueries returns the statements of testdata/queries.txt, each with what it should give.
func sampleQueries(t testing.TB) (statements, expected []string) {
	text, err := os.ReadFile("testdata/queries.txt")
	require.NoError(t, err)
	lines := slices.DeleteFunc(strings.Split(string(text), "\n"), func(line string) bool { return line == "" || line[0] == '#' })
	for pair := range slices.Chunk(lines[1:], 2) {
		statements = append(statements, lines[0]+"\n"+pair[0])
		expected = append(expected, strings.TrimSuffix(strings.TrimPrefix(pair[1], "rhumb: "), "(none)"))
	}
	return statements, expected
}

func TestQueries(t *testing.T) {
	statements, expected := sampleQueries(t)
	for i, statement := range statements {
		_, name, _ := strings.Cut(statement, "\n")
		t.Run(name, func(t *testing.T) {
			config := tables{}.config(3)
			if _, _, err := collect(t.Context(), statement, config); err != nil {
				got := string(types.CodeOf(err, "no code")) + " " + err.Error()
				assert.True(t, expected[i] != "" && strings.HasPrefix(got, expected[i]), "want %s\n got %s", expected[i], got)
			} else {
				assert.Equal(t, expected[i], answer(t, statement, config))
			}
		})
	}
}

func TestAWholeStatementMayStandInParentheses(t *testing.T) {
	assert.Equal(t, "1; 2", answer(t, "(SELECT x FROM (VALUES 1, 2) t(x));", tables{}.config(1)))
	assert.Equal(t, "2", answer(t, "(SELECT x FROM (VALUES 1, 2) t(x)) ORDER BY x DESC LIMIT 1", tables{}.config(1)))
}
