package serde

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/rhumb-geo/rhumb/internal/base/decimal"
	"github.com/rhumb-geo/rhumb/internal/base/limit"
)

// maxJSONDepth leaves room for the deepest collections, at up to three levels each, around a MultiPolygon.
const maxJSONDepth = 3*limit.Nesting + 8

var errJSONTooDeep = fmt.Errorf("JSON nesting is deeper than the limit of %d", maxJSONDepth)

// jsonScanner reads JSON in place. Like Presto's parser, and unlike encoding/json, it lets commas and
// colons be missing or repeated and numbers have leading zeros.
type jsonScanner struct{ scanner }

// skip passes over white space and a separator, and returns the next byte.
func (s *jsonScanner) skip(separator byte) byte {
	for ; s.at < len(s.text); s.at++ {
		if c := s.text[s.at]; c != separator && c != ' ' && c != '\n' && c != '\t' && c != '\r' {
			return c
		}
	}
	return 0
}

// array calls element at the start of each element, which it must read.
func (s *jsonScanner) array(element func(i int) error) error {
	if s.peek() != '[' {
		return s.expected("an array")
	}
	s.at++
	for i := 0; s.skip(',') != ']'; i++ {
		if err := element(i); err != nil {
			return err
		}
	}
	s.at++
	return nil
}

// object calls member at the start of each member's value, which it must read.
func (s *jsonScanner) object(member func(name string) error) error {
	if s.peek() != '{' {
		return s.expected("an object")
	}
	for s.at++; s.skip(',') != '}'; {
		name, err := s.string()
		if err != nil {
			return err
		}
		s.skip(':')
		if err := member(name); err != nil {
			return err
		}
	}
	s.at++
	return nil
}

func (s *jsonScanner) string() (string, error) {
	if s.peek() != '"' {
		return "", s.expected("a string")
	}
	start, escaped := s.at, false
	for s.at++; s.peek() != '"'; s.at++ {
		if s.at >= len(s.text) {
			s.at = start
			return "", errors.New("a string has no closing quote")
		}
		if s.peek() == '\\' {
			s.at++
			escaped = true
		}
	}
	s.at++
	if escaped {
		// Presto keeps an escape that it does not know as it stands.
		var decoded string
		if json.Unmarshal([]byte(s.text[start:s.at]), &decoded) == nil {
			return decoded, nil
		}
	}
	return s.text[start+1 : s.at-1], nil
}

func (s *jsonScanner) acceptLiteral(literal string) bool {
	found := strings.HasPrefix(s.text[s.at:], literal)
	if found {
		s.at += len(literal)
	}
	return found
}

// skipDigits passes over a prefix of that length and the digits after it, if there are any.
func (s *jsonScanner) skipDigits(prefix int) bool {
	end := decimal.SkipDigits(s.text, s.at+prefix)
	if end == s.at+prefix {
		return false
	}
	s.at = end
	return true
}

func (s *jsonScanner) skipNumber() bool {
	if !s.skipDigits(0) && (s.peek() != '-' || !s.skipDigits(1)) {
		return false
	}
	if s.peek() == '.' {
		s.skipDigits(1)
	}
	if s.peek()|0x20 == 'e' && !s.skipDigits(1) && s.at+1 < len(s.text) {
		if sign := s.text[s.at+1]; sign == '-' || sign == '+' {
			s.skipDigits(2)
		}
	}
	return true
}

func (s *jsonScanner) number() (float64, error) {
	start := s.at
	if f, end := decimal.Float(s.text, start, false); end > 0 && end < len(s.text) && s.text[end]|0x20 != 'e' {
		s.at = end
		return f, nil
	}
	if !s.skipNumber() {
		return 0, s.expected("a number")
	}
	f, _ := strconv.ParseFloat(s.text[start:s.at], 64) // out of range is infinite, as in Presto
	return f, nil
}

func (s *jsonScanner) skipValue(depth int) error {
	if depth > maxJSONDepth {
		return errJSONTooDeep
	}
	switch s.peek() {
	case '[':
		return s.array(func(int) error { return s.skipValue(depth + 1) })
	case '{':
		return s.object(func(string) error { return s.skipValue(depth + 1) })
	case '"':
		_, err := s.string()
		return err
	}
	if s.skipNumber() || s.acceptLiteral("null") || s.acceptLiteral("true") || s.acceptLiteral("false") {
		return nil
	}
	return s.expected("a JSON value")
}

// locate reads an object, and sets places[i] to where the value of names[i] starts: the last such
// value, and 0 if it is null or there is none.
func (s *jsonScanner) locate(names []string, places []int) error {
	return s.object(func(name string) error {
		for i := range names {
			if names[i] == name {
				places[i] = s.at
				if s.peek() == 'n' {
					places[i] = 0
				}
			}
		}
		return s.skipValue(1)
	})
}
