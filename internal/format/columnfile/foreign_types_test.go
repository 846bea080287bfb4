package columnfile

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rhumb-geo/rhumb/internal/rows/provenance"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/types"
)

func TestJSONAndEnumColumnsAreText(t *testing.T) {
	for _, logical := range []schema.LogicalType{schema.JSONLogicalType{}, schema.EnumLogicalType{}} {
		leaf := schema.MustPrimitive(schema.NewPrimitiveNodeLogical("c", parquet.Repetitions.Required, logical, parquet.Types.ByteArray, -1, -1))
		var content bytes.Buffer
		writer := file.NewParquetWriter(&content, schema.MustGroup(schema.NewGroupNode("t", parquet.Repetitions.Required, schema.FieldList{leaf}, -1)))
		group, err := writer.AppendRowGroupChecked()
		require.NoError(t, err)
		column, err := group.NextColumn()
		require.NoError(t, err)
		_, err = column.(*file.ByteArrayColumnChunkWriter).WriteBatch([]parquet.ByteArray{[]byte("true")}, nil, nil)
		require.NoError(t, err)
		require.NoError(t, writer.Close())
		path := filepath.Join(t.TempDir(), "t.parquet")
		require.NoError(t, os.WriteFile(path, content.Bytes(), 0o600))
		source, err := Open(path, nil)
		require.NoError(t, err)
		assert.Equal(t, types.Varchar, source.Fields()[0].Type)
		for _, source.(*parquetFile).arrowGoOnly = range []bool{false, true} {
			rows, err := scanRows(source, table.Request{})
			require.NoError(t, err)
			assert.Equal(t, [][]string{{"true"}}, rows)
		}
	}
}

func TestDurationsAreCopiedToParquetAsIntegers(t *testing.T) {
	fields := []types.Field{{Name: "c", Type: types.Bigint}}
	fields[0] = provenance.With(fields[0], provenance.Facts{Raw: &arrow.Field{Name: "c", Type: arrow.FixedWidthTypes.Duration_s}})
	var warnings []string
	path := store(t, t.TempDir(), fields, types.Batch{Columns: []*types.Column{types.ColumnOf(int64(5))}, Rows: 1},
		WriterOptions{Warn: func(message string) { warnings = append(warnings, message) }})
	assert.Equal(t, [][]string{{"5"}}, load(t, path).rows)
	assert.Equal(t, []string{"column c: duration[s] is copied as whole numbers"}, warnings)
}

func TestDecimalsThatLoseWholeDigitsGiveAWarning(t *testing.T) {
	stored := &arrow.Decimal128Type{Precision: 38}
	for value, want := range map[string]int{"9007199254740991": 0, "9007199254740993": 1, "-123456789012345679": 1} {
		values, _, err := array.FromJSON(memory.DefaultAllocator, stored, strings.NewReader(`["`+value+`", null]`))
		require.NoError(t, err)
		record := array.NewRecordBatch(arrow.NewSchema([]arrow.Field{{Name: "id", Type: stored, Nullable: true}}, nil), []arrow.Array{values}, 2)
		warnings := 0
		source, err := Open(storeForeign(t, t.TempDir(), record, ""), func(string) { warnings++ })
		require.NoError(t, err)
		_, err = scanRows(source, table.Request{})
		require.NoError(t, err)
		assert.Equal(t, want, warnings, value)
	}
}
