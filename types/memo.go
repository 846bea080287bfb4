package types

import "sync/atomic"

// Memo holds what has been derived from a geometry or a column that is used again and again, such as
// an index of its edges. Goroutines share it. Its address identifies its owner, so it can key a cache.
type Memo struct {
	head atomic.Pointer[memoEntry]
	// The first entry lies beside the head, which saves a join a cache miss for each pair.
	first      memoEntry
	firstTaken atomic.Bool
}

type memoEntry struct {
	value any
	next  *memoEntry
}

// Reuse notes a use of g, and returns its memo from the second use on. It returns nil for the
// first use, which seldom repays an index, and for a point.
//
// This is how constants, dictionary entries and the sides of a join all get prepared once.
func (g Geometry) Reuse() *Memo {
	if g.detail == nil {
		return nil
	}
	if memo := g.detail.memo.Load(); memo != nil {
		return memo
	}
	return g.detail.noteUse()
}

func (d *detail) noteUse() *Memo {
	if !d.used.Swap(true) {
		return nil
	}
	d.memo.CompareAndSwap(nil, new(Memo))
	return d.memo.Load()
}

// WithMemo returns the same column with a memo of all its values, which must not change while it is in
// use. Dictionaries that are taken from it share the memo. A join gives one to its build side, so that
// a function can find what it has derived for a value by position, without reading the value.
func (c *Column) WithMemo() *Column {
	kept := *c
	kept.memo = new(Memo)
	return &kept
}

// Memo returns the memo of the column's [Values], or nil if it has none.
func (c *Column) Memo() *Memo { return c.memo }

// Derived returns the memo's value of type T, building it from its owner if there is none yet. Goroutines
// that race may each build one, and all get the same. The value must be safe for them to share,
// and may point into the owner's memory.
func Derived[T, Owner any](memo *Memo, owner Owner, build func(Owner) *T) *T {
	var added *memoEntry
	for {
		head := memo.head.Load()
		for entry := head; entry != nil; entry = entry.next {
			if value, ok := entry.value.(*T); ok {
				return value
			}
		}
		if added == nil {
			if added = &memo.first; memo.firstTaken.Swap(true) {
				added = new(memoEntry)
			}
			added.value = build(owner)
		}
		if added.next = head; memo.head.CompareAndSwap(head, added) {
			return added.value.(*T)
		}
	}
}
