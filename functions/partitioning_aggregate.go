package functions

import (
	"encoding/binary"
	"errors"
	"fmt"
	"unsafe"

	"github.com/rhumb-geo/rhumb/internal/algo/kdb"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

const (
	// defaultPartitions is the default of Presto's hash_partition_count.
	defaultPartitions = 100
	// partitioningSample is Presto's. Up to this many rows the tree is exactly Presto's, in any row order.
	partitioningSample = 1_000_001
)

func partitioningAggregate(parameters ...*types.Type) registry.Implementation {
	return registry.Aggregate(parameters, types.Varbinary, types.Varchar, func() registry.Accumulator { return new(partitionings) })
}

// partitionings holds a sample for each group.
type partitionings struct {
	groups []partitioning
	boxes  int64
}

type partitioning struct {
	sample     kdb.Sample
	partitions int32
}

// partitioningHeader begins a partial state, and the sample's boxes follow.
type partitioningHeader struct {
	Seen       int64
	Partitions int32
}

const boxBytes = int(unsafe.Sizeof(types.Box{}))

func (p *partitionings) Grow(groups int) {
	for len(p.groups) < groups {
		p.groups = append(p.groups, partitioning{sample: kdb.Sample{Capacity: partitioningSample}})
	}
}

func (p *partitionings) Size() int64 {
	return int64(cap(p.groups))*int64(unsafe.Sizeof(partitioning{})) + p.boxes*int64(boxBytes)
}

// update changes a group's sample, and keeps count of its memory.
func (p *partitionings) update(group, partitions int32, change func(*kdb.Sample)) {
	state := &p.groups[group]
	before := cap(state.sample.Boxes)
	change(&state.sample)
	state.partitions, p.boxes = partitions, p.boxes+int64(cap(state.sample.Boxes)-before)
}

func (p *partitionings) Add(_ *registry.Env, groups []int32, args []*types.Column, rows []int32) error {
	for _, row := range rows {
		partitions := int32(defaultPartitions)
		if len(args) > 1 {
			partitions = types.At[int32](args[1], row)
		}
		if partitions < 1 {
			return fmt.Errorf("there must be at least 1 partition, not %d", partitions)
		}
		if box := types.At[types.Geometry](args[0], row).Box(); !box.IsEmpty() {
			p.update(groups[row], partitions, func(sample *kdb.Sample) { sample.Add(box) })
		}
	}
	return nil
}

func (p *partitionings) Merge(_ *registry.Env, groups []int32, states *types.Column, rows []int32) error {
	for _, row := range rows {
		var header partitioningHeader
		state := types.At[[]byte](states, row)
		n, err := binary.Decode(state, binary.LittleEndian, &header)
		// No count of rows reaches 2⁵³, and the bound keeps a sum of a thousand counts from overflowing.
		if err != nil || header.Partitions < 1 || header.Seen < 1 || header.Seen > 1<<53 ||
			int64(len(state)-n) != min(header.Seen, partitioningSample)*int64(boxBytes) {
			return fmt.Errorf("a partial state of %d bytes is damaged", len(state))
		}
		other := kdb.Sample{Seen: header.Seen, Boxes: make([]types.Box, (len(state)-n)/boxBytes)}
		if _, err := binary.Decode(state[n:], binary.LittleEndian, other.Boxes); err != nil {
			return err
		}
		p.update(groups[row], header.Partitions, func(sample *kdb.Sample) { sample.Merge(&other) })
	}
	return nil
}

func (p *partitionings) Partial(_ *registry.Env, groups []int32) (_ *types.Column, err error) {
	states, nulls := make([][]byte, len(groups)), make([]bool, len(groups))
	for i, group := range groups {
		state := &p.groups[group]
		nulls[i] = state.sample.Seen == 0
		for _, part := range []any{partitioningHeader{state.sample.Seen, state.partitions}, state.sample.Boxes} {
			if states[i], err = binary.Append(states[i], binary.LittleEndian, part); err != nil {
				return nil, err
			}
		}
	}
	return types.NewColumn(types.Varbinary, states, nulls), nil
}

func (p *partitionings) Final(env *registry.Env, groups []int32) (*types.Column, error) {
	texts := make([]string, len(groups))
	for i, group := range groups {
		state := &p.groups[group]
		if state.sample.Seen == 0 {
			return nil, errors.New("there is no geometry to partition, or all are NULL or empty")
		}
		tree, err := kdb.Build(env.Context(), state.sample.Boxes, int(state.partitions))
		if err != nil {
			return nil, err
		}
		texts[i] = tree.String()
	}
	return types.ColumnOf(texts...), nil
}
