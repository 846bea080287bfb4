package capi

// #include "binding.h"
import "C"

import (
	"context"
	"errors"
	"math"
	"slices"
	"unsafe"

	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

type aggregation struct {
	*registry.Aggregation
	env       registry.Env
	groups    int
	columns   int
	arguments *registry.Evaluator // widens the columns to the function's parameters
	inlet     inlet

	argumentReader, stateReader *serde.ArrowReader
	stateWriter, resultWriter   *serde.ArrowWriter
}

func (*aggregation) kind() string   { return "an aggregation" }
func (a *aggregation) close() error { return errors.Join(a.env.Close(), a.arguments.Close()) }
func (a *aggregation) size() int64 {
	return a.Size() + a.env.Size() + a.arguments.Size() + a.argumentReader.Size() + a.stateReader.Size()
}

//export rhumb_open_aggregation
func rhumb_open_aggregation(id C.rhumb_handle, choice C.int32_t, out *C.rhumb_handle) *C.rhumb_error {
	return share(id, func(_ *handle, e *expression) error {
		if out == nil {
			return missing("aggregation")
		}
		if e.aggregate == nil {
			return misuse("the expression is not an aggregate function: use rhumb_open_evaluator")
		}
		encoding, err := encodingOf(choice)
		if err != nil {
			return err
		}
		state := []types.Field{{Name: "state", Type: e.aggregate.Impl.Intermediate()}}
		result := []types.Field{{Name: e.aggregate.Name, Type: e.aggregate.Impl.Returns()}}
		*out = open(&aggregation{
			Aggregation: registry.NewAggregation(e.aggregate), columns: len(e.columns), arguments: registry.NewEvaluator(e.arguments...),
			argumentReader: serde.NewArrowReader(e.columns), stateReader: serde.NewArrowReader(state),
			stateWriter:  serde.NewArrowWriter(state, serde.PrestoBytes, allocator),
			resultWriter: serde.NewArrowWriter(result, encoding, allocator),
		})
		return nil
	})
}

//export rhumb_aggregate_add
func rhumb_aggregate_add(id C.rhumb_handle, in *C.const_batch, groups *C.const_int32, groupCount C.int32_t) *C.rhumb_error {
	return use(id, func(h *handle, a *aggregation) error {
		return a.feed(h, in, a.columns, groups, groupCount, func(b batch, groups []int32) error {
			columns, err := a.argumentReader.Read(b.RecordBatch, b.rows)
			if err != nil {
				return err
			}
			args, err := a.arguments.Evaluate(h.ctx, columns, b.rows)
			if err != nil {
				return err
			}
			return a.Add(h.ctx, &a.env, groups, args, b.rows)
		})
	})
}

//export rhumb_aggregate_merge
func rhumb_aggregate_merge(id C.rhumb_handle, in *C.const_batch, groups *C.const_int32, groupCount C.int32_t) *C.rhumb_error {
	return use(id, func(h *handle, a *aggregation) error {
		return a.feed(h, in, 1, groups, groupCount, func(b batch, groups []int32) error {
			states, err := a.stateReader.Read(b.RecordBatch, b.rows)
			if err != nil {
				return err
			}
			return a.Merge(h.ctx, &a.env, groups, states.Columns[0], b.rows)
		})
	})
}

// feed checks a batch and its groups, and then has step take them in.
func (a *aggregation) feed(
	h *handle, in *C.const_batch, columns int, first *C.const_int32, groupCount C.int32_t, step func(batch, []int32) error,
) error {
	b, err := a.inlet.read(in, columns)
	if err != nil {
		return err
	}
	defer b.Release()
	var groups []int32
	if first == nil {
		groups = make([]int32, b.NumRows())
	} else {
		groups = unsafe.Slice((*int32)(first), b.NumRows())
	}
	for _, row := range b.rows {
		if group := groups[row]; group < 0 || group >= int32(groupCount) {
			return registry.RowError{Row: row, Err: misuse("a row's group is %d, and group_count is %d", group, groupCount)}
		}
	}
	if err := a.grow(h, int(groupCount)); err != nil {
		return err
	}
	if err := guarded(func() error { return step(b, groups) }); err != nil {
		return h.spoil(err)
	}
	return h.account()
}

// grow goes in steps, so that a huge count meets the budget before it meets the end of memory.
func (a *aggregation) grow(h *handle, groups int) error {
	for a.groups < groups {
		a.groups = min(groups, 2*a.groups+table.BatchRows)
		a.Grow(a.groups)
		if err := h.account(); err != nil {
			return err
		}
	}
	return nil
}

//export rhumb_aggregate_partial
func rhumb_aggregate_partial(
	id C.rhumb_handle, first, count C.int32_t, schema *C.struct_ArrowSchema, out *C.struct_ArrowArray,
) *C.rhumb_error {
	return use(id, func(h *handle, a *aggregation) error {
		return a.extract(h, int(first), int(count), a.Partial, a.stateWriter, schema, out)
	})
}

//export rhumb_aggregate_final
func rhumb_aggregate_final(
	id C.rhumb_handle, first, count C.int32_t, schema *C.struct_ArrowSchema, out *C.struct_ArrowArray,
) *C.rhumb_error {
	return use(id, func(h *handle, a *aggregation) error {
		return a.extract(h, int(first), int(count), a.Final, a.resultWriter, schema, out)
	})
}

func (a *aggregation) extract(
	h *handle, first, count int, step func(context.Context, *registry.Env, []int32) (*types.Column, error),
	writer *serde.ArrowWriter, schema *C.struct_ArrowSchema, out *C.struct_ArrowArray,
) error {
	if out == nil {
		return missing("the array for the result")
	}
	if first < 0 || count < 0 || first+count > math.MaxInt32 {
		return misuse("there cannot be %d groups from group %d on", count, first)
	}
	if err := a.grow(h, first+count); err != nil {
		return err
	}
	groups := slices.Clone(types.AllRows(count))
	for i := range groups {
		groups[i] += int32(first)
	}
	column, err := step(h.ctx, &a.env, groups)
	if err != nil {
		return h.spoil(err)
	}
	if err := h.account(); err != nil {
		return err
	}
	values, err := writer.WriteColumn(0, column, nil)
	if err != nil {
		return err
	}
	defer values.Release()
	exportColumn(writer.Schema().Field(0), values, schema, out)
	return nil
}
