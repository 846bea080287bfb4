package extra_test

import (
	"io/fs"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rhumb-geo/rhumb/conformance"
	"github.com/rhumb-geo/rhumb/functions"
	"github.com/rhumb-geo/rhumb/functions/extra"
	"github.com/rhumb-geo/rhumb/internal/geostest"
)

func TestMain(m *testing.M) { geostest.Main(m) }

var withAdditions = functions.Registry().With(extra.Functions()...)

func TestPostGIS(t *testing.T) {
	folder := os.DirFS("../../conformance/postgis")
	files, err := fs.Glob(folder, "*.jsonl")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		t.Run(strings.TrimSuffix(file, ".jsonl"), func(t *testing.T) {
			cases, err := conformance.Load(folder, file)
			require.NoError(t, err)
			require.NotEmpty(t, cases)
			report, err := conformance.Run(t.Context(), cases, conformance.Local(withAdditions, conformance.Options{}))
			require.NoError(t, err)
			if report.Failed() > 0 {
				t.Error(report.Text(40))
			}
		})
	}
}
