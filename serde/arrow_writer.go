package serde

import (
	"fmt"
	"math"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/rhumb-geo/rhumb/types"
)

// ArrowWriter turns columns into flat Arrow arrays. It belongs to one goroutine.
// What it returns shares no memory with the columns, and is the caller's to release.
type ArrowWriter struct {
	schema    *arrow.Schema
	allocator memory.Allocator
	scratch   []byte
	rows      []int32
	arena     types.Arena
}

// NewArrowWriter returns a writer of columns of these fields. A nil allocator means Go's memory.
func NewArrowWriter(fields []types.Field, encoding GeometryEncoding, allocator memory.Allocator) *ArrowWriter {
	if allocator == nil {
		allocator = memory.DefaultAllocator
	}
	return &ArrowWriter{schema: FieldsToArrow(fields, encoding), allocator: allocator}
}

// Schema returns the schema of the writer's records. Extensions are named in the fields' metadata,
// and arrays have the plain storage types.
func (w *ArrowWriter) Schema() *arrow.Schema { return w.schema }

// Write returns the batch as a record. Only the given rows, which ascend, are read, and the others
// are NULL; nil means all rows.
func (w *ArrowWriter) Write(batch types.Batch, rows []int32) (arrow.RecordBatch, error) {
	arrays := make([]arrow.Array, len(batch.Columns))
	for i, column := range batch.Columns {
		var err error
		if arrays[i], err = w.WriteColumn(i, column, rows); err != nil {
			return nil, err
		}
		defer arrays[i].Release()
	}
	return array.NewRecordBatch(w.schema, arrays, int64(batch.Rows)), nil
}

// WriteColumn is Write for field i alone.
func (w *ArrowWriter) WriteColumn(i int, column *types.Column, rows []int32) (arrow.Array, error) {
	w.arena.Reset()
	if rows != nil && len(rows) < column.Len() {
		w.rows = w.rows[:0]
		for range column.Len() {
			w.rows = append(w.rows, -1)
		}
		for _, row := range rows {
			w.rows[row] = row
		}
		column = column.Take(w.rows, &w.arena)
	}
	data, err := w.encode(w.schema.Field(i), column)
	if err != nil {
		return nil, fmt.Errorf("column %s: %w", w.schema.Field(i).Name, err)
	}
	defer data.Release()
	return array.MakeFromData(data), nil
}

func (w *ArrowWriter) encode(field arrow.Field, column *types.Column) (arrow.ArrayData, error) {
	storage, physical := storageOf(field.Type), column.Type().Physical()
	switch {
	case storage.ID() == arrow.NULL:
		return array.NewData(field.Type, column.Len(), []*memory.Buffer{nil}, nil, column.Len(), 0), nil
	case physical == types.GeometryType:
		return w.geometries(field, column)
	case storage.ID() == arrow.STRUCT:
		return w.structs(field.Type, column)
	case physical.Element() != nil:
		return w.lists(field.Type, column)
	case physical == types.Varchar:
		values, at := types.Values[string](column), column.Positions()
		return w.byteRuns(field.Type, column, func(dst []byte, row int) []byte { return append(dst, values[at[row]]...) })
	case physical == types.Varbinary:
		values, at := types.Values[[]byte](column), column.Positions()
		return w.byteRuns(field.Type, column, func(dst []byte, row int) []byte { return append(dst, values[at[row]]...) })
	default:
		return w.assemble(field.Type, column.Len(), column.Nulls(), nil, w.fixed(column)), nil
	}
}

func (w *ArrowWriter) fixed(column *types.Column) *memory.Buffer {
	switch column.Type().Physical() {
	case types.Boolean:
		values, at := types.Values[bool](column), column.Positions()
		return w.bitmap(column.Len(), func(row int) bool { return !column.IsNull(int32(row)) && values[at[row]] })
	case types.Tinyint:
		return gather[int8](w, column)
	case types.Smallint:
		return gather[int16](w, column)
	case types.Integer:
		return gather[int32](w, column)
	case types.Real:
		return gather[float32](w, column)
	case types.Double:
		return gather[float64](w, column)
	default:
		return gather[int64](w, column)
	}
}

func gather[T any](w *ArrowWriter, column *types.Column) *memory.Buffer {
	values := types.Values[T](column)
	if column.IsFlat() && column.Nulls() == nil {
		return copyToBuffer(w, values[:column.Len()])
	}
	buffer, out := newBuffer[T](w, column.Len())
	clear(out)
	for row, position := range column.Positions() {
		if !column.IsNull(int32(row)) {
			out[row] = values[position]
		}
	}
	return buffer
}

// byteRuns writes strings, bytes, or values of a fixed width that a varbinary holds.
func (w *ArrowWriter) byteRuns(
	t arrow.DataType, column *types.Column, appendRow func(dst []byte, row int) []byte,
) (arrow.ArrayData, error) {
	fixed, isFixed := storageOf(t).(arrow.FixedWidthDataType)
	ends, data := w.arena.Ints(column.Len()+1), w.scratch[:0]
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
	w.scratch = data
	if isFixed {
		return w.assemble(t, column.Len(), column.Nulls(), nil, copyToBuffer(w, data)), nil
	}
	return w.assemble(t, column.Len(), column.Nulls(), nil, w.offsets(t, ends), copyToBuffer(w, data)), nil
}

var errBatchTooLarge = types.Errorf(types.NotSupported, "a batch is past Arrow's limit of 2 GiB in one array")

func (w *ArrowWriter) offsets(t arrow.DataType, ends []int32) *memory.Buffer {
	if id := storageOf(t).ID(); id != arrow.LARGE_BINARY && id != arrow.LARGE_STRING {
		return copyToBuffer(w, ends)
	}
	buffer, wide := newBuffer[int64](w, len(ends))
	for i, end := range ends {
		wide[i] = int64(end)
	}
	return buffer
}

// lists gathers the elements first, since each array may keep its own in a different column.
func (w *ArrowWriter) lists(t arrow.DataType, column *types.Column) (arrow.ArrayData, error) {
	values, elements := types.Values[types.Array](column), types.NewBuilder(column.Type().Element())
	ends := w.arena.Ints(column.Len() + 1)
	ends[0] = 0
	for row, position := range column.Positions() {
		if !column.IsNull(int32(row)) {
			elements.Append(values[position].Elements())
		}
		ends[row+1] = int32(elements.Len())
	}
	child, err := w.encode(t.(arrow.ListLikeType).ElemField(), elements.Column())
	if err != nil {
		return nil, err
	}
	return w.assemble(t, column.Len(), column.Nulls(), []arrow.ArrayData{child}, copyToBuffer(w, ends)), nil
}

func (w *ArrowWriter) structs(t arrow.DataType, column *types.Column) (arrow.ArrayData, error) {
	values := types.Values[types.Row](column)
	var children []arrow.ArrayData
	for i, field := range fieldsOf(t) {
		gathered := types.NewBuilder(column.Type().Fields()[i].Type)
		for row, position := range column.Positions() {
			if column.IsNull(int32(row)) {
				gathered.AppendNull()
			} else {
				fields, at := values[position].Fields()
				gathered.Append(fields[i], types.AllRows(int(at) + 1)[at:])
			}
		}
		child, err := w.encode(field, gathered.Column())
		if err != nil {
			releaseAll(children)
			return nil, err
		}
		children = append(children, child)
	}
	return w.assemble(t, column.Len(), column.Nulls(), children), nil
}

// assemble makes an array, and takes over the children and buffers. nulls may be nil.
func (w *ArrowWriter) assemble(
	t arrow.DataType, length int, nulls []bool, children []arrow.ArrayData, buffers ...*memory.Buffer,
) arrow.ArrayData {
	all, nullCount := append([]*memory.Buffer{nil}, buffers...), 0
	if nulls != nil {
		all[0] = w.bitmap(length, func(row int) bool { return !nulls[row] })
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

func (w *ArrowWriter) bitmap(length int, isSet func(row int) bool) *memory.Buffer {
	buffer, bits := newBuffer[byte](w, (length+7)/8)
	clear(bits)
	for row := range length {
		if isSet(row) {
			bitutil.SetBit(bits, row)
		}
	}
	return buffer
}

func newBuffer[T any](w *ArrowWriter, n int) (*memory.Buffer, []T) {
	buffer := memory.NewResizableBuffer(w.allocator)
	buffer.Resize(n * int(unsafe.Sizeof(*new(T))))
	return buffer, castBytes[T](buffer.Bytes())
}

func copyToBuffer[T any](w *ArrowWriter, values []T) *memory.Buffer {
	buffer, out := newBuffer[T](w, len(values))
	copy(out, values)
	return buffer
}
