package textfile

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rhumb-geo/rhumb/internal/format/render"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/types"
)

// content is a whole table: `name type` for each field, and each row as JSON.
type content struct {
	fields   string
	rows     []string
	warnings string
	source   table.Source
	batch    types.Batch
}

func useBlocksOf(tb testing.TB, size int) {
	before := blockBytes
	blockBytes = size
	tb.Cleanup(func() { blockBytes = before })
}

func save(tb testing.TB, name, text string) string {
	path := filepath.Join(tb.TempDir(), name)
	require.NoError(tb, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func openPath(tb testing.TB, path string, warn table.Warn) (table.Source, error) {
	options := Options{Threads: 3, Warn: warn}
	if strings.HasSuffix(path, ".csv") {
		return OpenCSV(tb.Context(), path, ',', options)
	}
	return OpenGeoJSON(tb.Context(), path, options)
}

func readPath(tb testing.TB, path string) (c content, err error) {
	var mutex sync.Mutex
	c.source, err = openPath(tb, path, func(message string) {
		mutex.Lock()
		defer mutex.Unlock()
		c.warnings += strings.TrimPrefix(message, path) + "\n"
	})
	if err != nil {
		return c, err
	}
	request := table.Request{Threads: 1, Stats: &table.Stats{}}
	var fields []string
	for i, field := range c.source.Fields() {
		request.Columns, fields = append(request.Columns, i), append(fields, field.Name+" "+field.Type.String())
	}
	c.fields = strings.Join(fields, ", ")
	all := types.NewBatchBuilder(c.source.Fields())
	err = scanAll(tb, c.source, request, func(batch types.Batch) { all.Append(batch, types.AllRows(batch.Rows)) })
	c.batch = all.Batch()
	for row := range int32(c.batch.Rows) {
		c.rows = append(c.rows, string(render.AppendJSONRow(nil, c.batch.Columns, row)))
	}
	return c, err
}

func scanAll(tb testing.TB, source table.Source, request table.Request, visit func(types.Batch)) error {
	scan, err := source.Scan(tb.Context(), request)
	if err != nil {
		return err
	}
	defer scan.Close()
	for reader := scan.NewReader(); ; {
		batch, _, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		visit(batch)
	}
}

func read(tb testing.TB, name, text string) content {
	tb.Helper()
	c, err := readPath(tb, save(tb, name, text))
	require.NoError(tb, err)
	return c
}

// refusal returns the message for a bad file, from its name on.
func refusal(tb testing.TB, name, text string) string {
	tb.Helper()
	path := save(tb, name, text)
	_, err := readPath(tb, path)
	require.ErrorIs(tb, err, types.GenericUserError)
	return strings.TrimPrefix(err.Error(), filepath.Dir(path)+"/")
}

func TestReadersShareAScanAndPlacesRestoreItsOrder(t *testing.T) {
	useBlocksOf(t, 512)
	for _, path := range []string{"../../../examples/cities_small.csv", "../../../examples/countries_small.geojson"} {
		want, err := readPath(t, path)
		require.NoError(t, err)
		stats := &table.Stats{}
		scan, err := want.source.Scan(t.Context(), table.Request{Columns: []int{0, 0}, Threads: 4, Stats: stats})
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
		assert.Equal(t, types.Values[int64](want.batch.Columns[0]), ids)
		assert.EqualValues(t, len(ids), stats.RowsRead.Load())
		assert.EqualValues(t, len(ids), stats.RowsExpected.Load())
	}
}

func TestAFileThatChangesAfterOpeningIsAnError(t *testing.T) {
	for name, texts := range map[string][2]string{
		"a.csv":     {"a\n1\n", "a\nx\n"},
		"a.geojson": {`{"type":"Feature","properties":{"a":1}}`, `{"type":"Feature","properties":{"b":1}}`},
	} {
		path := save(t, name, texts[0])
		source, err := openPath(t, path, func(string) {})
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(path, []byte(texts[1]), 0o600))
		err = scanAll(t, source, table.Request{Columns: []int{0}, Stats: &table.Stats{}}, func(types.Batch) {})
		assert.ErrorContains(t, err, "has changed since it was opened")
	}
}
