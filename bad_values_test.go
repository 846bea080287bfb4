package rhumb_test

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rhumb-geo/rhumb"
	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

// Each table below has so many rows, with ids from 1. All are a triangle of area 6, but for row badID.
const tableRows, badID = 9000, 5000

type tableWithBadValue struct {
	rhumb.Table
	place string // as the error names it
}

func eachRow(good, bad string) []string {
	rows := make([]string, tableRows)
	for i := range rows {
		rows[i] = fmt.Sprintf(good, i+1)
	}
	rows[badID-1] = fmt.Sprintf(bad, badID)
	return rows
}

func recordWithBadValue(t *testing.T, extension string, storage arrow.DataType, good, bad string) arrow.RecordBatch {
	schema := arrow.NewSchema([]arrow.Field{{Name: "id", Type: arrow.PrimitiveTypes.Int64}, {
		Name: "geometry", Type: storage, Nullable: true, Metadata: arrow.MetadataFrom(map[string]string{"ARROW:extension:name": extension}),
	}}, nil)
	rows := eachRow(`{"id": %d, "geometry": `+good+`}`, `{"id": %d, "geometry": `+bad+`}`)
	record, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader("["+strings.Join(rows, ",")+"]"))
	require.NoError(t, err)
	return record
}

func tablesWithBadValue(t *testing.T) map[string]tableWithBadValue {
	triangle, err := serde.ReadWKT(new(types.Arena), "POLYGON ((0 0, 4 0, 0 3, 0 0))")
	require.NoError(t, err)
	wkb := recordWithBadValue(t, "geoarrow.wkb", arrow.BinaryTypes.Binary, `"`+base64.StdEncoding.EncodeToString(serde.AppendWKB(nil, triangle))+`"`, `""`)
	xy := arrow.StructOf(arrow.Field{Name: "x", Type: arrow.PrimitiveTypes.Float64}, arrow.Field{Name: "y", Type: arrow.PrimitiveTypes.Float64})
	native := recordWithBadValue(t, "geoarrow.polygon", arrow.ListOf(arrow.ListOf(xy)),
		`[[{"x":0,"y":0},{"x":4,"y":0},{"x":0,"y":3},{"x":0,"y":0}]]`, `[[{"x":0,"y":0}]]`)
	tables := map[string]tableWithBadValue{"records": {rhumb.Records(wkb.Schema(), wkb), "Arrow table: row 5000, column geometry: "}}
	save := func(name, place string, write func(io.Writer) error) {
		var content bytes.Buffer
		require.NoError(t, write(&content))
		path := filepath.Join(t.TempDir(), name)
		require.NoError(t, os.WriteFile(path, content.Bytes(), 0o600))
		tables[name] = tableWithBadValue{rhumb.File(path), name + place}
	}
	for encoding, record := range map[string]arrow.RecordBatch{"WKB": wkb, "polygon": native} {
		save(encoding+".parquet", ": row 5000, column geometry: ", func(w io.Writer) error {
			writer, err := pqarrow.NewFileWriter(record.Schema(), w, parquet.NewWriterProperties(parquet.WithMaxRowGroupLength(3000)), pqarrow.DefaultWriterProps())
			require.NoError(t, err)
			return errors.Join(writer.Write(record),
				writer.AppendKeyValueMetadata("geo", `{"columns":{"geometry":{"encoding":"`+encoding+`"}}}`), writer.Close())
		})
	}
	save("native.arrows", ": row 5000, column geometry: ", func(w io.Writer) error {
		writer := ipc.NewWriter(w, ipc.WithSchema(native.Schema()))
		return errors.Join(writer.Write(native), writer.Close())
	})
	text := func(head string, rows []string) func(io.Writer) error {
		return func(w io.Writer) error {
			_, err := io.WriteString(w, head+strings.Join(rows, "\n"))
			return err
		}
	}
	save("cut.csv", ", line 5001, column 6: ", text("id,geometry\n", eachRow(`%d,"POLYGON ((0 0, 4 0, 0 3, 0 0))"`, `%d,"POLYGON ((0 0, 4"`)))
	save("open.geojsonl", ", line 5000, column 1: ", text("", eachRow(
		`{"type":"Feature","id":%d,"geometry":{"type":"Polygon","coordinates":[[[0,0],[4,0],[0,3],[0,0]]]}}`,
		`{"type":"Feature","id":%d,"geometry":{"type":"Polygon","coordinates":[[[0,0],[4,0]]]}}`)))
	return tables
}

// firstValue runs a statement to its end, and returns its first value as text.
func firstValue(t *testing.T, sql string, options rhumb.Options) (value string, err error) {
	result := start(t, sql, options)
	defer result.Release()
	defer func() { assert.True(t, err != nil || options.MemoryLimit == 0 || result.Stats().SpilledBytes > 0, sql) }()
	for result.Next() {
		value = cmp.Or(value, strings.Clone(result.RecordBatch().Column(0).ValueStr(0)))
	}
	return value, result.Err()
}

const (
	others   = " (SELECT i FROM UNNEST(sequence(1, 9000)) u(i) WHERE i <> 5000) o "
	everyone = " (SELECT i FROM UNNEST(sequence(1, 9000)) u(i)) o "
	corner   = " (SELECT ST_Point(1, 1) AS p) o "
	// A limit of memory under which each join and sort spills.
	spillingBytes = 100_000
)

func TestABadValueThatIsNotNeededDoesNoHarm(t *testing.T) {
	for name, bad := range tablesWithBadValue(t) {
		options := checked(t, map[string]rhumb.Table{"t": bad.Table})
		for sql, want := range map[string]string{
			"SELECT count(*) FROM t":                                                                              "9000",
			"SELECT count(try(geometry)) FROM t":                                                                  "8999",
			"SELECT id FROM t WHERE try(ST_Area(geometry)) IS NULL":                                               "5000",
			"SELECT id FROM t WHERE try(geometry IS NULL) IS NULL":                                                "5000",
			"SELECT sum(ST_Area(geometry)) FROM t WHERE id <> 5000":                                               "53994",
			"SELECT count(*) FROM t WHERE geometry IS NOT NULL AND ST_Area(geometry) > 0 AND id <> 5000":          "8999",
			"SELECT count(*) FROM t WHERE ST_Area(geometry) < 0 OR id = 5000":                                     "1",
			"SELECT sum(IF(id = 5000, 0, ST_Area(geometry))) FROM t":                                              "53994",
			"SELECT count(geometry) FILTER (WHERE id <> 5000) FROM t":                                             "8999",
			"SELECT sum(a) FROM (SELECT ST_Area(geometry) AS a FROM t LIMIT 4999)":                                "29994",
			"SELECT id, geometry FROM t ORDER BY abs(id - 5000) DESC LIMIT 8999":                                  "1",
			"SELECT count(try(g)) FROM (SELECT geometry AS g FROM t ORDER BY id DESC LIMIT 9000)":                 "8999",
			"SELECT sum(ST_Area(geometry)) FROM t JOIN" + others + "ON id = i":                                    "53994",
			"SELECT sum(a) FROM (SELECT id, ST_Area(geometry) AS a FROM t) JOIN" + others + "ON id = i":           "53994",
			"SELECT count(try(geometry)) FROM t FULL JOIN" + others + "ON id = i":                                 "8999",
			"SELECT count(*) FROM t JOIN" + others + "ON id = i AND ST_Area(geometry) <= i":                       "8994",
			"SELECT count(p) FROM t LEFT JOIN" + corner + "ON ST_Contains(geometry, p) AND id <> 5000":            "8999",
			"SELECT count(*) FROM t JOIN" + corner + "ON ST_Contains(try(geometry), p)":                           "8999",
			"SELECT count(g) FROM (SELECT geometry AS g, rank() OVER (ORDER BY id) AS r FROM t) WHERE r <> 5000":  "8999",
			"SELECT count(g) FROM (SELECT id, geometry AS g FROM t UNION ALL SELECT 0, NULL) WHERE id + 0 < 5000": "4999",
		} {
			for _, options.MemoryLimit = range memoryLimitsFor(sql) {
				got, err := firstValue(t, sql, options)
				require.NoError(t, err, "%s: %s", name, sql)
				assert.Equal(t, want, got, "%s: %s", name, sql)
			}
		}
	}
}

func TestABadValueThatIsNeededIsAnErrorThatNamesItsPlace(t *testing.T) {
	for name, bad := range tablesWithBadValue(t) {
		options := checked(t, map[string]rhumb.Table{"t": bad.Table})
		for _, sql := range []string{
			"SELECT * FROM t",
			"SELECT * FROM t ORDER BY id DESC",
			"SELECT ST_Area(geometry) FROM t LIMIT 5000",
			"SELECT count(geometry) FROM t",
			"SELECT cardinality(array_agg(geometry ORDER BY id)) FROM t",
			"SELECT id FROM t WHERE geometry IS NULL",
			"SELECT id FROM t WHERE geometry IS NULL OR id = 1",
			"SELECT count(*) FROM t WHERE geometry IS NOT NULL AND id > 0",
			"SELECT count(coalesce(geometry, ST_Point(0, 0))) FROM t",
			"SELECT count(*) FROM t GROUP BY ST_Area(geometry)",
			"SELECT count(*) FROM (SELECT DISTINCT geometry IS NULL FROM t)",
			"SELECT count(*) FROM (SELECT ST_Area(geometry) FROM t EXCEPT SELECT 6.0E0)",
			"SELECT count(DISTINCT id) FROM t GROUP BY ST_Area(geometry)",
			"SELECT count(DISTINCT ST_Area(geometry)), count(DISTINCT id) FROM t",
			"SELECT rank() OVER (PARTITION BY ST_Area(geometry)) FROM t",
			"SELECT sum(ST_Area(geometry)) OVER (ORDER BY id) FROM t",
			"SELECT geometry, rank() OVER (ORDER BY id) FROM t",
			"SELECT id % 5000, count(geometry) FROM t GROUP BY 1",
			"SELECT id FROM t ORDER BY ST_Area(geometry) LIMIT 1",
			"SELECT 1.0E0 IN (SELECT ST_Area(geometry) FROM t)",
			"SELECT count(*) FROM" + everyone + "WHERE EXISTS (SELECT 1 FROM t WHERE ST_Area(geometry) = i)",
			"SELECT (SELECT geometry FROM t WHERE id = 5000) IS NULL",
			"SELECT count(*) FROM t CROSS JOIN UNNEST(ST_Geometries(geometry)) u(g)",
			"SELECT geometry FROM t CROSS JOIN UNNEST(ARRAY[1, 2]) u(i)",
			"SELECT count(*) FROM t JOIN" + corner + "ON ST_Contains(geometry, p)",
			"SELECT count(*) FROM t JOIN" + everyone + "ON ST_Area(geometry) = i",
			"SELECT count(geometry) FROM t JOIN" + everyone + "ON id = i",
			"SELECT count(geometry) FROM t FULL JOIN" + others + "ON id = i",
			"SELECT count(geometry) FROM t LEFT JOIN" + corner + "ON ST_Contains(geometry, p) AND id <> 5000",
		} {
			for _, options.MemoryLimit = range memoryLimitsFor(sql) {
				_, err := firstValue(t, sql, options)
				require.ErrorContains(t, err, bad.place, "%s: %s", name, sql)
				assert.Equal(t, types.InvalidFunctionArgument, types.CodeOf(err, ""))
			}
		}
	}
}

func TestABadValueMovesWithTheWindowFunctionThatPicksIt(t *testing.T) {
	bad := tablesWithBadValue(t)["WKB.parquet"]
	options := checked(t, map[string]rhumb.Table{"t": bad.Table})
	for call, badRow := range map[string]string{
		"lag(geometry) OVER (ORDER BY id)":                                 "5001",
		"lag(ST_Area(geometry), 2, 0) OVER (ORDER BY id)":                  "5002",
		"lead(geometry) IGNORE NULLS OVER (ORDER BY id)":                   "4999",
		"lead(geometry, 1, geometry) OVER (ORDER BY id)":                   "4999",
		"lead(geometry, 9000, geometry) OVER (ORDER BY id)":                "5000",
		"first_value(geometry) OVER (ORDER BY id ROWS 3 PRECEDING)":        "5003",
		"nth_value(geometry, 2) OVER (ORDER BY id DESC ROWS 10 PRECEDING)": "4991",
	} {
		from := " FROM (SELECT id, " + call + " AS v FROM t)"
		for _, options.MemoryLimit = range []int64{0, spillingBytes} {
			got, err := firstValue(t, "SELECT array_join(array_agg(id), ',')"+from+" WHERE try(v IS NULL) IS NULL", options)
			require.NoError(t, err, call)
			assert.Equal(t, badRow, got, call)
			_, err = firstValue(t, "SELECT count(v)"+from+" WHERE id <> "+badRow, options)
			require.NoError(t, err, call)
			_, err = firstValue(t, "SELECT count(v)"+from, options)
			require.ErrorContains(t, err, bad.place, call)
		}
	}
}

func memoryLimitsFor(sql string) []int64 {
	if strings.Contains(sql, "ON id = i") || strings.Contains(sql, "OVER (ORDER BY id)") && strings.Contains(sql, "rank()") ||
		strings.HasSuffix(sql, "ORDER BY id DESC") {
		return []int64{0, spillingBytes}
	}
	return []int64{0}
}
