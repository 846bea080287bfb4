package serde_test

import (
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rhumb-geo/rhumb/internal/dev/geomtest"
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
		values := rapid.SliceOfN(geomtest.WithZM(geomtest.OfKinds(geomtest.Tenths(), kinds.Draw(t, "kinds")...)), 0, 6).Draw(t, "values")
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

func TestArraysOfOtherWritersAreRead(t *testing.T) {
	double := arrow.PrimitiveTypes.Float64
	coordinates := func(names ...string) arrow.DataType {
		var fields []arrow.Field
		for _, name := range names {
			fields = append(fields, arrow.Field{Name: name, Type: double})
		}
		return arrow.StructOf(fields...)
	}
	for _, c := range []struct {
		extension  string
		storage    arrow.DataType
		json, want string
	}{
		{"point", coordinates("y", "x"), `{"x": 1, "y": 2}`, "POINT (1 2)"},
		{"point", coordinates("x", "y"), `{"x": "NaN", "y": "NaN"}`, "POINT EMPTY"},
		{"point", coordinates("x", "y", "m"), `{"x": 1, "y": 2, "m": 3}`, "POINT M (1 2 3)"},
		{"point", coordinates("m", "z", "y", "x"), `{"x": 1, "y": 2, "z": 3, "m": 4}`, "POINT ZM (1 2 3 4)"},
		{"point", arrow.FixedSizeListOf(4, double), `[1, 2, 3, 4]`, "POINT ZM (1 2 3 4)"},
		{"linestring", arrow.LargeListOf(arrow.FixedSizeListOf(3, double)), `[[1, 2, 3], [4, 5, 6]]`, "LINESTRING Z (1 2 3, 4 5 6)"},
		{"geometry", arrow.DenseUnionOf([]arrow.Field{{Name: "Point Z", Type: coordinates("x", "y", "z")}}, []int8{11}),
			`[11, {"x": 1, "y": 2, "z": 3}]`, "POINT Z (1 2 3)"},
		{"wkt", arrow.BinaryTypes.LargeString, `"POINT M (1 2 3)"`, "POINT M (1 2 3)"},
		{"wkt", arrow.BinaryTypes.StringView, `"LINESTRING (1 2, 3 4)"`, "LINESTRING (1 2, 3 4)"},
	} {
		values, _, err := array.FromJSON(memory.DefaultAllocator, c.storage, strings.NewReader("["+c.json+","+c.json+"]"))
		require.NoError(t, err)
		field := arrow.Field{Name: "g", Type: c.storage,
			Metadata: arrow.MetadataFrom(map[string]string{"ARROW:extension:name": "geoarrow." + c.extension})}
		fields, err := serde.FieldsFromArrow(arrow.NewSchema([]arrow.Field{field}, nil), nil)
		require.NoError(t, err)
		read, err := serde.NewArrowReader(fields).ReadColumn(0, field, values, nil)
		require.NoError(t, err)
		require.Equal(t, []string{c.want, c.want}, columnTexts(read, exactText))
	}
}

func TestANullInsideNativeGeometryIsNeverReadAsZero(t *testing.T) {
	number := arrow.PrimitiveTypes.Float64
	separate := arrow.StructOf(arrow.Field{Name: "x", Type: number, Nullable: true}, arrow.Field{Name: "y", Type: number, Nullable: true})
	interleaved := arrow.FixedSizeListOf(2, number)
	for _, c := range []struct {
		kind      string
		typ       arrow.DataType
		good, odd string
		isBad     bool
	}{
		{"point", separate, `{"x":1,"y":2}`, `{"x":null,"y":null}`, false},
		{"point", interleaved, `[1,2]`, `[null,null]`, false},
		{"point", separate, `{"x":1,"y":2}`, `{"x":1,"y":null}`, true},
		{"linestring", arrow.ListOf(separate), `[{"x":1,"y":2},{"x":3,"y":4}]`, `[{"x":1,"y":2},null]`, true},
		{"multipoint", arrow.ListOf(interleaved), `[[1,2]]`, `[[1,2],[3,null]]`, true},
		{"multilinestring", arrow.ListOf(arrow.ListOf(interleaved)), `[[[1,2],[3,4]]]`, `[[[1,2],[3,4]],null]`, true},
	} {
		values, _, err := array.FromJSON(memory.DefaultAllocator, c.typ, strings.NewReader("["+c.good+","+c.odd+",null,"+c.good+"]"))
		require.NoError(t, err)
		field := arrow.Field{Name: "g", Type: c.typ, Metadata: arrow.NewMetadata([]string{"ARROW:extension:name"}, []string{"geoarrow." + c.kind})}
		fields, err := serde.FieldsFromArrow(arrow.NewSchema([]arrow.Field{field}, nil), nil)
		require.NoError(t, err)
		reader := serde.NewArrowReader(fields)
		read, err := reader.ReadColumn(0, field, array.NewSlice(values, 1, 4), nil)
		if c.isBad {
			require.ErrorContains(t, err, "is NULL", c.odd)
			read, err = reader.ReadColumn(0, field, array.NewSlice(values, 2, 4), nil)
		}
		require.NoError(t, err, c.odd)
		require.True(t, read.IsNull(0), c.odd)
		require.False(t, read.IsNull(int32(read.Len()-1)), c.odd)
	}
}
