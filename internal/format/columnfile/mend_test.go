package columnfile

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/arrow-go/v18/parquet/schema"
	"github.com/pierrec/lz4/v4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rhumb-geo/rhumb/internal/rows/badvalue"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
)

func recordOf(t require.TestingT, rows string, fields ...arrow.Field) arrow.RecordBatch {
	record, _, err := array.RecordFromJSON(memory.DefaultAllocator, arrow.NewSchema(fields, nil), strings.NewReader(rows))
	require.NoError(t, err)
	return record
}

// editFooter rewrites a file's footer. edit may change its structures, and then patch its bytes.
func editFooter(t *testing.T, path string, edit func(*metadata.FileMetaData), patch *strings.Replacer) {
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	footer, err := readFooter(bytes.NewReader(content), int64(len(content)))
	require.NoError(t, err)
	edit(footer)
	edited, err := footer.SerializeString(t.Context())
	require.NoError(t, err)
	content = append(content[:len(content)-8-int(binary.LittleEndian.Uint32(content[len(content)-8:]))], patch.Replace(edited)...)
	content = append(binary.LittleEndian.AppendUint32(content, uint32(len(patch.Replace(edited)))), parquetMagic...)
	require.NoError(t, os.WriteFile(path, content, 0o600))
}

func TestAnUnknownLogicalTypeLeavesTheStoredOne(t *testing.T) {
	path := storeForeign(t, t.TempDir(), recordOf(t, `[{"b":true,"i":1,"l":2,"f":3,"d":4,"v":"AQ==","x":"AQI=","s":"text","r":{"n":5}}]`,
		arrow.Field{Name: "b", Type: arrow.FixedWidthTypes.Boolean}, arrow.Field{Name: "i", Type: arrow.PrimitiveTypes.Int32},
		arrow.Field{Name: "l", Type: arrow.PrimitiveTypes.Int64}, arrow.Field{Name: "f", Type: arrow.PrimitiveTypes.Float32},
		arrow.Field{Name: "d", Type: arrow.PrimitiveTypes.Float64}, arrow.Field{Name: "v", Type: arrow.BinaryTypes.Binary},
		arrow.Field{Name: "x", Type: &arrow.FixedSizeBinaryType{ByteWidth: 2}}, arrow.Field{Name: "s", Type: arrow.BinaryTypes.String},
		arrow.Field{Name: "r", Type: arrow.StructOf(arrow.Field{Name: "n", Type: arrow.PrimitiveTypes.Int32})}), "")
	want := load(t, path)
	// BSON is member 13 of the union, and has no fields. Member 99 takes Thrift's long form.
	editFooter(t, path, func(footer *metadata.FileMetaData) {
		for _, element := range footer.FileMetaData.Schema[1:] {
			allocate(&element.LogicalType)
			allocate(&element.LogicalType.BSON)
		}
	}, strings.NewReplacer("\xdc\x00\x00", "\x0c\xc6\x01\x00\x00"))
	got := load(t, path)
	assert.Equal(t, want.rows, got.rows)
	assert.Equal(t, want.field("s").Type, got.field("s").Type, "the converted type still holds")
}

func TestRowGroupsAreCountedWhateverTheTotalSays(t *testing.T) {
	record := recordOf(t, `[{"n":1},{"n":2},{"n":3}]`, arrow.Field{Name: "n", Type: arrow.PrimitiveTypes.Int64})
	for _, total := range []int64{-1, 0, 2, 4, 1 << 60} {
		path := storeForeign(t, t.TempDir(), record, "", parquet.WithMaxRowGroupLength(2))
		editFooter(t, path, func(footer *metadata.FileMetaData) { footer.NumRows = total }, strings.NewReplacer())
		assert.Equal(t, []string{"1", "2", "3"}, load(t, path).values("n"))
		described, err := describe(path)
		require.NoError(t, err)
		assert.EqualValues(t, 3, described.Rows)
	}
}

func TestARowGroupMustHaveItsColumnsRows(t *testing.T) {
	for _, record := range []arrow.RecordBatch{
		recordOf(t, `[{"n":1},{"n":2}]`, arrow.Field{Name: "n", Type: arrow.PrimitiveTypes.Int64}),
		recordOf(t, `[{"n":[1,2]},{"n":[3,4]}]`, arrow.Field{Name: "n", Type: arrow.ListOf(arrow.PrimitiveTypes.Int64)}),
	} {
		for _, rows := range []int64{1, 3} {
			path := storeForeign(t, t.TempDir(), record, "")
			editFooter(t, path, func(footer *metadata.FileMetaData) { footer.RowGroups[0].NumRows = rows }, strings.NewReplacer())
			source, err := Open(path, nil)
			if err == nil {
				_, err = scanRows(source, table.Request{})
			}
			assert.ErrorContains(t, err, "damaged")
		}
	}
}

// leafLevels is the values of an INT32 leaf, with their definition and repetition levels.
type leafLevels struct {
	values                   []int32
	definitions, repetitions []int16
}

func TestOlderLayoutsOfListsAndMaps(t *testing.T) {
	required, optional, repeated := parquet.Repetitions.Required, parquet.Repetitions.Optional, parquet.Repetitions.Repeated
	number := func(name string, r parquet.Repetition) schema.Node { return schema.NewInt32Node(name, r, -1) }
	group := func(name string, r parquet.Repetition, converted schema.ConvertedType, fields ...schema.Node) schema.Node {
		return schema.MustGroup(schema.NewGroupNodeConverted(name, r, fields, converted, -1))
	}
	plain, list, keyValue := schema.ConvertedTypes.None, schema.ConvertedTypes.List, schema.ConvertedTypes.MapKeyValue
	looseMap := func(converted schema.ConvertedType) schema.Node {
		return group("c", required, converted, group("map", repeated, keyValue, number("key", optional), number("value", required)))
	}
	pair := func(level int16) leafLevels { return leafLevels{[]int32{1, 2}, []int16{level, level}, []int16{0, 1}} }
	twoLists := leafLevels{[]int32{1, 2, 3}, []int16{2, 2, 2}, []int16{0, 2, 1}}
	read := func(column schema.Node, leaves ...leafLevels) string {
		var content bytes.Buffer
		writer := file.NewParquetWriter(&content, group("t", required, plain, column).(*schema.GroupNode))
		rows, err := writer.AppendRowGroupChecked()
		require.NoError(t, err)
		for _, leaf := range leaves {
			chunk, err := rows.NextColumn()
			require.NoError(t, err)
			_, err = chunk.(*file.Int32ColumnChunkWriter).WriteBatch(leaf.values, leaf.definitions, leaf.repetitions)
			require.NoError(t, err)
		}
		require.NoError(t, writer.Close())
		path := filepath.Join(t.TempDir(), "t.parquet")
		require.NoError(t, os.WriteFile(path, content.Bytes(), 0o600))
		got := load(t, path)
		return fmt.Sprint(got.fields[0].Type, " ", got.rows[0][0])
	}
	assert.Equal(t, "array(integer) [1, 2]", read(number("c", repeated), pair(1)))
	assert.Equal(t, "array(integer) [1, 2]", read(group("c", required, list, number("array", repeated)), pair(1)))
	assert.Equal(t, "array(integer) [1, 2]", read(group("c", required, list, group("bag", repeated, plain, number("array_element", optional))), pair(2)))
	for _, name := range []string{"array", "c_tuple"} {
		assert.Equal(t, "array(row(n integer)) [{n=1}, {n=2}]", read(group("c", required, list, group(name, repeated, plain, number("n", required))), pair(1)))
	}
	assert.Equal(t, "array(array(integer)) [[1, 2], [3]]", read(group("c", required, list, group("array", repeated, list, number("array", repeated))), twoLists))
	assert.Equal(t, "array(row(n array(integer))) [{n=[1, 2]}, {n=[3]}]", read(group("c", required, list, group("e", repeated, plain, number("n", repeated))), twoLists))

	standard := group("c", required, schema.ConvertedTypes.Map, group("key_value", repeated, plain, number("key", required), number("value", required)))
	for _, converted := range []schema.ConvertedType{schema.ConvertedTypes.Map, keyValue} {
		assert.Equal(t, read(standard, pair(1), pair(1)), read(looseMap(converted), pair(2), pair(1)))
		assert.Equal(t, read(group("r", required, plain, standard), pair(1), pair(1)), read(group("r", required, plain, looseMap(converted)), pair(2), pair(1)))
	}
}

func TestAMapWithANullKeyIsABadValue(t *testing.T) {
	entry := arrow.StructOf(arrow.Field{Name: "key", Type: arrow.BinaryTypes.String, Nullable: true}, arrow.Field{Name: "value", Type: arrow.PrimitiveTypes.Int32})
	path := storeForeign(t, t.TempDir(), recordOf(t, `[{"m":[{"key":"a","value":1}]},{"m":[{"key":null,"value":2}]}]`,
		arrow.Field{Name: "m", Type: arrow.ListOfNonNullable(entry)}), "")
	editFooter(t, path, func(footer *metadata.FileMetaData) {
		// The root, the list, its repeated group and the entry, which is required and so adds no level.
		elements := footer.FileMetaData.Schema
		elements[1].LogicalType.LIST, elements[2].NumChildren = nil, elements[3].NumChildren
		allocate(&elements[1].LogicalType.MAP)
		footer.FileMetaData.Schema = slices.Delete(elements, 3, 4)
	}, strings.NewReplacer())
	source, err := Open(path, nil)
	require.NoError(t, err)
	_, err = scanRows(source, table.Request{})
	assert.True(t, badvalue.Is(err))
	assert.ErrorContains(t, err, "row 2, column m: a map has a NULL key")
}

func TestDecimalsOfFixedLengthMayBeDeltaEncoded(t *testing.T) {
	record := recordOf(t, `[{"d":"AQA="},{"d":null},{"d":"//8="}]`, arrow.Field{Name: "d", Type: arrow.BinaryTypes.Binary, Nullable: true})
	path := storeForeign(t, t.TempDir(), record, "", parquet.WithDictionaryDefault(false), parquet.WithEncoding(parquet.Encodings.DeltaByteArray))
	editFooter(t, path, func(footer *metadata.FileMetaData) {
		leaf := footer.FileMetaData.Schema[1]
		assign(leaf.Type, parquet.Types.FixedLenByteArray)
		assign(&footer.RowGroups[0].Columns[0].MetaData.Type, parquet.Types.FixedLenByteArray)
		allocate(&leaf.LogicalType)
		allocate(&leaf.LogicalType.DECIMAL)
		leaf.TypeLength, leaf.LogicalType.DECIMAL.Precision, leaf.LogicalType.DECIMAL.Scale = new(int32(2)), 4, 2
	}, strings.NewReplacer())
	assert.Equal(t, []string{"2.56", "NULL", "-0.01"}, load(t, path).values("d"))
}

func TestInt96TimestampsKeepTheirRangeAndDigits(t *testing.T) {
	const secondsInDay, epochDay = 86400, 2440588
	stored := func(at time.Time) string {
		midnight := at.Truncate(24 * time.Hour)
		value := binary.LittleEndian.AppendUint64(nil, uint64(at.Sub(midnight)))
		return `"` + base64.StdEncoding.EncodeToString(binary.LittleEndian.AppendUint32(value, uint32(midnight.Unix()/secondsInDay+epochDay))) + `"`
	}
	leaf := &arrow.FixedSizeBinaryType{ByteWidth: 12}
	for _, c := range []struct {
		at        time.Time
		typ, text string
	}{
		{time.Date(2021, 3, 4, 5, 6, 7, 1, time.UTC), "timestamp(9)", "2021-03-04 05:06:07.000000001"},
		{time.Date(9999, 12, 31, 23, 59, 59, 0, time.UTC), "timestamp(6)", "9999-12-31 23:59:59.000"},
		{time.Date(9999, 12, 31, 23, 59, 59, 999999999, time.UTC), "timestamp(9)", "9999-12-31 23:59:59.999999999"},
		{time.Date(1, 1, 1, 0, 0, 0, 1000, time.UTC), "timestamp(6)", "0001-01-01 00:00:00.000001"},
		{time.Date(-5000, 6, 1, 12, 0, 0, 0, time.UTC), "timestamp(6)", "-5000-06-01 12:00:00.000"},
	} {
		record := recordOf(t, strings.ReplaceAll(`[{"t":@,"l":[null,@],"r":{"t":@}},{}]`, "@", stored(c.at)),
			arrow.Field{Name: "t", Type: leaf, Nullable: true}, arrow.Field{Name: "l", Type: arrow.ListOf(leaf), Nullable: true},
			arrow.Field{Name: "r", Type: arrow.StructOf(arrow.Field{Name: "t", Type: leaf}), Nullable: true})
		path := storeForeign(t, t.TempDir(), record, "", parquet.WithStats(false))
		editFooter(t, path, func(footer *metadata.FileMetaData) {
			for _, element := range footer.FileMetaData.Schema {
				if element.Type != nil {
					assign(element.Type, parquet.Types.Int96)
				}
			}
			for _, chunk := range footer.RowGroups[0].Columns {
				assign(&chunk.MetaData.Type, parquet.Types.Int96)
			}
		}, strings.NewReplacer())
		got := load(t, path)
		assert.Equal(t, c.typ, got.field("t").Type.String())
		assert.Equal(t, [][]string{{c.text, "[NULL, " + c.text + "]", "{t=" + c.text + "}"}, {"NULL", "NULL", "NULL"}}, got.rows)
	}
}

func TestEveryFramingOfTheOlderLZ4(t *testing.T) {
	codec, err := compress.GetCodec(compress.Codecs.Lz4)
	require.NoError(t, err)
	text := bytes.Repeat([]byte("a page of values "), 60)
	sized := func(n int, content ...[]byte) []byte {
		return append(binary.BigEndian.AppendUint32(nil, uint32(n)), slices.Concat(content...)...)
	}
	block := func(part []byte) []byte { return sized(len(codec.Encode(nil, part)), codec.Encode(nil, part)) }
	var frame bytes.Buffer
	framer := lz4.NewWriter(&frame)
	_, err = framer.Write(text)
	require.NoError(t, cmp.Or(err, framer.Close()))
	for name, stored := range map[string][]byte{
		"Hadoop":                sized(len(text), block(text)),
		"Hadoop, runs":          append(sized(400, block(text[:400])), sized(len(text)-400, block(text[400:]))...),
		"Hadoop, blocks in one": sized(len(text), block(text[:400]), block(text[400:])),
		"bare":                  codec.Encode(nil, text),
		"frame":                 frame.Bytes(),
	} {
		decoded, err := compress.Decode(codec, make([]byte, len(text)), stored)
		require.NoError(t, err, name)
		assert.Equal(t, text, decoded, name)
		decoded, err = compress.Decode(codec, make([]byte, len(text)), stored[:len(stored)-20])
		assert.True(t, err != nil || len(decoded) < len(text), "%s, cut short", name)
	}
}
