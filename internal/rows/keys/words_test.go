package keys

import (
	"context"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rhumb-geo/rhumb/types"
)

func TestACancelledTablePutsOffGrowingAndStaysRight(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for rows, slots := range map[int]int{sparseSlots/2 + 100: sparseSlots, 2 * sparseSlots: 4 * sparseSlots} {
		values, groups := make([]int64, rows), make([]int32, rows)
		for i := range values {
			values[i] = int64(i) * 7919
		}
		table, columns := NewTable(types.Bigint), []*types.Column{types.ColumnOf(values...)}
		table.Watch(ctx)
		table.Insert(columns, types.AllRows(rows), groups)
		require.Len(t, table.words.slots, slots)
		table.NewFinder().Find(columns, types.AllRows(rows), groups)
		require.Equal(t, types.AllRows(rows), groups)
	}
}
