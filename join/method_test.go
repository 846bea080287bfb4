package join_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rhumb-geo/rhumb/join"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// scanner is a user's method that proposes every row it was given, so that only the operator can prune.
// Its last key on each side is the geometry.
type scanner struct {
	proposed, batches, open atomic.Int64
}

func (s *scanner) method(t require.TestingT, keys ...string) *join.Method {
	m := &join.Method{Name: "scanning"}
	for _, key := range keys {
		m.LeftKeys, m.RightKeys = append(m.LeftKeys, bind(t, "a_"+key)), append(m.RightKeys, bind(t, "b_"+key))
	}
	m.NewIndex = func(_ context.Context, _ join.Side, _ []*types.Column, rows []int32) (join.Index, error) {
		if len(rows) == 0 {
			return nil, errors.New("an index of no rows")
		}
		return scan{scanner: s, rows: rows}, nil
	}
	return m
}

func ownBoxes(boxes []types.Box, _ join.Side, keys []*types.Column, rows []int32) {
	for i, row := range rows {
		boxes[i] = types.At[types.Geometry](keys[len(keys)-1], row).Box()
	}
}

type scan struct {
	*scanner
	rows   []int32
	probes int
}

func (s scan) NewSearcher() join.Searcher {
	s.open.Add(1)
	return &s
}

func (s *scan) Begin(_ context.Context, _ []*types.Column, rows []int32) error {
	s.probes = len(rows)
	return nil
}

func (s *scan) Search(found []int32, _ int) ([]int32, error) {
	s.proposed.Add(int64(len(s.rows)))
	return append(found, s.rows...), nil
}

func (s *scan) SearchBatch(found, owners []int32, first, limit int) (_, _ []int32, next int, err error) {
	s.batches.Add(1)
	for next = first; err == nil && next < s.probes && len(found) < limit; next++ {
		for found, err = s.Search(found, next); len(owners) < len(found); {
			owners = append(owners, int32(next))
		}
	}
	return found, owners, next, err
}

func (s *scan) Close() error {
	s.open.Add(-1)
	return nil
}

func TestAUsersMethodEqualsTheNestedLoopWhateverItPromises(t *testing.T) {
	scaleChecks(t, 50)
	rapid.Check(t, func(t *rapid.T) {
		const condition = "a_k = b_k AND ST_Intersects(a_g, b_g)"
		left, right := drawTable(t, planarShapes()), drawTable(t, planarShapes())
		inner, err := nestedLoop(bind(t, condition), left, right)
		if err != nil {
			t.Skip("GEOS refuses an invalid polygon: ", err)
		}
		var s scanner
		method := s.method(t, "k", "g")
		method.EqualKeys = rapid.IntRange(0, 1).Draw(t, "equal keys")
		if rapid.Bool().Draw(t, "boxes") {
			method.Boxes = ownBoxes
			spec := specOf(t, join.Inner, condition)
			spec.Method = method
			require.Equal(t, inner, shuffle(t, spec, left, right))
		}
		for kind := join.Inner; kind <= join.Anti; kind++ {
			spec := specOf(t, kind, condition)
			spec.Method = method
			plan := drawPlan(t, spec)
			require.Equal(t, asKind(kind, inner, left.Rows, right.Rows), run(t, plan, left, right), plan.String())
		}
		require.Zero(t, s.open.Load(), "searchers left open")
	})
}

func TestAUsersPromisesDivideTheWork(t *testing.T) {
	const n = 1000
	points := scatter(n, unitSquare)
	for name, promise := range map[string]func(*join.Spec){
		"partitions":    func(s *join.Spec) { s.Method.Boxes, s.Partitions = ownBoxes, 16 },
		"spill by cell": func(s *join.Spec) { s.Method.Boxes, s.MemoryLimit = ownBoxes, 20_000 },
		"spill by key":  func(s *join.Spec) { s.Method.EqualKeys, s.MemoryLimit = 1, 20_000 },
	} {
		var s scanner
		spec := specOf(t, join.Inner, "a_id = b_id AND ST_Intersects(a_g, b_g)")
		spec.Method = s.method(t, "id", "g")
		promise(&spec)
		plan := planOf(t, spec)
		plan.UseTinyBlocks()
		require.Len(t, run(t, plan, points, points), n, name)
		require.Less(t, s.proposed.Load(), int64(n*n/10), name)
	}
}

func TestAUsersMethodSearchesInBatchesAndFiltersTheScan(t *testing.T) {
	var s scanner
	spec, points := specOf(t, join.Inner, "ST_Intersects(a_g, b_g)"), scatter(50, unitSquare)
	spec.Method = s.method(t, "k", "id", "g")
	spec.Method.BoxFilter = func(join.Side, []*types.Column, []int32) (types.BoxFilter, bool) {
		return types.BoxFilter{Field: 2, Box: unitSquare}, true
	}
	require.Len(t, run(t, planOf(t, spec), points, points), 50)
	require.Positive(t, s.batches.Load())
	for kind, want := range map[join.Kind][]types.BoxFilter{join.Inner: {{Field: 1, Box: unitSquare}}, join.LeftOuter: nil} {
		spec.Kind = kind
		j := planOf(t, spec).Start()
		require.NoError(t, build(t.Context(), j, points))
		require.Equal(t, want, j.BoxFilters())
		require.NoError(t, j.Close())
	}
}

func TestAMethodThatNeedsAllRowsGetsThem(t *testing.T) {
	var s scanner
	spec, points := specOf(t, join.Inner, "b_id = 7"), scatter(100, unitSquare)
	spec.Method, spec.Partitions = s.method(t, "g"), 8
	spec.Method.Boxes, spec.Method.NeedsAllRows = ownBoxes, true
	require.Len(t, run(t, planOf(t, spec), points, points), 100)
	require.EqualValues(t, 100*100, s.proposed.Load())
	spec.MemoryLimit = 1000
	require.ErrorContains(t, execute(t.Context(), planOf(t, spec), points, points, discard), "scanning join exceeds the memory limit")
}

func TestBadMethodsAreRefused(t *testing.T) {
	for message, spoil := range map[string]func(*join.Method){
		"has no NewIndex":         func(m *join.Method) { m.NewIndex = nil },
		"so 3 cannot be equal":    func(m *join.Method) { m.EqualKeys = 3 },
		"is Geometry on the left": func(m *join.Method) { m.EqualKeys = 2 },
		"double on the right":     func(m *join.Method) { m.EqualKeys, m.RightKeys = 1, []*registry.Expr{bind(t, "b_r")} },
	} {
		spec := specOf(t, join.Inner, "a_k = b_k")
		spec.Method = new(scanner).method(t, "k", "g")
		spoil(spec.Method)
		_, err := join.NewPlan(spec)
		require.ErrorContains(t, err, message)
	}
}
