package exec

import (
	"context"
	"math"
	"sync"

	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/types"
)

// backlogBytes is how far a thread may run ahead of the others, in results that wait for their turn.
// It is a batch of rows of 4 KB each, so that even with large geometries a thread seldom stands still.
const backlogBytes = 16 << 20

// sequencer restores the source's order to the batches of all threads.
//
// Each thread says which place it is working on. Since its places only grow, a batch's turn has come
// when no thread works on an earlier place or has one waiting. A batch whose turn has not come is
// copied, so that its thread can go on.
type sequencer struct {
	fields  []types.Field
	emit    func(types.Batch) error
	backlog int64

	mutex    sync.Mutex
	changed  sync.Cond
	lanes    []lane
	emitting bool // stays set after emit fails, so that nothing follows
	spare    []*types.BatchBuilder
}

type lane struct {
	place   table.Place
	waiting []waitingBatch
	bytes   int64
}

type waitingBatch struct {
	place table.Place
	rows  *types.BatchBuilder
}

var lastPlace = table.Place{Part: math.MaxInt64}

func isBefore(a, b table.Place) bool { return a.Part < b.Part || a.Part == b.Part && a.Row < b.Row }

// inOrder returns a sink that calls emit in the source's order, from one goroutine at a time.
func (x *execution) inOrder(fields []types.Field, emit func(types.Batch) error) sink {
	s := &sequencer{fields: fields, emit: emit, backlog: backlogBytes}
	if x.MemoryLimit > 0 {
		// Backlogs are outside the budget, so all together get only an eighth of the limit.
		s.backlog = min(s.backlog, x.MemoryLimit/int64(8*x.Threads))
	}
	s.changed.L = &s.mutex
	return sink{push: s.push, order: s}
}

func (s *sequencer) begin(ctx context.Context, threads int) (end func() bool) {
	s.lanes = make([]lane, threads)
	return context.AfterFunc(ctx, func() {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		s.changed.Broadcast()
	})
}

func (s *sequencer) reach(ctx context.Context, thread int, place table.Place) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.lanes[thread].place = place
	return s.flush(ctx)
}

func (s *sequencer) push(ctx context.Context, thread int, batch types.Batch) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	own := &s.lanes[thread]
	for own.bytes > s.backlog && ctx.Err() == nil {
		s.changed.Wait()
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if !s.emitting && len(own.waiting) == 0 && !isBefore(s.earliest().front(), own.place) {
		if err := s.deliver(batch); err != nil {
			return err
		}
	} else {
		rows := s.builder()
		s.unlocked(func() { rows.Append(batch, types.AllRows(batch.Rows)) })
		own.waiting, own.bytes = append(own.waiting, waitingBatch{own.place, rows}), own.bytes+rows.Size()
	}
	return s.flush(ctx)
}

// flush emits the waiting batches whose turn has come, unless another thread is already at it.
func (s *sequencer) flush(ctx context.Context) error {
	for !s.emitting && ctx.Err() == nil {
		first := s.earliest()
		if len(first.waiting) == 0 {
			break
		}
		rows := first.waiting[0].rows
		if err := s.deliver(rows.Batch()); err != nil {
			return err
		}
		first.waiting, first.bytes = first.waiting[1:], first.bytes-rows.Size()
		rows.Reset()
		s.spare = append(s.spare, rows)
		s.changed.Broadcast()
	}
	return ctx.Err()
}

// earliest returns the lane that the next batch has to come from.
func (s *sequencer) earliest() *lane {
	first := &s.lanes[0]
	for i := range s.lanes {
		// Threads at one place, as in a join's last pass, do not wait for each other.
		if l := &s.lanes[i]; isBefore(l.front(), first.front()) || l.front() == first.front() && len(l.waiting) > len(first.waiting) {
			first = l
		}
	}
	return first
}

func (l *lane) front() table.Place {
	if len(l.waiting) > 0 {
		return l.waiting[0].place
	}
	return l.place
}

func (s *sequencer) deliver(batch types.Batch) (err error) {
	s.emitting = true
	s.unlocked(func() { err = s.emit(batch) })
	s.emitting = err != nil
	return err
}

func (s *sequencer) unlocked(work func()) {
	s.mutex.Unlock()
	defer s.mutex.Lock()
	work()
}

func (s *sequencer) builder() *types.BatchBuilder {
	if last := len(s.spare) - 1; last >= 0 {
		rows := s.spare[last]
		s.spare = s.spare[:last]
		return rows
	}
	return types.NewBatchBuilder(s.fields)
}
