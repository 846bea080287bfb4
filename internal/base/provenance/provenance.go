// Package provenance carries, beside a column, what its file says of it that no SQL type can, so that
// a writer can restore it. The facts travel inside a types.Field, out of the public API's sight: a
// copy of the field has them, and a field that is made anew, as for a computed column, has none.
package provenance

import "github.com/apache/arrow-go/v18/arrow"

// Facts is what is known of a column's origin. What it points to is shared, and never changed.
type Facts struct {
	// Raw is nil, unless the column is being copied between files and holds the raw bits of its
	// values. It is then the field that gives those bits their meaning.
	Raw *arrow.Field
}

// Slot is where a types.Field keeps its facts. It is one pointer, so fields stay small and comparable.
type Slot struct{ facts *Facts }

func (s *Slot) slot() *Slot { return s }

// field is *types.Field, which embeds a Slot and which this package lies below.
type field interface{ slot() *Slot }

// Of returns the facts of a *types.Field, which are zero unless they were set.
func Of(f field) Facts {
	if facts := f.slot().facts; facts != nil {
		return *facts
	}
	return Facts{}
}

// Set replaces the facts of a *types.Field. Earlier copies of the field keep theirs.
func Set(f field, facts Facts) { f.slot().facts = &facts }
