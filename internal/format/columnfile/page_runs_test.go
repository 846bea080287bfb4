package columnfile

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestUnpackingAgreesWithReadingEachBit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for width := 1; width < 32; width++ {
			count := rapid.IntRange(1, 60).Draw(t, "count")
			size := (count*width + 7) / 8
			data, want, got := rapid.SliceOfN(rapid.Byte(), size, size+9).Draw(t, "data"), make([]int32, count), make([]int32, count)
			for bit := range count * width {
				want[bit/width] |= int32(data[bit/8]>>(bit%8)&1) << (bit % width)
			}
			require.EqualValues(t, slices.Max(want), unpack(got, data, width))
			require.Equal(t, want, got)
		}
	})
}
