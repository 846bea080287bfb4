package columnfile

import (
	"errors"
	"math"
	"slices"

	"github.com/rhumb-geo/rhumb/internal/algo/hilbert"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/types"
)

// deferredWriter holds rows back until their kinds, which decide a native layout, and their order are known.
type deferredWriter struct {
	fields  []types.Field // with the kinds seen so far
	options WriterOptions
	open    func([]types.Field) table.Sink
	rows    *spool
	boxes   []types.Box // of the first geometry column, when sorting
}

func newDeferredWriter(fields []types.Field, options WriterOptions, budget int64, open func([]types.Field) table.Sink) table.Sink {
	w := &deferredWriter{fields: slices.Clone(fields), options: options, open: open, rows: newSpool(fields, budget)}
	for i := range w.fields {
		w.fields[i].Kinds = 0
	}
	return w
}

func (w *deferredWriter) Write(batch types.Batch) (err error) {
	defer explainWriting(&err)
	sorts := w.options.Sort
	if sorts && len(w.boxes)+batch.Rows > math.MaxInt32 {
		return types.Errorf(types.NotSupported, "sorting is limited to %d rows", math.MaxInt32)
	}
	for i, column := range batch.Columns {
		if !w.fields[i].IsSpatial() {
			continue
		}
		values := types.Values[types.Geometry](column)
		for row, position := range column.Positions() {
			box := types.EmptyBox()
			if !column.IsNull(int32(row)) {
				box, w.fields[i].Kinds = values[position].Box(), w.fields[i].Kinds.With(values[position])
			}
			if sorts {
				w.boxes = append(w.boxes, box)
			}
		}
		sorts = false
	}
	w.options.Stats.RowsHeld.Add(int64(batch.Rows))
	return w.rows.add(batch, types.AllRows(batch.Rows))
}

func (w *deferredWriter) Finish() (err error) {
	defer explainWriting(&err)
	defer func() { err = errors.Join(err, w.rows.close()) }()
	sink := w.open(w.fields)
	write := func(batch types.Batch) error {
		defer w.options.Stats.RowsWritten.Add(int64(batch.Rows))
		if err := w.options.Context.Err(); err != nil {
			return err
		}
		return sink.Write(batch)
	}
	switch {
	case !w.options.Sort:
		err = w.rows.replay(write)
	case w.rows.file == nil:
		err = inBatches(w.rows.memory.Batch(), hilbert.Order(w.options.Context, w.boxes), write)
	default:
		err = w.sortThroughFiles(hilbert.Order(w.options.Context, w.boxes), write)
	}
	if err != nil {
		return err
	}
	return sink.Finish()
}

// sortThroughFiles deals the rows into buckets, each a stretch of the order that fits in memory,
// and then sorts one bucket at a time.
func (w *deferredWriter) sortThroughFiles(order []int32, write func(types.Batch) error) (err error) {
	const mostBuckets = 512 // each may have an open file
	w.boxes = nil
	stretch := len(order)/int(min(w.rows.spilled/w.rows.budget+1, mostBuckets)) + 1
	stretches := slices.Collect(slices.Chunk(order, stretch))
	buckets, bucketOf := make([]*spool, len(stretches)), make([]uint16, len(order))
	for i, rows := range stretches {
		buckets[i] = newSpool(w.rows.fields, w.rows.budget/int64(len(buckets)))
		defer func() { err = errors.Join(err, buckets[i].close()) }()
		for _, row := range rows {
			bucketOf[row] = uint16(i)
		}
	}
	if err := w.deal(buckets, bucketOf); err != nil {
		return err
	}
	gathered := types.NewBatchBuilder(w.rows.fields)
	for i, rows := range stretches {
		gathered.Reset()
		err := buckets[i].replay(func(batch types.Batch) error {
			gathered.Append(batch, types.AllRows(batch.Rows))
			return w.options.Context.Err()
		})
		// A bucket has its rows in the order in which they came.
		arrived := slices.Sorted(slices.Values(rows))
		for j, row := range rows {
			place, _ := slices.BinarySearch(arrived, row)
			rows[j] = int32(place)
		}
		if err = errors.Join(err, buckets[i].close()); err == nil {
			err = inBatches(gathered.Batch(), rows, write)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *deferredWriter) deal(buckets []*spool, bucketOf []uint16) error {
	selections := make([][]int32, len(buckets))
	err := w.rows.replay(func(batch types.Batch) error {
		for row, bucket := range bucketOf[:batch.Rows] {
			selections[bucket] = append(selections[bucket], int32(row))
		}
		bucketOf = bucketOf[batch.Rows:]
		for i, rows := range selections {
			if err := buckets[i].add(batch, rows); err != nil {
				return err
			}
			selections[i] = rows[:0]
		}
		return w.options.Context.Err()
	})
	return errors.Join(err, w.rows.close())
}
