package standard

import (
	"math/big"
	"math/bits"

	"github.com/apache/arrow-go/v18/arrow/decimal128"

	"github.com/rhumb-geo/rhumb/types"
)

// unscaled is a decimal of up to 38 digits without its point.
type unscaled = decimal128.Num

// computable returns the decimal type in which arithmetic takes an integer or a decimal, and nil for any other
// type. A decimal that is wider than Presto's is left to be taken for a double.
func computable(t *types.Type) *types.Type {
	if t == types.Unknown {
		return types.DecimalType(1, 0)
	}
	if t = t.AsDecimal(); t != nil && t.Precision() <= types.DecimalDigits {
		return t
	}
	return nil
}

func isComputableDecimal(t *types.Type) bool { return t.IsDecimal() && computable(t) != nil }

// decimalOf returns the type of a result, which has no more digits than Presto's.
func decimalOf(precision, scale int) *types.Type {
	return types.DecimalType(min(max(precision, 1), types.DecimalDigits), scale)
}

func wholeDigits(t *types.Type) int { return t.Precision() - t.Scale() }

func isShort(t *types.Type) bool { return t.Physical() == types.Bigint }

// decimals reads and writes a column of either physical type.
type decimals struct {
	short []int64
	long  []unscaled
	at    []int32
}

func decimalsOf(column *types.Column) decimals {
	if isShort(column.Type()) {
		return decimals{short: types.Values[int64](column), at: column.Positions()}
	}
	return decimals{long: types.Values[unscaled](column), at: column.Positions()}
}

func (d *decimals) get(row int32) unscaled {
	if d.long == nil {
		return widened(d.short[d.at[row]])
	}
	return d.long[d.at[row]]
}

func (d *decimals) set(row int32, x unscaled) {
	if d.long == nil {
		d.short[row] = int64(x.LowBits())
	} else {
		d.long[row] = x
	}
}

func widened(x int64) unscaled { return decimal128.New(x>>63, uint64(x)) }

func isNegative(x unscaled) bool { return x.HighBits() < 0 }

func negatedIf(negative bool, x unscaled) unscaled {
	if negative {
		return x.Negate()
	}
	return x
}

func magnitude(x unscaled) unscaled { return negatedIf(isNegative(x), x) }

func powerOfTen(digits int) unscaled { return decimal128.GetScaleMultiplier(digits) }

// fits reports whether x has at most that many digits. The least int128, which has no magnitude, does not.
func fits(x unscaled, digits int) bool {
	x = magnitude(x)
	return !isNegative(x) && x.Less(powerOfTen(digits))
}

// scaleUp appends zeros to x. ok is false if it then has more than 38 digits.
func scaleUp(x unscaled, zeros int) (_ unscaled, ok bool) {
	if zeros > types.DecimalDigits {
		return x, x == unscaled{}
	}
	return x.Mul(powerOfTen(zeros)), fits(x, types.DecimalDigits-zeros)
}

// product reports false if it overflows 127 bits.
func product(x, y unscaled) (_ unscaled, ok bool) {
	large, small := magnitude(x), magnitude(y)
	if small.HighBits() != 0 {
		large, small = small, large
	}
	carry, low := bits.Mul64(large.LowBits(), small.LowBits())
	lost, high := bits.Mul64(uint64(large.HighBits()), small.LowBits())
	high, carry = bits.Add64(high, carry, 0)
	return negatedIf(isNegative(x) != isNegative(y), decimal128.New(int64(high), low)),
		small.HighBits() == 0 && lost|carry|high>>63 == 0
}

// rounding says whether a quotient that is not whole moves away from zero.
type rounding func(negative, halfOrMore bool) bool

func toNearest(_, halfOrMore bool) bool { return halfOrMore }
func towardZero(_, _ bool) bool         { return false }
func downward(negative, _ bool) bool    { return negative }
func upward(negative, _ bool) bool      { return !negative }

// divideMagnitudes takes two numbers that are not negative, of which y is not zero.
func divideMagnitudes(x, y unscaled) (whole, left unscaled) {
	if y.HighBits() != 0 {
		return x.Div(y)
	}
	high, rest := bits.Div64(0, uint64(x.HighBits()), y.LowBits())
	low, rest := bits.Div64(rest, x.LowBits(), y.LowBits())
	return decimal128.New(int64(high), low), decimal128.FromU64(rest)
}

func quotient(x, y unscaled, movesAway rounding) unscaled {
	negative, divisor := isNegative(x) != isNegative(y), magnitude(y)
	whole, left := divideMagnitudes(magnitude(x), divisor)
	if left != (unscaled{}) && movesAway(negative, !left.Less(divisor.Sub(left))) {
		whole = whole.Add(widened(1))
	}
	return negatedIf(negative, whole)
}

// The functions below are for the few numbers that pass 128 bits on their way.

// bigShift appends zeros to x, or for a negative count drops digits and rounds to the nearest.
func bigShift(x *big.Int, zeros int) *big.Int {
	power := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(max(zeros, -zeros))), nil)
	if zeros < 0 {
		return bigQuotient(x, power)
	}
	return power.Mul(x, power)
}

// bigQuotient rounds to the nearest, and a half away from zero.
func bigQuotient(x, y *big.Int) *big.Int {
	whole, left := new(big.Int).QuoRem(x, y, new(big.Int))
	if left.Lsh(left, 1).CmpAbs(y) >= 0 {
		whole.Add(whole, big.NewInt(int64(x.Sign()*y.Sign())))
	}
	return whole
}

// fromBig reports false if x needs more than 127 bits.
func fromBig(x *big.Int) (_ unscaled, ok bool) {
	if x.BitLen() > 127 {
		return unscaled{}, false
	}
	return decimal128.FromBigInt(x), true
}
