package registry

import (
	"slices"
	"strings"

	"github.com/rhumb-geo/rhumb/internal/base/suggest"
	"github.com/rhumb-geo/rhumb/types"
)

// unknownFunction returns the error for a name that is not registered, with the way around a function that
// is left out on purpose, or else the name that was probably meant.
func (r *Registry) unknownFunction(name string) error {
	isAmong := func(names string) bool { return slices.Contains(strings.Fields(names), strings.ToLower(name)) }
	hint := ""
	switch {
	case isAmong(prestoLambdaFunctions):
		hint = ", since lambdas are not supported; " + suggest.WithoutLambdas
	case isAmong(prestoJSONFunctions), strings.HasPrefix(strings.ToLower(name), "json_"):
		hint = ", since JSON functions are not supported; " + suggest.WithoutJSON
	case isAmong(prestoWindowFunctions):
		hint = "; it is a window function, which needs OVER (…) in a statement"
	case isAmong(prestoOtherFunctions):
		hint = ", though Presto has it"
	default:
		hint = r.slipHint(name)
	}
	return types.Errorf(types.SyntaxError, "function %s is not registered%s", name, hint)
}

// lookalikes are other engines' functions that are a letter from one of ours, and do something else.
const lookalikes = `
	acosh asinh atanh sinh array_avg last mode
	ST_Force3D ST_Force4D ST_MakePointM ST_MMax ST_MMin ST_PointM ST_PointZ ST_PointZM ST_ZMax ST_ZMin`

// slipHint suggests the function of which name is a slip of the fingers, or another engine's name. It is empty if
// there is none, or a known function that is not registered is nearer.
func (r *Registry) slipHint(name string) string {
	var spellings, meanings []string
	for _, f := range r.functions {
		for _, spelling := range append([]string{f.Name}, f.KnownAs...) {
			spellings, meanings = append(spellings, spelling), append(meanings, f.Name)
		}
	}
	forms := strings.Fields(prestoWindowFunctions + " coalesce try_cast")
	spellings, meanings = append(spellings, forms...), append(meanings, forms...)
	spellings = append(spellings, strings.Fields(prestoLambdaFunctions+prestoJSONFunctions+prestoOtherFunctions+lookalikes)...)
	if meant := suggest.Slip(name, spellings); 0 <= meant && meant < len(meanings) && !strings.EqualFold(meanings[meant], name) {
		return suggest.Hint(meanings[meant])
	}
	return ""
}
