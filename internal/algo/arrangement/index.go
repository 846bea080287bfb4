package arrangement

import (
	"github.com/rhumb-geo/rhumb/internal/algo/edgetree"
	"github.com/rhumb-geo/rhumb/internal/algo/rtree"
	"github.com/rhumb-geo/rhumb/types"
)

// edgeIndex is an R-tree over runs of edges that follow each other.
type edgeIndex struct {
	tree   *rtree.Tree
	starts []int32 // run i has the edges from starts[i] up to starts[i+1]
	boxes  []types.Box
	extent types.Box
	found  []int32
}

func (r *arrangement) indexEdges() {
	x := &r.index
	x.starts, x.boxes, x.extent = append(x.starts[:0], 0), x.boxes[:0], types.EmptyBox()
	for start := 0; start < len(r.edges); {
		box, end := r.edges[start].Box(), start+1
		for ; end < len(r.edges) && end-start < edgetree.EdgesPerLeaf && r.edges[end].From == r.edges[end-1].To; end++ {
			box = box.Union(r.edges[end].To.Box())
		}
		x.starts, x.boxes, x.extent = append(x.starts, int32(end)), append(x.boxes, box), x.extent.Union(box)
		start = end
	}
	x.tree = rtree.New(r.ctx, x.boxes, types.AllRows(len(x.boxes)))
}

// near returns the runs whose boxes may meet a box. It is valid until the next call.
func (x *edgeIndex) near(box types.Box) []int32 {
	x.found = x.tree.Search(x.found[:0], box)
	return x.found
}
