// Package exec runs a plan.
//
// Rows are pushed. A source (a scan, or the finished result of a sort or an aggregation) starts the
// threads, and each of them carries its batches through the operators above, up to the next one
// that has to see all rows. An operator is a method that sets up its state for each thread, runs its
// input into itself, and cleans up when that returns. Each has a file named op_*.go.
package exec

import (
	"context"
	"reflect"
	"runtime/debug"

	"golang.org/x/sync/errgroup"

	"github.com/rhumb-geo/rhumb/internal/base/limit"
	"github.com/rhumb-geo/rhumb/internal/host/plan"
	"github.com/rhumb-geo/rhumb/internal/rows/badvalue"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// Options says how to run. Only MemoryLimit and Partitions may be zero.
type Options struct {
	Threads     int
	MemoryLimit int64
	Partitions  int
	Warn        table.Warn
	Stats       *table.Stats
}

// execution is one run of a plan.
type execution struct {
	Options
	plan   *plan.Plan
	memory budget
	joins  int64 // in the query that is running
	// answers has, for each subquery that has run, what replaces a call of its placeholder.
	answers map[*registry.Function]*registry.Expr
}

// sink is where an operator's rows go.
type sink struct {
	// push takes a batch that has rows and is valid during the call. Threads, numbered from 0, call it
	// at once. ctx ends when any of them fails.
	push func(ctx context.Context, thread int, batch types.Batch) error
	// order is told where each thread is in the source.
	order ordering
	// boxFilters tells scans which rows the operators above will reject. Each Field is a column's ID.
	boxFilters []types.BoxFilter
	// valueFilters is set by a filter for the scan right beneath it. Each Field is the source's own.
	valueFilters []table.ValueFilter
}

// ordering follows the threads through a source, for a sink that needs the source's order.
type ordering interface {
	// begin starts a pass of some threads, which comes after all earlier passes. Call end after it.
	begin(ctx context.Context, threads int) (end func() bool)
	// reach says that the thread's next batches come from a place, or with lastPlace that there are none.
	reach(ctx context.Context, thread int, place table.Place) error
}

type anyOrder struct{}

func (anyOrder) begin(context.Context, int) func() bool        { return func() bool { return true } }
func (anyOrder) reach(context.Context, int, table.Place) error { return nil }

// Run gives the plan's result to emit, from one goroutine at a time and never an empty batch.
func Run(ctx context.Context, p *plan.Plan, options Options, emit func(types.Batch) error) (err error) {
	defer RecoverAs(&err)
	x := &execution{Options: options, plan: p, answers: map[*registry.Function]*registry.Expr{}}
	x.memory.limit = options.MemoryLimit
	if options.MemoryLimit > 0 {
		// The threads' caches of geometries in GEOS share an eighth of the limit.
		ctx = limit.WithCache(ctx, func() int64 { return max(options.MemoryLimit/int64(8*options.Threads), 1) })
	}
	for _, subquery := range p.Subqueries {
		if x.answers[subquery.Placeholder], err = x.answer(ctx, subquery); err != nil {
			return err
		}
	}
	return x.query(ctx, p.Query, emit)
}

func (x *execution) query(ctx context.Context, q plan.Query, emit func(types.Batch) error) error {
	x.joins = countJoins(q.Root)
	return x.run(ctx, q.Root, picking(q.Output, q.Root.Columns, x.inOrder(q.Fields, func(batch types.Batch) error {
		if err := badvalue.Check(batch.Columns...); err != nil {
			return err
		}
		return emit(batch)
	})))
}

// runners has the method that runs each type of operator.
var runners = map[reflect.Type]func(context.Context, *execution, *plan.Node, sink) error{}

// register names the method that runs an operator. The operator's own file calls it from init.
func register[Op plan.Operator](run func(*execution, context.Context, *plan.Node, Op, sink) error) {
	runners[reflect.TypeFor[Op]()] = func(ctx context.Context, x *execution, n *plan.Node, out sink) error {
		return run(x, ctx, n, n.Operator.(Op), out)
	}
}

// run pushes all of n's rows into out.
func (x *execution) run(ctx context.Context, n *plan.Node, out sink) error {
	runner, ok := runners[reflect.TypeOf(n.Operator)]
	if !ok {
		return types.Errorf(types.GenericInternalError, "no method is registered to run a %T", n.Operator)
	}
	return runner(ctx, x, n, out)
}

// parallel runs work on each of threads, and returns the first error once all have ended.
func parallel(ctx context.Context, threads int, out sink, work func(ctx context.Context, thread int) error) error {
	group, ctx := errgroup.WithContext(ctx)
	defer out.order.begin(ctx, threads)()
	for thread := range threads {
		group.Go(func() (err error) {
			defer RecoverAs(&err)
			if err := work(ctx, thread); err != nil {
				return err
			}
			return out.order.reach(ctx, thread, lastPlace)
		})
	}
	return group.Wait()
}

// RecoverAs turns a panic into an error. Defer it.
func RecoverAs(err *error) {
	if cause := recover(); cause != nil {
		*err = types.Errorf(types.GenericInternalError, "internal error: %v\n%s", cause, debug.Stack())
	}
}

// picking returns a sink for batches of the given columns, which passes the wanted ones on to out.
func picking(wanted, columns []int, out sink) sink {
	places, push := plan.Places(wanted, columns), out.push
	out.push = func(ctx context.Context, thread int, batch types.Batch) error {
		return push(ctx, thread, pick(batch, places))
	}
	return out
}

// needing returns a sink that fails on a bad value in the columns at these places. An operator puts it
// before itself for the columns that it reads without an evaluator, such as its keys.
func needing(places []int, in sink) sink {
	push := in.push
	in.push = func(ctx context.Context, thread int, batch types.Batch) error {
		for _, place := range places {
			if err := badvalue.Check(batch.Columns[place]); err != nil {
				return err
			}
		}
		return push(ctx, thread, batch)
	}
	return in
}

func pick(batch types.Batch, places []int) types.Batch {
	columns := make([]*types.Column, len(places))
	for i, place := range places {
		columns[i] = batch.Columns[place]
	}
	return types.Batch{Columns: columns, Rows: batch.Rows}
}

// keep returns the given rows, which ascend, of a batch. It resets the arena.
func keep(batch types.Batch, rows []int32, arena *types.Arena) types.Batch {
	if len(rows) == batch.Rows {
		return batch
	}
	arena.Reset()
	return batch.Take(rows, arena)
}

// bind readies e for batches of the given columns.
func (x *execution) bind(e *registry.Expr, columns []int) *registry.Expr {
	return plan.Bind(x.withAnswers(e), columns)
}

// evaluators has an evaluator of the same expressions for each thread, made when it first needs one.
type evaluators struct {
	exprs  []*registry.Expr
	create func(...*registry.Expr) *registry.Evaluator
	made   []*registry.Evaluator
}

func (x *execution) evaluators(columns []int, exprs ...*registry.Expr) *evaluators {
	e := &evaluators{create: registry.NewEvaluator, made: make([]*registry.Evaluator, x.Threads)}
	for _, expr := range exprs {
		e.exprs = append(e.exprs, x.bind(expr, columns))
	}
	return e
}

func (e *evaluators) of(thread int) *registry.Evaluator {
	if e.made[thread] == nil {
		e.made[thread] = e.create(e.exprs...)
	}
	return e.made[thread]
}

func (e *evaluators) Close() {
	for _, evaluator := range e.made {
		if evaluator != nil {
			evaluator.Close()
		}
	}
}
