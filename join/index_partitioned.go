package join

import (
	"context"
	"errors"

	"github.com/rhumb-geo/rhumb/internal/algo/kdb"
	"github.com/rhumb-geo/rhumb/types"
)

// partitionedIndex has an index of the plan's method for each cell of a partitioning. A cell has only the
// numbers of its rows, so no geometry is copied, and an outer join sees a match whichever cell finds it.
type partitionedIndex struct {
	plan         *Plan
	partitioning *kdb.Tree
	cells        []kdb.Leaf
	indexes      []Index     // by cell; nil for one without rows
	boxes        []types.Box // by row
}

func (p *Plan) newPartitionedIndex(ctx context.Context, keys []*types.Column, b *block) (Index, error) {
	boxes, sample := p.boxes.ofAll(ctx, nil, p.build, keys, b.eligible), kdb.Sample{Capacity: sampleBoxes}
	addToSample(&sample, boxes)
	partitioning, err := newPartitioning(ctx, sample.Boxes, p.spec.Partitions)
	if err != nil {
		return nil, err
	}
	x := &partitionedIndex{plan: p, partitioning: partitioning, boxes: byRow(boxes, b.eligible, b.rows.Rows)}
	x.cells, _ = partitioning.Leaves()
	members := make([][]int32, len(x.cells))
	var ids []int32
	for i, row := range b.eligible {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		ids = partitioning.Search(ids[:0], boxes[i])
		for _, id := range ids {
			members[id] = append(members[id], row)
		}
	}
	x.indexes = make([]Index, len(x.cells))
	for id, rows := range members {
		if len(rows) == 0 || ctx.Err() != nil {
			continue
		}
		if x.indexes[id], err = p.method.NewIndex(ctx, p.build, keys, rows); err != nil {
			return nil, err
		}
	}
	return x, nil
}

func (x *partitionedIndex) NewSearcher() Searcher {
	return &partitionedSearcher{index: x, searchers: map[int32]Searcher{}}
}

type partitionedSearcher struct {
	index *partitionedIndex
	ctx   context.Context
	keys  []*types.Column
	rows  []int32
	boxes []types.Box
	ids   []int32
	// searchers has one for each cell that has been searched, unless its index is a [BoxIndex].
	searchers map[int32]Searcher
}

func (s *partitionedSearcher) Begin(ctx context.Context, keys []*types.Column, rows []int32) error {
	p := s.index.plan
	s.ctx, s.keys, s.rows, s.boxes = ctx, keys, rows, p.boxes.ofBatch(s.boxes, p.build.Other(), keys, rows)
	return nil
}

func (s *partitionedSearcher) Search(found []int32, i int) (_ []int32, err error) {
	x, box := s.index, s.boxes[i]
	s.ids = x.partitioning.Search(s.ids[:0], box)
	for _, id := range s.ids {
		start := len(found)
		switch index := x.indexes[id].(type) {
		case nil:
		case BoxIndex:
			found = index.SearchBox(found, box)
		default:
			if found, err = s.searchByKeys(found, id, i); err != nil {
				return nil, err
			}
		}
		found = keepOwned(found, start, &x.cells[id], box, x.boxes)
	}
	return found, nil
}

// searchByKeys begins on one row at a time, or else each of many cells would hold buffers for a whole batch.
func (s *partitionedSearcher) searchByKeys(found []int32, cell int32, i int) ([]int32, error) {
	searcher := s.searchers[cell]
	if searcher == nil {
		searcher = s.index.indexes[cell].NewSearcher()
		s.searchers[cell] = searcher
	}
	if err := searcher.Begin(s.ctx, s.keys, s.rows[i:i+1]); err != nil {
		return nil, err
	}
	return searcher.Search(found, 0)
}

func (s *partitionedSearcher) Close() (err error) {
	for _, searcher := range s.searchers {
		err = errors.Join(err, closeSearcher(searcher))
	}
	return err
}
