// The race detector makes a sync.Pool drop some of what it is given, and so adds allocations.

//go:build !race

package textfile_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rhumb-geo/rhumb/internal/dev/texttest"
	"github.com/rhumb-geo/rhumb/types"
)

func TestScansAllocateByTheBlockAndNotByTheRow(t *testing.T) {
	const rows = 20000
	for format, text := range map[*texttest.Format]string{
		&csvFormat: "name,n,lon,lat\n" + strings.Repeat(`"a ""b""",12,1.5,-2.25`+"\n", rows),
		&geoJSONFormat: strings.Repeat(`{"type":"Feature","properties":{"s":"a\nb","n":1,"x":1.5},`+
			`"geometry":{"type":"Point","coordinates":[1,2]}}`+"\n", rows),
	} {
		source := format.Read(t, text).Source
		columns := []int{0, 1, 2, len(source.Fields()) - 1}
		allocations := testing.AllocsPerRun(1, func() { require.NoError(t, texttest.Scan(t, source, columns, func(types.Batch) {})) })
		assert.Less(t, allocations, rows/10.0, format.Name)
	}
}
