package planar

import "math"

// LeastRectangle returns the corners of a rectangle of least area around a convex polygon, which has three or more
// corners, clockwise. One of its sides lies along an edge, so it tries each, while the corners that touch the
// other three sides move round.
func LeastRectangle(corners []Point) (rectangle [4]Point) {
	n, least := len(corners), math.Inf(1)
	var touching [3]int // ahead, across and behind
	for i, origin := range corners {
		edge := corners[(i+1)%n].Minus(origin)
		along := edge.Times(1 / edge.Length())
		across := along.Left().Times(-1)
		var reach [3]float64
		for side, direction := range [...]Point{along, across, along.Times(-1)} {
			at := max(i, touching[0], touching[side])
			// An edge's own direction is accurate where the distances of its ends are not.
			for at < i+n && corners[(at+1)%n].Minus(corners[at%n]).Dot(direction) >= 0 {
				at++
			}
			touching[side], reach[side] = at, corners[at%n].Minus(origin).Dot(direction)
		}
		if area := (reach[0] + reach[2]) * reach[1]; area < least {
			ahead, behind, width := along.Times(reach[0]), along.Times(-reach[2]), across.Times(reach[1])
			least, rectangle = area, [4]Point{origin.Plus(behind), origin.Plus(ahead), origin.Plus(ahead.Plus(width)), origin.Plus(behind.Plus(width))}
		}
	}
	return rectangle
}
