package exec

import (
	"math"

	"github.com/rhumb-geo/rhumb/internal/rows/tuning"
	"github.com/rhumb-geo/rhumb/types"
)

// store is a builder for all the rows of an operator's input.
type store struct {
	*types.BatchBuilder
	// expected is a guess at the most rows that it will hold, and it has room for reserved.
	expected, reserved int
}

// newStore takes no notice of the guess under a memory limit, where room counts whether it is used or not.
func (x *execution) newStore(fields []types.Field, expected float64) *store {
	s := &store{BatchBuilder: types.NewBatchBuilder(fields)}
	if x.MemoryLimit == 0 {
		s.expected = int(min(expected, math.MaxInt32))
	}
	return s
}

func (s *store) add(batch types.Batch, rows []int32) error {
	needed := s.Len() + len(rows)
	if needed > math.MaxInt32 {
		return types.Errorf(types.ExceededLocalMemoryLimit,
			"a sort or a window holds at most %d rows in memory; set a memory limit, so that it spills", math.MaxInt32)
	}
	if s.reserved < needed && needed <= s.expected {
		// Such strides leave little to copy, and still never ask for much on the word of a bad guess.
		const stride = 16
		s.reserved = min(stride*needed, s.expected)
		tuning.Reserve(s.BatchBuilder, s.reserved)
	}
	s.Append(batch, rows)
	return nil
}
