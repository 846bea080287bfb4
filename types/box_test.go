package types

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestVectorBoxEqualsPortable(t *testing.T) {
	ordinate := rapid.OneOf(rapid.Float64(), rapid.SampledFrom([]float64{0, math.Copysign(0, -1), math.NaN(), math.Inf(1), math.Inf(-1)}))
	rapid.Check(t, func(t *rapid.T) {
		xy, want := rapid.SliceOf(ordinate).Draw(t, "xy"), EmptyBox()
		extendBoxPortable(&want, xy)
		require.Equal(t, fmt.Sprint(want), fmt.Sprint(BoxOf(xy))) // as text, so that the sign of zero counts
	})
}

func TestTheEmptyBoxMeetsNoBox(t *testing.T) {
	plane := Box{math.Inf(-1), math.Inf(-1), math.Inf(1), math.Inf(1)}
	require.True(t, plane.Intersects(plane))
	require.False(t, plane.Intersects(EmptyBox()))
	require.False(t, EmptyBox().Intersects(plane))
}
