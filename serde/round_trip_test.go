package serde_test

import (
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twpayne/go-geom"
	"pgregory.net/rapid"

	"github.com/rhumb-geo/rhumb/internal/base/limit"
	"github.com/rhumb-geo/rhumb/internal/base/orientation"
	"github.com/rhumb-geo/rhumb/internal/dev/geomtest"
	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

func TestExactFormsLoseNothing(t *testing.T) {
	ordinates := rapid.OneOf(geomtest.Tenths(), rapid.Float64Range(-200, 200), rapid.Float64())
	rapid.Check(t, func(t *rapid.T) { checkRoundTrips(t, geomtest.WithZM(geomtest.Any(ordinates)).Draw(t, "geometry")) })
	for _, text := range []string{
		"MULTIPOLYGON (EMPTY, ((0 0, 1 0, 0 1, 0 0)), EMPTY)",
		"GEOMETRYCOLLECTION (MULTILINESTRING (EMPTY, (-0 1e-300, 3 4)), GEOMETRYCOLLECTION EMPTY, POINT EMPTY)",
	} {
		g, err := new(serde.Decoder).ReadWKT(new(types.Arena), text)
		require.NoError(t, err)
		require.Equal(t, text, exactText(g))
		checkRoundTrips(t, g)
	}
}

// checkRoundTrips sends g through every writer and back.
func checkRoundTrips(t require.TestingT, g types.Geometry) {
	var arena types.Arena
	var decoder serde.Decoder
	text := exactText(g)
	same := func(read types.Geometry, err error) {
		require.NoError(t, err, text)
		require.Equal(t, text, exactText(read))
	}
	same(decoder.ReadWKB(&arena, serde.AppendExactWKB(nil, g)))
	read, err := serde.FromGeom(&arena, serde.ToGeom(g))
	require.NoError(t, err, text)
	require.Equal(t, exactText(g.Flat()), exactText(read))
	read, err = decoder.ReadWKT(&arena, text)
	same(read, err)
	if !strings.Contains(text, "NaN") {
		require.Equal(t, serde.AppendExactWKB(nil, g), serde.AppendExactWKB(nil, read))
	}
	if json, err := serde.AppendExactGeoJSON(nil, g); err == nil {
		read, err := decoder.ReadGeoJSON(&arena, string(json))
		require.NoError(t, err, text)
		require.Equal(t, string(serde.AppendWKT(nil, arena.Oriented(read))), string(serde.AppendWKT(nil, g)))
	}
	read, err = serde.ReadPresto(&arena, serde.AppendPresto(nil, g))
	require.NoError(t, err, text)
	require.Equal(t, g.Kind(), read.Kind())
	require.Equal(t, g.NumVertices(), read.NumVertices(), text)
}

func TestWindingDoesNotShow(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var arena types.Arena
		g := geomtest.OfKinds(geomtest.Tenths(), types.Polygon, types.MultiPolygon).Draw(t, "geometry")
		turned := arena.Clone(g)
		for i := range turned.NumPaths() {
			orientation.Reverse(turned.Path(i))
		}
		oriented := arena.Oriented(g)
		require.True(t, oriented == arena.Oriented(oriented))
		require.Equal(t, exactText(oriented), exactText(arena.Oriented(turned)))
		for _, write := range []func([]byte, types.Geometry) []byte{
			serde.AppendPresto, serde.AppendWKB, serde.AppendWKT, serde.AppendGeoJSON,
		} {
			require.Equal(t, write(nil, oriented), write(nil, g))
			require.Equal(t, write(nil, oriented), write(nil, turned))
		}
	})
}

func TestNestingIsLimitedAlikeInEveryForm(t *testing.T) {
	var arena types.Arena
	g := fromWKT(t, "MULTIPOLYGON (((0 0, 0 1, 1 0, 0 0)))")
	for range limit.Nesting {
		g = arena.Collection([]types.Geometry{g})
	}
	checkRoundTrips(t, g)
	g = arena.Collection([]types.Geometry{g})
	refused := func(_ types.Geometry, err error) {
		t.Helper()
		require.ErrorContains(t, err, "deeper than the limit")
	}
	refused(serde.ReadPresto(&arena, serde.AppendPresto(nil, g)))
	refused(serde.ReadWKB(&arena, serde.AppendWKB(nil, g)))
	refused(serde.ReadWKT(&arena, exactText(g)))
	refused(serde.ReadGeoJSON(&arena, string(serde.AppendGeoJSON(nil, g))))
	refused(serde.FromGeom(&arena, serde.ToGeom(g)))
	refused(serde.ReadGeoJSON(&arena, `{"x":`+strings.Repeat("[", 1_000_000)))
}

func TestFromGeom(t *testing.T) {
	var arena types.Arena
	g, err := serde.FromGeom(&arena, geom.NewMultiLineStringFlat(geom.XYZ, []float64{1, 2, 9, 3, 4, 9}, []int{0, 6}))
	require.NoError(t, err)
	require.Equal(t, "MULTILINESTRING (EMPTY, (1 2, 3 4))", exactText(g))
	for _, value := range []geom.T{
		nil,
		(*geom.Point)(nil),
		geom.NewLineStringFlat(geom.XY, []float64{1, 2}),
		geom.NewLineStringFlat(geom.XY, []float64{1, 2, 3}),
		geom.NewPolygonFlat(geom.XY, []float64{0, 0, 1, 0, 1, 1}, []int{6}),
		geom.NewPolygonFlat(geom.XY, []float64{0, 0, 1, 0, 0, 0}, []int{8}),
	} {
		_, err := serde.FromGeom(&arena, value)
		require.ErrorIs(t, err, types.InvalidFunctionArgument)
	}
}

// wavyLine returns a line whose ordinates need all their digits.
func wavyLine(vertices int) types.Geometry {
	xy := make([]float64, 2*vertices)
	for i := range xy {
		xy[i] = 170 * math.Sin(float64(i))
	}
	return new(types.Arena).LineString(xy)
}

// conversions returns a step of each binary and text conversion of g.
func conversions(g types.Geometry) map[string]func() {
	var arena types.Arena
	wkb, presto := serde.AppendWKB(nil, g), serde.AppendPresto(nil, g)
	wkt, json := string(serde.AppendWKT(nil, g)), string(serde.AppendGeoJSON(nil, g))
	var buffer []byte
	return map[string]func(){
		"ReadWKB":       func() { arena.Reset(); _, _ = serde.ReadWKB(&arena, wkb) },
		"ReadPresto":    func() { arena.Reset(); _, _ = serde.ReadPresto(&arena, presto) },
		"ReadWKT":       func() { arena.Reset(); _, _ = serde.ReadWKT(&arena, wkt) },
		"ReadGeoJSON":   func() { arena.Reset(); _, _ = serde.ReadGeoJSON(&arena, json) },
		"AppendWKB":     func() { buffer = serde.AppendWKB(buffer[:0], g) },
		"AppendPresto":  func() { buffer = serde.AppendPresto(buffer[:0], g) },
		"AppendWKT":     func() { buffer = serde.AppendWKT(buffer[:0], g) },
		"AppendGeoJSON": func() { buffer = serde.AppendGeoJSON(buffer[:0], g) },
	}
}

func TestConversionsAllocateNothing(t *testing.T) {
	g := fromWKT(t, "GEOMETRYCOLLECTION (POINT (1 2), MULTIPOLYGON (((0 0, 1.5 0, 0 1, 0 0))), LINESTRING (1 2, 3 4))")
	for name, convert := range conversions(g) {
		// Under the race detector a sync.Pool drops a quarter of what it is given, so take the best run.
		least := math.Inf(1)
		for range 20 {
			least = min(least, testing.AllocsPerRun(1, convert))
		}
		require.Zero(t, least, name)
	}
}

func BenchmarkConversions(b *testing.B) {
	for size, g := range map[string]types.Geometry{
		"point": types.PointAt([]float64{2.35, 48.86}), "100": wavyLine(100), "1000000": wavyLine(1_000_000),
	} {
		for name, convert := range conversions(g) {
			b.Run(name+"/"+size, func(b *testing.B) {
				for b.Loop() {
					convert()
				}
			})
		}
	}
}
