package join_test

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/stretchr/testify/require"

	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/join"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/serde"
	"github.com/rhumb-geo/rhumb/types"
)

// unevenStream has a short record, an empty one and one of several batches.
func unevenStream(t *testing.T, batch types.Batch) array.RecordReader {
	record := recordOf(t, batch)
	return streamOf(record.NewSlice(0, 7), record.NewSlice(7, 7), record.NewSlice(7, record.NumRows()))
}

func runOnRecords(t *testing.T, plan *join.Plan, left, right types.Batch) []pair {
	allocator := memory.NewCheckedAllocator(memory.DefaultAllocator)
	defer allocator.AssertSize(t, 0)
	var c collector
	reader := serde.NewArrowReader(plan.Fields())
	require.NoError(t, plan.Run(t.Context(), unevenStream(t, left), unevenStream(t, right), join.Output{
		Allocator: allocator,
		Emit: func(record arrow.RecordBatch) error {
			batch, err := reader.Read(record, nil)
			return errors.Join(err, c.emit(batch))
		},
	}))
	return sorted(c.pairs)
}

func TestRunEqualsTheNestedLoop(t *testing.T) {
	left, right := scatter(2*table.BatchRows+100, unitSquare), scatter(150, unitSquare)
	const condition = "ST_Distance(a_g, b_g) <= 0.02 AND b_k > 0"
	inner, err := nestedLoop(bind(t, condition), left, right)
	require.NoError(t, err)
	for kind := join.Inner; kind <= join.Anti; kind++ {
		want := asKind(kind, inner, left.Rows, right.Rows)
		spec := specOf(t, kind, condition)
		require.Equal(t, want, runOnRecords(t, planOf(t, spec), left, right), kind)
		spec.Build, spec.Threads, spec.Partitions = join.Left, 3, 7
		require.Equal(t, want, runOnRecords(t, planOf(t, spec), left, right), kind)
		spec.MemoryLimit, spec.SpilledBytes = 1<<19, new(atomic.Int64)
		require.Equal(t, want, runOnRecords(t, planOf(t, spec), left, right), kind)
		require.Positive(t, spec.SpilledBytes.Load())
	}
}

func TestRunBreaksTiesByRowOrderOnAnyThreads(t *testing.T) {
	spec := specOf(t, join.Inner, "ST_KNN(a_g, b_g, 2) AND a_id = 0")
	spec.Threads = 4
	crowd := batchOf(slices.Repeat([]row{point(1, 1)}, 4*table.BatchRows))
	require.Equal(t, []pair{{0, 0}, {0, 1}}, runOnRecords(t, planOf(t, spec), scatter(9, unitSquare), crowd))
}

// brokenStream fails after its records.
type brokenStream struct {
	array.RecordReader
	err error
}

func (s brokenStream) Err() error { return s.err }

func TestRunStopsAtTheFirstError(t *testing.T) {
	points, failure := scatter(3*table.BatchRows, unitSquare), errors.New("the disk is full")
	spec := specOf(t, join.Inner, "ST_Intersects(a_g, b_g)")
	spec.Threads = 3
	plan, calls := planOf(t, spec), 0
	failing := join.Output{Emit: func(arrow.RecordBatch) error { calls++; return failure }}
	require.ErrorIs(t, plan.Run(t.Context(), unevenStream(t, points), unevenStream(t, points), failing), failure)
	require.Equal(t, 1, calls)

	ignore := join.Output{Emit: func(arrow.RecordBatch) error { return nil }}
	require.ErrorIs(t, plan.Run(t.Context(), unevenStream(t, points), brokenStream{unevenStream(t, points), failure}, ignore), failure)
	require.ErrorContains(t, plan.Run(t.Context(), streamOf(sites), unevenStream(t, points), ignore),
		"the left side of the join has 5 columns, but its record has 2")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	require.ErrorIs(t, plan.Run(ctx, unevenStream(t, points), unevenStream(t, points), ignore), context.Canceled)
}

func TestABadValueIsNamedByItsRow(t *testing.T) {
	rows := make([]int32, table.BatchRows+5)
	rows[table.BatchRows+2] = 1
	bad := pick(fromJSON(`[{"name": "well", "shape": "POINT (1 1)"}, {"name": "pit", "shape": "POINT (1"}]`), rows)
	ctx, plan, ignore := t.Context(), planOf(t, sitesInZones()), func(arrow.RecordBatch) error { return nil }
	err := plan.Run(ctx, streamOf(bad.NewSlice(0, 10), bad), streamOf(zones), join.Output{Emit: ignore})
	require.ErrorContains(t, err, "row 4108 of the left side")
	require.ErrorIs(t, err, types.InvalidFunctionArgument)

	j := plan.Start()
	w := j.NewArrowWorker(serde.GeoArrowWKB, nil)
	require.NoError(t, errors.Join(w.Build(ctx, zones, join.Place{}), j.Seal(ctx), w.BeginPairs(ctx, sites)))
	for _, err := range []error{w.BeginPairs(ctx, bad), w.Probe(ctx, bad, ignore)} {
		var failure serde.ArrowRowError
		require.ErrorAs(t, err, &failure)
		require.EqualValues(t, table.BatchRows+2, failure.Row)
	}
	require.Error(t, w.BeginPairs(ctx, bad))
	probeRows, _, err := w.NextPairs(ctx)
	require.Empty(t, probeRows)
	require.NoError(t, errors.Join(err, w.Close(), j.Close()))
}

func TestColumnsThatAreNotNeededAreNotRead(t *testing.T) {
	spec, bad := sitesInZones(), fromJSON(`[{"name": "west", "shape": "POINT (1"}]`)
	spec.Condition = must(catalogue.Call("=", registry.Column(0, types.Varchar), registry.Column(2, types.Varchar)))
	var rows int64
	count := join.Output{Emit: func(record arrow.RecordBatch) error { rows += record.NumRows(); return nil }}
	require.NoError(t, planOf(t, spec).Run(t.Context(), streamOf(bad), streamOf(zones), count))
	require.EqualValues(t, 1, rows)
}
