package rhumb_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rhumb-geo/rhumb"
)

// orderedKind is a type of column. value spells a small number, in order, for Arrow, and literal does so for SQL.
type orderedKind struct {
	stored         arrow.DataType
	value, literal func(n int) string
}

func spelled(format string, offset int) func(int) string {
	return func(n int) string { return fmt.Sprintf(format, n+offset) }
}

func orderedKinds() []orderedKind {
	whole, half := spelled("%d", 0), spelled("%d.5", 0)
	floats := func(n int) string { return map[bool]string{true: fmt.Sprint(math.NaN()), false: half(n)}[n == 3] }
	instant := spelled("2024-03-%d 08:00:00.000001", 20)
	letters := func(n int) string { return string(rune('y' + 8*n)) } // on both sides of the byte 0x80
	return []orderedKind{
		{arrow.PrimitiveTypes.Int8, whole, half},
		{arrow.PrimitiveTypes.Int32, whole, whole},
		{arrow.PrimitiveTypes.Int64, whole, spelled("%de0", 0)},
		{arrow.PrimitiveTypes.Uint32, spelled("%d", math.MaxInt32), spelled("%d", math.MaxInt32)},
		{arrow.PrimitiveTypes.Float32, floats, half},
		{arrow.PrimitiveTypes.Float64, floats, whole},
		{&arrow.Decimal128Type{Precision: 9, Scale: 2}, half, half},
		{&arrow.Decimal128Type{Precision: 30, Scale: 2}, half, whole},
		{arrow.BinaryTypes.String, letters, func(n int) string { return "'" + letters(n) + "'" }},
		{arrow.FixedWidthTypes.Date32, spelled("2024-03-%d", 20), spelled("TIMESTAMP '2024-03-%d 00:00'", 20)},
		{&arrow.TimestampType{Unit: arrow.Microsecond}, instant, spelled("DATE '2024-03-%d'", 20)},
		{&arrow.TimestampType{Unit: arrow.Nanosecond, TimeZone: "UTC"}, spelled("2024-03-%d 08:00:00.000001Z", 20), spelled("TIMESTAMP '2024-03-%d 09:00:00.000001 +01:00'", 20)},
	}
}

func storeValues(t require.TestingT, path string, kind orderedKind, values []int, options ...parquet.WriterProperty) {
	builder := array.NewBuilder(memory.DefaultAllocator, kind.stored)
	for _, n := range values {
		if n == 0 {
			builder.AppendNull()
		} else {
			require.NoError(t, builder.AppendValueFromString(kind.value(n)))
		}
	}
	schema := arrow.NewSchema([]arrow.Field{{Name: "v", Type: kind.stored, Nullable: true}}, nil)
	file, err := os.Create(path)
	require.NoError(t, err)
	options = append(options, parquet.WithPageIndexEnabled(true), parquet.WithBatchSize(2), parquet.WithDataPageSize(1), parquet.WithDictionaryDefault(false))
	writer, err := pqarrow.NewFileWriter(schema, file, parquet.NewWriterProperties(options...), pqarrow.DefaultWriterProps())
	require.NoError(t, err)
	require.NoError(t, writer.Write(array.NewRecordBatch(schema, []arrow.Array{builder.NewArray()}, int64(len(values)))))
	require.NoError(t, writer.Close())
}

func drawCondition(t *rapid.T, kind orderedKind, depth int) string {
	forms := []string{"v < ?", "v <= ?", "v = ?", "? >= v", "v > ?", "? < v", "v <> ?", "v BETWEEN ? AND ?", "v IN (?, ?, NULL)", "v IS NULL"}
	if depth > 0 && rapid.Bool().Draw(t, "connected") {
		form := rapid.SampledFrom([]string{"(%s AND %s)", "(%s OR %s)", "(%s AND NOT %s)"}).Draw(t, "connection")
		return fmt.Sprintf(form, drawCondition(t, kind, depth-1), drawCondition(t, kind, depth-1))
	}
	condition := rapid.SampledFrom(forms).Draw(t, "form")
	for strings.Contains(condition, "?") {
		condition = strings.Replace(condition, "?", kind.literal(rapid.IntRange(-7, 7).Draw(t, "constant")), 1)
	}
	return condition
}

func countAndRowsRead(t require.TestingT, parent *testing.T, sql string) (count string, read int64) {
	result, err := rhumb.Query(parent.Context(), presto, sql, rhumb.Options{Threads: 1})
	require.NoError(t, err)
	defer result.Release()
	require.True(t, result.Next(), result.Err())
	return result.RecordBatch().Column(0).ValueStr(0), result.Stats().RowsRead
}

func TestSkippingByOrdinaryColumnsLosesNoRow(parent *testing.T) {
	path, skipped := filepath.Join(parent.TempDir(), "values.parquet"), map[string]bool{}
	for _, kind := range orderedKinds() {
		rapid.Check(parent, func(t *rapid.T) {
			values := rapid.SliceOfN(rapid.IntRange(-6, 6), 1, 24).Draw(t, "values")
			if rapid.Bool().Draw(t, "sorted") {
				slices.Sort(values)
			}
			groupRows := rapid.SampledFrom([]int64{3, 100}).Draw(t, "group")
			storeValues(t, path, kind, values, parquet.WithMaxRowGroupLength(groupRows))
			condition := drawCondition(t, kind, 2)
			want, _ := countAndRowsRead(t, parent, fmt.Sprintf("SELECT count_if(%s) FROM '%s'", condition, path))
			got, read := countAndRowsRead(t, parent, fmt.Sprintf("SELECT count(*) FROM '%s' WHERE %s", path, condition))
			require.Equal(t, want, got, "%s of %s", condition, kind.stored)
			if read > 0 && read < int64(len(values)) {
				skipped[fmt.Sprint(kind.stored, groupRows)] = true
			}
		})
		if kind.stored.ID() != arrow.UINT32 {
			require.True(parent, skipped[fmt.Sprint(kind.stored, 3)] && skipped[fmt.Sprint(kind.stored, 100)], "%s: %v", kind.stored, skipped)
		}
	}
}
