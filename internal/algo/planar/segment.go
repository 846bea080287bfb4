package planar

import (
	"cmp"
	"hash/maphash"
	"math"
	"unsafe"

	"github.com/rhumb-geo/rhumb/internal/algo/edgetree"
	"github.com/rhumb-geo/rhumb/types"
)

// Points returns interleaved ordinates as points, in the same memory.
func Points(xy []float64) []Point {
	return unsafe.Slice((*Point)(unsafe.Pointer(unsafe.SliceData(xy))), len(xy)/2)
}

// Ordinates undoes [Points].
func Ordinates(points []Point) []float64 {
	return unsafe.Slice((*float64)(unsafe.Pointer(unsafe.SliceData(points))), 2*len(points))
}

// Polygon copies a ring without its closing vertex into a polygon.
func Polygon(arena *types.Arena, ring []Point) types.Geometry {
	xy := arena.Floats(2*len(ring) + 2)[:0]
	xy = append(xy, Ordinates(ring)...)
	return arena.Polygon(append(xy, xy[0], xy[1]), append(arena.Ints(1)[:0], int32(len(ring)+1)))
}

// Middle returns the mean of one or more points.
func Middle(points []Point) Point {
	var sum Point
	for _, p := range points {
		sum = sum.Plus(p.Minus(points[0]))
	}
	return points[0].Plus(sum.Times(1 / float64(len(points))))
}

// Plus returns the sum of two vectors.
func (p Point) Plus(q Point) Point { return Point{p.X + q.X, p.Y + q.Y} }

// Minus returns the vector from q to p.
func (p Point) Minus(q Point) Point { return Point{p.X - q.X, p.Y - q.Y} }

// Times returns the vector scaled.
func (p Point) Times(k float64) Point { return Point{p.X * k, p.Y * k} }

// Dot returns the dot product.
func (p Point) Dot(q Point) float64 { return p.X*q.X + p.Y*q.Y }

// Cross returns the cross product, which is positive if q points to the left of p.
func (p Point) Cross(q Point) float64 { return p.X*q.Y - p.Y*q.X }

// Left returns the vector turned a quarter counter-clockwise.
func (p Point) Left() Point { return Point{-p.Y, p.X} }

// Length returns the vector's length.
func (p Point) Length() float64 { return math.Hypot(p.X, p.Y) }

// Compare orders points from west to east, and then from south to north.
func (p Point) Compare(q Point) int {
	if p.X != q.X {
		return cmp.Compare(p.X, q.X)
	}
	return cmp.Compare(p.Y, q.Y)
}

var hashSeed = maphash.MakeSeed()

// Hash is the same for equal points, so also for 0 and -0. It differs from one process to the next.
func (p Point) Hash() uint64 {
	return maphash.Comparable(hashSeed, [2]uint64{math.Float64bits(p.X + 0), math.Float64bits(p.Y + 0)})
}

// Box returns the box that holds just p.
func (p Point) Box() types.Box { return types.Box{XMin: p.X, YMin: p.Y, XMax: p.X, YMax: p.Y} }

// Scale returns the size of the largest ordinate in a box, which sets the size of rounding errors there.
func Scale(b types.Box) float64 { return max(-b.XMin, -b.YMin, b.XMax, b.YMax) }

// Westmost returns the index of a closed ring's least vertex, where it must turn the way that it winds,
// and that turn: -1 for clockwise, 1 for counter-clockwise, and 0 at a spike.
func Westmost(ring []Point) (index, turn int) {
	ring = ring[:len(ring)-1]
	for i, v := range ring {
		if least := ring[index]; v.X < least.X || v.X == least.X && v.Y < least.Y {
			index = i
		}
	}
	neighbour := func(step int) Point {
		i := (index + step) % len(ring)
		for i != index && ring[i] == ring[index] {
			i = (i + step) % len(ring)
		}
		return ring[i]
	}
	return index, Turn(neighbour(len(ring)-1), ring[index], neighbour(1))
}

// Segment is an edge with its ends, or a point if they are the same.
type Segment struct{ From, To Point }

// Box is faster than min and max, which go out of their way for NaN.
func (s Segment) Box() types.Box {
	a, b := s.From, s.To
	if a.X > b.X {
		a.X, b.X = b.X, a.X
	}
	if a.Y > b.Y {
		a.Y, b.Y = b.Y, a.Y
	}
	return types.Box{XMin: a.X, YMin: a.Y, XMax: b.X, YMax: b.Y}
}

// Span returns the vector from the start to the end.
func (s Segment) Span() Point { return s.To.Minus(s.From) }

// At returns the point so far along, from 0 at the start to 1 at the end.
func (s Segment) At(share float64) Point { return s.From.Plus(s.Span().Times(share)) }

// ShareOf returns how far along the point nearest to p is.
func (s Segment) ShareOf(p Point) float64 {
	span := s.Span()
	along, whole := p.Minus(s.From).Dot(span), span.Dot(span)
	switch {
	case along <= 0:
		return 0
	case along >= whole:
		return 1
	}
	return along / whole
}

// IsWithin reports whether p is at most a distance away. It errs by a few roundings of the segment's length.
func (s Segment) IsWithin(p Point, distance float64) bool {
	gap := p.Minus(s.From).Minus(s.Span().Times(s.ShareOf(p)))
	return gap.Dot(gap) <= distance*distance
}

// Holds reports whether p lies on the segment. It is exact.
func (s Segment) Holds(p Point) bool {
	return s.Box().ContainsPoint(p.X, p.Y) && Turn(s.From, s.To, p) == 0
}

// Crosses reports whether each segment has its ends on different sides of the other. It is exact.
func (s Segment) Crosses(t Segment) bool {
	return Turn(s.From, s.To, t.From)*Turn(s.From, s.To, t.To) < 0 && Turn(t.From, t.To, s.From)*Turn(t.From, t.To, s.To) < 0
}

// AnyEdgeNear reports whether test is true of one of g's edges or points. It tries at least those within a
// distance of a box.
func (g *Prepared) AnyEdgeNear(box types.Box, distance float64, test func(Segment) bool) bool {
	if len(g.xy) == 0 {
		return false
	}
	tree := g.edges()
	return g.anyEdgeUnder(tree, tree.Root(), box, distance*distance, test)
}

func (g *Prepared) anyEdgeUnder(tree edgetree.Tree, n *edgetree.Node, box types.Box, reach float64, test func(Segment) bool) bool {
	if squaredGap(n.Box, box) > reach {
		return false
	}
	if !n.IsLeaf() {
		left, right := tree.Children(n)
		return g.anyEdgeUnder(tree, left, box, reach, test) || g.anyEdgeUnder(tree, right, box, reach, test)
	}
	for a, b := range segments(n, g.xy) {
		if test(Segment{a, b}) {
			return true
		}
	}
	return false
}

// HasEdgeWithin reports whether one of g's edges or points is at most a distance from p.
func (g *Prepared) HasEdgeWithin(p Point, distance float64) bool {
	return g.AnyEdgeNear(p.Box(), distance, func(s Segment) bool { return s.IsWithin(p, distance) })
}
