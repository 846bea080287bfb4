package serde

import (
	"errors"
	"fmt"
	"slices"
	"sort"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/rhumb-geo/rhumb/types"
)

func (d *decoder) structs(s span, rows []int32) (*types.Column, error) {
	t, ok := s.layoutType().(*arrow.StructType)
	if !ok || t.NumFields() != len(d.children) {
		return nil, mismatch(s.layoutType(), d.typ)
	}
	for i, child := range d.children {
		values, err := s.child(i, s.offset, s.offset+s.length)
		if err != nil {
			return nil, err
		}
		if d.columns[i], err = child.decode(t.Field(i), values, rows); err != nil {
			return nil, err
		}
		d.blame(child, rows, func(row int32) (int32, int32) { return row, row + 1 })
	}
	out := types.Values[types.Row](d.out)
	for _, row := range rows {
		out[row] = types.NewRow(d.columns, row)
	}
	return d.out, nil
}

func (d *decoder) arrays(s span, rows []int32) (*types.Column, error) {
	t, ok := s.layoutType().(arrow.ListLikeType)
	if !ok {
		return nil, mismatch(s.layoutType(), d.typ)
	}
	// Only the elements between the rows' least and greatest offsets are decoded, so a slice of a long
	// array costs no more than its own length.
	bounds, total := listBounds(s), s.data.Children()[0].Len()
	first, last := total, 0
	for _, row := range rows {
		if start, end := bounds(int(row)); start < 0 || start > end || end > total {
			d.fail(row, badOffsets(start, end, total))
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
	elements, err := d.children[0].decode(t.ElemField(), values, d.selectElements(rows, elementRows, values.length))
	if err != nil {
		return nil, err
	}
	out := types.Values[types.Array](d.out)
	for _, row := range rows {
		start, end := elementRows(row)
		out[row] = types.NewArray(elements, start, end)
	}
	d.blame(d.children[0], rows, elementRows)
	return d.out, nil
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
func listBounds(s span) func(slot int) (start, end int) {
	switch t := s.layoutType().(type) {
	case *arrow.FixedSizeListType:
		n := int(t.Len())
		return func(slot int) (int, int) { return (s.offset + slot) * n, (s.offset + slot + 1) * n }
	case *arrow.ListViewType:
		return viewBounds(slots[int32](s, 1), slots[int32](s, 2))
	case *arrow.LargeListViewType:
		return viewBounds(slots[int64](s, 1), slots[int64](s, 2))
	default:
		offsets := s.offsets()
		return func(slot int) (int, int) { return offsets.at(slot), offsets.at(slot + 1) }
	}
}

func viewBounds[T int32 | int64](starts, sizes []T) func(int) (int, int) {
	return func(slot int) (int, int) { return int(starts[slot]), int(starts[slot]) + int(sizes[slot]) }
}

func (d *decoder) dictionary(field arrow.Field, t *arrow.DictionaryType, s span, rows []int32) (*types.Column, error) {
	entries := spanOf(s.data.Dictionary())
	if err := entries.checkSize(); err != nil {
		return nil, err
	}
	rows = d.begin(s, rows)
	positions, index := d.noPositions(s.length), integers(t.IndexType, s)
	for _, row := range rows {
		if i := index(int(row)); i < 0 || i >= entries.length {
			d.fail(row, damaged(fmt.Errorf("index %d is outside a dictionary of %d", i, entries.length)))
		} else {
			positions[row] = int32(i)
		}
	}
	return d.takeEntries(field, entries, positions, rows)
}

func (d *decoder) runs(field arrow.Field, t *arrow.RunEndEncodedType, s span, rows []int32) (*types.Column, error) {
	ends := spanOf(s.data.Children()[0])
	end := integers(t.RunEnds(), ends)
	runOf := func(row int) int { return sort.Search(ends.length, func(i int) bool { return end(i) > s.offset+row }) }
	if s.length == 0 {
		return types.NullColumn(d.typ, 0), nil
	}
	first, last := runOf(0), runOf(s.length-1)
	if last == ends.length {
		return nil, damaged(errors.New("its runs end before its last row"))
	}
	entries, err := s.child(1, first, last+1)
	if err != nil {
		return nil, err
	}
	d.out.Reset(s.length)
	if first == last && len(rows) > 0 {
		value, err := d.decodeEntries(field, entries, types.AllRows(1))
		if err != nil {
			return nil, err
		}
		d.blame(d.entries, rows, func(int32) (int32, int32) { return 0, 1 })
		return value.Repeat(0, s.length), nil
	}
	positions, run := d.noPositions(s.length), first
	for _, row := range rows {
		for run < last && end(run) <= s.offset+int(row) {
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
func (d *decoder) takeEntries(field arrow.Field, entries span, positions, rows []int32) (*types.Column, error) {
	d.selected = d.selected[:0]
	seen := d.arena.Bools(entries.length)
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
	d.blame(d.entries, rows, func(row int32) (int32, int32) { return positions[row], positions[row] + 1 })
	return values.Take(positions, &d.arena), nil
}

func (d *decoder) decodeEntries(field arrow.Field, entries span, rows []int32) (*types.Column, error) {
	if d.entries == nil {
		d.entries = newDecoder(d.typ, d.fieldState)
	}
	return d.entries.decode(field, entries, rows)
}

// integers returns a reader of a span of any integer type.
func integers(t arrow.DataType, s span) func(slot int) int {
	switch t.ID() {
	case arrow.INT8:
		return widen(slots[int8](s, 1))
	case arrow.UINT8:
		return widen(slots[uint8](s, 1))
	case arrow.INT16:
		return widen(slots[int16](s, 1))
	case arrow.UINT16:
		return widen(slots[uint16](s, 1))
	case arrow.INT32, arrow.UINT32: // what a sign turns negative is out of range anyway
		return widen(slots[int32](s, 1))
	default:
		return widen(slots[int64](s, 1))
	}
}

func widen[T int8 | uint8 | int16 | uint16 | int32 | int64](values []T) func(int) int {
	return func(slot int) int { return int(values[slot]) }
}
