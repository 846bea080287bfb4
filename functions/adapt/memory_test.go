package adapt_test

import (
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twpayne/go-geos"

	"github.com/rhumb-geo/rhumb/types"
)

const batchRows = 1000

func batchOfLines() types.Batch {
	line := new(types.Arena).LineString([]float64{0, 0, 3, 4, 6, 0})
	return types.Batch{Rows: batchRows, Columns: []*types.Column{types.ColumnOf(slices.Repeat([]types.Geometry{line}, batchRows)...)}}
}

func residentBytes(t *testing.T) int {
	t.Helper()
	debug.FreeOSMemory()
	statm, err := os.ReadFile("/proc/self/statm")
	if err != nil {
		t.Skipf("resident memory is read from Linux's /proc: %v", err)
	}
	var size, pages int
	_, err = fmt.Sscan(string(statm), &size, &pages)
	require.NoError(t, err)
	return pages * os.Getpagesize()
}

// The bound allows for noise, but not for 9 bytes lost by each call.
func TestAMillionCallsLeaveResidentMemoryFlat(t *testing.T) {
	evaluator, batch := evaluatorOf(t, (*geos.Geom).Reverse), batchOfLines()
	defer evaluator.Close()
	call := func(times int) {
		for range times / batchRows {
			_, err := evaluator.Evaluate(t.Context(), batch, types.AllRows(batchRows))
			require.NoError(t, err)
		}
	}
	call(50_000)
	before := residentBytes(t)
	call(1_000_000)
	after := residentBytes(t)
	t.Logf("resident memory went from %d kB to %d kB", before>>10, after>>10)
	require.Less(t, after-before, 8<<20)
}

func BenchmarkCall(b *testing.B) {
	evaluator, batch := evaluatorOf(b, (*geos.Geom).Reverse), batchOfLines()
	defer evaluator.Close()
	for b.Loop() {
		_, err := evaluator.Evaluate(b.Context(), batch, types.AllRows(batchRows))
		require.NoError(b, err)
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*batchRows), "ns/row")
}
