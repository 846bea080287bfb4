package exec

import (
	"context"
	"slices"
	"sync"

	"github.com/rhumb-geo/rhumb/internal/rows/keys"
	"github.com/rhumb-geo/rhumb/internal/rows/spill"
	"github.com/rhumb-geo/rhumb/types"
)

// sortedRun is spilled rows in order.
type sortedRun struct {
	chunks []sortedChunk
	// firsts has the keys of each chunk's first row.
	firsts *types.BatchBuilder
}

type sortedChunk struct {
	run   *spill.Run
	index int
}

func (s *sorting) keyFields() []types.Field {
	fields := make([]types.Field, len(s.by.places))
	for i, place := range s.by.places {
		fields[i] = s.fields[place]
	}
	return fields
}

func (s *sorting) newRun() *sortedRun {
	return &sortedRun{firsts: types.NewBatchBuilder(s.keyFields())}
}

// write appends rows to a run. Each thread encodes a stretch of them.
func (s *sorting) write(ctx context.Context, to *sortedRun, all types.Batch, rows []int32) error {
	stretches := s.x.stretches(rows)
	runs := make([]*spill.Run, len(stretches))
	err := s.x.inParallel(ctx, len(stretches), func(ctx context.Context, _, i int) (err error) {
		if runs[i], err = s.room.newRun(); err != nil {
			return err
		}
		if err := appendRows(ctx, runs[i], all, stretches[i]); err != nil {
			return err
		}
		return runs[i].Flush()
	})
	if err != nil {
		return err
	}
	var firsts []int32
	for i, run := range runs {
		start := 0
		for index := range run.Chunks() {
			to.chunks, firsts = append(to.chunks, sortedChunk{run, index}), append(firsts, stretches[i][start])
			start += run.ChunkRows(index)
		}
	}
	to.firsts.Append(pick(all, s.by.places), firsts)
	return nil
}

// appendRows adds any number of rows to a run, until the context ends.
func appendRows(ctx context.Context, run *spill.Run, all types.Batch, rows []int32) error {
	encoder := spill.NewEncoder(all.Columns)
	return inBatches(ctx, rows, func(rows []int32, _ int) error { return run.Append(encoder, rows) })
}

// mostRuns are merged at once. Each leaves up to a chunk over from one round of a merge for the next, and
// these should be a small part of what a round sorts.
const mostRuns = chunksInAllowance / 8

func (s *sorting) mergeAll(ctx context.Context, visit func(all types.Batch, rows []int32) error) error {
	// Each step merges no more neighbours than it takes to get down to mostRuns.
	for at := 0; len(s.runs) > mostRuns; at++ {
		if at >= len(s.runs)-1 {
			at = 0
		}
		end, merged := min(at+min(mostRuns, len(s.runs)-mostRuns+1), len(s.runs)), s.newRun()
		err := s.merge(ctx, s.runs[at:end], func(all types.Batch, rows []int32) error { return s.write(ctx, merged, all, rows) })
		if err != nil {
			return err
		}
		s.runs = slices.Replace(s.runs, at, end, merged)
	}
	return s.merge(ctx, s.runs, visit)
}

// merge gives the rows of some runs to visit, in order and up to the limit.
//
// Types compare whole columns, so it does not pick one row at a time from a heap. It reads the chunks in the
// order of their first rows until memory is full, and sorts them. No row that is still on disk comes before the
// first of the last chunk read, so the rows before that one are final. The rest stay for the next round.
func (s *sorting) merge(ctx context.Context, runs []*sortedRun, visit func(all types.Batch, rows []int32) error) error {
	m, err := s.newMerger(ctx, runs)
	if err != nil {
		return err
	}
	for wanted := s.limit; wanted > 0 && len(m.unread) > 0; {
		if err := m.fill(ctx); err != nil {
			return err
		}
		all := m.held.Batch()
		rows, err := s.x.arrange(ctx, all, m.heldBy, 0, all.Rows)
		if err != nil {
			return err
		}
		final := len(rows)
		if len(m.unread) > 0 {
			final = slices.Index(rows, m.lastFirst)
		}
		if err := visit(types.Batch{Columns: all.Columns[:len(s.fields)], Rows: all.Rows}, rows[:min(int64(final), wanted)]); err != nil {
			return err
		}
		wanted -= int64(final)
		m.held = types.NewBatchBuilder(m.heldFields)
		m.held.Append(all, rows[final:])
	}
	return nil
}

// merger reads the chunks of sorted runs into memory.
type merger struct {
	*sorting
	chunks []sortedChunk
	// The rows that are held have the number of their chunk as a last key, which keeps ties as they came.
	heldFields []types.Field
	heldBy     sortKeys
	readers    []*spill.Reader // by thread

	mutex  sync.Mutex // guards the rest
	unread []int32    // the chunks, in the order of their first rows
	held   *types.BatchBuilder
	// lastFirst is where held has the first row of the chunk that was last taken from unread.
	lastFirst int32
}

func (s *sorting) newMerger(ctx context.Context, runs []*sortedRun) (_ *merger, err error) {
	byChunk, fields := byLastColumn(s.fields)
	m := &merger{sorting: s, heldFields: fields, heldBy: s.by.then(byChunk), held: types.NewBatchBuilder(fields)}
	firsts := types.NewBatchBuilder(s.keyFields())
	for _, run := range runs {
		m.chunks = append(m.chunks, run.chunks...)
		firsts.Append(run.firsts.Batch(), types.AllRows(len(run.chunks)))
	}
	for range s.x.Threads {
		m.readers = append(m.readers, spill.NewReader(s.fields))
	}
	m.unread = counting(len(m.chunks))
	return m, keys.NewSorter(s.by.orders...).Sort(ctx, firsts.Batch().Columns, m.unread)
}

// fill reads on all threads until memory is full. It at least doubles the rows held, so that the rows which are
// sorted again in each round are never most of the work.
func (m *merger) fill(ctx context.Context) error {
	fewest, last := 2*m.held.Len(), int32(0)
	take := func() (int32, bool) {
		m.mutex.Lock()
		defer m.mutex.Unlock()
		if len(m.unread) == 0 || m.held.Len() > fewest && m.isFull(m.held) {
			return 0, false
		}
		last, m.unread = m.unread[0], m.unread[1:]
		return last, true
	}
	hold := func(chunk int32, batch types.Batch) {
		m.mutex.Lock()
		defer m.mutex.Unlock()
		if chunk == last {
			m.lastFirst = int32(m.held.Len())
		}
		batch.Columns = append(batch.Columns, types.ColumnOf(chunk).Repeat(0, batch.Rows))
		m.held.Append(batch, types.AllRows(batch.Rows))
	}
	return m.x.inParallel(ctx, m.x.Threads, func(ctx context.Context, thread, _ int) error {
		for chunk, ok := take(); ok && ctx.Err() == nil; chunk, ok = take() {
			batch, err := m.readers[thread].Read(m.chunks[chunk].run, m.chunks[chunk].index)
			if err != nil {
				return err
			}
			hold(chunk, batch)
		}
		return ctx.Err()
	})
}
