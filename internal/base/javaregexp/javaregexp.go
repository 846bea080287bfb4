// Package javaregexp matches Presto's regular expressions, which have Java's syntax, with Go's library.
// Matching takes time linear in the text, so what needs more, such as a back reference, is refused.
package javaregexp

import (
	"errors"
	"fmt"
	"iter"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"
)

// Regexp is a compiled pattern. It belongs to one goroutine.
type Regexp struct {
	usual *regexp.Regexp
	// exact runs the same program, in the few cases where Go's rules would give another answer than Presto's.
	exact                         matcher
	hasWordEdge, hasLineEdge      bool
	canBeEmpty, hasDollar, hasEnd bool
}

// Compile reads a pattern.
func Compile(pattern string) (*Regexp, error) {
	r, err := compile(pattern)
	if err != nil {
		return nil, fmt.Errorf("in the pattern '%.100s', %w", pattern, err)
	}
	return r, nil
}

func compile(pattern string) (*Regexp, error) {
	translated, err := translate(pattern)
	if err != nil {
		return nil, err
	}
	tree, err := syntax.Parse(translated, syntax.Perl)
	if err != nil {
		return nil, explain(err)
	}
	r := &Regexp{}
	r.survey(tree)
	if r.hasDollar && r.hasEnd {
		return nil, errors.New(`\z is not supported beside $ or \Z`)
	}
	r.canBeEmpty = canBeEmpty(tree)
	r.exact = matcher{endsBeforeNewline: r.hasDollar, groups: make([]int, 2*tree.MaxCap()+2)}
	if r.exact.program, err = syntax.Compile(tree.Simplify()); err != nil {
		return nil, err
	}
	r.usual, err = regexp.Compile(translated)
	return r, err
}

func (r *Regexp) survey(tree *syntax.Regexp) {
	switch tree.Op {
	case syntax.OpWordBoundary, syntax.OpNoWordBoundary:
		r.hasWordEdge = true
	case syntax.OpBeginLine:
		r.hasLineEdge = true
	case syntax.OpEndText:
		isDollar := tree.Flags&syntax.WasDollar != 0
		r.hasDollar, r.hasEnd = r.hasDollar || isDollar, r.hasEnd || !isDollar
	default:
	}
	for _, sub := range tree.Sub {
		r.survey(sub)
	}
}

func canBeEmpty(tree *syntax.Regexp) bool {
	switch tree.Op {
	case syntax.OpLiteral, syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return false
	case syntax.OpAlternate:
		return slices.ContainsFunc(tree.Sub, canBeEmpty)
	case syntax.OpStar, syntax.OpQuest:
		return true
	default:
		return tree.Op == syntax.OpRepeat && tree.Min == 0 || !slices.ContainsFunc(tree.Sub, func(sub *syntax.Regexp) bool { return !canBeEmpty(sub) })
	}
}

// needsExact reports whether a text has an edge that Go sees differently: see [matcher.edgesAt].
func (r *Regexp) needsExact(text string) bool {
	return (r.hasDollar || r.hasLineEdge) && strings.HasSuffix(text, "\n") ||
		r.hasWordEdge && strings.ContainsFunc(text, func(c rune) bool { return c >= utf8.RuneSelf })
}

// Groups counts the groups in parentheses.
func (r *Regexp) Groups() int { return r.usual.NumSubexp() }

// Matches reports whether the pattern occurs in the text.
func (r *Regexp) Matches(text string) (bool, error) {
	if !r.needsExact(text) {
		return r.usual.MatchString(text), nil
	}
	match, err := r.First(text)
	return match != nil, err
}

// Match has the start and the end, in bytes, of a match and then of each group, or -1 for one that took no part.
// It is valid until the next search.
type Match []int

// Group returns the text of a group, where 0 is the whole match. ok is false if it took no part.
func (m Match) Group(text string, group int) (_ string, ok bool) {
	if m[2*group] < 0 {
		return "", false
	}
	return text[m[2*group]:m[2*group+1]], true
}

// First returns the first match, or nil.
func (r *Regexp) First(text string) (Match, error) {
	if !r.needsExact(text) {
		return r.usual.FindStringSubmatchIndex(text), nil
	}
	if err := r.exact.begin(text); err != nil {
		return nil, err
	}
	return r.exact.find(0), nil
}

// All returns the matches in order. Unlike in Go, an empty one may come right after another.
func (r *Regexp) All(text string) (iter.Seq[Match], error) {
	if r.canBeEmpty || r.needsExact(text) {
		return r.exact.all, r.exact.begin(text)
	}
	return func(yield func(Match) bool) {
		for _, match := range r.usual.FindAllStringSubmatchIndex(text, -1) {
			if !yield(match) {
				return
			}
		}
	}, nil
}

// Expand appends a replacement for a match, in which $1 and ${name} stand for groups, and \ takes the next character as it is.
// It stops early once dst is past mostBytes.
func (r *Regexp) Expand(dst []byte, replacement, text string, match Match, mostBytes int) ([]byte, error) {
	for rest := replacement; len(dst) <= mostBytes; {
		at := strings.IndexAny(rest, `$\`)
		if at < 0 {
			return append(dst, rest...), nil
		}
		dst = append(dst, rest[:at]...)
		if rest[at] == '\\' && at+1 < len(rest) {
			dst, rest = append(dst, rest[at+1]), rest[at+2:]
			continue
		}
		group, after := r.cutGroup(rest[at+1:])
		if group < 0 {
			return dst, fmt.Errorf(`in the replacement '%.100s', %.20s names no group of the pattern; write \$ and \\ for those signs`, replacement, rest[at:])
		}
		part, _ := match.Group(text, group)
		dst, rest = append(dst, part...), after
	}
	return dst, nil
}

// cutGroup reads {name}, or as many digits as make the number of a group. That is -1 if there is none.
func (r *Regexp) cutGroup(text string) (group int, rest string) {
	if strings.HasPrefix(text, "{") && strings.Contains(text, "}") {
		name, rest, _ := strings.Cut(text, "}")
		return r.usual.SubexpIndex(name[1:]), rest
	}
	group = -1
	for ; text != "" && text[0]-'0' <= 9; text = text[1:] {
		longer := 10*max(group, 0) + int(text[0]-'0')
		if longer > r.Groups() {
			break
		}
		group = longer
	}
	return group, text
}
