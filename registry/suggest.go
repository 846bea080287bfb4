package registry

import (
	"github.com/rhumb-geo/rhumb/internal/base/suggest"
	"github.com/rhumb-geo/rhumb/types"
)

// unknownFunction returns the error for a name that is not registered, with the name that was probably meant.
func (r *Registry) unknownFunction(name string) error {
	var spellings, names []string
	for _, f := range r.functions {
		for _, spelling := range append([]string{f.Name}, f.KnownAs...) {
			spellings, names = append(spellings, spelling), append(names, f.Name)
		}
	}
	hint := ""
	// Past a third of the letters, a suggestion is noise.
	if meant := suggest.Nearest(name, spellings, (len(name)+1)/3); meant >= 0 {
		hint = suggest.Hint(names[meant])
	}
	return types.Errorf(types.SyntaxError, "function %s is not registered%s", name, hint)
}
