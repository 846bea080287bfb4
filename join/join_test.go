package join_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/stretchr/testify/require"

	"github.com/rhumb-geo/rhumb/internal/host"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/join"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

// scatter returns points all over a box.
func scatter(n int, box types.Box) types.Batch {
	random, rows := rand.New(rand.NewPCG(uint64(n), 7)), make([]row, n)
	for i := range rows {
		rows[i] = point(box.XMin+random.Float64()*(box.XMax-box.XMin), box.YMin+random.Float64()*(box.YMax-box.YMin))
		rows[i].key = int64(i % 3)
	}
	return batchOf(rows)
}

var unitSquare = types.Box{XMax: 1, YMax: 1}

func discard(types.Batch) error { return nil }

// counted binds a condition in which tally(x) is x, and counts its calls.
func counted(t *testing.T, condition string, calls *atomic.Int64) *registry.Expr {
	withTally := catalogue.With(registry.Function{Name: "tally", Impl: registry.Unary(func(_ *registry.Env, x int64) (int64, error) {
		calls.Add(1)
		return x, nil
	})})
	e, err := host.BindExpression(condition, withTally, slices.Concat(fieldsOf("a_"), fieldsOf("b_")))
	require.NoError(t, err)
	return e
}

func TestManyProbesEqualTheNestedLoop(t *testing.T) {
	// Enough points that the grid takes over from the tree on the way.
	left, right := scatter(20_000, unitSquare), scatter(100, unitSquare)
	for _, condition := range []string{"ST_Distance(a_g, b_g) <= 0.05", "ST_Distance(a_s, b_s) <= 5000"} {
		spec := specOf(t, join.FullOuter, condition)
		inner, err := nestedLoop(spec.Condition, left, right)
		require.NoError(t, err)
		require.Greater(t, len(inner), 10_000)
		require.Equal(t, asKind(join.FullOuter, inner, left.Rows, right.Rows), run(t, planOf(t, spec), left, right))
	}
}

func TestIndexesPrune(t *testing.T) {
	const n = 4000
	pole := types.Box{XMin: -180, YMin: 88, XMax: 180, YMax: 90}
	antimeridian := types.Box{XMin: 179.9, YMin: -10, XMax: 180, YMax: 10}
	for condition, boxes := range map[string][]types.Box{
		"ST_Distance(a_g, b_g) <= 0.01":                {unitSquare},
		"ST_Distance(a_g, b_g) <= 0.01 AND a_k = b_k":  {unitSquare},
		"ST_Distance(a_g, b_g) <= 9 AND a_id = b_id":   {unitSquare},
		"ST_Distance(a_s, b_s) <= 1000":                {unitSquare, pole, antimeridian},
		"ST_Distance(a_s, b_s) <= 1000 + a_id % 2 * 9": {unitSquare, pole, antimeridian},
	} {
		for _, box := range boxes {
			var candidates atomic.Int64
			spec, points := specOf(t, join.Inner, condition), scatter(n, box)
			spec.Condition = counted(t, "tally(a_id + b_id) >= 0 AND "+condition, &candidates)
			matches := len(run(t, planOf(t, spec), points, points))
			require.GreaterOrEqual(t, matches, n)
			require.Less(t, candidates.Load(), int64(3*matches), "%s in %v", condition, box)
		}
	}
}

func TestKeysAndFiltersRunOnceARow(t *testing.T) {
	var calls atomic.Int64
	spec, points := specOf(t, join.Inner, "true"), scatter(50, unitSquare)
	spec.Condition = counted(t, "tally(a_k) >= 0 AND ST_Distance(ST_Point(tally(a_k), 0), b_g) <= tally(b_k) + 9", &calls)
	require.Len(t, run(t, planOf(t, spec), points, points), 50*50)
	require.EqualValues(t, 3*50, calls.Load())
}

func TestAFilterGuardsTheKeys(t *testing.T) {
	points := scatter(6, unitSquare)
	require.Len(t, run(t, planOf(t, specOf(t, join.Inner, "a_k <> 0 AND 2 / a_k = b_k")), points, points), 8)
	err := execute(t.Context(), planOf(t, specOf(t, join.Inner, "2 / a_k = b_k")), points, points, discard)
	require.ErrorIs(t, err, types.DivisionByZero)
}

func TestRowsOnOneSpotComeInBoundedBatches(t *testing.T) {
	const crowd = 5 * table.BatchRows
	few, many := batchOf([]row{point(1, 1), point(2, 2), point(1, 1)}), batchOf(slices.Repeat([]row{point(1, 1)}, crowd))
	for _, limit := range []int64{0, 1 << 20} {
		spec := specOf(t, join.LeftOuter, "ST_Intersects(a_g, b_g)")
		spec.Partitions, spec.MemoryLimit = 7, limit
		require.Len(t, slices.Compact(run(t, planOf(t, spec), few, many)), 2*crowd+1)
	}
}

func TestAStrayHoleCountsTowardsADistance(t *testing.T) {
	shape := new(types.Arena).Polygon([]float64{0, 0, 1, 0, 0, 1, 0, 0, 8, 8, 9, 8, 8, 9, 8, 8}, []int32{4, 8})
	left, right := batchOf([]row{{shape: shape}}), batchOf([]row{point(7.5, 8)})
	spec := specOf(t, join.Inner, "ST_Distance(a_g, b_g) <= 1")
	want, err := nestedLoop(spec.Condition, left, right)
	require.NoError(t, err)
	for _, spec.Build = range []join.Side{join.Left, join.Right} {
		require.Equal(t, want, run(t, planOf(t, spec), left, right))
	}
}

// discs returns 400 polygons that cover most of the unit square.
func discs(corners int) types.Batch {
	rows := make([]row, 400)
	for i := range rows {
		var xy []float64
		for corner := range corners + 1 {
			sine, cosine := math.Sincos(2 * math.Pi * float64(corner%corners) / float64(corners))
			xy = append(xy, (float64(i%20)+0.5+0.6*cosine)/20, (float64(i/20)+0.5+0.6*sine)/20)
		}
		rows[i].shape = new(types.Arena).Polygon(xy, []int32{int32(corners + 1)})
	}
	return batchOf(rows)
}

// A batch of 4,096 points may cost a few column headers. Indexes are built on use, so the join warms up first.
func TestProbingAllocatesNothingARow(t *testing.T) {
	points := scatter(table.BatchRows, unitSquare)
	record := recordOf(t, points)
	for _, c := range []struct {
		condition           string
		corners, partitions int
	}{
		{"ST_Contains(b_g, a_g)", 4, 0},
		{"ST_Contains(b_g, a_g)", 200, 0},
		{"ST_Intersects(a_g, b_g)", 200, 7},
		{"ST_Distance(a_g, b_g) < 0.001", 4, 0},
		{"a_id = b_id", 4, 0},
		{"ST_KNN(a_g, b_g, 1)", 4, 0},
	} {
		ctx, spec := t.Context(), specOf(t, join.LeftOuter, c.condition)
		spec.Partitions = c.partitions
		j := planOf(t, spec).Start()
		require.NoError(t, build(ctx, j, discs(c.corners)))
		w, arrowWorker := j.NewWorker(), j.NewArrowWorker(serde.GeoArrowWKB, nil)
		for name, probe := range map[string]func(){
			"batch": func() { require.NoError(t, w.Probe(ctx, points, discard)) },
			"record": func() {
				require.NoError(t, arrowWorker.Probe(ctx, record, func(arrow.RecordBatch) error { return nil }))
			},
		} {
			for range 12 {
				probe()
			}
			require.Less(t, testing.AllocsPerRun(3, probe), table.BatchRows/32.0, "%s in %v", name, c)
		}
		require.NoError(t, errors.Join(w.Close(), arrowWorker.Close(), j.Close()))
	}
}

func TestSkewedRowsAreSharedEvenly(t *testing.T) {
	random, rows := rand.New(rand.NewPCG(1, 2)), make([]row, 8000)
	for i := range rows {
		rows[i] = point(math.Pow(random.Float64(), 12), math.Pow(random.Float64(), 12))
	}
	ctx, record := t.Context(), recordOf(t, batchOf(rows))
	partitioner, err := planOf(t, specOf(t, join.Inner, "ST_Intersects(a_g, b_g)")).NewPartitioner()
	require.NoError(t, err)
	defer partitioner.Close()
	require.NoError(t, partitioner.Sample(ctx, join.Left, record))
	tree, cells, err := partitioner.Tree(ctx, 16)
	require.NoError(t, err)
	_, partitions, err := partitioner.Assign(ctx, tree, join.Left, record)
	require.NoError(t, err)
	require.Len(t, partitions, len(rows))
	sizes := make([]int, cells)
	for _, partition := range partitions {
		sizes[partition]++
	}
	require.LessOrEqual(t, slices.Max(sizes), len(rows)/16+1)
}

func TestPairsResume(t *testing.T) {
	ctx, points, spec := t.Context(), scatter(300, unitSquare), specOf(t, join.Inner, "ST_Distance(a_g, b_g) < 0.4 AND b_k > 0")
	j := planOf(t, spec).Start()
	w, record := j.NewArrowWorker(serde.GeoArrowWKB, nil), recordOf(t, points)
	defer w.Close()
	require.ErrorContains(t, w.BeginPairs(ctx, record), "out of turn")
	require.NoError(t, errors.Join(w.Build(ctx, record.NewSlice(0, 99), join.Place{}), w.Build(ctx, record.NewSlice(99, 300), join.Place{})))
	require.NoError(t, errors.Join(j.Seal(ctx), w.BeginPairs(ctx, record)))
	var got []pair
	for more := true; more; {
		probeRows, buildRows, err := w.NextPairs(ctx)
		require.NoError(t, err)
		require.LessOrEqual(t, len(probeRows), table.BatchRows)
		for i, row := range probeRows {
			got = append(got, pair{int64(row), int64(buildRows[i])})
		}
		more = len(probeRows) > 0
	}
	want, err := nestedLoop(spec.Condition, points, points)
	require.NoError(t, err)
	require.Equal(t, want, sorted(got))
}

func TestSpillingLeavesNoFile(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("TMPDIR", folder)
	spec, points := specOf(t, join.FullOuter, "ST_Distance(a_g, b_g) <= 0.002"), scatter(20_000, unitSquare)
	want := run(t, planOf(t, spec), points, points)
	spec.MemoryLimit, spec.Threads, spec.SpilledBytes = 1<<20, 2, new(atomic.Int64)
	require.Equal(t, want, run(t, planOf(t, spec), points, points))
	require.Greater(t, spec.SpilledBytes.Load(), int64(2*20_000*24))

	// There is no name to leave behind even while the join runs.
	ctx, cancel := context.WithCancel(t.Context())
	require.ErrorIs(t, execute(ctx, planOf(t, spec), points, points, func(types.Batch) error {
		cancel()
		if names, err := os.ReadDir(folder); err != nil || len(names) > 0 {
			t.Error(names, err)
		}
		return nil
	}), context.Canceled)

	t.Setenv("TMPDIR", filepath.Join(folder, "missing"))
	require.ErrorContains(t, execute(t.Context(), planOf(t, spec), points, points, discard), "cannot spill")
}

func TestNearestFailsClearly(t *testing.T) {
	points := scatter(2000, unitSquare)
	line := batchOf([]row{{shape: new(types.Arena).LineString([]float64{0, 0, 1, 1})}})
	for _, c := range []struct {
		kind               join.Kind
		condition, message string
		limit              int64
	}{
		{join.FullOuter, "ST_KNN(a_g, b_g, 1)", "needs an inner join", 0},
		{join.LeftOuter, "ST_KNN(b_g, a_g, 1)", "first argument from the left", 0},
		{join.Inner, "ST_KNN(a_g, a_g, 1)", "one geometry from each side", 0},
		{join.Inner, "ST_KNN(a_g, b_g, b_k)", "must be a constant", 0},
		{join.Inner, "ST_KNN(a_g, b_g, 0)", "at least 1, not 0", 0},
		{join.Inner, "NOT ST_KNN(a_g, b_g, 1)", "only be a join's condition", 0},
		{join.Inner, "ST_KNN(a_s, b_s, 1)", "takes points, not a LineString", 0},
		{join.Inner, "ST_KNN(a_g, b_g, 1)", "memory limit of 64 KiB", 64 << 10},
		{join.Inner, "ST_KNN(a_g, b_g, 1)", "memory limit of 100 kB", 100_000},
	} {
		spec := specOf(t, c.kind, c.condition)
		spec.MemoryLimit = c.limit
		plan, err := join.NewPlan(spec)
		if err == nil {
			err = execute(t.Context(), plan, line, points, discard)
		}
		require.ErrorContains(t, err, c.message)
	}
}

func TestBadSpecsAreRefused(t *testing.T) {
	const leaf = `{"root":{"extent":{"xmin":"-Infinity","ymin":"-Infinity","xmax":"Infinity","ymax":"Infinity"},"leafId":0}}`
	for message, spoil := range map[string]func(*join.Spec){
		"none is number 10":  func(s *join.Spec) { s.Output = []int{10} },
		"none is number 5":   func(s *join.Spec) { s.Kind = join.Semi },
		"no column number 6": func(s *join.Spec) { s.Right = s.Right[:1] },
		"must be boolean":    func(s *join.Spec) { s.Condition = bind(t, "a_id") },
		"not 1000000":        func(s *join.Spec) { s.Partitions = 1_000_000 },
		"reads the other":    func(s *join.Spec) { s.Method = &join.Method{LeftKeys: []*registry.Expr{bind(t, "b_id")}} },
		"must tile":          func(s *join.Spec) { s.Cell = &join.Cell{Tree: `{"root":{"extent":{},"leafId":0}}`} },
		"none is number 1":   func(s *join.Spec) { s.Cell = &join.Cell{Tree: leaf, Partition: 1} },
		"inner, not left":    func(s *join.Spec) { s.Cell, s.Kind = &join.Cell{Tree: leaf}, join.LeftOuter },
	} {
		spec := specOf(t, join.Inner, "ST_Contains(a_g, b_g)")
		spoil(&spec)
		_, err := join.NewPlan(spec)
		require.ErrorContains(t, err, message)
	}
}

func TestALargeJoinOfAllPairsWarnsOnce(t *testing.T) {
	for rows, want := range map[int]int64{100: 0, 3400: 1} {
		var warnings atomic.Int64
		spec, points := specOf(t, join.Inner, "a_k < b_k"), scatter(rows, unitSquare)
		spec.Warn = func(string) { warnings.Add(1) }
		require.NoError(t, execute(t.Context(), planOf(t, spec), points, points, discard))
		require.Equal(t, want, warnings.Load())
	}
}
