package functions_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rhumb-geo/rhumb/conformance"
	"github.com/rhumb-geo/rhumb/functions"
	"github.com/rhumb-geo/rhumb/internal/dev/geomtest"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

// stage is an aggregation as one worker of an engine holds it.
type stage struct {
	*registry.Aggregation
	test *testing.T
	env  registry.Env
}

func newStage(t *testing.T, name string, groups int) *stage {
	aggregate, err := functions.Registry().Resolve(name, types.GeometryType)
	require.NoError(t, err)
	s := &stage{Aggregation: registry.NewAggregation(aggregate), test: t}
	s.Grow(groups)
	t.Cleanup(func() { assert.NoError(t, s.env.Close()) })
	return s
}

func (s *stage) add(t require.TestingT, groups []int32, geometries []types.Geometry) {
	args := []*types.Column{types.ColumnOf(geometries...)}
	require.NoError(t, s.Add(s.test.Context(), &s.env, groups, args, types.AllRows(len(groups))))
}

// sendTo merges each group's partial state into other, by way of Presto's bytes if it is a geometry.
func (s *stage) sendTo(t require.TestingT, other *stage, groups []int32) {
	states, err := s.Partial(s.test.Context(), &s.env, groups)
	require.NoError(t, err)
	if states.Type() == types.GeometryType {
		sent, nulls := make([]types.Geometry, len(groups)), make([]bool, len(groups))
		for _, row := range groups {
			if nulls[row] = states.IsNull(row); !nulls[row] {
				sent[row], err = serde.ReadPresto(new(types.Arena), serde.AppendPresto(nil, types.At[types.Geometry](states, row)))
				require.NoError(t, err)
			}
		}
		states = types.NewColumn(types.GeometryType, sent, nulls)
	}
	require.NoError(t, other.Merge(s.test.Context(), &other.env, groups, states, groups))
}

func (s *stage) results(t require.TestingT, groups []int32) (texts []any) {
	column, err := s.Final(s.test.Context(), &s.env, groups)
	require.NoError(t, err)
	for row := range int32(len(groups)) {
		switch {
		case column.IsNull(row):
			texts = append(texts, nil)
		case column.Type() == types.GeometryType:
			texts = append(texts, string(serde.AppendExactWKT(nil, types.At[types.Geometry](column, row))))
		default:
			texts = append(texts, types.At[string](column, row))
		}
	}
	return texts
}

func TestStagedAggregatesAgreeWithWholeOnes(t *testing.T) {
	const groupCount = 3
	all := types.AllRows(groupCount)
	for _, name := range []string{"geometry_union_agg", "convex_hull_agg", "spatial_partitioning"} {
		t.Run(name, func(test *testing.T) {
			rapid.Check(test, func(t *rapid.T) {
				whole, final := newStage(test, name, groupCount), newStage(test, name, groupCount)
				if name == "spatial_partitioning" { // which fails on a group with no box
					points := slices.Repeat([]types.Geometry{types.PointAt([]float64{1, 1})}, groupCount)
					whole.add(t, all, points)
					final.add(t, all, points)
				}
				for range 3 {
					geometries := rapid.SliceOfN(geomtest.Any(geomtest.Grid()), 0, 3).Draw(t, "geometries")
					groups := rapid.SliceOfN(rapid.Int32Range(0, groupCount-1), len(geometries), len(geometries)).Draw(t, "groups")
					partial := newStage(test, name, groupCount)
					whole.add(t, groups, geometries)
					partial.add(t, groups, geometries)
					partial.sendTo(t, final, all)
				}
				want := conformance.Case{Match: conformance.Points, Answer: conformance.Answer{Rows: [][]any{whole.results(t, all)}}}
				got := conformance.Answer{Rows: [][]any{final.results(t, all)}}
				require.NoError(t, want.Compare(test.Context(), got), "want %v, got %v", want.Rows, got.Rows)
			})
		})
	}
}

func TestTheStateOfAUnionOrAHullIsAGeometry(t *testing.T) {
	for _, name := range []string{"geometry_union_agg", "convex_hull_agg"} {
		assert.Equal(t, types.GeometryType, functions.Registry().Overloads(name)[0].Impl.Intermediate(), name)
	}
}

func TestOneCallFeedsManyGroups(t *testing.T) {
	const groupCount = 2000
	var arena types.Arena
	var groups []int32
	var squares []types.Geometry
	for step := range 3 {
		for group := range int32(groupCount) {
			x, y := float64(step), float64(group)
			groups, squares = append(groups, group), append(squares, arena.Envelope(types.Box{XMin: x, YMin: y, XMax: x + 2, YMax: y + 1}))
		}
	}
	area := ofGeometry(t, "ST_Area(g)")
	for _, name := range []string{"geometry_union_agg", "convex_hull_agg"} {
		s := newStage(t, name, groupCount+1)
		s.add(t, groups, squares)
		results, err := s.Final(t.Context(), &s.env, types.AllRows(groupCount+1))
		require.NoError(t, err)
		assert.True(t, results.IsNull(groupCount), "a group with no row")
		for group := range int32(groupCount) {
			g := types.At[types.Geometry](results, group)
			require.Equal(t, types.Box{YMin: float64(group), XMax: 4, YMax: float64(group + 1)}, g.Box())
			require.InDelta(t, 4, types.At[float64](area(t, g), 0), 0)
		}
	}
}

func TestMemoryFollowsTheResultAndNotTheInput(t *testing.T) {
	const rows, batches, mostBytes = 1000, 60, 4 << 20 // the input has 16 MB of coordinates
	var arena types.Arena
	strips := make([]types.Geometry, rows)
	for i := range strips {
		x := float64(i % 100)
		var xy []float64
		for y := range 14 {
			xy = append(xy, 2*x, float64(y))
		}
		xy = append(xy, 2*x+1, 13, 2*x+1, 0, 2*x, 0)
		strips[i] = arena.Polygon(xy, []int32{int32(len(xy) / 2)})
	}
	for name, wantArea := range map[string]float64{"geometry_union_agg": 1300, "convex_hull_agg": 199 * 13} {
		s := newStage(t, name, 1)
		for range batches {
			s.add(t, make([]int32, rows), strips)
			require.Less(t, s.Size(), int64(mostBytes), name)
		}
		results, err := s.Final(t.Context(), &s.env, []int32{0})
		require.NoError(t, err)
		assert.InDelta(t, wantArea, types.At[float64](ofGeometry(t, "ST_Area(g)")(t, types.At[types.Geometry](results, 0)), 0), 0)
	}
}

func TestADamagedPartitioningStateIsAnError(t *testing.T) {
	s := newStage(t, "spatial_partitioning", 1)
	s.add(t, []int32{0}, []types.Geometry{types.PointAt([]float64{1, 2})})
	states, err := s.Partial(t.Context(), &s.env, []int32{0})
	require.NoError(t, err)
	state := slices.Clone(types.At[[]byte](states, 0))
	for end := range state {
		assert.ErrorContains(t, s.Merge(t.Context(), &s.env, []int32{0}, types.ColumnOf(state[:end]), []int32{0}), "damaged")
	}
}
