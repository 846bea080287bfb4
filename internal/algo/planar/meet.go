package planar

import "context"

// walk is a search through the trees of two figures.
type walk struct {
	a, b         *Figure
	aTree, bTree []node
	ctx          context.Context
	leafPairs    int
	stopped      bool
	// nearest is the square of the least distance so far.
	nearest float64
	// aLeaf and bLeaf are where the figures meet, or are nearest so far.
	aLeaf, bLeaf *node
}

func newWalk(ctx context.Context, a, b *Figure) (w walk, aRoot, bRoot *node) {
	aTree, bTree := a.edges(), b.edges()
	return walk{a: a, b: b, aTree: aTree.nodes, bTree: bTree.nodes, ctx: ctx}, aTree.root(), bTree.root()
}

// visitLeaves counts a pair of leaves, and now and then looks at the context, because edges that are
// long and nearly parallel defeat boxes and make a walk quadratic.
func (w *walk) visitLeaves() {
	if w.leafPairs++; w.leafPairs%4096 == 0 && w.ctx.Err() != nil {
		w.stopped = true
	}
}

// EdgesMeet reports whether any point, line or ring of a shares a point with one of b. Like the
// functions below it is exact, and gives an arbitrary answer once ctx is done.
func EdgesMeet(ctx context.Context, a, b *Figure) bool {
	if !a.box.Intersects(b.box) {
		return false
	}
	w, aRoot, bRoot := newWalk(ctx, a, b)
	return w.meet(aRoot, bRoot)
}

func (w *walk) meet(a, b *node) bool {
	switch {
	case !a.box.Intersects(b.box) || w.stopped:
		return false
	case a.isLeaf && b.isLeaf:
		return w.leavesMeet(a, b)
	case shouldSplit(a, b):
		return w.meet(&w.aTree[a.first], b) || w.meet(&w.aTree[a.last], b)
	default:
		return w.meet(a, &w.bTree[b.first]) || w.meet(a, &w.bTree[b.last])
	}
}

func (w *walk) leavesMeet(a, b *node) bool {
	w.visitLeaves()
	for p, q := range a.segments(w.a.xy) {
		if !spansOverlap(p.X, q.X, b.box.XMin, b.box.XMax) || !spansOverlap(p.Y, q.Y, b.box.YMin, b.box.YMax) {
			continue
		}
		for r, s := range b.segments(w.b.xy) {
			if segmentsMeet(p, q, r, s) {
				w.aLeaf, w.bLeaf = a, b
				return true
			}
		}
	}
	return false
}

// Intersects reports whether two figures share a point.
func Intersects(ctx context.Context, a, b *Figure) bool {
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
func Surrounds(ctx context.Context, a, b *Figure) (surrounds, touching bool) {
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

func (f *Figure) holdsAnyPathStart(other *Figure) bool {
	if f.isArea {
		for start := range other.paths {
			if f.Locate(vertex(other.xy, start)) != Outside {
				return true
			}
		}
	}
	return false
}
