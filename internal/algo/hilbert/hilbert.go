// Package hilbert orders boxes along the Hilbert curve, which keeps neighbours together.
package hilbert

import (
	"context"
	"math"
	"slices"
	"sync"

	"github.com/rhumb-geo/rhumb/internal/base/share"
	"github.com/rhumb-geo/rhumb/types"
)

// side is the number of cells along each axis.
const side = 1 << 16

// Index returns the place of a cell on the curve that fills a square of 65,536 cells a side.
func Index(x, y uint16) uint32 {
	var index, state uint32
	for shift := 12; shift >= 0; shift -= 4 {
		step := uint32(steps[(state|uint32(x>>shift&15)<<4|uint32(y>>shift&15))&1023])
		index, state = index<<8|step&255, step&^255
	}
	return index
}

// steps takes the curve four levels down at once. It maps (orientation, 4 bits of x, 4 bits of y)
// to (next orientation, 8 bits of index).
var steps = func() (table [1024]uint16) {
	for entry := range table {
		swapped, mirrored, index := entry>>8&1, entry>>9, 0
		for level := 3; level >= 0; level-- {
			x, y := entry>>(4+level)&1^mirrored, entry>>level&1^mirrored
			if swapped == 1 {
				x, y = y, x
			}
			index = index<<2 | 3*x ^ y
			if y == 0 {
				swapped, mirrored = swapped^1, mirrored^x
			}
		}
		table[entry] = uint16(mirrored<<9 | swapped<<8 | index)
	}
	return table
}()

// Order returns the numbers of the boxes, sorted along the curve by their centres. Ties keep their
// order, and boxes without a finite centre, such as empty ones, come last. Once ctx is done it
// soon returns them in any order. It uses the threads that ctx allows, as package share says.
func Order(ctx context.Context, boxes []types.Box) []int32 {
	entries := make([]uint64, 0, len(boxes))
	var last []int32
	for i, box := range boxes {
		if x, y := centre(box); x-x == 0 && y-y == 0 {
			entries = append(entries, uint64(i))
		} else {
			last = append(last, int32(i))
		}
	}
	sortEntries(ctx, boxes, entries, make([]uint64, len(entries)))
	order := make([]int32, len(entries), len(boxes))
	for i, entry := range entries {
		order[i] = int32(uint32(entry))
	}
	return append(order, last...)
}

// centre returns half the centre's coordinates, so that no difference of two can overflow.
func centre(b types.Box) (x, y float64) { return b.XMin/4 + b.XMax/4, b.YMin/4 + b.YMax/4 }

// crowd is the most boxes that may share a cell without being sorted again on a finer curve.
// Otherwise one far outlier would put all other boxes in one cell, and leave them unsorted. This many fill
// one node of an R-tree, within which order does not matter.
const crowd = 16

// sortEntries sorts entries whose low halves are box numbers, and uses their high halves for keys.
func sortEntries(ctx context.Context, boxes []types.Box, entries, scratch []uint64) {
	extent := extentOf(ctx, boxes, entries)
	// One scale for both axes keeps cells square, and so runs of boxes compact.
	scale := (side - 1) / max(extent.XMax-extent.XMin, extent.YMax-extent.YMin)
	if math.IsInf(scale, 0) || ctx.Err() != nil {
		return
	}
	share.Stretches(ctx, len(entries), func(start, end int) {
		for i, entry := range entries[start:end] {
			x, y := centre(boxes[uint32(entry)])
			key := Index(uint16((x-extent.XMin)*scale), uint16((y-extent.YMin)*scale))
			entries[start+i] = uint64(key)<<32 | entry&math.MaxUint32
		}
	})
	if len(entries) <= 2*share.Stretch {
		sortByKey(entries, scratch[:len(entries)])
		sortCrowds(ctx, boxes, entries, scratch)
		return
	}
	// The key's first byte cuts the entries into buckets, which fit a cache and need not wait for each other.
	ends := distribute(entries, scratch, 56)
	share.Stretches(context.WithoutCancel(ctx), len(entries), func(start, end int) { copy(entries[start:end], scratch[start:end]) })
	share.Each(ctx, len(ends), func(bucket int) {
		start := int32(0)
		if bucket > 0 {
			start = ends[bucket-1]
		}
		own, spare := entries[start:ends[bucket]], scratch[start:ends[bucket]]
		sortByKey(own, spare)
		sortCrowds(ctx, boxes, own, spare)
	})
}

// extentOf bounds the centres of the entries' boxes.
func extentOf(ctx context.Context, boxes []types.Box, entries []uint64) types.Box {
	var mutex sync.Mutex
	all := types.EmptyBox()
	share.Stretches(ctx, len(entries), func(start, end int) {
		extent := types.EmptyBox()
		for _, entry := range entries[start:end] {
			if x, y := centre(boxes[uint32(entry)]); !extent.ContainsPoint(x, y) {
				extent = extent.Union(types.Box{XMin: x, YMin: y, XMax: x, YMax: y})
			}
		}
		mutex.Lock()
		defer mutex.Unlock()
		all = all.Union(extent)
	})
	return all
}

// sortCrowds sorts again each run of sorted entries that crowd one cell.
func sortCrowds(ctx context.Context, boxes []types.Box, entries, scratch []uint64) {
	for start, end := 0, 0; start < len(entries); start = end {
		for end < len(entries) && entries[end]>>32 == entries[start]>>32 {
			end++
		}
		if end-start > crowd && ctx.Err() == nil {
			sortEntries(ctx, boxes, entries[start:end], scratch)
		}
	}
}

// sortByKey is a stable radix sort by the high half. scratch is as long as entries.
func sortByKey(entries, scratch []uint64) {
	if len(entries) < 256 { // fewer than the counters of one pass
		slices.Sort(entries)
		return
	}
	distribute(entries, scratch, 32)
	distribute(scratch, entries, 40)
	distribute(entries, scratch, 48)
	distribute(scratch, entries, 56)
}

// distribute copies entries in the order of their byte at a shift, and returns where each value's end.
func distribute(from, to []uint64, shift uint) (ends [256]int32) {
	shift &= 63
	for _, entry := range from {
		ends[byte(entry>>shift)]++
	}
	total := int32(0)
	for digit, count := range &ends {
		ends[digit], total = total, total+count
	}
	for _, entry := range from {
		digit := byte(entry >> shift)
		to[ends[digit]] = entry
		ends[digit]++
	}
	return ends
}
