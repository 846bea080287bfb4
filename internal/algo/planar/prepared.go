package planar

import (
	"sync/atomic"

	"github.com/rhumb-geo/rhumb/internal/algo/edgetree"
	"github.com/rhumb-geo/rhumb/types"
)

// Prepared is a prepared geometry: some points, some lines or some polygons, with indexes that it builds
// once they would pay. Goroutines may share it, but for Reset. An area holds the points that an odd number
// of its rings surround, as in Presto, which also gives invalid polygons a meaning.
type Prepared struct {
	// A join reads these for each pair, so they are no pointers, and fill as few cache lines as they can.
	grid      grid
	isIndexed atomic.Bool // with the grid and the stripes
	stripes   stripes
	xy        []float64
	box       types.Box
	pathEnds  []int32 // empty for points
	isArea    bool
	located   atomic.Int32
	tree      atomic.Pointer[edgetree.Tree]
	spare     *edgetree.Tree // from before Reset, for its memory
}

// Reset prepares the vertices, which it does not copy. pathEnds gives the number of
// vertices up to the end of each line or ring, and is empty for points. box bounds the geometry:
// whatever lies outside it, as a stray hole does, is not part of an area.
func (g *Prepared) Reset(xy []float64, pathEnds []int32, isArea bool, box types.Box) {
	spare := g.spare
	if built := g.tree.Load(); built != nil {
		spare = built
	}
	*g = Prepared{}
	g.xy, g.pathEnds, g.isArea, g.box, g.spare = xy, pathEnds, isArea, box, spare
}

// paths yields the first vertex and the end of each line or ring that has vertices.
// Each of a geometry's points is a path of one vertex.
func (g *Prepared) paths(yield func(start, end int) bool) {
	if len(g.pathEnds) == 0 {
		for i := range len(g.xy) / 2 {
			if !yield(i, i+1) {
				return
			}
		}
	}
	start := 0
	for _, end := range g.pathEnds {
		if start < int(end) && !yield(start, int(end)) {
			return
		}
		start = int(end)
	}
}
