package order

import (
	"cmp"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestCompareAgreesWithOneRowAtATime(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rows, lowBits := rapid.IntRange(0, 40).Draw(t, "rows"), rapid.SampledFrom([]uint8{0, 1, 12}).Draw(t, "low bits")
		values := rapid.SliceOfN(rapid.OneOf(rapid.Int64(), rapid.Int64Range(-3, 3)), rows, rows)
		a, b := values.Draw(t, "a"), values.Draw(t, "b")
		got, want := make([]int8, rows+1), make([]int8, rows+1)
		for i := range rows {
			want[i] = int8(cmp.Compare(a[i]>>lowBits, b[i]>>lowBits))
		}
		Compare(a, b, lowBits, got)
		require.Equal(t, want, got)
	})
}
