package simplify

import (
	"context"

	"github.com/rhumb-geo/rhumb/internal/algo/hilbert"
	"github.com/rhumb-geo/rhumb/internal/algo/rtree"
	"github.com/rhumb-geo/rhumb/internal/base/reuse"
	"github.com/rhumb-geo/rhumb/types"
)

// Up to this many paths, looking at them all is about as fast as a search.
const fewPaths = 64

// layout says where each path's vertices are, and which paths are near a place. Without it, the time for an
// archipelago would grow with the square of its islands.
type layout struct {
	spans []span
	index *rtree.Tree // nil if the paths are few
	near  []int32
}

// span is the first and the last vertex of a path.
type span struct{ first, last int32 }

// arrange returns the paths in an order that keeps neighbours together, as the index of the edges needs them.
func (l *layout) arrange(ctx context.Context, xy []float64, pathEnds []int32) ([]float64, []int32) {
	l.index = nil
	reuse.Sized(&l.spans, len(pathEnds))
	first := int32(0)
	for path, end := range pathEnds {
		l.spans[path], first = span{first, end - 1}, end
	}
	if len(pathEnds) <= fewPaths {
		return xy, pathEnds
	}
	ordinatesOf := func(s span) []float64 { return xy[2*s.first : 2*s.last+2] }
	boxes := make([]types.Box, len(pathEnds))
	for path, s := range l.spans {
		boxes[path] = types.BoxOf(ordinatesOf(s))
	}
	order := hilbert.Order(ctx, boxes)
	if ctx.Err() != nil {
		return xy, pathEnds
	}
	sorted, sortedEnds := make([]float64, 0, len(xy)), make([]int32, len(pathEnds))
	for place, path := range order {
		first := int32(len(sorted) / 2)
		sorted = append(sorted, ordinatesOf(l.spans[path])...)
		sortedEnds[place] = int32(len(sorted) / 2)
		l.spans[path] = span{first, sortedEnds[place] - 1}
	}
	l.index = rtree.NewInOrder(ctx, boxes, types.AllRows(len(boxes)), order)
	return sorted, sortedEnds
}

// pathsNear returns at least the paths that have a vertex in a box. It is valid until the next call.
func (l *layout) pathsNear(box types.Box) []int32 {
	if l.index == nil {
		return types.AllRows(len(l.spans))
	}
	l.near = l.index.Search(l.near[:0], box)
	return l.near
}
