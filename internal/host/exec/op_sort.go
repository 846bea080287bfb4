package exec

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/rhumb-geo/rhumb/internal/host/plan"
	"github.com/rhumb-geo/rhumb/internal/rows/keys"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/types"
)

func init() { register((*execution).sort) }

// sorting gathers rows in the source's order, so that ties come out the same on every run.
// Under a limit, it drops from time to time the rows that can no longer be among the first.
type sorting struct {
	limit  int64
	fields []types.Field
	places []int // of the keys
	orders []keys.Order
	rows   *types.BatchBuilder
	// cutoff holds the keys of the last row within the limit, once there is one.
	cutoff atomic.Pointer[types.Batch]
}

func (x *execution) sort(ctx context.Context, n *plan.Node, op *plan.Sort, out sink) error {
	if op.Limit == 0 {
		return nil
	}
	input := n.Inputs[0]
	s := &sorting{limit: op.Limit, fields: x.plan.FieldsOf(input.Columns), orders: ordersOf(op.Keys)}
	s.rows = types.NewBatchBuilder(s.fields)
	for _, key := range op.Keys {
		s.places = append(s.places, slices.Index(input.Columns, key.Expr.Column))
	}
	held := x.memory.reserve("ORDER BY")
	defer held.release()
	in := x.inOrder(s.fields, func(batch types.Batch) error {
		if err := s.add(ctx, batch); err != nil {
			return err
		}
		const sorterBytesPerRow = 24 // a 16-byte rank and two 4-byte row numbers; the spare ranks of the radix sort are not counted
		return held.resize(s.rows.Size() + sorterBytesPerRow*int64(s.rows.Len()))
	})
	if op.Limit == plan.NoLimit {
		in.boxFilters = out.boxFilters
	} else {
		in = s.screening(x.Threads, in)
	}
	if err := x.run(ctx, input, in); err != nil {
		return err
	}
	rows, err := s.sorted(ctx)
	if err != nil {
		return err
	}
	return x.replay(ctx, pick(s.rows.Batch(), plan.Places(n.Columns, input.Columns)), rows, out)
}

func ordersOf(sortKeys []plan.SortKey) []keys.Order {
	orders := make([]keys.Order, len(sortKeys))
	for i, key := range sortKeys {
		orders[i] = keys.Order{Type: key.Expr.Type, Descending: key.Descending, NullsFirst: key.NullsFirst}
	}
	return orders
}

// screening returns a sink that lets through only the rows before the cutoff, on all threads at once.
// A row that ties with the cutoff comes later in the source, and so loses.
func (s *sorting) screening(threads int, out sink) sink {
	type screen struct {
		sorter *keys.Sorter
		rows   []int32
		arena  types.Arena
	}
	screens, push := make([]screen, threads), out.push
	out.push = func(ctx context.Context, thread int, batch types.Batch) error {
		cutoff, own := s.cutoff.Load(), &screens[thread]
		if cutoff == nil {
			return push(ctx, thread, batch)
		}
		if own.sorter == nil {
			own.sorter = keys.NewSorter(s.orders...)
		}
		own.rows = own.rows[:0]
		for row, order := range own.sorter.CompareAll(pick(batch, s.places).Columns, types.AllRows(batch.Rows), cutoff.Columns, 0) {
			if order < 0 {
				own.rows = append(own.rows, int32(row))
			}
		}
		if len(own.rows) == 0 {
			return nil
		}
		return push(ctx, thread, keep(batch, own.rows, &own.arena))
	}
	return out
}

func (s *sorting) add(ctx context.Context, batch types.Batch) error {
	s.rows.Append(batch, types.AllRows(batch.Rows))
	// Waiting for twice the limit keeps the total work at n log limit. Under a small limit it waits for a
	// batch or a megabyte as well, so as not to sort every few rows.
	const fewBytes = 1 << 20
	if surplus := int64(s.rows.Len()) - s.limit; surplus < s.limit ||
		surplus < table.BatchRows && s.rows.Size() < fewBytes {
		return nil
	}
	rows, err := s.sorted(ctx)
	if err != nil {
		return err
	}
	all := s.rows.Batch()
	s.rows = types.NewBatchBuilder(s.fields)
	s.rows.Append(all, rows)
	last := types.NewBatchBuilder(s.fields)
	last.Append(all, rows[len(rows)-1:])
	s.cutoff.Store(new(pick(last.Batch(), s.places)))
	return nil
}

// sorted returns the rows within the limit, in order.
func (s *sorting) sorted(ctx context.Context) ([]int32, error) {
	rows := make([]int32, s.rows.Len())
	for i := range rows {
		rows[i] = int32(i)
	}
	err := keys.NewSorter(s.orders...).Sort(ctx, pick(s.rows.Batch(), s.places).Columns, rows)
	return rows[:min(int64(len(rows)), s.limit)], err
}
