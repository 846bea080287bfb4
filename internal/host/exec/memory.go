package exec

import (
	"sync/atomic"

	"github.com/dustin/go-humanize"

	"github.com/rhumb-geo/rhumb/types"
)

// budget counts the memory that a run's operators hold from batch to batch. A limit of 0 is none.
type budget struct {
	limit int64
	used  atomic.Int64
}

// reservation is one holder's part of a budget. It belongs to one goroutine at a time.
type reservation struct {
	budget *budget
	holder string
	bytes  int64
}

func (b *budget) reserve(holder string) *reservation { return &reservation{budget: b, holder: holder} }

// resize records what is held now, and fails if the run is then over its limit.
func (r *reservation) resize(bytes int64) error {
	used := r.budget.used.Add(bytes - r.bytes)
	r.bytes = bytes
	if limit := r.budget.limit; limit > 0 && used > limit {
		return types.Errorf(types.ExceededLocalMemoryLimit,
			"%s needs more than the memory limit of %s, and cannot spill to disk", r.holder, humanize.IBytes(uint64(limit)))
	}
	return nil
}

func (r *reservation) release() {
	r.budget.used.Add(-r.bytes)
	r.bytes = 0
}
