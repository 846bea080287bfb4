package arrowbridge

import (
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/rhumb-geo/rhumb/types"
)

// lists gathers the elements first, since each array may keep its own in a different column. A map is a list of rows.
func (e *Encoder) lists(t arrow.ListLikeType, column *types.Column) (arrow.ArrayData, error) {
	values, elements := types.Values[types.Array](column), types.NewBuilder(column.Type().Physical().Element())
	fixed, isFixed := t.(*arrow.FixedSizeListType)
	ends, hidden := e.arena.Ints(column.Len()+1), 0
	ends[0] = 0
	for row, position := range column.Positions() {
		switch isNull := column.IsNull(int32(row)); {
		case isNull && isFixed:
			for range fixed.Len() {
				elements.AppendNull()
			}
			hidden += int(fixed.Len())
		case isNull:
		case isFixed && values[position].Len() != int(fixed.Len()):
			return nil, misfit(column, int32(row), t)
		default:
			elements.Append(values[position].Elements())
		}
		ends[row+1] = int32(elements.Len())
	}
	child, err := e.child(t.ElemField(), elements.Column(), hidden)
	if err != nil {
		return nil, err
	}
	return e.Assemble(t, column.Len(), column.Nulls(), []arrow.ArrayData{child}, e.listBuffers(t, ends)...), nil
}

func (e *Encoder) listBuffers(t arrow.DataType, ends []int32) []*memory.Buffer {
	switch t.ID() {
	case arrow.FIXED_SIZE_LIST:
		return nil
	case arrow.LIST_VIEW, arrow.LARGE_LIST_VIEW:
		sizes := e.arena.Ints(len(ends) - 1)
		for i := range sizes {
			sizes[i] = ends[i+1] - ends[i]
		}
		return []*memory.Buffer{e.offsets(t, ends[:len(sizes)]), e.offsets(t, sizes)}
	default:
		return []*memory.Buffer{e.offsets(t, ends)}
	}
}

// fieldOf gathers one field of a column of rows, with NULL for a row that is.
func fieldOf(column *types.Column, i int) *types.Column {
	values, gathered := types.Values[types.Row](column), types.NewBuilder(column.Type().Physical().Fields()[i].Type)
	for row, position := range column.Positions() {
		if column.IsNull(int32(row)) {
			gathered.AppendNull()
		} else {
			fields, at := values[position].Fields()
			gathered.Append(fields[i], types.AllRows(int(at) + 1)[at:])
		}
	}
	return gathered.Column()
}

func (e *Encoder) structs(t *arrow.StructType, column *types.Column) (arrow.ArrayData, error) {
	var children []arrow.ArrayData
	for i, field := range t.Fields() {
		child, err := e.child(field, fieldOf(column, i), countNulls(column))
		if err != nil {
			releaseAll(children)
			return nil, err
		}
		children = append(children, child)
	}
	return e.Assemble(t, column.Len(), column.Nulls(), children), nil
}

// unions gives each row the member that is not NULL. A NULL is that of the first member, since a union has no bitmap.
func (e *Encoder) unions(t arrow.UnionType, column *types.Column) (arrow.ArrayData, error) {
	members := make([]*types.Column, t.NumFields())
	for i := range members {
		members[i] = fieldOf(column, i)
	}
	codes, places, rowsOf := make([]int8, column.Len()), e.arena.Ints(column.Len()), make([][]int32, len(members))
	for row := range int32(column.Len()) {
		i := max(slices.IndexFunc(members, func(member *types.Column) bool { return !member.IsNull(row) }), 0)
		codes[row], places[row], rowsOf[i] = t.TypeCodes()[i], int32(len(rowsOf[i])), append(rowsOf[i], row)
	}
	var children []arrow.ArrayData
	for i, member := range members {
		if t.Mode() == arrow.DenseMode {
			member = member.Take(append([]int32{}, rowsOf[i]...), &e.arena)
		}
		child, err := e.encode(t.Fields()[i], member)
		if err != nil {
			releaseAll(children)
			return nil, err
		}
		children = append(children, child)
	}
	buffers := []*memory.Buffer{CopyToBuffer(e, codes)}
	if t.Mode() == arrow.DenseMode {
		buffers = append(buffers, CopyToBuffer(e, places))
	}
	return e.Assemble(t, column.Len(), nil, children, buffers...), nil
}
