package join

import (
	"context"
	"slices"

	"github.com/rhumb-geo/rhumb/internal/algo/kdb"
	"github.com/rhumb-geo/rhumb/internal/algo/rtree"
	"github.com/rhumb-geo/rhumb/types"
)

const (
	// sampleBoxes places the splits of a few hundred partitions to within some per cent.
	sampleBoxes = 1 << 16
	// mostCopies bounds the partitions that the average row goes to. Boxes that are large beside the
	// cells get fewer cells, since more would multiply the rows and not divide the work.
	mostCopies = 8
)

// newPartitioning cuts the plane by a sample of boxes.
func newPartitioning(ctx context.Context, sample []types.Box, partitions int) (*kdb.Tree, error) {
	var ids []int32
	for ; ; partitions /= 2 {
		tree, err := kdb.Build(ctx, sample, max(partitions, 1))
		if err != nil {
			return nil, err
		}
		spare := mostCopies * len(sample)
		for i := 0; i < len(sample) && spare >= 0; i++ {
			ids = tree.Search(ids[:0], sample[i])
			spare -= len(ids)
		}
		if spare >= 0 {
			return tree, nil
		}
	}
}

func addToSample(sample *kdb.Sample, boxes []types.Box) {
	for _, box := range boxes {
		if !box.IsEmpty() {
			sample.Add(box)
		}
	}
}

// byRow spreads the boxes of rows over a slice that is indexed by row.
func byRow(boxes []types.Box, rows []int32, length int) []types.Box {
	spread := make([]types.Box, length)
	for i, row := range rows {
		spread[row] = boxes[i]
	}
	return spread
}

// keepOwned drops the candidates from start on that another cell will propose. A pair belongs to the
// cell that holds the lower left corner of its boxes' overlap: both rows went there, and it is one cell.
func keepOwned(found []int32, start int, cell *kdb.Leaf, probe types.Box, build []types.Box) []int32 {
	if cell.Holds(probe.XMin, probe.YMin) && cell.Holds(probe.XMax, probe.YMax) {
		return found
	}
	kept := slices.DeleteFunc(found[start:], func(row int32) bool {
		return !cell.Holds(max(probe.XMin, build[row].XMin), max(probe.YMin, build[row].YMin))
	})
	return found[:start+len(kept)]
}

// partitionedIndex joins each cell of a partitioning by itself. A cell has only the numbers of its
// rows, so no geometry is copied, and an outer join sees a match whichever cell finds it.
type partitionedIndex struct {
	space        *space
	probe        Side
	partitioning *kdb.Tree
	cells        []kdb.Leaf
	trees        []*rtree.Tree
	boxes        []types.Box // by row
}

func (p *Plan) newPartitionedIndex(ctx context.Context, keys []*types.Column, rows []int32) (Index, error) {
	boxes, sample := p.space.allBoxes(ctx, nil, p.build, keys, rows), kdb.Sample{Capacity: sampleBoxes}
	addToSample(&sample, boxes)
	partitioning, err := newPartitioning(ctx, sample.Boxes, p.spec.Partitions)
	if err != nil {
		return nil, err
	}
	x := &partitionedIndex{
		space: p.space, probe: p.build.Other(), partitioning: partitioning, boxes: byRow(boxes, rows, keys[0].Len()),
	}
	x.cells, _ = partitioning.Leaves()
	members := make([][]int32, len(x.cells))
	var ids []int32
	for i, row := range rows {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		ids = partitioning.Search(ids[:0], boxes[i])
		for _, id := range ids {
			members[id] = append(members[id], row)
		}
	}
	for _, rows := range members {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		boxes = boxes[:0]
		for _, row := range rows {
			boxes = append(boxes, x.boxes[row])
		}
		x.trees = append(x.trees, rtree.New(ctx, boxes, rows))
	}
	return x, ctx.Err()
}

func (x *partitionedIndex) NewSearcher() Searcher { return &partitionedSearcher{index: x} }

type partitionedSearcher struct {
	index *partitionedIndex
	boxes []types.Box
	ids   []int32
}

func (s *partitionedSearcher) Begin(_ context.Context, keys []*types.Column, rows []int32) error {
	s.boxes = s.index.space.boxes(s.boxes, s.index.probe, keys, rows)
	return nil
}

func (s *partitionedSearcher) Search(found []int32, i int) ([]int32, error) {
	x, box := s.index, s.boxes[i]
	s.ids = x.partitioning.Search(s.ids[:0], box)
	for _, id := range s.ids {
		found = keepOwned(x.trees[id].Search(found, box), len(found), &x.cells[id], box, x.boxes)
	}
	return found, nil
}

// cellIndex narrows the index of one partition of a shuffle or spill to the pairs that its cell owns.
type cellIndex struct {
	Index
	plan  *Plan
	cell  *kdb.Leaf
	boxes []types.Box // by row
}

func (x *cellIndex) NewSearcher() Searcher {
	return &cellSearcher{inner: x.Index.NewSearcher(), index: x}
}

type cellSearcher struct {
	inner Searcher
	index *cellIndex
	boxes []types.Box
}

func (s *cellSearcher) Begin(ctx context.Context, keys []*types.Column, rows []int32) error {
	p := s.index.plan
	s.boxes = p.space.boxes(s.boxes, p.build.Other(), keys[p.equalities:], rows)
	return s.inner.Begin(ctx, keys, rows)
}

func (s *cellSearcher) Search(found []int32, i int) ([]int32, error) {
	start := len(found)
	found, err := s.inner.Search(found, i)
	if err != nil {
		return nil, err
	}
	return keepOwned(found, start, s.index.cell, s.boxes[i], s.index.boxes), nil
}
