package javaregexp

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// tokens splits a pattern into quotations, escapes, named classes and single characters.
var tokens = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)\\Q.*?(?:\\E|$)|\\[pP]\{\w+\}|\\u[[:xdigit:]]{4}|\\.|\[:\^?[a-z]+:\]|\[\^?\]?|&&|.`)
})

// translate rewrites what Go would refuse or read in another way.
func translate(pattern string) (string, error) {
	var out strings.Builder
	inClass := false
	for _, token := range tokens().FindAllString(pattern, -1) {
		members, isNegated, isNamed := namedClass(token, inClass)
		switch {
		case isNamed && !inClass && isNegated:
			token = "[^" + members + "]"
		case isNamed && !inClass:
			token = "[" + members + "]"
		case isNamed && !isNegated:
			token = members
		case isNamed:
			return "", fmt.Errorf("%s is not supported inside brackets", token)
		case token == `\S` && inClass:
			token = "[:^space:]"
		case token == `\S`:
			token = "[[:^space:]]"
		case inClass && (token == "&&" || token[0] == '[' && !strings.HasSuffix(token, ":]")):
			return "", errors.New(`a class within a class is not supported; write \[ or \& for those signs`)
		case token[0] == '[' && !strings.HasSuffix(token, ":]"):
			inClass = true
		case token == "]":
			inClass = false
		case token[0] == '\\' && len(token) > 1:
			if '1' <= token[1] && token[1] <= '9' || token[1] == 'k' {
				return "", fmt.Errorf("the back reference %s is not supported", token)
			}
			token = translateEscape(token)
		}
		out.WriteString(token)
	}
	return out.String(), nil
}

func translateEscape(token string) string {
	switch {
	case token[1] == 'u' && len(token) == len(`\u0000`):
		return `\x{` + token[2:] + "}"
	case token[1] == 'Z':
		return "(?-m:$)"
	case token[1] == 'e':
		return `\x1b`
	case token[1] >= utf8.RuneSelf:
		return token[1:]
	}
	return token
}

// posixClasses has those that reach beyond ASCII in Presto, and those that Go lacks in the form \p{…}.
var posixClasses = sync.OnceValue(func() map[string]string {
	alphabetic := `\pL\p{Nl}` + rangesOf(unicode.Other_Alphabetic)
	return map[string]string{
		"alpha": alphabetic, "alnum": alphabetic + `\p{Nd}`, "digit": `\p{Nd}`, "word": `\pL\pM\pN\p{Pc}`, "punct": `\pP`,
		"lower": `\p{Ll}` + rangesOf(unicode.Other_Lowercase), "upper": `\p{Lu}` + rangesOf(unicode.Other_Uppercase),
		"space": rangesOf(unicode.White_Space), "blank": `\t\p{Zs}`, "cntrl": `\p{Cc}`, "xdigit": "[:xdigit:]",
		"graph": `\pL\pM\pN\pP\pS\p{Cf}\p{Co}`, "print": `\pL\pM\pN\pP\pS\p{Cf}\p{Co}\p{Zs}`,
	}
})

// namedClass returns what to write between brackets for \s, \p{Alpha} or [:alpha:] and their like.
func namedClass(token string, inClass bool) (members string, isNegated, ok bool) {
	name := ""
	switch {
	case token == `\s`:
		return "[:space:]", false, true // which has the vertical tab
	case strings.HasPrefix(token, `\p{`), strings.HasPrefix(token, `\P{`):
		name, isNegated = token[len(`\p{`):len(token)-1], token[1] == 'P'
	case inClass && strings.HasSuffix(token, ":]"):
		name, isNegated = strings.CutPrefix(strings.Trim(token, "[:]"), "^")
	default:
		return "", false, false
	}
	members, ok = posixClasses()[strings.ToLower(name)]
	return members, isNegated, ok
}

func rangesOf(table *unicode.RangeTable) string {
	var out []byte
	add := func(low, high, stride uint32) {
		for c := low; c <= high; c += stride {
			out = fmt.Appendf(out, `\x{%x}`, c)
		}
	}
	for _, r := range table.R16 {
		add(uint32(r.Lo), uint32(r.Hi), uint32(r.Stride))
	}
	for _, r := range table.R32 {
		add(r.Lo, r.Hi, r.Stride)
	}
	return string(out)
}

// explain names the constructs of Java's that Go lacks.
func explain(err error) error {
	problem, ok := errors.AsType[*syntax.Error](err)
	if !ok {
		return err
	}
	switch at := problem.Expr; {
	case strings.HasPrefix(at, "(?="), strings.HasPrefix(at, "(?!"), strings.HasPrefix(at, "(?<="), strings.HasPrefix(at, "(?<!"):
		return errors.New("looking ahead or behind is not supported; match the context too, and take a group")
	case at == "(?>", problem.Code == syntax.ErrInvalidRepeatOp && strings.HasSuffix(at, "+"):
		return fmt.Errorf("the atomic group or possessive quantifier %s is not supported; use the plain one", at)
	default:
		return fmt.Errorf("%s: %.40s", problem.Code, at)
	}
}
