package geos_test

import (
	"context"
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rhumb-geo/rhumb/geos"
	"github.com/rhumb-geo/rhumb/internal/dev/geomtest"
	"github.com/rhumb-geo/rhumb/internal/dev/geostest"
	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

func TestMain(m *testing.M) { geostest.Main(m) }

const square, bowTie = "POLYGON ((0 0, 0 4, 4 4, 4 0, 0 0))", "POLYGON ((0 0, 4 4, 4 0, 0 4, 0 0))"

func load(t *testing.T, c *geos.Context, wkt string) geos.Geom {
	t.Helper()
	g, err := serde.ReadWKT(new(types.Arena), wkt)
	require.NoError(t, err)
	geom, err := c.Import(g)
	require.NoError(t, err)
	t.Cleanup(geom.Free)
	return geom
}

func text(t require.TestingT, geom geos.Geom) string {
	g, err := geom.Export(new(types.Arena))
	require.NoError(t, err)
	return string(serde.AppendExactWKT(nil, g))
}

func TestRoundTrip(t *testing.T) {
	c := geostest.Context(t)
	rapid.Check(t, func(t *rapid.T) {
		g := geomtest.Any(geomtest.Tenths()).Draw(t, "g")
		geom, err := c.Import(g)
		require.NoError(t, err)
		defer geom.Free()
		require.Equal(t, string(serde.AppendExactWKT(nil, withoutEmptyMembers(g))), text(t, geom))
	})
	assert.Equal(t, "MULTILINESTRING ((1 2, 3 4))", text(t, load(t, c, "MULTILINESTRING (EMPTY, (1 2, 3 4))")))
	assert.Equal(t, "MULTIPOLYGON EMPTY", text(t, load(t, c, "MULTIPOLYGON (EMPTY)")))
}

func withoutEmptyMembers(g types.Geometry) types.Geometry {
	if g.Kind() != types.GeometryCollection {
		return g
	}
	var members []types.Geometry
	for _, member := range g.Members() {
		if !member.IsEmpty() {
			members = append(members, withoutEmptyMembers(member))
		}
	}
	return new(types.Arena).Collection(members)
}

func TestImportRefusesWhatGEOSCannotHold(t *testing.T) {
	c, a := geostest.Context(t), new(types.Arena)
	open := a.Polygon([]float64{0, 0, 0, 1, 1, 1, 1, 0}, []int32{4})
	for want, g := range map[string]types.Geometry{
		"vertex 2 of a LineString is (NaN 1)": a.LineString([]float64{0, 0, math.NaN(), 1}),
		"(1e+300 0)":                          a.Collection([]types.Geometry{a.Point(1e300, 0)}),
		"0 or >1 elements":                    a.MultiLineString([]float64{0, 0, 1, 1, 2, 2}, []int32{2, 3}),
		"closed linestring":                   a.Collection([]types.Geometry{a.Point(1, 2), open}),
		"Invalid number of points":            a.Polygon([]float64{0, 0, 0, 1, 1, 1, 0, 0, 0, 0, 0, 0}, []int32{4, 6}),
	} {
		_, err := c.Import(g)
		assert.ErrorContains(t, err, want)
	}
}

func TestAnswersPlainAndPrepared(t *testing.T) {
	c := geostest.Context(t)
	area, line, far := load(t, c, square), load(t, c, "LINESTRING (0 0, 0 4)"), load(t, c, "POINT (7 8)")
	for range 2 {
		for p, want := range map[geos.Predicate]bool{
			geos.Intersects: true, geos.Disjoint: false, geos.Contains: false, geos.Within: false, geos.Covers: true,
			geos.CoveredBy: false, geos.Crosses: false, geos.Overlaps: false, geos.Touches: true, geos.Equals: false,
		} {
			got, err := area.Holds(p, line)
			require.NoError(t, err)
			converse, err := line.Holds(p.Converse(), area)
			require.NoError(t, err)
			assert.Equal(t, [2]bool{want, want}, [2]bool{got, converse}, p)
		}
		matches, err := area.RelatePattern(line, "F*2T*****")
		assert.True(t, matches && err == nil)
		_, err = area.RelatePattern(line, "F*2X*****")
		require.ErrorContains(t, err, "F*2X")
		xy, err := area.NearestPoints(far)
		require.NoError(t, err)
		assert.Equal(t, [4]float64{4, 4, 7, 8}, xy)
		require.NoError(t, area.Prepare())
	}
}

func TestFlawsAndFailuresCarryGEOSsWords(t *testing.T) {
	c := geostest.Context(t)
	valid, flaw, err := load(t, c, bowTie).IsValid()
	assert.False(t, valid || err != nil)
	assert.Equal(t, geos.Flaw{Reason: "Self-intersection", X: 2, Y: 2}, flaw)
	simple, flaw, err := load(t, c, "MULTIPOINT ((1 2), (1 2))").IsSimple()
	assert.False(t, simple || err != nil)
	assert.Equal(t, geos.Flaw{X: 1, Y: 2}, flaw)
	_, err = load(t, c, bowTie).Overlay(geos.Difference, load(t, c, square))
	require.ErrorAs(t, err, new(geos.Error))
	assert.ErrorContains(t, err, "TopologyException")
}

func TestHandlesOutliveTheirGeometriesSafely(t *testing.T) {
	before := geos.Live()
	c, err := geos.NewContext()
	require.NoError(t, err)
	stale := load(t, c, square)
	stale.Free()
	kept := load(t, c, "POINT (1 2)")
	require.NoError(t, kept.Prepare())
	stale.Free()
	assert.Equal(t, [2]int{1, before + 2}, [2]int{c.Live(), geos.Live()})
	_, err = stale.Apply(geos.Buffer, 1)
	require.ErrorIs(t, err, geos.ErrFreed)
	c.Close()
	c.Close()
	assert.Equal(t, before, geos.Live())
	_, err = kept.Export(new(types.Arena))
	require.ErrorIs(t, err, geos.ErrFreed)
	_, err = c.Import(types.Geometry{})
	require.ErrorIs(t, err, geos.ErrFreed)
	_, err = load(t, geostest.Context(t), square).Overlay(geos.Difference, load(t, geostest.Context(t), square))
	require.ErrorIs(t, err, geos.ErrFreed)
}

func TestCancellationStopsARunningOperation(t *testing.T) {
	c := geostest.Context(t)
	// A million crossings take GEOS many seconds.
	var xy []float64
	for i := range 2000 {
		sin, cos := math.Sincos(float64(i) * 2.9)
		xy = append(xy, cos, sin)
	}
	tangle, err := c.Import(new(types.Arena).LineString(xy))
	require.NoError(t, err)
	defer tangle.Free()
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	c.Watch(ctx)
	_, err = tangle.Apply(geos.UnaryUnion, 0)
	require.ErrorIs(t, err, context.DeadlineExceeded)
	c.Watch(t.Context())
	assert.Equal(t, square, text(t, load(t, c, square)))
}

func TestInputsThatOnceCrashedOrHung(t *testing.T) {
	c := geostest.Context(t)
	line := load(t, c, "LINESTRING (1 1, 1 2)")
	require.NoError(t, line.Prepare())
	xy, err := line.NearestPoints(load(t, c, "LINESTRING (0 0, 0 0)"))
	require.NoError(t, err)
	assert.Equal(t, [4]float64{1, 1, 0, 0}, xy)
	_, err = load(t, c, "LINESTRING (0 0, 1 1, 2 0, 1e-200 0)").Apply(geos.Simplify, 3)
	assert.ErrorContains(t, err, "1e-200 is too small")
}

func TestPreparingChangesNoAnswer(t *testing.T) {
	c := geostest.Context(t)
	rapid.Check(t, func(t *rapid.T) {
		var geoms [2]geos.Geom
		for i := range geoms {
			drawn, err := c.Import(geomtest.Any(geomtest.Grid()).Draw(t, "g"))
			require.NoError(t, err)
			defer drawn.Free()
			if valid, _, _ := drawn.IsValid(); !valid {
				return
			}
			geoms[i] = drawn
		}
		want := askEverything(geoms[0], geoms[1])
		require.NoError(t, geoms[0].Prepare())
		require.Equal(t, want, askEverything(geoms[0], geoms[1]), "%s and %s", text(t, geoms[0]), text(t, geoms[1]))
	})
}

// The assertions are few because the point is that the process survives and nothing leaks.
func TestNoOperationCrashes(t *testing.T) {
	c := geostest.Context(t)
	wild := rapid.SampledFrom([]float64{0, 1, 2, 3, geos.MaxOrdinate, -geos.MaxOrdinate, 1e17, 1e-100, 5e-324, -1e-17})
	rapid.Check(t, func(t *rapid.T) {
		ordinate := []*rapid.Generator[float64]{wild, geomtest.Tenths()}[rapid.IntRange(0, 1).Draw(t, "tame")]
		a, err := c.Import(geomtest.Any(ordinate).Draw(t, "a"))
		require.NoError(t, err)
		defer a.Free()
		b, err := c.Import(geomtest.Any(ordinate).Draw(t, "b"))
		require.NoError(t, err)
		defer b.Free()
		distance := rapid.OneOf(wild, rapid.SampledFrom([]float64{math.NaN(), math.Inf(1)})).Draw(t, "distance")
		for op := range geos.Triangulate + 1 {
			result, err := a.Apply(op, distance)
			if op.IsOverlay() {
				require.ErrorContains(t, err, "takes two")
				result, err = a.Overlay(op, b)
			}
			if err == nil {
				require.NotEmpty(t, text(t, result))
				result.Free()
			}
		}
		askEverything(a, b)
		require.NoError(t, a.Prepare())
		askEverything(a, b)
		require.Equal(t, 2, c.Live())
	})
}

func askEverything(a, b geos.Geom) (answers []string) {
	note := func(values ...any) { answers = append(answers, fmt.Sprint(values...)) }
	for p := range geos.Equals + 1 {
		note(a.Holds(p, b))
	}
	note(a.RelatePattern(b, "T********"))
	note(a.NearestPoints(b))
	note(a.IsValid())
	note(a.IsSimple())
	return answers
}
