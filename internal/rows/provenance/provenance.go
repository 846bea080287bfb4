// Package provenance carries, beside a column, what its file says of it that no SQL type can, so that
// a writer can restore it. The facts travel inside a types.Field, out of the public API's sight: a
// copy of the field has them, and a field that is made anew, as for a computed column, has none.
package provenance

import (
	"github.com/apache/arrow-go/v18/arrow"

	"github.com/rhumb-geo/rhumb/internal/base/private"
	"github.com/rhumb-geo/rhumb/types"
)

// Facts is what is known of a column's origin. What it points to is shared, and never changed.
type Facts struct {
	// Raw is nil, unless the column is being copied between files and holds the raw bits of its
	// values. It is then the field that gives those bits their meaning.
	Raw *arrow.Field
}

// A field holds a *Facts, so that it stays small and comparable.
var (
	get  = private.Borrow[func(types.Field) any]("types.provenance")
	with = private.Borrow[func(types.Field, any) types.Field]("types.withProvenance")
)

// Of returns a field's facts, which are zero unless [With] made it.
func Of(field types.Field) Facts {
	if facts, ok := get(field).(*Facts); ok {
		return *facts
	}
	return Facts{}
}

// With returns the field with these facts in place of its own.
func With(field types.Field, facts Facts) types.Field { return with(field, &facts) }
