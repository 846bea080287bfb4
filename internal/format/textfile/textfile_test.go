package textfile_test

import (
	"context"
	"io"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/rhumb-geo/rhumb/internal/dev/texttest"
	"github.com/rhumb-geo/rhumb/internal/format/csv"
	"github.com/rhumb-geo/rhumb/internal/format/geojson"
	"github.com/rhumb-geo/rhumb/internal/format/textfile"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/types"
)

var (
	csvFormat = texttest.Format{Name: "a.csv", Open: func(ctx context.Context, file textfile.File) (table.Source, error) {
		return csv.Open(ctx, file, ',')
	}}
	geoJSONFormat = texttest.Format{Name: "a.geojson", Open: geojson.Open}
)

func TestReadersShareAScanAndPlacesRestoreItsOrder(t *testing.T) {
	for name, format := range map[string]texttest.Format{"cities_small.csv": csvFormat, "countries_small.geojson": geoJSONFormat} {
		want, err := format.InBlocksOf(512).ReadPath(t, "../../../examples/"+name)
		require.NoError(t, err)
		stats := &table.Stats{}
		scan, err := want.Source.Scan(t.Context(), table.Request{Columns: []int{0, 0}, Threads: 4, Stats: stats})
		require.NoError(t, err)
		var parts sync.Map
		var running sync.WaitGroup
		for range 4 {
			reader := scan.NewReader()
			running.Go(func() {
				batch, place, err := reader.Next()
				for ; err == nil; batch, place, err = reader.Next() {
					parts.Store(place.Part, append([]int64{}, types.Values[int64](batch.Columns[1])...))
				}
				assert.ErrorIs(t, err, io.EOF)
			})
		}
		running.Wait()
		require.NoError(t, scan.Close())
		var ids []int64
		for part := range int64(1000) {
			if values, ok := parts.Load(part); ok {
				ids = append(ids, values.([]int64)...)
			}
		}
		assert.Equal(t, types.Values[int64](want.Batch.Columns[0]), ids)
		assert.EqualValues(t, len(ids), stats.RowsRead.Load())
		assert.EqualValues(t, len(ids), stats.RowsExpected.Load())
	}
}

func TestAFileThatChangesAfterOpeningIsAnError(t *testing.T) {
	for format, parts := range map[*texttest.Format]struct{ head, row string }{
		&csvFormat:     {"a\n", "1\n"},
		&geoJSONFormat: {"", `{"type":"Feature","properties":{"a":1}}` + "\n"},
	} {
		rows := func(n int) string { return parts.head + strings.Repeat(parts.row, n) }
		many := 2 * textfile.BufferBytes / len(parts.row) // so that the end is not read with the first block
		for name, changed := range map[string]string{
			"emptied": "", "shrunk": rows(many - 1), "grown": rows(many + 1), "edited": rows(many-1) + strings.Replace(parts.row, "1", "2", 1),
		} {
			for _, whileReading := range []bool{false, true} {
				path := format.Save(t, rows(many))
				source, err := format.Open(t.Context(), textfile.File{
					Path: path, Stored: texttest.Find(t, path), Threads: 1, BlockBytes: 4096, Warn: func(string) {},
				})
				require.NoError(t, err)
				stat, err := os.Stat(path)
				require.NoError(t, err)
				change := sync.OnceFunc(func() {
					require.NoError(t, os.WriteFile(path, []byte(changed), 0o600))
					require.NoError(t, os.Chtimes(path, stat.ModTime(), stat.ModTime()))
				})
				if !whileReading {
					change()
				}
				err = texttest.Scan(t, source, nil, func(types.Batch) { change() })
				assert.ErrorContains(t, err, "has changed since it was opened", "%s %s", format.Name, name)
			}
		}
	}
}
