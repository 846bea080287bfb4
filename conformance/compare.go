package conformance

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/rhumb-geo/rhumb/types"
)

const (
	// relativeTolerance lets two engines add in different orders: a sum of n terms of one sign errs by at most
	// n × 2^-53 of itself, which reaches 1e-9 at about ten million terms.
	relativeTolerance = 1e-9
	// absoluteTolerance is for a result that should be 0, where no relative error will do. Ordinates up to 180
	// are rounded to 2.8e-14, so this leaves room for some thirty such roundings.
	absoluteTolerance = 1e-12
)

// Compare returns nil if got agrees with the case's answer, and otherwise the first difference.
// Rows may come in any order unless the statement ends with ORDER BY.
func (c Case) Compare(ctx context.Context, got Answer) error {
	switch {
	case !c.hasAnswer():
		return errors.New("the case has no recorded answer")
	case c.Match == Open && (got.Error == nil || got.Error.Code == string(types.InvalidFunctionArgument)):
		return nil
	case c.Match == Open:
		return fmt.Errorf("got %s, want rows or %s", got.Error.Code, string(types.InvalidFunctionArgument))
	case c.Error != nil || got.Error != nil:
		if got.outcome() != c.outcome() {
			return fmt.Errorf("got %s, want %s", got.outcome(), c.outcome())
		}
		return nil
	case c.Types != nil && !slices.Equal(plainTypes(got.Types), plainTypes(c.Types)):
		return fmt.Errorf("got the types %v, want %v", got.Types, c.Types)
	}
	values := comparer{ctx: ctx, match: c.match(), tolerance: cmp.Or(c.Tolerance, relativeTolerance)}
	ordered := hasClause(c.SQL, "order by")
	err := values.rows(got.Rows, c.Rows, ordered)
	if err != nil && c.Also != nil && values.rows(got.Rows, c.Also, ordered) == nil {
		return nil
	}
	return err
}

func (a Answer) outcome() string {
	if a.Error != nil {
		return "the error " + a.Error.Code
	}
	return "rows"
}

var varcharLength = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`varchar\(\d+\)`) })

func withoutLengths(sqlType string) string {
	return varcharLength().ReplaceAllString(sqlType, "varchar")
}

// plainTypes removes what versions of Presto spell differently.
func plainTypes(names []string) []string {
	plain := make([]string, len(names))
	for i, name := range names {
		plain[i] = strings.ReplaceAll(strings.ReplaceAll(withoutLengths(strings.ToLower(name)), `"`, ""), ", ", ",")
	}
	return plain
}

type comparer struct {
	ctx       context.Context
	match     Match
	tolerance float64
}

func (c comparer) rows(got, want [][]any, ordered bool) error {
	sameRow := func(got, want []any) error { return inOrder("column", got, want, c.value) }
	if ordered {
		return inOrder("row", got, want, sameRow)
	}
	return inAnyOrder(c.ctx, "row", got, want, sameRow)
}

func (c comparer) value(got, want any) error {
	switch want := want.(type) {
	case []any:
		if got, ok := got.([]any); ok && c.match == Set {
			return inAnyOrder(c.ctx, "element", got, want, c.value)
		} else if ok {
			return inOrder("element", got, want, c.value)
		}
	case map[string]any:
		if got, ok := got.(map[string]any); ok && slices.Equal(slices.Sorted(maps.Keys(got)), slices.Sorted(maps.Keys(want))) {
			keys := slices.Sorted(maps.Keys(want))
			return inOrder("entry", keys, keys, func(key, _ string) error { return c.value(got[key], want[key]) })
		}
	case json.Number:
		if got, ok := got.(json.Number); ok && c.sameNumber(got, want) {
			return nil
		}
	case string:
		if got, ok := got.(string); ok && got != want && (c.match == Shape || c.match == Points) {
			return sameShape(c.ctx, got, want, c.match)
		}
	}
	if got, want := encodeJSON(got), encodeJSON(want); got != want {
		return fmt.Errorf("got %.200s, want %.200s", got, want)
	}
	return nil
}

// sameNumber allows no tolerance between two integers, which a double may not even tell apart.
func (c comparer) sameNumber(got, want json.Number) bool {
	if !strings.ContainsAny(string(got+want), ".eE") {
		return got == want
	}
	a, errA := got.Float64()
	b, errB := want.Float64()
	return errA == nil && errB == nil &&
		math.Abs(a-b) <= max(c.tolerance*max(math.Abs(a), math.Abs(b)), absoluteTolerance)
}

func inOrder[T any](noun string, got, want []T, same func(got, want T) error) error {
	if len(got) != len(want) {
		return fmt.Errorf("got %d %ss, want %d", len(got), noun, len(want))
	}
	for i := range want {
		if err := same(got[i], want[i]); err != nil && len(want) == 1 {
			return err
		} else if err != nil {
			return fmt.Errorf("%s %d: %w", noun, i+1, err)
		}
	}
	return nil
}

// inAnyOrder pairs off the items with the same text, and searches only among the rest. Sorting those
// puts an item's partner at or near the front.
func inAnyOrder[T any](ctx context.Context, noun string, got, want []T, same func(got, want T) error) error {
	if len(got) != len(want) || len(want) == 1 {
		return inOrder(noun, got, want, same)
	}
	spare := lacking(got, want)
	for _, wanted := range lacking(want, got) {
		partner := slices.IndexFunc(spare, func(item T) bool { return ctx.Err() == nil && same(item, wanted) == nil })
		if partner < 0 {
			return fmt.Errorf("no %s agrees with %.200s", noun, encodeJSON(wanted))
		}
		copy(spare[1:], spare[:partner])
		spare = spare[1:]
	}
	return nil
}

// lacking returns, sorted by their text, the items that are left when each of others removes one equal item.
func lacking[T any](items, others []T) []T {
	unmatched := map[string]int{}
	for _, other := range others {
		unmatched[encodeJSON(other)]++
	}
	left := map[string][]T{}
	for _, item := range items {
		text := encodeJSON(item)
		if unmatched[text]--; unmatched[text] < 0 {
			left[text] = append(left[text], item)
		}
	}
	var sorted []T
	for _, text := range slices.Sorted(maps.Keys(left)) {
		sorted = append(sorted, left[text]...)
	}
	return sorted
}
