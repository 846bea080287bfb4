// Package bench compares single functions with the same work done through go-geos. Both start from WKB.
package bench

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"
	gogeos "github.com/twpayne/go-geos"

	"github.com/rhumb-geo/rhumb/functions"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

const rows = 1024

// flower returns the WKB of a polygon of about the given radius.
func flower(x, y, radius float64, vertices int) []byte {
	var xy []float64
	for i := range vertices + 1 {
		angle := 2 * math.Pi * float64(i%vertices) / float64(vertices)
		reach := radius * (1 + 0.2*math.Sin(7*angle))
		xy = append(xy, x+reach*math.Cos(angle), y+reach*math.Sin(angle))
	}
	return serde.AppendWKB(nil, new(types.Arena).Polygon(xy, []int32{int32(vertices + 1)}))
}

// comparison is a function whose rows each give a number, so that the two sides can be checked.
type comparison struct {
	name string
	// calls are applied in order, to the row; the first also takes constant, if there is one, before it.
	calls    []string
	constant []byte
	row      func(x, y float64) []byte
	peer     func(constant *gogeos.Geom, prepared *gogeos.PrepGeom, row *gogeos.Geom) float64
}

func polygon(x, y float64) []byte { return flower(x, y, 1, 100) }
func point(x, y float64) []byte   { return serde.AppendWKB(nil, types.PointAt([]float64{x, y})) }

func areaOfTemporary(g *gogeos.Geom) float64 {
	defer g.Destroy()
	return g.Area()
}

func number(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

var comparisons = []comparison{
	{"x", []string{"ST_X"}, nil, point,
		func(_ *gogeos.Geom, _ *gogeos.PrepGeom, g *gogeos.Geom) float64 { return g.X() }},
	{"area", []string{"ST_Area"}, nil, polygon,
		func(_ *gogeos.Geom, _ *gogeos.PrepGeom, g *gogeos.Geom) float64 { return g.Area() }},
	{"convex_hull", []string{"ST_ConvexHull", "ST_Area"}, nil, polygon,
		func(_ *gogeos.Geom, _ *gogeos.PrepGeom, g *gogeos.Geom) float64 {
			return areaOfTemporary(g.ConvexHull())
		}},
	{"contains_point", []string{"ST_Contains"}, flower(0, 0, 3, 5000), point,
		func(_ *gogeos.Geom, p *gogeos.PrepGeom, g *gogeos.Geom) float64 { return number(p.Contains(g)) }},
	{"intersects", []string{"ST_Intersects"}, flower(0, 0, 3, 5000), polygon,
		func(_ *gogeos.Geom, p *gogeos.PrepGeom, g *gogeos.Geom) float64 { return number(p.Intersects(g)) }},
	{"intersection", []string{"ST_Intersection", "ST_Area"}, flower(0, 0, 3, 100), polygon,
		func(c *gogeos.Geom, _ *gogeos.PrepGeom, g *gogeos.Geom) float64 {
			return areaOfTemporary(c.Intersection(g))
		}},
}

func (c comparison) column() (wkb [][]byte) {
	for i := range rows {
		wkb = append(wkb, c.row(float64(i%32)/4-4, float64(i/32)/4-4))
	}
	return wkb
}

// withRhumb returns a function that sums the results of all rows.
func (c comparison) withRhumb(tb testing.TB) func() float64 {
	catalogue := functions.Registry()
	call := func(name string, args ...*registry.Expr) *registry.Expr {
		expr, err := catalogue.Call(name, args...)
		require.NoError(tb, err)
		return expr
	}
	args := []*registry.Expr{call("ST_GeomFromBinary", registry.Column(0, types.Varbinary))}
	if c.constant != nil {
		args = []*registry.Expr{call("ST_GeomFromBinary", registry.Literal(types.ColumnOf(c.constant))), args[0]}
	}
	for _, name := range c.calls {
		args = []*registry.Expr{call(name, args...)}
	}
	evaluator := registry.NewEvaluator(args[0])
	tb.Cleanup(func() { require.NoError(tb, evaluator.Close()) })
	batch := types.Batch{Columns: []*types.Column{types.ColumnOf(c.column()...)}, Rows: rows}
	return func() (sum float64) {
		results, err := evaluator.Evaluate(tb.Context(), batch, types.AllRows(rows))
		require.NoError(tb, err)
		for row := range int32(rows) {
			if results[0].Type() == types.Boolean {
				sum += number(types.At[bool](results[0], row))
			} else {
				sum += types.At[float64](results[0], row)
			}
		}
		return sum
	}
}

func (c comparison) withGoGEOS(tb testing.TB) func() float64 {
	context, column := gogeos.NewContext(), c.column()
	read := func(wkb []byte) *gogeos.Geom {
		g, err := context.NewGeomFromWKB(wkb)
		if err != nil {
			tb.Fatal(err)
		}
		return g
	}
	var constant *gogeos.Geom
	var prepared *gogeos.PrepGeom
	if c.constant != nil {
		constant = read(c.constant)
		prepared = constant.Prepare()
	}
	return func() (sum float64) {
		for _, wkb := range column {
			g := read(wkb)
			sum += c.peer(constant, prepared, g)
			g.Destroy()
		}
		return sum
	}
}

func TestBothSidesDoTheSameWork(t *testing.T) {
	for _, c := range comparisons {
		require.InEpsilon(t, c.withGoGEOS(t)(), c.withRhumb(t)(), 1e-9, c.name)
	}
}

func BenchmarkFunctions(b *testing.B) {
	for _, c := range comparisons {
		b.Run(c.name+"/rhumb", func(b *testing.B) { timeRows(b, c.withRhumb(b)) })
		b.Run(c.name+"/go-geos", func(b *testing.B) { timeRows(b, c.withGoGEOS(b)) })
	}
}

func timeRows(b *testing.B, run func() float64) {
	for b.Loop() {
		run()
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*rows), "ns/row")
}
