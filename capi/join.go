package capi

// #include "binding.h"
import "C"

import (
	"errors"
	"math"
	"slices"
	"sync/atomic"

	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/join"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

// joinPlan is a bound join, whose left side probes its right side. It is immutable.
type joinPlan struct {
	spec join.Spec
	plan *join.Plan
}

func (*joinPlan) kind() string { return "a join" }
func (*joinPlan) size() int64  { return 0 }
func (*joinPlan) close() error { return nil }

//export rhumb_bind_join
func rhumb_bind_join(
	condition *C.const_char, probe *C.const_column, probeCount C.int32_t, build *C.const_column, buildCount C.int32_t,
	out *C.rhumb_handle,
) *C.rhumb_error {
	return rhumb_bind_join_with(condition, probe, probeCount, build, buildCount, nil, out)
}

//export rhumb_bind_join_with
func rhumb_bind_join_with(
	condition *C.const_char, probe *C.const_column, probeCount C.int32_t, build *C.const_column, buildCount C.int32_t,
	constants *C.const_constants, out *C.rhumb_handle,
) *C.rhumb_error {
	return withSettings(func(s *settings) (err error) {
		if condition == nil || out == nil {
			return missing("condition or join")
		}
		spec := join.Spec{Build: join.Right}
		if spec.Left, err = importColumns(s.functions, probe, probeCount); err != nil {
			return err
		}
		if spec.Right, err = importColumns(s.functions, build, buildCount); err != nil {
			return err
		}
		bound, err := bindSQL(C.GoString(condition), s.functions, slices.Concat(spec.Left, spec.Right), constants)
		if err != nil {
			return err
		}
		if spec.Condition, err = registry.Condition("a join's condition", bound); err != nil {
			return err
		}
		plan, err := join.NewPlan(spec)
		if err != nil {
			return err
		}
		if plan.BuildSide() != spec.Build {
			return misuse("the condition seeks the nearest rows of the probe side: swap the sides")
		}
		*out = open(&joinPlan{spec, plan})
		return nil
	})
}

// index is a join's build side. Once sealed it is only read, and its probers keep it alive.
type index struct {
	spec    join.Spec
	join    *join.Join
	builder *join.ArrowWorker // nil once sealed
	// numbers gives the host's number of each row that the join has, since it gets only the selected ones.
	numbers []int32
	rows    int64
	inlet   inlet
	// users counts the index's own handle and its probers.
	users atomic.Int32
}

func (*index) kind() string { return "an index" }

func (x *index) size() int64 {
	size := x.join.Size() + 4*int64(cap(x.numbers))
	if x.builder != nil {
		size += x.builder.Size()
	}
	return size
}

func (x *index) close() (err error) {
	if x.builder != nil {
		err, x.builder = x.builder.Close(), nil
	}
	// The handle no longer answers for this memory, so the total does until the last prober leaves.
	totalHeld.Add(x.size())
	return errors.Join(err, x.leave())
}

func (x *index) leave() error {
	if x.users.Add(-1) > 0 {
		return nil
	}
	totalHeld.Add(-x.size())
	return x.join.Close()
}

//export rhumb_open_index
func rhumb_open_index(id C.rhumb_handle, tree *C.const_char, partition C.int32_t, out *C.rhumb_handle) *C.rhumb_error {
	return share(id, func(_ *handle, j *joinPlan) (err error) {
		if out == nil {
			return missing("index")
		}
		spec, plan := j.spec, j.plan
		if tree != nil {
			spec.Cell = &join.Cell{Tree: types.KdbTree(C.GoString(tree)), Partition: int(partition)}
			if plan, err = join.NewPlan(spec); err != nil {
				return err
			}
		}
		x := &index{spec: spec, join: plan.Start()}
		x.builder = x.newWorker()
		x.users.Store(1)
		*out = open(x)
		return nil
	})
}

// newWorker returns a worker for row numbers, to which the encoding of output means nothing.
func (x *index) newWorker() *join.ArrowWorker { return x.join.NewArrowWorker(serde.PrestoBytes, nil) }

var errSealed = misuse("the index is already sealed")

//export rhumb_index_add
func rhumb_index_add(id C.rhumb_handle, in *C.const_batch) *C.rhumb_error {
	return use(id, func(h *handle, x *index) error {
		if x.builder == nil {
			return errSealed
		}
		b, err := x.inlet.read(in, len(x.spec.Right))
		if err != nil {
			return err
		}
		defer b.Release()
		if x.rows+b.NumRows() > math.MaxInt32 {
			return types.Errorf(types.ExceededLocalMemoryLimit, "an index numbers at most %d rows: partition the join", math.MaxInt32)
		}
		// A slice at a time, so that a large batch cannot go far past the budget.
		for rows := range slices.Chunk(b.rows, table.BatchRows) {
			if err := guarded(func() error { return x.add(h, b, rows) }); err != nil {
				return h.spoil(err)
			}
		}
		x.rows += b.NumRows()
		return nil
	})
}

func (x *index) add(h *handle, b batch, rows []int32) error {
	record := b.take(rows)
	defer record.Release()
	if err := x.builder.Build(h.ctx, record, join.Place{}); err != nil {
		return renumbered(err, rows)
	}
	for _, row := range rows {
		x.numbers = append(x.numbers, int32(x.rows)+row)
	}
	return h.account()
}

//export rhumb_index_seal
func rhumb_index_seal(id C.rhumb_handle) *C.rhumb_error {
	return use(id, func(h *handle, x *index) error {
		if x.builder == nil {
			return errSealed
		}
		err := x.builder.Close()
		x.builder = nil
		if err := errors.Join(err, x.join.Seal(h.ctx)); err != nil {
			return h.spoil(err)
		}
		return h.account()
	})
}
