package rhumb_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rhumb-geo/rhumb"
	"github.com/rhumb-geo/rhumb/conformance"
	"github.com/rhumb-geo/rhumb/functions/extra"
)

// Each .jsonl file in testdata/faults has cases of faults that users of other tools have reported, with the
// right values. $FILES stands for the folder of their inputs.
func TestKnownFaultsStayFixed(t *testing.T) {
	cases, err := conformance.Load(os.DirFS("testdata"), "faults")
	require.NoError(t, err)
	require.NotEmpty(t, cases)
	for i := range cases {
		cases[i].SQL = strings.ReplaceAll(cases[i].SQL, "$FILES", "testdata/faults/files")
	}
	report, err := conformance.Run(t.Context(), cases, conformance.Local(presto.With(extra.Functions()...), conformance.Options{}))
	require.NoError(t, err)
	require.Zero(t, report.Failed(), report.Text(len(cases)))
}

func TestABitFlippedUnderAChecksumIsRefused(t *testing.T) {
	for _, name := range []string{"crc_struct", "crc_native_point"} {
		result := start(t, "SELECT * FROM 'testdata/faults/files/"+name+".parquet'", rhumb.Options{})
		require.False(t, result.Next())
		require.ErrorContains(t, result.Err(), "its checksum is wrong")
		result.Release()
	}
}
