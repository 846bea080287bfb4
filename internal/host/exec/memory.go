package exec

import (
	"sync/atomic"

	"github.com/rhumb-geo/rhumb/internal/base/limit"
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
	if most := r.budget.limit; most > 0 && used > most {
		return types.Errorf(types.ExceededLocalMemoryLimit,
			"%s needs more than the memory limit of %s, and cannot spill to disk", r.holder, limit.Size(most))
	}
	return nil
}

func (r *reservation) release() {
	r.budget.used.Add(-r.bytes)
	r.bytes = 0
}
