package sql

import (
	"encoding/hex"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rhumb-geo/rhumb/internal/base/limit"
)

type token struct {
	Position
	kind   int    // one of the grammar's, a punctuation mark, or 0 at the end
	source string // as written
	text   string // without quotes; for tUnsupported, the construct's name
}

type lexer struct {
	rest     string
	at       Position
	count    int // tokens so far
	open     int // parentheses and brackets
	afterDot bool
}

func newLexer(text string) lexer { return lexer{rest: text, at: Position{1, 1}} }

// next returns the next token, with keywords told from names.
func (l *lexer) next() (token, error) {
	t, err := l.scan()
	if err != nil {
		return t, err
	}
	switch t.kind {
	case tName:
		// Any word can name a field, as in tags.natural.
		if t.source[0] != '"' && !l.afterDot {
			l.classify(&t)
		}
	case '(', '[':
		if l.open++; l.open > limit.Parentheses {
			return t, t.Errorf("parentheses are nested beyond the limit of %d levels", limit.Parentheses)
		}
	case ')', ']':
		l.open--
	}
	if l.count++; l.count > limit.Tokens {
		return t, t.Errorf("the statement is beyond the limit of %d words, numbers and signs", limit.Tokens)
	}
	l.afterDot = t.kind == '.'
	return t, nil
}

func (l *lexer) scan() (t token, err error) {
	if err := l.skipSpace(); err != nil {
		return t, err
	}
	t.Position = l.at
	start := l.rest
	first, _ := utf8.DecodeRuneInString(l.rest)
	switch {
	case l.rest == "":
	case first == '\'':
		t.kind = tString
		t.text, err = l.quoted("string")
	case first == '"':
		t.kind = tName
		if t.text, err = l.quoted("name"); err == nil && t.text == "" {
			err = t.Errorf("a name cannot be empty")
		}
	case (first == 'x' || first == 'X') && strings.HasPrefix(l.rest[1:], "'"):
		t.kind = tBinary
		t.text, err = l.binary()
	case isDigit(l.rest, 0) || first == '.' && isDigit(l.rest, 1):
		t.kind = tNumber
		t.text, err = l.number()
	case isWordCharacter(first):
		t.kind, t.text = tName, l.takeWhile(isWordCharacter)
	default:
		t.kind, t.text = l.symbol()
	}
	t.source = start[:len(start)-len(l.rest)]
	return t, err
}

func (l *lexer) take(n int) string {
	taken := l.rest[:n]
	l.rest = l.rest[n:]
	for _, r := range taken {
		l.at.Column++
		if r == '\n' {
			l.at = Position{l.at.Line + 1, 1}
		}
	}
	return taken
}

func (l *lexer) takeWhile(wanted func(rune) bool) string {
	return l.take(len(l.rest) - len(strings.TrimLeftFunc(l.rest, wanted)))
}

func (l *lexer) skipSpace() error {
	for {
		l.takeWhile(unicode.IsSpace)
		switch {
		case strings.HasPrefix(l.rest, "--"):
			l.takeWhile(func(r rune) bool { return r != '\n' && r != '\r' })
		case strings.HasPrefix(l.rest, "/*"):
			end := strings.Index(l.rest[2:], "*/")
			if end < 0 {
				return l.at.Errorf("the comment is never closed")
			}
			l.take(end + len("/**/"))
		default:
			return nil
		}
	}
}

// quoted reads up to the closing quote. A doubled one stands for itself.
func (l *lexer) quoted(what string) (string, error) {
	quote := l.rest[:1]
	for end := 1; ; end++ {
		length := strings.Index(l.rest[end:], quote)
		if length < 0 {
			return "", l.at.Errorf("the %s is never closed", what)
		}
		if end += length + 1; !strings.HasPrefix(l.rest[end:], quote) {
			return strings.ReplaceAll(l.take(end)[1:end-1], quote+quote, quote), nil
		}
	}
}

func (l *lexer) binary() (string, error) {
	at := l.at
	l.take(1)
	digits, err := l.quoted("binary literal")
	if err != nil {
		return "", err
	}
	bytes, err := hex.DecodeString(strings.Join(strings.Fields(digits), ""))
	if err != nil {
		return "", at.Errorf("a binary literal needs pairs of hexadecimal digits, not %s", abbreviate("'"+digits+"'"))
	}
	return string(bytes), nil
}

func (l *lexer) number() (string, error) {
	end := skipDigits(l.rest, 0)
	if strings.HasPrefix(l.rest[end:], ".") {
		end = skipDigits(l.rest, end+1)
	}
	if exponent := end + 1; exponent < len(l.rest) && (l.rest[end] == 'e' || l.rest[end] == 'E') {
		if l.rest[exponent] == '+' || l.rest[exponent] == '-' {
			exponent++
		}
		if isDigit(l.rest, exponent) {
			end = skipDigits(l.rest, exponent)
		}
	}
	at := l.at
	number := l.take(end)
	if suffix := l.takeWhile(isWordCharacter); suffix != "" {
		return "", at.Errorf("%s is not a number; a name that starts with a digit needs double quotes",
			abbreviate(number+suffix))
	}
	return number, nil
}

var symbols = []struct {
	source string
	kind   int
	text   string
}{
	{"<=", tComparison, "<="}, {">=", tComparison, ">="}, {"<>", tComparison, "<>"}, {"!=", tComparison, "<>"},
	{"=", tComparison, "="}, {"||", tConcat, "||"},
	{"->>", tUnsupported, "->> (a JSON operator)"}, {"->", tUnsupported, "-> (a lambda)"}, {"::", tUnsupported, ":: (write CAST(x AS type))"},
	{"`", tUnsupported, "` (put names in double quotes)"}, {"?", tUnsupported, "? (a parameter)"},
}

func (l *lexer) symbol() (kind int, text string) {
	for _, s := range symbols {
		if strings.HasPrefix(l.rest, s.source) {
			l.take(len(s.source))
			return s.kind, s.text
		}
	}
	r, size := utf8.DecodeRuneInString(l.rest)
	text = l.take(size)
	if !strings.ContainsRune("()[],.;+-*/%<>", r) {
		return tStray, text
	}
	return int(r), text
}

func isWordCharacter(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

func isDigit(s string, i int) bool { return i < len(s) && '0' <= s[i] && s[i] <= '9' }

func skipDigits(s string, i int) int {
	for isDigit(s, i) {
		i++
	}
	return i
}
