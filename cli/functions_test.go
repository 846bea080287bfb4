package cli

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rhumb-geo/rhumb/functions"
	"github.com/rhumb-geo/rhumb/functions/extra"
	"github.com/rhumb-geo/rhumb/internal/host/listing"
	"github.com/rhumb-geo/rhumb/registry"
)

func listFunctions(t *testing.T, all *registry.Registry, args ...string) string {
	t.Helper()
	var out, messages strings.Builder
	require.Zero(t, run(t.Context(), all, append([]string{"functions"}, args...), nil, &out, &messages), messages.String())
	return out.String()
}

func TestFunctionsShowsOneWithItsExampleAndCases(t *testing.T) {
	text := listFunctions(t, functions.Registry(), "st_BUFFER")
	assert.True(t, strings.HasPrefix(text, "ST_Buffer(geometry Geometry, distance double) → Geometry\n"), text)
	assert.Contains(t, text, "ST_Envelope(ST_Buffer(ST_Point(5, 5), 2)) → POLYGON ((3 3, 3 7, 7 7, 7 3, 3 3))")
	assert.Regexp(t, `origin: Presto · passes [1-9]\d* of \d+ recorded cases`, text)
}

func TestFunctionsEvaluatesExamplesAndCasesNow(t *testing.T) {
	broken := functions.Registry().With(registry.Function{
		Name: "bing_tile", Replaces: true, Example: "bing_tile('1')", Result: "as declared",
		Impl: registry.Unary(func(*registry.Env, string) (bool, error) { return true, nil }),
	})
	var entries []listing.Entry
	require.NoError(t, json.Unmarshal([]byte(listFunctions(t, broken, "bing_tile", "--format", "json")), &entries))
	require.Len(t, entries, 2)
	assert.Equal(t, "true", entries[1].Result)
	assert.Less(t, entries[1].Cases.Passed, entries[1].Cases.Total)
}

func TestFunctionsHasEachOfPrestosSignatures(t *testing.T) {
	type signature struct {
		Name, Returns, Kind string
		Arguments           []string
	}
	var text strings.Builder
	require.NoError(t, listing.WriteJSON(&text, listing.Entries(functions.Registry(), listing.Geospatial)))
	var listed []signature
	require.NoError(t, json.Unmarshal([]byte(text.String()), &listed))
	recorded, err := os.ReadFile("../conformance/signatures.jsonl")
	require.NoError(t, err)
	for line := range strings.Lines(string(recorded)) {
		var want signature
		require.NoError(t, json.Unmarshal([]byte(line), &want))
		assert.Contains(t, listed, want)
	}
}

func TestFunctionsWritesTheSidecarsDocument(t *testing.T) {
	var document map[string][]json.RawMessage
	require.NoError(t, json.Unmarshal([]byte(listFunctions(t, functions.Registry(), "--format", "presto")), &document))
	assert.JSONEq(t, `{"docString": "native.default.st_x", "functionKind": "SCALAR", "outputType": "double",
		"paramTypes": ["geometry"], "schema": "default", "variableArity": false,
		"routineCharacteristics": {"language": "CPP", "determinism": "DETERMINISTIC", "nullCallClause": "RETURNS_NULL_ON_NULL_INPUT"},
		"typeVariableConstraints": [], "longVariableConstraints": []}`, string(document["st_x"][0]))
	assert.Contains(t, string(document["geometry_union_agg"][0]), `"intermediateType": "geometry"`)
	assert.NotContains(t, document, "cast")
	assert.NotContains(t, document, "abs")
}

func TestFunctionsKeepsADescriptionFromBeingMarkup(t *testing.T) {
	own := registry.New([]registry.Function{{
		Name: "twice", Parameters: "x", Description: "Is <b>2 * x</b>.", Example: "twice(2)", Result: "4",
		Impl: registry.Unary(func(_ *registry.Env, x int64) (int64, error) { return 2 * x, nil }),
	}})
	assert.Contains(t, listFunctions(t, own, "--format", "markdown"),
		"### `twice(x bigint) → bigint`\n\n"+`Is \<b>2 \* x\</b>.`+" (scalar)\n\n    twice(2)\n    -- 4\n")
}

func TestFunctionsHelpNamesThoseThatTakeLatitudeFirst(t *testing.T) {
	all := functions.Registry().With(extra.Functions()...)
	help := listFunctions(t, all, "--help")
	for _, f := range all.Functions() {
		if strings.HasPrefix(f.Parameters, "lat") {
			assert.Contains(t, help, f.Name)
		}
	}
}

func TestFunctionsRefusesWhatItDoesNotKnow(t *testing.T) {
	for args, message := range map[string]string{
		"log": "log is not registered\n", "ST_MakePoint": "did you mean ST_Point?", "-f yaml": `--format "yaml" is not`, "--origin oracle": `--origin "oracle"`,
	} {
		var out, messages strings.Builder
		assert.Equal(t, 1, run(t.Context(), functions.Registry(), strings.Fields("functions "+args), nil, &out, &messages))
		assert.Contains(t, messages.String(), message)
		assert.Empty(t, out.String())
	}
}
