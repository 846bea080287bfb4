package csv

import (
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestMasksAgreeWithALookAtEachByte(t *testing.T) {
	var m masks
	rapid.Check(t, func(t *rapid.T) {
		data := rapid.SliceOfN(rapid.OneOf(rapid.Byte(), rapid.ByteRange(0x1e, ';')), 0, 300).Draw(t, "data")
		separator := rapid.SampledFrom([]byte(",;\t|")).Draw(t, "separator")
		m.reset(data, separator)
		var marks []int32
		for at, c := range data {
			if c == separator || c == '"' || c < ' ' {
				marks = append(marks, int32(at))
			}
			for from := max(0, at-lineBytes+1); from <= at; from += 7 {
				require.Equal(t, c < '0' || c > '9', m.nonDigitsFrom(from)>>(at-from)&1 == 1)
			}
		}
		require.Equal(t, marks, m.appendMarks(nil))

		lines := len(data) / lineBytes
		special, nonDigits := make([]uint64, lines), make([]uint64, lines)
		fillMasksPortable(special, nonDigits, data, separator)
		require.Equal(t, [][]uint64{special, nonDigits}, [][]uint64{m.special[:lines], m.nonDigits[:lines]})
	})
}
