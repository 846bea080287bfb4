package plan

import (
	"slices"
	"strings"

	"github.com/rhumb-geo/rhumb/internal/base/suggest"
	"github.com/rhumb-geo/rhumb/internal/host/sql"
	"github.com/rhumb-geo/rhumb/types"
)

// scope is the columns that a FROM clause offers, by name. Letter case is ignored, also in quotes.
type scope struct {
	columns []scopeColumn
	byName  map[string][]scopeColumn // built on first use
}

type scopeColumn struct {
	table, name string
	id          int
	// merged marks a column that USING has replaced. Only its table's name still leads to it.
	merged bool
}

func newScope(ids []int, fields []types.Field) *scope {
	s := &scope{}
	for i, id := range ids {
		s.columns = append(s.columns, scopeColumn{name: fields[i].Name, id: id})
	}
	return s
}

// isIn reports whether a qualifier, which may be empty or leave out a schema, fits the column.
func (c scopeColumn) isIn(qualifier string) bool {
	if qualifier == "" {
		return !c.merged
	}
	return strings.HasSuffix("."+strings.ToLower(c.table), "."+strings.ToLower(qualifier))
}

// find returns the columns that a name may mean.
func (s *scope) find(qualifier, name string) []scopeColumn {
	if s.byName == nil {
		s.byName = map[string][]scopeColumn{}
		for _, c := range s.columns {
			s.byName[strings.ToLower(c.name)] = append(s.byName[strings.ToLower(c.name)], c)
		}
	}
	var found, exact []scopeColumn
	for _, c := range s.byName[strings.ToLower(name)] {
		if c.isIn(qualifier) {
			found = append(found, c)
		}
	}
	// A file may have both NAME and name, and there must be a way to read each.
	for _, c := range found {
		if c.table != found[0].table {
			return found
		}
		if c.name == name {
			exact = append(exact, c)
		}
	}
	if len(exact) > 0 {
		return exact
	}
	return found
}

// resolve finds the column that a dotted name starts with. The parts that remain are its fields.
func (s *scope) resolve(parts []string) (found []scopeColumn, fields []string) {
	const longestQualifier = 3 // catalog.schema.table
	for i := min(len(parts)-1, longestQualifier); i >= 0; i-- {
		if found = s.find(strings.Join(parts[:i], "."), parts[i]); len(found) > 0 {
			return found, parts[i+1:]
		}
	}
	return nil, nil
}

// unknown returns the error for a name that resolve did not find.
func (s *scope) unknown(at sql.Position, parts []string) error {
	var candidates []string
	// The columns of the table that was named come first, so that one of theirs is suggested before another's.
	named, others := split(s.columns, func(c scopeColumn) bool { return c.isIn(strings.Join(parts[:len(parts)-1], ".")) })
	for _, c := range append(named, others...) {
		if len(parts) > 1 && c.table != "" {
			candidates = append(candidates, c.table+"."+c.name)
		} else if c.name != "" {
			candidates = append(candidates, c.name)
		}
	}
	name := strings.Join(parts, ".")
	return at.Errorf("column %s cannot be resolved%s", name, hint(name, candidates))
}

// meantBy returns the index of the candidate that a name, which may be dotted, probably stands for, or -1. Its last
// part is that candidate's, a slip of it, or the start of it alone, as geom is of geometry.
func meantBy(name string, candidates []string) int {
	lastPart := func(name string) string { return strings.ToLower(name[strings.LastIndex(name, ".")+1:]) }
	name, lasts := lastPart(name), make([]string, len(candidates))
	for i, candidate := range candidates {
		lasts[i] = lastPart(candidate)
	}
	if meant := suggest.Slip(name, lasts); meant >= 0 {
		return meant
	}
	const fewestLetters = 3
	starts := func(last string) bool { return len(name) >= fewestLetters && strings.HasPrefix(last, name) }
	if first := slices.IndexFunc(lasts, starts); first >= 0 && !slices.ContainsFunc(lasts[first+1:], starts) {
		return first
	}
	return -1
}

// hint ends an error about a name with the candidate that was probably meant, or else with the first few.
func hint(name string, candidates []string) string {
	const mostListed = 12
	switch meant := meantBy(name, candidates); {
	case meant >= 0:
		return suggest.Hint(candidates[meant])
	case len(candidates) == 0:
		return ""
	case len(candidates) > mostListed:
		candidates = append(slices.Clone(candidates[:mostListed]), "…")
	}
	return "; the choices are " + strings.Join(candidates, ", ")
}

// dottedName returns the parts of a.b.c, and nil for any other expression.
func dottedName(e *sql.Expr) []string {
	switch e.Kind {
	case sql.Name:
		return []string{e.Text}
	case sql.Field:
		if parts := dottedName(e.Args[0]); parts != nil {
			return append(parts, e.Text)
		}
	default:
	}
	return nil
}
