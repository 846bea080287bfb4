package keys

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rhumb-geo/rhumb/internal/rows/tuning"
	"github.com/rhumb-geo/rhumb/types"
)

func TestLastingDictionariesGiveTheGroupsOfPlainColumns(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const entries = 6
		var plain, lasting []*types.Column
		for range 3 {
			column := types.ColumnOf(rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "c"}), entries, entries).Draw(t, "dictionary")...)
			plain, lasting = append(plain, column), append(lasting, tuning.WithMemo(column))
		}
		reference, fast := NewTable(types.Varchar, types.Varchar), NewTable(types.Varchar, types.Varchar)
		for range 8 {
			first, positions := rapid.IntRange(0, 1).Draw(t, "first"), rapid.SliceOfN(rapid.IntRange(-1, entries-1), 4, 4)
			var at [2][]int32
			for side := range at {
				for _, position := range positions.Draw(t, "positions") {
					at[side] = append(at[side], int32(position))
				}
			}
			if rapid.IntRange(0, 3).Draw(t, "apart") > 0 {
				at[1] = at[0]
			}
			insert := func(table *Table, from []*types.Column) (groups, fresh []int32) {
				groups = make([]int32, 4)
				columns := []*types.Column{from[first].Take(at[0], new(types.Arena)), from[2].Take(at[1], new(types.Arena))}
				return groups, slices.Clone(table.Insert(columns, types.AllRows(4), groups))
			}
			want, wantFresh := insert(reference, plain)
			got, gotFresh := insert(fast, lasting)
			require.Equal(t, want, got)
			require.True(t, slices.Equal(wantFresh, gotFresh))
			if rapid.IntRange(0, 5).Draw(t, "reset") == 0 {
				reference.Reset()
				fast.Reset()
			}
		}
	})
}
