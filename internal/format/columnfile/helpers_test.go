package columnfile

import (
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"github.com/stretchr/testify/require"

	"github.com/rhumb-geo/rhumb/internal/format/render"
	"github.com/rhumb-geo/rhumb/internal/rows/badvalue"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

// rowsOf gives each value as text that loses nothing.
func rowsOf(batch types.Batch) [][]string {
	rows := make([][]string, batch.Rows)
	for row := range int32(batch.Rows) {
		for _, column := range batch.Columns {
			var text []byte
			if column.Type().Physical() == types.GeometryType && !column.IsNull(row) {
				text = serde.AppendExactWKT(nil, types.At[types.Geometry](column, row))
			} else {
				text = render.AppendText(nil, column, row)
			}
			rows[row] = append(rows[row], string(text))
		}
	}
	return rows
}

// scanRows returns a scan's rows in the order of their places. Without columns it reads all.
func scanRows(source table.Source, request table.Request) ([][]string, error) {
	if request.Columns == nil {
		for i := range source.Fields() {
			request.Columns = append(request.Columns, i)
		}
	}
	scan, err := source.Scan(context.Background(), request)
	if err != nil {
		return nil, err
	}
	defer scan.Close()
	type placed struct {
		table.Place
		rows [][]string
	}
	threads := max(request.Threads, 1)
	found, errs := make([][]placed, threads), make([]error, threads)
	var running sync.WaitGroup
	for i := range threads {
		reader := scan.NewReader()
		running.Go(func() {
			batch, place, err := reader.Next()
			for ; err == nil; batch, place, err = reader.Next() {
				errs[i] = cmp.Or(errs[i], badvalue.Check(batch.Columns...))
				found[i] = append(found[i], placed{place, rowsOf(batch)})
			}
			if !errors.Is(err, io.EOF) {
				errs[i] = err
			}
		})
	}
	running.Wait()
	batches, rows := slices.Concat(found...), [][]string{}
	slices.SortFunc(batches, func(a, b placed) int { return cmp.Or(cmp.Compare(a.Part, b.Part), cmp.Compare(a.Row, b.Row)) })
	for _, batch := range batches {
		rows = append(rows, batch.rows...)
	}
	return rows, cmp.Or(errs...)
}

// loaded is all that reading a file gives.
type loaded struct {
	fields   []types.Field
	rows     [][]string
	warnings []string
}

func load(t require.TestingT, path string) (l loaded) {
	source, err := Open(path, func(message string) { l.warnings = append(l.warnings, message) })
	require.NoError(t, err)
	l.fields = source.Fields()
	l.rows, err = scanRows(source, table.Request{})
	require.NoError(t, err)
	return l
}

func (l loaded) index(name string) int {
	return slices.IndexFunc(l.fields, func(f types.Field) bool { return f.Name == name })
}

func (l loaded) field(name string) types.Field { return l.fields[l.index(name)] }

func (l loaded) values(name string) []string { return columnOf(l.rows, l.index(name)) }

func columnOf(rows [][]string, i int) []string {
	values := make([]string, len(rows))
	for row := range rows {
		values[row] = rows[row][i]
	}
	return values
}

var shapeFields = []types.Field{{Name: "id", Type: types.Bigint}, {Name: "g", Type: types.GeometryType}}

// numbered returns a batch of shapeFields.
func numbered(shapes []types.Geometry, nulls []bool) types.Batch {
	ids := make([]int64, len(shapes))
	for i := range ids {
		ids[i] = int64(i)
	}
	columns := []*types.Column{types.NewColumn(types.Bigint, ids, nil), types.NewColumn(types.GeometryType, shapes, nulls)}
	return types.Batch{Columns: columns, Rows: len(shapes)}
}

func parse(t require.TestingT, texts ...string) (shapes []types.Geometry) {
	for _, text := range texts {
		g, err := new(serde.Decoder).ReadWKT(new(types.Arena), text)
		require.NoError(t, err, text)
		shapes = append(shapes, g)
	}
	return shapes
}

// store writes a file into a folder, in place of the last.
func store(t require.TestingT, folder string, fields []types.Field, batch types.Batch, options WriterOptions) string {
	file, err := os.Create(filepath.Join(folder, "stored"))
	require.NoError(t, err)
	defer file.Close()
	sink, err := NewWriter(file, fields, options)
	require.NoError(t, err)
	require.NoError(t, inBatches(batch, types.AllRows(batch.Rows), sink.Write))
	require.NoError(t, sink.Finish())
	return file.Name()
}

// storeForeign writes Parquet as another program would, with geo as its metadata unless that is empty.
func storeForeign(t require.TestingT, folder string, record arrow.RecordBatch, geo string, options ...parquet.WriterProperty) string {
	file, err := os.Create(filepath.Join(folder, "foreign"))
	require.NoError(t, err)
	writer, err := pqarrow.NewFileWriter(record.Schema(), file, parquet.NewWriterProperties(options...), pqarrow.DefaultWriterProps())
	require.NoError(t, err)
	require.NoError(t, writer.Write(record))
	if geo != "" {
		require.NoError(t, writer.AppendKeyValueMetadata(geoKey, geo))
	}
	require.NoError(t, writer.Close()) // which closes the file
	return file.Name()
}

func describe(path string) (table.Description, error) {
	source, err := Open(path, nil)
	if err != nil {
		return table.Description{}, err
	}
	return source.(table.Describer).Describe()
}
