package tiles

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rhumb-geo/rhumb/internal/algo/sphere"
	_ "github.com/rhumb-geo/rhumb/internal/dev/geomtest" // seeds rapid
)

func TestEstimateStaysWithinItsBound(t *testing.T) {
	// The error peaks half-way between the table's steps.
	for steps := 0.0; steps < MaxLatitude*stepsPerDegree; steps += 0.5 {
		for _, latitude := range []float64{steps / stepsPerDegree, -math.Nextafter(steps, 0) / stepsPerDegree} {
			require.InDelta(t, fractionSouth(latitude), estimateFractionSouth(latitude), estimateError/5, latitude)
		}
	}
}

func TestRowsNearEdgesAgreeWithTheFullFormula(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		zoom := rapid.Int32Range(0, MaxZoom).Draw(t, "zoom")
		edge := northEdge(rapid.Int32Range(0, last(zoom)+1).Draw(t, "y"), zoom)
		for offset := 1e-15; offset < 1; offset *= 3 {
			for _, latitude := range []float64{min(edge+offset, MaxLatitude), edge, max(edge-offset, -MaxLatitude)} {
				require.Equal(t, cell(fractionSouth(latitude), zoom), rowAt(latitude, zoom))
			}
		}
	})
}

func TestEdgesArePrestosToTheLastBit(t *testing.T) {
	assert.Equal(t, 85.05112877980659, northEdge(0, 4))
	assert.Equal(t, 82.67628497834903, northEdge(1, 4))
	assert.Equal(t, -47.18224592701489, northEdge(42534, 16))
	assert.Equal(t, -47.18597932702906, northEdge(42535, 16))
	assert.Equal(t, -85.05112507763846, northEdge(8388607, 23))
}

func TestRoundedFunctionsAreCloseToGos(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		x := rapid.Float64Range(1e-9, 1.5).Draw(t, "x")
		assert.InEpsilon(t, math.Sin(x), roundedSin(x), 5e-16)
		assert.InEpsilon(t, math.Exp(-2*x), roundedExp(-2*x), 5e-16)
		assert.InEpsilon(t, math.Log(1+500*x), roundedLog(1+500*x), 5e-16)
		assert.InEpsilon(t, math.Atan(10*x*x), javaAtan(10*x*x), 5e-16)
	})
}

func TestQuadkeysNameParentsAndChildren(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		key := rapid.StringMatching("[0-3]{0,22}").Draw(t, "key")
		tile, err := FromQuadkey(key)
		require.NoError(t, err)
		children, err := tile.AppendChildren(nil, tile.Zoom+1)
		require.NoError(t, err)
		require.Len(t, children, 4)
		for i, child := range children {
			require.Equal(t, key+"0123"[i:i+1], string(child.AppendQuadkey(nil)))
			parent, err := child.Parent(tile.Zoom)
			require.NoError(t, err)
			require.Equal(t, tile, parent)
		}
	})
	_, err := Tile{}.AppendChildren(nil, MaxZoom)
	require.ErrorIs(t, err, ErrTooMany)
}

func FuzzQuadkey(f *testing.F) {
	for _, seed := range []string{"", "213", "014", "/", "111111111111111111111111"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, key string) {
		if tile, err := FromQuadkey(key); err == nil {
			require.NoError(t, tile.Check())
			require.Equal(t, key, string(tile.AppendQuadkey(nil)))
		}
	})
}

func TestACircleCrossesTheAntimeridian(t *testing.T) {
	found, err := AppendWithin(nil, 10, 179.9, 9, 200)
	require.NoError(t, err)
	for _, place := range [][2]float64{{10, 179.9}, {11, -179.5}, {9, 179}, {10, -178.5}} {
		require.Less(t, sphere.Kilometres(10, 179.9, place[0], place[1]), 200.0)
		assert.Contains(t, found, At(place[0], place[1], 9))
	}
	assert.NotContains(t, found, At(11.75, -178.3, 9))
}

func BenchmarkAt(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 2))
	latitudes := make([]float64, 4096)
	for i := range latitudes {
		latitudes[i] = 170*random.Float64() - 85
	}
	for i := 0; b.Loop(); i++ {
		At(latitudes[i%4096], 2.35, 12)
	}
}
