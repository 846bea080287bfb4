package exec

import (
	"cmp"
	"context"
	"slices"

	"github.com/rhumb-geo/rhumb/internal/base/limit"
	"github.com/rhumb-geo/rhumb/internal/base/reuse"
	"github.com/rhumb-geo/rhumb/internal/host/plan"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// fanOut is how many rows, or nodes, a node of the tree has the partial state of. A frame takes about that
// many rows at its two ends, and the tree has a node for every seven rows.
const fanOut = 8

// frameTree lets any aggregate be computed over any frames, in a time that does not grow with their length.
//
// Level 0 is the arguments, and each higher level has the partial state of every fanOut items of the one below.
// A frame is a few items at each end, and between them a frame of the next level, which it shares with its
// neighbours. States are merged in the order of the rows, and nothing is ever subtracted.
type frameTree struct {
	w        *windowing
	function *registry.Function
	levels   [][]*series
}

func (w *windowing) prepareAggregate(ctx context.Context, call plan.WindowCall, args []*series, newFramer func() *framer) (func() windowFunction, error) {
	t := &frameTree{w: w, function: call.Aggregate, levels: [][]*series{args}}
	if isWholePartition(call.Frame) {
		results, err := t.totalPartitions(ctx)
		return func() windowFunction { return &partitionTotal{results: cursor{series: results}} }, err
	}
	longest, err := w.longestFrame(ctx, newFramer)
	// A level pays once frames are longer than the ends that it leaves.
	for nodeRows := fanOut; err == nil && longest > 2*nodeRows; nodeRows *= fanOut {
		err = t.addLevel(ctx, nodeRows)
	}
	return func() windowFunction { return &frameTotal{t.newFolder(), newFramer()} }, err
}

func (w *windowing) longestFrame(ctx context.Context, newFramer func() *framer) (int, error) {
	longest := make([]int, w.x.Threads)
	err := w.eachMorsel(ctx, func(thread int) func(context.Context, span) error {
		f, at := newFramer(), &stretch{w: w}
		return func(_ context.Context, rows span) error {
			at.moveTo(rows)
			frames, err := f.find(at)
			most := longest[thread]
			for _, frame := range frames {
				most = max(most, frame.len())
			}
			longest[thread] = most
			return err
		}
	})
	return slices.Max(longest), err
}

func (t *frameTree) addLevel(ctx context.Context, nodeRows int) error {
	w := t.w
	nodes, err := t.store(ctx, w.rows/nodeRows, nodeRows, (*registry.Aggregation).Partial, t.function.Impl.Intermediate(),
		func(nodes span, frames []span) {
			for i := range frames {
				node := nodes.start + int32(i)
				frames[i] = span{node * fanOut, (node + 1) * fanOut}
				// No frame has a node that lies across partitions, whose rows may not even go together.
				if first := node * int32(nodeRows); w.partitions.count(first+int32(nodeRows)) != w.partitions.count(first+1) {
					frames[i] = span{}
				}
			}
		})
	t.levels = append(t.levels, []*series{nodes})
	return err
}

// totalPartitions returns the result for each partition.
func (t *frameTree) totalPartitions(ctx context.Context) (*series, error) {
	starts := t.w.partitions
	count := int(starts.count(starts.rows))
	return t.store(ctx, count, t.w.rows/count, (*registry.Aggregation).Final, t.function.Impl.Returns(), func(partitions span, frames []span) {
		start := starts.find(partitions.start)
		for i := range frames {
			frames[i] = span{start, starts.after(start)}
			start = frames[i].end
		}
	})
}

// outcome is [registry.Aggregation.Partial] or [registry.Aggregation.Final].
type outcome func(*registry.Aggregation, context.Context, *registry.Env, []int32) (*types.Column, error)

// store returns the outcomes, of type result, of count frames of the top level, each of which stands for about
// frameRows rows. locate gives the frames with some numbers.
func (t *frameTree) store(ctx context.Context, count, frameRows int, end outcome, result *types.Type, locate func(span, []span)) (*series, error) {
	w, stored := t.w, newSeries(result)
	out := w.x.inOrder([]types.Field{{Type: result}}, func(batch types.Batch) error {
		if stored.spilled == nil && w.held+stored.size() > w.room.allowance() {
			if err := stored.spill(ctx, w.room); err != nil {
				return err
			}
		}
		return stored.append(ctx, batch.Columns[0], types.AllRows(batch.Rows))
	})
	folders := make([]*folder, w.x.Threads)
	err := w.share(ctx, count, max(w.morselRows/frameRows, 1), out, func(thread int) func(context.Context, span) error {
		folders[thread] = t.newFolder()
		var frames []span
		return func(ctx context.Context, numbers span) error {
			locate(numbers, reuse.Sized(&frames, numbers.len()))
			outcomes, err := folders[thread].fold(ctx, len(t.levels)-1, frames, end)
			if err != nil {
				return err
			}
			return out.push(ctx, thread, types.Batch{Columns: []*types.Column{outcomes}, Rows: len(frames)})
		}
	})
	for _, f := range folders {
		if f != nil {
			f.Close()
		}
	}
	w.held += stored.size()
	return stored, cmp.Or(err, stored.seal())
}

// partitionTotal gives each row the result for its partition.
type partitionTotal struct {
	light
	results cursor
	numbers []int32
}

func (p *partitionTotal) compute(_ context.Context, at *stretch) (*types.Column, error) {
	numbers := reuse.Sized(&p.numbers, at.len())
	for i := range numbers {
		numbers[i] = at.w.partitions.count(at.start+int32(i)+1) - 1
	}
	return p.results.take(numbers)
}

// frameTotal gives each row the result for its frame.
type frameTotal struct {
	*folder
	framer *framer
}

func (f *frameTotal) compute(ctx context.Context, at *stretch) (*types.Column, error) {
	frames, err := f.framer.find(at)
	if err != nil {
		return nil, err
	}
	return f.fold(ctx, 0, frames, (*registry.Aggregation).Final)
}

// folder aggregates frames for one thread.
type folder struct {
	function *registry.Function
	levels   []folderLevel
	held     *reservation
	// items and groups are the pairs that wait to be fed to an aggregation.
	items, groups []int32
}

type folderLevel struct {
	cursors           []cursor
	env               registry.Env
	arena             types.Arena
	size              int64
	distinct, middles []span
}

func (t *frameTree) newFolder() *folder {
	f := &folder{function: t.function, levels: make([]folderLevel, len(t.levels))}
	for i, level := range t.levels {
		f.levels[i].cursors = cursorsOn(level)
	}
	f.held = t.w.x.memory.reserve(t.function.Name + " over a frame")
	return f
}

func (f *folder) size() (size int64) {
	for i := range f.levels {
		size += f.levels[i].size
	}
	return size
}

func (f *folder) Close() {
	for i := range f.levels {
		f.levels[i].env.Close()
	}
	f.held.release()
}

// fold returns the outcome for each of some frames of a level, valid until the next call.
func (f *folder) fold(ctx context.Context, level int, frames []span, end outcome) (*types.Column, error) {
	l := &f.levels[level]
	l.arena.Reset()
	numbers, distinct := l.arena.Ints(len(frames)), l.distinct[:0]
	for i, frame := range frames {
		if i == 0 || frame != frames[i-1] {
			distinct = append(distinct, frame)
		}
		numbers[i] = int32(len(distinct) - 1)
	}
	l.distinct = distinct
	aggregation := registry.NewAggregation(f.function)
	aggregation.Grow(len(distinct))
	if err := f.aggregate(ctx, level, aggregation, distinct); err != nil {
		return nil, err
	}
	outcomes, err := end(aggregation, ctx, &l.env, types.AllRows(len(distinct)))
	if err != nil {
		return nil, err
	}
	l.size = aggregation.Size() + l.env.Size()
	return outcomes.Take(numbers, &l.arena), nil
}

// aggregate gives group i the items of frame i. It changes the frames.
func (f *folder) aggregate(ctx context.Context, level int, aggregation *registry.Aggregation, frames []span) error {
	if level+1 == len(f.levels) {
		return f.feed(ctx, level, aggregation, frames)
	}
	l := &f.levels[level]
	middles, ends := reuse.Sized(&l.middles, len(frames)), l.arena.Ints(len(frames))
	withMiddle := l.arena.Ints(len(frames))[:0]
	for i, frame := range frames {
		ends[i], middles[i] = frame.end, span{frame.start/fanOut + min(frame.start%fanOut, 1), frame.end / fanOut}
		if middles[i].len() > 0 {
			frames[i].end, withMiddle = middles[i].start*fanOut, append(withMiddle, int32(i))
		} else {
			middles[i] = span{}
		}
	}
	if err := f.feed(ctx, level, aggregation, frames); err != nil || len(withMiddle) == 0 {
		return err
	}
	states, err := f.fold(ctx, level+1, middles, (*registry.Aggregation).Partial)
	// A few at a time, since even one state may be large.
	for start := 0; err == nil && start < len(withMiddle); start += wordRows {
		err = aggregation.Merge(ctx, &l.env, types.AllRows(len(frames)), states, withMiddle[start:min(start+wordRows, len(withMiddle))])
		err = cmp.Or(err, f.checkSize(aggregation))
	}
	if err != nil {
		return err
	}
	clear(frames)
	for _, i := range withMiddle {
		frames[i] = span{middles[i].end * fanOut, ends[i]}
	}
	return f.feed(ctx, level, aggregation, frames)
}

// feed is aggregate without the levels above.
func (f *folder) feed(ctx context.Context, level int, aggregation *registry.Aggregation, frames []span) error {
	items, groups, n := reuse.Sized(&f.items, table.BatchRows), reuse.Sized(&f.groups, table.BatchRows), 0
	for group, frame := range frames {
		for item := frame.start; item < frame.end; item++ {
			items[n], groups[n] = item, int32(group)
			if n++; n < len(items) {
				continue
			}
			if err := f.flush(ctx, level, aggregation, n); err != nil {
				return err
			}
			n = 0
		}
	}
	return f.flush(ctx, level, aggregation, n)
}

func (f *folder) flush(ctx context.Context, level int, aggregation *registry.Aggregation, pairs int) error {
	l := &f.levels[level]
	values, err := readEach(l.cursors, func(c *cursor) (*types.Column, error) { return c.take(f.items[:pairs]) })
	switch {
	case err != nil || pairs == 0:
		return err
	case level == 0:
		err = aggregation.Add(ctx, &l.env, f.groups[:pairs], values, types.AllRows(pairs))
	default:
		err = aggregation.Merge(ctx, &l.env, f.groups[:pairs], values[0], types.AllRows(pairs))
	}
	return cmp.Or(err, f.checkSize(aggregation))
}

func (f *folder) checkSize(aggregation *registry.Aggregation) error {
	size := aggregation.Size()
	if size > limit.BatchBytes {
		return types.Errorf(types.ExceededLocalMemoryLimit,
			"%s: the results for one batch of rows need more than the limit of %s", f.function.Name, limit.Size(limit.BatchBytes))
	}
	return f.held.resize(size)
}
