package exec

import (
	"context"
	"slices"

	"github.com/rhumb-geo/rhumb/internal/host/plan"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/types"
)

func init() { register((*execution).unnest) }

func (x *execution) unnest(ctx context.Context, n *plan.Node, op *plan.Unnest, out sink) error {
	input := n.Inputs[0]
	arrays := x.evaluators(input.Columns, op.Arrays...)
	defer arrays.Close()
	out = picking(n.Columns, slices.Concat(input.Columns, op.IDs), out)
	expanders := make([]*expander, x.Threads)
	in := out
	in.push = func(ctx context.Context, thread int, batch types.Batch) error {
		columns, err := arrays.of(thread).Evaluate(ctx, batch, types.AllRows(batch.Rows))
		if err != nil {
			return err
		}
		if expanders[thread] == nil {
			expanders[thread] = &expander{op: op, fields: x.plan.FieldsOf(op.IDs)}
		}
		return expanders[thread].expand(batch, columns, func(expanded types.Batch) error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return out.push(ctx, thread, expanded)
		})
	}
	return x.run(ctx, input, in)
}

// expander turns one thread's rows into a row for each element, in batches of bounded length.
type expander struct {
	op     *plan.Unnest
	fields []types.Field
	// sources and ordinals have, for each row of the coming batch, its input row and its element's number.
	sources  []int32
	ordinals []int64
	elements []*types.Builder
	arena    types.Arena
}

func (e *expander) expand(batch types.Batch, arrays []*types.Column, emit func(types.Batch) error) error {
	for row := range int32(batch.Rows) {
		longest := 0
		for _, column := range arrays {
			longest = max(longest, arrayAt(column, row).Len())
		}
		for i := range int64(longest) {
			e.sources, e.ordinals = append(e.sources, row), append(e.ordinals, i+1)
			if len(e.sources) == table.BatchRows {
				if err := emit(e.take(batch, arrays)); err != nil {
					return err
				}
			}
		}
	}
	if len(e.sources) == 0 {
		return nil
	}
	return emit(e.take(batch, arrays))
}

// arrayAt reads NULL as an empty array.
func arrayAt(column *types.Column, row int32) types.Array {
	if column.IsNull(row) {
		return types.Array{}
	}
	return types.At[types.Array](column, row)
}

// take returns the coming batch, which is valid until expand goes on.
func (e *expander) take(batch types.Batch, arrays []*types.Column) types.Batch {
	for i := len(e.elements); i < len(e.fields); i++ {
		e.elements = append(e.elements, types.NewBuilder(e.fields[i].Type))
	}
	e.arena.Reset()
	result, free := batch.Take(e.sources, &e.arena), e.elements
	for _, array := range arrays {
		width := max(len(array.Type().Physical().Element().Fields()), 1)
		e.copyElements(array, free[:width])
		for _, builder := range free[:width] {
			result.Columns = append(result.Columns, builder.Column())
		}
		free = free[width:]
	}
	if e.op.Ordinality {
		result.Columns = append(result.Columns, types.ColumnOf(e.ordinals...))
	}
	e.sources, e.ordinals = e.sources[:0], e.ordinals[:0]
	return result
}

// copyElements fills one builder with the elements, or one for each field if they are rows.
// An array that is shorter than its neighbours gives NULLs.
func (e *expander) copyElements(arrays *types.Column, to []*types.Builder) {
	for _, builder := range to {
		builder.Reset()
	}
	for i, source := range e.sources {
		var column *types.Column
		var rows []int32
		if array, ordinal := arrayAt(arrays, source), e.ordinals[i]; ordinal <= int64(array.Len()) {
			column, rows = array.Elements()
			rows = rows[ordinal-1 : ordinal]
		}
		switch {
		case column == nil || column.IsNull(rows[0]):
			for _, builder := range to {
				builder.AppendNull()
			}
		case column.Type().Fields() == nil:
			to[0].Append(column, rows)
		default:
			fields, row := types.At[types.Row](column, rows[0]).Fields()
			for i, builder := range to {
				builder.Append(fields[i], types.AllRows(int(row) + 1)[row:])
			}
		}
	}
}
