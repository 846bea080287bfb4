package tiles

import "math"

// Go's sin, exp, log and atan often differ from Java's in the last bit, which moves a point on a
// tile's edge into the next row. Java's first three are all but correctly rounded, so these round
// correctly, by working in twice the precision. Each takes only the range that the map needs.

// wide is the unevaluated sum of a number and its rounding error.
type wide struct{ high, low float64 }

func exactSum(a, b float64) wide {
	sum := a + b
	fromB := sum - a
	return wide{sum, (a - (sum - fromB)) + (b - fromB)}
}

func (w wide) timesPlus(x, addend float64) wide {
	product := float64(w.high * x)
	sum := exactSum(product, addend)
	sum.low += math.FMA(w.high, x, -product) + w.low*x
	return sum
}

func (w wide) over(divisor float64) wide {
	quotient := w.high / divisor
	return exactSum(quotient, (math.FMA(-quotient, divisor, w.high)+w.low)/divisor)
}

// series sums signs[k%4] x^k / k! to 64 bits or better, for |x| up to π/2.
func series(x float64, signs [4]float64) wide {
	// Scaled by 22!, the last factorial that a double holds exactly, the coefficients are whole.
	const degree = 22
	sum, coefficient := wide{high: signs[degree%4] + signs[(degree+1)%4]*x/(degree+1)}, 1.0
	for k := degree; k > 0; k-- {
		coefficient *= float64(k)
		sum = sum.timesPlus(x, signs[(k-1)%4]*coefficient)
	}
	return sum.over(coefficient)
}

func roundedSin(x float64) float64 { return series(x, [4]float64{0, 1, 0, -1}).high }

func roundedExp(x float64) float64 { return wideExp(x).high }

func wideExp(x float64) wide {
	// ln2High has few enough bits that its multiples, and x less them, are exact.
	const ln2High = 0x1.62e42feep-1
	doublings := math.Round(x / math.Ln2)
	reduced := exactSum(x-doublings*ln2High, -doublings*(math.Ln2-ln2High))
	e := series(reduced.high, [4]float64{1, 1, 1, 1})
	e = exactSum(e.high, e.low+e.high*reduced.low)
	scale := math.Ldexp(1, int(doublings))
	return wide{e.high * scale, e.low * scale}
}

// roundedLog improves Go's logarithm by one step of Newton's method.
func roundedLog(x float64) float64 {
	guess := math.Log(x)
	e := wideExp(guess)
	return guess + (x-e.high-e.low)/x
}

// javaAtan is not correctly rounded. Java's specification fixes its atan, for x >= 0, as this
// reduction to the nearest of four known angles, and this polynomial.
func javaAtan(x float64) float64 {
	var known wide
	switch {
	case x < 7.0/16:
	case x < 11.0/16:
		known, x = wide{4.63647609000806093515e-01, 2.26987774529616870924e-17}, (2*x-1)/(2+x)
	case x < 19.0/16:
		known, x = wide{7.85398163397448278999e-01, 3.06161699786838301793e-17}, (x-1)/(x+1)
	case x < 39.0/16:
		known, x = wide{9.82793723247329054082e-01, 1.39033110312309984516e-17}, (x-1.5)/(1+float64(1.5*x))
	default:
		known, x = wide{1.57079632679489655800e+00, 6.12323399573676603587e-17}, -1/x
	}
	square := x * x
	fourth := square * square
	added := horner(fourth, 1.62858201153657823623e-02, 4.97687799461593236017e-02, 6.66107313738753120669e-02,
		9.09088713343650656196e-02, 1.42857142725034663711e-01, 3.33333333333329318027e-01)
	subtracted := horner(fourth, 3.65315727442169155270e-02, 5.83357013379057348645e-02, 7.69187620504482999495e-02,
		1.11111104054623557880e-01, 1.99999999998764832476e-01)
	shortfall := float64(x * (float64(square*added) - float64(fourth*subtracted)))
	return known.high - (shortfall - known.low - x)
}

// horner takes the highest coefficient first. Conversions, here and above, forbid fused operations.
func horner(x float64, coefficients ...float64) (sum float64) {
	for _, coefficient := range coefficients {
		sum = float64(sum*x) + coefficient
	}
	return sum
}
