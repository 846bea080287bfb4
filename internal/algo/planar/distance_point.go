package planar

import (
	"math"

	"github.com/rhumb-geo/rhumb/internal/algo/edgetree"
	"github.com/rhumb-geo/rhumb/types"
)

// FewVertices is the most vertices for which [DistanceToFew] is faster than [Prepared.DistanceTo]. It spends under
// 2 ns on each, and a tree that a join seldom returns to costs several cache misses of 100 ns.
const FewVertices = 12 * edgetree.EdgesPerLeaf

// DistanceToFew is [Prepared.DistanceTo] for the geometry that [Prepared.Reset] would make of the other
// arguments. It tries every edge.
func DistanceToFew(p Point, xy []float64, pathEnds []int32, isArea bool, box types.Box) float64 {
	nearest := math.Inf(1)
	if len(pathEnds) == 0 {
		for i := 0; i < len(xy); i += 2 {
			nearest = approachPath(p, xy[i:i+2], nearest)
		}
	}
	start := int32(0)
	for _, end := range pathEnds {
		nearest, start = approachPath(p, xy[2*start:2*end], nearest), end
	}
	if mayHold(p, isArea, box, nearest) {
		g := Prepared{xy: xy, pathEnds: pathEnds}
		if location := g.scan(p); location == OnBoundary || isArea && location == Inside {
			return 0
		}
	}
	return math.Sqrt(nearest)
}

// DistanceTo is [Distance] from a point to g, which has vertices.
func (g *Prepared) DistanceTo(p Point) float64 {
	if g.isArea && g.Locate(p) != Outside {
		return 0
	}
	tree := g.edges()
	nearest := g.approachFrom(p, tree, tree.Root(), math.Inf(1))
	if !g.isArea && mayHold(p, false, g.box, nearest) && g.touches(p, tree, tree.Root()) {
		return 0
	}
	return math.Sqrt(nearest)
}

// mayHold reports whether p can lie in or on a geometry whose edges are computed to be so near, squared. For a point on an
// edge that is off by a few 2⁻⁵³ of the edge's length, which is within the box.
func mayHold(p Point, isArea bool, box types.Box, nearest float64) bool {
	size := box.XMax - box.XMin + box.YMax - box.YMin
	return box.ContainsPoint(p.X, p.Y) && (isArea || !(nearest > 0x1p-90*size*size) || math.IsInf(nearest, 1))
}

// approachFrom lowers a squared distance by the edges under a node.
func (g *Prepared) approachFrom(p Point, tree edgetree.Tree, n *edgetree.Node, nearest float64) float64 {
	if n.IsLeaf() {
		return approachPath(p, g.xy[2*n.First:2*n.Last+2], nearest)
	}
	near, far := tree.Children(n)
	nearGap, farGap := squaredGapTo(p, &near.Box), squaredGapTo(p, &far.Box)
	if nearGap > farGap {
		near, nearGap, far, farGap = far, farGap, near, nearGap
	}
	if nearGap < nearest {
		nearest = g.approachFrom(p, tree, near, nearest)
	}
	if farGap < nearest {
		nearest = g.approachFrom(p, tree, far, nearest)
	}
	return nearest
}

// touches reports, exactly, whether p lies on an edge under a node.
func (g *Prepared) touches(p Point, tree edgetree.Tree, n *edgetree.Node) bool {
	if !n.Box.ContainsPoint(p.X, p.Y) {
		return false
	}
	if !n.IsLeaf() {
		one, other := tree.Children(n)
		return g.touches(p, tree, one) || g.touches(p, tree, other)
	}
	for a, b := range segments(n, g.xy) {
		if segmentsMeet(a, b, p, p) {
			return true
		}
	}
	return false
}

func squaredGapTo(p Point, b *types.Box) float64 {
	dx, dy := max(b.XMin-p.X, p.X-b.XMax, 0), max(b.YMin-p.Y, p.Y-b.YMax, 0)
	return float64(dx*dx) + float64(dy*dy)
}

// approachPath lowers a squared distance by consecutive vertices and their edges. Most edges are nearest at an end, which
// takes no division to find. The test for the others gives the same in either direction.
func approachPath(p Point, xy []float64, nearest float64) float64 {
	if len(xy) < 2 {
		return nearest
	}
	a := Point{xy[0], xy[1]}
	ax, ay := a.X-p.X, a.Y-p.Y
	// The bits of squares order as they do, with NaN last, and their minimum takes no branch.
	least := min(math.Float64bits(nearest), math.Float64bits(float64(ax*ax)+float64(ay*ay)))
	for xy = xy[2:]; len(xy) >= 2; xy = xy[2:] {
		b := Point{xy[0], xy[1]}
		bx, by, dx, dy := b.X-p.X, b.Y-p.Y, b.X-a.X, b.Y-a.Y
		least = min(least, math.Float64bits(float64(bx*bx)+float64(by*by)))
		if fromA, fromB := float64(ax*dx)+float64(ay*dy), float64(bx*dx)+float64(by*dy); math.Signbit(fromA) && !math.Signbit(fromB) {
			least = min(least, math.Float64bits(squaredSegmentDistance(p, a, b)))
		}
		a, ax, ay = b, bx, by
	}
	return math.Float64frombits(least)
}
