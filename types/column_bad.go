package types

import (
	"cmp"
	"slices"

	"github.com/rhumb-geo/rhumb/internal/base/private"
)

// badRow is a row that is NULL only because its value could not be read.
type badRow = struct {
	Row int32
	Err error
}

// Package internal/rows/badvalue borrows these, and says what a bad value is.
func init() {
	private.Lend("types.badRows", func(c *Column) []badRow { return c.bad })
	private.Lend("types.withBadRows", (*Column).withBadRows)
	private.Lend("types.badValueAt", (*Column).badValueAt)
}

func (c *Column) withBadRows(bad []badRow) *Column {
	if len(bad)+len(c.bad) == 0 {
		return c
	}
	marked := *c
	marked.bad, marked.constant, marked.nulls = slices.Clone(bad), false, make([]bool, c.rows)
	copy(marked.nulls, c.nulls)
	for _, b := range bad {
		marked.nulls[b.Row] = true
	}
	slices.SortStableFunc(marked.bad, func(a, b badRow) int { return cmp.Compare(a.Row, b.Row) })
	marked.bad = slices.CompactFunc(marked.bad, func(a, b badRow) bool { return a.Row == b.Row })
	return &marked
}

func (c *Column) badValueAt(row int32) error {
	if !c.IsNull(row) {
		return nil
	}
	if i, found := slices.BinarySearchFunc(c.bad, row, func(b badRow, row int32) int { return cmp.Compare(b.Row, row) }); found {
		return c.bad[i].Err
	}
	return nil
}

// appendBadRows appends the bad ones among some rows, which are numbered anew from first. A negative row is none.
func (c *Column) appendBadRows(to []badRow, first int, rows []int32) []badRow {
	for i, row := range rows {
		if row < 0 {
			continue
		}
		if err := c.badValueAt(row); err != nil {
			to = append(to, badRow{int32(first + i), err})
		}
	}
	return to
}
