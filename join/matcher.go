package join

import (
	"context"
	"errors"

	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// pairs lists rows of both sides, by [Side]. Either may be nil in output, and then gives NULLs.
type pairs [2][]int32

// matcher finds the pairs of a probe batch and a block, some at a time. It belongs to one goroutine.
type matcher struct {
	plan     *Plan
	residual *registry.Evaluator
	block    *block
	searcher Searcher
	batches  [2]types.Batch
	// settled, if not nil, marks the left rows that need no further pair.
	settled *marks

	rows, rowBuffer []int32 // the probe rows that can match
	searched        int     // how many of them have been looked up
	// candidates holds about a batch of pairs, or all those of one probe row.
	candidates pairs
	tested     int // how many of them have been refined
	arena      types.Arena
	columns    []*types.Column
}

func newMatcher(p *Plan) *matcher {
	m := &matcher{plan: p}
	if p.residual != nil {
		m.residual = registry.NewEvaluator(p.residual)
	}
	return m
}

// begin starts on a carried batch of the probe side.
func (m *matcher) begin(ctx context.Context, b *block, probes types.Batch) error {
	build, in := m.plan.build, &m.plan.inputs[m.plan.build.Other()]
	if b != m.block {
		if err := m.release(); err != nil {
			return err
		}
		m.block = b
		if b.index != nil {
			m.searcher = b.index.NewSearcher()
		}
	}
	m.batches[build], m.batches[build.Other()] = b.rows, probes
	m.rows, m.searched, m.tested = nil, 0, len(m.candidates[build])
	if b.index == nil {
		return nil
	}
	rows := in.eligible(&m.rowBuffer, probes, types.AllRows(probes.Rows))
	if err := m.searcher.Begin(ctx, in.keyColumns(probes), rows); err != nil {
		return err
	}
	m.rows = rows
	return nil
}

// next returns up to a batch of matching pairs, valid until the next call, and none at the end.
func (m *matcher) next(ctx context.Context) (pairs, error) {
	for m.tested < len(m.candidates[Left]) || m.searched < len(m.rows) {
		if err := ctx.Err(); err != nil {
			return pairs{}, err
		}
		if m.tested == len(m.candidates[Left]) {
			if err := m.search(); err != nil {
				return pairs{}, err
			}
		}
		start := m.tested
		m.tested = min(start+table.BatchRows, len(m.candidates[Left]))
		found, err := m.refine(ctx, pairs{m.candidates[0][start:m.tested], m.candidates[1][start:m.tested]})
		if err != nil || len(found[Left]) > 0 {
			return found, err
		}
	}
	return pairs{}, nil
}

// search gathers candidates. It stops short of a full batch, since the last row's would overflow it
// and leave a batch of a few. A sixteenth is room for 256.
func (m *matcher) search() (err error) {
	const enough = table.BatchRows * 15 / 16
	build := m.plan.build
	found, probes := m.candidates[build][:0], m.candidates[build.Other()][:0]
	if batched, ok := m.searcher.(BatchSearcher); ok {
		found, probes, m.searched, err = batched.SearchBatch(found, probes, m.searched, enough)
	} else {
		found, probes, m.searched, err = searchEach(m.searcher, len(m.rows), found, probes, m.searched, enough)
	}
	if err != nil {
		return err
	}
	if rows := m.rows; len(rows) < m.batches[build.Other()].Rows { // or else each is its own number
		for i, owner := range probes {
			probes[i] = rows[owner]
		}
	}
	m.candidates[build], m.candidates[build.Other()], m.tested = found, probes, 0
	return nil
}

// refine keeps, in place, the candidates for which the condition is true.
func (m *matcher) refine(ctx context.Context, candidates pairs) (pairs, error) {
	m.arena.Reset()
	if m.settled != nil {
		open := m.arena.Ints(len(candidates[Left]))[:0]
		for i, row := range candidates[Left] {
			if !m.settled.has(row) {
				open = append(open, int32(i))
			}
		}
		candidates = candidates.keep(open)
	}
	if m.residual == nil || len(candidates[Left]) == 0 {
		return candidates, nil
	}
	batch := m.gather(m.plan.residualColumns, candidates)
	kept, err := m.residual.Filter(ctx, batch, types.AllRows(batch.Rows))
	if failure, inRow := errors.AsType[registry.RowError](err); inRow {
		// The caller knows its probe rows, and nothing of the candidates.
		failure.Row = candidates[m.plan.build.Other()][failure.Row]
		return pairs{}, failure
	}
	return candidates.keep(kept), err
}

func (p pairs) keep(places []int32) pairs {
	for side, rows := range p {
		for i, place := range places {
			rows[i] = rows[place]
		}
		p[side] = rows[:len(places)]
	}
	return p
}

// gather returns dictionary columns over the two batches, valid until the next call.
func (m *matcher) gather(sources []source, rows pairs) types.Batch {
	m.arena.Reset()
	count := max(len(rows[Left]), len(rows[Right]))
	m.columns = m.columns[:0]
	for _, from := range sources {
		if rows[from.side] == nil {
			m.columns = append(m.columns, types.NullColumn(m.plan.inputs[from.side].carried[from.column].Type, count))
		} else {
			m.columns = append(m.columns, m.batches[from.side].Columns[from.column].Take(rows[from.side], &m.arena))
		}
	}
	return types.Batch{Columns: m.columns, Rows: count}
}

// release lets go of the block.
func (m *matcher) release() error {
	searcher := m.searcher
	m.block, m.searcher, m.batches, m.rows = nil, nil, [2]types.Batch{}, nil
	m.candidates, m.tested = pairs{}, 0
	return closeSearcher(searcher)
}

func (m *matcher) close() error {
	if m.residual == nil {
		return m.release()
	}
	return errors.Join(m.release(), m.residual.Close())
}
