package remote_test

import (
	"fmt"
	"net/http"
	"os/exec"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rhumb-geo/rhumb"
	"github.com/rhumb-geo/rhumb/functions"
	"github.com/rhumb-geo/rhumb/internal/dev/servertest"
	"github.com/rhumb-geo/rhumb/remote"
)

func TestAProgramOpensURLsOnlyIfItAsks(t *testing.T) {
	server := servertest.Start(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "n\n7\n") })
	sql := "SELECT n FROM '" + server.URL + "/a.csv?sig=SECRET'"
	_, err := rhumb.Query(t.Context(), functions.Registry(), sql, rhumb.Options{})
	require.ErrorContains(t, err, "/a.csv: this program does not open URLs")
	assert.Empty(t, server.TakeRequests())

	result, err := rhumb.Query(t.Context(), functions.Registry(), sql, rhumb.Options{Network: remote.Network()})
	require.NoError(t, err)
	defer result.Release()
	require.True(t, result.Next(), result.Err())
	assert.Equal(t, "[7]", result.RecordBatch().Column(0).String())
}

func TestAWorkerWithPrestosFunctionsLinksNoClientAndNoAddition(t *testing.T) {
	packages, err := exec.CommandContext(t.Context(), "go", "list", "-deps", "../capi", "../functions").Output()
	require.NoError(t, err)
	require.Contains(t, string(packages), "rhumb/geos\n")
	for _, name := range []string{"/aws/", "/format/objects", "/native/proj", "/native/h3"} {
		assert.NotContains(t, string(packages), name)
	}
}
