package serde_test

import (
	"testing"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rhumb-geo/rhumb/internal/geomtest"
	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

func columnTexts(column *types.Column, show func(types.Geometry) string) []string {
	texts := make([]string, column.Len())
	for row := range texts {
		if !column.IsNull(int32(row)) {
			texts[row] = show(types.At[types.Geometry](column, int32(row)))
		}
	}
	return texts
}

func TestGeometryColumnsSurviveEveryArrowEncoding(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		kinds := rapid.SliceOfN(rapid.Map(rapid.IntRange(0, 6), func(i int) types.Kind { return types.Kind(i) }), 1, 3)
		values := rapid.SliceOfN(geomtest.OfKinds(geomtest.Tenths(), kinds.Draw(t, "kinds")...), 0, 6).Draw(t, "values")
		field := types.Field{
			Name: "g", CRS: "EPSG:3857",
			Type: rapid.SampledFrom([]*types.Type{types.GeometryType, types.SphericalGeographyType}).Draw(t, "type"),
		}
		for _, g := range values {
			field.Kinds = field.Kinds.With(g)
		}
		nulls := rapid.SliceOfN(rapid.Bool(), len(values), len(values)).Draw(t, "nulls")
		column, start := types.NewColumn(field.Type, values, nulls), rapid.IntRange(0, len(values)).Draw(t, "start")

		for encoding := serde.GeoArrowWKB; encoding <= serde.PrestoBytes; encoding++ {
			allocator := memory.NewCheckedAllocator(memory.DefaultAllocator)
			writer := serde.NewArrowWriter([]types.Field{field}, encoding, allocator)
			written, err := writer.WriteColumn(0, column, nil)
			require.NoError(t, err)
			require.NoError(t, array.ValidateFull(written))
			fields, err := serde.FieldsFromArrow(writer.Schema(), nil)
			require.NoError(t, err)
			require.Same(t, field.Type, fields[0].Type)

			sliced := array.NewSlice(written, int64(start), int64(len(values)))
			read, err := serde.NewArrowReader(fields).ReadColumn(0, writer.Schema().Field(0), sliced, nil)
			require.NoError(t, err)
			show := exactText
			if encoding == serde.PrestoBytes {
				show = func(g types.Geometry) string {
					stored, err := serde.ReadPresto(new(types.Arena), serde.AppendPresto(nil, g))
					require.NoError(t, err)
					return string(serde.AppendWKT(nil, stored))
				}
				once := columnTexts(column.Slice(start, len(values)), show)
				require.Equal(t, once, columnTexts(read, func(g types.Geometry) string { return string(serde.AppendWKT(nil, g)) }))
			} else {
				require.Equal(t, field.CRS, fields[0].CRS)
				require.Equal(t, columnTexts(column.Slice(start, len(values)), show), columnTexts(read, show))
			}
			sliced.Release()
			written.Release()
			require.Zero(t, allocator.CurrentAlloc())
		}
	})
}
