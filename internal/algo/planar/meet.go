package planar

import (
	"context"

	"github.com/rhumb-geo/rhumb/internal/algo/edgetree"
)

// walk is a search through the trees of two geometries.
type walk struct {
	a, b         *Prepared
	aTree, bTree edgetree.Tree
	ctx          context.Context
	leafPairs    int
	stopped      bool
	// nearest is the square of the least distance so far.
	nearest float64
	// aLeaf and bLeaf are where the geometries meet, or are nearest so far.
	aLeaf, bLeaf *edgetree.Node
}

func newWalk(ctx context.Context, a, b *Prepared) (w walk, aRoot, bRoot *edgetree.Node) {
	aTree, bTree := a.edges(), b.edges()
	return walk{a: a, b: b, aTree: aTree, bTree: bTree, ctx: ctx}, aTree.Root(), bTree.Root()
}

// leafPairsPerCheck is at most 2¹⁸ pairs of edges, or some milliseconds.
const leafPairsPerCheck = 1 << 12

// visitLeaves counts a pair of leaves, and now and then looks at the context, because edges that are
// long and nearly parallel defeat boxes and make a walk quadratic.
func (w *walk) visitLeaves() {
	w.leafPairs++
	if w.leafPairs%leafPairsPerCheck == 0 && w.ctx.Err() != nil {
		w.stopped = true
	}
}

// EdgesMeet reports whether any point, line or ring of a shares a point with one of b. Like the
// functions below it is exact, and gives an arbitrary answer once ctx is done.
func EdgesMeet(ctx context.Context, a, b *Prepared) bool {
	if !a.box.Intersects(b.box) {
		return false
	}
	w, aRoot, bRoot := newWalk(ctx, a, b)
	return w.meet(aRoot, bRoot)
}

func (w *walk) meet(a, b *edgetree.Node) bool { return w.anyLeafPair(a, b, w.leavesMeet) }

// anyLeafPair reports whether test is true of two leaves under these nodes whose boxes meet.
func (w *walk) anyLeafPair(a, b *edgetree.Node, test func(a, b *edgetree.Node) bool) bool {
	switch {
	case !a.Box.Intersects(b.Box) || w.stopped:
		return false
	case a.IsLeaf() && b.IsLeaf():
		w.visitLeaves()
		return test(a, b)
	case edgetree.ShouldSplit(a, b):
		left, right := w.aTree.Children(a)
		return w.anyLeafPair(left, b, test) || w.anyLeafPair(right, b, test)
	default:
		left, right := w.bTree.Children(b)
		return w.anyLeafPair(a, left, test) || w.anyLeafPair(a, right, test)
	}
}

func (w *walk) leavesMeet(a, b *edgetree.Node) bool {
	for p, q := range segments(a, w.a.xy) {
		if !spansOverlap(p.X, q.X, b.Box.XMin, b.Box.XMax) || !spansOverlap(p.Y, q.Y, b.Box.YMin, b.Box.YMax) {
			continue
		}
		for r, s := range segments(b, w.b.xy) {
			if segmentsMeet(p, q, r, s) {
				w.aLeaf, w.bLeaf = a, b
				return true
			}
		}
	}
	return false
}

// Intersects reports whether two geometries share a point.
func Intersects(ctx context.Context, a, b *Prepared) bool {
	if !a.box.Intersects(b.box) {
		return false
	}
	if len(a.xy) < len(b.xy) {
		a, b = b, a
	}
	// A path that meets no ring lies wholly inside or outside the area, so one vertex speaks for it.
	if a.holdsAnyPathStart(b) {
		return true
	}
	if a.isArea && len(b.pathEnds) == 0 {
		return false
	}
	return EdgesMeet(ctx, a, b) || b.holdsAnyPathStart(a)
}

// Surrounds reports whether all of b, which has vertices, lies inside the area a, and clear of its
// boundary. touching is true when their edges meet, and then b may still lie in a, boundary included.
func Surrounds(ctx context.Context, a, b *Prepared) (surrounds, touching bool) {
	for start := range b.paths {
		switch a.Locate(vertex(b.xy, start)) {
		case Outside:
			return false, false
		case OnBoundary:
			touching = true
		case Inside:
		}
	}
	if touching || len(b.pathEnds) > 0 && EdgesMeet(ctx, a, b) {
		return false, true
	}
	return !b.holdsAnyPathStart(a), false
}

func (g *Prepared) holdsAnyPathStart(other *Prepared) bool {
	if g.isArea {
		for start := range other.paths {
			if g.Locate(vertex(other.xy, start)) != Outside {
				return true
			}
		}
	}
	return false
}
