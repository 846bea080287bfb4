package planar

import (
	"math"
	"math/big"
)

// exact is a number that sums and products never round. The functions here take finite ordinates.
type exact struct{ *big.Float }

func unrounded() *big.Float { return new(big.Float).SetPrec(big.MaxPrec) }

func exactly(v float64) exact { return exact{big.NewFloat(v)} }

func (a exact) plus(b exact) exact  { return exact{unrounded().Add(a.Float, b.Float)} }
func (a exact) minus(b exact) exact { return exact{unrounded().Sub(a.Float, b.Float)} }
func (a exact) times(b exact) exact { return exact{unrounded().Mul(a.Float, b.Float)} }

// offset returns the double nearest to origin + dividend/divisor.
func offset(origin float64, dividend, divisor exact) float64 {
	const doubleBits = 53
	v, _ := new(big.Float).SetPrec(doubleBits).Quo(exactly(origin).times(divisor).plus(dividend).Float, divisor.Float).Float64()
	return v + 0 // not -0
}

type exactVector struct{ x, y exact }

func exactSpan(from, to Point) exactVector {
	return exactVector{exactly(to.X).minus(exactly(from.X)), exactly(to.Y).minus(exactly(from.Y))}
}

func (u exactVector) cross(v exactVector) exact { return u.x.times(v.y).minus(u.y.times(v.x)) }
func (u exactVector) square() exact             { return u.x.times(u.x).plus(u.y.times(u.y)) }

// Crossing returns the doubles nearest to where the line through a and b crosses that through c and d, which is
// not parallel. So all lines through one point give the same.
func Crossing(a, b, c, d Point) Point {
	if p, isSure := wideCrossing(a, b, c, d); isSure {
		return p
	}
	return exactCrossing(a, b, c, d)
}

func exactCrossing(a, b, c, d Point) Point {
	ab, cd := exactSpan(a, b), exactSpan(c, d)
	part, whole := exactSpan(a, c).cross(cd), ab.cross(cd)
	return Point{offset(a.X, ab.x.times(part), whole), offset(a.Y, ab.y.times(part), whole)}
}

// Circumcentre returns the doubles nearest to the centre of the circle through three points that are not in line.
func Circumcentre(a, b, c Point) Point {
	ab, ac := exactSpan(a, b), exactSpan(a, c)
	bb, cc, divisor := ab.square(), ac.square(), ab.cross(ac).times(exactly(2))
	return Point{
		offset(a.X, ac.y.times(bb).minus(ab.y.times(cc)), divisor),
		offset(a.Y, ab.x.times(cc).minus(ac.x.times(bb)), divisor),
	}
}

// IsInCircle reports whether p lies inside the circle through a, b and c, which turn left. It is exact.
func IsInCircle(a, b, c, p Point) bool {
	corners := [...]Point{a, b, c, a, b}
	var determinant, magnitude float64
	for i := range 3 {
		u, v := corners[i+1], corners[i+2]
		lift, left, right := squaredDistance(corners[i], p), (u.X-p.X)*(v.Y-p.Y), (u.Y-p.Y)*(v.X-p.X)
		determinant += lift * (left - right)
		magnitude += lift * (math.Abs(left) + math.Abs(right))
	}
	// No term goes through more than 11 roundings of 2⁻⁵³, and 2⁻⁴⁹ is 16. Between the two limits, what
	// underflows is far below that.
	const relativeError, least, most = 0x1p-49, 0x1p-300, 0x1p300
	if least < magnitude && magnitude < most && math.Abs(determinant) > relativeError*magnitude {
		return determinant > 0
	}
	u, v, w := exactSpan(p, a), exactSpan(p, b), exactSpan(p, c)
	return u.square().times(v.cross(w)).plus(v.square().times(w.cross(u))).plus(w.square().times(u.cross(v))).Sign() > 0
}
