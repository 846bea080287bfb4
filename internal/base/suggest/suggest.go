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

// Slip returns the index of the first candidate of which name is most likely a slip, or -1. It is for names that
// come in families, such as those of functions, where a near name is more often another member than a mistake.
//
// Letter case and underscores do not count, nor does a prefix "st" that both have. Two neighbours swapped are a
// slip, and so is a letter typed twice. Else a name needs four letters for one to be wrong, and twelve for two.
func Slip(name string, candidates []string) int {
	if len(name) > longestName {
		return -1
	}
	plain := func(name string) string { return strings.ReplaceAll(strings.ToLower(name), "_", "") }
	name = plain(name)
	nearest, fewest := -1, 3
	for i, candidate := range candidates {
		written, meant := name, plain(candidate)
		if strings.HasPrefix(strings.ToLower(candidate), "st_") && strings.HasPrefix(name, "st") {
			written, meant = written[2:], meant[2:]
		}
		edits, allowed := levenshtein.ComputeDistance(written, meant), (len(written)+4)/8
		if edits == 2 && isSwap(written, meant) || edits == 1 && isStutter(written, meant) {
			edits, allowed = 1, 1
		}
		if edits <= allowed && edits < fewest {
			nearest, fewest = i, edits
		}
	}
	return nearest
}

func isSwap(a, b string) bool {
	for i := 0; len(a) == len(b) && i+1 < len(a); i++ {
		if a[i] != b[i] {
			return a[i] == b[i+1] && a[i+1] == b[i] && a[i+2:] == b[i+2:]
		}
	}
	return false
}

func isStutter(written, meant string) bool {
	for i := 1; i < len(written); i++ {
		if written[i] == written[i-1] && written[:i]+written[i+1:] == meant {
			return true
		}
	}
	return false
}

// The ways around what statements cannot have.
const (
	WithoutJSON    = "read the values as columns, rows or maps, or take them from the text with regexp_extract"
	WithoutLambdas = "UNNEST the array or map, and gather the results with array_agg"
)

// Hint ends the message of an error with the name that was probably meant.
func Hint(meant string) string { return "; did you mean " + meant + "?" }
