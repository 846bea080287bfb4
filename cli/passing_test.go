package cli

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rhumb-geo/rhumb"
	"github.com/rhumb-geo/rhumb/functions"
	"github.com/rhumb-geo/rhumb/internal/dev/geomtest"
	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

// passings give each row of t its id and its own c again. The first ones add no NULL that c may not have.
var passings = []string{
	"SELECT * FROM t",
	"SELECT id, c FROM t WHERE id >= 0 ORDER BY id DESC",
	"SELECT a.id, b.c FROM t a JOIN t b ON a.id = b.id",
	"SELECT id, c FROM t WHERE id % 2 = 0 UNION ALL SELECT id, c FROM t WHERE id % 2 = 1",
	"SELECT a.id, b.c FROM t a LEFT JOIN t b ON a.id = b.id",
	"SELECT id, arbitrary(c) AS c FROM t GROUP BY id",
	"SELECT id, min_by(c, id) AS c FROM t GROUP BY id",
	"SELECT id, max_by(ROW(id, c), id, 1)[1][2] AS c FROM t GROUP BY id",
	"SELECT id, array_agg(c)[1] AS c FROM t GROUP BY id",
	"SELECT id, first_value(c) OVER (PARTITION BY id) AS c FROM t",
	"SELECT id, coalesce(if(id % 2 = 0, c), c) AS c FROM t",
	"SELECT id, c FROM (SELECT map_agg(id, c) AS m FROM t) CROSS JOIN UNNEST(m) u(id, c)",
}

const (
	passingsWithoutNulls = 4
	byKey                = "SELECT id, c FROM t GROUP BY c, id"
)

func tableOf(field arrow.Field, values arrow.ArrayData) arrow.RecordBatch {
	ids := array.NewInt32Builder(memory.DefaultAllocator)
	ids.AppendValues(types.AllRows(values.Len()), nil)
	schema := arrow.NewSchema([]arrow.Field{{Name: "id", Type: ids.Type()}, field}, nil)
	return array.NewRecordBatch(schema, []arrow.Array{ids.NewArray(), array.MakeFromData(values)}, int64(values.Len()))
}

func saveArrow(t require.TestingT, path string, record arrow.RecordBatch) {
	var content bytes.Buffer
	writer := ipc.NewWriter(&content, ipc.WithSchema(record.Schema()))
	require.NoError(t, writer.Write(record))
	require.NoError(t, writer.Close())
	require.NoError(t, os.WriteFile(path, content.Bytes(), 0o600))
}

// passed runs a statement from Go, and returns the field of its column c, and the values of that by id.
func passed(t require.TestingT, sql string, options rhumb.Options) (_ arrow.Field, values []string, spilled int64) {
	allocator := memory.NewCheckedAllocator(memory.DefaultAllocator)
	options.Allocator = allocator
	result, err := rhumb.Query(context.Background(), functions.Registry(), sql, options)
	require.NoError(t, err, sql)
	id, c := result.Schema().FieldIndices("id")[0], result.Schema().FieldIndices("c")[0]
	for result.Next() {
		columns := result.RecordBatch().Columns()
		for row := range columns[c].Len() {
			at := 0
			_, _ = fmt.Sscan(columns[id].ValueStr(row), &at)
			values = append(values, make([]string, max(at+1-len(values), 0))...)
			values[at] = show(columns[c], row)
		}
	}
	require.NoError(t, result.Err(), sql)
	result.Release()
	require.Zero(t, allocator.CurrentAlloc())
	return result.Schema().Field(c), values, result.Stats().SpilledBytes
}

func showAll(values arrow.Array) (texts []string) {
	for i := range values.Len() {
		texts = append(texts, show(values, i))
	}
	return texts
}

func requireSameField(t require.TestingT, want, got arrow.Field) {
	require.True(t, want.Equal(got), "want %v\ngot  %v", want, got)
}

func TestEveryArrowTypePassesThrough(t *testing.T) {
	workIn(t)
	rapid.Check(t, func(r *rapid.T) {
		outputs := []string{"out.arrow", "out.arrows"}
		forParquet := rapid.Bool().Draw(r, "for Parquet")
		field := drawField(r, "c", forParquet, 2)
		record := tableOf(field, drawArray(r, field, rapid.IntRange(1, 12).Draw(r, "rows")))
		record = tableOf(field, array.NewSliceData(record.Column(1).Data(), rapid.Int64Range(0, record.NumRows()-1).Draw(r, "start"), record.NumRows()))
		want, tables := showAll(record.Column(1)), map[string]rhumb.Table{"t": rhumb.Records(record.Schema(), record)}
		check := func(sql string, mayAddNulls bool) {
			wanted := field
			wanted.Nullable = wanted.Nullable || mayAddNulls
			got, values, _ := passed(r, sql, rhumb.Options{Tables: tables, Threads: 2})
			requireSameField(r, wanted, got)
			require.Equal(r, want, values, sql)
		}
		for i, sql := range passings {
			check(sql, i >= passingsWithoutNulls)
		}
		check(byKey, false)

		record = tableOf(field, drawArray(r, field, int(record.NumRows())))
		want = showAll(record.Column(1))
		saveArrow(r, "in.arrows", record)
		if forParquet {
			outputs = append(outputs, "out.parquet")
		}
		for _, out := range outputs {
			i := rapid.IntRange(0, len(passings)-1).Draw(r, "statement")
			outputOf(t, "query", "--table", "t=in.arrows", "-o", out, passings[i])
			check("SELECT * FROM '"+out+"'", i >= passingsWithoutNulls)
			require.NoError(r, os.Remove(out))
			outputOf(t, "convert", "in.arrows", out)
			check("SELECT * FROM '"+out+"'", false)
			require.NoError(r, os.Remove(out))
		}
	})
}

func TestEveryArrowTypeSurvivesASpill(t *testing.T) {
	const copies = " CROSS JOIN UNNEST(sequence(1, 1500)) u(n)"
	fields := []arrow.Field{{Name: "zm", Type: arrow.BinaryTypes.Binary, Metadata: wkbMetadata}}
	for i, leaf := range arrowLeaves {
		fields = append(fields, arrow.Field{Name: fmt.Sprint("f", i), Type: leaf, Nullable: true})
	}
	field := arrow.Field{Name: "c", Type: arrow.StructOf(fields...)}
	record := rapid.Custom(func(t *rapid.T) arrow.RecordBatch {
		const rows = 3
		children := drawChildren(t, field.Type, rows)
		children[0] = wkbArray(rapid.SliceOfN(geomtest.WithZM(geomtest.Any(geomtest.Tenths())), rows, rows).Draw(t, "shapes"))
		return tableOf(field, array.NewData(field.Type, rows, []*memory.Buffer{nil}, children, 0, 0))
	}).Example(1)
	options := rhumb.Options{Tables: map[string]rhumb.Table{"t": rhumb.Records(record.Schema(), record)}, MemoryLimit: 1 << 20, Threads: 1}
	for _, sql := range []string{
		"SELECT id, c FROM t" + copies + " ORDER BY -n",
		"SELECT a.id, b.c FROM (SELECT * FROM t" + copies + ") a JOIN (SELECT * FROM t" + copies + ") b ON a.id = b.id AND a.n = b.n WHERE a.c IS NOT NULL OR b.n > 0",
	} {
		got, values, spilled := passed(t, sql, options)
		assert.Positive(t, spilled, sql)
		requireSameField(t, field, got)
		assert.Equal(t, showAll(record.Column(1)), values)
	}
}

var wkbMetadata = arrow.NewMetadata([]string{"ARROW:extension:name", "ARROW:extension:metadata"}, []string{"geoarrow.wkb", "{}"})

func wkbArray(shapes []types.Geometry) arrow.ArrayData {
	builder := array.NewBinaryBuilder(memory.DefaultAllocator, arrow.BinaryTypes.Binary)
	for _, g := range shapes {
		builder.Append(serde.AppendExactWKB(nil, g))
	}
	return builder.NewArray().Data()
}

func TestGeometryPassesThroughWithZMAndWinding(t *testing.T) {
	workIn(t)
	outputs := [][]string{
		{"out.parquet"}, {"out.parquet", "--geoparquet=2.0"}, {"out.parquet", "--encoding=native"},
		{"out.arrow"}, {"out.arrow", "--encoding=native"}, {"out.arrows"}, {"out.csv"}, {"out.tsv"}, {"out.parquet", "--geoparquet=1.0"},
	}
	rapid.Check(t, func(r *rapid.T) {
		first := types.Kind(rapid.IntRange(0, 5).Draw(r, "kind"))
		shapes := rapid.SliceOfN(geomtest.WithZM(geomtest.OfKinds(geomtest.Tenths(), first, first+1)), 1, 3).Draw(r, "shapes")
		record := tableOf(arrow.Field{Name: "c", Type: arrow.BinaryTypes.Binary, Metadata: wkbMetadata}, wkbArray(shapes))
		saveArrow(r, "in.arrows", record)
		out := rapid.SampledFrom(outputs).Draw(r, "output")
		if i := rapid.IntRange(0, len(passings)).Draw(r, "statement"); i < len(passings) {
			outputOf(t, slices.Concat([]string{"query", "--table", "t=in.arrows", passings[i], "-o"}, out)...)
		} else {
			outputOf(t, slices.Concat([]string{"convert", "in.arrows"}, out)...)
		}
		defer os.Remove(out[0])
		_, values, _ := passed(r, "SELECT id, c FROM '"+out[0]+"'", rhumb.Options{})
		require.Equal(r, showAll(record.Column(1)), values)
		for _, g := range shapes {
			require.Contains(r, outputOf(t, "info", out[0]), g.Kind().String()+g.Dimensions().Suffix())
		}
	})
}

func arrayOf(t *testing.T, typ arrow.DataType, json string) arrow.RecordBatch {
	values, _, err := array.FromJSON(memory.DefaultAllocator, typ, strings.NewReader(json))
	require.NoError(t, err)
	return tableOf(arrow.Field{Name: "c", Type: typ, Nullable: true}, values.Data())
}

func TestColumnsThatDifferInScaleOrUnitMakeOneTable(t *testing.T) {
	inParis := func(unit arrow.TimeUnit) arrow.DataType {
		return &arrow.TimestampType{Unit: unit, TimeZone: "Europe/Paris"}
	}
	decimal := func(precision, scale int32) arrow.DataType {
		return &arrow.Decimal128Type{Precision: precision, Scale: scale}
	}
	for _, c := range []struct {
		a, b, want        arrow.DataType
		aJSON, bJSON, csv string
	}{
		{decimal(18, 2), decimal(18, 6), decimal(22, 6), `["1234567890123456.78"]`, `["0.000001"]`, "0.000001 1234567890123456.780000"},
		{arrow.PrimitiveTypes.Uint8, arrow.PrimitiveTypes.Uint64, arrow.PrimitiveTypes.Uint64, `[255]`, `[18446744073709551615]`, "255 18446744073709551615"},
		{arrow.PrimitiveTypes.Uint8, arrow.PrimitiveTypes.Int16, arrow.PrimitiveTypes.Int16, `[255]`, `[-1]`, "-1 255"},
		{arrow.PrimitiveTypes.Int64, arrow.PrimitiveTypes.Uint64, decimal(20, 0), `[-1]`, `[18446744073709551615]`, "-1 18446744073709551615"},
		{arrow.FixedWidthTypes.Duration_s, arrow.FixedWidthTypes.Duration_ms, arrow.FixedWidthTypes.Duration_ms, `[5]`, `[6]`, "6 5000"},
		{arrow.FixedWidthTypes.Time32s, arrow.FixedWidthTypes.Time64us, arrow.FixedWidthTypes.Time64us, `[1]`, `[1]`, "00:00:00.000001 00:00:01.000000"},
		{inParis(arrow.Second), inParis(arrow.Nanosecond), inParis(arrow.Nanosecond), `[1]`, `[1]`,
			"1970-01-01T01:00:00.000000001+01:00 1970-01-01T01:00:01.000000000+01:00"},
		{arrow.LargeListOf(decimal(2, 1)), arrow.LargeListOf(decimal(2, 2)), arrow.LargeListOf(decimal(3, 2)), `[["1.5"]]`, `[["0.25"]]`, "[0.25] [1.50]"},
	} {
		workIn(t)
		saveArrow(t, "a.arrows", arrayOf(t, c.a, c.aJSON))
		saveArrow(t, "b.arrows", arrayOf(t, c.b, c.bJSON))
		for _, from := range []string{"'*.arrows'", "(SELECT * FROM 'a.arrows' UNION ALL SELECT * FROM 'b.arrows')"} {
			got, _, _ := passed(t, "SELECT * FROM "+from, rhumb.Options{})
			assert.True(t, arrow.TypeEqual(c.want, got.Type), "%s and %s give %s", c.a, c.b, got.Type)
			assert.Equal(t, "c "+c.csv, strings.Join(strings.Fields(outputOf(t, "query", "-f", "csv", "SELECT c FROM "+from+" ORDER BY c")), " "))
		}
	}
}

func TestDurationsOfDifferentUnitsDoNotMeetAsNumbers(t *testing.T) {
	workIn(t)
	saveArrow(t, "s.arrows", arrayOf(t, arrow.FixedWidthTypes.Duration_s, `[1]`))
	saveArrow(t, "ms.arrows", arrayOf(t, arrow.FixedWidthTypes.Duration_ms, `[1, 1000]`))
	const from = " FROM 's.arrows' a JOIN 'ms.arrows' b "
	for _, sql := range []string{
		"SELECT 1" + from + "ON a.c = b.c", "SELECT 1" + from + "USING (c)", "SELECT a.c + b.c" + from + "ON true",
		"SELECT 1 FROM 's.arrows' WHERE c IN (SELECT c FROM 'ms.arrows')",
	} {
		assert.Contains(t, refusalOf(t, "query", sql), "c is a duration[s] and c is a duration[ms]; multiply the coarser by 1000")
	}
	assert.Equal(t, "c\n1000\n", outputOf(t, "query", "-f", "csv", "SELECT ROW(a.c, b.c)[2] AS c"+from+"ON a.c * 1000 = b.c"))
}

func TestEveryDigitCountsInAKey(t *testing.T) {
	workIn(t)
	saveArrow(t, "ms.arrows", arrayOf(t, &arrow.TimestampType{Unit: arrow.Millisecond}, `[1, 9223372036854775807]`))
	saveArrow(t, "us.arrows", arrayOf(t, &arrow.TimestampType{Unit: arrow.Microsecond, TimeZone: "Asia/Tokyo"}, `[1002, 1000, 1001, -9223372036854775808]`))
	saveArrow(t, "ns.arrows", arrayOf(t, &arrow.TimestampType{Unit: arrow.Nanosecond}, `[1001001, 1001000, 1000000, -1]`))
	saveArrow(t, "big.arrows", arrayOf(t, arrow.PrimitiveTypes.Uint64, `[18446744073709551615, 18446744073709551614, 1]`))
	for sql, want := range map[string]string{
		"SELECT count(DISTINCT c) FROM 'us.arrows'":                                                    "4",
		"SELECT count(DISTINCT c) FROM 'ns.arrows'":                                                    "4",
		"SELECT id FROM 'us.arrows' ORDER BY c":                                                        "3 1 2 0",
		"SELECT id FROM 'ns.arrows' ORDER BY c":                                                        "3 2 1 0",
		"SELECT a.id, b.id FROM 'us.arrows' a JOIN 'ns.arrows' b ON a.c = b.c ORDER BY 1":              "1,2 2,1",
		"SELECT a.id, b.id FROM 'us.arrows' a JOIN 'ms.arrows' b ON a.c = b.c":                         "1,0",
		"SELECT id FROM 'us.arrows' WHERE c = TIMESTAMP '1970-01-01 00:00:00.001001'":                  "2",
		"SELECT id FROM 'ns.arrows' WHERE c > TIMESTAMP '1970-01-01 00:00:00.001001 UTC'":              "0",
		"SELECT count(*) FROM 'ns.arrows' WHERE c < TIMESTAMP '9999-12-31' AND c > DATE '0001-01-01'":  "4",
		"SELECT max(coalesce(if(id > 0, c), TIMESTAMP '9999-12-31')) FROM 'ns.arrows'":                 "9999-12-31T00:00:00.000000000",
		"SELECT to_unixtime(c), CAST(c AS date), CAST(c AS time(6)) FROM 'ns.arrows' WHERE id = 3":     "-0.001,1969-12-31,23:59:59.999999",
		"SELECT CAST(c AS timestamp(9) with time zone) FROM 'us.arrows' WHERE id = 0":                  "1970-01-01T09:00:00.001002000+09:00",
		"SELECT min(c), max(c), sum(c), count(DISTINCT c) FROM 'big.arrows' WHERE c > 0":               "1,18446744073709551615,36893488147419103230,3",
		"SELECT ARRAY['first'][c] FROM 'big.arrows' WHERE c < 2":                                       "first",
		"SELECT x FROM (SELECT 0.5 AS x UNION ALL SELECT c FROM 'big.arrows' WHERE id = 0) ORDER BY x": "0.5 18446744073709551615.0",
		"SELECT 0.1 + 0.2, DECIMAL '0.1' + 0.2":                                                        "0.30000000000000004,0.3",
	} {
		_, rows, _ := strings.Cut(outputOf(t, "query", "-f", "csv", sql), "\n")
		assert.Equal(t, want, strings.Join(strings.Fields(rows), " "), sql)
	}
	assert.Contains(t, refusalOf(t, "query", "-o", "far.arrow", "SELECT coalesce(if(id > 0, c), TIMESTAMP '9999-12-31') FROM 'ns.arrows'"),
		"timestamp[ns] cannot hold 9999-12-31")
}

func TestACastGivesTheUsualArrowType(t *testing.T) {
	record := arrayOf(t, arrow.PrimitiveTypes.Uint8, `[255]`)
	options := rhumb.Options{Tables: map[string]rhumb.Table{"t": rhumb.Records(record.Schema(), record)}}
	for expression, want := range map[string]arrow.DataType{
		"CAST(c AS smallint)": arrow.PrimitiveTypes.Int16, "c + c": arrow.PrimitiveTypes.Int16, "coalesce(c, SMALLINT '-1')": arrow.PrimitiveTypes.Int16,
		"TIMESTAMP '2024-03-01 08:00 Asia/Tokyo'": &arrow.TimestampType{Unit: arrow.Millisecond, TimeZone: "UTC"},
	} {
		got, _, _ := passed(t, "SELECT id, "+expression+" AS c FROM t", options)
		assert.Equal(t, want, got.Type, expression)
	}
	for _, options.Encoding = range []serde.GeometryEncoding{serde.PrestoBytes, serde.WorkerWKB} {
		got, _, _ := passed(t, "SELECT id, TIMESTAMP '2024-03-01 08:00 Asia/Tokyo' AS c FROM t", options)
		assert.Equal(t, arrow.PrimitiveTypes.Int64, got.Type)
	}
}
