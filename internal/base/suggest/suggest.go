// Package suggest finds the name that was probably meant by one that does not exist.
package suggest

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// longestName is the longest name of a file, in bytes. Comparing two names takes time in the product
// of their lengths, so longer ones get no suggestion.
const longestName = 255

// Nearest returns the index of the first candidate that is the fewest edits from name, in any letter
// case, or -1 if each is more than maxEdits away.
func Nearest(name string, candidates []string, maxEdits int) int {
	if len(name) > longestName {
		return -1
	}
	name = strings.ToLower(name)
	nearest := -1
	for i, candidate := range candidates {
		if edits := levenshtein.ComputeDistance(name, strings.ToLower(candidate)); edits <= maxEdits {
			nearest, maxEdits = i, edits-1
		}
	}
	return nearest
}

// WithoutJSON is the way around any use of JSON in a statement.
const WithoutJSON = "read the values as columns, rows or maps, or take them from the text with regexp_extract"

// Hint ends the message of an error with the name that was probably meant.
func Hint(meant string) string { return "; did you mean " + meant + "?" }
