package planar

import "math"

// wide is a number of about 106 bits: the double nearest to it, and the rest.
type wide struct{ high, low float64 }

// wideSum is exact.
func wideSum(a, b float64) wide {
	sum := a + b
	taken := sum - a
	return wide{sum, (a - (sum - taken)) + (b - taken)}
}

func (a wide) plus(b wide) wide {
	sum := wideSum(a.high, b.high)
	return wideSum(sum.high, sum.low+a.low+b.low)
}

func (a wide) minus(b wide) wide { return a.plus(wide{-b.high, -b.low}) }

func (a wide) times(b wide) wide {
	product := float64(a.high * b.high)
	return wideSum(product, math.FMA(a.high, b.high, -product)+a.high*b.low+a.low*b.high)
}

func (a wide) over(b wide) wide {
	first := a.high / b.high
	return wideSum(first, a.minus(b.times(wide{high: first})).high/b.high)
}

// wideCrossing is [Crossing] without allocations. It is sure unless its error could reach halfway to another double.
func wideCrossing(a, b, c, d Point) (_ Point, isSure bool) {
	// Each step errs by under 2⁻¹⁰² of the size of its terms, and no term goes through more than five. Where the
	// divisor is within its limits, whatever underflows is below the least error.
	const relativeError, leastError, leastDivisor, mostDivisor = 0x1p-96, 0x1p-500, 0x1p-200, 0x1p200
	cdX, cdY := wideSum(d.X, -c.X), wideSum(d.Y, -c.Y)
	across := func(x, y wide) (cross wide, size float64) {
		left, right := x.times(cdY), y.times(cdX)
		return left.minus(right), math.Abs(left.high) + math.Abs(right.high)
	}
	abX, abY := wideSum(b.X, -a.X), wideSum(b.Y, -a.Y)
	part, partSize := across(wideSum(c.X, -a.X), wideSum(c.Y, -a.Y))
	whole, wholeSize := across(abX, abY)
	share, divisor := part.over(whole), math.Abs(whole.high)
	shareError := relativeError*(partSize+math.Abs(share.high)*wholeSize)/divisor + leastError
	isSure = leastDivisor < divisor && divisor < mostDivisor && wholeSize < 0x1p80*divisor
	ordinate := func(from float64, span wide) float64 {
		v := span.times(share).plus(wide{high: from})
		doubt := math.Abs(span.high)*shareError + relativeError*math.Abs(from) + leastError
		isSure = isSure && v.high+(v.low+doubt) == v.high && v.high+(v.low-doubt) == v.high && !math.IsInf(v.high, 0)
		return v.high
	}
	p := Point{ordinate(a.X, abX), ordinate(a.Y, abY)}
	return p, isSure
}
