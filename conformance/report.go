package conformance

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// Report holds each case's outcome, in the order of the cases.
type Report []Outcome

// Failed counts the outcomes with a problem.
func (r Report) Failed() int { return r.count().failed }

type counts struct{ passed, failed, known, open int }

func (r Report) count() (n counts) {
	for _, outcome := range r {
		switch {
		case outcome.Problem != nil:
			n.failed++
		case outcome.Known != "":
			n.known++
		case outcome.Case.Match == Open:
			n.open++
		default:
			n.passed++
		}
	}
	return n
}

// Text shows at most so many failures of each family and the known differences, and then a table by family.
// An [Open] case that does not fail has had no answer checked, so it counts as open and not as passed.
func (r Report) Text(failuresShown int) string {
	var families []string
	byFamily, width := map[string]Report{}, len("family")
	for _, outcome := range r {
		family := printable(outcome.Case.Family)
		if byFamily[family] == nil {
			families, width = append(families, family), max(width, len(family))
		}
		byFamily[family] = append(byFamily[family], outcome)
	}
	var details, table strings.Builder
	const format = "%-*s  %6v  %6v  %6v  %6v  %6v\n"
	addRow := func(name string, outcomes Report) {
		n := outcomes.count()
		fmt.Fprintf(&table, format, width, name, len(outcomes), n.passed, n.failed, n.known, n.open)
	}
	fmt.Fprintf(&table, format, width, "family", "cases", "passed", "failed", "known", "open")
	slices.Sort(families)
	for _, family := range families {
		byFamily[family].writeDetails(&details, failuresShown)
		addRow(family, byFamily[family])
	}
	addRow("total", r)
	return details.String() + table.String()
}

func (r Report) writeDetails(text *strings.Builder, failuresShown int) {
	failures := 0
	for _, outcome := range r {
		if outcome.Known != "" {
			fmt.Fprintf(text, "KNOWN %s: %s\n\n", printable(outcome.Case.ID), outcome.Known)
		}
		if outcome.Problem == nil {
			continue
		}
		if failures++; failures <= failuresShown {
			outcome.writeFailure(text)
		}
	}
	if hidden := failures - failuresShown; hidden > 0 && failuresShown > 0 {
		fmt.Fprintf(text, "… and %d more in %s\n\n", hidden, printable(r[0].Case.Family))
	}
}

func (o Outcome) writeFailure(text *strings.Builder) {
	fmt.Fprintf(text, "FAIL %s: %s\n", printable(o.Case.ID), printable(o.Problem.Error()))
	for _, line := range [][2]string{{"sql", o.Case.SQL}, {"want", o.Case.text()}, {"got", o.Got.text()}} {
		if line[1] != "" {
			fmt.Fprintf(text, "  %-5s %s\n", line[0]+":", printable(line[1]))
		}
	}
	text.WriteString("\n")
}

func (a Answer) text() string {
	switch {
	case a.Error != nil:
		return a.Error.Code + ": " + a.Error.Message
	case a.Rows != nil:
		return encodeJSON(a.Rows)
	}
	return ""
}

// printable makes one line of bounded length that cannot steer a terminal.
func printable(text string) string {
	const longest = 2000
	if len(text) > longest {
		text = text[:longest] + "…"
	}
	return strings.Map(func(c rune) rune {
		if unicode.IsControl(c) {
			return ' '
		}
		return c
	}, text)
}
