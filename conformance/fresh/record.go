package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/rhumb-geo/rhumb/conformance"
	"github.com/rhumb-geo/rhumb/types"
)

// packSize is how many statements share a request. Presto spends far longer on planning than on a row.
const packSize = 1500

// record turns statements of one form into cases.
func record(ctx context.Context, presto conformance.Engine, statements []statement) (cases []conformance.Case, _ error) {
	var asked []statement
	for _, s := range statements {
		if s.breaksPresto() {
			cases = append(cases, judge(ctx, s, failure(types.GenericInternalError, "not asked")))
		} else {
			asked = append(asked, s)
		}
	}
	for pack := range slices.Chunk(asked, packSize) {
		answers, err := ask(ctx, presto, pack)
		if err != nil {
			return nil, err
		}
		for i, s := range pack {
			cases = append(cases, judge(ctx, s, answers[i]))
		}
	}
	return cases, nil
}

// ask halves a pack that fails as a whole, until the statement at fault is alone.
func ask(ctx context.Context, presto conformance.Engine, pack []statement) ([]conformance.Answer, error) {
	if len(pack) == 1 {
		answer, err := presto(ctx, pack[0].sql())
		return []conformance.Answer{answer}, err
	}
	all, err := presto(ctx, packed(pack))
	switch {
	case err != nil:
		return nil, err
	case all.Error == nil && len(all.Rows) == len(pack):
		return unpack(pack[0].form, all), nil
	case all.Error == nil || all.Error.Code == string(types.SyntaxError):
		return nil, fmt.Errorf("%s cannot be packed: %d rows, error %v", pack[0].text, len(all.Rows), all.Error)
	}
	first, err := ask(ctx, presto, pack[:len(pack)/2])
	if err != nil {
		return nil, err
	}
	second, err := ask(ctx, presto, pack[len(pack)/2:])
	return append(first, second...), err
}

// unpack infers an error's code from the form, since try() hides it.
func unpack(f form, all conformance.Answer) []conformance.Answer {
	code := types.InvalidFunctionArgument
	if strings.Contains(f.text, "{packed}") {
		code = types.InvalidCastArgument
	}
	sqlType := strings.TrimSuffix(strings.TrimPrefix(all.Types[0], "array("), ")")
	answers := make([]conformance.Answer, len(all.Rows))
	for i, row := range all.Rows {
		if value, ok := row[0].([]any); ok {
			answers[i] = conformance.Answer{Types: []string{sqlType}, Rows: [][]any{value}}
		} else {
			answers[i] = failure(code, "caught by try()")
		}
	}
	return answers
}

func failure(code types.Code, message string) conformance.Answer {
	return conformance.Answer{Error: &conformance.Failure{Code: string(code), Message: message}}
}
