package main

import (
	"fmt"
	"slices"
	"strings"
)

// statement is a form with a SQL literal for each placeholder.
type statement struct {
	form
	literals []string
}

// drawStatements returns different statements for each of forms.
func drawStatements(seed uint64, count int) ([][]statement, error) {
	d, err := newDrawer(seed)
	if err != nil {
		return nil, err
	}
	drawn, seen := make([][]statement, len(forms)), map[string]bool{}
	for len(seen) < count {
		for i, f := range forms {
			for range f.weight {
				s := d.statement(f)
				if sql := s.sql(); !seen[sql] {
					drawn[i], seen[sql] = append(drawn[i], s), true
				}
			}
		}
	}
	return drawn, nil
}

func (d *drawer) statement(f form) statement {
	d.moveFrame()
	keys := placeholder.FindAllString(f.text, -1)
	if f.isAggregate() {
		keys = slices.Repeat([]string{"{wkt}"}, groupSize)
	}
	s := statement{form: f}
	for _, key := range keys {
		s.literals = append(s.literals, literals[key](d))
	}
	return s
}

func (f form) fill(values []string) string {
	return placeholder.ReplaceAllStringFunc(f.text, func(string) (value string) {
		value, values = values[0], values[1:]
		return value
	})
}

func (s statement) sql() string {
	if s.isAggregate() {
		return fmt.Sprintf("SELECT %s FROM (VALUES %s) AS t(w)", s.text, strings.Join(s.literals, ", "))
	}
	return "SELECT " + s.fill(s.literals)
}

// packed returns one query with a row for each of the statements, which have one form. A row holds
// the statement's value in an array, or NULL if it has a bad argument. The literals travel as one
// text, which Presto plans many times faster than a VALUES list.
func packed(statements []statement) string {
	first, rows := statements[0], make([]string, len(statements))
	for i, s := range statements {
		rows[i] = strings.ReplaceAll(strings.Join(s.literals, "~"), "'", "")
	}
	table := fmt.Sprintf("UNNEST(split('%s', '|')) WITH ORDINALITY AS t(r, n)", strings.Join(rows, "|"))
	if first.isAggregate() {
		return fmt.Sprintf("SELECT ARRAY[%s] FROM %s, UNNEST(split(r, '~')) AS u(w) GROUP BY n ORDER BY n", first.text, table)
	}
	fields := make([]string, len(first.literals))
	for i, literal := range first.literals {
		fields[i] = fmt.Sprintf("CAST(split(r, '~')[%d] AS %s)", i+1, first.typeOf(literal))
	}
	return fmt.Sprintf("SELECT try(ARRAY[%s]) FROM %s ORDER BY n", first.fill(fields), table)
}

func (f form) typeOf(literal string) string {
	switch {
	case strings.HasPrefix(literal, "'"):
		return "varchar"
	case strings.Contains(literal, "e"):
		return "double"
	case strings.Contains(f.text, "{packed}"):
		return "bigint"
	}
	return "integer"
}

// has reports whether any literal holds the text.
func (s statement) has(text string) bool {
	return slices.ContainsFunc(s.literals, func(literal string) bool { return strings.Contains(literal, text) })
}
