package columnfile

import (
	"encoding/json"
	"slices"

	"github.com/rhumb-geo/rhumb/internal/rows/provenance"
	"github.com/rhumb-geo/rhumb/types"
)

// pandas stores an index of evenly spaced integers as no column: its metadata labels the rows by their places.

const pandasKey = "pandas"

// rangeIndex is such an index. Any other is the name of a column, and decodes as the zero value.
type rangeIndex struct {
	Name        *json.RawMessage
	Start, Step int64
}

func rangeIndexOf(pandas string) rangeIndex {
	described := decodeOrZero[struct {
		Indexes []json.RawMessage `json:"index_columns"`
	}]([]byte(pandas))
	if len(described.Indexes) != 1 {
		return rangeIndex{}
	}
	return decodeOrZero[rangeIndex](described.Indexes[0])
}

// withoutLabelsByPlace returns pandas's metadata for rows whose order may have changed, which it then numbers from 0.
func withoutLabelsByPlace(pandas string) string {
	if index := rangeIndexOf(pandas); index.Step == 0 || index == (rangeIndex{Step: 1}) {
		return pandas
	}
	described := decodeOrZero[provenance.Members]([]byte(pandas))
	text, _ := json.Marshal(withMembers(described, provenance.Members{"index_columns": json.RawMessage("[]")})) // all was parsed
	return string(text)
}

// keepsOrder reports whether sorting would lose an index that has a name, as a column of ids has after set_index.
func keepsOrder(fields []types.Field) bool {
	kept, _ := keptMetadata(fields)
	pandas, _ := kept.GetValue(pandasKey)
	return rangeIndexOf(pandas).Name != nil
}

// outOfOrder returns the fields of the same rows in another order.
func outOfOrder(fields []types.Field) []types.Field {
	fields = slices.Clone(fields)
	for i, field := range fields {
		facts := provenance.Of(field)
		facts.InOrder = false
		fields[i] = provenance.With(field, facts)
	}
	return fields
}
