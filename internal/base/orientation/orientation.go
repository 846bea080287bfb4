// Package orientation tells and changes the direction of rings, given as interleaved x, y coordinates.
package orientation

import (
	"cmp"
	"math"
)

// Direction is the way a ring turns.
type Direction int

// The directions. Reversing a ring negates its direction.
const (
	CounterClockwise Direction = -1
	// Symmetric is the direction of a ring that reads the same both ways.
	Symmetric Direction = 0
	Clockwise Direction = 1
)

// Of returns the direction of a closed ring. It agrees with [PrestoClockwise] whenever that
// tells the ring from its reverse. A ring without area, for which it does not, is given a direction
// by its coordinates, so that orienting it has one outcome however often and from whichever winding.
func Of(ring []float64) Direction {
	sum, magnitude := trapezoids(ring)
	if IsSignCertain(sum, magnitude, len(ring)) {
		return Direction(cmp.Compare(sum, 0))
	}
	reverseSum := 0.0
	for i := len(ring) - 1; i >= 3; i -= 2 {
		reverseSum -= trapezoid(ring[i-3], ring[i-2], ring[i-1], ring[i])
	}
	order := cmp.Compare(sum, reverseSum)
	for i, j := 0, len(ring)-2; order == 0 && i < j; i, j = i+2, j-2 {
		order = cmp.Or(cmp.Compare(ring[j], ring[i]), cmp.Compare(ring[j+1], ring[i+1]))
	}
	return Direction(order)
}

// IsSignCertain reports whether a sum has its sign in whichever order the terms are added. magnitude is
// the sum of their absolute values, and each addition errs by at most 2^-53 of it.
func IsSignCertain(sum, magnitude float64, terms int) bool {
	return math.Abs(sum) > magnitude*float64(terms)*0x1p-52
}

// PrestoClockwise is the test by which Presto tells a shell from a hole in its serialized form.
// It is false both ways round for a flat ring, and rounding can make it true both ways for a sliver.
func PrestoClockwise(ring []float64) bool {
	sum, _ := trapezoids(ring)
	return sum > 0
}

func trapezoids(ring []float64) (sum, magnitude float64) {
	for ; len(ring) >= 4; ring = ring[2:] {
		term := trapezoid(ring[0], ring[1], ring[2], ring[3])
		sum += term
		magnitude += math.Abs(term)
	}
	return sum, magnitude
}

// The conversion stops the compiler from fusing the product with an addition, which would change its digits.
func trapezoid(x0, y0, x1, y1 float64) float64 { return float64((x1 - x0) * (y1 + y0)) }

// Reverse turns the order of the vertices round, in place.
func Reverse(xy []float64) {
	for i, j := 0, len(xy)-2; i < j; i, j = i+2, j-2 {
		xy[i], xy[i+1], xy[j], xy[j+1] = xy[j], xy[j+1], xy[i], xy[i+1]
	}
}

// IsBackwards reports whether a ring must be reversed to wind as Presto stores it:
// clockwise if it is a shell, and counter-clockwise if it is a hole.
func IsBackwards(ring []float64, isShell bool) bool {
	if isShell {
		return Of(ring) == CounterClockwise
	}
	return Of(ring) == Clockwise
}
