// Package hilbert orders boxes along the Hilbert curve, which keeps neighbours together.
package hilbert

import (
	"context"
	"math"
	"slices"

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
// soon returns them in any order.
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
	extent := types.EmptyBox()
	for _, entry := range entries {
		x, y := centre(boxes[uint32(entry)])
		if !extent.ContainsPoint(x, y) {
			extent = extent.Union(types.Box{XMin: x, YMin: y, XMax: x, YMax: y})
		}
	}
	// One scale for both axes keeps cells square, and so runs of boxes compact.
	scale := (side - 1) / max(extent.XMax-extent.XMin, extent.YMax-extent.YMin)
	if math.IsInf(scale, 0) || ctx.Err() != nil {
		return
	}
	for i, entry := range entries {
		x, y := centre(boxes[uint32(entry)])
		key := Index(uint16((x-extent.XMin)*scale), uint16((y-extent.YMin)*scale))
		entries[i] = uint64(key)<<32 | entry&math.MaxUint32
	}
	sortByKey(ctx, entries, scratch)
	for start, end := 0, 0; start < len(entries); start = end {
		for end < len(entries) && entries[end]>>32 == entries[start]>>32 {
			end++
		}
		if end-start > crowd && ctx.Err() == nil {
			sortEntries(ctx, boxes, entries[start:end], scratch)
		}
	}
}

// sortByKey is a stable radix sort by the high half.
func sortByKey(ctx context.Context, entries, scratch []uint64) {
	if len(entries) < 256 { // fewer than the counters of one pass
		slices.Sort(entries)
		return
	}
	var counts [4][256]int32
	for _, entry := range entries {
		counts[0][byte(entry>>32)]++
		counts[1][byte(entry>>40)]++
		counts[2][byte(entry>>48)]++
		counts[3][byte(entry>>56)]++
	}
	from, to := entries, scratch[:len(entries)]
	// Each pass leaves all entries in both slices, so it is safe to stop after any.
	for pass := 0; pass < len(counts) && ctx.Err() == nil; pass++ {
		next, total := &counts[pass], int32(0)
		for digit, count := range next {
			next[digit], total = total, total+count
		}
		shift := uint(32+8*pass) & 63
		for _, entry := range from {
			digit := byte(entry >> shift)
			to[next[digit]] = entry
			next[digit]++
		}
		from, to = to, from
	}
}
