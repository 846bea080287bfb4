package registry

import (
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/rhumb-geo/rhumb/types"
)

// UnknownFunction returns the SYNTAX_ERROR for a name that is not registered, with the name that
// was probably meant.
func (r *Registry) UnknownFunction(name string) error {
	if nearest := r.nearestName(strings.ToLower(name)); nearest != "" {
		return types.Errorf(types.SyntaxError, "function %s is not registered; did you mean %s?", name, nearest)
	}
	return types.Errorf(types.SyntaxError, "function %s is not registered", name)
}

func (r *Registry) nearestName(name string) string {
	// Past a third of the letters, a suggestion is noise.
	nearest, least := "", (len(name)+1)/3+1
	for _, f := range r.functions {
		for _, spelling := range append([]string{f.Name}, f.KnownAs...) {
			if distance := levenshtein.ComputeDistance(name, strings.ToLower(spelling)); distance < least {
				nearest, least = f.Name, distance
			}
		}
	}
	return nearest
}
