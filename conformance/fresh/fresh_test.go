package main

import (
	"context"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rhumb-geo/rhumb/conformance"
	"github.com/rhumb-geo/rhumb/functions"
	"github.com/rhumb-geo/rhumb/types"
)

func TestASeedRepeatsAndReachesEverySignature(t *testing.T) {
	drawn, err := drawStatements(7, 1)
	require.NoError(t, err)
	again, err := drawStatements(7, 1)
	require.NoError(t, err)
	require.Equal(t, drawn, again)

	var cases []conformance.Case
	for _, s := range slices.Concat(drawn...) {
		cases = append(cases, conformance.Case{SQL: s.sql(), Match: conformance.Open})
	}
	declared := functions.Registry()
	report, err := conformance.Run(t.Context(), cases, conformance.Local(declared, conformance.Options{}))
	require.NoError(t, err)
	signatures, err := os.ReadFile("../signatures.jsonl")
	require.NoError(t, err)
	for line := range strings.Lines(string(signatures)) {
		var want struct {
			Name      string
			Arguments []string
		}
		require.NoError(t, json.Unmarshal([]byte(line), &want))
		calls := 0
		for _, f := range declared.Overloads(want.Name) {
			if slices.Equal(f.Impl.Signature().Arguments, want.Arguments) {
				_, calls = report.Passes(f)
			}
		}
		assert.Positive(t, calls, line)
	}
}

func TestAStatementThatBreaksItsPackIsSingledOut(t *testing.T) {
	var pack []statement
	for _, literal := range []string{"'good'", "'refused'", "'fatal'", "'good'"} {
		pack = append(pack, statement{form: form{text: "f({wkt})"}, literals: []string{literal}})
	}
	answers, err := ask(t.Context(), func(_ context.Context, sql string) (conformance.Answer, error) {
		switch {
		case strings.Contains(sql, "fatal"):
			return failure(types.GenericInternalError, ""), nil
		case strings.Contains(sql, "good|refused"):
			return conformance.Answer{Types: []string{"array(boolean)"}, Rows: [][]any{{[]any{nil}}, {nil}}}, nil
		}
		return conformance.Answer{Rows: [][]any{{sql}}}, nil
	}, pack)
	require.NoError(t, err)
	assert.Equal(t, []conformance.Answer{
		{Types: []string{"boolean"}, Rows: [][]any{{nil}}}, failure(types.InvalidFunctionArgument, "caught by try()"),
		failure(types.GenericInternalError, ""), {Rows: [][]any{{"SELECT f('good')"}}},
	}, answers)
}
