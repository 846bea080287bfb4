package arrowbridge

import (
	"fmt"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/rhumb-geo/rhumb/internal/base/unsafeslice"
	"github.com/rhumb-geo/rhumb/internal/rows/provenance"
	"github.com/rhumb-geo/rhumb/types"
)

// Encoder turns columns into Arrow arrays, for one goroutine.
type Encoder struct {
	Conventions
	allocator    memory.Allocator
	fields       []arrow.Field
	dictionaries map[*arrow.DictionaryType]*dictionary
	scratch      []byte
	rows         []int32
	arena        types.Arena
}

// GeometryEncoder returns a column of geometry as an array of the field, which it makes with e's methods.
type GeometryEncoder func(e *Encoder, field arrow.Field, column *types.Column) (arrow.ArrayData, error)

// NewEncoder returns an encoder of columns of these fields, whose arrays are in the allocator's memory.
func NewEncoder(fields []types.Field, conventions Conventions, allocator memory.Allocator) *Encoder {
	e := &Encoder{Conventions: conventions, allocator: allocator, dictionaries: map[*arrow.DictionaryType]*dictionary{}}
	for _, field := range fields {
		e.fields = append(e.fields, e.exportField(field, provenance.Of(field)))
	}
	return e
}

// Fields returns the Arrow fields of the arrays.
func (e *Encoder) Fields() []arrow.Field { return e.fields }

// Encode returns a column as an array of field i, which the caller releases.
// Only the given rows, which ascend, are read, and the others are NULL; nil means all rows.
func (e *Encoder) Encode(i int, column *types.Column, rows []int32) (arrow.ArrayData, error) {
	e.arena.Reset()
	if rows != nil && len(rows) < column.Len() {
		e.rows = e.rows[:0]
		for range column.Len() {
			e.rows = append(e.rows, -1)
		}
		for _, row := range rows {
			e.rows[row] = row
		}
		column = column.Take(e.rows, &e.arena)
	}
	return e.child(e.fields[i], column, 0)
}

// child is encode for a field that may allow no NULLs. hidden counts those that only stand under a NULL
// of its parent. They become zeros and empty values, since some readers allow none even there.
func (e *Encoder) child(field arrow.Field, column *types.Column, hidden int) (arrow.ArrayData, error) {
	nulls := countNulls(column)
	if !field.Nullable && nulls > hidden && column.Type() != types.Unknown {
		return nil, types.Errorf(types.GenericUserError, "%s has a NULL, which its Arrow field does not allow", field.Name)
	}
	data, err := e.encode(field, column)
	if err != nil || field.Nullable || nulls == 0 || data.Buffers()[0] == nil || data.DataType().ID() == arrow.DICTIONARY {
		return data, err
	}
	defer data.Release()
	return array.NewData(field.Type, data.Len(), append([]*memory.Buffer{nil}, data.Buffers()[1:]...), data.Children(), 0, 0), nil
}

func countNulls(column *types.Column) (count int) {
	for _, null := range column.Nulls() {
		if null {
			count++
		}
	}
	return count
}

func (e *Encoder) encode(field arrow.Field, column *types.Column) (arrow.ArrayData, error) {
	if column.Type().Physical() == types.GeometryType {
		return e.EncodeGeometry(e, field, column)
	}
	switch t := field.Type.(type) {
	case *arrow.NullType:
		return array.NewData(t, column.Len(), []*memory.Buffer{nil}, nil, column.Len(), 0), nil
	case *arrow.DictionaryType:
		return e.dictionaryEncoded(field, e.dictionaries[t], column)
	case *arrow.RunEndEncodedType:
		return e.runEncoded(field, t, column)
	case *arrow.StructType:
		return e.structs(t, column)
	case arrow.UnionType:
		return e.unions(t, column)
	case arrow.ListLikeType:
		return e.lists(t, column)
	default:
		return e.leaves(field, column)
	}
}

// misfit returns the error for a row whose value an Arrow type cannot hold.
func misfit(column *types.Column, row int32, t arrow.DataType) error {
	what := "an array of another length"
	if len(column.Type().Parts()) == 0 {
		what = fmt.Sprintf("%.100s", fmt.Sprint(column.Value(row)))
	}
	return types.Errorf(types.NumericValueOutOfRange, "Arrow's %s cannot hold %s; cast the column to a type that can", t, what)
}

func (e *Encoder) offsets(t arrow.DataType, ends []int32) *memory.Buffer {
	switch t.ID() {
	case arrow.LARGE_BINARY, arrow.LARGE_STRING, arrow.LARGE_LIST, arrow.LARGE_LIST_VIEW:
		return resized[int64](e, ends)
	default:
		return CopyToBuffer(e, ends)
	}
}

// integers returns the buffer of an integer type for values that fit it and are not negative.
func (e *Encoder) integers(t arrow.DataType, values []int32) *memory.Buffer {
	switch t.(arrow.FixedWidthDataType).BitWidth() {
	case 8:
		return resized[uint8](e, values)
	case 16:
		return resized[uint16](e, values)
	case 32:
		return CopyToBuffer(e, values)
	default:
		return resized[int64](e, values)
	}
}

func resized[T uint8 | uint16 | int64](e *Encoder, values []int32) *memory.Buffer {
	buffer, out := NewBuffer[T](e, len(values))
	for i, value := range values {
		out[i] = T(value)
	}
	return buffer
}

// Assemble makes an array, and takes over the children and buffers. nulls may be nil.
func (e *Encoder) Assemble(
	t arrow.DataType, length int, nulls []bool, children []arrow.ArrayData, buffers ...*memory.Buffer,
) arrow.ArrayData {
	all, nullCount := append([]*memory.Buffer{nil}, buffers...), 0
	if nulls != nil {
		all[0] = e.bitmap(length, func(row int) bool { return !nulls[row] })
		nullCount = length - bitutil.CountSetBits(all[0].Bytes(), 0, length)
		buffers = all
	}
	defer releaseAll(buffers)
	defer releaseAll(children)
	return array.NewData(t, length, all, children, nullCount, 0)
}

func releaseAll[T interface{ Release() }](values []T) {
	for _, value := range values {
		value.Release()
	}
}

func (e *Encoder) bitmap(length int, isSet func(row int) bool) *memory.Buffer {
	buffer, bits := NewBuffer[byte](e, (length+7)/8)
	clear(bits)
	for row := range length {
		if isSet(row) {
			bitutil.SetBit(bits, row)
		}
	}
	return buffer
}

// NewBuffer returns a buffer of n values, and those values, which the caller sets.
func NewBuffer[T any](e *Encoder, n int) (*memory.Buffer, []T) {
	buffer := memory.NewResizableBuffer(e.allocator)
	buffer.Resize(n * int(unsafe.Sizeof(*new(T))))
	return buffer, unsafeslice.Cast[T](buffer.Bytes())
}

// CopyToBuffer returns a buffer with a copy of the values.
func CopyToBuffer[T any](e *Encoder, values []T) *memory.Buffer {
	buffer, out := NewBuffer[T](e, len(values))
	copy(out, values)
	return buffer
}
