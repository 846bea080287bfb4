package hardshapes

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rhumb-geo/rhumb/columnar"
	"github.com/rhumb-geo/rhumb/functions"
	"github.com/rhumb-geo/rhumb/functions/extra"
	"github.com/rhumb-geo/rhumb/geos"
	"github.com/rhumb-geo/rhumb/internal/dev/geomtest"
	"github.com/rhumb-geo/rhumb/internal/dev/geostest"
	"github.com/rhumb-geo/rhumb/internal/host"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

var (
	cases = flag.Int("cases", 300, "how many cases to draw for each operation")
	first = flag.Int("first", 0, "the seed of the first case; each further one has the next")
)

func TestMain(m *testing.M) { geostest.Main(m) }

var everything = functions.Registry().With(extra.Functions()...)

// trial is one case: it draws input, calls a function, and judges the result.
type trial struct {
	drawer
	t          *testing.T
	evaluators map[string]*registry.Evaluator
	call       string // the latest, for the report
	arguments  []any
}

// refusal is an error that a function gave. Any other error of a trial is a wrong result.
type refusal struct{ error }

func TestResultsMeetTheirDefinitions(t *testing.T) {
	for _, operation := range operations {
		t.Run(operation.name, func(t *testing.T) {
			engine, evaluators := geostest.Context(t), map[string]*registry.Evaluator{}
			var wrong, refused int
			for seed := *first; seed < *first+*cases; seed++ {
				c := trial{drawer: newDrawer(t, engine, rand.New(rand.NewPCG(uint64(seed), 1))), t: t, evaluators: evaluators}
				err := operation.try(&c)
				if errors.As(err, new(refusal)) {
					refused++
				} else if err != nil {
					wrong++
				}
				if err != nil && wrong+refused <= 5 {
					t.Errorf("seed %d: %v\n%s of %.3000s", seed, err, c.call, c.describe())
				}
			}
			for _, evaluator := range evaluators {
				require.NoError(t, evaluator.Close())
			}
			t.Logf("%s: %d wrong and %d errors in %d", operation.name, wrong, refused, *cases)
		})
	}
}

func (c *trial) describe() string {
	var texts []string
	for _, argument := range c.arguments {
		if g, ok := argument.(types.Geometry); ok {
			argument = string(serde.AppendExactWKT(nil, g))
		}
		texts = append(texts, fmt.Sprint(argument))
	}
	return strings.Join(texts, "\n")
}

// evaluate returns an expression's value, which lasts until it is evaluated again. The arguments are
// geometries and doubles, named a, b and so on.
func evaluate[T any](c *trial, text string, arguments ...any) (value T, err error) {
	c.call, c.arguments = text, arguments
	batch, fields := types.Batch{Rows: 1}, []types.Field{}
	for i, argument := range arguments {
		var column *types.Column
		switch argument := argument.(type) {
		case types.Geometry:
			column = types.ColumnOf(argument)
		case float64:
			column = types.ColumnOf(argument)
		}
		batch.Columns, fields = append(batch.Columns, column), append(fields, types.Field{Name: string(rune('a' + i)), Type: column.Type()})
	}
	if c.evaluators[text] == nil {
		expression, err := host.BindExpression(text, everything, fields)
		require.NoError(c.t, err)
		c.evaluators[text] = registry.NewEvaluator(expression)
	}
	results, err := c.evaluators[text].Evaluate(c.t.Context(), batch, types.AllRows(1))
	if err != nil {
		return value, refusal{err}
	}
	return types.At[T](results[0], 0), nil
}

// geometry evaluates an expression whose value must be a valid geometry.
func (c *trial) geometry(text string, arguments ...any) (types.Geometry, error) {
	g, err := evaluate[types.Geometry](c, text, arguments...)
	if err == nil && !c.passes(g, geos.Geom.IsValid) {
		err = errors.New("the result is not valid")
	}
	return g, err
}

var realShapes sync.Map

// realShapesOf returns the shapes in one of the optional files that are small enough for oracles that try all pairs.
func realShapesOf(t *testing.T, name string) []types.Geometry {
	if os.Getenv("RHUMB_TEST_DATA") == "" {
		return nil
	}
	if shapes, ok := realShapes.Load(name); ok {
		return shapes.([]types.Geometry)
	}
	source, err := columnar.Open(geomtest.DataPath(t, "data/"+name+".parquet"), nil)
	require.NoError(t, err)
	scan, err := source.Scan(t.Context(), columnar.Request{Columns: []int{len(source.Fields()) - 1}})
	require.NoError(t, err)
	defer scan.Close()
	var shapes []types.Geometry
	for arena, reader := new(types.Arena), scan.NewReader(); ; {
		batch, _, err := reader.Next()
		if errors.Is(err, io.EOF) {
			realShapes.Store(name, shapes)
			return shapes
		}
		require.NoError(t, err)
		for row := range int32(batch.Rows) {
			if g := types.At[types.Geometry](batch.Columns[0], row); !batch.Columns[0].IsNull(row) && !g.IsEmpty() && g.NumVertices() <= 200 {
				shapes = append(shapes, arena.Clone(g))
			}
		}
	}
}
