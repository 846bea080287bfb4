package types

// Array is a value of an array type: a run of rows in a column of elements.
type Array struct {
	elements   *Column
	start, end int32
}

// NewArray returns the array of the rows of elements from start up to end.
func NewArray(elements *Column, start, end int32) Array { return Array{elements, start, end} }

// Len returns the number of elements.
func (a Array) Len() int { return int(a.end - a.start) }

// Elements returns the column that holds the elements, and their rows in it.
func (a Array) Elements() (column *Column, rows []int32) {
	return a.elements, AllRows(int(a.end))[a.start:]
}

// List is an [Array] whose element type is known at compile time, for functions' signatures.
type List[T any] Array

// ListOf returns an array of the values, which it does not copy.
func ListOf[T any](values []T) List[T] {
	return List[T](NewArray(ColumnOf(values...), 0, int32(len(values))))
}

// SQLType returns the array type of T.
func (List[T]) SQLType() *Type { return ArrayType(TypeOf[T]()) }

// Len returns the number of elements.
func (l List[T]) Len() int { return Array(l).Len() }

// At returns element i, counted from 0. ok is false when it is NULL.
func (l List[T]) At(i int) (value T, ok bool) {
	row := l.start + int32(i)
	if l.elements.IsNull(row) {
		return value, false
	}
	return At[T](l.elements, row), true
}

// Row is a value of a row type: one row of a column for each field.
type Row struct {
	fields []*Column
	row    int32
}

// NewRow returns the value made of one row of the fields.
func NewRow(fields []*Column, row int32) Row { return Row{fields, row} }

// Fields returns the columns that hold the fields, and the value's row in them.
func (r Row) Fields() (columns []*Column, row int32) { return r.fields, r.row }

func cloneArrays(b *Builder, arrays []Array) {
	elements := b.children[0]
	for i, a := range arrays {
		if a.elements != nil {
			start := elements.Len()
			elements.Append(a.Elements())
			arrays[i] = Array{elements.Column(), int32(start), int32(elements.Len())}
		}
	}
}

func cloneRows(b *Builder, rows []Row) {
	for i, r := range rows {
		if r.fields == nil {
			continue
		}
		row := 0
		for f, field := range b.children {
			row = field.Len()
			field.Append(r.fields[f], AllRows(int(r.row) + 1)[r.row:])
		}
		rows[i] = Row{b.childColumns, int32(row)}
	}
}
