package table

import (
	"slices"
	"strconv"
	"strings"

	"github.com/rhumb-geo/rhumb/types"
)

// Names hands out column names that differ in more than letter case, since SQL ignores it.
// It has the last number given to each name, in lower case, and 0 for one that is wanted but not yet claimed.
type Names map[string]int

// NewNames returns the names for columns that want these, so that no renamed column takes another's.
func NewNames(wanted []string) Names {
	n := Names{}
	for _, name := range wanted {
		n[strings.ToLower(name)] = 0
	}
	return n
}

// Claim returns the name, or if that is taken the first that is free of NAME_2, NAME_3 and so on.
func (n Names) Claim(name string) string {
	key, unique := strings.ToLower(name), name
	for isTaken := n.Has(key); isTaken; _, isTaken = n[strings.ToLower(unique)] {
		n[key]++
		unique = name + "_" + strconv.Itoa(n[key])
	}
	n[strings.ToLower(unique)] = 1
	return unique
}

// Has reports whether a name, given in lower case, is taken.
func (n Names) Has(name string) bool { return n[name] > 0 }

// WithUniqueNames returns the fields with the names that they claim in turn. warn, unless nil, hears of each change.
func WithUniqueNames(fields []types.Field, warn Warn) []types.Field {
	wanted := make([]string, len(fields))
	for i, field := range fields {
		wanted[i] = field.Name
	}
	names, fields := NewNames(wanted), slices.Clone(fields)
	for i, name := range wanted {
		if fields[i].Name = names.Claim(name); fields[i].Name != name && warn != nil {
			warn("the name " + name + " is taken, so that column is called " + fields[i].Name)
		}
	}
	return fields
}
