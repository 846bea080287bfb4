package extra_test

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rhumb-geo/rhumb/functions/extra"
	"github.com/rhumb-geo/rhumb/internal/base/orientation"
	"github.com/rhumb-geo/rhumb/internal/dev/geomtest"
	"github.com/rhumb-geo/rhumb/internal/format/render"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

var geometryArray = types.ArrayType(types.GeometryType)

// eachPlanarScalar runs a property for each addition that starts with a Geometry or an array of them.
func eachPlanarScalar(t *testing.T, property func(*rapid.T, registry.Function)) {
	for _, f := range extra.Functions() {
		parameters := f.Impl.Parameters()
		if !f.Impl.IsAggregate() && f.Spatial != registry.Nearest && len(parameters) > 0 &&
			(parameters[0].Equal(types.GeometryType) || parameters[0].Equal(geometryArray)) {
			t.Run(f.String(), rapid.MakeCheck(func(t *rapid.T) { property(t, f) }))
		}
	}
}

func drawArguments(t *rapid.T, f registry.Function, shapes *rapid.Generator[types.Geometry], numbers []float64) (args []*types.Column) {
	for _, parameter := range f.Impl.Parameters() {
		var column *types.Column
		switch whole := rapid.SampledFrom([]int64{5, 6, 1, 12, 0, -1, math.MaxInt64, math.MinInt64}); {
		case parameter.Equal(types.GeometryType):
			g := shapes.Draw(t, "geometry")
			t.Logf("%s", serde.AppendExactWKT(nil, g))
			column = types.ColumnOf(g)
		case parameter.Equal(geometryArray):
			column = types.ColumnOf(types.ListOf(rapid.SliceOfN(shapes, 0, 4).Draw(t, "array")))
		case parameter.Equal(types.Double):
			column = types.ColumnOf(rapid.SampledFrom(numbers).Draw(t, "double"))
		case parameter.Equal(types.Bigint):
			column = types.ColumnOf(whole.Draw(t, "bigint"))
		case parameter.Equal(types.Integer):
			column = types.ColumnOf(int32(whole.Draw(t, "integer")))
		case parameter.Equal(types.Varchar):
			column = types.ColumnOf(rapid.SampledFrom([]string{"EPSG:4326", "EPSG:3857", "EPSG:27700", "", "nowhere"}).Draw(t, "crs"))
		default:
			column = types.ColumnOf(rapid.Bool().Draw(t, "boolean"))
		}
		args = append(args, column)
	}
	return args
}

// call returns a copy of a function's result for one row of arguments.
func call(t *rapid.T, name string, args ...*types.Column) (*types.Column, error) {
	columns := make([]*registry.Expr, len(args))
	for i, arg := range args {
		columns[i] = registry.Column(i, arg.Type())
	}
	expression, err := withAdditions.Call(name, columns...)
	require.NoError(t, err)
	evaluator := registry.NewEvaluator(expression)
	defer evaluator.Close()
	results, err := evaluator.Evaluate(t.Context(), types.Batch{Rows: 1, Columns: args}, types.AllRows(1))
	if err != nil {
		return nil, err
	}
	copied := types.NewBuilder(results[0].Type())
	copied.Append(results[0], types.AllRows(1))
	return copied.Column(), nil
}

var extremes = []float64{
	0, 0.5, 1, -1, 1e-9, 1e-17, 1e-60, 1e-100, 1e-160, 5e-324, 1e17, 1e60, 1e100, -1e100, 1e200, math.MaxFloat64,
	math.Inf(1), math.Inf(-1), math.NaN(),
}

// hostileShapes are tiny, huge, far from the origin, or strewn with extreme ordinates.
func hostileShapes() *rapid.Generator[types.Geometry] {
	return rapid.Custom(func(t *rapid.T) types.Geometry {
		scale := rapid.SampledFrom([]float64{1, 0.1, 1e-16, 1e-50, 1e-90, 1e-170, 5e-324, 1e50, 1e80, 1e98}).Draw(t, "scale")
		offset := rapid.SampledFrom([]float64{0, 0, 1, 1e15}).Draw(t, "offset")
		ordinate := rapid.Map(geomtest.Grid(), func(v float64) float64 { return offset + scale*v })
		if rapid.Bool().Draw(t, "strewn") {
			ordinate = rapid.OneOf(ordinate, ordinate, rapid.Just(rapid.SampledFrom(extremes).Draw(t, "extreme")))
		}
		return geomtest.Any(ordinate).Draw(t, "shape")
	})
}

func TestHostileArgumentsGiveAnAnswerOrTheRowsError(t *testing.T) {
	eachPlanarScalar(t, func(t *rapid.T, f registry.Function) {
		if _, err := call(t, f.Name, drawArguments(t, f, hostileShapes(), extremes)...); err != nil {
			require.ErrorIs(t, err, types.InvalidFunctionArgument)
			require.NotContains(t, err.Error(), "runtime error")
		}
	})
}

func TestAnswersDoNotDependOnWinding(t *testing.T) {
	eachPlanarScalar(t, func(t *rapid.T, f registry.Function) {
		args := drawArguments(t, f, geomtest.Any(geomtest.Grid()), []float64{0.25, 1, 0})
		outcome := func() string {
			result, err := call(t, f.Name, args...)
			if err != nil {
				return "an error"
			} else if result.IsNull(0) {
				return "NULL"
			}
			return string(render.AppendText(nil, result, 0))
		}
		want := outcome()
		for i, arg := range args {
			if arg.Type().Equal(types.GeometryType) {
				args[i] = types.ColumnOf(rewound(types.At[types.Geometry](arg, 0)))
			}
		}
		require.Equal(t, want, outcome())
	})
}

func rewound(g types.Geometry) types.Geometry {
	g = new(types.Arena).Clone(g)
	for _, leaf := range slices.Collect(g.Leaves) {
		for i := 0; leaf.Dimension() == 2 && i < leaf.NumPaths(); i++ {
			orientation.Reverse(leaf.Path(i))
		}
	}
	return g
}
