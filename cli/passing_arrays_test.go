package cli

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/decimal256"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"pgregory.net/rapid"
)

// These draw and show Arrow arrays by their bytes, with none of rhumb's own conversions.

var (
	// parquetLeaves come back from Parquet as they were.
	parquetLeaves = []arrow.DataType{
		arrow.FixedWidthTypes.Boolean, arrow.PrimitiveTypes.Int8, arrow.PrimitiveTypes.Int16, arrow.PrimitiveTypes.Int32,
		arrow.PrimitiveTypes.Int64, arrow.PrimitiveTypes.Uint8, arrow.PrimitiveTypes.Uint16, arrow.PrimitiveTypes.Uint32,
		arrow.PrimitiveTypes.Uint64, arrow.FixedWidthTypes.Float16, arrow.PrimitiveTypes.Float32, arrow.PrimitiveTypes.Float64,
		arrow.BinaryTypes.String, arrow.BinaryTypes.LargeString, arrow.BinaryTypes.StringView, arrow.BinaryTypes.Binary,
		arrow.BinaryTypes.LargeBinary, arrow.BinaryTypes.BinaryView, &arrow.FixedSizeBinaryType{ByteWidth: 3},
		&arrow.Decimal32Type{Precision: 9, Scale: 2}, &arrow.Decimal64Type{Precision: 18, Scale: 18},
		&arrow.Decimal128Type{Precision: 18, Scale: 6}, &arrow.Decimal128Type{Precision: 38, Scale: 10},
		&arrow.Decimal256Type{Precision: 20, Scale: 1}, &arrow.Decimal256Type{Precision: 76, Scale: 38},
		arrow.FixedWidthTypes.Date32, arrow.FixedWidthTypes.Time32ms, arrow.FixedWidthTypes.Time64us, arrow.FixedWidthTypes.Time64ns,
		&arrow.TimestampType{Unit: arrow.Millisecond}, &arrow.TimestampType{Unit: arrow.Microsecond}, &arrow.TimestampType{Unit: arrow.Nanosecond},
		&arrow.TimestampType{Unit: arrow.Millisecond, TimeZone: "+05:45"}, &arrow.TimestampType{Unit: arrow.Microsecond, TimeZone: "Etc/UTC"},
		&arrow.TimestampType{Unit: arrow.Nanosecond, TimeZone: "Europe/Paris"}, arrow.FixedWidthTypes.Duration_s, arrow.FixedWidthTypes.Duration_ns,
		&arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: arrow.BinaryTypes.String, Ordered: true},
		&arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Uint32, ValueType: arrow.BinaryTypes.Binary},
	}
	arrowLeaves = append(slices.Clip(parquetLeaves),
		arrow.FixedWidthTypes.Date64, arrow.FixedWidthTypes.Time32s, &arrow.TimestampType{Unit: arrow.Second, TimeZone: "Asia/Tokyo"},
		&arrow.Decimal128Type{Precision: 5, Scale: -2}, &arrow.Decimal128Type{Precision: 3, Scale: 20},
		arrow.FixedWidthTypes.MonthInterval, arrow.FixedWidthTypes.DayTimeInterval, arrow.FixedWidthTypes.MonthDayNanoInterval,
		&arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int16, ValueType: arrow.PrimitiveTypes.Uint64},
		&arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int64, ValueType: arrow.BinaryTypes.LargeString},
		arrow.RunEndEncodedOf(arrow.PrimitiveTypes.Int32, arrow.PrimitiveTypes.Uint8),
	)
)

func drawField(t *rapid.T, name string, forParquet bool, depth int) arrow.Field {
	field := arrow.Field{Name: name, Nullable: rapid.IntRange(0, 3).Draw(t, "nullable") > 0}
	if rapid.Bool().Draw(t, "noted") {
		field.Metadata = arrow.NewMetadata([]string{"note"}, []string{name})
	}
	part := func(name string) arrow.Field { return drawField(t, name, forParquet, depth-1) }
	shapes := []func() arrow.DataType{
		func() arrow.DataType { return arrow.ListOfField(part("element")) },
		func() arrow.DataType { return arrow.LargeListOfField(part("element")) },
		func() arrow.DataType { return arrow.ListViewOfField(part("element")) },
		func() arrow.DataType { return arrow.LargeListViewOfField(part("element")) },
		func() arrow.DataType { return arrow.FixedSizeListOfField(2, part("element")) },
		func() arrow.DataType { return arrow.StructOf(part("a"), part("b")) },
		func() arrow.DataType {
			return arrow.MapOfFields(arrow.Field{Name: "key", Type: arrow.PrimitiveTypes.Uint16}, part("value"))
		},
	}
	leaves := parquetLeaves
	if !forParquet {
		leaves, shapes = arrowLeaves, append(shapes, func() arrow.DataType {
			members := []arrow.Field{part("a"), part("b")}
			members[0].Nullable, members[1].Nullable, field.Nullable = true, true, true
			return arrow.UnionOf(rapid.SampledFrom([]arrow.UnionMode{arrow.SparseMode, arrow.DenseMode}).Draw(t, "mode"), members, []int8{3, 7})
		})
	}
	// rapid favours small numbers, which would leave the end of each list untried.
	spread := func(n int) int { return int(rapid.Uint64().Draw(t, "choice") * 0x9E3779B97F4A7C15 >> 32 % uint64(n)) }
	if depth > 0 && rapid.Bool().Draw(t, "nested") {
		field.Type = shapes[spread(len(shapes))]()
	} else {
		field.Type = leaves[spread(len(leaves))]
	}
	return field
}

func bufferOf[T arrow.FixedWidthType](values []T) *memory.Buffer {
	return memory.NewBufferBytes(arrow.GetBytes(values))
}

func integersOf(t arrow.DataType, values []int64) *memory.Buffer {
	var data []byte
	for _, value := range values {
		data = append(data, binary.LittleEndian.AppendUint64(nil, uint64(value))[:t.(arrow.FixedWidthDataType).Bytes()]...)
	}
	return memory.NewBufferBytes(data)
}

func drawArray(t *rapid.T, field arrow.Field, length int) arrow.ArrayData {
	validity, nulls := make([]byte, (length+7)/8), 0
	for i := range length {
		if field.Nullable && rapid.IntRange(0, 4).Draw(t, "null") == 4 {
			nulls++
		} else {
			bitutil.SetBit(validity, i)
		}
	}
	of := func(children []arrow.ArrayData, buffers ...*memory.Buffer) *array.Data {
		return array.NewData(field.Type, length, append([]*memory.Buffer{memory.NewBufferBytes(validity)}, buffers...), children, nulls, 0)
	}
	switch typ := field.Type.(type) {
	case *arrow.DictionaryType:
		const entries = 3
		indexes := of(nil, integersOf(typ.IndexType, rapid.SliceOfN(rapid.Int64Range(0, entries-1), length, length).Draw(t, "indexes")))
		values := drawArray(t, arrow.Field{Type: typ.ValueType}, entries)
		return array.NewDataWithDictionary(typ, length, indexes.Buffers(), nulls, 0, values.(*array.Data))
	case *arrow.RunEndEncodedType:
		var ends []int32
		for end := 0; end < length; {
			end = min(end+2, length)
			ends = append(ends, int32(end))
		}
		return array.NewData(typ, length, []*memory.Buffer{nil}, []arrow.ArrayData{
			array.NewData(typ.RunEnds(), len(ends), []*memory.Buffer{nil, bufferOf(ends)}, nil, 0, 0),
			drawArray(t, arrow.Field{Type: typ.Encoded(), Nullable: field.Nullable}, len(ends)),
		}, 0, 0)
	case arrow.UnionType:
		buffers := []*memory.Buffer{nil, bufferOf(rapid.SliceOfN(rapid.SampledFrom(typ.TypeCodes()), length, length).Draw(t, "codes"))}
		if places := make([]int32, length); typ.Mode() == arrow.DenseMode {
			for i := range places {
				places[i] = int32(i)
			}
			buffers = append(buffers, bufferOf(places))
		}
		return array.NewData(typ, length, buffers, drawChildren(t, typ, length), 0, 0)
	case *arrow.StructType:
		return of(drawChildren(t, typ, length))
	case *arrow.FixedSizeListType:
		return of(drawChildren(t, typ, length*int(typ.Len())))
	case arrow.ListLikeType:
		sizes, ends := rapid.SliceOfN(rapid.Int64Range(0, 2), length, length).Draw(t, "sizes"), []int64{0}
		for i, size := range sizes {
			ends = append(ends, ends[i]+size)
		}
		offset := arrow.PrimitiveTypes.Int32
		if strings.HasPrefix(typ.Name(), "large") {
			offset = arrow.PrimitiveTypes.Int64
		}
		if strings.HasSuffix(typ.Name(), "view") {
			return of(drawChildren(t, typ, int(ends[length])), integersOf(offset, ends[:length]), integersOf(offset, sizes))
		}
		return of(drawChildren(t, typ, int(ends[length])), integersOf(offset, ends))
	case arrow.BinaryDataType:
		builder := array.NewBuilder(memory.DefaultAllocator, typ)
		for range length {
			// Text that is also base64, short enough to lie within a view or not.
			_ = builder.AppendValueFromString(strings.Repeat(rapid.SampledFrom([]string{"AAAA", "rhum", "/w+0"}).Draw(t, "text"), rapid.IntRange(0, 6).Draw(t, "times")))
		}
		return of(nil, builder.NewArray().Data().Buffers()[1:]...)
	default:
		var data []byte
		for range length {
			data = append(data, drawBytes(t, typ.(arrow.FixedWidthDataType))...)
		}
		return of(nil, memory.NewBufferBytes(data))
	}
}

func drawChildren(t *rapid.T, parent arrow.DataType, length int) (children []arrow.ArrayData) {
	for _, field := range parent.(arrow.NestedType).Fields() {
		children = append(children, drawArray(t, field, length))
	}
	return children
}

// drawBytes returns a value from the whole of the type's range.
func drawBytes(t *rapid.T, typ arrow.FixedWidthDataType) []byte {
	number := func(least, most, unit int64) []byte {
		return integersOf(typ, []int64{unit * rapid.Int64Range(least, most).Draw(t, "number")}).Bytes()
	}
	switch typ := typ.(type) {
	case arrow.DecimalType:
		digits := int(typ.GetPrecision())
		value, _ := new(big.Int).SetString(rapid.SampledFrom([]string{"", "-"}).Draw(t, "sign")+
			rapid.StringOfN(rapid.RuneFrom([]rune("9017")), digits, digits, -1).Draw(t, "digits"), 10)
		words := decimal256.FromBigInt(value).Array()
		return arrow.GetBytes(words[:])[:typ.(arrow.FixedWidthDataType).Bytes()]
	case *arrow.Date64Type:
		return number(math.MinInt32, math.MaxInt32, 86_400_000)
	case *arrow.Time32Type, *arrow.Time64Type:
		return number(0, 86_400e9/int64(typ.(arrow.TemporalWithUnit).TimeUnit().Multiplier()), 1)
	case *arrow.TimestampType:
		if typ.Unit <= arrow.Millisecond && typ.TimeZone != "" {
			most := (1<<51 - 1) / int64(typ.Unit.Multiplier()/1e6) // Presto's range
			return number(-most, most, 1)
		}
		return number(math.MinInt64, math.MaxInt64, 1)
	}
	return rapid.SliceOfN(rapid.Byte(), max(typ.Bytes(), 1), max(typ.Bytes(), 1)).Draw(t, "bytes")
}

// show gives a slot's value, whatever the array's layout.
func show(values arrow.Array, i int) string {
	switch a := values.(type) {
	case *array.RunEndEncoded:
		return show(a.Values(), a.GetPhysicalIndex(i))
	case array.Union:
		at := i
		if dense, ok := a.(*array.DenseUnion); ok {
			at = int(dense.ValueOffset(i))
		}
		if member := show(a.Field(a.ChildID(i)), at); member != "null" {
			return fmt.Sprint(a.TypeCode(i), ":", member)
		}
		return "null"
	}
	if values.IsNull(i) {
		return "null"
	}
	var parts []string
	switch a := values.(type) {
	case *array.Dictionary:
		return show(a.Dictionary(), a.GetValueIndex(i))
	case *array.Struct:
		for f := range a.NumField() {
			parts = append(parts, show(a.Field(f), i))
		}
	case array.ListLike:
		for at, end := a.ValueOffsets(i); at < end; at++ {
			parts = append(parts, show(a.ListValues(), int(at)))
		}
	default:
		if typ, ok := a.DataType().(arrow.FixedWidthDataType); ok && typ.ID() != arrow.BOOL {
			return fmt.Sprintf("%x", a.Data().Buffers()[1].Bytes()[(a.Data().Offset()+i)*typ.Bytes():][:typ.Bytes()])
		}
		return fmt.Sprintf("%q", a.ValueStr(i))
	}
	return fmt.Sprint(parts)
}
