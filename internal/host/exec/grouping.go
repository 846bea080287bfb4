package exec

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/rhumb-geo/rhumb/internal/base/reuse"
	"github.com/rhumb-geo/rhumb/internal/host/plan"
	"github.com/rhumb-geo/rhumb/internal/rows/keys"
	"github.com/rhumb-geo/rhumb/internal/rows/spill"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// grouping is a running aggregation.
//
// Each thread aggregates its own rows, for as long as that shrinks them and memory lasts. Its later rows are
// set aside by the hash of their keys, in buckets that fit a cache, and spill from there. In the end the threads
// share out the buckets, and merge in each all that belongs to it. A bucket that is still too large goes the
// same way again, with another hash.
type grouping struct {
	x        *execution
	room     *spiller // nil without keys
	fields   []types.Field
	places   []int // of the keys
	keyTypes []*types.Type
	calls    []*call

	groupers []*grouper // by thread
	intakes  []*intake  // by thread; nil for one that has had no row
	first    *level
	// held counts the bytes of the groups that have taken the input's rows.
	held atomic.Int64
	// lone has, for each thread, the memory of a group that is by itself, and so cannot be spilled.
	lone []*reservation
}

// level is one division of rows by hash.
type level struct {
	depth   int
	buckets [bucketCount]bucket
}

// bucket has the rows that the intakes have passed on: aggregated, and once memory is full, spilled.
type bucket struct {
	mutex   sync.Mutex
	groups  *groups
	size    int64
	spilled *spill.Run
}

// intake is where one thread's rows enter a level.
type intake struct {
	level      *level
	own        *groups
	rows, size int64 // of own
	// waiting has the rows set aside for each bucket. It is nil while own takes them all.
	waiting []aside

	hasher  *keys.Hasher
	buckets []uint8
	sorted  bucketed
}

func (x *execution) newGrouping(columns []int, op *plan.Aggregate) *grouping {
	g := &grouping{
		x: x, fields: x.plan.FieldsOf(columns), places: plan.Places(op.Keys, columns),
		intakes: make([]*intake, x.Threads), first: &level{},
	}
	for _, field := range x.plan.FieldsOf(op.Keys) {
		g.keyTypes = append(g.keyTypes, field.Type)
	}
	if len(op.Keys) > 0 {
		g.room = x.newSpiller()
	}
	for _, planned := range op.Calls {
		g.calls = append(g.calls, x.newCall(planned, columns))
	}
	for thread := range x.Threads {
		g.groupers = append(g.groupers, &grouper{grouping: g, thread: thread, envs: make([]registry.Env, len(g.calls))})
		g.lone = append(g.lone, x.memory.reserve("one group of an aggregation"))
	}
	return g
}

func (g *grouping) Close() {
	for _, c := range g.calls {
		c.Close()
	}
	for thread, w := range g.groupers {
		for i := range w.envs {
			w.envs[i].Close()
		}
		g.lone[thread].release()
	}
	if g.room != nil {
		g.room.Close()
	}
}

func (g *grouping) newIntake(l *level, own *groups) *intake {
	return &intake{level: l, own: own, hasher: keys.NewHasher(g.keyTypes...)}
}

func (g *grouping) add(ctx context.Context, thread int, batch types.Batch) error {
	w := g.groupers[thread]
	if g.intakes[thread] == nil {
		g.intakes[thread] = g.newIntake(g.first, w.newGroups())
	}
	return w.take(ctx, g.intakes[thread], batch)
}

const (
	// cachedGroups take 8 MB of a table's slots, and about as much for their keys and states: a core's part of
	// a last-level cache. More only pay in one table if each gets several rows.
	cachedGroups = 1 << 18
	// mostLevels use up the 64 bits of a hash. Only keys with one hash get further.
	mostLevels = 8
)

// take aggregates a batch, or sets its rows aside.
func (w *grouper) take(ctx context.Context, in *intake, batch types.Batch) error {
	if in.waiting != nil {
		return w.setAside(ctx, in, batch)
	}
	if err := w.aggregate(ctx, in.own, batch); err != nil {
		return err
	}
	count, size, isFirst := in.own.table.Len(), in.own.size(), in.level.depth == 0
	if w.room == nil || !isFirst && count == 1 || in.level.depth == mostLevels {
		return w.lone[w.thread].resize(size)
	}
	if isFirst {
		w.held.Add(size - in.size)
	}
	in.rows, in.size = in.rows+int64(batch.Rows), size
	if size > w.threadBytes() || isFirst && !w.shrinks(in.rows, count) {
		in.waiting = make([]aside, bucketCount)
	}
	return nil
}

// shrinks reports whether it still pays for a thread to aggregate its rows, after so many have made so many groups.
func (g *grouping) shrinks(rows int64, groups int) bool {
	if rows > fewRows && slices.ContainsFunc(g.calls, func(c *call) bool { return c.OrderBy != nil }) {
		return false // such a call keeps every row
	}
	return groups <= cachedGroups || rows >= 2*int64(groups)
}

// threadBytes is a thread's part of half the allowance.
func (g *grouping) threadBytes() int64 { return g.room.allowance() / int64(2*g.x.Threads) }

// bucketsOf returns the bucket of each of rows, at its index in rows.
func (in *intake) bucketsOf(columns []*types.Column, rows []int32, buckets []uint8) {
	shift := 56 - 8*in.level.depth
	for i, hash := range in.hasher.Mixed(columns, rows) {
		buckets[i] = uint8(hash >> shift)
	}
}

func (w *grouper) setAside(ctx context.Context, in *intake, batch types.Batch) error {
	in.bucketsOf(pick(batch, w.places).Columns, types.AllRows(batch.Rows), reuse.Sized(&in.buckets, batch.Rows))
	in.sorted.fill(in.buckets)
	// Rows wait until there are enough to repay bringing their bucket's groups into the cache.
	// Those that wait to the end need no table of their own, so all threads together may keep a gigabyte.
	const fewestBytes, bytesInAll = 1 << 10, 1 << 30
	most := max(min(w.threadBytes(), bytesInAll/int64(w.x.Threads))/bucketCount, fewestBytes)
	for i := range in.waiting {
		rows := in.sorted.in(i)
		if len(rows) == 0 || in.waiting[i].add(w.fields, batch, rows) <= most {
			continue
		}
		if err := w.passOn(ctx, in.level, i, &in.waiting[i]); err != nil {
			return err
		}
	}
	return nil
}

func (w *grouper) passOn(ctx context.Context, l *level, index int, rows *aside) (err error) {
	b := &l.buckets[index]
	b.mutex.Lock()
	defer b.mutex.Unlock()
	// Past the first level, memory is known to be short. One bucket is finished by one thread, so it gets no more.
	if b.spilled == nil && (l.depth > 0 || w.held.Load() > w.room.allowance() || b.size > w.threadBytes()) {
		if b.spilled, err = w.room.newRun(); err != nil {
			return err
		}
	}
	if b.spilled != nil {
		err := rows.drain(func(batch types.Batch) error { return appendRows(ctx, b.spilled, batch, types.AllRows(batch.Rows)) })
		if err != nil {
			return err
		}
		return b.spilled.Flush()
	}
	if b.groups == nil {
		b.groups = w.newGroups()
	}
	err = rows.drain(func(batch types.Batch) error { return w.aggregate(ctx, b.groups, batch) })
	size := b.groups.size()
	w.held.Add(size - b.size)
	b.size = size
	return err
}

// finish pushes a row for each group: the keys, and then the results of the calls.
func (g *grouping) finish(ctx context.Context, out sink) error {
	intakes := slices.DeleteFunc(g.intakes, func(in *intake) bool { return in == nil })
	if len(intakes) == 0 && g.room == nil {
		intakes = []*intake{g.newIntake(g.first, g.groupers[0].newGroups())}
	}
	err := g.x.inParallel(ctx, len(intakes), func(ctx context.Context, _, i int) error {
		return intakes[i].divide(ctx, len(intakes) == 1)
	})
	if err != nil {
		return err
	}
	return g.x.share(ctx, bucketCount, out, func(ctx context.Context, thread, bucket int) error {
		return g.groupers[thread].finishBucket(ctx, g.first, intakes, bucket, out)
	})
}

// divide ends an intake. Groups that have nothing to be merged with are divided as they came, and keep their order.
func (in *intake) divide(ctx context.Context, isAlone bool) error {
	buckets := make([]uint8, in.own.table.Len())
	err := inBatches(ctx, types.AllRows(len(buckets)), func(groups []int32, start int) error {
		if !isAlone || in.waiting != nil {
			in.bucketsOf(in.own.table.Keys(), groups, buckets[start:])
			return nil
		}
		for _, group := range groups {
			buckets[group] = uint8(int(group) * bucketCount / len(buckets))
		}
		return nil
	})
	in.own.divide(buckets)
	return err
}

func (w *grouper) finishBucket(ctx context.Context, l *level, intakes []*intake, index int, out sink) error {
	b := &l.buckets[index]
	hasRows := func(in *intake) bool {
		return len(in.own.buckets.in(index)) > 0 || in.waiting != nil && len(in.waiting[index].chunks) > 0
	}
	if b.groups == nil && b.spilled == nil && !slices.ContainsFunc(intakes, hasRows) {
		return nil
	}
	merged := b.groups
	b.groups = nil
	if merged == nil {
		merged = w.newGroups()
	}
	for _, in := range intakes {
		if err := w.absorb(ctx, merged, in.own, index); err != nil {
			return err
		}
	}
	next := w.newIntake(&level{depth: l.depth + 1}, merged)
	take := func(batch types.Batch) error { return w.take(ctx, next, batch) }
	if b.spilled != nil {
		if err := spill.NewReader(w.fields).Each(b.spilled, take); err != nil {
			return err
		}
	}
	for _, in := range intakes {
		if in.waiting == nil {
			continue
		}
		if err := in.waiting[index].drain(take); err != nil {
			return err
		}
	}
	if next.waiting == nil {
		defer w.lone[w.thread].release()
		return w.emit(ctx, merged, out)
	}
	err := next.divide(ctx, true)
	for i := 0; err == nil && i < bucketCount; i++ {
		err = w.finishBucket(ctx, next.level, []*intake{next}, i, out)
	}
	return err
}
