package exec

import (
	"math"
	"sync"
	"sync/atomic"

	"github.com/rhumb-geo/rhumb/internal/base/limit"
	"github.com/rhumb-geo/rhumb/internal/rows/spill"
	"github.com/rhumb-geo/rhumb/types"
)

// budget divides a run's memory limit among the operators that hold rows from batch to batch. A limit of 0 is none.
type budget struct {
	limit int64
	// reserved counts the bytes that cannot spill, and joined those of the joins, which have their own limit.
	reserved, joined atomic.Int64
	spillers         atomic.Int64
}

// reservation is memory that cannot spill. It belongs to one goroutine at a time.
type reservation struct {
	budget *budget
	holder string
	bytes  int64
}

func (b *budget) reserve(holder string) *reservation { return &reservation{budget: b, holder: holder} }

// resize records what is held now, and fails if the run is then over its limit.
func (r *reservation) resize(bytes int64) error {
	used := r.budget.reserved.Add(bytes - r.bytes)
	r.bytes = bytes
	if most := r.budget.limit; most > 0 && used > most {
		return types.Errorf(types.ExceededLocalMemoryLimit,
			"%s needs more than the memory limit of %s, and cannot spill to disk", r.holder, limit.Size(most))
	}
	return nil
}

func (r *reservation) release() {
	r.budget.reserved.Add(-r.bytes)
	r.bytes = 0
}

// spiller is a running operator's share of the budget, and its temporary file. It is safe for concurrent use.
type spiller struct {
	budget  *budget
	written *atomic.Int64

	mutex sync.Mutex
	file  *spill.File // nil until it is needed
}

func (x *execution) newSpiller() *spiller {
	x.memory.spillers.Add(1)
	return &spiller{budget: &x.memory, written: &x.Stats.SpilledBytes}
}

// allowance returns the bytes past which the operator spills.
//
// The operators that are running share a third of what joins and reservations leave of the limit. A holder
// finds out that it is full after its slices have doubled, which takes a second third, and the last is for
// readers' buffers and for garbage.
func (s *spiller) allowance() int64 {
	b := s.budget
	if b.limit == 0 {
		return math.MaxInt64
	}
	const fewestBytes = 64 << 10 // a batch of two numbers, which is in memory whatever the limit
	left := max(b.limit-b.reserved.Load()-b.joined.Load(), b.limit/4)
	return max(left/3/b.spillers.Load(), fewestBytes)
}

// chunksInAllowance is how many chunks of spilled rows an operator has room for.
const chunksInAllowance = 256

// newRun returns an empty run in the operator's file.
func (s *spiller) newRun() (_ *spill.Run, err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.file == nil {
		if s.file, err = spill.Create(s.written); err != nil {
			return nil, err
		}
	}
	// Below a page, the calls of the system are most of the cost, and above 256 KB none of it.
	const fewestBytes, mostBytes = 4 << 10, 256 << 10
	return s.file.NewRun(int(min(max(s.allowance()/chunksInAllowance, fewestBytes), mostBytes))), nil
}

func (s *spiller) Close() {
	s.budget.spillers.Add(-1)
	if s.file != nil {
		_ = s.file.Close() // nothing in it is wanted any more
	}
}
