package tests

import (
	"context"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rhumb-geo/rhumb/conformance"
	"github.com/rhumb-geo/rhumb/internal/host/listing"
	"github.com/rhumb-geo/rhumb/internal/host/sql"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

// asRecorded turns a value of one of Velox's types into what Presto's clients see.
func asRecorded(tb testing.TB, veloxType string, value any) any {
	tb.Helper()
	if value == nil {
		return nil
	}
	if element, isArray := strings.CutPrefix(veloxType, "ARRAY<"); isArray {
		elements := []any{}
		for _, v := range value.([]any) {
			elements = append(elements, asRecorded(tb, strings.TrimSuffix(element, ">"), v))
		}
		return elements
	}
	switch veloxType {
	case "BINGTILE":
		packed, err := value.(json.Number).Int64()
		require.NoError(tb, err)
		text, err := json.Marshal(types.BingTile(packed))
		require.NoError(tb, err)
		var fields map[string]json.Number
		require.NoError(tb, json.Unmarshal(text, &fields))
		return map[string]any{"x": fields["x"], "y": fields["y"], "zoom": fields["zoom"]}
	case "VARBINARY", "GEOMETRY", "SPHERICALGEOGRAPHY":
		raw, err := hex.DecodeString(value.(string))
		require.NoError(tb, err)
		if veloxType == "VARBINARY" {
			return base64.StdEncoding.EncodeToString(raw)
		}
		g, err := serde.ReadPresto(new(types.Arena), raw)
		require.NoError(tb, err)
		return string(serde.AppendWKT(nil, g))
	default:
		return value
	}
}

var (
	prestosCode = regexp.MustCompile(`^[A-Z_]+`)
	typeSyntax  = strings.NewReplacer("<", "(", ">", ")")
)

// answerOf gives a reply the form of a recorded answer.
func answerOf(tb testing.TB, r reply) (answer conformance.Answer) {
	tb.Helper()
	if r.Error != nil {
		answer.Error = &conformance.Failure{Code: prestosCode.FindString(r.Error.Message), Message: r.Error.Message}
		return answer
	}
	for _, veloxType := range r.Types {
		answer.Types = append(answer.Types, typeSyntax.Replace(veloxType))
	}
	for _, row := range r.Rows {
		values := make([]any, len(row))
		for i := range row {
			values[i] = asRecorded(tb, r.Types[i], row[i])
		}
		answer.Rows = append(answer.Rows, values)
	}
	return answer
}

var words = regexp.MustCompile(`\w+`)

// pluginsNames has, in lower case, the functions that the plug-in can register and the types that it casts to.
var pluginsNames = sync.OnceValue(func() map[string]bool {
	names := map[string]bool{"bingtile": true, "kdbtree": true}
	for _, e := range listing.Entries(withAdditions, listing.Geospatial) {
		names[e.Name] = e.Name != registry.CastName
	}
	return names
})

func namesThePlugin(text string) bool {
	return slices.ContainsFunc(words.FindAllString(strings.ToLower(text), -1), func(word string) bool { return pluginsNames()[word] })
}

// isScalar reports whether a statement reads no table, and is not Velox's alone to answer.
func isScalar(c conformance.Case) bool {
	list, isSelect := strings.CutPrefix(c.SQL, "SELECT ")
	_, err := sql.ParseExpression("ARRAY[" + list + "]")
	return isSelect && err == nil && !strings.Contains(list, "SELECT ") && namesThePlugin(list)
}

// leftOut says why a case cannot be run in this Velox, given its reply. It is empty for any other case,
// so a function of the plug-in's that does not bind counts as a wrong answer.
func leftOut(c conformance.Case, r reply) string {
	switch {
	case c.Error != nil && c.Error.Code == string(types.SyntaxError):
		return "a coordinator refuses it"
	case strings.Contains(fmt.Sprint(c.Types), "with time zone"):
		return "Velox's parser drops a literal's zone"
	case r.Planned:
		return ""
	case strings.HasPrefix(r.Error.Message, "Cannot parse"):
		return "Velox's parser lacks its syntax"
	case strings.Contains(r.Error.Message, "UNKNOWN"):
		return "Velox's parser gives a bare NULL no type"
	case !namesThePlugin(r.Error.Message):
		return "Velox does not find another function"
	default:
		return ""
	}
}

func TestRecordedScalarCases(t *testing.T) {
	recorded, err := conformance.Recorded()
	require.NoError(t, err)
	cases := slices.DeleteFunc(slices.Clone(recorded), func(c conformance.Case) bool { return !isScalar(c) })
	require.Greater(t, len(cases), 8000)
	for _, setting := range []string{rewriteFromRoot, noRewrite} {
		for _, encoding := range []string{"literal", "constant", "flat", "dictionary"} {
			t.Run(setting+"/"+encoding, func(t *testing.T) {
				t.Parallel()
				runScalarCases(t, startVelox(t, setting), cases, encoding)
			})
		}
	}
}

func TestCasesRecordedFromPostGIS(t *testing.T) {
	t.Parallel()
	prestos, err := conformance.Recorded()
	require.NoError(t, err)
	all, err := conformance.Required(withAdditions)
	require.NoError(t, err)
	cases := slices.DeleteFunc(slices.Clone(all[len(prestos):]), func(c conformance.Case) bool { return !isScalar(c) })
	require.Greater(t, len(cases), 1500)
	runScalarCases(t, startVelox(t, "RHUMB_VELOX_ADDITIONS=true"), cases, "literal")
}

// Each addition's example must give what it does in rhumb alone.
func TestExamplesOfTheAdditions(t *testing.T) {
	t.Parallel()
	var cases []conformance.Case
	alone := conformance.Local(withAdditions, conformance.Options{})
	for _, e := range listing.Entries(withAdditions, listing.Geospatial) {
		c := conformance.Case{ID: e.Name, SQL: "SELECT " + e.Function.Example}
		if e.Origin != registry.Rhumb || !isScalar(c) {
			continue
		}
		answer, err := alone(t.Context(), c.SQL)
		require.NoError(t, err)
		c.Answer = answer
		cases = append(cases, c)
	}
	require.Greater(t, len(cases), 90)
	runScalarCases(t, startVelox(t, "RHUMB_VELOX_ADDITIONS=true"), cases, "literal")
}

// repliesTo runs the cases. Starting a task costs more than most cases do, so those that should succeed share one,
// and run alone only if that fails.
func (v *velox) repliesTo(cases []conformance.Case, encoding string) map[string]reply {
	const casesInATask = 20
	attempt := func(cases ...conformance.Case) reply {
		lists := make([]string, len(cases))
		for i, c := range cases {
			lists[i] = strings.TrimPrefix(c.SQL, "SELECT ")
		}
		return v.attempt(query{Plan: selectList(strings.Join(lists, ", "), encoding)})
	}
	replies := map[string]reply{}
	succeeding := slices.DeleteFunc(slices.Clone(cases), func(c conformance.Case) bool { return c.Error != nil || len(c.Types) == 0 })
	for group := range slices.Chunk(succeeding, casesInATask) {
		shared, first := attempt(group...), 0
		if shared.Error != nil {
			continue
		}
		for _, c := range group {
			end := first + len(c.Types)
			own := reply{Planned: true, Types: shared.Types[first:end]}
			for _, row := range shared.Rows {
				own.Rows = append(own.Rows, row[first:end])
			}
			replies[c.SQL], first = own, end
		}
		require.Len(v.tb, shared.Types, first)
	}
	for _, c := range cases {
		if _, ok := replies[c.SQL]; !ok {
			replies[c.SQL] = attempt(c)
		}
	}
	return replies
}

func runScalarCases(t *testing.T, v *velox, cases []conformance.Case, encoding string) {
	var planned []conformance.Case
	replies, answers, reasons := v.repliesTo(cases, encoding), map[string]conformance.Answer{}, map[string]int{}
	for _, c := range cases {
		r := replies[c.SQL]
		if reason := leftOut(c, r); reason != "" {
			reasons[reason]++
			continue
		}
		if r.Error == nil {
			require.Equal(t, r.Rows[0], r.Rows[2], c.SQL)
			r.Rows = r.Rows[:1]
		}
		if slices.ContainsFunc(r.Types, func(name string) bool { return strings.HasPrefix(name, "ROW<") }) {
			c.Types = nil // this Velox's parser drops the names of fields
		}
		planned, answers[c.SQL] = append(planned, c), answerOf(t, r)
	}
	report, err := conformance.Run(t.Context(), planned, func(_ context.Context, sql string) (conformance.Answer, error) {
		return answers[sql], nil
	})
	require.NoError(t, err)
	assert.Zero(t, report.Failed(), report.Text(10))
	assert.Greater(t, len(planned), len(cases)*95/100)
	t.Logf("%d of %d scalar cases ran. Left out: %v", len(planned), len(cases), reasons)
}

const (
	rewriteFromRoot   = "RHUMB_VELOX_REWRITE=true"
	rewriteFromLeaves = "HOST_REWRITES_FROM_LEAVES=true"
	noRewrite         = "RHUMB_VELOX_REWRITE=false"
)

func TestNestedCallsBecomeOneExpression(t *testing.T) {
	t.Parallel()
	areas := query{Plan: selectList("st_area(st_envelope(st_buffer(st_point(1e0, 2e0), 1e0 + 2e0)))", "flat")}
	whole := []string{"st_area(st_envelope(st_buffer(st_point(?, ?), ?)))"}
	for setting, want := range map[string][]string{
		rewriteFromRoot:   whole,
		rewriteFromLeaves: whole,
		noRewrite:         {prefix + "st_area", prefix + "st_envelope", prefix + "st_buffer", prefix + "st_point"},
	} {
		r := startVelox(t, setting).run(areas)
		assert.ElementsMatch(t, want, slices.DeleteFunc(r.Evaluated, func(name string) bool { return !strings.Contains(name, "st_") }))
		assert.Equal(t, "[[36] [<nil>] [36]]", fmt.Sprint(r.Rows))
	}
}

func TestScalarsInsideVeloxsOwnForms(t *testing.T) {
	t.Parallel()
	deep := strings.Repeat("st_centroid(", 250) + "st_point(n, 0)" + strings.Repeat(")", 250)
	for _, setting := range []string{rewriteFromRoot, rewriteFromLeaves, noRewrite} {
		v := startVelox(t, setting)
		v.appendRows("t", []string{"n INTEGER", "wkt VARCHAR"}, [][]any{
			{1, "POINT (1 5)"}, {2, "not a geometry"}, {3, nil}, {4, "LINESTRING (0 0, 4 0)"}, {5, "POINT (5 5)"},
		})
		for expression, want := range map[string]string{
			"try(st_x(st_geometryfromtext(wkt)))":                                      "[1 <nil> <nil> <nil> 5]",
			"if(n = 1 or n = 5, st_x(st_geometryfromtext(wkt)), -1e0)":                 "[1 -1 -1 -1 5]",
			"if(n = 4, st_length(st_linefromtext(wkt)), st_y(st_point(0, n)))":         "[1 2 3 4 5]",
			"st_isempty(st_geometryfromtext(wkt)) and n <> 2":                          "[false false <nil> false false]",
			"transform(sequence(1, n), i -> st_x(st_point(cast(i * n as double), 0)))": "[[1] [2 4] [3 6 9] [4 8 12 16] [5 10 15 20 25]]",
			"st_distance(st_point(n, 0), st_point(0, n * 0))":                          "[1 2 3 4 5]",
			"st_x(" + deep + ")": "[1 2 3 4 5]",
			"try(st_distance(st_point(n, 0), st_geometryfromtext('?')))":   "[<nil> <nil> <nil> <nil> <nil>]",
			"spatial_partitions(try_cast(wkt as KdbTree), st_point(n, 0))": "[<nil> <nil> <nil> <nil> <nil>]",
			"bing_tile_coordinates(bing_tile(n, 0, 3))":                    "[[1 0] [2 0] [3 0] [4 0] [5 0]]",
			// Velox's own forms have a bigint or a tinyint where Presto Java has an integer.
			"google_polyline_encode(array[st_point(38.5, -120.2)], cast(1 as bigint))": "[aWbjA aWbjA aWbjA aWbjA aWbjA]",
			"bing_tile_quadkey(bing_tile(0, 0, cast(n as tinyint)))":                   "[0 00 000 0000 00000]",
			"try(bing_tile_zoom_level(bing_tile_at(0, 0, (n - 1) * 4294967296 + 1)))":  "[1 <nil> <nil> <nil> <nil>]",
		} {
			var got []any
			for _, row := range v.rows(table("t").project(expression)) {
				got = append(got, row[0])
			}
			assert.Equal(t, want, fmt.Sprint(got), "%.100s", expression)
		}

		failed := v.attempt(query{Plan: table("t").filter("n > 2").project("st_x(st_geometryfromtext(wkt))")})
		require.NotNil(t, failed.Error)
		// A Presto worker reports this code as a user's error.
		assert.Equal(t, "INVALID_ARGUMENT", failed.Error.Code)
		assert.Regexp(t, "^INVALID_FUNCTION_ARGUMENT: ST_X: .*(?i:linestring)", failed.Error.Message)
	}
}

func TestDamagedGeometryIsARowsError(t *testing.T) {
	t.Parallel()
	v := startVelox(t)
	const point = "00000000000000f03f0000000000000040"
	v.appendRows("t", []string{"g GEOMETRY"}, [][]any{{point}, {"04ff"}, {point}})
	assert.Equal(t, "[[1] [<nil>] [1]]", fmt.Sprint(v.rows(table("t").project("try(st_x(st_centroid(g)))"))))
	assert.Regexp(t, "^INVALID_FUNCTION_ARGUMENT", v.attempt(query{Plan: table("t").project("st_x(g)")}).Error.Message)
}
