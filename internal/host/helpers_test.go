package host_test

import (
	"context"
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rhumb-geo/rhumb/functions"
	"github.com/rhumb-geo/rhumb/internal/dev/geostest"
	"github.com/rhumb-geo/rhumb/internal/host"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/types"
)

func TestMain(m *testing.M) { geostest.Main(m) }

var allFunctions = functions.Registry()

// memory is a table that notes what scans ask of it. Each reader takes whole parts of a few batches.
type memory struct {
	fields    []types.Field
	rows      types.Batch
	batchRows int
	request   table.Request
	open      atomic.Int64
}

const batchesInPart = 3

func (m *memory) Fields() []types.Field         { return m.fields }
func (m *memory) Estimate() (rows, bytes int64) { return int64(m.rows.Rows), int64(m.rows.Rows) * 8 }

func (m *memory) Scan(_ context.Context, request table.Request) (table.Scan, error) {
	m.request = request
	m.open.Add(1)
	return &memoryScan{table: m, request: request}, nil
}

type memoryScan struct {
	table   *memory
	request table.Request
	parts   atomic.Int64
}

func (s *memoryScan) NewReader() table.Reader { return &memoryReader{scan: s} }
func (s *memoryScan) Close() error            { s.table.open.Add(-1); return nil }

type memoryReader struct {
	scan  *memoryScan
	place table.Place
	left  int
}

func (r *memoryReader) Next() (types.Batch, table.Place, error) {
	m := r.scan.table
	r.place.Row += int64(m.batchRows)
	if r.left == 0 {
		r.place, r.left = table.Place{Part: r.scan.parts.Add(1) - 1}, batchesInPart
	}
	r.left--
	start := int(r.place.Part)*batchesInPart*m.batchRows + int(r.place.Row)
	if start >= m.rows.Rows {
		return types.Batch{}, r.place, io.EOF
	}
	all := m.rows.Slice(start, min(start+m.batchRows, m.rows.Rows))
	batch := types.Batch{Rows: all.Rows}
	for _, column := range r.scan.request.Columns {
		batch.Columns = append(batch.Columns, all.Columns[column])
	}
	r.scan.request.Stats.RowsRead.Add(int64(batch.Rows))
	return batch, r.place, nil
}

type tables map[string]*memory

func (all tables) config(threads int) host.Config {
	return host.Config{Registry: allFunctions, Threads: threads, Open: func(name string, _ bool, _ table.Choose) (table.Source, error) {
		if m, ok := all[name]; ok {
			return m, nil
		}
		return nil, types.Errorf(types.SyntaxError, "table %s does not exist", name)
	}}
}

// tableOf makes a table of a statement's result.
func tableOf(t testing.TB, batchRows int, statement string) *memory {
	t.Helper()
	fields, rows, err := collect(t.Context(), statement, tables{}.config(1))
	require.NoError(t, err)
	return &memory{fields: fields, rows: rows, batchRows: batchRows}
}

// numbers is a table whose column n counts from 0.
func numbers(rows, batchRows int) *memory {
	values := make([]int64, rows)
	for i := range values {
		values[i] = int64(i)
	}
	return &memory{
		fields: []types.Field{{Name: "n", Type: types.Bigint}}, batchRows: batchRows,
		rows: types.Batch{Columns: []*types.Column{types.ColumnOf(values...)}, Rows: rows},
	}
}

func collect(ctx context.Context, statement string, config host.Config) ([]types.Field, types.Batch, error) {
	prepared, err := host.Prepare(ctx, statement, config)
	if err != nil {
		return nil, types.Batch{}, err
	}
	defer prepared.Close()
	rows := types.NewBatchBuilder(prepared.Fields())
	err = prepared.Run(ctx, func(batch types.Batch) error {
		rows.Append(batch, types.AllRows(batch.Rows))
		return nil
	})
	return prepared.Fields(), rows.Batch(), err
}

// answer returns a statement's result with spaces between values and "; " between rows.
func answer(t require.TestingT, statement string, config host.Config) string {
	_, batch, err := collect(context.Background(), statement, config)
	require.NoError(t, err, statement)
	rows := make([]string, batch.Rows)
	for row := range rows {
		rows[row] = rowText(batch.Columns, int32(row))
	}
	return strings.Join(rows, "; ")
}

func rowText(columns []*types.Column, row int32) string {
	values := make([]string, len(columns))
	for i, column := range columns {
		values[i] = valueText(column, row)
	}
	return strings.Join(values, " ")
}

func valueText(column *types.Column, row int32) string {
	switch value := column.Value(row).(type) {
	case nil:
		return "NULL"
	case types.Row:
		return "(" + rowText(value.Fields()) + ")"
	case types.Array:
		elements, rows := value.Elements()
		texts := make([]string, len(rows))
		for i, row := range rows {
			texts[i] = valueText(elements, row)
		}
		return fmt.Sprint(texts)
	default:
		return fmt.Sprint(value)
	}
}
