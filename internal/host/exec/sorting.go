package exec

import (
	"context"
	"sync/atomic"

	"github.com/rhumb-geo/rhumb/internal/rows/keys"
	"github.com/rhumb-geo/rhumb/internal/rows/table"
	"github.com/rhumb-geo/rhumb/types"
)

// sorting gathers rows, from one goroutine at a time, and gives them back in order. Rows that tie stay as
// they came. Under a limit, it drops from time to time the rows that can no longer be among the first.
// Past its allowance, it sorts those that it has and spills them.
type sorting struct {
	x      *execution
	room   *spiller
	fields []types.Field
	by     sortKeys
	limit  int64

	rows *store
	// cutoff holds the keys of the last row within the limit, once there is one.
	cutoff atomic.Pointer[types.Batch]
	runs   []*sortedRun
}

// newSorting takes a guess at the number of rows to come.
func (x *execution) newSorting(room *spiller, fields []types.Field, by sortKeys, limit int64, expected float64) *sorting {
	rows := x.newStore(fields, min(expected, surplusFactor*float64(limit)+table.BatchRows))
	return &sorting{x: x, room: room, fields: fields, by: by, limit: limit, rows: rows}
}

// surplusFactor times the limit is how many rows gather before some are dropped. A row is then copied again at
// most half a time, on average.
const surplusFactor = 3

func (s *sorting) add(ctx context.Context, batch types.Batch, rows []int32) error {
	if err := s.rows.add(batch, rows); err != nil {
		return err
	}
	// Under a small limit it waits for a batch or a megabyte as well, so as not to sort every few rows.
	const fewBytes = 1 << 20
	if held := int64(s.rows.Len()); held/surplusFactor >= s.limit && (held >= table.BatchRows || s.rows.Size() >= fewBytes || s.isFull(s.rows.BatchBuilder)) {
		if err := s.dropSurplus(ctx); err != nil {
			return err
		}
	}
	if s.isFull(s.rows.BatchBuilder) {
		return s.spill(ctx)
	}
	return nil
}

func (s *sorting) isFull(rows *types.BatchBuilder) bool {
	return rows.Size()+int64(rows.Len())*(arrangeBytesPerRow+keys.SorterBytesPerRow) > s.room.allowance()
}

func (s *sorting) dropSurplus(ctx context.Context) error {
	all, last := s.rows.Batch(), int(s.limit)-1
	rows, err := s.x.arrange(ctx, all, s.by, last, last+1)
	if err != nil {
		return err
	}
	s.retain(rows[:s.limit])
	cutoff := types.NewBatchBuilder(s.fields)
	cutoff.Append(all, rows[last:last+1])
	s.cutoff.Store(new(pick(cutoff.Batch(), s.by.places)))
	return nil
}

// retain drops all but these of the rows in memory.
func (s *sorting) retain(rows []int32) {
	all := s.rows.Batch()
	s.rows = s.x.newStore(s.fields, 0)
	s.rows.Append(all, rows)
}

// sorted returns the rows in memory, and the numbers of those within the limit, in order.
func (s *sorting) sorted(ctx context.Context) (types.Batch, []int32, error) {
	all := s.rows.Batch()
	wanted := int(min(int64(all.Rows), s.limit))
	rows, err := s.x.arrange(ctx, all, s.by, 0, wanted)
	return all, rows[:wanted], err
}

func (s *sorting) spill(ctx context.Context) error {
	all, rows, err := s.sorted(ctx)
	if err != nil {
		return err
	}
	run := s.newRun()
	s.runs = append(s.runs, run)
	err = s.write(ctx, run, all, rows)
	s.rows.Reset()
	if s.rows.Size() > s.room.allowance()/2 {
		s.rows = s.x.newStore(s.fields, 0) // or the empty space would end the next run early
	}
	return err
}

// each gives all the rows to visit, in order. It is called once if nothing has spilled, with rows that then
// stay valid, and otherwise for one stretch after another.
func (s *sorting) each(ctx context.Context, visit func(all types.Batch, rows []int32) error) error {
	if len(s.runs) == 0 {
		all, rows, err := s.sorted(ctx)
		if err != nil {
			return err
		}
		return visit(all, rows)
	}
	if err := s.spill(ctx); err != nil {
		return err
	}
	s.rows = nil
	return s.mergeAll(ctx, visit)
}
