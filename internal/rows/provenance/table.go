package provenance

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
)

// Members is part of a JSON object.
type Members map[string]json.RawMessage

// Text returns a member that is a string, and "" for any other.
func (m Members) Text(name string) (text string) {
	_ = json.Unmarshal(m[name], &text)
	return text
}

// Algorithm returns the name that a geometry column's members give to edges on the ellipsoid, or "".
func (m Members) Algorithm() string {
	for _, member := range []string{"edges", "algorithm"} {
		if name := m.Text(member); slices.Contains([]string{"vincenty", "thomas", "andoyer", "karney"}, name) {
			return name
		}
	}
	return ""
}

func sharedMembers(a, b Members) Members {
	shared := maps.Clone(a)
	maps.DeleteFunc(shared, func(name string, value json.RawMessage) bool { return !bytes.Equal(value, b[name]) })
	return shared
}

// Table is what a file or an Arrow schema says of all its columns.
type Table struct {
	// Metadata is other programs' keys, and Geo their members of GeoParquet's.
	Metadata arrow.Metadata
	Geo      Members
	// Columns names those that are not derived from others. It is nil for tables that differ in them.
	Columns []string
}

// SharedTable returns what two tables agree on. nil stands for a table that says nothing.
func SharedTable(a, b *Table) *Table {
	switch {
	case a == b:
		return a
	case a == nil || b == nil:
		return nil
	}
	shared := &Table{Metadata: sharedMetadata(a.Metadata, b.Metadata, true), Geo: sharedMembers(a.Geo, b.Geo)}
	if slices.Equal(a.Columns, b.Columns) {
		shared.Columns = a.Columns
	}
	return shared
}
