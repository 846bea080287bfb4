package join

import (
	"cmp"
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
	var err error
	switch {
	case cell != nil:
		b.index, err = p.newCellIndex(ctx, keys, b, cell)
	case p.isPartitioned():
		b.index, err = p.newPartitionedIndex(ctx, keys, b)
	default:
		b.index, err = p.method.NewIndex(ctx, p.build, keys, b.eligible)
	}
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return nil, err
	}
	return b, nil
}

// indexBytesPerRow is about what the largest index takes while it is built: 32 bytes of box, 16 of sort
// keys, 21 of tree, and for the grid 32 of cells and 24 or more of entries.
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
