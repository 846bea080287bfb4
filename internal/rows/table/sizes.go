package table

import (
	"iter"

	"github.com/rhumb-geo/rhumb/types"
)

// The bytes of a number or a pointer, and of a geometry without its vertices.
const word, view = 8, 32

// RowSizes returns roughly the bytes that a copy of each row takes. It reuses the memory of sizes.
func RowSizes(sizes []int64, batch types.Batch) []int64 {
	sizes = append(sizes[:0], make([]int64, batch.Rows)...)
	for _, column := range batch.Columns {
		t := column.Type().Physical()
		varies := t == types.Varchar || t == types.Varbinary || t == types.GeometryType || t.Element() != nil || t.Fields() != nil
		for row := range sizes {
			if varies {
				sizes[row] += valueSize(column, int32(row))
			} else {
				sizes[row] += word
			}
		}
	}
	return sizes
}

func valueSize(column *types.Column, row int32) int64 {
	switch t := column.Type().Physical(); {
	case column.IsNull(row):
	case t == types.Varchar:
		return 2*word + int64(len(types.At[string](column, row)))
	case t == types.Varbinary:
		return 3*word + int64(len(types.At[[]byte](column, row)))
	case t == types.GeometryType:
		g := types.At[types.Geometry](column, row)
		return view + int64(word*(2+g.Dimensions().Extra())*g.NumVertices())
	case t.Element() != nil:
		elements, rows := types.At[types.Array](column, row).Elements()
		size := int64(2 * word)
		for _, element := range rows {
			size += valueSize(elements, element)
		}
		return size
	case t.Fields() != nil:
		fields, at := types.At[types.Row](column, row).Fields()
		size := int64(2 * word)
		for _, field := range fields {
			size += valueSize(field, at)
		}
		return size
	}
	return word
}

// Slices yields a batch in parts, each of which ends with the row that brings it to the given bytes.
func Slices(batch types.Batch, sizes []int64, bytes int64) iter.Seq[types.Batch] {
	return func(yield func(types.Batch) bool) {
		start, size := 0, int64(0)
		for row := range batch.Rows {
			if size += sizes[row]; size >= bytes || row == batch.Rows-1 {
				if !yield(batch.Slice(start, row+1)) {
					return
				}
				start, size = row+1, 0
			}
		}
	}
}
