package capi

// #include "binding.h"
import "C"

import (
	"cmp"
	"errors"

	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

type evaluator struct {
	*registry.ArrowEvaluator
	columns  int
	inlet    inlet
	failures []registry.RowError // of the last call
}

func (*evaluator) kind() string   { return "an evaluator" }
func (e *evaluator) size() int64  { return e.Size() }
func (e *evaluator) close() error { return e.Close() }

//export rhumb_open_evaluator
func rhumb_open_evaluator(id C.rhumb_handle, choice C.int32_t, out *C.rhumb_handle) *C.rhumb_error {
	return share(id, func(_ *handle, e *expression) error {
		if out == nil {
			return missing("evaluator")
		}
		if e.scalar == nil {
			return misuse("%s is an aggregate: use rhumb_open_aggregation", e.aggregate)
		}
		encoding, err := encodingOf(choice)
		if err == nil {
			*out = open(&evaluator{ArrowEvaluator: registry.NewArrowEvaluator(encoding, allocator, e.scalar), columns: len(e.columns)})
		}
		return err
	})
}

//export rhumb_evaluate
func rhumb_evaluate(
	id C.rhumb_handle, in *C.const_batch, mode C.int32_t, schema *C.struct_ArrowSchema, out *C.struct_ArrowArray,
) *C.rhumb_error {
	return use(id, func(h *handle, e *evaluator) error {
		e.failures = nil
		if out == nil {
			return missing("result")
		}
		if mode != C.RHUMB_FAIL && mode != C.RHUMB_TRY {
			return misuse("mode is %d: use RHUMB_FAIL or RHUMB_TRY", mode)
		}
		b, err := e.inlet.read(in, e.columns)
		if err != nil {
			return err
		}
		defer b.Release()
		e.SetMemoryLimit(h.allowance())
		result, err := e.Evaluate(h.ctx, b.RecordBatch, b.rows)
		if result == nil {
			if errors.Is(err, types.ExceededLocalMemoryLimit) {
				// The account's error says which limit it was.
				return h.spoil(cmp.Or(h.account(), err))
			}
			return err
		}
		defer result.Release()
		if err := h.account(); err != nil {
			return err
		}
		e.failures = e.Failures()
		for _, failure := range e.failures {
			if mode == C.RHUMB_FAIL || !failure.Catchable() {
				return failure
			}
		}
		exportColumn(e.Schema().Field(0), result.Column(0), schema, out)
		return nil
	})
}

//export rhumb_row_error
func rhumb_row_error(id C.rhumb_handle, n C.int64_t, out **C.rhumb_error) *C.rhumb_error {
	return use(id, func(_ *handle, e *evaluator) error {
		if out == nil {
			return missing("error")
		}
		if n < 0 {
			return misuse("n is %d: failed rows are counted from 0", n)
		}
		blank(out)
		if int(n) < len(e.failures) {
			*out = exportError(e.failures[n])
		}
		return nil
	})
}
