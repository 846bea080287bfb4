package kdb

import (
	"math/rand/v2"

	"github.com/rhumb-geo/rhumb/types"
)

// Sample is a uniform sample of the boxes seen. It keeps them all up to its capacity. Its generator
// is seeded, so that the same boxes in the same order give the same sample.
type Sample struct {
	Capacity int
	Boxes    []types.Box
	Seen     int64
	random   rand.PCG
}

// Add offers a box.
func (s *Sample) Add(box types.Box) {
	s.Seen++
	if len(s.Boxes) < s.Capacity {
		s.Boxes = append(s.Boxes, box)
	} else if i := s.below(s.Seen); i < int64(len(s.Boxes)) {
		s.Boxes[i] = box
	}
}

// below has a bias of n in 2^64, which no sample can show.
func (s *Sample) below(n int64) int64 { return int64(s.random.Uint64() % uint64(n)) }

// Merge takes in another sample of the same capacity, and uses it up.
func (s *Sample) Merge(other *Sample) {
	if other.Seen == int64(len(other.Boxes)) {
		for _, box := range other.Boxes {
			s.Add(box)
		}
		return
	}
	// Each draw picks a side in proportion to the rows that it still stands for.
	pools, unseen := [2][]types.Box{s.Boxes, other.Boxes}, [2]int64{s.Seen, other.Seen}
	s.Boxes, s.Seen = make([]types.Box, len(other.Boxes)), s.Seen+other.Seen
	for i := range s.Boxes {
		side := 0
		if s.below(unseen[0]+unseen[1]) >= unseen[0] || len(pools[0]) == 0 {
			side = 1
		}
		pool := pools[side]
		drawn := s.below(int64(len(pool)))
		s.Boxes[i], pool[drawn] = pool[drawn], pool[0]
		pools[side] = pool[1:]
		unseen[side]--
	}
}
