package crosscheck

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

func flatBatch(batch types.Batch) types.Batch {
	columns := make([]*types.Column, len(batch.Columns))
	for i, column := range batch.Columns {
		columns[i] = flat(column)
	}
	return types.Batch{Columns: columns, Rows: batch.Rows}
}

func TestEveryFunctionSurvivesAwkwardArguments(t *testing.T) {
	for _, f := range overloads(t) {
		t.Run(label(f), func(t *testing.T) {
			args := flatBatch(combinations(t, f.Impl.Parameters(), 8))
			for row, o := range newCaller(t, f).call(args, types.AllRows(args.Rows)) {
				hasNull := slices.ContainsFunc(args.Columns, func(c *types.Column) bool { return c.IsNull(int32(row)) })
				switch {
				case types.CodeOf(o.err, "") == types.GenericInternalError:
					t.Errorf("%s: %v", describe(args, int32(row)), o.err)
				case hasNull && f.Origin != registry.Standard && !f.Impl.IsAggregate() && !o.isNull():
					t.Errorf("%s gives %s, not NULL", describe(args, int32(row)), o)
				default:
					assert.NotPanics(t, func() { _ = o.String() }, "the result is not a sound value")
				}
			}
		})
	}
}

func TestTheLayoutOfArgumentsDoesNotChangeResults(t *testing.T) {
	for _, f := range overloads(t) {
		t.Run(label(f), func(t *testing.T) {
			c, dictionary := newCaller(t, f), combinations(t, f.Impl.Parameters(), 2)
			args, all := flatBatch(dictionary), types.AllRows(dictionary.Rows)
			want := c.texts(args, all)
			check := func(layout string, batch types.Batch, rows []int32) {
				for i, got := range c.texts(batch, rows) {
					if got != want[rows[i]] {
						require.Equal(t, want[rows[i]], got, "%s, with %s", describe(args, rows[i]), layout)
					}
				}
			}
			check("dictionaries", dictionary, all)
			for position, column := range dictionary.Columns {
				for _, rows := range rowsByValue(column) {
					batch := types.Batch{Columns: slices.Clone(args.Columns), Rows: args.Rows}
					batch.Columns[position] = column.Repeat(rows[0], args.Rows)
					check("a constant", batch, rows)
				}
			}
			for row := 0; row < args.Rows; row += 4 {
				batch := types.Batch{Rows: args.Rows}
				for _, column := range args.Columns {
					batch.Columns = append(batch.Columns, column.Repeat(int32(row), args.Rows))
				}
				check("only constants", batch, all[row:row+1])
			}
		})
	}
}

// rowsByValue returns, for each value that a dictionary column uses, the rows that have it.
func rowsByValue(column *types.Column) [][]int32 {
	rows := make([][]int32, slices.Max(column.Positions())+1)
	for row, position := range column.Positions() {
		rows[position] = append(rows[position], int32(row))
	}
	return slices.DeleteFunc(rows, func(rows []int32) bool { return rows == nil })
}
