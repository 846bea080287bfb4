package capi

// #include "binding.h"
import "C"

import (
	"errors"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/rhumb-geo/rhumb/join"
)

// prober is one thread's way into an index.
type prober struct {
	index  *index
	worker *join.ArrowWorker
	record arrow.RecordBatch // the selected rows of the batch, and nil when it has ended
	rows   []int32           // their numbers in the batch
	inlet  inlet
	// probeRows and buildRows are the pairs that the host has not had room for yet.
	probeRows, buildRows []int32
}

func (*prober) kind() string  { return "a prober" }
func (p *prober) size() int64 { return p.worker.Size() }

func (p *prober) close() error {
	p.endBatch()
	return errors.Join(p.worker.Close(), p.index.leave())
}

func (p *prober) endBatch() {
	if p.record != nil {
		p.record.Release()
	}
	p.record, p.probeRows, p.buildRows = nil, nil, nil
}

//export rhumb_open_prober
func rhumb_open_prober(id C.rhumb_handle, out *C.rhumb_handle) *C.rhumb_error {
	return share(id, func(_ *handle, x *index) error {
		if out == nil {
			return missing("prober")
		}
		if x.builder != nil {
			return misuse("call rhumb_index_seal before opening a prober")
		}
		x.users.Add(1)
		*out = open(&prober{index: x, worker: x.newWorker()})
		return nil
	})
}

//export rhumb_probe
func rhumb_probe(id C.rhumb_handle, in *C.const_batch) *C.rhumb_error {
	return use(id, func(h *handle, p *prober) error {
		p.endBatch()
		b, err := p.inlet.read(in, len(p.index.spec.Left))
		if err != nil {
			return err
		}
		defer b.Release()
		p.record, p.rows = b.take(b.rows), b.rows
		if err := guarded(func() error { return p.worker.BeginPairs(h.ctx, p.record) }); err != nil {
			p.endBatch()
			return renumbered(err, p.rows)
		}
		return h.account()
	})
}

//export rhumb_next_pairs
func rhumb_next_pairs(id C.rhumb_handle, capacity C.int32_t, probeRows, buildRows, count *C.int32_t) *C.rhumb_error {
	return use(id, func(h *handle, p *prober) error {
		if probeRows == nil || buildRows == nil || count == nil {
			return missing("probe_rows, build_rows or count")
		}
		if capacity < 1 {
			return misuse("capacity is %d: there must be room for a pair", capacity)
		}
		if len(p.probeRows) == 0 && p.record != nil {
			if err := p.refill(h); err != nil {
				return err
			}
		}
		n := min(int(capacity), len(p.probeRows))
		translate(unsafe.Slice((*int32)(probeRows), n), p.probeRows, p.rows)
		translate(unsafe.Slice((*int32)(buildRows), n), p.buildRows, p.index.numbers)
		p.probeRows, p.buildRows, *count = p.probeRows[n:], p.buildRows[n:], C.int32_t(n)
		return nil
	})
}

func (p *prober) refill(h *handle) (err error) {
	if p.probeRows, p.buildRows, err = p.worker.NextPairs(h.ctx); err != nil || len(p.probeRows) == 0 {
		p.endBatch()
	}
	if err != nil {
		return renumbered(err, p.rows)
	}
	return h.account()
}

// translate fills out with the host's numbers of the join's rows.
func translate(out, rows, numbers []int32) {
	for i := range out {
		out[i] = numbers[rows[i]]
	}
}
