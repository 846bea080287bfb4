package join

import (
	"context"
	"errors"
	"slices"

	"github.com/rhumb-geo/rhumb/internal/rows/badvalue"
	"github.com/rhumb-geo/rhumb/internal/spatial/relay"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// input is what a join does with each row of one side. It turns a batch into a "carried" batch of
// just the columns and keys that are needed later, which is what gets stored, spilled and probed.
type input struct {
	filter  *registry.Expr // nil when no conjunct reads this side alone
	carried []*registry.Expr
	// keys are the carried columns that the index gets.
	keys []int
	// required are the carried columns in which a NULL keeps a row out of every pair.
	required []int
}

// carry returns the number of e's carried column.
func (in *input) carry(e *registry.Expr) int {
	same := func(other *registry.Expr) bool { return other.Op == registry.OpColumn && other.Column == e.Column }
	if i := slices.IndexFunc(in.carried, same); i >= 0 && e.Op == registry.OpColumn {
		return i
	}
	in.carried = append(in.carried, e)
	return len(in.carried) - 1
}

func (in *input) setFilter(conjuncts []*registry.Expr) {
	if len(conjuncts) > 0 {
		// Computed columns are NULL in rows that fail the filter, so this one records the outcome.
		in.filter = registry.And(conjuncts...)
		in.required = append(in.required, in.carry(registry.Literal(types.ColumnOf(true))))
	}
}

func (in *input) fields() []types.Field {
	fields := make([]types.Field, len(in.carried))
	for i, e := range in.carried {
		fields[i].Type = e.Type
	}
	return fields
}

// columns lists the side's own columns that are read. One may come more than once.
func (in *input) columns() (columns []int) {
	if in.filter != nil {
		columns = in.filter.Columns()
	}
	for _, e := range in.carried {
		columns = append(columns, e.Columns()...)
	}
	return columns
}

func (in *input) keyColumns(carried types.Batch) []*types.Column {
	keys := make([]*types.Column, len(in.keys))
	for i, column := range in.keys {
		keys[i] = carried.Columns[column]
	}
	return keys
}

// checkKeys fails on a bad value in a key of the rows, without which nobody can say what the row matches.
func (in *input) checkKeys(carried []*types.Column, rows []int32) error {
	for _, key := range in.keys {
		for _, mark := range badvalue.Marks(carried[key]) {
			if _, passes := slices.BinarySearch(rows, mark.Row); passes {
				return registry.RowError(mark)
			}
		}
	}
	return nil
}

// eligible returns those of rows that can be in a pair: rows itself, or a part of it in buffer.
func (in *input) eligible(buffer *[]int32, carried types.Batch, rows []int32) []int32 {
	for _, column := range in.required {
		if nulls := carried.Columns[column].Nulls(); nulls != nil {
			*buffer = append((*buffer)[:0], rows...)
			rows = slices.DeleteFunc(*buffer, func(row int32) bool { return nulls[row] })
		}
	}
	return rows
}

// carrier runs an input for one goroutine.
type carrier struct {
	input          *input
	fields         []types.Field
	filter, values *registry.Evaluator
	arena          types.Arena
}

func (p *Plan) newCarrier(side Side) *carrier {
	in := &p.inputs[side]
	c := &carrier{input: in, fields: p.fields(side), values: relay.NewEvaluator(in.carried...)}
	if in.filter != nil {
		c.filter = registry.NewEvaluator(in.filter)
	}
	return c
}

// carry returns the carried batch, which has all of batch's rows and is valid until the next call.
func (c *carrier) carry(ctx context.Context, batch types.Batch) (_ types.Batch, err error) {
	fits := func(column *types.Column, field types.Field) bool {
		return column == nil || column.Type().Equal(field.Type)
	}
	if !slices.EqualFunc(batch.Columns, c.fields, fits) {
		return types.Batch{}, types.Errorf(types.GenericUserError, "a batch's columns are not those of its side of the join")
	}
	rows := types.AllRows(batch.Rows)
	if c.filter != nil {
		if rows, err = c.filter.Filter(ctx, batch, rows); err != nil {
			return types.Batch{}, err
		}
	}
	columns, err := c.values.Evaluate(ctx, batch, rows)
	if err != nil {
		return types.Batch{}, err
	}
	if err := c.input.checkKeys(columns, rows); err != nil {
		return types.Batch{}, err
	}
	if len(rows) < batch.Rows {
		c.arena.Reset()
		passed := fill(c.arena.Ints(batch.Rows), -1)
		for _, row := range rows {
			passed[row] = row
		}
		for i, e := range c.input.carried {
			if e.Op != registry.OpColumn {
				columns[i] = columns[i].Take(passed, &c.arena)
			}
		}
	}
	return types.Batch{Columns: columns, Rows: batch.Rows}, nil
}

func (c *carrier) close() error {
	if c.filter == nil {
		return c.values.Close()
	}
	return errors.Join(c.filter.Close(), c.values.Close())
}

func fill(rows []int32, value int32) []int32 {
	for i := range rows {
		rows[i] = value
	}
	return rows
}
