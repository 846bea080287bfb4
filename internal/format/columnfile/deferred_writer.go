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
const heldBytes = 64 << 20

// mostBuckets bounds a sort's buckets. Each gathers a chunk in memory, and all those have to fit too.
const mostBuckets = 4096

// deferredWriter holds rows back until their kinds, which decide a native layout, their order and
// their dictionaries are known.
type deferredWriter struct {
	fields  []types.Field // with the kinds seen so far
	options WriterOptions
	open    func([]types.Field) table.Sink
	// When sorting, each row has its size and the box of its primary geometry here.
	boxes      []types.Box
	sizes      []uint32
	batchSizes []int64

	// The rows are in memory until they would pass the budget, and from then on all in the run.
	budget int64
	held   *types.BatchBuilder
	file   *spill.File // nil until then
	run    *spill.Run
}

func newDeferredWriter(fields []types.Field, options WriterOptions, budget int64, open func([]types.Field) table.Sink) table.Sink {
	w := &deferredWriter{
		fields: slices.Clone(fields), options: options, open: open, budget: budget, held: types.NewBatchBuilder(fields),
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
	w.batchSizes = table.RowSizes(w.batchSizes, batch)
	var bytes int64
	for _, size := range w.batchSizes {
		bytes += size
		if w.options.Sort {
			w.sizes = append(w.sizes, uint32(min(size, math.MaxUint32)))
		}
	}
	if w.file == nil && w.held.Size()+bytes < w.budget {
		w.held.Append(batch, types.AllRows(batch.Rows))
		return nil
	}
	return w.spill(batch)
}

func (w *deferredWriter) spill(batch types.Batch) (err error) {
	if w.file == nil {
		if w.file, err = spill.Create(nil); err != nil {
			return err
		}
		held := w.held.Batch()
		w.run, w.held = w.file.NewRun(batchBytes), nil
		if err := w.spill(held); err != nil {
			return err
		}
	}
	return w.run.Append(spill.NewEncoder(batch.Columns), types.AllRows(batch.Rows))
}

func (w *deferredWriter) Finish() (err error) {
	defer explainWriting(&err)
	defer func() { err = errors.Join(err, w.release()) }()
	sink := w.open(w.fields)
	if sliced, ok := sink.(*slicingWriter); ok && w.options.Format == ArrowFile {
		if err := w.replay(sliced.Sink.(*ipcWriter).completeDictionaries); err != nil {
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
		err = inBatches(w.held.Batch(), hilbert.Order(w.options.Context, w.boxes), write)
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
		return spill.NewReader(w.fields).Each(w.run, use)
	}
	return inBatches(w.held.Batch(), types.AllRows(w.held.Len()), use)
}

// release gives up the rows as they came. A second call does nothing.
func (w *deferredWriter) release() error {
	file := w.file
	w.file, w.run, w.held = nil, nil, nil
	if file == nil {
		return nil
	}
	return file.Close()
}

// sortExternally distributes the rows among buckets, each a range of the order that fits in memory,
// and then sorts one bucket at a time.
func (w *deferredWriter) sortExternally(order []int32, write func(types.Batch) error) (err error) {
	w.boxes = nil
	file, err := spill.Create(nil)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	ranges := w.bucketRanges(order)
	buckets, bucketOf := make([]*spill.Run, len(ranges)), make([]uint16, len(order))
	for i, rows := range ranges {
		buckets[i] = file.NewRun(int(min(batchBytes, w.budget/int64(min(8*len(buckets), 2*mostBuckets)))))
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

// bucketRanges cuts the order by the rows' sizes. A bucket leaves most of the budget to the row group that is being written.
func (w *deferredWriter) bucketRanges(order []int32) (ranges [][]int32) {
	var total, size int64
	for _, rowSize := range w.sizes {
		total += int64(rowSize)
	}
	start, most := 0, max(w.budget/8, total/mostBuckets)
	for i, row := range order {
		if size += int64(w.sizes[row]); size >= most || i == len(order)-1 {
			ranges, start, size = append(ranges, order[start:i+1]), i+1, 0
		}
	}
	w.sizes = nil
	return ranges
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
