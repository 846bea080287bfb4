package join

import (
	"context"
	"sync/atomic"

	"github.com/rhumb-geo/rhumb/internal/rtree"
	"github.com/rhumb-geo/rhumb/types"
)

// boxIndex proposes the build rows whose boxes meet the probe's.
type boxIndex struct {
	space *space
	probe Side
	tree  *rtree.Tree
	// The grid is built by the searcher whose points show that it will pay. The others go on meanwhile.
	points atomic.Int64
	grid   atomic.Pointer[rtree.Grid]
}

// A grid costs about as much to build as it saves on one point for each box, plus leastGridPoints.
const leastGridPoints = 8192

// newTree indexes those of rows whose boxes are not empty. It overwrites boxes.
func newTree(ctx context.Context, boxes []types.Box, rows []int32) *rtree.Tree {
	ids := make([]int32, 0, len(rows))
	for i, box := range boxes {
		if !box.IsEmpty() {
			boxes[len(ids)], ids = box, append(ids, rows[i])
		}
	}
	return rtree.New(ctx, boxes[:len(ids)], ids)
}

func (x *boxIndex) NewSearcher() Searcher { return &boxSearcher{index: x} }

// gridFor returns the grid if there is one, or if these probes make it worth building.
func (x *boxIndex) gridFor(ctx context.Context, probes []types.Box) *rtree.Grid {
	if grid := x.grid.Load(); grid != nil || x.tree.IsFlat() {
		return grid
	}
	var points int64
	for _, box := range probes {
		if box.XMax-box.XMin <= 3*slackDegrees && !box.IsEmpty() {
			points++
		}
	}
	enough := int64(x.tree.Len() + leastGridPoints)
	if total := x.points.Add(points); total >= enough && total-points < enough {
		x.grid.Store(rtree.NewGrid(ctx, x.tree))
	}
	return x.grid.Load()
}

type boxSearcher struct {
	index   *boxIndex
	boxes   []types.Box
	grid    *rtree.Grid
	queries []rtree.Query
	warmth  int32
}

func (s *boxSearcher) Begin(ctx context.Context, keys []*types.Column, rows []int32) error {
	s.boxes = s.index.space.boxes(s.boxes, s.index.probe, keys, rows)
	if s.grid = s.index.gridFor(ctx, s.boxes); s.grid != nil {
		s.queries = s.grid.Locate(s.queries, s.boxes)
	}
	return nil
}

func (s *boxSearcher) Search(found []int32, i int) ([]int32, error) {
	if s.grid != nil {
		const ahead = 64
		if i%ahead == 0 {
			s.warmth = s.grid.Warm(s.queries[i:min(i+ahead, len(s.queries))])
		}
		return s.grid.Search(found, &s.queries[i]), nil
	}
	return s.index.tree.Search(found, s.boxes[i]), nil
}
