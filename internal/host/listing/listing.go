// Package listing describes a registry's functions: as JSON, as a native worker's sidecar does,
// as the reference page and for a terminal.
package listing

import (
	"cmp"
	"encoding/json"
	"io"
	"slices"
	"strings"

	"github.com/rhumb-geo/rhumb/registry"
)

// Entry describes one signature. Its first four keys are those of conformance/signatures.jsonl.
type Entry struct {
	// Name is in lower case, as Presto lists it, and Spelling as people write it.
	Name      string   `json:"name"`
	Arguments []string `json:"arguments"`
	Returns   string   `json:"returns"`
	// Kind is "scalar", "aggregate" or "cast".
	Kind         string          `json:"kind"`
	Intermediate string          `json:"intermediate,omitempty"`
	Spelling     string          `json:"spelling"`
	Parameters   []string        `json:"parameters"`
	Description  string          `json:"description"`
	Family       string          `json:"family"`
	Origin       registry.Origin `json:"origin"`
	Example      string          `json:"example"`
	// Result is the example's declared result, until [Evaluate] replaces it.
	Result string `json:"result"`
	// Cases is nil unless the caller has run the recorded cases.
	Cases *Cases `json:"cases,omitempty"`

	Function *registry.Function `json:"-"`
}

// Cases counts the recorded cases that call a signature.
type Cases struct {
	Passed int `json:"passed"`
	Total  int `json:"total"`
}

// Geospatial is the usual filter of [Entries]: all but the operators and general functions.
func Geospatial(f *registry.Function) bool { return f.Origin != registry.Standard }

// Entries describes the wanted functions, sorted by name and then by types.
func Entries(functions *registry.Registry, wanted func(*registry.Function) bool) []Entry {
	entries, all := []Entry{}, functions.Functions()
	for i := range all {
		if wanted(&all[i]) {
			entries = append(entries, describe(&all[i]))
		}
	}
	slices.SortFunc(entries, func(a, b Entry) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), slices.Compare(a.Arguments, b.Arguments),
			strings.Compare(a.Returns, b.Returns))
	})
	return entries
}

const (
	scalarKind    = "scalar"
	aggregateKind = "aggregate"
	castKind      = "cast"
)

func describe(f *registry.Function) Entry {
	signature := f.Impl.Signature()
	entry := Entry{
		Name: strings.ToLower(f.Name), Arguments: append([]string{}, signature.Arguments...), Returns: signature.Returns,
		Kind: scalarKind, Intermediate: signature.Intermediate, Spelling: f.Name, Parameters: []string{},
		Description: f.Description, Family: f.Family, Origin: f.Origin, Example: f.Example, Result: f.Result, Function: f,
	}
	for name := range strings.FieldsFuncSeq(f.Parameters, func(c rune) bool { return c == ',' }) {
		entry.Parameters = append(entry.Parameters, strings.TrimSpace(name))
	}
	if f.Impl.IsAggregate() {
		entry.Kind = aggregateKind
	} else if f.Name == registry.CastName {
		entry.Kind = castKind
	}
	return entry
}

// call returns the signature as in "ST_Buffer(geometry Geometry, distance double)", with or without the names.
func (e Entry) call(named bool) string {
	arguments := slices.Clone(e.Arguments)
	for i := 0; named && i < min(len(arguments), len(e.Parameters)); i++ {
		arguments[i] = e.Parameters[i] + " " + arguments[i]
	}
	if e.Kind == castKind {
		return "CAST(" + strings.Join(arguments, ", ") + " AS " + e.Returns + ")"
	}
	return e.Spelling + "(" + strings.Join(arguments, ", ") + ")"
}

// WriteJSON writes the entries as an array.
func WriteJSON(w io.Writer, entries []Entry) error { return writeIndented(w, entries) }

func writeIndented(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
