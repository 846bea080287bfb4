// Package provenance carries, beside a column, what its file says of it that no SQL type can, so that
// a writer can restore it. The facts travel inside a types.Field, out of the public API's sight: a
// copy of the field has them, and a field that is made anew, as for a computed column, has none.
//
// This is how what a statement only passes along comes out as it went in. Each Arrow type is read as a SQL type
// that holds all its values, and the facts say which Arrow type to make of them again.
package provenance

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/rhumb-geo/rhumb/internal/base/calendar"
	"github.com/rhumb-geo/rhumb/internal/base/private"
	"github.com/rhumb-geo/rhumb/types"
)

// Facts is what is known of the origin of a column, or of a part of its values. What it points to is shared,
// and never changed.
type Facts struct {
	// Arrow is the field that the values came in, with any extension named in its metadata. Its Type is nil if
	// they had none, or several. Of a nested type only the outer layout counts, and Parts has the rest.
	Arrow arrow.Field
	// SQL is the type that Arrow was read as. The facts do not hold for a column that has become another.
	SQL *types.Type
	// Parts is empty, or has the facts of each of the SQL type's parts.
	Parts []Facts
	// Required says that no value is NULL. For a whole column only [KeepRequired] sets it, since an outer
	// join can undo what the source declares.
	Required bool
	// Dictionaries has one for each source of values that are dictionary-encoded.
	Dictionaries []Dictionary
	// Parquet is a logical type that Arrow cannot tell from the way that it is stored, such as INTERVAL, or nil.
	Parquet schema.LogicalType
	// IsInt96 says that the values are Parquet's INT96 timestamps, which may be beyond the range of Arrow's type.
	IsInt96 bool
	// InOrder says that the column has all the rows of its table, as they were.
	InOrder bool
	// Times has the parts of the dates or times that a text file's values spell. It is 0 unless they all spell one.
	Times calendar.Form
	// Geo is what GeoParquet's metadata says of a geometry column that no writer could find out, such as its epoch,
	// orientation and edges. It is nil without such metadata.
	Geo Members
	// IsSecondary says that the table has another geometry column as its primary one.
	IsSecondary bool
	// Table is nil but for a whole column of a table that can have metadata.
	Table *Table
}

// Dictionary passes the bytes of a source's entries to add, in order. pandas takes them for a column's categories,
// whether or not a row has them. Unless all is set, it reads only the first batch's or row group's.
type Dictionary func(add func(entry []byte), all bool) error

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

// KeepRequired is for a column that has all its values from its source. If that allows no NULL, nor does the result.
func KeepRequired(field types.Field) types.Field {
	facts := Of(field)
	facts.Required = facts.SQL != nil && !facts.Arrow.Nullable
	return With(field, facts)
}

// Optional returns the facts of values among which there may be NULLs that the source did not have.
func (f Facts) Optional() Facts {
	f.Arrow.Nullable, f.Required = true, false
	return f
}

// Part returns the facts of an array's elements, a map's keys or values, or a row's field, counted from 0.
func (f Facts) Part(i int) Facts {
	if i < len(f.Parts) {
		return f.Parts[i]
	}
	return Facts{}
}

// StorageOf returns the type of the values under extensions, dictionaries and runs.
func StorageOf(t arrow.DataType) arrow.DataType {
	for {
		switch wrapper := t.(type) {
		case arrow.ExtensionType:
			t = wrapper.StorageType()
		case *arrow.DictionaryType:
			t = wrapper.ValueType
		case *arrow.RunEndEncodedType:
			t = wrapper.Encoded()
		default:
			return t
		}
	}
}
