package spill

import (
	"fmt"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rhumb-geo/rhumb/internal/dev/geomtest"
	"github.com/rhumb-geo/rhumb/types"
)

const rowCount = 9

func drawValues[T any](t *rapid.T, typ *types.Type, value *rapid.Generator[T]) *types.Column {
	null := rapid.Map(rapid.IntRange(0, 6), func(i int) bool { return i == 3 })
	return types.NewColumn(typ, rapid.SliceOfN(value, rowCount, rowCount).Draw(t, "values"),
		rapid.SliceOfN(null, rowCount, rowCount).Draw(t, "nulls"))
}

func drawArrays(t *rapid.T, elements *types.Column) *types.Column {
	return drawValues(t, types.ArrayType(elements.Type()), rapid.Map(rapid.Int32Range(0, rowCount), func(end int32) types.Array {
		return types.NewArray(elements, (end+1)/2, end)
	}))
}

func drawColumns(t *rapid.T) []*types.Column {
	envelope := new(types.Arena).Envelope(types.Box{XMin: 1, YMin: 2, XMax: 1, YMax: 4})
	columns := []*types.Column{
		drawValues(t, types.GeometryType, rapid.OneOf(geomtest.Any(geomtest.Tenths()), rapid.Just(envelope))),
		drawValues(t, types.KdbTreeType, rapid.String()), drawValues(t, types.Varbinary, rapid.SliceOf(rapid.Byte())),
		drawValues(t, types.Boolean, rapid.Bool()), drawValues(t, types.Tinyint, rapid.Int8()),
		drawValues(t, types.Smallint, rapid.Int16()), drawValues(t, types.Integer, rapid.Int32()),
		drawValues(t, types.Bigint, rapid.Int64()), drawValues(t, types.Real, rapid.Float32()),
		drawValues(t, types.Double, rapid.Float64()), types.NullColumn(types.Unknown, rowCount),
	}
	fields := []*types.Column{drawArrays(t, columns[0]), columns[1]}
	rows := drawValues(t, types.RowType(fieldsOf(fields)...), rapid.Map(rapid.Int32Range(0, rowCount-1), func(row int32) types.Row {
		return types.NewRow(fields, row)
	}))
	return append(columns, drawArrays(t, rows))
}

func fieldsOf(columns []*types.Column) (fields []types.Field) {
	for _, column := range columns {
		fields = append(fields, types.Field{Type: column.Type()})
	}
	return fields
}

func describeRow(columns []*types.Column, row int32) (text string) {
	for _, column := range columns {
		text += describe(column.Value(row)) + ";"
	}
	return text
}

func describe(value any) (text string) {
	switch v := value.(type) {
	case types.Geometry:
		for _, member := range v.Members() {
			text += describe(member)
		}
		return fmt.Sprint(v.Kind(), v.IsEnvelope(), v.Box(), v.XY(), v.PathEnds(), v.PolygonEnds(), "("+text+")")
	case types.Array:
		elements, rows := v.Elements()
		for _, row := range rows {
			text += describeRow([]*types.Column{elements}, row)
		}
		return "[" + text + "]"
	case types.Row:
		return "{" + describeRow(v.Fields()) + "}"
	default:
		return fmt.Sprintf("%T %v", v, v)
	}
}

func TestRowsComeBackAsTheyWere(t *testing.T) {
	var written atomic.Int64
	file, err := Create(&written)
	require.NoError(t, err)
	defer file.Close()
	rapid.Check(t, func(t *rapid.T) {
		columns, run := drawColumns(t), file.NewRun(rapid.IntRange(1, 2000).Draw(t, "chunk bytes"))
		rows := rapid.SliceOf(rapid.Int32Range(0, rowCount-1)).Draw(t, "rows")
		require.NoError(t, run.Append(NewEncoder(columns), rows))
		reader := NewReader(fieldsOf(columns))
		for chunk := range run.Chunks() {
			batch, err := reader.Read(run, chunk)
			require.NoError(t, err)
			for _, row := range types.AllRows(batch.Rows) {
				require.Equal(t, describeRow(columns, rows[0]), describeRow(batch.Columns, row))
				rows = rows[1:]
			}
		}
		require.Empty(t, rows)
	})
	info, err := file.file.Stat()
	require.NoError(t, err)
	require.Equal(t, info.Size(), written.Load())
}
