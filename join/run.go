package join

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"golang.org/x/sync/errgroup"

	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/serde"
)

// Output says how [Plan.Run] gives its rows. Their schema is [serde.FieldsToArrow] of [Plan.Fields].
type Output struct {
	// Emit is called by one goroutine at a time, and never again after it has failed.
	Emit EmitRecord
	// Encoding is that of geometry columns. The zero value is GeoArrow's WKB.
	Encoding serde.GeometryEncoding
	// Allocator, if not nil, replaces Go's memory for the records.
	Allocator memory.Allocator
}

// Run joins two streams of records, on [Spec.Threads] goroutines. It reads all of the build side and
// then streams the other, as an [ArrowWorker] reads them, and releases neither reader. With more than
// one thread, or once the join has spilled, the output is in no particular order.
func (p *Plan) Run(ctx context.Context, left, right array.RecordReader, output Output) (err error) {
	j := p.Start()
	workers := make([]*ArrowWorker, max(p.spec.Threads, 1))
	for i := range workers {
		workers[i] = j.NewArrowWorker(output.Encoding, output.Allocator)
	}
	defer func() {
		for _, w := range workers {
			err = errors.Join(err, w.Close())
		}
		err = errors.Join(err, j.Close())
	}()
	streams := [2]*stream{Left: {side: Left, reader: left}, Right: {side: Right, reader: right}}
	emit := oneAtATime(output.Emit)

	if err := onEach(ctx, workers, func(ctx context.Context, w *ArrowWorker) error {
		return streams[p.build].share(ctx, func(record arrow.RecordBatch, firstRow int64) error {
			return w.Build(ctx, record, Place{Row: firstRow})
		})
	}); err != nil {
		return err
	}
	if err := j.Seal(ctx); err != nil {
		return err
	}
	if err := onEach(ctx, workers, func(ctx context.Context, w *ArrowWorker) error {
		return streams[p.build.Other()].share(ctx, func(record arrow.RecordBatch, _ int64) error { return w.Probe(ctx, record, emit) })
	}); err != nil {
		return err
	}
	return onEach(ctx, workers, func(ctx context.Context, w *ArrowWorker) error { return w.Drain(ctx, emit) })
}

// onEach runs a step on all workers at once. The first error stops the others.
func onEach(ctx context.Context, workers []*ArrowWorker, step func(context.Context, *ArrowWorker) error) error {
	group, ctx := errgroup.WithContext(ctx)
	for _, w := range workers {
		group.Go(func() error { return step(ctx, w) })
	}
	return group.Wait()
}

func oneAtATime(emit EmitRecord) EmitRecord {
	var mutex sync.Mutex
	var err error
	return func(record arrow.RecordBatch) error {
		mutex.Lock()
		defer mutex.Unlock()
		if err == nil {
			err = emit(record)
		}
		return err
	}
}

// stream deals a reader's rows out in slices, so that goroutines share even a single large record.
type stream struct {
	side   Side
	reader array.RecordReader

	mutex  sync.Mutex
	record arrow.RecordBatch // the reader's current one
	dealt  int64             // rows of record
	rows   int64             // dealt in all
	ended  bool
}

// share passes slices to use until none is left, with the number in the stream of each one's first row.
func (s *stream) share(ctx context.Context, use func(record arrow.RecordBatch, firstRow int64) error) error {
	for ctx.Err() == nil {
		slice, firstRow, err := s.next()
		if slice == nil {
			return err
		}
		err = use(slice, firstRow)
		slice.Release()
		if failure, inRow := errors.AsType[serde.ArrowRowError](err); inRow {
			return fmt.Errorf("row %d of the %s side: %w", firstRow+int64(failure.Row), s.side, failure.Err)
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

// next returns a slice for the caller to release, or nil at the end.
func (s *stream) next() (slice arrow.RecordBatch, firstRow int64, err error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for s.record == nil || s.dealt == s.record.NumRows() {
		s.ended = s.ended || !s.reader.Next()
		if s.ended {
			s.record = nil
			return nil, 0, s.reader.Err()
		}
		s.record, s.dealt = s.reader.RecordBatch(), 0
	}
	count := min(table.BatchRows, s.record.NumRows()-s.dealt)
	slice, firstRow = s.record.NewSlice(s.dealt, s.dealt+count), s.rows
	s.dealt, s.rows = s.dealt+count, s.rows+count
	return slice, firstRow, nil
}
