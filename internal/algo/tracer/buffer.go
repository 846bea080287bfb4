package tracer

import (
	"math"
	"slices"

	"github.com/rhumb-geo/rhumb/internal/algo/planar"
	"github.com/rhumb-geo/rhumb/types"
)

// A buffer is what a curve goes around that keeps the distance to the left of each path. To have
// Presto's and GEOS's vertices, the curve takes the liberties that theirs does, at these shares of the distance.
const (
	// Vertices of the curve that are nearer than this to the one before are dropped.
	leastStep = 1e-4
	// A corner whose two offsets end nearer than this gets just one vertex.
	leastOuterGap, leastInnerGap = 1e-3, 1e-3
	// Dents in the input are ignored below this size.
	leastDent = 0.01
	// Offsets that miss each other at an inner corner are joined by way of points this far towards it.
	// GEOS weighs the offset's end 80 to 1 against the corner.
	innerDetour = 1.0 / 81

	// A pass can drop every other vertex of a dent, so most inputs need few. This many keep the time linear.
	mostPasses = 64
	// Presto has 8 segments to a quarter circle.
	circleSegments = 4 * 8
	arcStep        = 2 * math.Pi / circleSegments
)

// circle holds the steps of a clockwise turn.
var circle = func() (steps [circleSegments]point) {
	for i := range steps {
		sin, cos := math.Sincos(-float64(i) * arcStep)
		if i%(circleSegments/4) == 0 {
			sin, cos = math.Round(sin), math.Round(cos)
		}
		steps[i] = point{X: cos, Y: sin}
	}
	return steps
}()

// Buffer returns the area within a positive distance of some points, lines or clockwise shells, or
// declines. pathEnds is empty for points.
func (t *Tracer) Buffer(xy []float64, pathEnds []int32, areShells bool, distance float64) (Area, bool) {
	t.reset()
	o := &t.offset
	o.distance = distance
	if !(smallestScale <= distance && distance <= largestScale) {
		return Area{}, false
	}
	parts := len(pathEnds)
	if parts == 0 {
		parts = len(xy) / 2
	}
	for i := range parts {
		o.curve = o.curve[:0]
		if len(pathEnds) == 0 {
			o.aroundPoint(planar.Points(xy)[i])
		} else if !o.aroundPath(Area{XY: xy, PathEnds: pathEnds}.ring(i), areShells) {
			return Area{}, false
		}
		t.addPath(append(o.curve, o.curve[0]), 0, true)
	}
	area, ok := t.trace(positiveWinding)
	// More polygons than parts are specks that the liberties have left, which GEOS knows how to weed.
	return area, ok && len(area.PolygonEnds) > 0 && len(area.PolygonEnds) <= parts
}

// Disc returns the buffer of a point, or declines if rounding could dent it. So it needs no check.
func Disc(arena *types.Arena, centre point, distance float64) (types.Geometry, bool) {
	// A vertex stands out 2% of the distance from its neighbours' chord, and that is then over 2⁷ roundings.
	const leastShare = 0x1p-40
	if !(smallestScale <= distance && distance <= largestScale && leastShare*(math.Abs(centre.X)+math.Abs(centre.Y)) <= distance) {
		return types.Geometry{}, false
	}
	ring := planar.Points(arena.Floats(2 * (circleSegments + 1)))
	for i := range ring {
		ring[i] = centre.Plus(circle[i%circleSegments].Times(distance))
	}
	return arena.Polygon(planar.Ordinates(ring), append(arena.Ints(1)[:0], int32(len(ring)))), true
}

// offsetter draws the curve around one part.
type offsetter struct {
	distance    float64
	curve       []point
	input, side []point
}

// turned returns v rotated by the angle whose cosine and sine are in by.
func turned(v, by point) point { return point{X: v.X*by.X - v.Y*by.Y, Y: v.X*by.Y + v.Y*by.X} }

func (o *offsetter) areWithin(a, b point, share float64) bool {
	gap, limit := a.Minus(b), share*o.distance
	return gap.Dot(gap) < limit*limit
}

func (o *offsetter) add(p point) {
	if n := len(o.curve); n == 0 || !o.areWithin(p, o.curve[n-1], leastStep) {
		o.curve = append(o.curve, p)
	}
}

// shift returns the vector from the edge between a and b to its offset.
func (o *offsetter) shift(a, b point) point {
	along := b.Minus(a)
	length := math.Sqrt(along.Dot(along))
	return point{X: -o.distance * along.Y / length, Y: o.distance * along.X / length}
}

func (o *offsetter) aroundPoint(centre point) {
	for _, step := range circle {
		o.curve = append(o.curve, centre.Plus(step.Times(o.distance)))
	}
}

func (o *offsetter) aroundPath(path []point, isShell bool) bool {
	o.input = slices.Compact(append(o.input[:0], path...))
	n := len(o.input)
	// A closed line has a curve on each side, and the inner one may vanish.
	if n < 2 || isShell != (o.input[0] == o.input[n-1]) || isShell && n < 4 {
		return false
	}
	if !o.smooth(1) {
		return false
	}
	if isShell {
		if _, turn := planar.Westmost(o.input); turn >= 0 {
			return false
		}
		o.side = slices.Insert(o.side, 0, o.side[len(o.side)-2])
		return o.alongSide() && len(o.curve) > 0
	}
	if !o.alongSide() {
		return false
	}
	o.aroundEnd()
	smoothed := o.smooth(-1)
	slices.Reverse(o.side)
	if !smoothed || !o.alongSide() {
		return false
	}
	o.aroundEnd()
	return true
}

// smooth sets side to the input without its dents: the tiny corners that turn the given way.
// Each pass leaves both neighbours of a dropped vertex, and the first edge stays. It gives up
// rather than take quadratic time.
func (o *offsetter) smooth(turn int) bool {
	o.side = append(o.side[:0], o.input...)
	for range mostPasses {
		kept, n := 2, len(o.side)
		for i := 2; i < n; i++ {
			if i+1 < n && o.isDent(o.side[kept-1], o.side[i], o.side[i+1], turn) {
				i++
			}
			o.side[kept] = o.side[i]
			kept++
		}
		o.side = o.side[:kept]
		if kept == n {
			return true
		}
	}
	return false
}

func (o *offsetter) isDent(before, corner, after point, turn int) bool {
	return o.areWithin(before, corner, leastDent) && planar.Turn(before, corner, after) == turn
}

// alongSide adds the corners of the side's offset. It gives up where the side doubles back on itself.
func (o *offsetter) alongSide() bool {
	in := o.shift(o.side[0], o.side[1])
	for i := 2; i < len(o.side); i++ {
		before, corner, after := o.side[i-2], o.side[i-1], o.side[i]
		out := o.shift(corner, after)
		switch turn := planar.Turn(before, corner, after); {
		case turn < 0:
			o.outerCorner(corner, in, out)
		case turn > 0:
			o.innerCorner(before, corner, after, in, out)
		case !(in.Dot(out) > 0):
			return false
		}
		in = out
	}
	return true
}

func (o *offsetter) outerCorner(corner, in, out point) {
	o.add(corner.Plus(in))
	if o.areWithin(in, out, leastOuterGap) {
		return
	}
	// An angle of under one and a half steps gets no vertex in between. Most are, and need no trigonometry.
	const surelyOneStep = 0.96 // just over cos(1.5 × arcStep), which is 0.957
	if cosine := in.Dot(out); cosine < surelyOneStep*o.distance*o.distance {
		angle := math.Atan2(math.Abs(in.Cross(out)), cosine)
		segments := min(max(int(angle/arcStep+0.5), 1), circleSegments) // whatever a NaN converts to
		sin, cos := math.Sincos(-angle / float64(segments))
		for range segments - 1 {
			in = turned(in, point{X: cos, Y: sin})
			o.add(corner.Plus(in))
		}
	}
	o.add(corner.Plus(out))
}

func (o *offsetter) innerCorner(before, corner, after, in, out point) {
	// The two offsets cross on the corner's bisector, if both are long enough to get there.
	meeting := in.Plus(out).Times(o.distance * o.distance / (o.distance*o.distance + in.Dot(out)))
	back := meeting.Minus(in)
	edge, next := corner.Minus(before), after.Minus(corner)
	switch {
	case back.Dot(back) <= min(edge.Dot(edge), next.Dot(next)):
		o.add(corner.Plus(meeting))
	case o.areWithin(in, out, leastInnerGap):
		o.add(corner.Plus(in))
	default:
		o.add(corner.Plus(in))
		o.add(corner.Plus(in.Times(1 - innerDetour)))
		o.add(corner.Plus(out.Times(1 - innerDetour)))
		o.add(corner.Plus(out))
	}
}

// aroundEnd adds the half circle around the side's last vertex.
func (o *offsetter) aroundEnd() {
	end := o.side[len(o.side)-1]
	shift := o.shift(o.side[len(o.side)-2], end)
	for _, step := range circle[:circleSegments/2+1] {
		o.add(end.Plus(turned(shift, step)))
	}
}

// CapsuleVertices is the most vertices in a [Capsule].
const CapsuleVertices = circleSegments + 7

// Capsule returns the closed, clockwise ring at a distance around an edge, which may have no length. It is a convex
// hull, so that rounding cannot make it cross itself. The vertices of its arcs lie in fixed directions, so that
// two edges that meet have the same ones there.
func Capsule(from, to planar.Point, distance float64) []planar.Point {
	steps := circle[:]
	if length := to.Minus(from).Length(); length > 0 {
		side := to.Minus(from).Left().Times(1 / length)
		steps = append(slices.Clip(steps), side, side.Times(-1))
	}
	var hull planar.Hull
	for _, step := range steps {
		hull.Add(planar.Ordinates([]point{from.Plus(step.Times(distance)), to.Plus(step.Times(distance))}))
	}
	corners := hull.Corners()
	return append(corners, corners[0])
}
