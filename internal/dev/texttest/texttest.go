// Package texttest reads text files whole, for the tests of their formats.
package texttest

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rhumb-geo/rhumb/internal/format/render"
	"github.com/rhumb-geo/rhumb/internal/format/storage"
	"github.com/rhumb-geo/rhumb/internal/format/textfile"
	"github.com/rhumb-geo/rhumb/internal/rows/badvalue"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/types"
)

// Format is a way to read text.
type Format struct {
	// Name is that of the files that are saved.
	Name       string
	Open       func(context.Context, textfile.File) (table.Source, error)
	blockBytes int
}

// InBlocksOf returns the format with small blocks, so that a short text has many.
func (f Format) InBlocksOf(bytes int) Format {
	f.blockBytes = bytes
	return f
}

// Content is a whole table.
type Content struct {
	// Fields has `name type` for each field, Rows each row as JSON, and Warnings a line for each.
	Fields   string
	Rows     []string
	Warnings string
	Source   table.Source
	Batch    types.Batch
}

// AssertWarning checks that the warnings contain want, or if that is empty that there are none.
func (c Content) AssertWarning(tb testing.TB, want string) {
	tb.Helper()
	if want == "" {
		assert.Empty(tb, c.Warnings)
	} else {
		assert.Contains(tb, c.Warnings, want)
	}
}

// Save returns the path of a new file.
func (f Format) Save(tb testing.TB, text string) string {
	path := filepath.Join(tb.TempDir(), f.Name)
	require.NoError(tb, os.WriteFile(path, []byte(text), 0o600))
	return path
}

// Find returns the file at a path.
func Find(tb testing.TB, path string) *storage.Local {
	file, err := storage.Find(path)
	require.NoError(tb, err)
	return file
}

// ReadPath surveys a file on several goroutines, and scans all its columns.
func (f Format) ReadPath(tb testing.TB, path string) (c Content, err error) {
	var mutex sync.Mutex
	warn := func(message string) {
		mutex.Lock()
		defer mutex.Unlock()
		c.Warnings += strings.TrimPrefix(message, path) + "\n"
	}
	file := textfile.File{Path: path, Stored: Find(tb, path), Threads: 3, BlockBytes: cmp.Or(f.blockBytes, textfile.DefaultBlockBytes), Warn: warn}
	if c.Source, err = f.Open(tb.Context(), file); err != nil {
		return c, err
	}
	var columns []int
	var fields []string
	for i, field := range c.Source.Fields() {
		columns, fields = append(columns, i), append(fields, field.Name+" "+field.Type.String())
	}
	c.Fields = strings.Join(fields, ", ")
	all := types.NewBatchBuilder(c.Source.Fields())
	err = Scan(tb, c.Source, columns, func(batch types.Batch) { all.Append(batch, types.AllRows(batch.Rows)) })
	c.Batch = all.Batch()
	for row := range int32(c.Batch.Rows) {
		c.Rows = append(c.Rows, string(render.AppendJSONRow(nil, c.Batch.Columns, row)))
	}
	return c, err
}

// Scan passes the batches of some columns to visit, in order.
func Scan(tb testing.TB, source table.Source, columns []int, visit func(types.Batch)) error {
	return table.EachBatch(tb.Context(), source, table.Request{Columns: columns}, func(batch types.Batch) error {
		visit(batch)
		return nil
	})
}

// Read returns the table in a good text.
func (f Format) Read(tb testing.TB, text string) Content {
	tb.Helper()
	c, err := f.ReadPath(tb, f.Save(tb, text))
	require.NoError(tb, err)
	return c
}

// Refusal returns the message for a bad text, from the file's name on.
func (f Format) Refusal(tb testing.TB, text string) string {
	tb.Helper()
	path := f.Save(tb, text)
	_, err := f.ReadPath(tb, path)
	requireCode(tb, err)
	return strings.TrimPrefix(err.Error(), filepath.Dir(path)+"/")
}

func requireCode(tb testing.TB, err error) {
	tb.Helper()
	if !badvalue.Is(err) {
		require.ErrorIs(tb, err, types.GenericUserError)
	}
}

// Fuzz requires of any text an error with a code, or rows that the survey foresaw.
func (f Format) Fuzz(fuzzer *testing.F, seeds ...string) {
	for _, seed := range seeds {
		fuzzer.Add(seed)
	}
	fuzzer.Fuzz(func(t *testing.T, text string) {
		got, err := f.InBlocksOf(32).ReadPath(t, f.Save(t, text))
		if err != nil {
			requireCode(t, err)
			require.NotContains(t, err.Error(), "has changed since")
			return
		}
		rows, _ := got.Source.Estimate()
		require.Len(t, got.Rows, int(rows))
	})
}

// Write gives a sink one batch, and finishes it.
func Write(t require.TestingT, sink table.Sink, columns ...*types.Column) {
	require.NoError(t, sink.Write(types.Batch{Columns: columns, Rows: columns[0].Len()}))
	require.NoError(t, sink.Finish())
}
