package join

import (
	"context"
	"sync/atomic"

	"github.com/rhumb-geo/rhumb/internal/algo/kdb"
	"github.com/rhumb-geo/rhumb/internal/rows/tuning"
	"github.com/rhumb-geo/rhumb/types"
)

// block is carried rows of the build side with their index: all of them, unless the join has spilled.
type block struct {
	rows     types.Batch
	eligible []int32
	index    Index // nil when no row is eligible
}

// newBlock indexes rows, whose order is given. cell, if not nil, is the partition that they came from.
func (p *Plan) newBlock(ctx context.Context, rows types.Batch, order []int32, cell *kdb.Leaf) (*block, error) {
	in := &p.inputs[p.build]
	b := &block{rows: types.Batch{Rows: rows.Rows}, eligible: in.eligible(new([]int32), rows, order)}
	for _, column := range rows.Columns {
		b.rows.Columns = append(b.rows.Columns, tuning.WithMemo(column))
	}
	if len(b.eligible) == 0 {
		return b, nil
	}
	keys := in.keyColumns(rows)
	index, err := p.newIndex(ctx, keys, b.eligible, cell == nil)
	if err != nil {
		return nil, err
	}
	if cell != nil {
		boxes := p.space.allBoxes(ctx, nil, p.build, keys[p.equalities:], b.eligible)
		index = &cellIndex{index, p, cell, byRow(boxes, b.eligible, rows.Rows)}
	}
	b.index = index
	return b, ctx.Err()
}

// newIndex may return an unfinished index once ctx is done.
func (p *Plan) newIndex(ctx context.Context, keys []*types.Column, rows []int32, whole bool) (Index, error) {
	switch {
	case p.spec.Method != nil:
		return p.spec.Method.NewIndex(ctx, p.build, keys, rows)
	case p.nearest:
		return p.newNearestIndex(ctx, keys[0], rows)
	case p.equalities > 0:
		return p.newKeyIndex(ctx, keys, rows)
	case p.space == nil:
		return allPairs(rows), nil
	case p.spec.Partitions > 1 && whole:
		return p.newPartitionedIndex(ctx, keys, rows)
	default:
		tree := newTree(ctx, p.space.allBoxes(ctx, nil, p.build, keys, rows), rows)
		return &boxIndex{space: p.space, probe: p.build.Other(), tree: tree}, nil
	}
}

// indexBytesPerRow is about what the largest index takes while it is built: boxes, sort keys, tree and grid.
const indexBytesPerRow = 128

// footprint estimates the memory that rows will take as a block. A builder holds half as much again
// while it grows.
func footprint(rows *types.BatchBuilder) int64 {
	return rows.Size()*3/2 + int64(rows.Len())*indexBytesPerRow
}

// marks records which rows of a side are in a pair. Goroutines may share its bits.
type marks struct {
	bits []atomic.Uint32
	// tickets, if not nil, holds for each row the number of its bit, doubled; see [ticket].
	tickets []int64
}

func newBits(rows int64) []atomic.Uint32 { return make([]atomic.Uint32, (rows+31)/32) }

func (m *marks) bit(row int32) (*atomic.Uint32, uint32) {
	number := int64(row)
	if m.tickets != nil {
		number = m.tickets[row] >> 1
	}
	return &m.bits[number>>5], 1 << (number & 31)
}

func (m *marks) has(row int32) bool {
	word, bit := m.bit(row)
	return word.Load()&bit != 0
}

func (m *marks) add(rows []int32) {
	for _, row := range rows {
		// Looking first keeps goroutines from fighting over the line of a row that matches often.
		if word, bit := m.bit(row); word.Load()&bit == 0 {
			word.Or(bit)
		}
	}
}
