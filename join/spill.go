package join

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/rhumb-geo/rhumb/internal/algo/kdb"
	"github.com/rhumb-geo/rhumb/internal/rows/spill"
	"github.com/rhumb-geo/rhumb/types"
)

// mostSpilledPartitions bounds the write buffers, which at their least, 4 KB for each side, take 8 MB.
// Larger partitions are joined in several blocks.
const mostSpilledPartitions = 1024

// spilled is a join whose build side outgrew memory. That side is first held in one file, since only
// a sample of all of it can place the cuts. Then both sides are scattered over partitions: by cell, by
// the hash of the equality keys or, failing both, into one. Each partition is joined in blocks that fit.
type spilled struct {
	plan    *Plan
	written *atomic.Int64

	heldFile    *spill.File
	held        *spill.Run
	sampleMutex sync.Mutex
	sample      kdb.Sample

	file  *spill.File
	tree  *kdb.Tree // nil unless the method has boxes
	cells []kdb.Leaf
	// runs has each side's partitions, and lastly its rows that cannot match.
	runs [2][]*spill.Run
	// A row may meet its partners in several partitions and blocks, so each row of a tracked side has a
	// ticket to one bit of matched. The rows that stand alone are emitted after the last partition.
	tickets [2]atomic.Int64
	matched [2][]atomic.Uint32
	prepare sync.Once

	begun, finished atomic.Int64 // partitions
}

// ticket holds a row's number, doubled, plus 1 in all its copies but the first.
var ticket = types.Field{Type: types.Bigint}

func newSpilled(p *Plan) (*spilled, error) {
	s := &spilled{plan: p, written: p.spec.SpilledBytes, sample: kdb.Sample{Capacity: sampleBoxes}}
	if s.written == nil {
		s.written = new(atomic.Int64)
	}
	var err error
	if s.heldFile, err = spill.Create(s.written); err != nil {
		return nil, err
	}
	s.held = s.heldFile.NewRun(s.chunkBytes(1))
	return s, nil
}

// blockBytes is each draining worker's share of the limit.
func (s *spilled) blockBytes() int64 {
	return max(s.plan.spec.MemoryLimit/int64(max(s.plan.spec.Threads, 1)), s.plan.leastBlockBytes)
}

// chunkBytes keeps the buffers of both sides' runs to a quarter of the limit, and each from 4 to 64 KB:
// a page, and enough that a write costs little beside its bytes.
func (s *spilled) chunkBytes(runs int) int {
	least := s.plan.leastBlockBytes
	return int(min(max(s.plan.spec.MemoryLimit/int64(8*runs), least/256), least/16))
}

// hold adds a carried batch of the build side.
func (s *spilled) hold(r *router, batch types.Batch) error {
	if s.plan.boxes != nil {
		_, boxes := r.locate(s.plan.build, batch)
		s.sampleMutex.Lock()
		addToSample(&s.sample, boxes)
		s.sampleMutex.Unlock()
	}
	return s.held.Append(spill.NewEncoder(batch.Columns), types.AllRows(batch.Rows))
}

// partition scatters the held rows, and frees their file.
func (s *spilled) partition(ctx context.Context) error {
	if err := s.createPartitions(ctx); err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	build, threads := s.plan.build, max(s.plan.spec.Threads, 1)
	for thread := range threads {
		group.Go(func() error {
			r, reader := &router{plan: s.plan}, spill.NewReader(s.plan.inputs[build].fields())
			for i := thread; i < s.held.Chunks() && ctx.Err() == nil; i += threads {
				batch, err := reader.Read(s.held, i)
				if err == nil {
					err = s.scatter(r, build, batch)
				}
				if err != nil {
					return err
				}
			}
			return ctx.Err()
		})
	}
	err := errors.Join(group.Wait(), s.heldFile.Close())
	s.heldFile, s.held, s.sample = nil, nil, kdb.Sample{}
	return err
}

func (s *spilled) createPartitions(ctx context.Context) (err error) {
	// Partitions aim at half a block, so that few need two. In memory a value takes up to twice its
	// spilled bytes, and 32 for its slot.
	rows, bytes := s.held.Size()
	needed := 2*bytes + rows*int64(indexBytesPerRow+32*len(s.plan.inputs[s.plan.build].carried))
	count := min(max(int(2*needed/s.blockBytes())+1, s.plan.spec.Partitions), mostSpilledPartitions)
	switch {
	case s.plan.boxes != nil:
		if s.tree, err = newPartitioning(ctx, s.sample.Boxes, count); err != nil {
			return err
		}
		s.cells, _ = s.tree.Leaves()
		count = len(s.cells)
	case s.plan.method.EqualKeys == 0:
		count = 1
	}
	if s.file, err = spill.Create(s.written); err != nil {
		return err
	}
	for side := range s.runs {
		for range count + 1 {
			s.runs[side] = append(s.runs[side], s.file.NewRun(s.chunkBytes(count)))
		}
	}
	return nil
}

func (s *spilled) partitions() int { return len(s.runs[Left]) - 1 }

// scatter writes each row of a carried batch to its partitions.
func (s *spilled) scatter(r *router, side Side, batch types.Batch) error {
	var rows, partitions []int32
	if s.tree != nil {
		rows, partitions = r.byCell(s.tree, side, batch)
	} else {
		rows, partitions = r.byKey(s.partitions(), side, batch)
	}
	var arena types.Arena
	var copies types.Batch
	if s.plan.spec.Kind.tracks(side) {
		var tickets []int64
		rows, partitions, tickets = s.issueTickets(side, batch.Rows, rows, partitions)
		copies = batch.Take(rows, &arena)
		copies.Columns = append(copies.Columns, types.ColumnOf(tickets...))
	} else {
		copies = batch.Take(rows, &arena)
	}
	encoder := spill.NewEncoder(copies.Columns)
	starts, sorted := sortByGroup(types.AllRows(copies.Rows), partitions, len(s.runs[side]))
	for i, run := range s.runs[side] {
		if members := sorted[starts[i]:starts[i+1]]; len(members) > 0 {
			if err := run.Append(encoder, members); err != nil {
				return err
			}
		}
	}
	return nil
}

// issueTickets numbers a batch's rows, and sends those that went nowhere to the last run.
func (s *spilled) issueTickets(side Side, count int, rows, partitions []int32) (_, _ []int32, tickets []int64) {
	first := s.tickets[side].Add(int64(count)) - int64(count)
	rows, partitions, tickets = slices.Clip(rows), slices.Clip(partitions), make([]int64, len(rows), len(rows)+count)
	copies := make([]int64, count)
	for i, row := range rows {
		tickets[i], copies[row] = 2*(first+int64(row))+copies[row], 1
	}
	for row, sent := range copies {
		if sent == 0 {
			rows, partitions = append(rows, int32(row)), append(partitions, int32(s.partitions()))
			tickets = append(tickets, 2*(first+int64(row)))
		}
	}
	return rows, partitions, tickets
}

// fields describes the rows of a side's partitions.
func (s *spilled) fields(side Side) []types.Field {
	if s.plan.spec.Kind.tracks(side) {
		return append(s.plan.inputs[side].fields(), ticket)
	}
	return s.plan.inputs[side].fields()
}

// marksOf returns the marks of a flat batch from a side's partitions.
func (s *spilled) marksOf(side Side, batch types.Batch) *marks {
	if !s.plan.spec.Kind.tracks(side) {
		return nil
	}
	return &marks{s.matched[side], types.Values[int64](batch.Columns[len(batch.Columns)-1])}
}

func (s *spilled) close() (err error) {
	for _, file := range []*spill.File{s.heldFile, s.file} {
		if file != nil {
			err = errors.Join(err, file.Close())
		}
	}
	return err
}
