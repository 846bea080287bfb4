package join_test

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/rhumb-geo/rhumb/functions"
	"github.com/rhumb-geo/rhumb/functions/extra"
	"github.com/rhumb-geo/rhumb/internal/algo/sphere"
	"github.com/rhumb-geo/rhumb/internal/dev/geostest"
	"github.com/rhumb-geo/rhumb/internal/host"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/join"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

func TestMain(m *testing.M) { geostest.Main(m) }

// catalogue has a user's function too, which joins know only by its promise.
var catalogue = functions.Registry().With(extra.Functions()...).With(registry.Function{
	Name: "vertices_within", Spatial: registry.WithinDistance,
	Impl: registry.Ternary(func(_ *registry.Env, a, b types.SphericalGeography, metres float64) (bool, error) {
		for p := range slices.Chunk(types.Geometry(a).XY(), 2) {
			for q := range slices.Chunk(types.Geometry(b).XY(), 2) {
				if 1000*sphere.Kilometres(p[1], p[0], q[1], q[0]) <= metres {
					return true, nil
				}
			}
		}
		return false, nil
	}),
})

// row is a row of either test table, whose columns are id, g, s, k and r after the prefix a_ or b_.
// g and s are the shape as Geometry and as SphericalGeography.
type row struct {
	shape  types.Geometry
	key    int64
	radius float64
	// null makes the shape (1), the key (2) or the radius (3) NULL.
	null int
}

const columnCount = 5

func fieldsOf(prefix string) []types.Field {
	return []types.Field{
		{Name: prefix + "id", Type: types.Bigint}, {Name: prefix + "g", Type: types.GeometryType},
		{Name: prefix + "s", Type: types.SphericalGeographyType}, {Name: prefix + "k", Type: types.Bigint},
		{Name: prefix + "r", Type: types.Double},
	}
}

func batchOf(rows []row) types.Batch {
	n := len(rows)
	ids, shapes, keys, radii := make([]int64, n), make([]types.Geometry, n), make([]int64, n), make([]float64, n)
	var nulls [4][]bool
	for i, r := range rows {
		ids[i], shapes[i], keys[i], radii[i] = int64(i), r.shape, r.key, r.radius
		if nulls[r.null] == nil {
			nulls[r.null] = make([]bool, n)
		}
		nulls[r.null][i] = true
	}
	geometries := types.NewColumn(types.GeometryType, shapes, nulls[1])
	return types.Batch{Rows: n, Columns: []*types.Column{
		types.ColumnOf(ids...), geometries, geometries.As(types.SphericalGeographyType),
		types.NewColumn(types.Bigint, keys, nulls[2]), types.NewColumn(types.Double, radii, nulls[3]),
	}}
}

func recordOf(t require.TestingT, batch types.Batch) arrow.RecordBatch {
	record, err := serde.NewArrowWriter(fieldsOf(""), serde.GeoArrowWKB, nil).Write(batch, nil)
	require.NoError(t, err)
	return record
}

func point(x, y float64) row { return row{shape: types.PointAt([]float64{x, y})} }

func bind(t require.TestingT, condition string) *registry.Expr {
	e, err := host.BindExpression(condition, catalogue, slices.Concat(fieldsOf("a_"), fieldsOf("b_")))
	require.NoError(t, err)
	return e
}

// specOf describes a join that gives the ids of its rows.
func specOf(t require.TestingT, kind join.Kind, condition string) join.Spec {
	spec := join.Spec{Left: fieldsOf("a_"), Right: fieldsOf("b_"), Kind: kind, Condition: bind(t, condition), Output: []int{0}}
	if kind != join.Semi && kind != join.Anti {
		spec.Output = append(spec.Output, columnCount)
	}
	return spec
}

func planOf(t require.TestingT, spec join.Spec) *join.Plan {
	plan, err := join.NewPlan(spec)
	require.NoError(t, err)
	return plan
}

// pair is the ids of a left and a right row, or none.
type pair [2]int64

const none = -1

func sorted(pairs []pair) []pair {
	return slices.SortedFunc(slices.Values(pairs), func(a, b pair) int { return cmp.Or(cmp.Compare(a[0], b[0]), cmp.Compare(a[1], b[1])) })
}

// collector gathers the ids that a join emits.
type collector struct {
	mutex sync.Mutex
	pairs []pair
}

func (c *collector) emit(batch types.Batch) error {
	if batch.Rows < 1 || batch.Rows > table.BatchRows {
		return errors.New("a batch is out of bounds")
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, row := range types.AllRows(batch.Rows) {
		ids := pair{none, none}
		for i, column := range batch.Columns {
			if !column.IsNull(row) {
				ids[i] = types.At[int64](column, row)
			}
		}
		c.pairs = append(c.pairs, ids)
	}
	return nil
}

// onTwoWorkers runs a step on two goroutines, numbered 0 and 1.
func onTwoWorkers(j *join.Join, step func(w *join.Worker, number int) error) error {
	var group errgroup.Group
	for number := range 2 {
		group.Go(func() error {
			w := j.NewWorker()
			return errors.Join(step(w, number), w.Close())
		})
	}
	return group.Wait()
}

// shareOut gives each of two workers every other slice of a batch, from the last to the first.
func shareOut(j *join.Join, batch types.Batch, use func(*join.Worker, types.Batch, join.Place) error) error {
	size := batch.Rows/5 + 1
	return onTwoWorkers(j, func(w *join.Worker, number int) (err error) {
		for end := batch.Rows - number*size; end > 0 && err == nil; end -= 2 * size {
			err = use(w, batch.Slice(max(end-size, 0), end), join.Place{Row: int64(end)})
		}
		return err
	})
}

func build(ctx context.Context, j *join.Join, batch types.Batch) error {
	if err := shareOut(j, batch, func(w *join.Worker, b types.Batch, place join.Place) error { return w.Build(ctx, b, place) }); err != nil {
		return err
	}
	return j.Seal(ctx)
}

func execute(ctx context.Context, plan *join.Plan, left, right types.Batch, emit join.Emit) error {
	sides, j := [2]types.Batch{join.Left: left, join.Right: right}, plan.Start()
	defer j.Close()
	if err := build(ctx, j, sides[plan.BuildSide()]); err != nil {
		return err
	}
	probe := func(w *join.Worker, b types.Batch, _ join.Place) error { return w.Probe(ctx, b, emit) }
	if err := shareOut(j, sides[plan.BuildSide().Other()], probe); err != nil {
		return err
	}
	return onTwoWorkers(j, func(w *join.Worker, _ int) error { return w.Drain(ctx, emit) })
}

func run(t require.TestingT, plan *join.Plan, left, right types.Batch) []pair {
	var c collector
	require.NoError(t, execute(context.Background(), plan, left, right, c.emit))
	return sorted(c.pairs)
}

// eachLeftRow evaluates an expression for each left row beside all right rows.
func eachLeftRow(e *registry.Expr, left, right types.Batch, use func(left int32, values *types.Column)) error {
	evaluator := registry.NewEvaluator(e)
	defer evaluator.Close()
	for _, row := range types.AllRows(left.Rows) {
		joined := types.Batch{Rows: right.Rows}
		for _, column := range left.Columns {
			joined.Columns = append(joined.Columns, column.Repeat(row, right.Rows))
		}
		joined.Columns = append(joined.Columns, right.Columns...)
		values, err := evaluator.Evaluate(context.Background(), joined, types.AllRows(right.Rows))
		if err != nil {
			return err
		}
		use(row, values[0])
	}
	return nil
}

// nestedLoop is the reference implementation of every join.
func nestedLoop(condition *registry.Expr, left, right types.Batch) (pairs []pair, err error) {
	err = eachLeftRow(condition, left, right, func(a int32, holds *types.Column) {
		for _, b := range types.AllRows(right.Rows) {
			if !holds.IsNull(b) && types.At[bool](holds, b) {
				pairs = append(pairs, pair{int64(a), int64(b)})
			}
		}
	})
	return pairs, err
}

// asKind turns an inner join's pairs into the result of any kind.
func asKind(kind join.Kind, inner []pair, leftRows, rightRows int) []pair {
	matched := [2][]bool{make([]bool, leftRows), make([]bool, rightRows)}
	for _, p := range inner {
		matched[0][p[0]], matched[1][p[1]] = true, true
	}
	var result []pair
	if kind != join.Semi && kind != join.Anti {
		result = slices.Clone(inner)
	}
	for id, found := range matched[0] {
		if found && kind == join.Semi || !found && (kind == join.LeftOuter || kind == join.FullOuter || kind == join.Anti) {
			result = append(result, pair{int64(id), none})
		}
	}
	for id, found := range matched[1] {
		if !found && (kind == join.RightOuter || kind == join.FullOuter) {
			result = append(result, pair{none, int64(id)})
		}
	}
	return sorted(result)
}
