package join

import (
	"context"
	"errors"
	"slices"

	"github.com/rhumb-geo/rhumb/internal/base/reuse"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/types"
)

// Emit receives 1 to 4,096 rows of a join's output, as dictionary columns that are valid until it
// returns. Its error ends the call that it was passed to, and is returned unchanged.
type Emit func(types.Batch) error

// Worker does one goroutine's share of a join. It must be closed.
type Worker struct {
	join     *Join
	plan     *Plan
	carriers [2]*carrier
	matcher  *matcher
	router   router
	matched  marks // of the probe batch
	lone     []int32
}

// NewWorker returns a worker, which can take part in any of the steps.
func (j *Join) NewWorker() *Worker {
	p := j.plan
	return &Worker{
		join: j, plan: p, matcher: newMatcher(p), router: router{plan: p},
		carriers: [2]*carrier{Left: p.newCarrier(Left), Right: p.newCarrier(Right)},
	}
}

// Build adds a batch of the build side, and copies what it needs of it.
func (w *Worker) Build(ctx context.Context, batch types.Batch, place Place) error {
	if w.join.sealed {
		return outOfTurn("Build")
	}
	return inSlices(batch, func(batch types.Batch) error {
		carried, err := w.carriers[w.plan.build].carry(ctx, batch)
		if err != nil {
			return err
		}
		spilled, err := w.join.store(ctx, carried, place)
		if spilled == nil {
			return err
		}
		return spilled.hold(&w.router, carried)
	})
}

// inSlices cuts a large batch, so that buffers stay in cache and a memory limit is noticed in time.
func inSlices(batch types.Batch, each func(types.Batch) error) error {
	if batch.Rows <= table.BatchRows {
		return each(batch)
	}
	for start := 0; start < batch.Rows; start += table.BatchRows {
		if err := each(batch.Slice(start, min(start+table.BatchRows, batch.Rows))); err != nil {
			return err
		}
	}
	return nil
}

// Probe joins a batch of the other side. It emits the batch's pairs in order of its rows, and then
// those of its rows that the kind of join gives alone. A join that has spilled leaves both to Drain.
func (w *Worker) Probe(ctx context.Context, batch types.Batch, emit Emit) error {
	j, build, probe := w.join, w.plan.build, w.plan.build.Other()
	if !j.sealed {
		return outOfTurn("Probe")
	}
	return inSlices(batch, func(batch types.Batch) error {
		carried, err := w.carriers[probe].carry(ctx, batch)
		if err != nil {
			return err
		}
		if j.spilled != nil {
			return j.spilled.scatter(&w.router, probe, carried)
		}
		reuse.Sized(&w.matched.bits, (batch.Rows+31)/32)
		clear(w.matched.bits)
		var matched [2]*marks
		matched[build], matched[probe] = &j.matched, &w.matched
		if err := w.match(ctx, j.block, carried, matched, emit); err != nil {
			return err
		}
		return w.emitLone(ctx, probe, carried, types.AllRows(batch.Rows), &w.matched, emit)
	})
}

// match emits and marks the pairs of a block and a carried batch.
func (w *Worker) match(ctx context.Context, b *block, probes types.Batch, matched [2]*marks, emit Emit) error {
	m, kind := w.matcher, w.plan.spec.Kind
	m.settled = nil
	if !kind.givesPairs() {
		m.settled = matched[Left]
	}
	if err := m.begin(ctx, b, probes); err != nil {
		return err
	}
	w.join.notePairs(len(m.rows), b)
	for {
		found, err := m.next(ctx)
		if err != nil || len(found[Left]) == 0 {
			return err
		}
		for side, rows := range found {
			if kind.tracks(Side(side)) {
				matched[side].add(rows)
			}
		}
		if kind.givesPairs() {
			if err := emit(m.gather(w.plan.output, found)); err != nil {
				return err
			}
		}
	}
}

// emitLone emits those of rows that the kind of join gives without a partner.
func (w *Worker) emitLone(ctx context.Context, side Side, batch types.Batch, rows []int32, matched *marks, emit Emit) error {
	kind := w.plan.spec.Kind
	if !kind.tracks(side) {
		return nil
	}
	w.matcher.batches[side] = batch
	for rows := range slices.Chunk(rows, table.BatchRows) {
		w.lone = slices.DeleteFunc(append(w.lone[:0], rows...), func(row int32) bool { return matched.has(row) != (kind == Semi) })
		if err := ctx.Err(); err != nil {
			return err
		}
		if len(w.lone) == 0 {
			continue
		}
		var lone pairs
		lone[side] = w.lone
		if err := emit(w.matcher.gather(w.plan.output, lone)); err != nil {
			return err
		}
	}
	return nil
}

// Drain emits what remains: the build rows that the kind of join gives alone, or all of a join that
// has spilled. Any number of workers may drain at once, and the output is whole when all have returned.
func (w *Worker) Drain(ctx context.Context, emit Emit) error {
	switch j := w.join; {
	case !j.sealed:
		return outOfTurn("Drain")
	case j.spilled != nil:
		return w.drainSpilled(ctx, j.spilled, emit)
	case j.drained.Swap(true):
		return nil
	default:
		return w.emitLone(ctx, w.plan.build, j.block.rows, j.order, &j.matched, emit)
	}
}

// Close frees what the condition's functions hold.
func (w *Worker) Close() error {
	return errors.Join(w.carriers[Left].close(), w.carriers[Right].close(), w.matcher.close())
}
