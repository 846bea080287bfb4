package arrowbridge

import (
	"errors"
	"fmt"
	"slices"
	"sort"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/rhumb-geo/rhumb/types"
)

func (d *decoder) structs(s Span, rows []int32) (*types.Column, error) {
	t, ok := s.LayoutType().(*arrow.StructType)
	if !ok || t.NumFields() != len(d.children) {
		return nil, Mismatch(s.LayoutType(), d.typ)
	}
	for i, child := range d.children {
		values, err := s.child(i, s.Offset, s.Offset+s.Length)
		if err != nil {
			return nil, err
		}
		if d.columns[i], err = child.decode(t.Field(i), values, rows); err != nil {
			return nil, err
		}
		d.inheritFailures(child, rows, func(row int32) (int32, int32) { return row, row + 1 })
	}
	out := types.Values[types.Row](d.out)
	for _, row := range rows {
		out[row] = types.NewRow(d.columns, row)
	}
	return d.out, nil
}

// unions gives a row in which only the chosen member is not NULL, or else NULL.
func (d *decoder) unions(t arrow.UnionType, s Span, rows []int32) (*types.Column, error) {
	if t.NumFields() != len(d.children) {
		return nil, Mismatch(t, d.typ)
	}
	d.out.Reset(s.Length)
	codes, out := Slots[int8](s, 1), types.Values[types.Row](d.out)
	for i, child := range d.children {
		members, positions := SpanOf(s.Data.Children()[i]), d.noPositions(s.Length)
		for _, row := range rows {
			if codes[row] != t.TypeCodes()[i] {
				continue
			}
			positions[row] = int32(s.Offset) + row
			if t.Mode() == arrow.DenseMode {
				positions[row] = Slots[int32](s, 2)[row]
			}
		}
		err := members.checkSize()
		if err == nil {
			child.out.Reset(s.Length)
			d.columns[i], err = child.takeEntries(t.Fields()[i], members, positions, rows)
		}
		if err != nil {
			return nil, err
		}
		d.inheritFailures(child, rows, func(row int32) (int32, int32) { return row, row + 1 })
		child.failures = child.failures[:0]
	}
	for _, row := range rows {
		out[row] = types.NewRow(d.columns, row)
		if codes[row] < 0 || t.ChildIDs()[codes[row]] == arrow.InvalidUnionChildID {
			d.fail(row, Damaged(fmt.Errorf("the union has no type code %d", codes[row])))
		} else if d.columns[t.ChildIDs()[codes[row]]].IsNull(row) {
			d.out.SetNull(row)
		}
	}
	return d.out, nil
}

func (d *decoder) arrays(s Span, rows []int32) (*types.Column, error) {
	t, ok := s.LayoutType().(arrow.ListLikeType)
	if !ok || d.typ.IsMap() && t.Elem().ID() != arrow.STRUCT {
		return nil, Mismatch(s.LayoutType(), d.typ)
	}
	// Only the elements between the rows' least and greatest offsets are decoded, so a slice of a long
	// array costs no more than its own length.
	bounds, total := listBounds(s), s.Data.Children()[0].Len()
	first, last := total, 0
	for _, row := range rows {
		if start, end := bounds(int(row)); start < 0 || start > end || end > total {
			d.fail(row, BadOffsets(start, end, total))
		} else {
			first, last = min(first, start), max(last, end)
		}
	}
	values, err := s.child(0, min(first, last), last)
	if err == nil {
		err = values.checkSize()
	}
	if err != nil {
		return nil, err
	}
	elementRows := func(row int32) (int32, int32) {
		if d.out.IsNull(row) {
			return 0, 0
		}
		start, end := bounds(int(row))
		return int32(start - first), int32(end - first)
	}
	elements, err := d.children[0].decode(t.ElemField(), values, d.selectElements(rows, elementRows, values.Length))
	if err != nil {
		return nil, err
	}
	out := types.Values[types.Array](d.out)
	for _, row := range rows {
		start, end := elementRows(row)
		out[row] = types.NewArray(elements, start, end)
		if d.typ.IsMap() && elements.Nulls() != nil && slices.Contains(elements.Nulls()[start:end], true) {
			d.fail(row, Damaged(errors.New("a map has a NULL entry")))
		} else if d.typ.IsMap() && start < end && hasNullKey(d.children[0].columns[0], start, end) {
			d.fail(row, types.Errorf(types.InvalidFunctionArgument, "a map has a NULL key"))
		}
	}
	d.inheritFailures(d.children[0], rows, elementRows)
	return d.out, nil
}

// hasNullKey is for the older Parquet files whose keys are optional.
func hasNullKey(keys *types.Column, start, end int32) bool {
	return keys.Nulls() != nil && slices.Contains(keys.Nulls()[start:end], true)
}

func (d *decoder) selectElements(rows []int32, elementRows func(int32) (int32, int32), total int) []int32 {
	all, reached := types.AllRows(total), int32(0)
	d.selected = d.selected[:0]
	for _, row := range rows {
		start, end := elementRows(row)
		if start == end {
			continue
		}
		if start < reached {
			return all // list views may overlap and come in any order
		}
		d.selected, reached = append(d.selected, all[start:end]...), end
	}
	return d.selected
}

// listBounds returns the unchecked range of each slot's elements, for any of Arrow's lists.
func listBounds(s Span) func(slot int) (start, end int) {
	switch t := s.LayoutType().(type) {
	case *arrow.FixedSizeListType:
		n := int(t.Len())
		return func(slot int) (int, int) { return (s.Offset + slot) * n, (s.Offset + slot + 1) * n }
	case *arrow.ListViewType:
		return viewBounds(Slots[int32](s, 1), Slots[int32](s, 2))
	case *arrow.LargeListViewType:
		return viewBounds(Slots[int64](s, 1), Slots[int64](s, 2))
	default:
		offsets := s.Offsets()
		return func(slot int) (int, int) { return offsets.At(slot), offsets.At(slot + 1) }
	}
}

func viewBounds[T int32 | int64](starts, sizes []T) func(int) (int, int) {
	return func(slot int) (int, int) { return int(starts[slot]), int(starts[slot]) + int(sizes[slot]) }
}

func (d *decoder) dictionary(field arrow.Field, t *arrow.DictionaryType, s Span, rows []int32) (*types.Column, error) {
	entries := SpanOf(s.Data.Dictionary())
	if err := entries.checkSize(); err != nil {
		return nil, err
	}
	rows = d.begin(s, rows)
	positions, index := d.noPositions(s.Length), integers(t.IndexType, s)
	for _, row := range rows {
		if i := index(int(row)); i < 0 || i >= entries.Length {
			d.fail(row, Damaged(fmt.Errorf("index %d is outside a dictionary of %d", i, entries.Length)))
		} else {
			positions[row] = int32(i)
		}
	}
	return d.takeEntries(field, entries, positions, rows)
}

func (d *decoder) runs(field arrow.Field, t *arrow.RunEndEncodedType, s Span, rows []int32) (*types.Column, error) {
	ends := SpanOf(s.Data.Children()[0])
	end := integers(t.RunEnds(), ends)
	runOf := func(row int) int { return sort.Search(ends.Length, func(i int) bool { return end(i) > s.Offset+row }) }
	if s.Length == 0 {
		return types.NullColumn(d.typ, 0), nil
	}
	first, last := runOf(0), runOf(s.Length-1)
	if last == ends.Length {
		return nil, Damaged(errors.New("its runs end before its last row"))
	}
	entries, err := s.child(1, first, last+1)
	if err != nil {
		return nil, err
	}
	d.out.Reset(s.Length)
	if first == last && len(rows) > 0 {
		value, err := d.decodeEntries(field, entries, types.AllRows(1))
		if err != nil {
			return nil, err
		}
		d.inheritFailures(d.entries, rows, func(int32) (int32, int32) { return 0, 1 })
		return value.Repeat(0, s.Length), nil
	}
	positions, run := d.noPositions(s.Length), first
	for _, row := range rows {
		for run < last && end(run) <= s.Offset+int(row) {
			run++
		}
		positions[row] = int32(run - first)
	}
	return d.takeEntries(field, entries, positions, rows)
}

// noPositions returns positions that make every row NULL.
func (d *decoder) noPositions(n int) []int32 {
	positions := d.arena.Ints(n)
	for i := range positions {
		positions[i] = -1
	}
	return positions
}

// takeEntries decodes, once each, the entries that the rows refer to. The others may be many, and bad.
func (d *decoder) takeEntries(field arrow.Field, entries Span, positions, rows []int32) (*types.Column, error) {
	d.selected = d.selected[:0]
	seen := d.arena.Bools(entries.Length)
	for _, row := range rows {
		if position := positions[row]; position >= 0 {
			seen[position] = false
		}
	}
	for _, row := range rows {
		if position := positions[row]; position >= 0 && !seen[position] {
			seen[position], d.selected = true, append(d.selected, position)
		}
	}
	slices.Sort(d.selected)
	values, err := d.decodeEntries(field, entries, d.selected)
	if err != nil {
		return nil, err
	}
	d.inheritFailures(d.entries, rows, func(row int32) (int32, int32) { return positions[row], positions[row] + 1 })
	return values.Take(positions, &d.arena), nil
}

func (d *decoder) decodeEntries(field arrow.Field, entries Span, rows []int32) (*types.Column, error) {
	if d.entries == nil {
		d.entries = newDecoder(d.typ, d.fieldState)
	}
	return d.entries.decode(field, entries, rows)
}

// integers returns a reader of a span of any integer type.
func integers(t arrow.DataType, s Span) func(slot int) int {
	switch t.ID() {
	case arrow.INT8:
		return widen(Slots[int8](s, 1))
	case arrow.UINT8:
		return widen(Slots[uint8](s, 1))
	case arrow.INT16:
		return widen(Slots[int16](s, 1))
	case arrow.UINT16:
		return widen(Slots[uint16](s, 1))
	case arrow.INT32, arrow.UINT32: // what a sign turns negative is out of range anyway
		return widen(Slots[int32](s, 1))
	default:
		return widen(Slots[int64](s, 1))
	}
}

func widen[T int8 | uint8 | int16 | uint16 | int32 | int64](values []T) func(int) int {
	return func(slot int) int { return int(values[slot]) }
}
