package extra_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rhumb-geo/rhumb/conformance"
	"github.com/rhumb-geo/rhumb/functions"
	"github.com/rhumb-geo/rhumb/functions/extra"
	"github.com/rhumb-geo/rhumb/internal/dev/geostest"
)

func TestMain(m *testing.M) { geostest.Main(m) }

var withAdditions = functions.Registry().With(extra.Functions()...)

func TestPostGIS(t *testing.T) {
	presto, err := conformance.Required(functions.Registry())
	require.NoError(t, err)
	all, err := conformance.Required(withAdditions)
	require.NoError(t, err)
	files, err := filepath.Glob("../../conformance/postgis/*.jsonl")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		family := strings.TrimSuffix(filepath.Base(file), ".jsonl")
		t.Run(family, func(t *testing.T) {
			cases := slices.DeleteFunc(slices.Clone(all[len(presto):]), func(c conformance.Case) bool { return c.Family != family })
			require.NotEmpty(t, cases)
			report, err := conformance.Run(t.Context(), cases, conformance.Local(withAdditions, conformance.Options{}))
			require.NoError(t, err)
			if report.Failed() > 0 {
				t.Error(report.Text(40))
			}
		})
	}
}
