package planar

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rhumb-geo/rhumb/internal/dev/geomtest"
	"github.com/rhumb-geo/rhumb/types"
)

func TestTurnIsExactNearALine(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		scale := rapid.SampledFrom([]float64{1, 1e-9, 1e9, 1e-160, 1e160, 1e-310, 1e300}).Draw(t, "scale")
		ordinate := rapid.Float64Range(-200, 200)
		a := Point{ordinate.Draw(t, "ax") * scale, ordinate.Draw(t, "ay") * scale}
		b := Point{ordinate.Draw(t, "bx") * scale, ordinate.Draw(t, "by") * scale}
		for step := range 20 {
			along := float64(step) / 7
			c := Point{a.X + along*(b.X-a.X), a.Y + along*(b.Y-a.Y)}
			for _, y := range []float64{c.Y, math.Nextafter(c.Y, math.Inf(1)), math.Nextafter(c.Y, math.Inf(-1))} {
				require.Equal(t, rationalTurn(a, b, Point{c.X, y}), Turn(a, b, Point{c.X, y}))
			}
		}
	})
}

// scribble draws a closed ring that may cross itself, with short steps or long ones.
func scribble(t *rapid.T) []float64 {
	ordinate := rapid.SampledFrom([]*rapid.Generator[float64]{geomtest.Grid(), geomtest.Tenths()}).Draw(t, "grid")
	n := 2 * rapid.IntRange(3, 200).Draw(t, "vertices")
	xy := rapid.SliceOfN(ordinate, n, n).Draw(t, "xy")
	if rapid.Bool().Draw(t, "round") {
		for i := 0; i < n; i += 2 {
			sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(n))
			xy[i], xy[i+1] = xy[i]+math.Round(60*cos), xy[i+1]+math.Round(60*sin)
		}
	}
	return append(xy, xy[0], xy[1])
}

func lineOf(xy []float64) *Prepared {
	f := new(Prepared)
	f.Reset(xy, []int32{int32(len(xy) / 2)}, false, types.BoxOf(xy))
	return f
}

// scribbledArea has up to three rings. Its box may be that of the first alone, as with holes that stray.
func scribbledArea(t *rapid.T) *Prepared {
	xy := scribble(t)
	ends, box := []int32{int32(len(xy) / 2)}, types.BoxOf(xy)
	for range rapid.IntRange(0, 2).Draw(t, "more rings") {
		ring, shift := scribble(t), rapid.SampledFrom([]float64{0, 3, 50, 5000}).Draw(t, "shift")
		for i := range ring {
			ring[i] += shift
		}
		xy = append(xy, ring...)
		ends = append(ends, int32(len(xy)/2))
	}
	if rapid.Bool().Draw(t, "box of all") {
		box = types.BoxOf(xy)
	}
	f := new(Prepared)
	f.Reset(xy, ends, true, box)
	return f
}

// probesOf returns points on and about f's edges, and a lattice that reaches beyond its box.
func probesOf(f *Prepared) (points []Point) {
	for i := 1; i < len(f.xy)/2; i++ {
		a, b := vertex(f.xy, i-1), vertex(f.xy, i)
		points = append(points, a, Point{(a.X + b.X) / 2, (a.Y + b.Y) / 2}, Point{a.X, b.Y}, Point{a.X - 0.25, a.Y})
	}
	for i := range 30 * 30 {
		x, y := float64(i%30-2)/25, float64(i/30-2)/25
		points = append(points, Point{f.box.XMin + x*(f.box.XMax-f.box.XMin), f.box.YMin + y*(f.box.YMax-f.box.YMin)})
	}
	return append(points, Point{math.Inf(-1), f.xy[1]}, Point{f.xy[0], math.Inf(1)})
}

func scanWithinBox(f *Prepared, p Point) Location {
	if !f.box.ContainsPoint(p.X, p.Y) {
		return Outside
	}
	return f.scan(p)
}

func TestGridAndStripesAgreeWithScan(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f := scribbledArea(t)
		f.grid.build(f)
		f.stripes.build(f)
		for _, p := range probesOf(f) {
			if want, got := scanWithinBox(f, p), f.grid.locate(p); got != undecided && got != want {
				t.Fatalf("%v: the scan gives %d and the grid %d", p, want, got)
			}
			if want, got := f.scan(p), f.stripes.locate(f.xy, p); got != want && f.box.ContainsPoint(p.X, p.Y) {
				t.Fatalf("%v: the scan gives %d and the stripes %d", p, want, got)
			}
		}
	})
}

func TestLocatorAgreesWithScan(t *testing.T) {
	locator := new(Locator)
	rapid.Check(t, func(t *rapid.T) {
		areas := []*Prepared{scribbledArea(t), scribbledArea(t)}
		points := slices.Concat(probesOf(areas[0]), probesOf(areas[1]))
		for points := range slices.Chunk(points, ProbesAtOnce) {
			for i, p := range points {
				locator.Areas[i], locator.Points[i] = areas[i%3%2], p
			}
			for i, got := range locator.Locate(len(points)) {
				if want := scanWithinBox(areas[i%3%2], points[i]); got != want {
					t.Fatalf("%v: the scan gives %d and the locator %d", points[i], want, got)
				}
			}
		}
	})
}

func TestAnAreaWithANaNVertexGivesOneAnswerHoweverOftenItIsAsked(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f := scribbledArea(t)
		f.xy[rapid.IntRange(2, 5).Draw(t, "ordinate")] = math.NaN()
		for _, p := range probesOf(f) {
			if want, got := scanWithinBox(f, p), f.Locate(p); got != want {
				t.Fatalf("%v: the scan gives %d and Locate %d", p, want, got)
			}
		}
	})
}

func TestLocatorsMemoryDoesNotFollowTheEdges(t *testing.T) {
	const teeth = 2000
	var xy []float64
	for i := range teeth { // slanted, so that every tooth's box holds the probes
		xy = append(xy, float64(i)/teeth, 0, 10+float64(i)/teeth, 1)
	}
	xy = append(xy, 12, -1, 0, 0)
	comb, locator := new(Prepared), new(Locator)
	comb.Reset(xy, []int32{int32(len(xy) / 2)}, true, types.BoxOf(xy))
	for i := range ProbesAtOnce {
		locator.Areas[i], locator.Points[i] = comb, Point{5 + float64(i)/777, 0.3 + float64(i)/1500}
	}
	for i, got := range locator.Locate(ProbesAtOnce) {
		require.Equal(t, comb.scan(locator.Points[i]), got)
	}
	require.LessOrEqual(t, cap(locator.rays), 2*ProbesAtOnce*mostChainsStaged)
}

func TestTreeAgreesWithTryingEveryPairOfEdges(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		a, b := scribble(rt), scribble(rt)
		shift := float64(rapid.IntRange(0, 150).Draw(rt, "shift"))
		for i := 0; i < len(b); i += 2 {
			b[i] += shift
		}
		meet, nearest := false, math.Inf(1)
		for i := 1; i < len(a)/2; i++ {
			for j := 1; j < len(b)/2; j++ {
				p, q, r, s := vertex(a, i-1), vertex(a, i), vertex(b, j-1), vertex(b, j)
				meet = meet || segmentsMeet(p, q, r, s)
				nearest = min(nearest, squaredSegmentDistance(p, r, s), squaredSegmentDistance(r, p, q))
			}
		}
		if meet {
			nearest = 0
		}
		require.Equal(rt, meet, EdgesMeet(t.Context(), lineOf(a), lineOf(b)))
		require.InDelta(rt, math.Sqrt(nearest), Distance(t.Context(), lineOf(a), lineOf(b)), 1e-12)
	})
}

func TestScatteredPointsAreFoundInTheTree(t *testing.T) {
	var xy []float64
	for i := range 1000 {
		xy = append(xy, float64(i*7919%1000), float64(i*104729%1000))
	}
	var points, probe Prepared
	points.Reset(xy, nil, false, types.BoxOf(xy))
	for i := 0; i < len(xy); i += 2 {
		at := []float64{xy[i] + 0.25, xy[i+1]}
		probe.Reset(at, nil, false, types.BoxOf(at))
		require.InDelta(t, 0.25, Distance(t.Context(), &points, &probe), 0)
	}
}

func TestHullIsConvexAndHoldsEveryVertex(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		xy := scribble(t)
		var filtered, plain Hull
		filtered.Add(xy)
		for i := 0; i < len(xy); i += 2 {
			plain.Add(xy[i : i+2])
		}
		corners := filtered.Corners()
		require.Equal(t, plain.Corners(), corners)
		for i, a := range corners {
			b, c := corners[(i+1)%len(corners)], corners[(i+2)%len(corners)]
			require.True(t, len(corners) < 3 || Turn(a, b, c) < 0)
			for j := range len(xy) / 2 {
				if Turn(a, b, vertex(xy, j)) > 0 {
					t.Fatalf("%v is outside the edge from %v to %v", vertex(xy, j), a, b)
				}
			}
		}
	})
}

func TestDistancesFromAPointAgreeWithTheGeneralWalk(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		for _, g := range []*Prepared{lineOf(scribble(rt)), scribbledArea(rt)} {
			probes := probesOf(g)
			for _, p := range probes[:min(len(probes), 150)] {
				point := new(Prepared)
				point.Reset([]float64{p.X, p.Y}, nil, false, types.BoxOf([]float64{p.X, p.Y}))
				want := Distance(t.Context(), point, g)
				for _, got := range []float64{g.DistanceTo(p), DistanceToFew(p, g.xy, g.pathEnds, g.isArea, g.box)} {
					if math.Abs(want-got) > 1e-12 || want == 0 && got != 0 {
						rt.Fatalf("%v is %v away, not %v", p, want, got)
					}
				}
			}
		}
	})
}
