package join

import (
	"context"

	"github.com/rhumb-geo/rhumb/internal/algo/kdb"
	"github.com/rhumb-geo/rhumb/internal/rows/spill"
	"github.com/rhumb-geo/rhumb/types"
)

// drainer is one worker's means to join spilled partitions.
type drainer struct {
	*spilled
	worker  *Worker
	emit    Emit
	readers [2]*spill.Reader
}

// drainSpilled joins partitions until none is left. Whoever finishes the last emits the lone rows.
func (w *Worker) drainSpilled(ctx context.Context, s *spilled, emit Emit) error {
	s.prepare.Do(func() {
		for side := range s.matched {
			s.matched[side] = newBits(s.tickets[side].Load())
		}
	})
	d := drainer{s, w, emit, [2]*spill.Reader{Left: spill.NewReader(s.fields(Left)), Right: spill.NewReader(s.fields(Right))}}
	count := int64(s.partitions())
	for partition := s.begun.Add(1) - 1; partition < count; partition = s.begun.Add(1) - 1 {
		if err := d.joinPartition(ctx, int(partition)); err != nil {
			return err
		}
		if s.finished.Add(1) < count {
			continue
		}
		if err := d.emitLone(ctx, Left); err != nil {
			return err
		}
		return d.emitLone(ctx, Right)
	}
	return nil
}

// joinPartition reads the probe side once for each block of the build side. More than one is needed
// where no cut can help: many rows on one spot or of one key, or a condition without an index.
func (d *drainer) joinPartition(ctx context.Context, partition int) error {
	build := d.plan.build
	run, probes := d.runs[build][partition], d.runs[build.Other()][partition]
	var cell *kdb.Leaf
	if d.tree != nil {
		cell = &d.cells[partition]
	}
	for chunk := 0; chunk < run.Chunks() && probes.Chunks() > 0; {
		rows := types.NewBatchBuilder(d.fields(build))
		for ; chunk < run.Chunks() && (rows.Len() == 0 || footprint(rows) < d.blockBytes()); chunk++ {
			batch, err := d.readers[build].Read(run, chunk)
			if err != nil {
				return err
			}
			rows.Append(batch, types.AllRows(batch.Rows))
		}
		if err := d.joinBlock(ctx, rows.Batch(), cell, probes); err != nil {
			return err
		}
	}
	return nil
}

func (d *drainer) joinBlock(ctx context.Context, rows types.Batch, cell *kdb.Leaf, probes *spill.Run) error {
	b, err := d.plan.newBlock(ctx, rows, types.AllRows(rows.Rows), cell)
	if err != nil {
		return err
	}
	build, probe := d.plan.build, d.plan.build.Other()
	var matched [2]*marks
	matched[build] = d.marksOf(build, rows)
	for chunk := range probes.Chunks() {
		batch, err := d.readers[probe].Read(probes, chunk)
		if err != nil {
			return err
		}
		matched[probe] = d.marksOf(probe, batch)
		if err := d.worker.match(ctx, b, batch, matched, d.emit); err != nil {
			return err
		}
	}
	return d.worker.matcher.release()
}

func (d *drainer) emitLone(ctx context.Context, side Side) error {
	if !d.plan.spec.Kind.tracks(side) {
		return nil
	}
	var firstCopies []int32
	for _, run := range d.runs[side] {
		for chunk := range run.Chunks() {
			batch, err := d.readers[side].Read(run, chunk)
			if err != nil {
				return err
			}
			matched := d.marksOf(side, batch)
			firstCopies = firstCopies[:0]
			for row, ticket := range matched.tickets {
				if ticket%2 == 0 {
					firstCopies = append(firstCopies, int32(row))
				}
			}
			if err := d.worker.emitLone(ctx, side, batch, firstCopies, matched, d.emit); err != nil {
				return err
			}
		}
	}
	return nil
}
