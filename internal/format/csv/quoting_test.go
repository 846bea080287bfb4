package csv

import (
	"bytes"
	"encoding/csv"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

const quotesAreText = "quotes are read as text"

func TestTSVIsReadInItsOwnDialect(t *testing.T) {
	for text, want := range map[string]struct{ rows, warning string }{
		"id\tv\n1\t\"Gull\" camp\n2\tb\n":      {`[1,"\"Gull\" camp"] [2,"b"]`, quotesAreText},
		"id\tv\n1\t\"open\n2\tb\n":             {`[1,"\"open"] [2,"b"]`, quotesAreText},
		"id\tv\n1\t\"a\n2\tb\n3\tpipe 5\"\n":   {`[1,"\"a"] [2,"b"] [3,"pipe 5\""]`, quotesAreText},
		"u\tv\nx\t\"a\ny\tb\"\n":               {`["x","\"a"] ["y","b\""]`, quotesAreText},
		"u\tv\n\"a\tb\"\n":                     {`["\"a","b\""]`, quotesAreText},
		"id\tv\n1\t\"Gull\"\n2\t5\" pipe\n":    {`[1,"\"Gull\""] [2,"5\" pipe"]`, quotesAreText},
		"\"A\" name\tv\nx\t1\n":                {`["x",1]`, quotesAreText},
		"id\tv\n1\t5\" pipe\n":                 {`[1,"5\" pipe"]`, ""},
		"id\tv\n1\t\"a \"\"b\"\"\"\n2\t\"\"\n": {`[1,"a \"b\""] [2,""]`, ""},
		"id\tv\n1\t\"a\tb\"\n2\t\"c\nd\"\n":    {`[1,"a\tb"] [2,"c\nd"]`, ""},
		"id\tv\n1\t\"a\nb\tc\"\n":              {`[1,"a\nb\tc"]`, "1 lines that could be rows"},
		"\"u\"\t\"v\"\nx\t\"a\ny\tb\"\n":       {`["x","a\ny\tb"]`, ""},
	} {
		got := tsv.Read(t, text)
		assert.Equal(t, want.rows, strings.Join(got.Rows, " "), text)
		got.AssertWarning(t, want.warning)
	}
	assert.Contains(t, tsv.Refusal(t, "\"id\"\t\"v\"\n1\t\"cut sh"), "never closed")
}

func TestTSVWithQuotesAnywhereKeepsEveryRow(t *testing.T) {
	tsv := tsv.InBlocksOf(32)
	rapid.Check(t, func(r *rapid.T) {
		var text bytes.Buffer
		quoting, letters := csv.NewWriter(&text), `ab""`
		quoting.Comma = '\t'
		isQuoted := rapid.Bool().Draw(r, "quoted")
		if isQuoted {
			letters += "\t\n"
		}
		// A value with a quote at each end would read either way in a file that has no other quotes.
		values := append(rapid.SliceOfN(rapid.StringOfN(rapid.RuneFrom([]rune(letters)), 1, 6, -1), 1, 12).Draw(r, "values"), `5" pipe`)
		for i, value := range append([]string{"v"}, values...) {
			record := []string{map[bool]string{true: "id", false: strconv.Itoa(i)}[i == 0], value}
			if isQuoted {
				require.NoError(r, quoting.WriteAll([][]string{record}))
			} else {
				text.WriteString(strings.Join(record, "\t") + "\n")
			}
		}
		got := tsv.Read(t, text.String()).Batch
		require.Equal(r, len(values), got.Rows)
		for row, value := range values {
			require.Equal(r, value, got.Columns[1].Value(int32(row)))
		}
	})
}
