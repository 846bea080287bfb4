package join

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/rhumb-geo/rhumb/internal/algo/rtree"
	"github.com/rhumb-geo/rhumb/internal/base/reuse"
	"github.com/rhumb-geo/rhumb/types"
)

// boxIndex proposes the build rows whose boxes meet the probe's.
type boxIndex struct {
	boxes boxFunc
	probe Side
	tree  rtree.Tree // not a pointer, which would be one more cache miss for each of many cells
	// The grid is built by the searcher whose points show that it will pay. The others go on meanwhile.
	points atomic.Int64
	grid   atomic.Pointer[rtree.Grid]
}

// A grid costs about as much to build as it saves on one point for each box, plus leastGridPoints for
// the cells that even the least grid has.
const leastGridPoints = 8192

// boxIndexer returns the [Method.NewIndex] of a spatial join.
func boxIndexer(boxes boxFunc) indexer {
	return func(ctx context.Context, build Side, keys []*types.Column, rows []int32) (Index, error) {
		tree := newTree(ctx, boxes.ofAll(ctx, nil, build, keys, rows), rows)
		return &boxIndex{boxes: boxes, probe: build.Other(), tree: *tree}, nil
	}
}

// newTree indexes those of rows whose boxes are not empty. It overwrites boxes.
func newTree(ctx context.Context, boxes []types.Box, rows []int32) *rtree.Tree {
	if !slices.ContainsFunc(boxes, types.Box.IsEmpty) {
		return rtree.New(ctx, boxes, rows)
	}
	ids := make([]int32, 0, len(rows))
	for i, box := range boxes {
		if !box.IsEmpty() {
			boxes[len(ids)], ids = box, append(ids, rows[i])
		}
	}
	return rtree.New(ctx, boxes[:len(ids)], ids)
}

func (x *boxIndex) NewSearcher() Searcher { return &boxSearcher{index: x} }

// SearchBox does without the grid, which at half a megabyte or more is too large for each of many cells.
func (x *boxIndex) SearchBox(found []int32, box types.Box) []int32 { return x.tree.Search(found, box) }

// gridFor returns the grid if there is one, or if these probes make it worth building.
func (x *boxIndex) gridFor(ctx context.Context, probes []types.Box) *rtree.Grid {
	if grid := x.grid.Load(); grid != nil || x.tree.IsFlat() {
		return grid
	}
	var points int64
	for _, box := range probes {
		// A point on the sphere has been widened by the slack on each side.
		if box.XMax-box.XMin <= 3*slackDegrees && !box.IsEmpty() {
			points++
		}
	}
	enough := int64(x.tree.Len() + leastGridPoints)
	if total := x.points.Add(points); total >= enough && total-points < enough {
		x.grid.Store(rtree.NewGrid(ctx, &x.tree))
	}
	return x.grid.Load()
}

type boxSearcher struct {
	index  *boxIndex
	boxes  []types.Box
	inGrid bool
	search rtree.GridSearch
	many   rtree.ManySearch
	owners []int32
}

func (s *boxSearcher) Begin(ctx context.Context, keys []*types.Column, rows []int32) error {
	s.boxes = s.index.boxes.ofBatch(s.boxes, s.index.probe, keys, rows)
	grid := s.index.gridFor(ctx, s.boxes)
	s.inGrid = grid != nil
	if s.inGrid {
		s.search.Begin(grid, s.boxes)
	}
	return nil
}

func (s *boxSearcher) Search(found []int32, i int) ([]int32, error) {
	if !s.inGrid {
		return s.index.tree.Search(found, s.boxes[i]), nil
	}
	found, s.owners, _ = s.search.Find(found, reuse.Sized(&s.owners, len(found)), i, i+1, 0)
	return found, nil
}

func (s *boxSearcher) SearchBatch(found, owners []int32, first, limit int) (_, _ []int32, next int, err error) {
	for next = first; next < len(s.boxes) && len(found) < limit; {
		end := min(next+rtree.ProbesAtOnce, len(s.boxes))
		if s.inGrid {
			found, owners, next = s.search.Find(found, owners, next, end, limit)
			continue
		}
		var ok bool
		if found, owners, ok = s.many.Find(&s.index.tree, s.boxes[next:end], next, found, owners); !ok {
			return searchEach(s, len(s.boxes), found, owners, next, limit)
		}
		next = end
	}
	return found, owners, next, nil
}
