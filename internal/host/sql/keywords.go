package sql

import (
	"strings"

	"github.com/rhumb-geo/rhumb/internal/base/suggest"
)

// keyword returns the token of a word, in upper case, that is one wherever it stands, or else tName.
func keyword(word string) int {
	if kind, ok := reserved[word]; ok {
		return kind
	}
	return tName
}

var reserved = map[string]int{
	"ALL": tAll, "AND": tAnd, "AS": tAs, "ASC": tAsc, "BETWEEN": tBetween, "BY": tBy, "CASE": tCase, "CAST": tCast,
	"CROSS": tCross, "DESC": tDesc, "DISTINCT": tDistinct, "ELSE": tElse, "END": tEnd, "ESCAPE": tEscape,
	"EXPLAIN": tExplain, "FALSE": tFalse, "FROM": tFrom, "FULL": tFull, "GROUP": tGroup, "HAVING": tHaving,
	"IN": tIn, "INNER": tInner, "IS": tIs, "JOIN": tJoin, "LEFT": tLeft, "LIKE": tLike,
	"NOT": tNot, "NULL": tNull, "ON": tOn, "OR": tOr, "ORDER": tOrder, "OUTER": tOuter, "RIGHT": tRight,
	"SELECT": tSelect, "THEN": tThen, "TRUE": tTrue, "TRY_CAST": tTryCast, "UNNEST": tUnnest, "USING": tUsing,
	"VALUES": tValues, "WHEN": tWhen, "WHERE": tWhere, "WITH": tWith,
	"EXCEPT": tExcept, "EXISTS": tExists, "INTERSECT": tIntersect, "UNION": tUnion,
	"FOLLOWING": tFollowing, "GROUPS": tGroups, "ONLY": tOnly, "PRECEDING": tPreceding, "RANGE": tRange, "ROW": tRow,
	"ROWS": tRows, "EXTRACT": tExtract,
	"CURRENT_DATE": tClock, "CURRENT_TIMESTAMP": tClock, "LOCALTIME": tClock, "LOCALTIMESTAMP": tClock,

	"CUBE": tUnsupported, "CURRENT_TIME": tUnsupported,
	"GROUPING": tUnsupported, "INTO": tUnsupported, "NATURAL": tUnsupported,
	"RECURSIVE": tUnsupported, "ROLLUP": tUnsupported, "TABLESAMPLE": tUnsupported,
}

const (
	groupingSetsWay = "write a GROUP BY for each set of keys, and put UNION ALL between them"
	quantifiedWay   = "use [NOT] IN, or compare with the subquery's min or max"
	looseInterval   = "this form of INTERVAL"
)

// waysAround says what to write in place of an unsupported construct, by the construct's name.
var waysAround = map[string]string{
	"CUBE": groupingSetsWay, "ROLLUP": groupingSetsWay, "GROUPING": groupingSetsWay, "GROUPING SETS": groupingSetsWay,
	"-> (a lambda)":         suggest.WithoutLambdas,
	"->> (a JSON operator)": suggest.WithoutJSON,
	"EXCEPT ALL":            "use EXCEPT, or NOT EXISTS to keep repeated rows",
	"INTERSECT ALL":         "use INTERSECT, or EXISTS to keep repeated rows",
	"CURRENT_TIME":          "use localtime or current_timestamp, since a time of day has no zone here",
	looseInterval:           "put the number in quotes and the unit after it, as in INTERVAL '90' MINUTE",
	"LATERAL":               "use a join, with row_number() to keep the first few matches of each row",
	"ANY (subquery)":        quantifiedWay, "SOME (subquery)": quantifiedWay,
	"WITHIN GROUP":   "put ORDER BY inside the call, as in array_join(array_agg(x ORDER BY y), ',')",
	"QUALIFY":        "select the window function in a subquery, and filter that",
	"a named window": "write the window out in each OVER (…)",
}

var otherStatements = map[string]bool{
	"ALTER": true, "ANALYZE": true, "CALL": true, "COPY": true, "CREATE": true, "DELETE": true, "DESCRIBE": true,
	"DROP": true, "GRANT": true, "INSERT": true, "MERGE": true, "PREPARE": true, "SET": true, "SHOW": true,
	"TRUNCATE": true, "UPDATE": true, "USE": true,
}

// phrase is a word that is a keyword only before certain tokens, and otherwise names a column.
type phrase struct {
	then     []string // the tokens that follow; "'" stands for any string, "0" for any number, "a" for any name
	kind     int
	swallows bool   // whether those tokens are part of the keyword
	name     string // what to call an unsupported construct
}

var phrases = map[string][]phrase{
	"ARRAY":  {{then: []string{"["}, kind: tArray}},
	"FILTER": {{then: []string{"(", "WHERE"}, kind: tFilter}},
	"LIMIT":  {{then: []string{"0"}, kind: tLimit}, {then: []string{"ALL"}, kind: tLimit}},
	"NULLS": {
		{then: []string{"FIRST"}, kind: tNullsFirst, swallows: true},
		{then: []string{"LAST"}, kind: tNullsLast, swallows: true},
	},
	"CURRENT":   {{then: []string{"ROW"}, kind: tCurrentRow, swallows: true}},
	"FETCH":     {{then: []string{"FIRST"}, kind: tFetchFirst, swallows: true}},
	"IGNORE":    {{then: []string{"NULLS"}, kind: tIgnoreNulls, swallows: true}},
	"RESPECT":   {{then: []string{"NULLS"}, kind: tRespectNulls, swallows: true}},
	"OFFSET":    {{then: []string{"0"}, kind: tOffset}},
	"OVER":      {{then: []string{"("}, kind: tOver}, unsupported("a named window", "a")},
	"PARTITION": {{then: []string{"BY"}, kind: tPartition}},
	"WITH":      {{then: []string{"ORDINALITY"}, kind: tWithOrdinality, swallows: true}, unsupported("ROLLUP", "ROLLUP"), unsupported("CUBE", "CUBE")},
	"INTERVAL": {
		{then: []string{"'", "a"}, kind: tInterval}, {then: []string{"-", "'"}, kind: tInterval}, {then: []string{"+", "'"}, kind: tInterval},
		unsupported(looseInterval, "'"), unsupported(looseInterval, "0"),
	},
	"TO": {
		{then: []string{"YEAR"}, kind: tTo}, {then: []string{"MONTH"}, kind: tTo}, {then: []string{"DAY"}, kind: tTo},
		{then: []string{"HOUR"}, kind: tTo}, {then: []string{"MINUTE"}, kind: tTo}, {then: []string{"SECOND"}, kind: tTo},
	},
	"ANY":       {unsupported("ANY (subquery)", "(", "SELECT")},
	"SOME":      {unsupported("SOME (subquery)", "(", "SELECT")},
	"WITHIN":    {unsupported("WITHIN GROUP", "GROUP", "(")},
	"AT":        {{then: []string{"TIME", "ZONE"}, kind: tAtTimeZone, swallows: true}},
	"EXPLAIN":   {unsupported("EXPLAIN ANALYZE", "ANALYZE"), unsupported("EXPLAIN with options", "(", "a")},
	"EXCEPT":    {unsupported("EXCEPT ALL", "ALL")},
	"GROUPING":  {unsupported("GROUPING SETS", "SETS")},
	"INTERSECT": {unsupported("INTERSECT ALL", "ALL")},
	"ILIKE":     {unsupported("ILIKE", "'")},
	"LATERAL":   {unsupported("LATERAL", "(")},
	"QUALIFY":   {unsupported("QUALIFY", "a", "("), unsupported("QUALIFY", "a", "="), unsupported("QUALIFY", "a", "<="), unsupported("QUALIFY", "a", "<")},
	"U":         {unsupported("U&'…' (write the characters themselves)", "&", "'")},
	"WINDOW":    {unsupported("a named window", "a", "AS")},
}

func unsupported(name string, then ...string) phrase {
	return phrase{then: then, kind: tUnsupported, name: name}
}

// classify gives an unquoted word its kind.
func (l *lexer) classify(t *token) {
	word := strings.ToUpper(t.text)
	if t.kind = keyword(word); t.kind == tUnsupported {
		t.text = word
	}
	for _, p := range phrases[word] {
		ahead := *l
		if !ahead.skip(p.then) {
			continue
		}
		t.kind = p.kind
		if p.kind == tUnsupported {
			t.text = p.name
		}
		if p.swallows {
			*l = ahead
		}
		return
	}
}

// skip reads past the tokens of a phrase, and reports whether they were there.
func (l *lexer) skip(expected []string) bool {
	for _, want := range expected {
		t, err := l.scan()
		found := strings.EqualFold(t.source, want)
		switch want {
		case "'":
			found = t.kind == tString
		case "0":
			found = t.kind == tNumber
		case "a":
			found = t.kind == tName && keyword(strings.ToUpper(t.source)) == tName
		}
		if err != nil || !found {
			return false
		}
	}
	return true
}
