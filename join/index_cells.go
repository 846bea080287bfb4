package join

import (
	"context"
	"slices"

	"github.com/rhumb-geo/rhumb/internal/algo/kdb"
	"github.com/rhumb-geo/rhumb/types"
)

const (
	// sampleBoxes places the splits of a few hundred partitions to within some per cent: 256 cells get
	// 256 boxes each, and a count of n is off by about √n.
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

// cellIndex narrows the index of one partition of a shuffle or spill to the pairs that its cell owns.
type cellIndex struct {
	inner Index
	plan  *Plan
	cell  *kdb.Leaf
	boxes []types.Box // by row
}

func (p *Plan) newCellIndex(ctx context.Context, keys []*types.Column, b *block, cell *kdb.Leaf) (Index, error) {
	inner, err := p.method.NewIndex(ctx, p.build, keys, b.eligible)
	if err != nil {
		return nil, err
	}
	boxes := p.boxes.ofAll(ctx, nil, p.build, keys, b.eligible)
	return &cellIndex{inner, p, cell, byRow(boxes, b.eligible, b.rows.Rows)}, nil
}

func (x *cellIndex) NewSearcher() Searcher {
	return &cellSearcher{inner: x.inner.NewSearcher(), index: x}
}

type cellSearcher struct {
	inner Searcher
	index *cellIndex
	boxes []types.Box
}

func (s *cellSearcher) Begin(ctx context.Context, keys []*types.Column, rows []int32) error {
	p := s.index.plan
	s.boxes = p.boxes.ofBatch(s.boxes, p.build.Other(), keys, rows)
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

func (s *cellSearcher) Close() error { return closeSearcher(s.inner) }
