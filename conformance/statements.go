package conformance

import (
	"bytes"
	"fmt"
	"strings"
)

// readStatements cuts a .sql file at its semicolons. A case is named by the line that it starts on.
func readStatements(text []byte, family string) ([]Case, error) {
	code, unclosed := blankOut(string(text))
	if unclosed >= 0 {
		return nil, fmt.Errorf("line %d: a quotation or comment is not closed", 1+bytes.Count(text[:unclosed], []byte("\n")))
	}
	var cases []Case
	line, counted, offset := 1, 0, 0
	for part := range strings.SplitSeq(code, ";") {
		if statement := strings.TrimSpace(part); statement != "" {
			start := offset + strings.Index(part, statement)
			line, counted = line+bytes.Count(text[counted:start], []byte("\n")), start
			cases = append(cases, Case{
				ID: fmt.Sprintf("%s:%d", family, line), Family: family, SQL: string(text[start : start+len(statement)]),
			})
		}
		offset += len(part) + 1
	}
	return cases, nil
}

// blankOut returns sql with each byte of a comment as a space and each byte of a quotation as a
// quote. unclosed is the offset of one that does not end, or -1.
func blankOut(sql string) (code string, unclosed int) {
	enclosures := [...]struct{ open, close, blank string }{
		{"'", "'", "'"}, {`"`, `"`, "'"}, {"--", "\n", " "}, {"/*", "*/", " "},
	}
	blanked, sql := []byte(sql), sql+"\n"
	for at := 0; at < len(blanked); at++ {
		for _, e := range enclosures {
			if !strings.HasPrefix(sql[at:], e.open) {
				continue
			}
			inside := strings.Index(sql[at+len(e.open):], e.close)
			if inside < 0 {
				return string(blanked), at
			}
			at += copy(blanked[at:], strings.Repeat(e.blank, len(e.open)+inside+len(e.close))) - 1
			break
		}
	}
	return string(blanked), -1
}

// hasClause reports whether the outermost query has a clause such as "order by".
func hasClause(sql, clause string) bool {
	code, _ := blankOut(strings.ToLower(sql))
	depth := 0
	outermost := strings.Map(func(c rune) rune {
		switch {
		case c == '(':
			depth++
		case c == ')':
			depth--
		case depth == 0 && c != '\'':
			return c
		}
		return ' '
	}, code)
	return strings.Contains(" "+strings.Join(strings.Fields(outermost), " ")+" ", " "+clause+" ")
}

// trimStatement drops the semicolon and the comments that follow a statement.
func trimStatement(sql string) string {
	code, _ := blankOut(sql)
	return sql[:len(strings.TrimRight(code, "; \t\r\n"))]
}
