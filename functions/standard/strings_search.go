package standard

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/rhumb-geo/rhumb/internal/base/unsafetext"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

func textSearches() []registry.Function {
	return []registry.Function{{
		Name: "starts_with", Parameters: "text, prefix", Description: "Tells whether the text starts with the prefix.",
		Example: "starts_with('Lisbon', 'Lis')", Result: "true",
		Impl: registry.Binary(func(_ *env, text, prefix string) (bool, error) { return strings.HasPrefix(text, prefix), nil }),
	}, {
		Name: "ends_with", Parameters: "text, suffix", Description: "Tells whether the text ends with the suffix.",
		Example: "ends_with('Lisbon', 'bon')", Result: "true",
		Impl: registry.Binary(func(_ *env, text, suffix string) (bool, error) { return strings.HasSuffix(text, suffix), nil }),
	}, {
		Name: "strpos", Parameters: "text, sought", KnownAs: []string{"instr"},
		Description: "Returns the place of the first occurrence, in characters from 1, or 0.",
		Example:     "strpos('Zürich', 'r')", Result: "3",
		Impl: registry.Binary(func(env *env, text, sought string) (int64, error) { return strpos(env, text, sought, 1) }),
	}, {
		Name: "strpos", Parameters: "text, sought, n", Description: "Returns the place of the nth occurrence, or 0. Occurrences may overlap.",
		Example: "strpos('Ankara', 'a', 2)", Result: "6", Impl: registry.Ternary(strpos),
	}, {
		Name: "replace", Parameters: "text, sought", Description: "Removes each occurrence.",
		Example: "replace('Ankara', 'a')", Result: "Ankr",
		Impl: registry.Binary(func(env *env, text, sought string) (string, error) { return replace(env, text, sought, "") }),
	}, {
		Name: "replace", Parameters: "text, sought, replacement", Description: "Replaces each occurrence.",
		Example: "replace('St Ives', 'St', 'Saint')", Result: "Saint Ives", Impl: registry.Ternary(replace),
	}, {
		Name: "split", Parameters: "text, delimiter", KnownAs: []string{"string_split", "string_to_array"},
		Description: "Returns the parts between the delimiters.",
		Example:     "split('a;b;c', ';')", Result: "[a, b, c]", Impl: gatheringTexts(split, types.Varchar, types.Varchar),
	}, {
		Name: "split", Parameters: "text, delimiter, most", Description: "Returns at most so many parts, of which the last has the rest.",
		Example: "split('a;b;c', ';', 2)", Result: "[a, b;c]", Impl: gatheringTexts(split, types.Varchar, types.Varchar, types.Bigint),
	}, {
		Name: "split_part", Parameters: "text, delimiter, n", Description: "Returns the nth part, counted from 1, or NULL past the last.",
		Example: "split_part('a;b;c', ';', 2)", Result: "b", Impl: registry.Ternary(splitPart),
	}, {
		Name: "lpad", Parameters: "text, length, padding", Description: "Pads the start, or cuts the end, to so many characters.",
		Example: "lpad('7', 3, '0')", Result: "007", Impl: pad(true),
	}, {
		Name: "rpad", Parameters: "text, length, padding", Description: "Pads or cuts the end, to so many characters.",
		Example: "rpad('a', 4, 'xy')", Result: "axyx", Impl: pad(false),
	}}
}

func strpos(_ *env, text, sought string, n int64) (int64, error) {
	if n <= 0 {
		return 0, fmt.Errorf("occurrences count from 1, not %d", n)
	}
	start := strings.Index(text, sought)
	for ; n > 1 && start >= 0 && sought != ""; n-- {
		next := strings.Index(text[start+1:], sought)
		if next < 0 {
			return 0, nil
		}
		start += 1 + next
	}
	if start < 0 {
		return 0, nil
	}
	return int64(utf8.RuneCountInString(text[:start])) + 1, nil
}

func replace(env *env, text, sought, replacement string) (string, error) {
	length := len(text) + strings.Count(text, sought)*(len(replacement)-len(sought))
	if err := checkLength(length); err != nil {
		return "", err
	}
	env.Reserve(int64(length))
	return strings.ReplaceAll(text, sought, replacement), nil
}

// cut is strings.Cut, except that an empty delimiter follows each character.
func cut(text, delimiter string) (before, after string, found bool) {
	if delimiter != "" {
		return strings.Cut(text, delimiter)
	}
	_, width := utf8.DecodeRuneInString(text)
	return text[:width], text[width:], width > 0
}

func split(_ *env, _ *struct{}, args []*types.Column, parts *textElements) rowStep {
	texts, textAt := open[string](args[0])
	delimiters, delimiterAt := open[string](args[1])
	return func(row int32) error {
		rest, most := texts[textAt[row]], int64(math.MaxInt32)
		if len(args) > 2 {
			most = types.At[int64](args[2], row)
		}
		if most <= 0 || most > math.MaxInt32 {
			return fmt.Errorf("the most parts must be from 1 to %d, not %d", math.MaxInt32, most)
		}
		for ; most > 1; most-- {
			part, after, found := cut(rest, delimiters[delimiterAt[row]])
			if !found {
				break
			}
			parts.add(part, true)
			rest = after
		}
		parts.add(rest, true)
		return nil
	}
}

func splitPart(_ *env, text, delimiter string, n int64) (string, error) {
	if n <= 0 {
		return "", fmt.Errorf("parts count from 1, not %d", n)
	}
	part, rest, found := cut(text, delimiter)
	for ; n > 1 && found; n-- {
		part, rest, found = cut(rest, delimiter)
	}
	if n > 1 || delimiter == "" && !found {
		return "", registry.ErrNull
	}
	return part, nil
}

func pad(atStart bool) implementation {
	return registry.Ternary(func(env *env, text string, length int64, padding string) (string, error) {
		if length < 0 || length > math.MaxInt32 {
			return "", fmt.Errorf("the length must be from 0 to %d, not %d", math.MaxInt32, length)
		}
		if padding == "" {
			return "", errors.New("the padding is empty")
		}
		missing, each := length-int64(utf8.RuneCountInString(text)), int64(utf8.RuneCountInString(padding))
		if missing <= 0 {
			return text[:offsetOf(text, length)], nil
		}
		bytes := int(missing/each)*len(padding) + offsetOf(padding, missing%each)
		if err := checkLength(len(text) + bytes); err != nil {
			return "", err
		}
		padded := env.Arena().Bytes(len(text) + bytes)
		own, added := padded, padded[len(text):]
		if atStart {
			own, added = padded[bytes:], padded[:bytes]
		}
		copy(own, text)
		for len(added) > 0 {
			added = added[copy(added, padding):]
		}
		return unsafetext.String(padded), nil
	})
}
