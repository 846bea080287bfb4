// The race detector makes a sync.Pool drop some of what it is given, and so adds allocations.

//go:build !race

package textfile

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/types"
)

func TestScansAllocateByTheBlockAndNotByTheRow(t *testing.T) {
	const rows = 20000
	for name, text := range map[string]string{
		"a.csv": "name,n,lon,lat\n" + strings.Repeat(`"a ""b""",12,1.5,-2.25`+"\n", rows),
		"a.geojsonl": strings.Repeat(`{"type":"Feature","properties":{"s":"a\nb","n":1,"x":1.5},`+
			`"geometry":{"type":"Point","coordinates":[1,2]}}`+"\n", rows),
	} {
		source := read(t, name, text).source
		request := table.Request{Columns: []int{0, 1, 2, len(source.Fields()) - 1}, Stats: &table.Stats{}}
		allocations := testing.AllocsPerRun(1, func() { require.NoError(t, scanAll(t, source, request, func(types.Batch) {})) })
		assert.Less(t, allocations, rows/10.0, name)
	}
}
