package planar

import (
	"context"
	"math"

	"github.com/rhumb-geo/rhumb/internal/algo/edgetree"
	"github.com/rhumb-geo/rhumb/types"
)

// PointDistance returns the distance between two points.
func PointDistance(a, b Point) float64 { return math.Sqrt(squaredDistance(a, b)) }

func squaredDistance(a, b Point) float64 {
	dx, dy := a.X-b.X, a.Y-b.Y
	return float64(dx*dx) + float64(dy*dy)
}

// Distance returns the least distance between two geometries that have vertices.
// It is exactly 0 when they intersect.
func Distance(ctx context.Context, a, b *Prepared) float64 {
	if Intersects(ctx, a, b) {
		return 0
	}
	w, aRoot, bRoot := newWalk(ctx, a, b)
	w.nearest = math.Inf(1)
	w.approach(aRoot, bRoot, 0)
	return math.Sqrt(w.nearest)
}

// NearestRuns returns a few consecutive vertices of each geometry, whose edges meet or are as near as any.
// The geometries have vertices, all finite.
func NearestRuns(ctx context.Context, a, b *Prepared) (ofA, ofB []float64) {
	w, aRoot, bRoot := newWalk(ctx, a, b)
	w.nearest, w.aLeaf, w.bLeaf = math.Inf(1), &w.aTree[0], &w.bTree[0]
	if !w.meet(aRoot, bRoot) {
		w.approach(aRoot, bRoot, 0)
	}
	return a.xy[2*w.aLeaf.First : 2*w.aLeaf.Last+2], b.xy[2*w.bLeaf.First : 2*w.bLeaf.Last+2]
}

// approach lowers w.nearest by the edges under two nodes, whose boxes are gap (squared) apart.
func (w *walk) approach(a, b *edgetree.Node, gap float64) {
	if gap >= w.nearest || w.stopped {
		return
	}
	if a.IsLeaf() && b.IsLeaf() {
		w.visitLeaves()
		before := w.nearest
		w.approachEdges(a, w.a.xy, b, w.b.xy)
		w.approachEdges(b, w.b.xy, a, w.a.xy)
		if w.nearest < before {
			w.aLeaf, w.bLeaf = a, b
		}
		return
	}
	nearA, nearB, farA, farB := a, b, a, b
	if edgetree.ShouldSplit(a, b) {
		nearA, farA = w.aTree.Children(a)
	} else {
		nearB, farB = w.bTree.Children(b)
	}
	nearGap, farGap := squaredGap(nearA.Box, nearB.Box), squaredGap(farA.Box, farB.Box)
	if nearGap > farGap {
		nearA, nearB, nearGap, farA, farB, farGap = farA, farB, farGap, nearA, nearB, nearGap
	}
	w.approach(nearA, nearB, nearGap)
	w.approach(farA, farB, farGap)
}

// approachEdges measures from one leaf's vertices to another's edges. Segments that do not cross are
// nearest at an end of one of them.
func (w *walk) approachEdges(vertices *edgetree.Node, verticesXY []float64, edges *edgetree.Node, edgesXY []float64) {
	for i := vertices.First; i <= vertices.Last; i++ {
		p := vertex(verticesXY, int(i))
		if squaredGap(types.Box{XMin: p.X, YMin: p.Y, XMax: p.X, YMax: p.Y}, edges.Box) >= w.nearest {
			continue
		}
		for a, b := range segments(edges, edgesXY) {
			if d := squaredSegmentDistance(p, a, b); d < w.nearest {
				w.nearest = d
			}
		}
	}
}

func squaredGap(a, b types.Box) float64 {
	dx, dy := max(a.XMin-b.XMax, b.XMin-a.XMax, 0), max(a.YMin-b.YMax, b.YMin-a.YMax, 0)
	return float64(dx*dx) + float64(dy*dy)
}

func squaredSegmentDistance(p, a, b Point) float64 {
	// A fixed direction makes the last bit the same in either winding.
	if a.X > b.X || a.X == b.X && a.Y > b.Y {
		a, b = b, a
	}
	dx, dy, px, py := b.X-a.X, b.Y-a.Y, p.X-a.X, p.Y-a.Y
	along, squaredLength := float64(px*dx)+float64(py*dy), float64(dx*dx)+float64(dy*dy)
	switch {
	case along <= 0:
		return squaredDistance(p, a)
	case along >= squaredLength:
		return squaredDistance(p, b)
	case dx == 0:
		return px * px
	case dy == 0:
		return py * py
	}
	across := float64(px*dy) - float64(py*dx)
	return across * across / squaredLength
}
