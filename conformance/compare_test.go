package conformance

import (
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestComparison(t *testing.T) {
	const square = `"POLYGON ((0 0, 0 2, 2 2, 2 0, 0 0))"`
	for _, test := range []struct{ name, want, got, problem string }{
		{"close doubles", `"rows": [[1.0]]`, `"rows": [[1.0000000001]]`, ""},
		{"distant doubles", `"rows": [[1.0]]`, `"rows": [[1.00000001]]`, "got 1.00000001"},
		{"own tolerance", `"tolerance": 1e-6, "rows": [[1.0]]`, `"rows": [[1.00000001]]`, ""},
		{"large integers", `"rows": [[9007199254740993]]`, `"rows": [[9007199254740992]]`, "got 9007199254740992"},
		{"null and zero", `"rows": [[null]]`, `"rows": [[0]]`, "want null"},
		{"type spelling", `"types": ["Varchar(3)"], "rows": []`, `"types": ["varchar"], "rows": []`, ""},
		{"other type", `"types": ["bigint"], "rows": []`, `"types": ["integer"], "rows": []`, "types"},
		{"rows in any order", `"rows": [[1], [2]]`, `"rows": [[2], [1]]`, ""},
		{"repeated rows count", `"rows": [[1], [1], [2]]`, `"rows": [[2], [2], [1]]`, "no row agrees with [1]"},
		{"ordered rows", `"sql": "SELECT x ORDER BY x", "rows": [[1], [2]]`, `"rows": [[2], [1]]`, "row 1"},
		{"inner order", `"sql": "SELECT 'order by', (SELECT x ORDER BY x)", "rows": [[1], [2]]`, `"rows": [[2], [1]]`, ""},
		{"ordered array", `"rows": [[[1, 2]]]`, `"rows": [[[2, 1]]]`, "element 1"},
		{"set", `"match": "set", "rows": [[[1, 2]]]`, `"rows": [[[2, 1]]]`, ""},
		{"second answer", `"rows": [[1]], "also": [[2]]`, `"rows": [[2]]`, ""},
		{"same code", `"error": {"code": "A", "message": "x"}`, `"error": {"code": "A", "message": "y"}`, ""},
		{"other code", `"error": {"code": "A"}`, `"error": {"code": "B"}`, "want the error A"},
		{"rows for an error", `"error": {"code": "A"}`, `"rows": [[1]]`, "got rows"},
		{"open", `"match": "open"`, `"error": {"code": "INVALID_FUNCTION_ARGUMENT"}`, ""},
		{"open but broken", `"match": "open"`, `"error": {"code": "GENERIC_INTERNAL_ERROR"}`, "want rows or"},
		{"unanswered", `"id": "x"`, `"rows": [[1]]`, "no recorded answer"},
		{"same shape", `"rows": [[` + square + `]]`, `"rows": [["POLYGON ((2 2, 0 2, 0 1, 0 0, 2 0, 2 2))"]]`, ""},
		{"exact text", `"match": "exact", "rows": [["LINESTRING (0 0, 1 1)"]]`, `"rows": [["LINESTRING (1 1, 0 0)"]]`, "got"},
		{"smaller", `"rows": [[` + square + `]]`, `"rows": [["POLYGON ((0 0, 0 2, 2 2, 0 0))"]]`, "lacks points"},
		{"larger", `"rows": [[` + square + `]]`, `"rows": [["POLYGON ((0 0, 0 2, 2 2.001, 2 0, 0 0))"]]`, "has points"},
		{"kind of empty", `"rows": [["POINT EMPTY"]]`, `"rows": [["POLYGON EMPTY"]]`, "want a"},
		{"points of any kind", `"match": "points", "rows": [["POINT (1 2)"]]`, `"rows": [["MULTIPOINT (1 2)"]]`, ""},
		{"not dissolved", `"rows": [["MULTIPOINT (1 2, 3 4)"]]`, `"rows": [["MULTIPOINT (1 2, 3 4, 1 2)"]]`, "overlap"},
		{
			"not valid", `"match": "points", "rows": [[` + square + `]]`,
			`"rows": [["MULTIPOLYGON (((0 0, 0 2, 2 2, 0 0)), ((0 0, 2 2, 2 0, 0 0)))"]]`, "not valid",
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			var c Case
			var got Answer
			require.NoError(t, decodeJSON([]byte("{"+test.want+"}"), &c))
			require.NoError(t, decodeJSON([]byte("{"+test.got+"}"), &got))
			if err := c.Compare(t.Context(), got); test.problem == "" {
				assert.NoError(t, err)
			} else {
				assert.ErrorContains(t, err, test.problem)
			}
		})
	}
}

func TestStatementsAreCutOnlyAtRealSemicolons(t *testing.T) {
	text := "\uFEFF-- first; of all\r\nSELECT ';', 'it''s';\r\n;\r\n/* a; b */ SELECT \"x;\"\r\nFROM t -- end;"
	cases, err := Load(fstest.MapFS{"q.sql": {Data: []byte(text)}, "notes.txt": {}}, ".")
	require.NoError(t, err)
	assert.Equal(t, []Case{
		{ID: "q:2", Family: "q", SQL: "SELECT ';', 'it''s'"},
		{ID: "q:4", Family: "q", SQL: "SELECT \"x;\"\r\nFROM t"},
	}, cases)
}

func TestABadFileIsNamedWithItsLine(t *testing.T) {
	for name, test := range map[string][2]string{
		"quote.sql":   {"SELECT 1;\nSELECT 'a", "line 2: a quotation"},
		"cut.jsonl":   {"\n" + `{"sql": "SELECT`, "line 2"},
		"sql.jsonl":   {`{"query": "SELECT 1"}`, `line 1: the case has no "sql"`},
		"match.jsonl": {`{"sql": "SELECT 1", "match": "near"}`, `line 1: match "near"`},
		"two.jsonl":   {`{"sql": "SELECT 1"} {"sql": "SELECT 2"}`, "line 1"},
	} {
		_, err := Load(fstest.MapFS{name: {Data: []byte(test[0])}}, ".")
		assert.ErrorContains(t, err, name+", "+test[1])
	}
}
