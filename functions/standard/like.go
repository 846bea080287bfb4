package standard

import (
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

func like() []registry.Function {
	return []registry.Function{{
		Name: "like", Parameters: "text, pattern",
		Description: "Matches text against a pattern, in which % stands for any text and _ for one character.",
		Example:     "'Lisbon' LIKE 'L_s%'", Result: "true",
		Impl: registry.Columnar(repeated(types.Varchar, 2), types.Boolean, newLikeKernel),
	}, {
		Name: "like", Parameters: "text, pattern, escape",
		Description: "Is LIKE with a character that makes the next %, _ or itself literal.",
		Example:     "'5%' LIKE '_#%' ESCAPE '#'", Result: "true",
		Impl: registry.Columnar(repeated(types.Varchar, 3), types.Boolean, newLikeKernel),
	}}
}

// newLikeKernel returns a kernel that compiles a pattern only when it differs from the last row's.
func newLikeKernel() registry.Kernel {
	var lastPattern, lastEscape string
	matches, err := compileLike("", "")
	return func(env *env, args []*types.Column, rows []int32, out *types.Column) {
		texts, textAt := open[string](args[0])
		patterns, patternAt := open[string](args[1])
		results := types.Values[bool](out)
		for _, row := range rows {
			pattern, escape := patterns[patternAt[row]], ""
			if len(args) > 2 {
				escape = types.At[string](args[2], row)
			}
			if pattern != lastPattern || escape != lastEscape {
				if env.Context().Err() != nil {
					return
				}
				lastPattern, lastEscape = strings.Clone(pattern), strings.Clone(escape)
				matches, err = compileLike(lastPattern, lastEscape)
			}
			if err != nil {
				env.Fail(out, row, err)
			} else {
				results[row] = matches(texts[textAt[row]])
			}
		}
	}
}

func compileLike(pattern, escape string) (matches func(string) bool, err error) {
	if utf8.RuneCountInString(escape) > 1 {
		return nil, fmt.Errorf("the escape %.100q is not one character", escape)
	}
	if !strings.Contains(pattern, "_") && (escape == "" || !strings.Contains(pattern, escape)) {
		literals := strings.Split(pattern, "%")
		return func(text string) bool { return hasLiterals(text, literals) }, nil
	}
	expression, err := likeRegexp(pattern, escape)
	if err != nil {
		return nil, err
	}
	return expression.MatchString, nil
}

// hasLiterals reports whether text is the literals in order, with anything between them.
func hasLiterals(text string, literals []string) bool {
	text, ok := strings.CutPrefix(text, literals[0])
	if len(literals) == 1 {
		return ok && text == ""
	}
	for i := 1; ok && i < len(literals)-1; i++ {
		_, text, ok = strings.Cut(text, literals[i])
	}
	return ok && strings.HasSuffix(text, literals[len(literals)-1])
}

func likeRegexp(pattern, escape string) (*regexp.Regexp, error) {
	var source strings.Builder
	escaped := false
	for _, r := range pattern {
		switch character := string(r); {
		case escaped && r != '%' && r != '_' && character != escape:
			return nil, fmt.Errorf("in %.100q, the escape %q comes before %q and not %%, _ or itself", pattern, escape, r)
		case escaped:
			source.WriteString(regexp.QuoteMeta(character))
			escaped = false
		case character == escape:
			escaped = true
		case r == '%':
			source.WriteString(".*")
		case r == '_':
			source.WriteString(".")
		default:
			source.WriteString(regexp.QuoteMeta(character))
		}
	}
	if escaped {
		return nil, fmt.Errorf("the pattern %.100q ends in its escape", pattern)
	}
	return regexp.Compile("(?s)^" + source.String() + "$")
}
