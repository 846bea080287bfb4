package columnfile

import (
	"bytes"
	"math/big"
	"os"
	"path/filepath"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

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

func TestPageReadersAgreeOnDecimals(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		stored := &arrow.Decimal128Type{Precision: rapid.Int32Range(1, 20).Draw(t, "precision"), Scale: 1}
		most := int64(decimal128.GetMaxValue(min(stored.Precision, types.ShortDecimalDigits)).LowBits())
		builder := array.NewDecimal128Builder(memory.DefaultAllocator, stored)
		var want [][]string
		for _, value := range rapid.SliceOfN(rapid.Ptr(rapid.Int64Range(-most, most), true), 1, 40).Draw(t, "values") {
			if value == nil {
				builder.AppendNull()
				want = append(want, []string{"NULL"})
			} else {
				builder.Append(decimal128.FromI64(*value))
				want = append(want, []string{big.NewRat(*value, 10).FloatString(1)})
			}
		}
		schema := arrow.NewSchema([]arrow.Field{{Name: "c", Type: stored, Nullable: true}}, nil)
		dir, err := os.MkdirTemp("", "")
		require.NoError(t, err)
		defer os.RemoveAll(dir)
		source, err := Open(storeForeign(t, dir, array.NewRecordBatch(schema, []arrow.Array{builder.NewArray()}, int64(len(want))), "",
			parquet.WithStoreDecimalAsInteger(rapid.Bool().Draw(t, "integers")), parquet.WithDictionaryDefault(rapid.Bool().Draw(t, "dictionary"))), nil)
		require.NoError(t, err)
		for _, source.(*parquetFile).arrowGoOnly = range []bool{false, true} {
			rows, err := scanRows(source, table.Request{})
			require.NoError(t, err)
			require.Equal(t, want, rows)
		}
	})
}
