package join

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/dustin/go-humanize"

	"github.com/rhumb-geo/rhumb/internal/base/limit"
	"github.com/rhumb-geo/rhumb/internal/base/share"
	"github.com/rhumb-geo/rhumb/types"
)

// Join is one run of a plan. Its workers take it through four steps, each of which has to end on all
// goroutines before the next begins: [Worker.Build], [Join.Seal], [Worker.Probe] and [Worker.Drain].
// After an error, only Close is left.
type Join struct {
	plan *Plan

	mutex    sync.Mutex // guards the three below until the join is sealed
	stored   *types.BatchBuilder
	arrivals []arrival
	spilled  *spilled // nil while the build side fits in memory

	sealed  bool
	block   *block
	order   []int32 // the block's rows by place
	matched marks   // of the build side
	drained atomic.Bool
	tried   atomic.Int64 // pairs, when there is no index
}

// arrival is where a batch of the build side has been stored.
type arrival struct {
	place      Place
	start, end int
}

// Start begins a run, which must be closed.
func (p *Plan) Start() *Join {
	return &Join{plan: p, stored: types.NewBatchBuilder(p.inputs[p.build].fields())}
}

// store copies a carried batch into memory, unless the join has spilled and so returns where it goes.
func (j *Join) store(ctx context.Context, batch types.Batch, place Place) (*spilled, error) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	if j.spilled != nil {
		return j.spilled, nil
	}
	start := j.stored.Len()
	if start+batch.Rows > math.MaxInt32 {
		return nil, types.Errorf(types.ExceededLocalMemoryLimit,
			"a join holds at most %d rows in memory; set a memory limit, so that it spills", math.MaxInt32)
	}
	j.stored.Append(batch, types.AllRows(batch.Rows))
	j.arrivals = append(j.arrivals, arrival{place, start, j.stored.Len()})
	most := j.plan.spec.MemoryLimit
	if most <= 0 || footprint(j.stored) <= most {
		return nil, nil
	}
	if j.plan.method.NeedsAllRows || j.plan.cell != nil {
		return nil, types.Errorf(types.ExceededLocalMemoryLimit,
			"the %s side of the %s join%s exceeds the memory limit of %s, and this join cannot spill",
			j.plan.build, j.plan.method.Name, j.plan.basis, limit.Size(most))
	}
	return nil, j.startSpilling(ctx)
}

func (j *Join) startSpilling(ctx context.Context) (err error) {
	if j.spilled, err = newSpilled(j.plan); err != nil {
		return err
	}
	rows, router := j.stored.Batch(), &router{plan: j.plan}
	for _, a := range j.arrivals {
		if err := cmp.Or(j.spilled.hold(router, rows.Slice(a.start, a.end)), ctx.Err()); err != nil {
			return err
		}
	}
	j.stored, j.arrivals = nil, nil
	return nil
}

// Seal ends the build side, and indexes it on up to [Spec.Threads] goroutines.
func (j *Join) Seal(ctx context.Context) (err error) {
	if j.sealed {
		return outOfTurn("Seal")
	}
	if j.spilled != nil {
		err = j.spilled.partition(ctx)
		j.sealed = err == nil
		return err
	}
	slices.SortStableFunc(j.arrivals, func(a, b arrival) int {
		return cmp.Or(cmp.Compare(a.place.Part, b.place.Part), cmp.Compare(a.place.Row, b.place.Row))
	})
	j.order = make([]int32, 0, j.stored.Len())
	for _, a := range j.arrivals {
		for row := a.start; row < a.end; row++ {
			j.order = append(j.order, int32(row))
		}
	}
	j.matched.bits = newBits(int64(len(j.order)))
	j.block, err = j.plan.newBlock(share.WithThreads(ctx, j.plan.spec.Threads), j.stored.Batch(), j.order, j.plan.cell)
	j.sealed = err == nil
	return err
}

func outOfTurn(step string) error {
	return types.Errorf(types.GenericUserError, "%s is out of turn: a join is built, sealed once, probed and drained", step)
}

// Size returns roughly the bytes of memory that the build side takes with its index, which is what
// [Spec.MemoryLimit] bounds. It is 0 once the join has spilled.
func (j *Join) Size() int64 {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	if j.stored == nil {
		return 0
	}
	return footprint(j.stored)
}

// manyPairs take about a second with a cheap condition, and minutes with a spatial one.
const manyPairs = 10_000_000

// notePairs warns once a join that found no index in its condition has many pairs to try.
func (j *Join) notePairs(probes int, b *block) {
	p := j.plan
	if p.method != nestedLoop || p.residual == nil || p.spec.Warn == nil {
		return
	}
	count := int64(probes) * int64(len(b.eligible))
	if total := j.tried.Add(count); total >= manyPairs && total-count < manyPairs {
		p.spec.Warn(fmt.Sprintf("a join tests all pairs of rows, over %s of them: its condition has no equality, "+
			"spatial predicate or distance limit between the two sides that an index could use", humanize.Comma(manyPairs)))
	}
}

// Close frees the temporary files, once no worker is in a call.
func (j *Join) Close() error {
	spilled := j.spilled
	j.spilled, j.stored, j.block, j.sealed = nil, nil, nil, false
	if spilled == nil {
		return nil
	}
	return spilled.close()
}
