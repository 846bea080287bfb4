package arrowbridge

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEveryHalfIsExactAndComesBack(t *testing.T) {
	for bits := range 1 << 16 {
		half, exponent, fraction := uint16(bits), bits>>10&31, float64(bits&1023)
		want := math.Ldexp(1024+fraction, exponent-25)
		switch exponent {
		case 0:
			want = math.Ldexp(fraction, -24)
		case 31:
			want = math.Inf(1)
		}
		if got := float64(floatOf(half)); !math.IsNaN(got) || exponent < 31 || fraction == 0 {
			require.Equal(t, math.Copysign(want, float64(1-bits>>15*2)), got)
		}
		back, ok := halfOf(floatOf(half))
		require.True(t, ok && back == half, "%x", bits)
	}
	for _, f := range []float32{0.1, 65536, 1e-8} {
		_, ok := halfOf(f)
		require.False(t, ok, f)
	}
}
