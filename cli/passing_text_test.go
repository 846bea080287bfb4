package cli

import (
	"encoding/base64"
	"encoding/csv"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math/big"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// These read text formats with the standard library alone.

func decodedJSON(t require.TestingT, text string) (value any) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	require.NoError(t, decoder.Decode(&value), text)
	return value
}

func TestEveryArrowTypeKeepsItsDigitsInText(t *testing.T) {
	workIn(t)
	rapid.Check(t, func(r *rapid.T) {
		field := drawField(r, "c", true, 2)
		record := tableOf(field, drawArray(r, field, 4))
		saveArrow(r, "in.arrows", record)
		values := record.Column(1)
		format := rapid.SampledFrom([]string{"csv", "tsv", "geojson", "geojsonl"}).Draw(r, "format")
		text := outputOf(t, "query", "--raw="+fmt.Sprint(format[0] != 'g'), "-f", format, "SELECT * FROM 'in.arrows'")
		if format[0] == 'g' {
			for row, line := range regexp.MustCompile(`\{"type":"Feature",.*\}`).FindAllString(text, -1)[:values.Len()] {
				requireValue(r, values, row, decodedJSON(r, line).(map[string]any)["properties"].(map[string]any)["c"], base64.StdEncoding.EncodeToString)
			}
			return
		}
		reader := csv.NewReader(strings.NewReader(text))
		reader.Comma = map[string]rune{"csv": ',', "tsv": '\t'}[format]
		records, err := reader.ReadAll()
		require.NoError(r, err)
		for row := range values.Len() {
			switch cell := records[1+row][1]; {
			case values.IsNull(row):
				require.Empty(r, cell)
			case len(values.Data().Children()) > 0:
				requireValue(r, values, row, decodedJSON(r, cell), base64.StdEncoding.EncodeToString)
			default:
				requireValue(r, values, row, cell, hex.EncodeToString)
			}
		}
	})
}

// requireValue holds a decoded JSON value, or a cell's text, against a slot.
func requireValue(t require.TestingT, values arrow.Array, i int, got any, encode func([]byte) string) {
	if values.IsNull(i) {
		require.Nil(t, got)
		return
	}
	switch a := values.(type) {
	case *array.Dictionary:
		requireValue(t, a.Dictionary(), a.GetValueIndex(i), got, encode)
	case *array.Struct:
		for f, field := range a.DataType().(*arrow.StructType).Fields() {
			requireValue(t, a.Field(f), i, got.(map[string]any)[field.Name], encode)
		}
	case *array.Map:
		last := map[string]int{} // a decoder keeps the last of a repeated key
		for at, end := a.ValueOffsets(i); at < end; at++ {
			last[a.Keys().ValueStr(int(at))] = int(at)
		}
		require.Len(t, got, len(last))
		for key, at := range last {
			requireValue(t, a.Items(), at, got.(map[string]any)[key], encode)
		}
	case array.ListLike:
		start, end := a.ValueOffsets(i)
		require.Len(t, got, int(end-start))
		for j, element := range got.([]any) {
			requireValue(t, a.ListValues(), int(start)+j, element, encode)
		}
	case interface{ Value(int) []byte }:
		require.Equal(t, encode(a.Value(i)), got)
	default:
		want, read := exactly(values, i, fmt.Sprint(got))
		require.Equal(t, want, read, "%s written as %v", values.DataType(), got)
	}
}

// exactly returns a slot's value and that of a text, in a form that has every digit.
func exactly(values arrow.Array, i int, text string) (want, got string) {
	float := func(value float64, bits int) (string, string) {
		read, _ := strconv.ParseFloat(text, bits)
		return fmt.Sprint(value), fmt.Sprint(read)
	}
	moment := func(at time.Time, template string) (string, string) {
		return at.UTC().String(), parseAnyYear(fmt.Sprintf(template, text)).UTC().String()
	}
	switch a := values.(type) {
	case *array.Float16:
		if bits := a.Value(i).Uint16(); bits&0x7C00 == 0 { // subnormal, which arrow-go misreads
			return float(float64(bits&0x3FF)*0x1p-24*(1-2*float64(bits>>15)), 32)
		}
		return float(float64(a.Value(i).Float32()), 32)
	case *array.Float32:
		return float(float64(a.Value(i)), 32)
	case *array.Float64:
		return float(a.Value(i), 64)
	case *array.Duration:
		return fmt.Sprint(int64(a.Value(i))), text
	case *array.Date32:
		return moment(time.Unix(86400*int64(a.Value(i)), 0), "%sT00:00:00")
	case *array.Time32:
		return moment(time.UnixMilli(int64(a.Value(i))), "1970-01-01T%s")
	case *array.Time64:
		return moment(time.Unix(0, int64(a.Value(i))*int64(a.DataType().(*arrow.Time64Type).Unit.Multiplier())), "1970-01-01T%s")
	case *array.Timestamp:
		return moment(a.Value(i).ToTime(a.DataType().(*arrow.TimestampType).Unit), "%s")
	}
	typ, ok := values.DataType().(arrow.DecimalType)
	if !ok {
		return values.ValueStr(i), text
	}
	stored, _ := hex.DecodeString(show(values, i))
	slices.Reverse(stored)
	digits := new(big.Int).SetBytes(stored)
	if stored[0] >= 0x80 {
		digits.Sub(digits, new(big.Int).Lsh(big.NewInt(1), uint(8*len(stored))))
	}
	read, _ := new(big.Rat).SetString(fmt.Sprint(text, "e", typ.GetScale()))
	return digits.String(), read.RatString()
}

var isoTime = regexp.MustCompile(`^([-+]?\d+)-(\d\d)-(\d\d)T(\d\d):(\d\d):(\d\d)(?:\.(\d+))?(?:Z|([-+]\d\d):(\d\d))?$`)

// parseAnyYear reads ISO 8601, whose years package time limits to four digits.
func parseAnyYear(text string) time.Time {
	parts := isoTime.FindStringSubmatch(text)
	if parts == nil {
		return time.Time{}
	}
	parts[7], parts[9] = (parts[7] + "000000000")[:9], strings.TrimRight(parts[8], "0123456789")+parts[9]
	n := make([]int, len(parts))
	for i, part := range parts {
		n[i], _ = strconv.Atoi(part)
	}
	return time.Date(n[1], time.Month(n[2]), n[3], n[4]-n[8], n[5]-n[9], n[6], n[7], time.UTC)
}

func TestIDsAndTheCollectionsNameComeBack(t *testing.T) {
	const text = `{"type":"FeatureCollection","name":"a \"b\"","features":[
		{"type":"Feature","id":8,"properties":{},"geometry":null},
		{"type":"Feature","id":"7","properties":{},"geometry":{"type":"Point","coordinates":[1,2]}}]}`
	workIn(t, "in.geojson", text, "two.geojson", text+strings.Replace(text, "a ", "c ", 1))
	for _, stay := range []string{"t.geojson", "t.parquet", "t.arrow"} {
		outputOf(t, "convert", "--no-sort", "in.geojson", stay)
		assert.JSONEq(t, text, outputOf(t, "query", "--format=geojson", "SELECT id, geometry FROM '"+stay+"'"))
	}
	assert.NotContains(t, outputOf(t, "query", "--format=geojson", "SELECT * FROM 'two.geojson'"), `"name"`)
	assert.Equal(t, "v\n8\n7\n", outputOf(t, "query", "--format=csv", `SELECT replace(id, '"', '') AS v FROM 'in.geojson'`))
}

func TestFeaturesComeBackAsTheyWere(t *testing.T) {
	workIn(t)
	// A property's values come from one of these lists.
	kinds := [][]string{
		{`1`, `-9223372036854775808`}, {`0.1`, `-2.5`}, {`true`, `false`}, {`"a"`, `""`, `"007"`, `"null"`, `"[1]"`, `"2024-03-01T08:00+01:00"`},
		{`[1,{"a":null}]`, `{}`}, {`"a"`, `2`, `true`, `[1]`}, {`"[1]"`, `[1]`}, {`12345678901234567890`, `1`},
	}
	names := rapid.SampledFrom([]string{"name", "NAME", "name_2", "id", "feature_id", "geometry", "", "bbox", `a"b`})
	rapid.Check(t, func(r *rapid.T) {
		properties := rapid.SliceOfNDistinct(names, 0, 4, rapid.ID).Draw(r, "names")
		features := make([][]string, rapid.IntRange(1, 3).Draw(r, "features"))
		for _, name := range properties {
			none := rapid.SampledFrom([]string{"null", ""}).Draw(r, "no value")
			values := rapid.SampledFrom(append([]string{none}, rapid.SampledFrom(kinds).Draw(r, "kind")...))
			for i := range features {
				if value := values.Draw(r, "value"); value != "" {
					features[i] = append(features[i], strconv.Quote(name)+":"+value)
				}
			}
		}
		var lines []string
		for _, own := range features {
			id := rapid.SampledFrom([]string{"", `"id":7,`, `"id":"7",`, `"id":"true",`, `"id":"way/7",`}).Draw(r, "id")
			lines = append(lines, `{"type":"Feature",`+id+`"properties":{`+strings.Join(own, ",")+`},"geometry":{"type":"Point","coordinates":[1,2,3]}}`)
		}
		require.NoError(r, os.WriteFile("in.geojsonl", []byte(strings.Join(lines, "\n")), 0o600))
		stay := rapid.SampledFrom([]string{"t.parquet", "t.arrow", "t.geojson"}).Draw(r, "stay")
		outputOf(t, "convert", "--overwrite", "--no-sort", "in.geojsonl", stay)
		outputOf(t, "convert", "--overwrite", stay, "out.geojsonl")
		got := strings.Split(strings.TrimSpace(contentOf(t, "out.geojsonl")), "\n")
		require.Equal(r, decodedJSON(r, "["+strings.Join(lines, ",")+"]"), decodedJSON(r, "["+strings.Join(got, ",")+"]"))
	})
}

func TestAPropertyThatIsRenamedKeepsItsNewName(t *testing.T) {
	workIn(t, "in.geojson", `{"type":"Feature","properties":{"a":1,"A":2}}`)
	for columns, want := range map[string]string{"A_2": `{"A":2}`, "A_2 AS b": `{"b":2}`, `3 AS "A", A_2`: `{"A":3,"A_2":2}`} {
		assert.Contains(t, outputOf(t, "query", "-f", "geojsonl", "SELECT "+columns+" FROM 'in.geojson'"), `"properties":`+want)
	}
}

func TestHalfOfACharacterIsOneBadValue(t *testing.T) {
	workIn(t, "in.geojsonl", `{"type":"Feature","properties":{"n":1,"s":"\ud83d\ude00"}}`+"\n"+`{"type":"Feature","properties":{"n":2,"s":"cut \ud83d"}}`)
	assert.Equal(t, [][]any{{1.0, "😀"}, {2.0, nil}}, replyTo(t, "SELECT n, try(s) FROM 'in.geojsonl'").Rows)
	assert.Contains(t, refusalOf(t, "query", "SELECT s FROM 'in.geojsonl'"), `line 2, column 1: "s" holds`)
}
