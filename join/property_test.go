package join_test

import (
	"cmp"
	"context"
	"flag"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rhumb-geo/rhumb/internal/dev/geomtest"
	"github.com/rhumb-geo/rhumb/join"
	"github.com/rhumb-geo/rhumb/types"
)

// scaleChecks runs a percentage of -rapid.checks, since each case here is thousands of pairs.
func scaleChecks(t *testing.T, percent int) {
	checks := flag.Lookup("rapid.checks").Value
	before := checks.String()
	count, err := strconv.Atoi(before)
	require.NoError(t, err)
	require.NoError(t, checks.Set(strconv.Itoa(count*percent/100+1)))
	t.Cleanup(func() { require.NoError(t, checks.Set(before)) })
}

type shapes = *rapid.Generator[types.Geometry]

func planarShapes() shapes {
	return rapid.OneOf(geomtest.Any(geomtest.Tenths()), geomtest.OfKinds(geomtest.Tenths(), types.Point))
}

// places favours the antimeridian and the poles.
func places() *rapid.Generator[[]float64] {
	longitude := rapid.OneOf(rapid.SampledFrom([]float64{180, -180, 179.9, -179.9, 179, -178, 0, 90}), rapid.Float64Range(-180, 180))
	latitude := rapid.OneOf(rapid.SampledFrom([]float64{90, -90, 89.9, 89, -89.5, 0, 0.1, 60}), rapid.Float64Range(-90, 90))
	return rapid.Custom(func(t *rapid.T) []float64 { return []float64{longitude.Draw(t, "x"), latitude.Draw(t, "y")} })
}

func sphericalPoints() shapes {
	point := rapid.Map(places(), types.PointAt)
	return rapid.OneOf(point, point, point, rapid.Just(types.Empty(types.Point)))
}

func sphericalLines() shapes {
	return rapid.Map(rapid.SliceOfN(places(), 2, 3), func(vertices [][]float64) types.Geometry {
		return new(types.Arena).LineString(slices.Concat(vertices...))
	})
}

// drawTable draws up to 80 rows, so that both the flat list and the tree are used, and repeats some.
func drawTable(t *rapid.T, shape shapes) types.Batch {
	rows := make([]row, rapid.SampledFrom([]int{80, 20, 0, 1, 6}).Draw(t, "rows"))
	radius := rapid.SampledFrom([]float64{0.1, 0, 0.2, 0.30000000000000004, 0.5, -1, math.NaN(), 3, math.Inf(1), 0.3})
	for i := range rows {
		rows[i] = row{shape: shape.Draw(t, "shape"), key: rapid.Int64Range(1, 4).Draw(t, "key"), radius: radius.Draw(t, "radius")}
		switch twist := rapid.IntRange(0, 24).Draw(t, "twist"); {
		case twist >= 11 && twist <= 13:
			rows[i].null = twist - 10
		case twist > 20:
			rows[i] = rows[i/2]
		}
	}
	return batchOf(rows)
}

var conditions = []struct {
	sql, method string
	shapes      func() shapes
}{
	{"ST_Contains(a_g, b_g)", "spatial join on ST_Contains", planarShapes},
	{"ST_Within(b_g, a_g) AND a_id <> b_id", "spatial join on ST_Within", planarShapes},
	{"a_k > 1 AND ST_Intersects(b_g, ST_Envelope(a_g)) AND b_k < 4", "spatial join on ST_Intersects", planarShapes},
	{"ST_Touches(a_g, b_g) = true", "spatial join on ST_Touches", planarShapes},
	{"ST_Overlaps(a_g, b_g)", "spatial join on ST_Overlaps", planarShapes},
	{"ST_Crosses(b_g, a_g)", "spatial join on ST_Crosses", planarShapes},
	{"ST_Equals(a_g, b_g)", "spatial join on ST_Equals", planarShapes},
	{"ST_Distance(a_g, b_g) <= 0.1", "spatial join on ST_Distance", planarShapes},
	{"ST_Distance(a_g, b_g) < a_r", "spatial join on ST_Distance", planarShapes},
	{"b_r >= ST_Distance(b_g, a_g)", "spatial join on ST_Distance", planarShapes},
	{"ST_Distance(a_g, b_g) BETWEEN 0.1 AND b_k / 10.0", "spatial join on ST_Distance", planarShapes},
	{"ST_Distance(a_g, b_g) * 0.1 <= 0.03", "spatial join on ST_Distance", planarShapes},
	{"ST_Distance(a_s, b_s) / 1000 < 150", "spatial join on ST_Distance", sphericalPoints},
	{"1000 * great_circle_distance(ST_Y(a_g), ST_X(a_g), ST_Y(b_g), ST_X(b_g)) < 2e5", "on great_circle_distance", sphericalPoints},
	{"ST_Distance(a_s, b_s) <= 150000", "spatial join on ST_Distance", sphericalPoints},
	{"ST_Distance(a_s, b_s) <= a_r * 1e6", "spatial join on ST_Distance", sphericalPoints},
	{"great_circle_distance(ST_Y(b_g), ST_X(b_g), ST_Y(a_g), ST_X(a_g)) <= b_r * 5000", "on great_circle_distance", sphericalPoints},
	{"vertices_within(a_s, b_s, a_r * 1e6)", "spatial join on vertices_within", sphericalLines},
	{"a_k = b_k AND ST_Distance(a_g, b_g) <= 0.2", "on ST_Distance within 1 equality key", planarShapes},
	{"b_k + 1 = a_k AND a_r = b_r", "hash join on 2 equality keys", sphericalPoints},
	{"a_k < b_k OR a_r > b_r", "all pairs", sphericalPoints},
	{"ST_Distance(a_g, b_g) > 0.3 AND ST_Distance(a_g, b_g) <= a_r + b_r", "all pairs", planarShapes},
	{"ST_Distance(a_s, b_s) * -1 < -9e6 AND 1e6 / ST_Distance(a_s, b_s) < 1", "all pairs", sphericalPoints},
	{"a_k = 1 AND b_k = 2", "all pairs", sphericalPoints},
}

func TestEveryJoinEqualsTheNestedLoop(t *testing.T) {
	scaleChecks(t, 12)
	for _, c := range conditions {
		t.Run(c.sql, rapid.MakeCheck(func(t *rapid.T) {
			requireTheNestedLoopsRows(t, c.sql, c.method, c.shapes())
		}))
	}
}

// requireTheNestedLoopsRows runs every kind of join on two drawn tables, in a drawn configuration.
func requireTheNestedLoopsRows(t *rapid.T, condition, method string, shape shapes) {
	left, right := drawTable(t, shape), drawTable(t, shape)
	inner, err := nestedLoop(bind(t, condition), left, right)
	if err != nil {
		t.Skip("the function refuses an invalid shape: ", err)
	}
	for kind := join.Inner; kind <= join.Anti; kind++ {
		plan := drawPlan(t, specOf(t, kind, condition))
		require.Contains(t, plan.String(), method)
		require.Equal(t, asKind(kind, inner, left.Rows, right.Rows), run(t, plan, left, right), plan.String())
	}
}

// drawPlan draws the build side, the partitions and the memory limit.
func drawPlan(t *rapid.T, spec join.Spec) *join.Plan {
	spec.Build = rapid.SampledFrom([]join.Side{join.Left, join.Right}).Draw(t, "build")
	spec.Partitions = rapid.SampledFrom([]int{0, 7, 2, 64}).Draw(t, "partitions")
	spec.MemoryLimit = rapid.SampledFrom([]int64{0, 8000, 0, 1}).Draw(t, "limit")
	plan := planOf(t, spec)
	plan.UseTinyBlocks()
	return plan
}

// shuffle joins each cell from just the rows assigned to it, as a distributed engine would.
func shuffle(t *rapid.T, spec join.Spec, left, right types.Batch) (pairs []pair) {
	ctx, sides := context.Background(), [2]types.Batch{join.Left: left, join.Right: right}
	partitioner, err := planOf(t, spec).NewPartitioner()
	require.NoError(t, err)
	defer partitioner.Close()
	require.NoError(t, partitioner.Sample(ctx, join.Left, recordOf(t, left)))
	tree, cells, err := partitioner.Tree(ctx, rapid.IntRange(1, 9).Draw(t, "partitions"))
	require.NoError(t, err)
	members := make([][2][]int32, cells)
	for side, batch := range sides {
		rows, partitions, err := partitioner.Assign(ctx, tree, join.Side(side), recordOf(t, batch))
		require.NoError(t, err)
		for i, partition := range partitions {
			members[partition][side] = append(members[partition][side], rows[i])
		}
	}
	var arena types.Arena
	for partition, rows := range members {
		spec.Cell = &join.Cell{Tree: tree, Partition: partition}
		pairs = append(pairs, run(t, planOf(t, spec), left.Take(rows[join.Left], &arena), right.Take(rows[join.Right], &arena))...)
	}
	return sorted(pairs)
}

func TestShuffledCellsGiveEachPairOnce(t *testing.T) {
	scaleChecks(t, 5)
	for _, c := range conditions {
		if !strings.Contains(c.method, "ST_") && !strings.Contains(c.method, "great_circle_distance") {
			continue
		}
		t.Run(c.sql, rapid.MakeCheck(func(t *rapid.T) {
			left, right, spec := drawTable(t, c.shapes()), drawTable(t, c.shapes()), specOf(t, join.Inner, c.sql)
			want, err := nestedLoop(spec.Condition, left, right)
			if err != nil {
				t.Skip("GEOS refuses an invalid polygon: ", err)
			}
			require.Equal(t, want, shuffle(t, spec, left, right))
		}))
	}
}

func TestNearestEqualsBruteForce(t *testing.T) {
	scaleChecks(t, 40)
	for column, shapes := range map[string]func() shapes{"g": planarShapes, "s": sphericalPoints} {
		t.Run(column, rapid.MakeCheck(func(t *rapid.T) {
			left, right := drawTable(t, shapes()), drawTable(t, shapes())
			var inner []pair
			distance := bind(t, fmt.Sprintf("ST_Distance(a_%s, b_%[1]s)", column))
			require.NoError(t, eachLeftRow(distance, left, right, func(a int32, distances *types.Column) {
				if left.Columns[3].IsNull(a) {
					return
				}
				rows := slices.DeleteFunc(slices.Clone(types.AllRows(right.Rows)), distances.IsNull)
				slices.SortStableFunc(rows, func(b, c int32) int {
					return cmp.Compare(types.At[float64](distances, b), types.At[float64](distances, c))
				})
				for _, b := range rows[:min(len(rows), 2*int(types.At[int64](left.Columns[3], a))-1)] {
					if b != 3 {
						inner = append(inner, pair{int64(a), int64(b)})
					}
				}
			}))
			for _, kind := range []join.Kind{join.Inner, join.LeftOuter} {
				spec := specOf(t, kind, fmt.Sprintf("b_id <> 3 AND ST_KNN(a_%s, b_%[1]s, 2 * a_k - 1)", column))
				spec.Build, spec.Partitions = join.Left, 7
				require.Equal(t, asKind(kind, inner, left.Rows, right.Rows), run(t, planOf(t, spec), left, right))
			}
		}))
	}
}
