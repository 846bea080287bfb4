// Package planar answers exact questions about points, lines and polygons held as plain slices of
// interleaved x and y. Answers about coordinates that are not finite are arbitrary, but never a panic.
package planar

import (
	"math"
	"math/big"
)

// Point is a position in the plane.
type Point struct{ X, Y float64 }

func vertex(xy []float64, i int) Point { return Point{xy[2*i], xy[2*i+1]} }

const (
	// Each of the two products carries three roundings and their difference a fourth, so the
	// determinant is off by less than 4 × 2⁻⁵³ of the products' magnitudes.
	determinantError = 0x1p-51
	// Between these, a product of two ordinates and its rounding error are both normal numbers:
	// the error is a multiple of 2^(2×(-450-52)), which is above 2^-1022, and a sum of 12 is below 2^904.
	smallestOrdinary, largestOrdinary = 0x1p-450, 0x1p450
)

// Turn returns 1 if c lies to the left of the line from a to b, -1 if to the right, and 0 if on it.
// It is exact.
func Turn(a, b, c Point) int {
	left, right := float64((a.X-c.X)*(b.Y-c.Y)), float64((a.Y-c.Y)*(b.X-c.X))
	bound := determinantError*(math.Abs(left)+math.Abs(right)) + smallestOrdinary*smallestOrdinary
	if determinant := left - right; determinant > bound {
		return 1
	} else if determinant < -bound {
		return -1
	}
	return closeTurn(a, b, c)
}

func closeTurn(a, b, c Point) int {
	if (a.X == c.X || b.Y == c.Y) && (a.Y == c.Y || b.X == c.X) || a == b {
		return 0
	}
	for _, v := range [...]float64{a.X, a.Y, b.X, b.Y, c.X, c.Y} {
		if size := math.Abs(v); v != 0 && !(smallestOrdinary <= size && size <= largestOrdinary) {
			return rationalTurn(a, b, c)
		}
	}
	sum := exactDeterminant(a, b, c)
	return sum.sign()
}

func exactDeterminant(a, b, c Point) (sum exactSum) {
	sum.addProduct(a.X, b.Y)
	sum.addProduct(-a.X, c.Y)
	sum.addProduct(b.X, c.Y)
	sum.addProduct(-b.X, a.Y)
	sum.addProduct(c.X, a.Y)
	sum.addProduct(-c.X, b.Y)
	return sum
}

// SeemInLine reports whether GEOS and JTS may take three points for being in line. They work with 106 bits, and
// so can miss a turn of under 2⁻¹⁰⁰ of its terms, which takes ordinates of very different sizes.
func SeemInLine(a, b, c Point) bool {
	left, right := float64((a.X-c.X)*(b.Y-c.Y)), float64((a.Y-c.Y)*(b.X-c.X))
	if math.Abs(left-right) > determinantError*(math.Abs(left)+math.Abs(right)) {
		return false
	}
	sum, determinant := exactDeterminant(a, b, c), 0.0
	for _, term := range sum.terms {
		determinant += term
	}
	return math.Abs(determinant) < 0x1p-100*math.Abs((b.X-a.X)*(b.Y-a.Y))
}

// exactSum holds a sum without rounding, as doubles of growing magnitude whose bits do not overlap.
type exactSum struct {
	terms [12]float64
	n     int
}

func (s *exactSum) addProduct(a, b float64) {
	product := float64(a * b)
	s.add(math.FMA(a, b, -product))
	s.add(product)
}

func (s *exactSum) add(v float64) {
	for i, term := range s.terms[:s.n] {
		rounded := v + term
		fromTerm := rounded - v
		s.terms[i] = (v - (rounded - fromTerm)) + (term - fromTerm)
		v = rounded
	}
	s.terms[s.n] = v
	s.n++
}

func (s *exactSum) sign() int {
	for i := s.n - 1; i >= 0; i-- {
		if s.terms[i] > 0 {
			return 1
		} else if s.terms[i] < 0 {
			return -1
		}
	}
	return 0
}

// rationalTurn is Turn for any finite numbers, however large or small.
func rationalTurn(a, b, c Point) int {
	var differences [4]big.Rat
	for i, pair := range [4][2]float64{{a.X, c.X}, {b.Y, c.Y}, {a.Y, c.Y}, {b.X, c.X}} {
		from, less := new(big.Rat).SetFloat64(pair[0]), new(big.Rat).SetFloat64(pair[1])
		if from == nil || less == nil {
			return 0
		}
		differences[i].Sub(from, less)
	}
	left := new(big.Rat).Mul(&differences[0], &differences[1])
	return left.Cmp(new(big.Rat).Mul(&differences[2], &differences[3]))
}

// spansOverlap reports whether the closed intervals between a and b and between c and d overlap.
func spansOverlap(a, b, c, d float64) bool {
	if a > b {
		a, b = b, a
	}
	return (c <= b || d <= b) && (c >= a || d >= a)
}

// segmentsMeet reports whether two closed segments, which may have no length, share a point.
func segmentsMeet(a, b, c, d Point) bool {
	return spansOverlap(a.X, b.X, c.X, d.X) && spansOverlap(a.Y, b.Y, c.Y, d.Y) &&
		Turn(a, b, c)*Turn(a, b, d) <= 0 && Turn(c, d, a)*Turn(c, d, b) <= 0
}
