// These tests run the plug-in inside a real Velox, which is the program in host/. `make velox-test` builds both.
package tests

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rhumb-geo/rhumb"
	"github.com/rhumb-geo/rhumb/functions"
	"github.com/rhumb-geo/rhumb/serde"
)

// prefix is what a Presto worker puts before the names of its functions.
const prefix = "presto.default."

// fromMake returns a path that the make targets give.
func fromMake(tb testing.TB, variable string) string {
	tb.Helper()
	path := os.Getenv(variable)
	if path == "" {
		tb.Skipf("%s is not set: run `make velox-test` or `make velox-bench`", variable)
	}
	return path
}

// hostCommand copies the plug-in to a folder as docs/worker.md says, and returns a host that will load it from there.
func hostCommand(tb testing.TB, environment ...string) *exec.Cmd {
	tb.Helper()
	program, folder := fromMake(tb, "RHUMB_VELOX_HOST"), tb.TempDir()
	built, err := filepath.Glob("../../bin/librhumb_velox.*")
	require.NoError(tb, err)
	require.NoError(tb, exec.Command("cp", append([]string{"-r", "-t", folder}, built...)...).Run())
	command := exec.Command(program, folder, prefix)
	// Velox would log each row's error.
	command.Env = append(append(os.Environ(), "GLOG_minloglevel=3"), environment...)
	return command
}

// velox is a running host. It takes one request at a time.
type velox struct {
	tb       testing.TB
	process  *os.Process
	requests *json.Encoder
	replies  *json.Decoder
}

func startVelox(tb testing.TB, environment ...string) *velox {
	tb.Helper()
	var log bytes.Buffer
	command := hostCommand(tb, environment...)
	command.Stderr = &log
	in, err := command.StdinPipe()
	require.NoError(tb, err)
	out, err := command.StdoutPipe()
	require.NoError(tb, err)
	require.NoError(tb, command.Start())
	tb.Cleanup(func() {
		assert.NoError(tb, in.Close())
		_, _ = io.Copy(io.Discard, out)
		if err := command.Wait(); err != nil {
			tb.Errorf("the host ended with %v:\n%s", err, log.String())
		}
	})
	v := &velox{tb: tb, process: command.Process, requests: json.NewEncoder(in), replies: json.NewDecoder(out)}
	v.replies.UseNumber()
	return v
}

// procFile returns what Linux says of the host's process in one of its files.
func (v *velox) procFile(name string) string {
	v.tb.Helper()
	text, err := os.ReadFile(fmt.Sprintf("/proc/%d/%s", v.process.Pid, name))
	require.NoError(v.tb, err)
	return string(text)
}

type reply struct {
	Planned bool
	Types   []string
	Rows    [][]any
	Error   *struct{ Code, Message string }
	Seconds float64
	// Evaluated names the functions that Velox called.
	Evaluated []string
	Operators map[string]struct{ Drivers, PeakBytes, SpilledBytes, Flushes int64 }
	// Handles and HeldBytes are what rhumb still has once the task is gone.
	Handles, HeldBytes int64
}

// ask also holds every request, whatever becomes of it, to leaving nothing open.
func (v *velox) ask(request any) (r reply) {
	v.tb.Helper()
	require.NoError(v.tb, v.requests.Encode(request))
	require.NoError(v.tb, v.replies.Decode(&r))
	require.Zero(v.tb, r.Handles, "handles are left open")
	require.Zero(v.tb, r.HeldBytes)
	return r
}

// query is a plan, and how to run it.
type query struct {
	Plan    plan           `json:"plan"`
	Drivers int            `json:"drivers"`
	Times   int            `json:"times"`
	Config  map[string]any `json:"config"`
	// MemoryBytes is the query's limit, unless it is 0.
	MemoryBytes int64  `json:"memoryBytes"`
	SpillFolder string `json:"spillFolder"`
	// CancelAtHandles, unless it is 0, has the task cancelled once rhumb has that many handles open.
	CancelAtHandles int `json:"cancelAtHandles"`
}

// attempt runs a query that may fail.
func (v *velox) attempt(q query) reply {
	v.tb.Helper()
	q.Drivers, q.Times = max(q.Drivers, 1), max(q.Times, 1)
	if q.Config == nil {
		q.Config = map[string]any{}
	}
	return v.ask(q)
}

func (v *velox) run(q query) reply {
	v.tb.Helper()
	r := v.attempt(q)
	require.Nil(v.tb, r.Error)
	return r
}

// rows runs a plan on four drivers.
func (v *velox) rows(p plan) [][]any {
	v.tb.Helper()
	return v.run(query{Plan: p, Drivers: 4}).Rows
}

// appendRows adds a batch to a table. Each of columns is a name and Velox's type.
func (v *velox) appendRows(table string, columns []string, rows [][]any) {
	v.tb.Helper()
	var pairs [][]string
	for _, column := range columns {
		pairs = append(pairs, strings.Fields(column))
	}
	require.Nil(v.tb, v.ask(map[string]any{"table": table, "columns": pairs, "rows": rows}).Error)
}

var veloxTypes = map[arrow.Type]string{
	arrow.INT32: "INTEGER", arrow.INT64: "BIGINT", arrow.FLOAT64: "DOUBLE", arrow.STRING: "VARCHAR", arrow.BINARY: "GEOMETRY",
}

// load makes a table of the batches.
func (v *velox) load(table string, batches []arrow.RecordBatch) {
	v.tb.Helper()
	for _, batch := range batches {
		columns, rows := []string{}, make([][]any, batch.NumRows())
		for i, column := range batch.Columns() {
			columns = append(columns, batch.ColumnName(i)+" "+veloxTypes[column.DataType().ID()])
			for row := range rows {
				value := column.GetOneForMarshal(row)
				if geometry, ok := value.([]byte); ok {
					value = hex.EncodeToString(geometry)
				}
				rows[row] = append(rows[row], value)
			}
		}
		v.appendRows(table, columns, rows)
	}
}

// batchesOf runs a statement on rhumb alone, and cuts its result into batches, with geometry as Presto's bytes.
func batchesOf(tb testing.TB, batchRows int64, sql string) (batches []arrow.RecordBatch) {
	tb.Helper()
	result, err := rhumb.Query(tb.Context(), functions.Registry(), sql, rhumb.Options{Encoding: serde.PrestoBytes})
	require.NoError(tb, err)
	defer result.Release()
	parts := make([][]arrow.Array, result.Schema().NumFields())
	for result.Next() {
		for i, column := range result.RecordBatch().Columns() {
			column.Retain()
			parts[i] = append(parts[i], column)
		}
	}
	require.NoError(tb, result.Err())
	columns := make([]arrow.Array, len(parts))
	for i := range parts {
		columns[i], err = array.Concatenate(parts[i], memory.DefaultAllocator)
		require.NoError(tb, err)
	}
	whole := array.NewRecordBatch(result.Schema(), columns, -1)
	for first := int64(0); first < whole.NumRows(); first += batchRows {
		batches = append(batches, whole.NewSlice(first, min(first+batchRows, whole.NumRows())))
	}
	return batches
}
