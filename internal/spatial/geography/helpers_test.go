package geography

import (
	"math"
	"testing"

	"github.com/golang/geo/s2"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rhumb-geo/rhumb/internal/algo/sphere"
	"github.com/rhumb-geo/rhumb/internal/dev/geostest"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

func TestMain(m *testing.M) { geostest.Main(m) }

const degree = sphere.RadiusMetres * math.Pi / 180

func newEnv(tb testing.TB) *registry.Env {
	env := new(registry.Env)
	tb.Cleanup(func() { require.NoError(tb, env.Close()) })
	return env
}

func read(t require.TestingT, wkt string) types.Geometry {
	g, err := serde.ReadWKT(new(types.Arena), wkt)
	require.NoError(t, err)
	return g
}

func textOf(g types.Geometry) string { return string(serde.AppendWKT(nil, g)) }

func asGeography(p s2.Point) types.Geometry { return new(types.Arena).Point(degreesOf(p.Vector)) }

// places favours the poles and the antimeridian.
func places() *rapid.Generator[s2.Point] {
	return rapid.Custom(func(t *rapid.T) s2.Point {
		longitude := rapid.OneOf(rapid.SampledFrom([]float64{180, -180, 0}), rapid.Float64Range(-180, 180))
		latitude := rapid.OneOf(rapid.SampledFrom([]float64{90, -90, 0}), rapid.Float64Range(-90, 90))
		return pointAt(longitude.Draw(t, "longitude"), latitude.Draw(t, "latitude"))
	})
}

func wavyRing(centre s2.Point, vertices int) []s2.Point {
	c, ring := chartAt(centre.Vector), make([]s2.Point, vertices)
	for i := range ring {
		turn := 2 * math.Pi * float64(i) / float64(vertices)
		ring[i] = towards(centre, c.x.Mul(math.Cos(turn)).Add(c.y.Mul(math.Sin(turn))), 0.1+0.02*math.Sin(40*turn))
	}
	return ring
}

// moved returns g with each vertex put through move.
func moved(g types.Geometry, move func(x, y float64) (float64, float64)) types.Geometry {
	g = new(types.Arena).Clone(g)
	for leaf := range g.Leaves {
		for xy := leaf.XY(); len(xy) > 0; xy = xy[2:] {
			xy[0], xy[1] = move(xy[0], xy[1])
		}
	}
	return g
}

// onSphere lays a planar geometry on a chart, which keeps all its relations.
func onSphere(g types.Geometry, c chart, metresPerUnit float64) types.Geometry {
	return moved(g, func(x, y float64) (float64, float64) {
		return degreesOf(c.pointAt(metresPerUnit*x, metresPerUnit*y).Vector)
	})
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
