package types

import (
	"github.com/rhumb-geo/rhumb/internal/base/derived"
	"github.com/rhumb-geo/rhumb/internal/base/private"
)

// Package internal/rows/tuning borrows these, and documents them.
func init() {
	private.Lend("types.reuse", Geometry.reuse)
	private.Lend("types.withMemo", (*Column).withMemo)
	private.Lend("types.memoOf", func(c *Column) *derived.Memo { return c.memo })
	private.Lend("types.watchArena", (*Arena).watch)
	private.Lend("types.watchBuilder", (*Builder).watch)
	private.Lend("types.reserve", (*BatchBuilder).reserve)
	private.Lend("types.hasOrdinals", func(k *Keys) bool { return k.ordinal != nil })
	private.Lend("types.ordinals", func(k *Keys, c *Column, rows []int32) []int64 { return k.ordinal.ordinals(c, rows) })
	private.Lend("types.packedOrdinals", func(k *Keys, c *Column, rows []int32) ([]int64, uint8) {
		return k.ordinal.packedOrdinals(c, rows)
	})
}

func (g Geometry) reuse() *derived.Memo {
	if g.detail == nil {
		return nil
	}
	if known := g.detail.memo.Load(); known != nil {
		return known
	}
	return g.detail.noteUse()
}

func (d *detail) noteUse() *derived.Memo {
	if !d.used.Swap(true) {
		return nil
	}
	d.memo.CompareAndSwap(nil, new(derived.Memo))
	return d.memo.Load()
}

func (c *Column) withMemo() *Column {
	kept := *c
	kept.memo = new(derived.Memo)
	return &kept
}

func (a *Arena) watch(notify func(bytes int64)) {
	a.floats.onGrow, a.ints.onGrow, a.bytes.onGrow = notify, notify, notify
	a.bools.onGrow, a.geometries.onGrow, a.details.onGrow = notify, notify, notify
}

func (b *BatchBuilder) reserve(rows int) {
	for _, builder := range b.columns {
		c := &builder.column
		c.values = c.typ.storage.reserve(c.values, rows)
	}
}

func (b *Builder) watch(notify func(bytes int64)) {
	b.onGrow = notify
	b.arena.watch(notify)
	for _, child := range b.children {
		child.watch(notify)
	}
}
