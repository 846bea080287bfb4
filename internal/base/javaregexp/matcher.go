package javaregexp

import (
	"fmt"
	"regexp/syntax"
	"unicode"
	"unicode/utf8"

	"github.com/rhumb-geo/rhumb/internal/base/reuse"
)

// matcher runs one of Go's programs by backtracking, with Presto's idea of the edges of words and lines.
// It tries each instruction at most once at each place, so its time is linear.
type matcher struct {
	program           *syntax.Prog
	endsBeforeNewline bool

	text   string
	tried  []bool // by place, and then by instruction
	groups Match
	stack  []job
}

// job is an instruction to go on from at a place, or if pc is negative, the place to put back in groups[^pc].
type job struct{ pc, place int }

func (m *matcher) begin(text string) error {
	const mostStates = 1 << 26
	states := (len(text) + 1) * len(m.program.Inst)
	if states > mostStates {
		return fmt.Errorf("a text of %d bytes is beyond this pattern's limit of %d", len(text), mostStates/len(m.program.Inst)-1)
	}
	m.text = text
	clear(reuse.Sized(&m.tried, states))
	return nil
}

func (m *matcher) all(yield func(Match) bool) {
	for match := m.find(0); match != nil && yield(match); {
		next := match[1]
		if next == match[0] {
			next += m.widthAt(next)
		}
		match = m.find(next)
	}
}

// widthAt is 1 at the end of the text.
func (m *matcher) widthAt(place int) int {
	_, width := utf8.DecodeRuneInString(m.text[place:])
	return max(width, 1)
}

// find returns the first match from a place on, which is not before the last one's end.
func (m *matcher) find(start int) Match {
	if start > len(m.text) {
		return nil
	}
	// What was tried at later places has failed, and would again.
	clear(m.tried[start*len(m.program.Inst):][:len(m.program.Inst)])
	for i := range m.groups {
		m.groups[i] = -1
	}
	for ; start <= len(m.text); start += m.widthAt(start) {
		for m.stack = append(m.stack[:0], job{m.program.Start, start}); len(m.stack) > 0; {
			next := m.stack[len(m.stack)-1]
			m.stack = m.stack[:len(m.stack)-1]
			if next.pc < 0 {
				m.groups[^next.pc] = next.place
			} else if m.follow(next.pc, next.place) {
				m.groups[0] = start
				return m.groups
			}
		}
	}
	return nil
}

// follow takes the first branch of each choice, and leaves the other on the stack. It reports whether that led to a match.
func (m *matcher) follow(pc, place int) bool {
	for !m.tried[place*len(m.program.Inst)+pc] {
		m.tried[place*len(m.program.Inst)+pc] = true
		inst := &m.program.Inst[pc]
		switch inst.Op {
		case syntax.InstMatch:
			m.groups[1] = place
			return true
		case syntax.InstFail:
			return false
		case syntax.InstNop:
		case syntax.InstAlt, syntax.InstAltMatch:
			m.stack = append(m.stack, job{int(inst.Arg), place})
		case syntax.InstCapture:
			m.stack = append(m.stack, job{^int(inst.Arg), m.groups[inst.Arg]})
			m.groups[inst.Arg] = place
		case syntax.InstEmptyWidth:
			if syntax.EmptyOp(inst.Arg)&^m.edgesAt(place) != 0 {
				return false
			}
		default:
			c, width := utf8.DecodeRuneInString(m.text[place:])
			if width == 0 || !inst.MatchRune(c) {
				return false
			}
			place += width
		}
		pc = int(inst.Out)
	}
	return false
}

// edgesAt differs from Go in that words have the letters of all scripts, and a last newline ends the text and starts no line.
func (m *matcher) edgesAt(place int) syntax.EmptyOp {
	before, after := rune(-1), rune(-1)
	if place > 0 {
		before, _ = utf8.DecodeLastRuneInString(m.text[:place])
	}
	if place < len(m.text) {
		after, _ = utf8.DecodeRuneInString(m.text[place:])
	}
	edges := syntax.EmptyOpContext(inASCII(before), inASCII(after))
	if m.endsBeforeNewline && m.text[place:] == "\n" {
		edges |= syntax.EmptyEndText
	}
	if before == '\n' && after < 0 {
		edges &^= syntax.EmptyBeginLine
	}
	return edges
}

// inASCII puts a letter of ASCII in the place of any other character of a word.
func inASCII(c rune) rune {
	if c >= utf8.RuneSelf && unicode.In(c, unicode.L, unicode.M, unicode.N, unicode.Pc) {
		return 'a'
	}
	return c
}
