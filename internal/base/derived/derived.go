// Package derived keeps what is costly to derive from a value, for all who share that value.
package derived

import "sync/atomic"

// Memo holds what has been derived from a geometry or a column that is used again and again, such as
// an index of its edges. Goroutines share it. Its address identifies its owner, so it can key a cache.
type Memo struct {
	head atomic.Pointer[entry]
	// The first entry lies beside the head, which saves a join a cache miss for each pair.
	first      entry
	firstTaken atomic.Bool
}

type entry struct {
	value any
	next  *entry
}

// Value returns the memo's value of type T, building it from its owner if there is none yet. Goroutines
// that race may each build one, and all get the same. The value must be safe for them to share,
// and may point into the owner's memory.
func Value[T, Owner any](memo *Memo, owner Owner, build func(Owner) *T) *T {
	var added *entry
	for {
		head := memo.head.Load()
		for e := head; e != nil; e = e.next {
			if value, ok := e.value.(*T); ok {
				return value
			}
		}
		if added == nil {
			added = &memo.first
			if memo.firstTaken.Swap(true) {
				added = new(entry)
			}
			added.value = build(owner)
		}
		added.next = head
		if memo.head.CompareAndSwap(head, added) {
			return added.value.(*T)
		}
	}
}
