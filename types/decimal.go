package types

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"sync"

	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/decimal256"
)

// The most digits that each of a decimal's physical types holds.
const (
	// ShortDecimalDigits fit a [Bigint].
	ShortDecimalDigits = 18
	// DecimalDigits fit an [Int128]. It is Presto's limit, and that of arithmetic.
	DecimalDigits = 38
	// WideDecimalDigits fit an [Int256]. Only a file's column has so many.
	WideDecimalDigits = 76
)

// The physical types that only store others, and that no statement can name.
var (
	// Int128 holds [decimal128.Num] values.
	Int128 = physical[decimal128.Num]("int128", nil, Orderable(), WithHooks(compareInt128s, hashInt128s))
	// Int256 holds [decimal256.Num] values.
	Int256 = physical[decimal256.Num]("int256", nil, Orderable(), WithHooks(compareInt256s, hashInt256s))
)

var decimalTypes sync.Map // by [2]int{precision, scale}

// DecimalType returns decimal(precision, scale), and the same pointer each time. A value is stored without its
// point, as the narrowest of [Bigint], [Int128] and [Int256] that holds the precision; [DecimalAt] reads any of them.
// It panics unless 0 <= scale <= precision, and precision is from 1 to [WideDecimalDigits].
func DecimalType(precision, scale int) *Type {
	key := [2]int{precision, scale}
	if known, ok := decimalTypes.Load(key); ok {
		return known.(*Type)
	}
	name := fmt.Sprintf("decimal(%d,%d)", precision, scale)
	var t *Type
	switch {
	case precision < 1 || precision > WideDecimalDigits || scale < 0 || scale > precision:
		panic("there is no type " + name)
	case precision <= ShortDecimalDigits:
		t = Define[int64](name, Bigint, Orderable())
	case precision <= DecimalDigits:
		t = define[decimal128.Num](name, Int128, Orderable())
	default:
		t = define[decimal256.Num](name, Int256, Orderable())
	}
	t.isDecimal, t.precision, t.scale = true, precision, scale
	t.box = func(c *Column, position int32) any { return decimalIn(c, position) }
	known, _ := decimalTypes.LoadOrStore(key, t)
	return known.(*Type)
}

// IsDecimal reports whether t is from [DecimalType].
func (t *Type) IsDecimal() bool { return t.isDecimal }

// AsDecimal returns the decimal type that holds every value of an integer or decimal type, and nil for any other.
func (t *Type) AsDecimal() *Type {
	if t.isDecimal {
		return t
	}
	if digits := integerDigits[t]; digits > 0 {
		return DecimalType(digits, 0)
	}
	return nil
}

var integerDigits = map[*Type]int{Tinyint: 3, Smallint: 5, Integer: 10, Bigint: 19}

// Precision returns a decimal's digits, or the digits that a time or timestamp has of a second's fraction.
// It is 0 for other types.
func (t *Type) Precision() int { return t.precision }

// Scale returns a decimal's digits after the point, and 0 for other types.
func (t *Type) Scale() int { return t.scale }

// Decimal is the number Unscaled / 10^Scale.
type Decimal struct {
	Unscaled decimal256.Num
	Scale    int
}

// DecimalAt returns a row that is not NULL of a decimal column.
func DecimalAt(c *Column, row int32) Decimal { return decimalIn(c, c.Positions()[row]) }

func decimalIn(c *Column, position int32) Decimal {
	switch values := c.values.(type) {
	case []int64:
		return Decimal{decimal256.FromI64(values[position]), c.typ.scale}
	case []decimal128.Num:
		return Decimal{decimal256.FromDecimal128(values[position]), c.typ.scale}
	default:
		return Decimal{Values[decimal256.Num](c)[position], c.typ.scale}
	}
}

func (d Decimal) short() (unscaled int64, ok bool) {
	unscaled = int64(d.Unscaled.LowBits())
	return unscaled, decimal256.FromI64(unscaled) == d.Unscaled
}

// String returns every digit of the scale, as in "-0.50".
func (d Decimal) String() string { return string(d.Append(nil)) }

// Append appends the text of [Decimal.String].
func (d Decimal) Append(dst []byte) []byte {
	first := len(dst)
	if unscaled, ok := d.short(); ok {
		dst = strconv.AppendInt(dst, unscaled, 10)
	} else {
		dst = d.Unscaled.BigInt().Append(dst, 10)
	}
	if d.Scale == 0 {
		return dst
	}
	if dst[first] == '-' {
		first++
	}
	for len(dst)-first <= d.Scale {
		dst = slices.Insert(dst, first, '0')
	}
	return slices.Insert(dst, len(dst)-d.Scale, '.')
}

// Float64 returns the nearest double.
func (d Decimal) Float64() float64 {
	// One division is correctly rounded while both operands are exact, as integers are up to 2^53
	// and powers of ten up to 10^22, since 5^22 < 2^53.
	if unscaled, ok := d.short(); ok && -1<<53 <= unscaled && unscaled <= 1<<53 && d.Scale <= 22 {
		return float64(unscaled) / math.Pow10(d.Scale)
	}
	nearest, _ := new(big.Rat).SetFrac(d.Unscaled.BigInt(), decimal256.GetScaleMultiplier(d.Scale).BigInt()).Float64()
	return nearest
}

func compareInt128s(a, b []decimal128.Num, out []int8) {
	for i := range out {
		out[i] = oneIf(b[i].Less(a[i])) - oneIf(a[i].Less(b[i]))
	}
}

func hashInt128s(values []decimal128.Num, out []uint64) {
	for i, value := range values {
		out[i] = hashWords(value.HighBits(), value.LowBits())
	}
}

func hashWords(high int64, low uint64) uint64 { return hashBigint(int64(hashBigint(high) ^ low)) }

func compareInt256s(a, b []decimal256.Num, out []int8) {
	for i := range out {
		out[i] = int8(a[i].Cmp(b[i]))
	}
}

func hashInt256s(values []decimal256.Num, out []uint64) {
	for i, value := range values {
		out[i] = 0
		for _, word := range value.Array() {
			out[i] = hashBigint(int64(out[i] ^ word))
		}
	}
}
