package capi

// #include "binding.h"
import "C"

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"github.com/rhumb-geo/rhumb/join"
	"github.com/rhumb-geo/rhumb/types"
)

type partitioner struct {
	*join.Partitioner
	spec  join.Spec
	inlet inlet
}

func (*partitioner) kind() string   { return "a partitioner" }
func (p *partitioner) size() int64  { return p.Size() }
func (p *partitioner) close() error { return p.Close() }

//export rhumb_open_partitioner
func rhumb_open_partitioner(id C.rhumb_handle, out *C.rhumb_handle) *C.rhumb_error {
	return share(id, func(_ *handle, j *joinPlan) error {
		if out == nil {
			return missing("partitioner")
		}
		opened, err := j.plan.NewPartitioner()
		if err == nil {
			*out = open(&partitioner{Partitioner: opened, spec: j.spec})
		}
		return err
	})
}

// read gives step the selected rows of a batch as a record, and returns their numbers in the batch.
func (p *partitioner) read(
	h *handle, choice C.int32_t, in *C.const_batch, step func(join.Side, arrow.RecordBatch) error,
) ([]int32, error) {
	side, fields := join.Right, p.spec.Right
	if choice == C.RHUMB_PROBE_SIDE {
		side, fields = join.Left, p.spec.Left
	} else if choice != C.RHUMB_BUILD_SIDE {
		return nil, misuse("side is %d: use RHUMB_BUILD_SIDE or RHUMB_PROBE_SIDE", choice)
	}
	b, err := p.inlet.read(in, len(fields))
	if err != nil {
		return nil, err
	}
	defer b.Release()
	record := b.take(b.rows)
	defer record.Release()
	if err := step(side, record); err != nil {
		return nil, renumbered(err, b.rows)
	}
	return b.rows, h.account()
}

//export rhumb_sample
func rhumb_sample(id C.rhumb_handle, side C.int32_t, in *C.const_batch) *C.rhumb_error {
	return use(id, func(h *handle, p *partitioner) error {
		_, err := p.read(h, side, in, func(side join.Side, record arrow.RecordBatch) error { return p.Sample(h.ctx, side, record) })
		return err
	})
}

//export rhumb_make_tree
func rhumb_make_tree(id C.rhumb_handle, partitions C.int32_t, out **C.char, count *C.int32_t) *C.rhumb_error {
	return use(id, func(h *handle, p *partitioner) error {
		if out == nil || count == nil {
			return missing("kdb_tree or count")
		}
		if partitions < 1 || partitions > join.MaxPartitions {
			return misuse("partitions is %d: use 1 to %d", partitions, join.MaxPartitions)
		}
		tree, cells, err := p.Tree(h.ctx, int(partitions))
		if err == nil {
			*count = C.int32_t(cells)
			exportText(string(tree), out)
		}
		return err
	})
}

//export rhumb_partition
func rhumb_partition(
	id C.rhumb_handle, tree *C.const_char, side C.int32_t, in *C.const_batch, schema *C.struct_ArrowSchema, out *C.struct_ArrowArray,
) *C.rhumb_error {
	return use(id, func(h *handle, p *partitioner) error {
		if tree == nil || out == nil {
			return missing("kdb_tree or partitions")
		}
		var rows, partitions []int32
		numbers, err := p.read(h, side, in, func(side join.Side, record arrow.RecordBatch) (err error) {
			rows, partitions, err = p.Assign(h.ctx, types.KdbTree(C.GoString(tree)), side, record)
			return err
		})
		if err != nil {
			return err
		}
		builder := array.NewListBuilder(allocator, arrow.PrimitiveTypes.Int32)
		defer builder.Release()
		values := builder.ValueBuilder().(*array.Int32Builder)
		for row := range int32(in.array.length) {
			builder.Append(true)
			for ; len(rows) > 0 && numbers[rows[0]] == row; rows, partitions = rows[1:], partitions[1:] {
				values.Append(partitions[0])
			}
		}
		lists := builder.NewArray()
		defer lists.Release()
		exportColumn(arrow.Field{Name: "partitions", Type: lists.DataType()}, lists, schema, out)
		return nil
	})
}
