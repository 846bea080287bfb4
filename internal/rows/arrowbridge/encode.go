package arrowbridge

import (
	"math"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/rhumb-geo/rhumb/internal/base/unsafeslice"
	"github.com/rhumb-geo/rhumb/types"
)

// Encoder turns columns into flat Arrow arrays, for one goroutine.
type Encoder struct {
	allocator memory.Allocator
	geometry  GeometryEncoder
	scratch   []byte
	rows      []int32
	arena     types.Arena
}

// GeometryEncoder returns a column of geometry as an array of the field, which it makes with e's methods.
type GeometryEncoder func(e *Encoder, field arrow.Field, column *types.Column) (arrow.ArrayData, error)

// NewEncoder returns an encoder whose arrays are in the allocator's memory.
func NewEncoder(allocator memory.Allocator, geometry GeometryEncoder) *Encoder {
	return &Encoder{allocator: allocator, geometry: geometry}
}

// Encode returns a column as an array of a field from [ExportFields], which the caller releases.
// Only the given rows, which ascend, are read, and the others are NULL; nil means all rows.
func (e *Encoder) Encode(field arrow.Field, column *types.Column, rows []int32) (arrow.ArrayData, error) {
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
	return e.encode(field, column)
}

func (e *Encoder) encode(field arrow.Field, column *types.Column) (arrow.ArrayData, error) {
	storage, physical := StorageOf(field.Type), column.Type().Physical()
	switch {
	case storage.ID() == arrow.NULL:
		return array.NewData(field.Type, column.Len(), []*memory.Buffer{nil}, nil, column.Len(), 0), nil
	case physical == types.GeometryType:
		return e.geometry(e, field, column)
	case storage.ID() == arrow.STRUCT:
		return e.structs(field.Type, column)
	case physical.Element() != nil:
		return e.lists(field.Type, column)
	case physical == types.Varchar:
		values, at := types.Values[string](column), column.Positions()
		return e.Binaries(field.Type, column, func(dst []byte, row int) []byte { return append(dst, values[at[row]]...) })
	case physical == types.Varbinary:
		values, at := types.Values[[]byte](column), column.Positions()
		return e.Binaries(field.Type, column, func(dst []byte, row int) []byte { return append(dst, values[at[row]]...) })
	default:
		return e.Assemble(field.Type, column.Len(), column.Nulls(), nil, e.fixed(column)), nil
	}
}

func (e *Encoder) fixed(column *types.Column) *memory.Buffer {
	switch column.Type().Physical() {
	case types.Boolean:
		values, at := types.Values[bool](column), column.Positions()
		return e.bitmap(column.Len(), func(row int) bool { return !column.IsNull(int32(row)) && values[at[row]] })
	case types.Tinyint:
		return gather[int8](e, column)
	case types.Smallint:
		return gather[int16](e, column)
	case types.Integer:
		return gather[int32](e, column)
	case types.Real:
		return gather[float32](e, column)
	case types.Double:
		return gather[float64](e, column)
	default:
		return gather[int64](e, column)
	}
}

func gather[T any](e *Encoder, column *types.Column) *memory.Buffer {
	values := types.Values[T](column)
	if column.IsFlat() && column.Nulls() == nil {
		return CopyToBuffer(e, values[:column.Len()])
	}
	buffer, out := NewBuffer[T](e, column.Len())
	clear(out)
	for row, position := range column.Positions() {
		if !column.IsNull(int32(row)) {
			out[row] = values[position]
		}
	}
	return buffer
}

// Binaries writes strings, bytes, or values of a fixed width that a varbinary holds.
func (e *Encoder) Binaries(
	t arrow.DataType, column *types.Column, appendRow func(dst []byte, row int) []byte,
) (arrow.ArrayData, error) {
	fixed, isFixed := StorageOf(t).(arrow.FixedWidthDataType)
	ends, data := e.arena.Ints(column.Len()+1), e.scratch[:0]
	ends[0] = 0
	for row := range column.Len() {
		if !column.IsNull(int32(row)) {
			data = appendRow(data, row)
		} else if isFixed {
			data = append(data, make([]byte, fixed.BitWidth()/8)...)
		}
		if len(data) > math.MaxInt32 {
			return nil, errBatchTooLarge
		}
		ends[row+1] = int32(len(data))
	}
	e.scratch = data
	if isFixed {
		return e.Assemble(t, column.Len(), column.Nulls(), nil, CopyToBuffer(e, data)), nil
	}
	return e.Assemble(t, column.Len(), column.Nulls(), nil, e.offsets(t, ends), CopyToBuffer(e, data)), nil
}

var errBatchTooLarge = types.Errorf(types.NotSupported, "a batch is past Arrow's limit of 2 GiB in one array")

func (e *Encoder) offsets(t arrow.DataType, ends []int32) *memory.Buffer {
	if id := StorageOf(t).ID(); id != arrow.LARGE_BINARY && id != arrow.LARGE_STRING {
		return CopyToBuffer(e, ends)
	}
	buffer, wide := NewBuffer[int64](e, len(ends))
	for i, end := range ends {
		wide[i] = int64(end)
	}
	return buffer
}

// lists gathers the elements first, since each array may keep its own in a different column.
func (e *Encoder) lists(t arrow.DataType, column *types.Column) (arrow.ArrayData, error) {
	values, elements := types.Values[types.Array](column), types.NewBuilder(column.Type().Element())
	ends := e.arena.Ints(column.Len() + 1)
	ends[0] = 0
	for row, position := range column.Positions() {
		if !column.IsNull(int32(row)) {
			elements.Append(values[position].Elements())
		}
		ends[row+1] = int32(elements.Len())
	}
	child, err := e.encode(t.(arrow.ListLikeType).ElemField(), elements.Column())
	if err != nil {
		return nil, err
	}
	return e.Assemble(t, column.Len(), column.Nulls(), []arrow.ArrayData{child}, CopyToBuffer(e, ends)), nil
}

func (e *Encoder) structs(t arrow.DataType, column *types.Column) (arrow.ArrayData, error) {
	values := types.Values[types.Row](column)
	var children []arrow.ArrayData
	for i, field := range FieldsOf(t) {
		gathered := types.NewBuilder(column.Type().Fields()[i].Type)
		for row, position := range column.Positions() {
			if column.IsNull(int32(row)) {
				gathered.AppendNull()
			} else {
				fields, at := values[position].Fields()
				gathered.Append(fields[i], types.AllRows(int(at) + 1)[at:])
			}
		}
		child, err := e.encode(field, gathered.Column())
		if err != nil {
			releaseAll(children)
			return nil, err
		}
		children = append(children, child)
	}
	return e.Assemble(t, column.Len(), column.Nulls(), children), nil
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
