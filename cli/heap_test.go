package cli

import (
	"io"
	"runtime/debug"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rhumb-geo/rhumb/internal/format/render"
	"github.com/rhumb-geo/rhumb/types"
)

func TestOnlyLargeRowsHurryTheCollector(t *testing.T) {
	const usual = 100
	defer debug.SetGCPercent(debug.SetGCPercent(usual))
	sink := &sparingSink{Sink: render.NewJSON(io.Discard, []types.Field{{Name: "v", Type: types.Varchar}}, nil)}
	paceAfter := func(bytes int) int {
		require.NoError(t, sink.Write(types.Batch{Columns: []*types.Column{types.ColumnOf(strings.Repeat("a", bytes))}, Rows: 1}))
		pace := debug.SetGCPercent(usual)
		debug.SetGCPercent(pace)
		return pace
	}
	assert.Equal(t, usual, paceAfter(100))
	assert.Less(t, paceAfter(8000), usual)
	assert.Less(t, paceAfter(8000), usual)
	sink.close()
	assert.Equal(t, usual, paceAfter(100))
}
