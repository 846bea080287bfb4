package types_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rhumb-geo/rhumb/types"
)

func valuesOf(c *types.Column) []any {
	values := make([]any, c.Len())
	for row := range values {
		values[row] = c.Value(int32(row))
	}
	return values
}

func TestViewsOfAColumn(t *testing.T) {
	var arena types.Arena
	flat := types.NewColumn(types.Varchar, []string{"a", "", "c"}, []bool{false, true, false})
	dictionary := flat.Take([]int32{2, 1, -1, 0}, &arena)
	require.Equal(t, []any{"c", nil, nil, "a"}, valuesOf(dictionary))
	require.Equal(t, []any{"a", nil, "c"}, valuesOf(dictionary.Take([]int32{3, -1, 0}, &arena)))
	require.Equal(t, []any{nil, "a"}, valuesOf(dictionary.Slice(2, 4)))
	require.Equal(t, []any{nil, "c"}, valuesOf(flat.Slice(1, 3)))
	require.Equal(t, []any{nil, nil}, valuesOf(dictionary.Repeat(2, 2)))

	constant := dictionary.Repeat(0, 2)
	require.True(t, constant.Take([]int32{1, 1, 0}, &arena).IsConstant())
	require.Equal(t, []any{"c", nil}, valuesOf(constant.Take([]int32{1, -1}, &arena)))
	require.Equal(t, []any{nil}, valuesOf(types.NewBuffer(types.Bigint).Take([]int32{-1}, &arena)))
}

func TestLogicalTypeSharesItsPhysicalStorage(t *testing.T) {
	tile := types.NewBingTile(3, 5, 3)
	column := types.ColumnOf(tile)
	require.Equal(t, []int64{13086228485}, types.Values[int64](column))
	require.Equal(t, tile, column.Value(0))
	require.Panics(t, func() { types.Values[float64](column) })
}

func TestBuilderOutlivesItsSource(t *testing.T) {
	var arena types.Arena
	fill := func(text string, x float64) *types.Column {
		arena.Reset()
		line := arena.LineString(append(arena.Floats(4)[:0], x, 0, x, 1))
		fields := []*types.Column{types.ColumnOf(arena.Text([]byte(text))), types.ColumnOf(types.ListOf([]types.Geometry{line}))}
		rowType := types.RowType(types.Field{Type: fields[0].Type()}, types.Field{Type: fields[1].Type()})
		return types.NewColumn(rowType, []types.Row{types.NewRow(fields, 0)}, nil)
	}
	first := fill("one", 1)
	builder := types.NewBuilder(first.Type())
	builder.Append(first, []int32{0})
	builder.AppendNull()
	builder.Append(fill("two", 2), []int32{0})
	fill("six", 6)

	require.Equal(t, []bool{false, true, false}, builder.Column().Nulls())
	for row, want := range map[int32]string{0: "one", 2: "two"} {
		fields, at := types.At[types.Row](builder.Column(), row).Fields()
		require.Equal(t, want, types.At[string](fields[0], at))
		line, ok := types.At[types.List[types.Geometry]](fields[1], at).At(0)
		require.True(t, ok)
		x := float64(row/2 + 1)
		require.Equal(t, []float64{x, 0, x, 1}, line.XY())
	}
}

func TestArenaStopsGrowingWhenReused(t *testing.T) {
	var arena types.Arena
	fill := func() {
		arena.Reset()
		for i := range 5000 {
			arena.LineString(arena.Floats(2 * (i % 300)))
		}
	}
	fill()
	require.Zero(t, testing.AllocsPerRun(3, fill))
}
