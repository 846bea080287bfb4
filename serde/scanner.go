package serde

import (
	"fmt"
)

// scanner is a place in WKT or GeoJSON text.
type scanner struct {
	text string
	at   int
}

// peek returns the byte at the scanner's place, and 0 at the end.
func (s *scanner) peek() byte {
	if s.at < len(s.text) {
		return s.text[s.at]
	}
	return 0
}

// expected returns the error for finding something else at the scanner's place.
func (s *scanner) expected(what string) error {
	if s.at >= len(s.text) {
		return fmt.Errorf("expected %s, but the text ends", what)
	}
	return fmt.Errorf("expected %s, but found %s", what, excerpt(s.text[s.at:]))
}

func excerpt(text string) string { return fmt.Sprintf("%.24q", text) }
