package render

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Harmless returns text in which whatever would steer a terminal is spelled as a Go escape, such as
// `\n` or `\x1b`: control characters, direction overrides and bytes that are not UTF-8.
func Harmless(text string) string {
	if !strings.ContainsFunc(text, steers) && utf8.ValidString(text) {
		return text
	}
	var escaped strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		character := text[:size]
		if steers(r) || r == utf8.RuneError && size == 1 {
			character = strings.Trim(strconv.QuoteToASCII(character), `"`)
		}
		escaped.WriteString(character)
		text = text[size:]
	}
	return escaped.String()
}

// HarmlessLines is [Harmless] for a message, which keeps its line breaks and tabs.
func HarmlessLines(message string) string {
	lines := strings.Split(message, "\n")
	for i, line := range lines {
		cells := strings.Split(strings.TrimSuffix(line, "\r"), "\t")
		for j, cell := range cells {
			cells[j] = Harmless(cell)
		}
		lines[i] = strings.Join(cells, "\t")
	}
	return strings.Join(lines, "\n")
}

func steers(r rune) bool {
	return unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}
