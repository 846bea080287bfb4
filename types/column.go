package types

import (
	"fmt"
	"reflect"
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/rhumb-geo/rhumb/internal/base/derived"
)

// Column is the values of one type for the rows of a batch. Flat, constant and dictionary columns
// are all read in one way:
//
//	values, at := types.Values[float64](column), column.Positions()
//	if !column.IsNull(row) { use(values[at[row]]) }
//
// The position of a NULL row means nothing and may be out of range.
type Column struct {
	typ       *Type
	values    any     // a slice of the physical type's Go type
	positions []int32 // nil when flat
	nulls     []bool  // by row; empty when no row is NULL
	rows      int
	constant  bool
	memo      *derived.Memo // of values, or nil
	bad       []badRow      // in order of row; nearly always nil
}

// NewColumn returns a flat column over values, which it does not copy.
// nulls marks the NULL rows, and may be nil.
func NewColumn[T any](t *Type, values []T, nulls []bool) *Column {
	t.mustHold(reflect.TypeFor[T]())
	stored := t.storage.adopt(unsafe.Pointer(unsafe.SliceData(values)), len(values))
	return &Column{typ: t, values: stored, nulls: nulls, rows: len(values)}
}

// ColumnOf returns a flat column of the values, with the type that [TypeOf] gives.
func ColumnOf[T any](values ...T) *Column { return NewColumn(TypeOf[T](), values, nil) }

// NewBuffer returns a flat column of no rows, to be filled again and again after [Column.Reset].
func NewBuffer(t *Type) *Column { return &Column{typ: t, values: t.storage.resize(nil, 0)} }

// NullColumn returns a constant column of NULLs.
func NullColumn(t *Type, rows int) *Column {
	c := NewBuffer(t)
	c.Reset(1)
	c.SetNull(0)
	return c.Repeat(0, rows)
}

// Values returns the column's distinct slots, to be indexed through [Column.Positions]. T is the
// Go type of the column's type or of its physical type; Values panics for any other.
func Values[T any](c *Column) []T {
	if values, ok := c.values.([]T); ok {
		return values
	}
	c.typ.mustHold(reflect.TypeFor[T]())
	data, n := c.typ.storage.open(c.values)
	return unsafe.Slice((*T)(data), n)
}

func (t *Type) mustHold(goType reflect.Type) {
	if !t.storage.holds(goType) {
		panic(fmt.Sprintf("a column of %s does not hold Go values of type %s", t, goType))
	}
}

// At returns the value of a row that is not NULL. Loops over many rows use [Values].
func At[T any](c *Column, row int32) T { return Values[T](c)[c.Positions()[row]] }

// Type returns the column's type.
func (c *Column) Type() *Type { return c.typ }

// Len returns the number of rows.
func (c *Column) Len() int { return c.rows }

// IsConstant reports whether the column repeats one value, at position 0, or NULL.
func (c *Column) IsConstant() bool { return c.constant }

// IsFlat reports whether each row's position is its number.
func (c *Column) IsFlat() bool { return c.positions == nil }

// Positions returns, for each row, the place of its value in [Values]. Do not modify it.
func (c *Column) Positions() []int32 {
	if c.positions == nil {
		return AllRows(c.rows)
	}
	return c.positions
}

// Nulls returns a flag for each row that is true for NULL, or nil, and then no row is NULL.
func (c *Column) Nulls() []bool {
	if len(c.nulls) == 0 {
		return nil
	}
	return c.nulls
}

// IsNull reports whether a row is NULL.
func (c *Column) IsNull(row int32) bool { return len(c.nulls) > 0 && c.nulls[row] }

// Value returns a row's value as the Go type of the column's type, and nil for NULL.
// It allocates, so it is for presenting results, not for computing them.
func (c *Column) Value(row int32) any {
	if c.IsNull(row) {
		return nil
	}
	return c.typ.box(c, c.Positions()[row])
}

// As returns the same values under another type with the same physical type.
func (c *Column) As(t *Type) *Column {
	if !t.physical.Equal(c.typ.physical) {
		panic(fmt.Sprintf("a column of %s cannot be read as %s", c.typ, t))
	}
	retyped := *c
	retyped.typ = t
	return &retyped
}

// Repeat returns a constant column that has one row's value in each of its rows.
func (c *Column) Repeat(row int32, rows int) *Column {
	repeated := &Column{typ: c.typ, positions: zeros.first(rows), rows: rows, constant: true}
	if c.IsNull(row) {
		repeated.values, repeated.nulls = c.typ.storage.resize(nil, 1), trues.first(rows)
		if c.bad != nil {
			repeated.bad = c.appendBadRows(nil, 0, slices.Repeat([]int32{row}, rows))
		}
	} else {
		position := int(c.Positions()[row])
		repeated.values = c.typ.storage.slice(c.values, position, position+1)
	}
	return repeated
}

// Slice returns the rows from start up to end, sharing the column's memory.
func (c *Column) Slice(start, end int) *Column {
	sliced := *c
	sliced.rows = end - start
	if len(c.nulls) > 0 {
		sliced.nulls = c.nulls[start:end:end]
	}
	if c.bad != nil {
		sliced.bad = c.appendBadRows(nil, 0, AllRows(end)[start:])
	}
	if c.IsFlat() {
		sliced.values, sliced.memo = c.typ.storage.slice(c.values, start, end), nil
	} else {
		sliced.positions = c.positions[start:end:end]
	}
	return &sliced
}

// Take returns a dictionary column of the given rows, in which a negative row gives NULL. It copies
// no value, and is valid while c, rows and the arena's contents are.
func (c *Column) Take(rows []int32, arena *Arena) *Column {
	taken := &Column{typ: c.typ, values: c.values, positions: rows, rows: len(rows), memo: c.memo}
	var signs int32
	for _, row := range rows {
		signs |= row
	}
	if c.constant && signs >= 0 && len(rows) > 0 {
		return c.Repeat(0, len(rows))
	}
	if signs < 0 || len(c.nulls) > 0 {
		taken.nulls = arena.Bools(len(rows))
		for i, row := range rows {
			taken.nulls[i] = row < 0 || c.IsNull(row)
		}
	}
	if c.bad != nil {
		taken.bad = c.appendBadRows(nil, 0, rows)
	}
	if !c.IsFlat() && c.rows > 0 {
		taken.positions = arena.Ints(len(rows))
		for i, row := range rows {
			taken.positions[i] = c.positions[max(row, 0)]
		}
	}
	return taken
}

// Reset gives a column from [NewBuffer] that many rows, none NULL, with arbitrary values.
func (c *Column) Reset(rows int) {
	c.values, c.nulls, c.bad, c.rows = c.typ.storage.resize(c.values, rows), c.nulls[:0], nil, rows
}

// SetNull makes a row of a buffer NULL.
func (c *Column) SetNull(row int32) {
	if len(c.nulls) < c.rows {
		c.extendNulls()
	}
	c.nulls[row] = true
}

func (c *Column) extendNulls() {
	known := len(c.nulls)
	c.nulls = slices.Grow(c.nulls, c.rows-known)[:c.rows]
	clear(c.nulls[known:])
}

// Assign gives each of rows, in a buffer where it is not yet NULL, the value that it has in source.
// The buffer then shares source's memory.
func (c *Column) Assign(source *Column, rows []int32) { c.typ.storage.assign(c, source, rows) }

// AllRows returns 0, 1, … n-1: the selection of every row. It is shared, so do not modify it.
func AllRows(n int) []int32 { return counting.first(n) }

var (
	counting = sequence[int32]{at: func(i int) int32 { return int32(i) }}
	zeros    = sequence[int32]{at: func(int) int32 { return 0 }}
	trues    = sequence[bool]{at: func(int) bool { return true }}
)

// sequence is a read-only slice that all goroutines share and that grows on demand.
type sequence[T any] struct {
	known atomic.Pointer[[]T]
	at    func(i int) T
}

func (s *sequence[T]) first(n int) []T {
	if known := s.known.Load(); known != nil && len(*known) >= n {
		return (*known)[:n:n]
	}
	values := make([]T, n+n/2+1)
	for i := range values {
		values[i] = s.at(i)
	}
	s.known.Store(&values)
	return values[:n:n]
}
