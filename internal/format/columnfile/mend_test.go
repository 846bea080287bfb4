package columnfile

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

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
