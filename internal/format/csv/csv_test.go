package csv

import (
	"bytes"
	"context"
	"encoding/csv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/rhumb-geo/rhumb/internal/dev/geomtest"
	"github.com/rhumb-geo/rhumb/internal/dev/texttest"
	"github.com/rhumb-geo/rhumb/internal/format/textfile"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

var format = texttest.Format{Name: "a.csv", Open: func(ctx context.Context, file textfile.File) (table.Source, error) {
	return Open(ctx, file, ',')
}}

var tsv = texttest.Format{Name: "a.tsv", Open: func(ctx context.Context, file textfile.File) (table.Source, error) {
	return Open(ctx, file, '\t')
}}

const towns = "id,name,country,lon,lat\n1,Windhoek,NA,17.08323,-22.55941\n2,Malé,MV,73.50916,4.17521\n"

func TestEverySpellingOfATableReadsTheSame(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(towns)
	require.NoError(t, err)
	replace := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(towns) }
	for name, c := range map[string]struct{ text, warning string }{
		"plain":              {towns, ""},
		"UTF-8 mark":         {"\ufeff" + towns, ""},
		"UTF-16 mark":        {utf16, ""},
		"CRLF":               {replace("\n", "\r\n"), ""},
		"CR":                 {replace("\n", "\r"), ""},
		"no last line end":   {strings.TrimSpace(towns), ""},
		"blank lines":        {"\n" + replace("\n", "\n\n  \n"), ""},
		"semicolons":         {replace(",", ";"), ""},
		"tabs":               {replace(",", "\t"), ""},
		"bars":               {replace(",", "|"), ""},
		"sep line":           {"sep=;\r\n" + replace(",", ";"), ""},
		"spaces":             {replace(",", " , "), ""},
		"quotes":             {`"` + strings.TrimSuffix(replace(",", `", "`, "\n", "\"\n\""), `"`), ""},
		"trailing separator": {replace("\n", ",\n"), ""},
		"only after data":    {replace("41\n", "41,\n", "21\n", "21,\n"), ""},
		"exponent":           {replace("17.08323", "1.708323E+01"), ""},
		"decimal commas":     {replace(",", ";", ".", ","), ""},
		"those with tabs":    {replace(",", "\t", ".", ","), `"17,08323" is read as a decimal mark`},
		"bare separators":    {towns + ",,,,\n,,,,\n", "bare separators are skipped (2)"},
		"title":              {"Towns, 2024\n\n" + towns, "column names are taken from line 3"},
		"padded title":       {"Towns,,,,\n,,,,\n" + towns, "column names are taken from line 3"},
		"comments":           {"# a\n# b\n" + replace(",", ";"), `beginning "# a", is skipped`},
		"group names":        {"Place,,,Position,\n" + towns, "column names are taken from line 2"},
	} {
		t.Run(name, func(t *testing.T) {
			got := format.Read(t, c.text)
			assert.Equal(t, "id bigint, name varchar, country varchar, lon double, lat double, geometry Geometry", got.Fields)
			assert.Equal(t, []string{
				`[1,"Windhoek","NA",17.08323,-22.55941,"POINT (17.08323 -22.55941)"]`,
				`[2,"Malé","MV",73.50916,4.17521,"POINT (73.50916 4.17521)"]`,
			}, got.Rows)
			got.AssertWarning(t, c.warning)
		})
	}
}

func TestCoordinatesThatAreTextAreNamedAsWhyThereAreNoPoints(t *testing.T) {
	for _, word := range []string{"N/A", "NA", "null", "NULL", "-", "007"} {
		for _, numbers := range []int{0, 1, 5} {
			got := format.Read(t, "k,Lon,lat\n"+strings.Repeat("a,1.5,2\n", numbers)+strings.Repeat("b,"+word+",3\n", 3))
			assert.Equal(t, "k varchar, Lon varchar, lat bigint", got.Fields)
			got.AssertWarning(t, `column 3: "Lon" is read as text, because "`+word+`" is not a`)
			got.AssertWarning(t, "no points in a column geometry")
		}
	}
	format.Read(t, "k,long\na,yes\nb,no\n").AssertWarning(t, "")
	format.Read(t, "lon,lat,shape\nNA,NA,POINT (1 2)\n").AssertWarning(t, "")
}

func TestAColumnsTypeHoldsAllItsValues(t *testing.T) {
	for _, c := range []struct{ cells, typ, values, warning string }{
		{"1;-2;", "bigint", `1 -2 null`, ""},
		{"9223372036854775807;-9223372036854775808", "bigint", `9223372036854775807 -9223372036854775808`, ""},
		{"1;9223372036854775808", "varchar", `"1" "9223372036854775808"`, ""},
		{"1;2.5;.5;1e3;+2.5", "double", `1.0 2.5 0.5 1000.0 2.5`, ""},
		{"1;NaN;-Infinity", "double", `1.0 "NaN" "-Infinity"`, ""},
		{"nan;inf", "varchar", `"nan" "inf"`, ""},
		{"12;007", "varchar", `"12" "007"`, ""},
		{"+3312;+4420", "varchar", `"+3312" "+4420"`, ""},
		{"000000000100000042", "varchar", `"000000000100000042"`, ""},
		{"12e4567;1_000;0x10", "varchar", `"12e4567" "1_000" "0x10"`, ""},
		{"TRUE;false", "boolean", `true false`, ""},
		{";", "unknown", `null null`, ""},
		{`"";;" a "`, "varchar", `"" null " a "`, ""},
		{`"";"4"`, "bigint", `null 4`, ""},
		{`5" pipe;"a ""b"""`, "varchar", `"5\" pipe" "a \"b\""`, ""},
		{"2024-01-02;1-2", "varchar", `"2024-01-02" "1-2"`, ""},
		{"1;NA;3", "varchar", `"1" "NA" "3"`, `line 3, column 3: "v" is read as text, because "NA" is not a number`},
		{`"1,234";"12,345.5"`, "double", `1234.0 12345.5`, `"12,345.5" are read as numbers with their thousands set apart`},
		{`"-1,234,567";"1,234";5`, "bigint", `-1234567 1234 5`, "thousands set apart"},
		{`"1,234,567";"1,23"`, "varchar", `"1,234,567" "1,23"`, `"1,234,567" is not a plain number`},
		{"192.168.100.200;612 345 678", "varchar", `"192.168.100.200" "612 345 678"`, "is not a plain number"},
		{"−1;−2.5", "double", `-1.0 -2.5`, ""},
		{`"1,5";"2,25"`, "varchar", `"1,5" "2,25"`, `"1,5" is not a plain number`},
		{"1;−2;(3)", "varchar", `"1" "−2" "(3)"`, `"(3)" is not a plain number`},
		{"Point Pleasant;Point (north)", "varchar", `"Point Pleasant" "Point (north)"`, ""},
		{"point(1 2);;POLYGON EMPTY", "Geometry", `"POINT (1 2)" null "POLYGON EMPTY"`, ""},
		{"0101000000000000000000F03F0000000000000040", "Geometry", `"POINT (1 2)"`, ""},
		{"010700000000000000", "Geometry", `"GEOMETRYCOLLECTION EMPTY"`, ""},
		{"POINT Z (1 2 3)", "Geometry", `"POINT (1 2)"`, ""},
		{`\x0101000000000000000000f03f0000000000000040;\\x010700000000000000;0x010700000000000000`, "Geometry",
			`"POINT (1 2)" "GEOMETRYCOLLECTION EMPTY" "GEOMETRYCOLLECTION EMPTY"`, ""},
		{`\x89504e470d0a1a0a0000;0x;\x`, "varchar", `"\\x89504e470d0a1a0a0000" "0x" "\\x"`, ""},
		{"POINT (1 2);none;some", "varchar", `"POINT (1 2)" "none" "some"`, ""},
	} {
		t.Run(c.cells, func(t *testing.T) {
			got := format.Read(t, "k,v\nk,"+strings.ReplaceAll(c.cells, ";", "\nk,"))
			assert.Equal(t, "k varchar, v "+c.typ, got.Fields)
			assert.Equal(t, c.values, strings.NewReplacer(`["k",`, "", "]", "").Replace(strings.Join(got.Rows, " ")))
			got.AssertWarning(t, c.warning)
		})
	}
}

func TestATypeMayChangeInTheLastRow(t *testing.T) {
	got := format.Read(t, "a,b,c\n"+strings.Repeat("1,2,\n", 60000)+"1.5,x,true\n")
	assert.Equal(t, "a double, b varchar, c boolean", got.Fields)
	assert.Equal(t, []string{`[1.0,"2",null]`, `[1.5,"x",true]`}, got.Rows[59999:])
	assert.Contains(t, got.Warnings, "line 60002, column 5")
}

func TestACommaOrPointThatMayGroupThousandsIsNotGuessed(t *testing.T) {
	assert.Equal(t, "a varchar, b varchar", format.Read(t, "a;b\nx;1,234\n").Fields)
	assert.Equal(t, []string{`[0.5,1.234]`}, format.Read(t, "a;b\n0,5;1,234\n").Rows)
	assert.Equal(t, []string{`[0.5,1234567,1234.5]`, `[1.0,1234,2.0]`},
		format.Read(t, "a;b;c\n0,5;1.234.567;1 234,5\n1;1.234;2\n").Rows)
	got := format.Read(t, "a;b\n0,5;1.234\n")
	assert.Equal(t, []string{`[0.5,"1.234"]`}, got.Rows)
	assert.Contains(t, got.Warnings, `"1.234" is not a plain number`)
}

func TestHeaders(t *testing.T) {
	for text, want := range map[string]struct{ fields, warning string }{
		"a,A,a_2\n1,2,3":                 {"a bigint, A_3 bigint, a_2 bigint", `the name "A" is taken`},
		",a,b\n0,x,y\n1,z,w":             {"_col0 bigint, a varchar, b varchar", ""},
		"a,,c\nx,y,z\nu,v,w":             {"a varchar, _col1 varchar, c varchar", ""},
		"1,x\n2,y":                       {"1 bigint, x varchar", "add a line of names above it"},
		"a,b\nx,1\nTotal,1":              {"a varchar, b bigint", "remove it if it holds totals"},
		"a\nx;y\nz;w":                    {"a varchar", ""},
		"a,b\n1,x;y;z\n2,u;v;w":          {"a bigint, b varchar", ""},
		"LAT,LNG\n":                      {"LAT unknown, LNG unknown, geometry Geometry", ""},
		"lon,lat,wkt\n1,2,POINT (1 2)\n": {"lon bigint, lat bigint, wkt Geometry", ""},
		"lon,lat,geometry\n1,2,round\n":  {"lon bigint, lat bigint, geometry varchar", ""},
	} {
		got := format.Read(t, text)
		assert.Equal(t, want.fields, got.Fields, text)
		got.AssertWarning(t, want.warning)
	}
	assert.Equal(t, []string{`[1,null,null]`, `[1,2,"POINT (1 2)"]`}, format.Read(t, "lon,lat\n1,\n1,2").Rows)
}

func TestAnSRIDIsTheColumnsCRS(t *testing.T) {
	got := format.Read(t, "g\nPOINT (0 0)\nSRID=3857;POINT (1 2)\n\\x0101000020110F0000000000000000F03F0000000000000040\n")
	assert.Equal(t, "EPSG:3857", got.Source.Fields()[0].CRS)
	assert.Equal(t, []string{`["POINT (0 0)"]`, `["POINT (1 2)"]`, `["POINT (1 2)"]`}, got.Rows)
}

func TestBadCSVIsRefusedAtItsPlace(t *testing.T) {
	for text, want := range map[string]string{
		"":                                          "a.csv: the file is empty",
		"a,b\r\n1,2\r\n3\r\n":                       `a.csv, line 3, column 1: the row "3" has 1 of the header's 2 values`,
		"a,b\n\"x\ny\",2\né,4,5\n":                  `a.csv, line 4, column 5: the row has 3 values where the header has 2`,
		"a,b\n1,2\n3,\"x\n4,y\n":                    "a.csv, line 3, column 3: the quote that opens here is never closed",
		"a,b\n1,\"x\"y\n":                           "a.csv, line 2, column 3: text follows the closing quote",
		"a,b\n1,Mal\xe9\n":                          "a.csv, line 2, column 6: the byte 0xE9 is not UTF-8",
		"a\x00,\x00b\x00\n\x00":                     "save the file as UTF-8",
		"a,g\n1,POINT (1 2)\n2,POINT (1\n":          `a.csv, line 3, column 3: "g" holds "POINT (1", which cannot be read`,
		"a,g\n1,POINT (1 2)\n2,none\n":              `a.csv, line 3, column 3: "g" holds "none", which cannot be read`,
		"a,g\n1,POINT (1 2)\n2,0\n":                 `a.csv, line 3, column 3: "g" holds "0", which cannot be read`,
		"g\nLINESTRING (1 2, 3 4)\n":                "put quotes around a value",
		"g\nSRID=1;POINT(0 0)\nSRID=2;POINT(0 0)":   `line 3, column 1: "g" has the SRID 2 here and 1 above`,
		strings.Repeat("a,", textfile.MaxColumns+1): "more than the limit of 16384 columns",
	} {
		assert.Contains(t, format.Refusal(t, text), want)
	}
}

func TestTheFirstErrorInTheFileIsReported(t *testing.T) {
	format := format.InBlocksOf(64)
	text := "a,b\n" + strings.Repeat("1,2\n", 500) + strings.Repeat("3\n", 500)
	for range 10 {
		assert.Contains(t, format.Refusal(t, text), "line 502,")
	}
}

func TestOpeningStopsOnCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := Open(ctx, textfile.File{Stored: texttest.Find(t, format.Save(t, towns)), Threads: 2, BlockBytes: 64, Warn: func(string) {}}, ',')
	assert.ErrorIs(t, err, context.Canceled)
}

func splitAll(text string, separator byte, blockBytes int) (all [][]string, err error) {
	r := records{dialect: dialect{separator: separator}}
	chunks := chunker{text: strings.NewReader(text), blockBytes: blockBytes, dialect: r.dialect}
	var b block
	var arena types.Arena
	for chunks.Next(&b) == nil {
		if err := r.split(&b); err != nil {
			return nil, err
		}
		for i := range r.count() {
			var record []string
			for cell := r.firsts[i]; cell < r.firsts[i+1]; cell++ {
				value, _ := r.unwrap(r.raw(cell), &arena)
				record = append(record, strings.Clone(value))
			}
			if len(record) > 1 || r.raw(r.firsts[i]) != "" {
				all = append(all, record)
			}
		}
	}
	return all, nil
}

// The cells leave out spaces and lone CRs, on which the two dialects differ by design.
func TestSplittingAgreesWithEncodingCSV(t *testing.T) {
	bare := rapid.StringOf(rapid.RuneFrom([]rune("ab1¬¢\u008a\x00\x0e\x0c#!")))
	quoted := rapid.Map(rapid.StringOf(rapid.RuneFrom([]rune("a \",;\t\né"))), func(s string) string {
		return `"` + strings.ReplaceAll(s, `"`, `""`) + `"`
	})
	rapid.Check(t, func(t *rapid.T) {
		blockBytes := rapid.IntRange(1, 300).Draw(t, "block")
		separator := rapid.SampledFrom([]byte(separators)).Draw(t, "separator")
		text := ""
		for _, cell := range rapid.SliceOfN(rapid.OneOf(bare, quoted), 10, 80).Draw(t, "cells") {
			text += cell + rapid.SampledFrom([]string{string(separator), string(separator), "\n", "\r\n"}).Draw(t, "end")
		}
		reference := csv.NewReader(strings.NewReader(text))
		reference.Comma, reference.FieldsPerRecord = rune(separator), -1
		want, err := reference.ReadAll()
		require.NoError(t, err)
		got, err := splitAll(text, separator, blockBytes)
		require.NoError(t, err)
		require.Equal(t, want, got)
	})
}

func TestChunkingNeverChangesTheRecords(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOfN(rapid.RuneFrom([]rune("aaa ,,\"\r\n")), 0, 60, -1).Draw(t, "text")
		want, wantErr := splitAll(text, ',', 1000)
		got, err := splitAll(text, ',', rapid.IntRange(1, 20).Draw(t, "block"))
		require.Equal(t, wantErr, err)
		require.Equal(t, want, got)
	})
}

func TestCSVEscapesFormulasUnlessRaw(t *testing.T) {
	texts := types.ColumnOf("=1+1", "@a", "-5", "+1.5", "-5+a", " =a", "\ta", "a;=b", "-inf", "a-b")
	for raw, want := range map[bool]string{
		false: "'=n\n'=1+1\n'@a\n-5\n+1.5\n'-5+a\n' =a\n\"'\ta\"\n\"a;=b\"\n'-inf\na-b\n",
		true:  "=n\n=1+1\n@a\n-5\n+1.5\n-5+a\n\" =a\"\n\"\ta\"\n\"a;=b\"\n-inf\na-b\n",
	} {
		var out bytes.Buffer
		warnings := 0
		texttest.Write(t, NewWriter(&out, []types.Field{{Name: "=n", Type: types.Varchar}}, ',', raw, func(string) { warnings++ }), texts)
		assert.Equal(t, want, out.String())
		assert.Equal(t, map[bool]int{false: 1, true: 0}[raw], warnings)
	}
}

func TestCSVRoundTripsExactly(t *testing.T) {
	format := format.InBlocksOf(100)
	fields := []types.Field{
		{Name: "s", Type: types.Varchar}, {Name: "x", Type: types.Double}, {Name: "g", Type: types.GeometryType},
	}
	rapid.Check(t, func(r *rapid.T) {
		text, x := rapid.String().Draw(r, "s"), rapid.Float64().Draw(r, "x")
		g := geomtest.Any(rapid.Float64()).Draw(r, "g")
		var out bytes.Buffer
		separator := rapid.SampledFrom([]byte(",\t")).Draw(r, "separator")
		texttest.Write(r, NewWriter(&out, fields, separator, true, nil),
			types.NewColumn(types.Varchar, []string{text, "", "word"}, []bool{false, true, false}),
			types.ColumnOf(x, 1, 1), types.ColumnOf(g, g, g))
		got := format.Read(t, out.String()).Batch.Columns
		require.Equal(r, []any{text, nil, x}, []any{got[0].Value(0), got[0].Value(1), got[1].Value(0)})
		require.Equal(r, serde.AppendExactWKB(nil, g), serde.AppendExactWKB(nil, types.At[types.Geometry](got[2], 0)))
	})
}

func FuzzCSV(f *testing.F) {
	format.Fuzz(f, towns, "sep=;\na;b\n1,5;\"x\"\"\"\r\n", "T\n\na\tg\n1e3\tSRID=4326;POINT(1 2)\n",
		"g,b\n0101000000000000000000F03F0000000000000040,true", "\xff\xfea\x00")
}

func TestADecimalCommaDoesNotReachIntoTheNextCell(t *testing.T) {
	assert.Equal(t, []string{`[1.0,5]`, `[2.5,6]`}, format.Read(t, "a,b\n1,5\n2.5,6\n").Rows)
}
