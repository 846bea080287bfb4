package listing

import (
	"io"

	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

type engineCatalogue struct {
	// Types gives, by a logical type's name, the type that stores it.
	Types     map[string]string `json:"types"`
	Functions []engineFunction  `json:"functions"`
}

type engineFunction struct {
	Entry
	CalledOnNull bool   `json:"called_on_null"`
	Join         string `json:"join"`
}

// WriteForEngine writes the document that rhumb.h describes as RHUMB_CATALOGUE_ENGINE.
func WriteForEngine(w io.Writer, entries []Entry) error {
	catalogue := engineCatalogue{Types: map[string]string{}, Functions: []engineFunction{}}
	for _, e := range entries {
		impl := e.Function.Impl
		if impl.Returns() == nil {
			continue // generic
		}
		catalogue.Functions = append(catalogue.Functions, engineFunction{e, impl.IsCalledOnNull(), joinRole(e.Function.Spatial)})
		catalogue.addTypes(impl.Returns(), impl.Intermediate())
		catalogue.addTypes(impl.Parameters()...)
	}
	return writeIndented(w, catalogue)
}

// addTypes notes the logical types among these and their parts. It passes over nil.
func (c engineCatalogue) addTypes(all ...*types.Type) {
	for _, t := range all {
		if t == nil {
			continue
		}
		c.addTypes(t.Element())
		for _, field := range t.Fields() {
			c.addTypes(field.Type)
		}
		stored := t.Physical()
		if stored == types.GeometryType {
			stored = types.Varbinary
		}
		if !stored.Equal(t) {
			c.Types[t.String()] = stored.String()
		}
	}
}

func joinRole(promise registry.Spatial) string {
	switch promise {
	case registry.NotSpatial:
		return ""
	case registry.Distance, registry.GreatCircleKilometres:
		return "distance"
	case registry.Nearest:
		return "nearest"
	default:
		return "predicate"
	}
}
