package columnfile

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/rhumb-geo/rhumb/types"
)

// arrayContent is a segment that is held as an Arrow array. Its memory is left to the garbage collector.
type arrayContent struct {
	field   arrow.Field
	spatial bool
	values  arrow.Array
	read    func() (arrow.Array, error) // nil if values is there from the start
}

func (c *arrayContent) load(seg *segment, _ *reader) (err error) {
	if c.read != nil {
		if c.values, err = c.read(); err != nil {
			return damaged("column %s: %v", c.field.Name, err)
		}
	}
	if rows := seg.end - seg.start; int64(c.values.Len()) < rows {
		return damaged("column %s has %d values for %d rows", c.field.Name, c.values.Len(), rows)
	}
	if c.spatial {
		before := bytesBefore(c.values)
		seg.batchEnds = findBatchEnds(c.values.Len(), func(row int) int { return before(row+1) - before(row) })
	}
	return nil
}

func (c *arrayContent) column(r *reader, i, start, end int) (*types.Column, error) {
	rows := array.NewSlice(c.values, int64(start), int64(end))
	defer rows.Release() // c.values keeps the memory, which may be C's
	column, err := r.arrow.ReadColumn(i, c.field, rows, nil)
	if column == nil {
		return nil, err
	}
	r.failures = append(r.failures, r.arrow.Failures()...)
	return column, nil
}

// bytesBefore returns a function that roughly measures the geometry in front of a slot.
func bytesBefore(values arrow.Array) func(slot int) int {
	switch values := values.(type) {
	case array.ExtensionArray:
		return bytesBefore(values.Storage())
	case *array.List:
		return throughOffsets(values.Data(), values.Offsets(), bytesBefore(values.ListValues()))
	case *array.LargeList:
		return throughOffsets(values.Data(), values.Offsets(), bytesBefore(values.ListValues()))
	case array.BinaryLike:
		return func(slot int) int { return int(values.ValueOffset64(min(slot, values.Len()-1))) }
	case *array.Struct, *array.FixedSizeList:
		return func(slot int) int { return slot * vertexBytes }
	default:
		// Views, unions and dictionaries do not say where a row starts, so each counts as a small
		// polygon. That makes batches of 1,024 rows.
		return func(slot int) int { return slot * 32 * vertexBytes }
	}
}

func throughOffsets[T int32 | int64](list arrow.ArrayData, offsets []T, elements func(int) int) func(int) int {
	return func(slot int) int {
		if at := list.Offset() + slot; at >= 0 && at < len(offsets) {
			return elements(int(offsets[at]))
		}
		return 0 // the array is damaged, as decoding will report
	}
}
