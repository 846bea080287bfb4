package tests

import (
	"encoding/json"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/stretchr/testify/require"

	"github.com/rhumb-geo/rhumb/functions"
	"github.com/rhumb-geo/rhumb/internal/host"
	"github.com/rhumb-geo/rhumb/join"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

// scanRows is the size of the batches that Velox's table scan gives by default, when rows are as small as these.
const scanRows = 10_000

func benchTable(b *testing.B, batchRows int64, columns, name string) []arrow.RecordBatch {
	b.Helper()
	return batchesOf(b, batchRows, fmt.Sprintf("SELECT %s FROM '%s'", columns, filepath.Join(fromMake(b, "RHUMB_BENCH_TABLES"), name)))
}

func bind(b *testing.B, sql string, geometries ...string) (*registry.Expr, []types.Field) {
	b.Helper()
	var fields []types.Field
	for _, name := range geometries {
		fields = append(fields, types.Field{Name: name, Type: types.GeometryType})
	}
	bound, err := host.BindExpression(sql, functions.Registry(), fields)
	require.NoError(b, err)
	return bound, fields
}

// contender computes a workload's answer on one thread, and says how long it took.
type contender func() (answer, seconds float64)

func (v *velox) contender(q query) contender {
	return func() (answer, seconds float64) {
		r := v.run(q)
		answer, err := r.Rows[0][0].(json.Number).Float64()
		require.NoError(v.tb, err)
		return answer, r.Seconds
	}
}

func timed(work func() float64) contender {
	return func() (answer, seconds float64) {
		start := time.Now()
		return work(), time.Since(start).Seconds()
	}
}

// race runs the contenders by turns, holds them to one answer, and returns each one's seconds in each turn.
func race(b *testing.B, contenders ...contender) [][]float64 {
	times, want := make([][]float64, len(contenders)), math.NaN()
	for b.Loop() {
		for i, run := range contenders {
			answer, seconds := run()
			if math.IsNaN(want) {
				want = answer
			}
			require.InEpsilon(b, want, answer, 1e-9)
			times[i] = append(times[i], seconds)
		}
	}
	b.ReportMetric(0, "ns/op")
	return times
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

// ratio compares two contenders turn by turn, since the machine's speed drifts.
func ratio(a, b []float64) float64 {
	ratios := make([]float64, len(a))
	for turn := range ratios {
		ratios[turn] = a[turn] / b[turn]
	}
	return median(ratios)
}

func reportAgainstRhumb(b *testing.B, alone, inside []float64) {
	b.ReportMetric(1000*median(alone), "ms-alone")
	b.ReportMetric(1000*median(inside), "ms-in-velox")
	b.ReportMetric(ratio(inside, alone), "velox/alone")
}

// raceExpression times an expression over the column g, whose values total sums up, against a plan over the table t.
func raceExpression(b *testing.B, batches []arrow.RecordBatch, sql string, total func(arrow.Array) float64, p plan) {
	rewriting, plain := startVelox(b), startVelox(b, noRewrite)
	rewriting.load("t", batches)
	plain.load("t", batches)
	alone := timed(func() (sum float64) {
		bound, _ := bind(b, sql, "g")
		evaluator := registry.NewArrowEvaluator(serde.PrestoBytes, nil, bound)
		defer evaluator.Close()
		for _, batch := range batches {
			result, err := evaluator.Evaluate(b.Context(), batch, nil)
			require.NoError(b, err)
			sum += total(result.Column(0))
			result.Release()
		}
		return sum
	})
	withoutTimers := query{Plan: p, Config: map[string]any{"track_operator_cpu_usage": false}}
	seconds := race(b, alone, rewriting.contender(query{Plan: p}), plain.contender(query{Plan: p}), rewriting.contender(withoutTimers))
	reportAgainstRhumb(b, seconds[0], seconds[1])
	b.ReportMetric(ratio(seconds[2], seconds[1]), "gain-from-rewrite")
	b.ReportMetric(ratio(seconds[3], seconds[0]), "without-timers/alone")
}

func BenchmarkConstantFilter(b *testing.B) {
	const condition = "st_contains(st_buffer(st_point(10, 48), 6), g)"
	countTrue := func(values arrow.Array) float64 {
		return float64(bitutil.CountSetBits(values.Data().Buffers()[1].Bytes(), 0, values.Len()))
	}
	// The smaller size is what Velox's other operators prefer.
	for _, rows := range []int64{scanRows, 1024} {
		b.Run(fmt.Sprint(rows, "_rows"), func(b *testing.B) {
			// As in Presto's plans, the filter passes on no column that the count does not need.
			counted := table("t").filter(condition).project("").count()
			raceExpression(b, benchTable(b, rows, "geometry AS g", "points"), condition, countTrue, counted)
		})
	}
}

func BenchmarkNestedCalls(b *testing.B) {
	const distance = "st_distance(st_centroid(g), st_centroid(st_convexhull(st_boundary(g))))"
	sum := func(values arrow.Array) (sum float64) {
		for _, value := range values.(*array.Float64).Float64Values() {
			sum += value
		}
		return sum
	}
	raceExpression(b, benchTable(b, scanRows, "geometry AS g", "urban_areas"), distance, sum,
		table("t").project(distance+" as d").aggregate("SINGLE", "", "sum", "d"))
}

// meanZone stands for the workload's count and sum.
var meanZone = query{Plan: table("points").join("INNER", table("provinces"), "st_contains(b, p)", "id").aggregate("SINGLE", "", "avg", "id")}

func BenchmarkPointInPolygonJoin(b *testing.B) {
	points, provinces := benchTable(b, scanRows, "geometry AS p", "points"), benchTable(b, scanRows, "geometry AS b, id", "provinces")
	v := startVelox(b)
	v.load("points", points)
	v.load("provinces", provinces)
	require.Len(b, provinces, 1)
	ids := provinces[0].Column(1).(*array.Int64).Int64Values()
	alone := timed(func() float64 {
		condition, fields := bind(b, "st_contains(b, p)", "p", "b")
		planned, err := join.NewPlan(join.Spec{
			Left: fields[:1], Right: append(fields[1:], types.Field{Type: types.Bigint}), Build: join.Right, Condition: condition,
		})
		require.NoError(b, err)
		joining := planned.Start()
		defer joining.Close()
		worker := joining.NewArrowWorker(serde.PrestoBytes, nil)
		defer worker.Close()
		require.NoError(b, worker.Build(b.Context(), provinces[0], join.Place{}))
		require.NoError(b, joining.Seal(b.Context()))
		var sum, count int64
		for _, batch := range points {
			require.NoError(b, worker.BeginPairs(b.Context(), batch))
			for more := true; more; {
				_, zones, err := worker.NextPairs(b.Context())
				require.NoError(b, err)
				for _, zone := range zones {
					sum += ids[zone]
				}
				count, more = count+int64(len(zones)), len(zones) > 0
			}
		}
		return float64(sum) / float64(count)
	})
	seconds := race(b, alone, v.contender(meanZone))
	reportAgainstRhumb(b, seconds[0], seconds[1])
}

// The nested loop would take hours over all the points. Its predicate is rhumb's too, since this Velox has none.
func BenchmarkJoinAgainstNestedLoop(b *testing.B) {
	points, provinces := benchTable(b, 200, "geometry AS p", "points")[:1], benchTable(b, scanRows, "geometry AS b, id", "provinces")
	indexed, looping := startVelox(b), startVelox(b, "RHUMB_VELOX_JOINS=false")
	for _, v := range []*velox{indexed, looping} {
		v.load("points", points)
		v.load("provinces", provinces)
	}
	seconds := race(b, indexed.contender(meanZone), looping.contender(meanZone))
	b.ReportMetric(1000*median(seconds[0]), "ms-indexed")
	b.ReportMetric(1000*median(seconds[1]), "ms-nested-loop")
}
