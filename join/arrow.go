package join

import (
	"context"
	"errors"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/rhumb-geo/rhumb/internal/base/limit"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

// EmitRecord receives 1 to 4,096 rows of a join's output, as flat arrays. The record is released when
// it returns, so it must retain what it keeps. Its error ends the call that it was passed to.
type EmitRecord func(arrow.RecordBatch) error

// ArrowWorker is a [Worker] whose batches are Arrow's. It belongs to one goroutine, and must be closed.
//
// A record has a column for each field of its side, which is read as that field's type by the rules of
// [serde.NewArrowReader] and may be flat, a dictionary or run-end encoded. Columns that are in neither
// the condition nor the output are not read. A value that cannot be read is a [serde.ArrowRowError].
type ArrowWorker struct {
	worker       *Worker
	build, probe *recordReader
	writer       *serde.ArrowWriter
}

// NewArrowWorker returns a worker whose output has geometry in the given encoding, in memory from the
// allocator. A nil allocator means Go's memory.
func (j *Join) NewArrowWorker(encoding serde.GeometryEncoding, allocator memory.Allocator) *ArrowWorker {
	p := j.plan
	return &ArrowWorker{
		worker: j.NewWorker(), build: p.newRecordReader(p.build), probe: p.newRecordReader(p.build.Other()),
		writer: serde.NewArrowWriter(p.Fields(), encoding, allocator),
	}
}

// Build is [Worker.Build]. The record need not outlive the call.
func (w *ArrowWorker) Build(ctx context.Context, record arrow.RecordBatch, place Place) error {
	return w.build.inSlices(record, func(batch types.Batch) error { return w.worker.Build(ctx, batch, place) })
}

// Probe is [Worker.Probe].
func (w *ArrowWorker) Probe(ctx context.Context, record arrow.RecordBatch, emit EmitRecord) error {
	write := w.writing(emit)
	return w.probe.inSlices(record, func(batch types.Batch) error { return w.worker.Probe(ctx, batch, write) })
}

// Drain is [Worker.Drain].
func (w *ArrowWorker) Drain(ctx context.Context, emit EmitRecord) error {
	return w.worker.Drain(ctx, w.writing(emit))
}

func (w *ArrowWorker) writing(emit EmitRecord) Emit {
	return func(batch types.Batch) error {
		record, err := w.writer.Write(batch, nil)
		if err != nil {
			return err
		}
		defer record.Release()
		return emit(record)
	}
}

// BeginPairs starts on a record of the probe side, for a caller that wants row numbers from
// [ArrowWorker.NextPairs] in place of Probe and Drain. The record must stay valid until the last of them.
// [Spec.Kind] and [Spec.Output] play no part. It fails if the build side has exceeded the memory limit.
func (w *ArrowWorker) BeginPairs(ctx context.Context, record arrow.RecordBatch) error {
	j, m := w.worker.join, w.worker.matcher
	if !j.sealed {
		return outOfTurn("BeginPairs")
	}
	if j.spilled != nil {
		return types.Errorf(types.ExceededLocalMemoryLimit,
			"the build side exceeds the memory limit of %s, so its rows have no numbers", limit.Size(j.plan.spec.MemoryLimit))
	}
	batch, err := w.probe.read(record, 0)
	if err == nil {
		batch, err = w.worker.carriers[w.probe.side].carry(ctx, batch)
	}
	if err != nil {
		// The pairs still pending refer to memory that has just been overwritten.
		return errors.Join(err, m.release())
	}
	m.settled = nil
	return m.begin(ctx, j.block, batch)
}

// NextPairs returns up to 4,096 more pairs for which the condition is true, and none at the end. They
// are valid until the next call. Probe rows ascend, and count from the start of the record. Build rows
// count through the records in the order in which Build got them, so build from one goroutine.
func (w *ArrowWorker) NextPairs(ctx context.Context) (probeRows, buildRows []int32, err error) {
	found, err := w.worker.matcher.next(ctx)
	return found[w.probe.side], found[w.build.side], err
}

// Close frees what the condition's functions hold.
func (w *ArrowWorker) Close() error { return w.worker.Close() }

// recordReader decodes the columns that a join uses of one side's records, for one goroutine.
type recordReader struct {
	side    Side
	fields  []types.Field
	used    []int
	reader  *serde.ArrowReader
	columns []*types.Column
}

func (p *Plan) newRecordReader(side Side) *recordReader {
	fields := p.fields(side)
	return &recordReader{
		side: side, fields: fields, used: p.inputs[side].columns(),
		reader: serde.NewArrowReader(fields), columns: make([]*types.Column, len(fields)),
	}
}

// read returns a batch that is valid until the next call. Its errors count rows from firstRow.
func (r *recordReader) read(record arrow.RecordBatch, firstRow int64) (types.Batch, error) {
	if int(record.NumCols()) != len(r.fields) {
		return types.Batch{}, types.Errorf(types.GenericUserError,
			"the %s side of the join has %d columns, but its record has %d", r.side, len(r.fields), record.NumCols())
	}
	rows := int(record.NumRows())
	for i, field := range r.fields {
		if !slices.Contains(r.used, i) {
			r.columns[i] = types.NullColumn(field.Type, rows)
			continue
		}
		var err error
		if r.columns[i], err = r.reader.ReadColumn(i, record.Schema().Field(i), record.Column(i), nil); err != nil {
			return types.Batch{}, movedDown(err, firstRow)
		}
	}
	return types.Batch{Columns: r.columns, Rows: rows}, nil
}

// movedDown renumbers the row of an error from a slice, for the record that the slice was cut from.
func movedDown(err error, rows int64) error {
	if failure, inRow := errors.AsType[serde.ArrowRowError](err); inRow {
		failure.Row += int32(rows)
		return failure
	}
	return err
}

// inSlices decodes a record a slice at a time, so that a large one takes no more memory than a small one.
func (r *recordReader) inSlices(record arrow.RecordBatch, each func(types.Batch) error) error {
	for start := int64(0); start < record.NumRows(); start += table.BatchRows {
		slice := record.NewSlice(start, min(start+table.BatchRows, record.NumRows()))
		batch, err := r.read(slice, start)
		if err == nil {
			err = each(batch)
		}
		slice.Release()
		if err != nil {
			return err
		}
	}
	return nil
}
