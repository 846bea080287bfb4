package capi

// #include "binding.h"
import "C"

import (
	"math"
	"math/bits"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/cdata"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/arrow/memory/mallocator"

	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

// allocator holds results, since C may not keep pointers to Go's memory.
var allocator = mallocator.NewMallocator()

// batch is a rhumb_batch, read in place. It must be released.
type batch struct {
	arrow.RecordBatch
	rows []int32 // the selected ones, and never nil
}

// inlet reads a handle's batches. The zero value is ready.
type inlet struct {
	borrower
	selected []int32
}

// read refuses a batch that has not that many columns. The result's rows are valid until the next call.
func (i *inlet) read(in *C.const_batch, columns int) (batch, error) {
	switch {
	case in == nil:
		return batch{}, missing("batch")
	case in.schema == nil || in.array == nil:
		return batch{}, missing("the batch's schema or array")
	case in.schema.release == nil || in.array.release == nil:
		return batch{}, misuse("the batch's schema or array has been released")
	case int(in.schema.n_children) != columns:
		return batch{}, misuse("the batch has %d columns, and %d were bound", in.schema.n_children, columns)
	case in.array.length > math.MaxInt32 || in.array.null_count > 0:
		return batch{}, misuse("the batch has %d rows, %d of them NULL: it may have %d, and only its columns can be NULL",
			in.array.length, in.array.null_count, math.MaxInt32)
	}
	record, err := i.borrow(in.schema, in.array)
	if err != nil {
		return batch{}, err
	}
	length := int(record.NumRows())
	if in.selected == nil && length > 0 {
		return batch{record, types.AllRows(length)}, nil
	}
	i.selected = appendSelected(i.selected[:0], unsafe.Slice((*uint64)(in.selected), (length+63)/64), length)
	return batch{record, i.selected}, nil
}

func appendSelected(rows []int32, mask []uint64, length int) []int32 {
	if rows == nil {
		rows = []int32{} // nil would mean all rows
	}
	for i, word := range mask {
		for ; word != 0; word &= word - 1 {
			if row := 64*i + bits.TrailingZeros64(word); row < length {
				rows = append(rows, int32(row))
			}
		}
	}
	return rows
}

// take returns a record of just these rows, which ascend, for the caller to release. It copies neither
// them nor any value.
func (b batch) take(rows []int32) arrow.RecordBatch {
	if len(rows) == 0 {
		return b.NewSlice(0, 0)
	}
	if first, last := int64(rows[0]), int64(rows[len(rows)-1]); last-first == int64(len(rows)-1) {
		return b.NewSlice(first, last+1)
	}
	buffers := []*memory.Buffer{nil, memory.NewBufferBytes(arrow.GetBytes(rows))}
	fields, columns := b.Schema().Fields(), make([]arrow.Array, b.NumCols())
	for i, column := range b.Columns() {
		fields[i].Type = &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int32, ValueType: column.DataType()}
		data := array.NewDataWithDictionary(fields[i].Type, len(rows), buffers, 0, 0, column.Data().(*array.Data))
		columns[i] = array.MakeFromData(data)
		data.Release()
		defer columns[i].Release()
	}
	return array.NewRecordBatch(arrow.NewSchema(fields, nil), columns, int64(len(rows)))
}

func encodingOf(choice C.int32_t) (serde.GeometryEncoding, error) {
	switch choice {
	case C.RHUMB_PRESTO_BYTES:
		return serde.PrestoBytes, nil
	case C.RHUMB_GEOARROW_WKB:
		return serde.WorkerWKB, nil
	default:
		return 0, misuse("encoding is %d: use RHUMB_PRESTO_BYTES or RHUMB_GEOARROW_WKB", choice)
	}
}

// exportColumn gives the caller the values, and unless schema is nil their field.
func exportColumn(field arrow.Field, values arrow.Array, schema *C.struct_ArrowSchema, out *C.struct_ArrowArray) {
	cdata.ExportArrowArray(values, (*cdata.CArrowArray)(unsafe.Pointer(blank(out))), nil)
	if schema == nil {
		return
	}
	// arrow-go exports a field's metadata only within a schema, so the field is moved out of one.
	var whole C.struct_ArrowSchema
	parent := (*cdata.CArrowSchema)(unsafe.Pointer(&whole))
	cdata.ExportArrowSchema(arrow.NewSchema([]arrow.Field{field}, nil), parent)
	child := *whole.children
	*blank(schema), child.release = *child, nil
	cdata.ReleaseCArrowSchema(parent)
}
