package registry

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rhumb-geo/rhumb/types"
)

// ErrNoMatch is what a [Specializer] returns for types that it does not take.
var ErrNoMatch = errors.New("the argument types do not fit")

// Registry is an immutable set of functions, safe for concurrent use.
type Registry struct {
	functions []Function
	byName    map[string][]*Function
	types     map[string]*types.Type
}

// New returns a registry of the functions. It panics if one is incomplete or is declared twice,
// since that is a mistake in the program.
func New(functions ...[]Function) *Registry {
	r := &Registry{
		functions: withReplacements(slices.Concat(functions...)),
		byName:    map[string][]*Function{},
		types:     map[string]*types.Type{},
	}
	for i := range r.functions {
		r.add(&r.functions[i])
	}
	return r
}

// With returns a new registry that has r's functions and these.
func (r *Registry) With(functions ...Function) *Registry { return New(r.functions, functions) }

// withReplacements moves each replacement to the place of what it replaces, since order breaks ties.
func withReplacements(functions []Function) []Function {
	kept := functions[:0]
	for _, f := range functions {
		if f.Replaces {
			if i := slices.IndexFunc(kept, func(earlier Function) bool { return f.clashesWith(&earlier) }); i >= 0 {
				kept[i] = f
				continue
			}
		}
		kept = append(kept, f)
	}
	return kept
}

// clashesWith reports whether no call could tell the two apart.
func (f *Function) clashesWith(other *Function) bool {
	return strings.EqualFold(f.Name, other.Name) &&
		slices.Equal(other.Impl.signature.Arguments, f.Impl.signature.Arguments) &&
		(!strings.EqualFold(f.Name, CastName) || other.Impl.signature.Returns == f.Impl.signature.Returns)
}

func (r *Registry) add(f *Function) {
	if f.Name == "" || f.Impl.signature.Returns == "" {
		panic(fmt.Sprintf("function %q needs a Name and an Impl", f.Name))
	}
	name := strings.ToLower(f.Name)
	for _, other := range r.byName[name] {
		if f.clashesWith(other) {
			panic(fmt.Sprintf("function %s is declared twice", f))
		}
	}
	r.byName[name] = append(r.byName[name], f)
	if f.Impl.specialize == nil {
		r.addType(f.Impl.result)
		for _, parameter := range f.Impl.parameters {
			r.addType(parameter)
		}
	}
}

func (r *Registry) addType(t *types.Type) {
	for _, part := range t.Parts() {
		r.addType(part)
	}
	if len(t.Parts()) == 0 {
		r.types[strings.ToLower(t.String())] = t
	}
}

// Functions returns every overload in the order of declaration. Do not modify it.
func (r *Registry) Functions() []Function { return r.functions }

// Overloads returns the functions of a name, in any letter case. Do not modify them.
func (r *Registry) Overloads(name string) []*Function { return r.byName[strings.ToLower(name)] }

// IsAggregate reports whether the name is an aggregate's.
func (r *Registry) IsAggregate(name string) bool {
	overloads := r.Overloads(name)
	return len(overloads) > 0 && overloads[0].Impl.IsAggregate()
}

// Type returns the type of a name, in any letter case, or nil. The registry knows each type, other
// than arrays, maps and rows, that one of its functions takes or returns.
func (r *Registry) Type(name string) *types.Type { return r.types[strings.ToLower(name)] }

// String returns the name and the argument types, such as "ST_Buffer(Geometry, double)".
func (f *Function) String() string {
	return f.Name + "(" + strings.Join(f.Impl.signature.Arguments, ", ") + ")"
}
