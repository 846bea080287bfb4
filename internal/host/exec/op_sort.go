package exec

import (
	"context"
	"slices"

	"github.com/rhumb-geo/rhumb/internal/host/plan"
	"github.com/rhumb-geo/rhumb/internal/rows/keys"
	"github.com/rhumb-geo/rhumb/types"
)

func init() { register((*execution).sort) }

func (x *execution) sort(ctx context.Context, n *plan.Node, op *plan.Sort, out sink) error {
	if op.Limit == 0 {
		return nil
	}
	input, room := n.Inputs[0], x.newSpiller()
	defer room.Close()
	s := x.newSorting(room, x.plan.FieldsOf(input.Columns), sortKeysOf(op.Keys, input.Columns), op.Limit, input.EstimatedRows())
	in := x.inOrder(s.fields, func(batch types.Batch) error { return s.add(ctx, batch, types.AllRows(batch.Rows)) })
	if op.Limit == plan.NoLimit {
		in.boxFilters = out.boxFilters
	} else {
		in = s.screening(in)
	}
	if err := x.run(ctx, input, needing(s.by.places, in)); err != nil {
		return err
	}
	places := plan.Places(n.Columns, input.Columns)
	return s.each(ctx, func(all types.Batch, rows []int32) error { return x.replay(ctx, pick(all, places), rows, out) })
}

// sortKeys says which columns of a batch to sort by, and how.
type sortKeys struct {
	places []int
	orders []keys.Order
}

// sortKeysOf takes keys that are plain columns.
func sortKeysOf(planned []plan.SortKey, columns []int) sortKeys {
	by := sortKeys{orders: ordersOf(planned)}
	for _, key := range planned {
		by.places = append(by.places, slices.Index(columns, key.Expr.Column))
	}
	return by
}

func (k sortKeys) then(others sortKeys) sortKeys {
	return sortKeys{slices.Concat(k.places, others.places), slices.Concat(k.orders, others.orders)}
}

// byLastColumn adds a column of integers to the fields, and returns it as a key.
func byLastColumn(fields []types.Field) (sortKeys, []types.Field) {
	return sortKeys{[]int{len(fields)}, []keys.Order{{Type: types.Integer}}}, append(slices.Clone(fields), types.Field{Type: types.Integer})
}

func ordersOf(planned []plan.SortKey) []keys.Order {
	orders := make([]keys.Order, len(planned))
	for i, key := range planned {
		orders[i] = keys.Order{Type: key.Expr.Type, Descending: key.Descending, NullsFirst: key.NullsFirst}
	}
	return orders
}

// screening returns a sink that lets through only the rows before the cutoff, on all threads at once.
// A row that ties with the cutoff comes later in the source, and so loses.
func (s *sorting) screening(out sink) sink {
	type screen struct {
		sorter *keys.Sorter
		rows   []int32
		arena  types.Arena
	}
	screens, push := make([]screen, s.x.Threads), out.push
	out.push = func(ctx context.Context, thread int, batch types.Batch) error {
		cutoff, own := s.cutoff.Load(), &screens[thread]
		if cutoff == nil {
			return push(ctx, thread, batch)
		}
		if own.sorter == nil {
			own.sorter = keys.NewSorter(s.by.orders...)
		}
		own.rows = own.rows[:0]
		for row, order := range own.sorter.CompareAll(pick(batch, s.by.places).Columns, types.AllRows(batch.Rows), cutoff.Columns, 0) {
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
