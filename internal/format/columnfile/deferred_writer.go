package columnfile

import (
	"errors"
	"math"
	"slices"

	"github.com/rhumb-geo/rhumb/internal/algo/hilbert"
	"github.com/rhumb-geo/rhumb/internal/rows/provenance"
	"github.com/rhumb-geo/rhumb/internal/rows/spill"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/types"
)

// heldBytes is how much of a table a writer keeps in memory.
const heldBytes = 256 << 20

// deferredWriter holds rows back until their kinds, which decide a native layout, their order and
// their dictionaries are known.
type deferredWriter struct {
	fields  []types.Field // with the kinds seen so far
	options WriterOptions
	open    func([]types.Field) table.Sink
	boxes   []types.Box // of the primary geometry column, when sorting

	// The latest rows are in memory. Whenever they reach the budget, they move to the end of the run.
	budget       int64
	latest       *types.BatchBuilder
	file         *spill.File // nil until then
	run          *spill.Run
	spilledBytes int64 // the size that the run's rows had in memory
}

func newDeferredWriter(fields []types.Field, options WriterOptions, budget int64, open func([]types.Field) table.Sink) table.Sink {
	w := &deferredWriter{
		fields: slices.Clone(fields), options: options, open: open, budget: budget, latest: types.NewBatchBuilder(fields),
	}
	for i := range w.fields {
		w.fields[i].Kinds = 0
	}
	return w
}

func (w *deferredWriter) Write(batch types.Batch) (err error) {
	defer explainWriting(&err)
	primary := provenance.PrimaryGeometry(w.fields)
	if w.options.Sort && len(w.boxes)+batch.Rows > math.MaxInt32 {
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
			if w.options.Sort && i == primary {
				w.boxes = append(w.boxes, box)
			}
		}
	}
	w.options.Stats.RowsHeld.Add(int64(batch.Rows))
	w.latest.Append(batch, types.AllRows(batch.Rows))
	if w.latest.Size() < w.budget {
		return nil
	}
	return w.spill()
}

func (w *deferredWriter) spill() (err error) {
	if w.file == nil {
		if w.file, err = spill.Create(nil); err != nil {
			return err
		}
		w.run = w.file.NewRun(batchBytes)
	}
	rows := w.latest.Batch()
	w.spilledBytes += w.latest.Size()
	w.latest = types.NewBatchBuilder(w.fields)
	return w.run.Append(spill.NewEncoder(rows.Columns), types.AllRows(rows.Rows))
}

func (w *deferredWriter) Finish() (err error) {
	defer explainWriting(&err)
	defer func() { err = errors.Join(err, w.release()) }()
	sink := w.open(w.fields)
	if file, ok := sink.(*ipcWriter); ok {
		if err := w.replay(file.completeDictionaries); err != nil {
			return err
		}
	}
	write := func(batch types.Batch) error {
		defer w.options.Stats.RowsWritten.Add(int64(batch.Rows))
		if err := w.options.Context.Err(); err != nil {
			return err
		}
		return sink.Write(batch)
	}
	switch {
	case len(w.boxes) == 0:
		err = w.replay(write)
	case w.file == nil:
		err = inBatches(w.latest.Batch(), hilbert.Order(w.options.Context, w.boxes), write)
	default:
		err = w.sortExternally(hilbert.Order(w.options.Context, w.boxes), write)
	}
	if err != nil {
		return err
	}
	return sink.Finish()
}

// replay passes all rows to use, in the order in which they came.
func (w *deferredWriter) replay(use func(types.Batch) error) error {
	if w.file != nil {
		if err := spill.NewReader(w.fields).Each(w.run, use); err != nil {
			return err
		}
	}
	return inBatches(w.latest.Batch(), types.AllRows(w.latest.Len()), use)
}

// release gives up the rows as they came. A second call does nothing.
func (w *deferredWriter) release() error {
	file := w.file
	w.file, w.run, w.latest = nil, nil, nil
	if file == nil {
		return nil
	}
	return file.Close()
}

// sortExternally distributes the rows among buckets, each a range of the order that fits in memory,
// and then sorts one bucket at a time.
func (w *deferredWriter) sortExternally(order []int32, write func(types.Batch) error) (err error) {
	// Each bucket gathers a chunk in memory, and all those have to fit too.
	const mostBuckets = heldBytes / batchBytes
	w.boxes = nil
	file, err := spill.Create(nil)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	bucketRows := len(order)/int(min(w.spilledBytes/w.budget+1, mostBuckets)) + 1
	ranges := slices.Collect(slices.Chunk(order, bucketRows))
	buckets, bucketOf := make([]*spill.Run, len(ranges)), make([]uint16, len(order))
	for i, rows := range ranges {
		buckets[i] = file.NewRun(int(min(batchBytes, w.budget/int64(len(buckets)))))
		for _, row := range rows {
			bucketOf[row] = uint16(i)
		}
	}
	if err := errors.Join(w.distribute(buckets, bucketOf), w.release()); err != nil {
		return err
	}
	reader, gathered := spill.NewReader(w.fields), types.NewBatchBuilder(w.fields)
	for i, rows := range ranges {
		gathered.Reset()
		err := reader.Each(buckets[i], func(batch types.Batch) error {
			gathered.Append(batch, types.AllRows(batch.Rows))
			return w.options.Context.Err()
		})
		if err != nil {
			return err
		}
		// A bucket has its rows in the order in which they came.
		arrived := slices.Sorted(slices.Values(rows))
		for j, row := range rows {
			place, _ := slices.BinarySearch(arrived, row)
			rows[j] = int32(place)
		}
		if err := inBatches(gathered.Batch(), rows, write); err != nil {
			return err
		}
	}
	return nil
}

func (w *deferredWriter) distribute(buckets []*spill.Run, bucketOf []uint16) error {
	selections := make([][]int32, len(buckets))
	return w.replay(func(batch types.Batch) error {
		for row, bucket := range bucketOf[:batch.Rows] {
			selections[bucket] = append(selections[bucket], int32(row))
		}
		bucketOf = bucketOf[batch.Rows:]
		encoder := spill.NewEncoder(batch.Columns)
		for i, rows := range selections {
			if err := buckets[i].Append(encoder, rows); err != nil {
				return err
			}
			selections[i] = rows[:0]
		}
		return w.options.Context.Err()
	})
}

// inBatches passes the given rows of a large batch to use, in batches of the usual size.
func inBatches(all types.Batch, rows []int32, use func(types.Batch) error) error {
	var arena types.Arena
	for some := range table.Split(all, rows, table.BatchRows) {
		arena.Reset()
		if err := use(all.Take(some, &arena)); err != nil {
			return err
		}
	}
	return nil
}
