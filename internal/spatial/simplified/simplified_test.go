package simplified

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rhumb-geo/rhumb/internal/dev/geomtest"
	"github.com/rhumb-geo/rhumb/internal/dev/geostest"
	"github.com/rhumb-geo/rhumb/internal/format/columnfile"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

func TestMain(m *testing.M) { geostest.Main(m) }

func requireAsInGEOS(t require.TestingT, g types.Geometry, tolerance float64, everyRing bool) {
	var env registry.Env
	defer env.Close()
	want, wantErr := inGEOS(&env, g, tolerance)
	got, err := Of(&env, g, tolerance)
	require.Equal(t, wantErr, err)
	require.Equal(t, want.Kind(), got.Kind())
	require.True(t, slices.Equal(want.PolygonEnds(), got.PolygonEnds()) && want.NumPaths() == got.NumPaths())
	for i := range got.NumPaths() {
		if !slices.Equal(want.Path(i), got.Path(i)) {
			require.Equal(t, want.Path(i), got.Path(i), "path %d at %v of %s", i, tolerance, serde.AppendExactWKT(nil, g))
		}
		// In GEOS, an edge that went with a ring's first vertex can still hold back the rings after it.
		if !everyRing && isPlain(g) && [2]float64(got.Path(i)) != [2]float64(g.Path(i)) {
			break
		}
	}
}

// drawPaths gives wobbly rings or lines near each other, which may cross, touch and repeat vertices.
func drawPaths(t *rapid.T) types.Geometry {
	var xy []float64
	var pathEnds []int32
	wobble, isArea := rapid.SampledFrom([]*rapid.Generator[float64]{geomtest.Grid(), geomtest.Tenths()}).Draw(t, "grid"), rapid.Bool().Draw(t, "area")
	for range rapid.IntRange(1, 4).Draw(t, "paths") {
		start, n := len(xy), rapid.IntRange(3, 40).Draw(t, "vertices")
		radius, shift := float64(rapid.IntRange(0, 30).Draw(t, "radius")), float64(rapid.IntRange(0, 30).Draw(t, "shift"))
		for i := range n {
			sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(n))
			xy = append(xy, shift+math.Round(radius*cos)+wobble.Draw(t, "x"), math.Round(radius*sin)+wobble.Draw(t, "y"))
		}
		if isArea || rapid.Bool().Draw(t, "closed") {
			xy = append(xy, xy[start], xy[start+1])
		}
		pathEnds = append(pathEnds, int32(len(xy)/2))
	}
	if isArea {
		return new(types.Arena).Polygon(xy, pathEnds)
	}
	return new(types.Arena).MultiLineString(xy, pathEnds)
}

func TestGoAgreesWithGEOS(t *testing.T) {
	shapes := rapid.OneOf(rapid.Custom(drawPaths), geomtest.Any(geomtest.Grid()))
	rapid.Check(t, func(t *rapid.T) {
		for range 5 {
			g := shapes.Draw(t, "g")
			for _, tolerance := range []float64{0, 0.3, 1, 3, 10, 100} {
				requireAsInGEOS(t, g, tolerance, false)
			}
		}
	})
}

func TestGoAgreesWithGEOSOnManyPaths(t *testing.T) {
	for seed := range uint64(10) {
		random := rand.New(rand.NewPCG(seed, 1))
		var xy []float64
		var pathEnds []int32
		for range 300 {
			x, y, radius := 100*random.Float64(), 100*random.Float64(), 6*random.Float64()*random.Float64()
			for i := range 2 + random.IntN(20) {
				sin, cos := math.Sincos(float64(i) / 4)
				xy = append(xy, x+radius*cos, y+radius*sin)
			}
			pathEnds = append(pathEnds, int32(len(xy)/2))
		}
		requireAsInGEOS(t, new(types.Arena).MultiLineString(xy, pathEnds), 3, true)
	}
}

func TestGoAgreesWithGEOSOnRealShapes(t *testing.T) {
	for _, name := range []string{"provinces", "roads"} {
		source, err := columnfile.Open(geomtest.DataPath(t, "data/"+name+".parquet"), nil)
		require.NoError(t, err)
		const oneIn = 7
		seen := 0
		require.NoError(t, table.EachBatch(t.Context(), source, table.Request{Columns: []int{len(source.Fields()) - 1}}, func(batch types.Batch) error {
			for row := int32(0); int(row) < batch.Rows; row += oneIn {
				requireAsInGEOS(t, types.At[types.Geometry](batch.Columns[0], row), []float64{0.01, 0.1, 1}[seen%3], true)
				seen++
			}
			return nil
		}))
		require.Greater(t, seen, 500)
	}
}
