package host_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	_ "github.com/rhumb-geo/rhumb/internal/dev/geomtest" // seeds rapid
	"github.com/rhumb-geo/rhumb/internal/host"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

func TestThreadsAndBatchesDoNotChangeAnswers(t *testing.T) {
	statements := []string{
		"SELECT n, CAST(n AS varchar) FROM t WHERE n % 7 < 2",
		"SELECT n * 2 FROM (SELECT n FROM t WHERE n % 3 = 0 LIMIT 100) WHERE n > 10",
		"SELECT n, i FROM t, UNNEST(sequence(0, n % 3)) u(i)",
		"SELECT n FROM t ORDER BY n % 5 DESC",
		"SELECT n % 11, count(*), sum(n), max(CAST(n AS varchar)) FROM t GROUP BY 1 ORDER BY 1",
		"SELECT n / 2, count(DISTINCT n % 3), array_agg(n ORDER BY n DESC) FROM t GROUP BY 1 ORDER BY 1",
		"SELECT count(DISTINCT n % 100), sum(DISTINCT n % 100) FROM t",
		"SELECT n FROM t WHERE n IN (SELECT n * n FROM t)",
		"SELECT a.n, b.n FROM t a JOIN t b ON a.n / 3 = b.n / 5",
		"SELECT a.n, b.n FROM t a FULL JOIN t b ON a.n = b.n * 2 ORDER BY 1, 2",
	}
	rapid.Check(t, func(t *rapid.T) {
		statement, rows := rapid.SampledFrom(statements).Draw(t, "statement"), rapid.IntRange(0, 1500).Draw(t, "rows")
		config := tables{"t": numbers(rows, rapid.IntRange(1, 200).Draw(t, "batch"))}.config(rapid.IntRange(2, 6).Draw(t, "threads"))
		require.Equal(t, answer(t, statement, tables{"t": numbers(rows, table.BatchRows)}.config(1)), answer(t, statement, config))
	})
}

func TestTopRowsAreTheFirstOfAStableSort(t *testing.T) {
	const rows = 30_000
	key := func(n int) int { return n * 7919 % 1000 }
	sorted := make([]int, rows)
	for i := range sorted {
		sorted[i] = i
	}
	slices.SortStableFunc(sorted, func(a, b int) int { return key(b) - key(a) })
	for _, limit := range []int{1, 45, 5000, rows + 1} {
		want := strings.ReplaceAll(strings.Trim(fmt.Sprint(sorted[:min(limit, rows)]), "[]"), " ", "; ")
		statement := fmt.Sprintf("SELECT n FROM t ORDER BY n * 7919 %% 1000 DESC LIMIT %d", limit)
		assert.Equal(t, want, answer(t, statement, tables{"t": numbers(rows, 100)}.config(3)), limit)
	}
}

func TestLimitStopsTheScan(t *testing.T) {
	source := numbers(1_000_000, 1000)
	config := tables{"t": source}.config(3)
	config.Stats, config.MemoryLimit = &table.Stats{}, 1<<20 // which bounds how far threads run ahead
	assert.Equal(t, "0; 1", answer(t, "SELECT n FROM t LIMIT 2", config))
	assert.Less(t, config.Stats.RowsRead.Load(), int64(50_000))
	assert.Zero(t, source.open.Load())
}

func TestBatchesAreBounded(t *testing.T) {
	statement, err := host.Prepare(t.Context(), "SELECT * FROM UNNEST(sequence(1, 10000)), UNNEST(sequence(1, 3))", tables{}.config(2))
	require.NoError(t, err)
	rows := 0
	require.NoError(t, statement.Run(t.Context(), func(batch types.Batch) error {
		rows += batch.Rows
		assert.LessOrEqual(t, batch.Rows, table.BatchRows)
		return nil
	}))
	assert.Equal(t, 30_000, rows)
}

func TestWhatCannotSpillFailsPastTheMemoryLimit(t *testing.T) {
	config := tables{"t": numbers(400_000, table.BatchRows)}.config(2)
	config.MemoryLimit = 1 << 20
	for _, statement := range []string{
		"SELECT array_agg(n) FROM t", "SELECT array_agg(n ORDER BY n) FROM t GROUP BY n > 5", "SELECT 1 IN (SELECT n FROM t)",
		"SELECT array_agg(n) OVER () FROM t",
	} {
		_, _, err := collect(t.Context(), statement, config)
		assert.ErrorIs(t, err, types.ExceededLocalMemoryLimit, statement)
		assert.ErrorContains(t, err, "memory limit of 1.0 MiB", statement)
	}
	assert.Equal(t, "399999; 399998", answer(t, "SELECT n FROM t ORDER BY -n LIMIT 2", config))
	assert.Equal(t, "400000", answer(t, "SELECT count(*) FROM (SELECT n FROM t LIMIT 500000)", config))
}

// tracked counts the evaluators that have called watch and are not closed.
type tracked struct{ open *atomic.Int64 }

func (t *tracked) Close() error { t.open.Add(-1); return nil }

// watching returns a registry with watch(n), which gives n and calls act when n is 5000.
func watching(open *atomic.Int64, act func() error) *registry.Registry {
	return allFunctions.With(registry.Function{Name: "watch", Impl: registry.Unary(func(env *registry.Env, n int64) (int64, error) {
		if local := registry.Local[tracked](env); local.open == nil {
			local.open = open
			open.Add(1)
		}
		if n == 5000 {
			return n, act()
		}
		return n, nil
	})})
}

func TestEveryEndingCleansUp(t *testing.T) {
	refusal := errors.New("refused")
	for _, statement := range []string{
		"SELECT watch(n) FROM t WHERE watch(n) > 0",
		"SELECT sum(watch(n)) FILTER (WHERE watch(n) > 0) FROM t GROUP BY watch(n) % 2",
		"SELECT watch(n) FROM (SELECT n FROM t ORDER BY n LIMIT 6000), UNNEST(ARRAY[watch(n)])",
		"SELECT watch(n) FROM (SELECT n FROM t LIMIT 90000)",
		"SELECT a.n FROM t a JOIN t b ON watch(a.n) = watch(b.n)",
		"SELECT (SELECT max(watch(n)) FROM t)",
		"SELECT watch(w) FROM (SELECT count(*) OVER (ORDER BY n) AS w FROM t)",
		"SELECT count(DISTINCT watch(n)) FILTER (WHERE watch(n) > 0), count(*) FROM t",
		"SELECT watch(n) FROM t UNION SELECT 1",
	} {
		ctx, cancel := context.WithCancel(t.Context())
		for want, act := range map[error]func() error{
			nil:                        func() error { return nil },
			refusal:                    func() error { return refusal },
			types.GenericInternalError: func() error { panic("broken") },
			context.Canceled:           func() error { cancel(); return nil }, //nolint:unparam // the map sets the signature
		} {
			var open atomic.Int64
			source, within := numbers(100_000, 500), t.Context()
			config := tables{"t": source}.config(3)
			config.Registry = watching(&open, act)
			if errors.Is(want, context.Canceled) {
				within = ctx
			}
			_, _, err := collect(within, statement, config)
			assert.ErrorIs(t, err, want, statement)
			assert.Zero(t, open.Load()+source.open.Load(), statement)
		}
		cancel()
	}
}

func TestEmitCanFailOrPanic(t *testing.T) {
	config := tables{"t": numbers(200_000, 100)}.config(4)
	config.MemoryLimit = 1 << 10 // so that the other threads are waiting for their turn
	statement, err := host.Prepare(t.Context(), "SELECT n FROM t", config)
	require.NoError(t, err)
	refusal, calls := errors.New("refused"), 0
	assert.Same(t, refusal, statement.Run(t.Context(), func(types.Batch) error {
		if calls++; calls < 50 {
			return nil
		}
		return refusal
	}))
	assert.Equal(t, 50, calls)
	err = statement.Run(t.Context(), func(types.Batch) error { panic("broken") })
	assert.ErrorIs(t, err, types.GenericInternalError)
	assert.ErrorContains(t, err, "broken")
}
