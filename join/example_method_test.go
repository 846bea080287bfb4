package join_test

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sort"

	"github.com/rhumb-geo/rhumb/functions"
	"github.com/rhumb-geo/rhumb/join"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// rangeIndex holds the build rows in order of their one key.
type rangeIndex struct {
	values *types.Column
	rows   []int32
}

func newRangeIndex(_ context.Context, _ join.Side, keys []*types.Column, rows []int32) (join.Index, error) {
	x := &rangeIndex{keys[0], slices.Clone(rows)}
	slices.SortFunc(x.rows, func(a, b int32) int { return cmp.Compare(x.value(a), x.value(b)) })
	return x, nil
}

func (x *rangeIndex) value(row int32) int64 { return types.At[int64](x.values, row) }

func (x *rangeIndex) NewSearcher() join.Searcher { return &rangeSearcher{index: x} }

type rangeSearcher struct {
	index     *rangeIndex
	low, high *types.Column
	rows      []int32
}

func (s *rangeSearcher) Begin(_ context.Context, keys []*types.Column, rows []int32) error {
	s.low, s.high, s.rows = keys[0], keys[1], rows
	return nil
}

// Search takes in both ends of the range. The condition decides whether they count.
func (s *rangeSearcher) Search(found []int32, i int) ([]int32, error) {
	x, low, high := s.index, types.At[int64](s.low, s.rows[i]), types.At[int64](s.high, s.rows[i])
	first := sort.Search(len(x.rows), func(at int) bool { return x.value(x.rows[at]) >= low })
	end := sort.Search(len(x.rows), func(at int) bool { return x.value(x.rows[at]) > high })
	return append(found, x.rows[first:max(first, end)]...), nil
}

// An index needs no geometry. This one finds the events that fall in each shift, and gets outer joins,
// bounded batches and spilling from the operator.
func ExampleMethod() {
	ctx, catalogue := context.Background(), functions.Registry()
	shifts := types.Batch{Rows: 3, Columns: []*types.Column{types.ColumnOf[int64](0, 8, 16), types.ColumnOf[int64](8, 16, 24)}}
	events := types.Batch{Rows: 3, Columns: []*types.Column{types.ColumnOf[int64](9, 3, 8)}}
	start, end, hour := registry.Column(0, types.Bigint), registry.Column(1, types.Bigint), registry.Column(2, types.Bigint)

	plan := must(join.NewPlan(join.Spec{
		Left:      []types.Field{{Name: "start", Type: types.Bigint}, {Name: "end", Type: types.Bigint}},
		Right:     []types.Field{{Name: "hour", Type: types.Bigint}},
		Kind:      join.LeftOuter,
		Condition: registry.And(must(catalogue.Call("<=", start, hour)), must(catalogue.Call("<", hour, end))),
		Output:    []int{0, 2},
		Method: &join.Method{
			Name: "range", LeftKeys: []*registry.Expr{start, end}, RightKeys: []*registry.Expr{hour}, NewIndex: newRangeIndex,
		},
	}))
	fmt.Println(plan)

	j := plan.Start()
	defer j.Close()
	worker := j.NewWorker()
	defer worker.Close()
	show := func(batch types.Batch) error {
		for _, row := range types.AllRows(batch.Rows) {
			fmt.Println(batch.Columns[0].Value(row), batch.Columns[1].Value(row))
		}
		return nil
	}
	check(worker.Build(ctx, events, join.Place{}))
	check(j.Seal(ctx))
	check(worker.Probe(ctx, shifts, show))
	check(worker.Drain(ctx, show))
	// Output:
	// left range join, index on the right side
	// 0 3
	// 8 8
	// 8 9
	// 16 <nil>
}
