package standard

import (
	"cmp"
	"fmt"

	"github.com/rhumb-geo/rhumb/internal/base/javaregexp"
	"github.com/rhumb-geo/rhumb/internal/base/limit"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

func regexps() []registry.Function {
	text := types.Varchar
	return []registry.Function{{
		Name: "regexp_like", Parameters: "text, pattern", KnownAs: []string{"regexp_matches", "regexp_contains", "rlike"},
		Description: "Tells whether the pattern occurs in the text.",
		Example:     `regexp_like('A7', '\d')`, Result: "true", Impl: byRow(regexpLike, types.Boolean, text, text),
	}, {
		Name: "regexp_extract", Parameters: "text, pattern", KnownAs: []string{"regexp_substr"}, Description: "Returns the first match, or NULL.",
		Example: `regexp_extract('A7 and E45', '\d+')`, Result: "7", Impl: byRow(regexpExtract, text, text, text),
	}, {
		Name: "regexp_extract", Parameters: "text, pattern, group", Description: "Returns a group of the first match, or NULL.",
		Example: `regexp_extract('A7 and E45', 'E(\d+)', 1)`, Result: "45", Impl: byRow(regexpExtract, text, text, text, types.Bigint),
	}, {
		Name: "regexp_extract_all", Parameters: "text, pattern", Description: "Returns every match.",
		Example: `regexp_extract_all('A7 and E45', '\d+')`, Result: "[7, 45]", Impl: gatheringTexts(regexpExtractAll, text, text),
	}, {
		Name: "regexp_extract_all", Parameters: "text, pattern, group", Description: "Returns a group of every match.",
		Example: `regexp_extract_all('A7 and E45', '(\w)\d+', 1)`, Result: "[A, E]", Impl: gatheringTexts(regexpExtractAll, text, text, types.Bigint),
	}, {
		Name: "regexp_replace", Parameters: "text, pattern", Description: "Removes every match.",
		Example: `regexp_replace('E 45', '\D')`, Result: "45", Impl: byRow(regexpReplace, text, text, text),
	}, {
		Name: "regexp_replace", Parameters: "text, pattern, replacement",
		Description: "Replaces every match. In the replacement, `$1` and `${name}` stand for groups.",
		Example:     `regexp_replace('E45', '(\d+)', '-$1')`, Result: "E-45", Impl: byRow(regexpReplace, text, text, text, text),
	}, {
		Name: "regexp_split", Parameters: "text, pattern", Description: "Returns the parts between the matches.",
		Example: `regexp_split('a; b,c', '[;,] ?')`, Result: "[a, b, c]", Impl: gatheringTexts(regexpSplit, text, text),
	}}
}

type lastRegexp = compiled[*javaregexp.Regexp]

// searching returns the step that calls search with a row's text and pattern, which are the first arguments.
func searching(env *env, last *lastRegexp, args []*types.Column, search func(row int32, text string, pattern *javaregexp.Regexp) error) rowStep {
	texts, at := open[string](args[0])
	patternAt := last.reader(args[1], javaregexp.Compile)
	return func(row int32) error {
		if err := env.Context().Err(); err != nil {
			return types.Errorf(types.UserCanceled, "%w", err)
		}
		pattern, err := patternAt(row)
		if err != nil {
			return err
		}
		return search(row, texts[at[row]], pattern)
	}
}

func regexpLike(env *env, last *lastRegexp, args []*types.Column, out *types.Column) rowStep {
	results := types.Values[bool](out)
	return searching(env, last, args, func(row int32, text string, pattern *javaregexp.Regexp) (err error) {
		results[row], err = pattern.Matches(text)
		return err
	})
}

// groupOf returns the group that a third argument asks for. As in Presto, one past the last is only an error in a match.
func groupOf(args []*types.Column, row int32, pattern *javaregexp.Regexp) (int, error) {
	if len(args) < 3 {
		return 0, nil
	}
	group := types.At[int64](args[2], row)
	if group < 0 || group > int64(pattern.Groups()) {
		return 0, fmt.Errorf("the pattern has %d groups, and no group %d", pattern.Groups(), group)
	}
	return int(group), nil
}

func regexpExtract(env *env, last *lastRegexp, args []*types.Column, out *types.Column) rowStep {
	results := types.Values[string](out)
	return searching(env, last, args, func(row int32, text string, pattern *javaregexp.Regexp) error {
		match, err := pattern.First(text)
		if match == nil {
			return cmp.Or(err, registry.ErrNull)
		}
		group, err := groupOf(args, row, pattern)
		if err != nil {
			return err
		}
		var ok bool
		if results[row], ok = match.Group(text, group); !ok {
			return registry.ErrNull
		}
		return nil
	})
}

func regexpExtractAll(env *env, last *lastRegexp, args []*types.Column, found *textElements) rowStep {
	return searching(env, last, args, func(row int32, text string, pattern *javaregexp.Regexp) error {
		matches, err := pattern.All(text)
		if err != nil {
			return err
		}
		group, err := groupOf(args, row, pattern)
		for match := range matches {
			if err != nil {
				return err
			}
			found.add(match.Group(text, group))
		}
		return nil
	})
}

func regexpReplace(env *env, last *lastRegexp, args []*types.Column, out *types.Column) rowStep {
	buffer, results := registry.Local[textBuffer](env), types.Values[string](out)
	return searching(env, last, args, func(row int32, text string, pattern *javaregexp.Regexp) error {
		matches, err := pattern.All(text)
		if err != nil {
			return err
		}
		replacement, replaced, done := "", buffer.bytes[:0], 0
		if len(args) > 2 {
			replacement = types.At[string](args[2], row)
		}
		for match := range matches {
			replaced, err = pattern.Expand(append(replaced, text[done:match[0]]...), replacement, text, match, limit.ValueBytes)
			if err = cmp.Or(err, checkLength(len(replaced)+len(text)-match[1])); err != nil {
				return err
			}
			done = match[1]
		}
		replaced = append(replaced, text[done:]...)
		buffer.bytes = replaced
		results[row] = env.Arena().Text(buffer.bytes)
		return nil
	})
}

func regexpSplit(env *env, last *lastRegexp, args []*types.Column, parts *textElements) rowStep {
	return searching(env, last, args, func(_ int32, text string, pattern *javaregexp.Regexp) error {
		matches, err := pattern.All(text)
		if err != nil {
			return err
		}
		done := 0
		for match := range matches {
			parts.add(text[done:match[0]], true)
			done = match[1]
		}
		parts.add(text[done:], true)
		return nil
	})
}
