package crosscheck

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/rhumb-geo/rhumb/internal/format/render"
	"github.com/rhumb-geo/rhumb/internal/host"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

// wavyDisc returns a polygon of n vertices around (x, 0).
func wavyDisc(n int, x, radius float64) types.Geometry {
	var xy []float64
	for i := range n - 1 {
		sin, cos := math.Sincos(-2 * math.Pi * float64(i) / float64(n))
		reach := radius * (1 + 7/float64(n)*math.Sin(float64(i)))
		xy = append(xy, x+reach*cos, reach*sin)
	}
	return new(types.Arena).Polygon(append(xy, xy[:2]...), []int32{int32(n)})
}

// scattered returns a collection of n points in the unit square.
func scattered(n int, seed uint64) types.Geometry {
	arena, random := new(types.Arena), rand.New(rand.NewPCG(seed, 0))
	return arena.Collection(several(n, func() types.Geometry { return arena.Point(random.Float64(), random.Float64()) }))
}

// squares returns a MultiPolygon of n squares that lie apart in the unit square.
func squares(n int) types.Geometry {
	var xy []float64
	var pathEnds []int32
	across := int(math.Ceil(math.Sqrt(float64(n))))
	for i := range n {
		step := 1 / float64(across)
		x, y, side := float64(i%across)*step, float64(i/across)*step, step/2
		xy, pathEnds = append(xy, x, y, x, y+side, x+side, y+side, x+side, y, x, y), append(pathEnds, int32(5*i+5))
	}
	return new(types.Arena).MultiPolygon(xy, pathEnds, types.AllRows(n + 1)[1:])
}

func membersOf(g types.Geometry) types.Geometry {
	arena, members := new(types.Arena), make([]types.Geometry, g.NumParts())
	for i := range members {
		members[i] = arena.Part(g, i)
	}
	return arena.Collection(members)
}

// backwards returns the same points in another order, which no shortcut takes for a copy.
func backwards(g types.Geometry) types.Geometry {
	g = rewound(g)
	slices.Reverse(g.Members())
	return g
}

// evaluate returns the value of an expression over columns a and b, which have one row.
func evaluate(ctx context.Context, tb testing.TB, text string, a, b *types.Column) (string, error) {
	e, err := host.BindExpression(text, everything, []types.Field{{Name: "a", Type: a.Type()}, {Name: "b", Type: b.Type()}})
	require.NoError(tb, err)
	evaluator := registry.NewEvaluator(e)
	defer evaluator.Close()
	results, err := evaluator.Evaluate(ctx, types.Batch{Columns: []*types.Column{a, b}, Rows: 1}, types.AllRows(1))
	if err != nil {
		return "", err
	}
	return string(render.AppendText(nil, results[0], 0)), nil
}

// Each of these once took time that grew with the square of the parts, and has a path of its own for many.
func TestAnswersForVeryManyParts(t *testing.T) {
	const n = 2500
	disc, points, parts := wavyDisc(n, 0, 2), scattered(n, 1), squares(n)
	stuck := func(x float64) types.Geometry {
		return new(types.Arena).Polygon(append(slices.Repeat([]float64{0, 0}, 8*n), 0, 4, x, 4, 0, 0), []int32{8*n + 3})
	}
	for _, c := range []struct {
		text string
		a, b types.Geometry
		want string
	}{
		{"ARRAY[ST_Contains(a, b), ST_Within(b, a), ST_Covers(a, b), ST_Contains(b, a)]", disc, points, "[true, true, true, false]"},
		{"ARRAY[ST_Contains(a, b), ST_Covers(a, b), ST_Crosses(a, b)]", wavyDisc(n, 0, 1), points, "[false, false, true]"},
		{"ARRAY[ST_Contains(a, b), ST_Covers(a, b)]", disc, membersOf(new(types.Arena).MultiPoint(disc.XY())), "[false, true]"},
		{"ARRAY[ST_Intersects(a, b), ST_Intersects(a, a)]", points, scattered(n, 2), "[false, true]"},
		{"round(ST_Distance(a, b), 2)", membersOf(parts), membersOf(new(types.Arena).MultiPoint(wavyDisc(n, 5, 1).XY())), "3.01"},
		{"round(ST_Length(ST_LineString(geometry_nearest_points(a, b))), 1)", disc, wavyDisc(n, 5, 1), "2.0"},
		{"round(ST_HausdorffDistance(a, b), 1)", disc, wavyDisc(n, 0, 3), "1.0"},
		{"ARRAY[ST_NumGeometries(ST_Buffer(a, 0.001)), ST_NumGeometries(ST_Buffer(a, 0.008))]", squares(1024), parts, "[1024, 1]"},
		{"ARRAY[ST_Equals(a, a), ST_Within(a, a), ST_Touches(a, a), ST_Equals(a, b)]", squares(100), membersOf(squares(100)), "[true, true, false, true]"},
		{"ARRAY[ST_Within(a, b), ST_Within(b, a)]", stuck(3), stuck(4), "[true, false]"},
	} {
		got, err := evaluate(t.Context(), t, c.text, types.ColumnOf(c.a), types.ColumnOf(c.b))
		require.NoError(t, err, c.text)
		assert.Equal(t, c.want, got, c.text)
	}
}

func userMilliseconds() float64 {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		panic(err)
	}
	return float64(usage.Utime.Nano()) / 1e6
}

func benchmarkCPU(b *testing.B, name string, work func() error) {
	b.Run(name, func(b *testing.B) {
		start := userMilliseconds()
		for b.Loop() {
			require.NoError(b, work())
		}
		b.ReportMetric((userMilliseconds()-start)/float64(b.N), "user-ms")
	})
}

// BenchmarkLarge gives the table of growth in docs/limits.md.
func BenchmarkLarge(b *testing.B) {
	for _, n := range []int{100_000, 1_000_000} {
		for _, shapes := range []struct {
			name     string
			g, other types.Geometry
		}{{"polygon", wavyDisc(n, 0, 1), wavyDisc(n, 0.5, 1)}, {"collection", scattered(n, 1), scattered(n, 2)}} {
			prefix, g, around := fmt.Sprintf("%s/%d/", shapes.name, n), shapes.g, wavyDisc(n, 0, 3)
			text, json := string(serde.AppendWKT(nil, g)), string(serde.AppendGeoJSON(nil, g))
			wkb, stored := serde.AppendWKB(nil, g), serde.AppendPresto(nil, g)
			reading := func(_ types.Geometry, err error) error { return err }
			benchmarkCPU(b, prefix+"read WKT", func() error { return reading(serde.ReadWKT(new(types.Arena), text)) })
			benchmarkCPU(b, prefix+"read GeoJSON", func() error { return reading(serde.ReadGeoJSON(new(types.Arena), json)) })
			benchmarkCPU(b, prefix+"read WKB", func() error { return reading(serde.ReadWKB(new(types.Arena), wkb)) })
			benchmarkCPU(b, prefix+"read Presto", func() error { return reading(serde.ReadPresto(new(types.Arena), stored)) })
			benchmarkCPU(b, prefix+"write WKT", func() error { serde.AppendWKT(nil, g); return nil })
			benchmarkCPU(b, prefix+"write GeoJSON", func() error { serde.AppendGeoJSON(nil, g); return nil })
			benchmarkCPU(b, prefix+"write WKB", func() error { serde.AppendWKB(nil, g); return nil })
			benchmarkCPU(b, prefix+"write Presto", func() error { serde.AppendPresto(nil, g); return nil })
			for _, c := range []struct {
				function string
				first    types.Geometry
			}{
				{"ST_Intersects", shapes.other}, {"ST_Distance", shapes.other}, {"ST_Contains", around},
				{"ST_Touches", shapes.other}, {"ST_Equals", backwards(g)},
			} {
				benchmarkCPU(b, prefix+c.function, func() error {
					// Copies, so that no index is left from the last call.
					first, second := new(types.Arena).Clone(c.first), new(types.Arena).Clone(g)
					_, err := evaluate(b.Context(), b, c.function+"(a, b)", types.ColumnOf(first), types.ColumnOf(second))
					return err
				})
			}
		}
	}
}

// BenchmarkCancel gives the table of interrupts in docs/limits.md. It makes a long call into GEOS, and then
// the same call canceled a quarter of the way through.
func BenchmarkCancel(b *testing.B) {
	arena := new(types.Arena)
	lines := func(g types.Geometry) types.Geometry { return arena.MultiLineString(g.XY(), g.PathEnds()) }
	var xy []float64
	for i := range 400 {
		sin, cos := math.Sincos(float64(i) * 2.9)
		xy = append(xy, cos, sin)
	}
	tangle, few, many, disc := arena.Polygon(append(xy, xy[:2]...), []int32{401}), squares(8000), squares(200_000), wavyDisc(2_000_000, 0, 1)
	for _, c := range []struct {
		text string
		g    types.Geometry
	}{
		{"ST_Equals(a, ST_Normalize(b))", few}, {"ST_Relate(a, b, '2FFF1FFF2')", lines(tangle)}, {"ST_Union(a, b)", lines(squares(20_000))},
		{"ST_SymDifference(a, b)", squares(20_000)}, {"ST_Buffer(a, 0.1)", arena.LineString(xy[:500])}, {"ST_MakeValid(a)", arena.Polygon(append(xy[:120:120], xy[:2]...), []int32{61})},
		{"ST_IsValid(a)", many}, {"ST_IsSimple(a)", lines(many)}, {"simplify_geometry(a, 1e-5)", wavyDisc(200_000, 0, 1)},
		{"ST_LineMerge(a)", lines(many)}, {"ST_Polygonize(ARRAY[a])", lines(squares(50_000))},
		{"ST_ReducePrecision(a, 1e-4)", squares(20_000)}, {"ST_VoronoiPolygons(a)", scattered(50_000, 1)},
		{"ST_ConcaveHull(a, 0.1)", scattered(30_000, 1)}, {"ST_ConcaveHull(a, 0.1)", wavyDisc(20_000, 0, 1)},
		{"ST_OrientedEnvelope(a)", disc}, {"ST_PointOnSurface(a)", many}, {"ST_Normalize(a)", many},
	} {
		b.Run(c.text+" of a "+c.g.Kind().String(), func(b *testing.B) {
			var whole, canceled float64
			for b.Loop() {
				whole = callUntil(b, c.text, c.g, math.Inf(1))
				canceled = callUntil(b, c.text, c.g, whole/4)
			}
			b.ReportMetric(whole, "whole-ms")
			b.ReportMetric(canceled, "canceled-ms")
		})
	}
}

// callUntil cancels a call once it has used some milliseconds of CPU, and returns how many it used in all.
func callUntil(b *testing.B, text string, g types.Geometry, allowed float64) float64 {
	ctx, cancel := context.WithCancel(b.Context())
	defer cancel()
	start := userMilliseconds()
	go func() {
		for ctx.Err() == nil && userMilliseconds()-start < allowed {
			time.Sleep(5 * time.Millisecond)
		}
		cancel()
	}()
	if _, err := evaluate(ctx, b, text+" IS NULL", types.ColumnOf(g), types.ColumnOf(g)); ctx.Err() == nil {
		require.NoError(b, err)
	}
	return userMilliseconds() - start
}
