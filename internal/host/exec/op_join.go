package exec

import (
	"cmp"
	"context"
	"slices"

	"github.com/rhumb-geo/rhumb/internal/host/plan"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/join"
	"github.com/rhumb-geo/rhumb/types"
)

func init() { register((*execution).join) }

// PlanJoin completes a join's description with the options, and plans it.
func (o Options) PlanJoin(spec join.Spec) (*join.Plan, error) {
	spec.Partitions, spec.MemoryLimit, spec.Threads = o.Partitions, o.MemoryLimit, o.Threads
	spec.Warn, spec.SpilledBytes = o.Warn, &o.Stats.SpilledBytes
	return join.NewPlan(spec)
}

func (x *execution) join(ctx context.Context, n *plan.Node, op *plan.Join, out sink) error {
	options := x.Options
	if options.MemoryLimit > 0 {
		// In a chain of joins, all build sides are held at once.
		options.MemoryLimit = max(options.MemoryLimit/x.joins, 1)
	}
	planned, err := options.PlanJoin(x.plan.JoinSpec(n, x.bind))
	if err != nil {
		return err
	}
	probe, build := n.Inputs[0], n.Inputs[1]
	if planned.BuildSide() == join.Left {
		probe, build = build, probe
	}
	running := planned.Start()
	defer running.Close()
	workers := make([]*join.Worker, x.Threads)
	for i := range workers {
		workers[i] = running.NewWorker()
		defer workers[i].Close()
	}
	// A box filter must not narrow a search for the nearest, nor turn a match into a row with NULLs.
	var boxFilters []types.BoxFilter
	if op.Kind == join.Inner && !slices.ContainsFunc(op.Conditions, join.IsNearest) {
		boxFilters = out.boxFilters
	}
	if err := x.run(ctx, build, building(workers, boxFilters)); err != nil {
		return err
	}
	if err := running.Seal(ctx); err != nil {
		return err
	}
	held := cmp.Or(running.Size(), options.MemoryLimit) // one that has spilled fills its limit with each partition
	x.memory.joined.Add(held)
	defer x.memory.joined.Add(-held)
	for _, filter := range running.BoxFilters() {
		boxFilters = append(slices.Clip(boxFilters), types.BoxFilter{Field: probe.Columns[filter.Field], Box: filter.Box})
	}
	emitter := func(ctx context.Context, thread int) func(types.Batch) error {
		return func(batch types.Batch) error {
			if batch.Rows == 0 {
				return nil
			}
			return out.push(ctx, thread, batch)
		}
	}
	in := sink{order: out.order, boxFilters: boxFilters}
	in.push = func(ctx context.Context, thread int, batch types.Batch) error {
		return workers[thread].Probe(ctx, batch, emitter(ctx, thread))
	}
	if err := x.run(ctx, probe, in); err != nil {
		return err
	}
	return parallel(ctx, x.Threads, out, func(ctx context.Context, thread int) error {
		return workers[thread].Drain(ctx, emitter(ctx, thread))
	})
}

// building returns a sink that feeds a join's build side on all threads, and tells it each batch's place.
func building(workers []*join.Worker, boxFilters []types.BoxFilter) sink {
	tracker := &placeTracker{places: make([]table.Place, len(workers))}
	return sink{order: tracker, boxFilters: boxFilters, push: func(ctx context.Context, thread int, batch types.Batch) error {
		return workers[thread].Build(ctx, batch, join.Place(tracker.places[thread]))
	}}
}

// placeTracker is an [ordering] that only remembers where each thread is.
type placeTracker struct {
	pass   int64
	places []table.Place
}

func (t *placeTracker) begin(context.Context, int) (end func() bool) {
	t.pass++
	for thread := range t.places {
		t.places[thread] = t.within(table.Place{})
	}
	return func() bool { return true }
}

func (t *placeTracker) reach(_ context.Context, thread int, place table.Place) error {
	t.places[thread] = t.within(place)
	return nil
}

// within puts a place of this pass after those of all earlier ones.
func (t *placeTracker) within(place table.Place) table.Place {
	const partBits = 40 // no table has 2^40 parts, and the 23 bits above count far more passes than a plan has nodes
	return table.Place{Part: t.pass<<partBits + place.Part, Row: place.Row}
}

func countJoins(root *plan.Node) (joins int64) {
	for n := range root.All {
		if _, ok := n.Operator.(*plan.Join); ok {
			joins++
		}
	}
	return joins
}
