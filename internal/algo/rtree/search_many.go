package rtree

import (
	"math/bits"

	"github.com/rhumb-geo/rhumb/types"
)

// ProbesAtOnce is how many boxes [ManySearch.Find] takes. So few seldom find much more than a caller has
// room for, and are enough for their cache misses to overlap.
const ProbesAtOnce = 32

// mostVisits bounds the nodes on one level, and so what a call can find, to 16 times as many boxes.
const mostVisits = 16 * ProbesAtOnce

// ManySearch searches a tree for several boxes at once. It belongs to one goroutine, and its zero value is ready.
//
// One search waits for each node in turn, which in a large tree is a cache miss. These go down a level at a time
// together, and first read all that level's nodes in a loop that waits for none of them.
type ManySearch struct {
	probes       [ProbesAtOnce]box32
	visits, next []visit
	touched      float32 // keeps the compiler from dropping the reads
}

type visit struct{ place, probe int32 }

// Find appends to found what [Tree.Search] would for each of boxes, in the same order, and to owners, for each of those,
// first plus the number of its box. ok is false, and nothing is appended, if the boxes meet too much of the tree.
func (s *ManySearch) Find(t *Tree, boxes []types.Box, first int, found, owners []int32) (_, _ []int32, ok bool) {
	s.visits = s.visits[:0]
	for i, box := range boxes {
		s.probes[i] = t.round(box)
		for root := range t.levels[len(t.levels)-1] {
			s.visits = append(s.visits, visit{int32(root), int32(i)})
		}
	}
	for level := len(t.levels) - 1; level >= 0; level-- {
		if len(s.visits) > mostVisits {
			return found, owners, false
		}
		s.descend(t.levels[level])
	}
	for _, v := range s.visits {
		found, owners = append(found, t.ids[v.place]), append(owners, int32(first)+v.probe)
	}
	return found, owners, true
}

// descend replaces each visit of a node by visits of those of its boxes that meet the probe.
func (s *ManySearch) descend(nodes []node) {
	const cachedNodes = 256 // a level of 64 KB stays in the cache
	if len(nodes) > cachedNodes {
		var sum float32
		for _, v := range s.visits {
			n := &nodes[v.place]
			sum += (n.xMin[0] + n.yMin[0]) + (n.xMax[0] + n.yMax[0]) // each side is a cache line
		}
		s.touched = sum
	}
	next := s.next[:0]
	for _, v := range s.visits {
		for mask := meets(&nodes[v.place], &s.probes[v.probe]); mask != 0; mask &= mask - 1 {
			next = append(next, visit{v.place*fanOut + int32(bits.TrailingZeros32(mask)), v.probe})
		}
	}
	s.visits, s.next = next, s.visits
}
