package geojson

import (
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/rhumb-geo/rhumb/internal/base/unsafetext"
	"github.com/rhumb-geo/rhumb/internal/rows/provenance"
	"github.com/rhumb-geo/rhumb/types"
)

// What a column was in its features is marked in its provenance, as field metadata, so that it is written as that
// again, also after a stay in Parquet or Arrow.
const (
	// idKey marks the features' ids.
	idKey = "rhumb:feature_id"
	// mixedKey marks text that is JSON wherever it can be read as a number, a boolean, an array or an object.
	mixedKey = "rhumb:json_or_text"
	// sparseKey marks a property that features without a value leave out.
	sparseKey = "rhumb:omit_null"
	// collectionKey, on the geometry, holds its collection's name.
	collectionKey = "rhumb:collection_name"
	// renamedKey begins the key that holds a property's name, where its column needed another. The column's name ends the key,
	// so that a column which is renamed again keeps its newest name.
	renamedKey = "rhumb:property:"
)

// The names that the features' ids get, by preference.
const idName, otherIDName = "id", "feature_id"

// isID leaves out a column that has been renamed, whose name would be lost.
func isID(field types.Field) bool {
	return provenance.Mark(field, idKey) != "" && (field.Name == idName || field.Name == otherIDName)
}

// propertyNames returns the name of each column among a feature's properties.
func propertyNames(fields []types.Field, isProperty func(field int) bool) []string {
	names, taken := make([]string, len(fields)), map[string]bool{}
	for i, field := range fields {
		names[i], taken[field.Name] = field.Name, isProperty(i)
	}
	for i, field := range fields {
		if own, ok := provenance.Of(field).Arrow.Metadata.GetValue(renamedKey + field.Name); ok && !taken[own] {
			names[i], taken[own] = own, true
		}
	}
	return names
}

// forms says which kinds of JSON a column has.
type forms uint8

const (
	hasStrings forms = 1 << iota
	hasScalars       // numbers and booleans
	hasNested
	hasLookalikes // strings whose content is JSON of another kind
)

// add takes in a value that is not null.
func (f *forms) add(value string, p *featureParser) {
	switch value[0] {
	case '"':
		*f |= hasStrings
		if *f&hasLookalikes == 0 && strings.IndexByte(unquotedStarts+`\`, value[1]) >= 0 && isUnquotedJSON(p.plain(value)) {
			*f |= hasLookalikes
		}
	case '[', '{':
		*f |= hasNested
	default:
		*f |= hasScalars
	}
}

const unquotedStarts = "[{-0123456789tf"

// isUnquotedJSON reports whether text is a number, a boolean, an array or an object.
func isUnquotedJSON(text string) bool {
	// Turning most words, dates and addresses down by their last byte spares making an error for each.
	return text != "" && strings.IndexByte(unquotedStarts, text[0]) >= 0 && strings.IndexByte("]}0123456789e", text[len(text)-1]) >= 0 &&
		jsontext.Value(unsafetext.Bytes(text)).IsValid()
}

// mark says how a column of text is written back. Where only quotes tell strings from arrays and objects, they keep them.
// A property's numbers among strings of digits, as postal codes often are, become such strings. But the ids 7 and "7" are two features'.
func (f forms) mark(field types.Field, isID bool) types.Field {
	switch {
	case field.Type != types.Varchar || f&(hasScalars|hasNested) == 0:
		return field
	case f&hasStrings == 0, f&hasLookalikes != 0 && (isID || f&hasNested != 0):
		return provenance.WithMark(provenance.WithMark(field, provenance.ExtensionNameKey, provenance.JSONExtension), provenance.ExtensionMetadataKey, "")
	case f&hasLookalikes == 0:
		return provenance.WithMark(field, mixedKey, "true")
	}
	return field
}

func isJSON(field types.Field) bool {
	return field.Type == types.Varchar && provenance.Mark(field, provenance.ExtensionNameKey) == provenance.JSONExtension
}
