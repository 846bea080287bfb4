package adapt_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twpayne/go-geom"
	"github.com/twpayne/go-geos"
	"pgregory.net/rapid"

	"github.com/rhumb-geo/rhumb/conformance"
	"github.com/rhumb-geo/rhumb/functions"
	"github.com/rhumb-geo/rhumb/functions/adapt"
	"github.com/rhumb-geo/rhumb/internal/dev/geomtest"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

const (
	point  = "ST_Point(1, 2)"
	line   = "ST_LineFromText('LINESTRING (0 0, 3 4)')"
	bowTie = "ST_Polygon('POLYGON ((0 0, 2 2, 2 0, 0 2, 0 0))')"
)

func withF(f any) *registry.Registry {
	return functions.Registry().With(registry.Function{Name: "f", Impl: adapt.Func(f)})
}

// ask returns the types and rows of a statement that may call f, or its error.
func ask(t *testing.T, f any, sql string) string {
	t.Helper()
	answer, err := conformance.Local(withF(f), conformance.Options{})(t.Context(), sql)
	require.NoError(t, err)
	if answer.Error != nil {
		return answer.Error.Code + ": " + answer.Error.Message
	}
	rows, err := json.Marshal(answer.Rows)
	require.NoError(t, err)
	return strings.Join(answer.Types, ",") + " " + string(rows)
}

func identity[T any](value T) T { return value }

func TestEachGoTypeComesBackAsItWent(t *testing.T) {
	for _, c := range []struct {
		f              any
		argument, want string
	}{
		{identity[bool], "true", "boolean [[true]]"},
		{identity[int8], "CAST(-8 AS tinyint)", "tinyint [[-8]]"},
		{identity[int16], "CAST(300 AS smallint)", "smallint [[300]]"},
		{identity[int32], "70000", "integer [[70000]]"},
		{identity[int64], "5000000000", "bigint [[5000000000]]"},
		{identity[int], "7", "bigint [[7]]"},
		{identity[float32], "CAST(0.5 AS real)", "real [[0.5]]"},
		{identity[float64], "1.5", "double [[1.5]]"},
		{identity[string], "'é'", `varchar [["é"]]`},
		{identity[[]byte], "from_hex('00FF')", `varbinary [["AP8="]]`},
		{identity[*geos.Geom], line, `Geometry [["LINESTRING (0 0, 3 4)"]]`},
		{identity[*geos.Geom], "NULL", "Geometry [[null]]"},
		{identity[geom.T], line, `Geometry [["LINESTRING (0 0, 3 4)"]]`},
		{identity[*geom.Point], point, `Geometry [["POINT (1 2)"]]`},
		{identity[[]*geos.Geom], "ARRAY[NULL, " + point + "]", `array(Geometry) [[["POINT (1 2)"]]]`},
		{identity[[]geom.T], "ARRAY[" + point + ", NULL]", `array(Geometry) [[["POINT (1 2)"]]]`},
	} {
		assert.Equal(t, c.want, ask(t, c.f, "SELECT f("+c.argument+")"), "%T", c.f)
	}
}

func TestAFunctionMayMixKindsOfParameter(t *testing.T) {
	f := func(context *geos.Context, a *geos.Geom, b *geom.Point, scale float64) (float64, error) {
		other := context.NewPointFromXY(b.X(), b.Y())
		defer other.Destroy()
		return scale * a.Distance(other), nil
	}
	assert.Equal(t, "double [[10.0]]", ask(t, f, "SELECT f(ST_Point(4, 6), "+point+", 2)"))
}

func TestAnAdaptedPredicateIsAnIndexedJoinCondition(t *testing.T) {
	catalogue := functions.Registry().With(registry.Function{Name: "f", Spatial: registry.Meets, Impl: adapt.Func((*geos.Geom).Touches)})
	const sql = "SELECT n FROM (VALUES " + line + ") AS l(g) JOIN (VALUES 0, 1, 9) AS r(n) ON f(g, ST_Point(n, n))"
	engine := conformance.Local(catalogue, conformance.Options{})
	answer, err := engine(t.Context(), sql)
	require.NoError(t, err)
	assert.Equal(t, [][]any{{json.Number("0")}}, answer.Rows)
	plan, err := engine(t.Context(), "EXPLAIN "+sql)
	require.NoError(t, err)
	assert.Contains(t, fmt.Sprint(plan.Rows), "spatial join")
}

func TestAResultMayShareMemoryWithAnArgument(t *testing.T) {
	part := func(g *geos.Geom) *geos.Geom { return g.ExteriorRing() }
	assert.Equal(t, `Geometry [["LINESTRING (0 0, 0 1, 1 1, 0 0)"]]`,
		ask(t, part, "SELECT f(ST_Polygon('POLYGON ((0 0, 1 1, 0 1, 0 0))'))"))
	owner := func(context *geos.Context, g *geos.Geom) *geos.Geom {
		return context.NewCollection(geos.TypeIDMultiPoint, []*geos.Geom{g, g})
	}
	assert.Equal(t, `Geometry [["MULTIPOINT ((1 2), (1 2))"]]`, ask(t, owner, "SELECT f("+point+")"))
}

func TestArgumentsDoNotDependOnHowTheyWereStored(t *testing.T) {
	const wkt = "GEOMETRYCOLLECTION (POINT EMPTY, MULTIPOLYGON (EMPTY, ((0 0, 1 1, 0 1, 0 0))), MULTILINESTRING (EMPTY, (0 0, 1 1), EMPTY))"
	g, err := new(serde.Decoder).ReadWKT(new(types.Arena), wkt)
	require.NoError(t, err)
	got, err := evaluate(t.Context(), t, (*geos.Geom).ToWKT, g)
	require.NoError(t, err)
	assert.Equal(t, "GEOMETRYCOLLECTION (MULTIPOLYGON (((0 0, 0 1, 1 1, 0 0))), MULTILINESTRING ((0 0, 1 1)))", got.Value(0))
}

func TestAFailureBelongsToItsRow(t *testing.T) {
	for _, c := range []struct {
		f              any
		argument, want string
	}{
		{func(*geos.Geom) bool { panic("no good") }, point, "f: no good"},
		{func(p *geom.Point) float64 { return p.FlatCoords()[5] }, point, "index out of range"},
		{func(*geos.Geom) (bool, error) { return false, errors.New("no good") }, point, "f: no good"},
		{(*geos.Geom).X, line, "Argument is not a Point"},
		{func(g *geos.Geom) *geos.Geom { return g.Intersection(g.Buffer(1, 1).Centroid().Buffer(1, 1)) }, bowTie, "is nil"},
		{func(*geos.Geom) []*geos.Geom { return []*geos.Geom{nil} }, point, "element 1"},
		{func(geom.T) geom.T { return nil }, point, "is nil"},
		{func(geom.T) *geom.Point { return nil }, point, "is nil"},
		{identity[*geom.Point], line, "argument 1: a LineString is not a Point"},
		{identity[*geos.Geom], "ST_Point(infinity(), 0)", "must be finite"},
	} {
		got := ask(t, c.f, "SELECT f("+c.argument+")")
		assert.Contains(t, got, "INVALID_FUNCTION_ARGUMENT: ")
		assert.Contains(t, got, c.want)
		assert.Equal(t, "boolean [[true]]", ask(t, c.f, "SELECT try(f("+c.argument+")) IS NULL"), c.want)
	}
	divide := func(n int) int { return 6 / n }
	assert.Equal(t, "bigint [[2],[null],[3]]", ask(t, divide, "SELECT try(f(n)) FROM (VALUES 3, 0, 2) AS t(n)"))
	null := func() (bool, error) { return false, registry.ErrNull }
	assert.Equal(t, "boolean [[null]]", ask(t, null, "SELECT f()"))
}

func TestArgumentsAndResultsAreDestroyed(t *testing.T) {
	for _, ending := range []func() error{
		func() error { return nil }, func() error { return errors.New("no good") }, func() error { panic("no good") },
	} {
		var seen []*geos.Geom
		ask(t, func(g *geos.Geom, list []*geos.Geom) (*geos.Geom, error) {
			seen = append(append(seen, g), list...)
			err := ending()
			seen = append(seen, g.Centroid())
			return seen[len(seen)-1], err
		}, "SELECT f("+line+", ARRAY["+point+"])")
		require.NotEmpty(t, seen)
		for _, g := range seen {
			// go-geos cannot be asked, but destroying a geometry changes it only the first time.
			before := *g
			g.Destroy()
			assert.True(t, before == *g, "it was not destroyed")
		}
	}
}

func TestEvaluatorsReuseContexts(t *testing.T) {
	contexts := map[*geos.Context]bool{}
	for range 20 {
		_, err := evaluate(t.Context(), t, func(c *geos.Context, _ *geos.Geom) bool { contexts[c] = true; return true }, types.Geometry{})
		require.NoError(t, err)
	}
	assert.Len(t, contexts, 1)
}

func TestCancelingInterruptsGEOS(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	finished := false
	_, err := evaluate(ctx, t, func(g *geos.Geom) *geos.Geom {
		cancel()
		buffered := g.Buffer(1, 8)
		finished = buffered != nil
		return buffered
	}, new(types.Arena).LineString([]float64{0, 0, 5, 5, 5, 0, 0, 5}))
	require.ErrorIs(t, err, context.Canceled)
	assert.False(t, finished)
}

// evaluate calls f on one geometry.
func evaluate(ctx context.Context, t *testing.T, f any, g types.Geometry) (*types.Column, error) {
	t.Helper()
	evaluator := evaluatorOf(t, f)
	defer evaluator.Close()
	results, err := evaluator.Evaluate(ctx, types.Batch{Rows: 1, Columns: []*types.Column{types.ColumnOf(g)}}, types.AllRows(1))
	if err != nil {
		return nil, err
	}
	return results[0], nil
}

func evaluatorOf(tb testing.TB, f any) *registry.Evaluator {
	tb.Helper()
	call, err := withF(f).Call("f", registry.Column(0, types.GeometryType))
	require.NoError(tb, err)
	return registry.NewEvaluator(call)
}

func TestAMistakenSignaturePanicsAtOnce(t *testing.T) {
	for _, f := range []any{
		nil, 7, (func() bool)(nil), func() {}, func(...int) bool { return true }, func() (int, int) { return 0, 0 },
		identity[uint], func(int, *geos.Context) bool { return true }, func() error { return nil },
	} {
		func() {
			defer func() { assert.Contains(t, recover(), "adapt.Func: ", "%T", f) }()
			adapt.Func(f)
		}()
	}
}

func TestConversionsKeepEveryVertex(t *testing.T) {
	context := geos.NewContext()
	rapid.Check(t, func(t *rapid.T) {
		g := geomtest.Any(geomtest.Tenths()).Draw(t, "g")
		converted, err := adapt.ToGEOS(context, g)
		require.NoError(t, err)
		defer converted.Destroy()
		back, err := adapt.FromGEOS(new(types.Arena), converted)
		require.NoError(t, err)
		require.Equal(t, string(serde.AppendExactWKT(nil, g)), string(serde.AppendExactWKT(nil, back)))
	})
	_, err := adapt.ToGEOS(context, new(types.Arena).LineString([]float64{0, 0, math.NaN(), 1}))
	require.ErrorContains(t, err, "vertex 2")
}

func TestOnlyUsersFunctionsLinkGoGEOS(t *testing.T) {
	dependencies := func(packages ...string) []string {
		list := exec.CommandContext(t.Context(), "go", append([]string{"list", "-deps"}, packages...)...)
		list.Dir = "../.."
		output, err := list.Output()
		require.NoError(t, err)
		return strings.Fields(string(output))
	}
	const goGEOS = "github.com/twpayne/go-geos"
	require.Contains(t, dependencies("./functions/adapt"), goGEOS)
	assert.NotContains(t, dependencies("./cmd/..."), goGEOS)
	worker := dependencies(".", "./functions", "./join", "./columnar", "./conformance", "./capi", "./cli")
	assert.NotContains(t, worker, goGEOS)
	assert.NotContains(t, worker, "github.com/rhumb-geo/rhumb/functions/extra")
}
