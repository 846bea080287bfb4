package exec

import (
	"context"
	"math"
	"slices"

	"github.com/rhumb-geo/rhumb/internal/base/branchless"
	"github.com/rhumb-geo/rhumb/internal/base/reuse"
	"github.com/rhumb-geo/rhumb/internal/host/plan"
	"github.com/rhumb-geo/rhumb/internal/rows/keys"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

func init() { register((*execution).window) }

// windowing is a running window operator. It sorts its input by partition and order, marks where partitions
// and peers begin, and has each call prepare. After that any stretch of rows can be computed by itself, so the
// threads share even a lone partition, and no partition has to fit in memory.
type windowing struct {
	x    *execution
	room *spiller
	// columns has the sorted rows, by the IDs in ids.
	ids     []int
	columns []*series
	rows    int
	// morselRows is a multiple of wordRows, so that threads mark rows in different words.
	morselRows int
	// partitions and peers mark the first of the rows that tie on the partition keys, and on all keys.
	partitions, peers *marks
	// held is the bytes in memory of the columns, and of the series that calls have added.
	held int64
}

// windowFunction computes a call for one thread.
type windowFunction interface {
	// compute returns a value for each of the stretch's rows, valid until the next call.
	compute(ctx context.Context, at *stretch) (*types.Column, error)
	// size returns the bytes that the last results took, if they may be large.
	size() int64
	Close()
}

func (x *execution) window(ctx context.Context, n *plan.Node, op *plan.Window, out sink) error {
	if x.MemoryLimit == 0 && onlyTotals(op) {
		return x.windowOfTotals(ctx, n, op, out)
	}
	input := n.Inputs[0]
	w := &windowing{x: x, room: x.newSpiller(), ids: input.Columns}
	defer w.room.Close()
	s, partitionKeys, err := w.gather(ctx, input, op)
	if err == nil {
		err = w.hold(ctx, s)
	}
	if err != nil || w.rows == 0 {
		return err
	}
	if err := w.markKeys(ctx, s.by.places[:partitionKeys], s.by.places[partitionKeys:], slices.ContainsFunc(op.Calls, needsPeers)); err != nil {
		return err
	}
	makers := make([]func() windowFunction, len(op.Calls))
	for i, call := range op.Calls {
		if makers[i], err = w.prepare(ctx, call); err != nil {
			return err
		}
	}
	passed := slices.DeleteFunc(slices.Clone(n.Columns), func(id int) bool { return slices.Contains(op.Results(), id) })
	return w.emit(ctx, w.at(plan.Places(passed, w.ids)), makers, picking(n.Columns, slices.Concat(passed, op.Results()), out))
}

// gather runs the input into a sort, of whose keys the first so many are those of the partitions.
func (w *windowing) gather(ctx context.Context, input *plan.Node, op *plan.Window) (_ *sorting, partitionKeys int, _ error) {
	fields := w.x.plan.FieldsOf(input.Columns)
	planned, keyTypes := make([]plan.SortKey, len(op.PartitionBy)), make([]*types.Type, len(op.PartitionBy))
	for i, key := range op.PartitionBy {
		planned[i].Expr, keyTypes[i] = key, key.Type
	}
	partitionBy, sorted := sortKeysOf(planned, input.Columns), fields
	// Keys without an order, such as tiles, are numbered, and the numbers sorted in their place.
	number := func(batch types.Batch) (types.Batch, error) { return batch, nil }
	if slices.ContainsFunc(keyTypes, func(t *types.Type) bool { return !t.Orderable() }) {
		known, places, held := keys.NewTable(keyTypes...), partitionBy.places, w.x.memory.reserve("PARTITION BY a type without an order")
		defer held.release()
		number = func(batch types.Batch) (types.Batch, error) {
			numbers := make([]int32, batch.Rows)
			known.Insert(pick(batch, places).Columns, types.AllRows(batch.Rows), numbers)
			batch.Columns = append(slices.Clip(batch.Columns), types.ColumnOf(numbers...))
			return batch, held.resize(known.Size())
		}
		partitionBy, sorted = byLastColumn(fields)
	}
	s := w.x.newSorting(w.room, sorted, partitionBy.then(sortKeysOf(op.OrderBy, input.Columns)), plan.NoLimit, input.EstimatedRows())
	first := newLeaders(s, len(partitionBy.places), op)
	err := w.x.run(ctx, input, needing(plan.Places(op.Reads(), input.Columns), w.x.inOrder(fields, func(batch types.Batch) error {
		batch, err := number(batch)
		if err != nil {
			return err
		}
		return s.add(ctx, batch, first.screen(batch))
	})))
	first.dropLosers()
	return s, len(partitionBy.places), err
}

// hold sorts the rows, and makes a series of each column.
func (w *windowing) hold(ctx context.Context, s *sorting) error {
	isSpilled := len(s.runs) > 0
	for _, field := range s.fields {
		w.columns = append(w.columns, newSeries(field.Type))
	}
	if !isSpilled {
		w.held = s.rows.Size()
	}
	for i := 0; isSpilled && i < len(w.columns); i++ {
		if err := w.columns[i].spill(ctx, w.room); err != nil {
			return err
		}
	}
	err := s.each(ctx, func(all types.Batch, rows []int32) error {
		if w.rows += len(rows); w.rows >= math.MaxInt32 {
			return types.Errorf(types.ExceededLocalMemoryLimit, "a window function takes fewer than %d rows", math.MaxInt32)
		}
		return w.x.inParallel(ctx, len(w.columns), func(ctx context.Context, _, i int) error {
			if isSpilled {
				return w.columns[i].append(ctx, all.Columns[i], rows)
			}
			w.columns[i] = &series{typ: s.fields[i].Type, column: all.Columns[i], order: rows}
			return nil
		})
	})
	w.morselRows = w.x.morselRows(w.rows)
	for i := 0; err == nil && isSpilled && i < len(w.columns); i++ {
		err = w.columns[i].seal()
		w.morselRows = min(w.morselRows, w.rows/max(len(w.columns[i].ends), 1)) // about a chunk of large values
	}
	w.morselRows = max(w.morselRows/wordRows, 1) * wordRows
	return err
}

func (w *windowing) at(places []int) []*series {
	picked := make([]*series, len(places))
	for i, place := range places {
		picked[i] = w.columns[place]
	}
	return picked
}

// seriesOf takes expressions that are columns or constants. One that is nil gives nil.
func (w *windowing) seriesOf(ctx context.Context, exprs ...*registry.Expr) ([]*series, error) {
	all := make([]*series, len(exprs))
	for i, e := range exprs {
		switch {
		case e == nil:
		case e.Op == registry.OpColumn:
			all[i] = w.columns[slices.Index(w.ids, e.Column)]
		default:
			all[i] = newSeries(e.Type)
			if err := appendConstants(ctx, all[i].builder, []*registry.Expr{w.x.withAnswers(e)}); err != nil {
				return nil, err
			}
		}
	}
	return all, nil
}

// share cuts so many items into morsels of a length. start is called for each thread, and returns its work.
func (w *windowing) share(ctx context.Context, items, length int, out sink, start func(thread int) func(context.Context, span) error) error {
	work := make([]func(context.Context, span) error, w.x.Threads)
	return w.x.share(ctx, (items+length-1)/length, out, func(ctx context.Context, thread, morsel int) error {
		if work[thread] == nil {
			work[thread] = start(thread)
		}
		return work[thread](ctx, span{int32(morsel * length), int32(min((morsel+1)*length, items))})
	})
}

// eachMorsel is share for work on all rows that pushes nothing.
func (w *windowing) eachMorsel(ctx context.Context, start func(thread int) func(context.Context, span) error) error {
	return w.share(ctx, w.rows, w.morselRows, sink{order: anyOrder{}}, start)
}

func (w *windowing) markKeys(ctx context.Context, partitionBy, orderBy []int, withPeers bool) error {
	w.partitions = newMarks(w.rows)
	w.partitions.set(0, 1)
	if err := w.markChanges(ctx, w.partitions, w.at(partitionBy)); err != nil || !withPeers {
		return err
	}
	w.peers = newMarks(w.rows)
	copy(w.peers.words, w.partitions.words)
	return w.markChanges(ctx, w.peers, w.at(orderBy))
}

// markChanges marks the rows that differ from the one before in some column, and seals the marks.
func (w *windowing) markChanges(ctx context.Context, m *marks, columns []*series) error {
	defer m.seal()
	for _, column := range columns {
		err := w.eachMorsel(ctx, func(int) func(context.Context, span) error {
			reader, comparer := &cursor{series: column}, types.NewKeys(column.typ)
			var outcomes []int8
			return func(_ context.Context, rows span) error {
				rows.start = max(rows.start-1, 0)
				values, err := reader.within(rows)
				if err != nil {
					return err
				}
				all := types.AllRows(rows.len())
				comparer.Compare(values, all[1:], values, all, types.NullsLast, reuse.Sized(&outcomes, len(all)-1))
				for i, outcome := range outcomes {
					m.set(rows.start+int32(i)+1, branchless.Bit(outcome != 0))
				}
				return nil
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// emit pushes the passed columns, and then the result of each function.
func (w *windowing) emit(ctx context.Context, passed []*series, makers []func() windowFunction, out sink) error {
	functions := make([][]windowFunction, w.x.Threads)
	defer func() {
		for _, f := range slices.Concat(functions...) {
			f.Close()
		}
	}()
	return w.share(ctx, w.rows, w.morselRows, out, func(thread int) func(context.Context, span) error {
		for _, newFunction := range makers {
			functions[thread] = append(functions[thread], newFunction())
		}
		cursors, at, step := cursorsOn(passed), &stretch{w: w}, &pace{}
		return func(ctx context.Context, morsel span) error {
			return step.through(morsel, func(rows span) (size int64, _ error) {
				at.moveTo(rows)
				columns, err := readWithin(cursors, rows)
				for i := 0; err == nil && i < len(makers); i++ {
					var result *types.Column
					result, err = functions[thread][i].compute(ctx, at)
					columns, size = append(columns, result), size+functions[thread][i].size()
				}
				if err != nil {
					return 0, err
				}
				return size, pushSplit(ctx, thread, types.Batch{Columns: columns, Rows: rows.len()}, out)
			})
		}
	})
}

// pace keeps batches short while their results are large, as the arrays of long frames are.
type pace struct{ rows int32 }

// through visits the parts of a span. visit returns the bytes that it took.
func (p *pace) through(all span, visit func(span) (int64, error)) error {
	const batchBytes = 1 << 20 // far more than the states of sums and the like take for a whole batch
	for all.len() > 0 {
		if p.rows == 0 {
			p.rows = wordRows
		}
		part := span{all.start, all.start + min(p.rows, int32(all.len()))}
		size, err := visit(part)
		if err != nil {
			return err
		}
		all.start = part.end
		p.rows = int32(max(min(int64(part.len())*batchBytes/(size+1), 2*int64(p.rows), table.BatchRows), 1))
	}
	return nil
}
