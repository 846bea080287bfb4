package planar

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestASureCrossingIsTheExactOne(t *testing.T) {
	const cases = 30_000
	random, sure := rand.New(rand.NewPCG(1, 1)), 0
	pick := func(choices ...float64) float64 { return choices[random.IntN(len(choices))] }
	for range cases {
		scale, origin, grain := pick(1, 1, 1, 1, 1e-25, 1e25, 1e-160, 1e160), pick(0, 0, 47, 54e5), pick(1, 0.1, 1e-15)
		ordinate := func() float64 { return scale * (origin + grain*math.Round(5*random.NormFloat64()/grain)) }
		draw := func() Point { return Point{ordinate(), ordinate()} }
		a, b, c, d := draw(), draw(), draw(), draw()
		if random.IntN(2) == 0 { // the lines all but coincide
			c, d = Segment{a, b}.At(random.Float64()), Segment{a, b}.At(random.Float64()).Plus(d.Times(pick(0, 1e-14, 1e-9)))
		}
		if got, isSure := wideCrossing(a, b, c, d); isSure {
			sure++
			require.Equal(t, exactCrossing(a, b, c, d), got, "%v %v %v %v", a, b, c, d)
		}
	}
	require.Greater(t, sure, cases/3)
}
