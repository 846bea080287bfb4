package standard

import (
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow/decimal256"

	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

func decimalCasts() []registry.Function {
	return []registry.Function{
		cast("Converts a number, a boolean or text to a decimal. A half rounds away from zero.",
			"CAST('1.25' AS decimal(5, 1))", "1.3", binding("T -> decimal", castToDecimal)),
		cast("Converts a decimal to another type of number, to boolean or to text. A half rounds away from zero.",
			"CAST(DECIMAL '-2.5' AS integer)", "-3", binding("decimal -> T", castFromDecimal)),
	}
}

func castToDecimal(_ *registry.Registry, args []*types.Type, to *types.Type) (implementation, error) {
	if to == nil || !to.IsDecimal() {
		return noMatch()
	}
	switch from := args[0]; from {
	case types.Tinyint:
		return integerToDecimal[int8](from, to), nil
	case types.Smallint:
		return integerToDecimal[int16](from, to), nil
	case types.Integer:
		return integerToDecimal[int32](from, to), nil
	case types.Bigint:
		return integerToDecimal[int64](from, to), nil
	case types.Real:
		return decimalByText(from, to, func(x float32) string { return strconv.FormatFloat(float64(x), 'g', -1, 32) }), nil
	case types.Double:
		return decimalByText(from, to, func(x float64) string { return strconv.FormatFloat(x, 'g', -1, 64) }), nil
	case types.Boolean:
		return decimalByText(from, to, func(x bool) string { return strconv.Itoa(int(oneIf[int8](x))) }), nil
	case types.Varchar:
		return decimalByText(from, to, func(text string) string { return text }), nil
	default:
		return rescaleDecimal(from, to)
	}
}

func outOfRange(value any, t *types.Type) error {
	return fmt.Errorf("%.100s is out of range for %s", fmt.Sprint(value), t)
}

// integerToDecimal is also for a short decimal that gains places. Most such casts are implicit and cannot
// fail, so those have their own loop.
func integerToDecimal[T integer](from, to *types.Type) implementation {
	zeros := to.Scale() - from.Scale()
	if isShort(to) && wholeDigits(from.AsDecimal()) <= wholeDigits(to) {
		factor := int64(powerOfTen(zeros).LowBits())
		return columnar(func(_ *env, args []*types.Column, rows []int32, out *types.Column) {
			values, at := open[T](args[0])
			results := types.Values[int64](out)
			for _, row := range rows {
				results[row] = int64(values[at[row]]) * factor
			}
		}, to, from)
	}
	return columnar(func(env *env, args []*types.Column, rows []int32, out *types.Column) {
		values, at := open[T](args[0])
		shiftInto(env, args[0], rows, out, func(row int32) unscaled { return widened(int64(values[at[row]])) })
	}, to, from)
}

func rescaleDecimal(from, to *types.Type) (implementation, error) {
	switch {
	case !from.IsDecimal():
		return noMatch()
	case isShort(from) && from.Scale() <= to.Scale():
		return integerToDecimal[int64](from, to), nil
	case !isComputableDecimal(from):
		return decimalByBig(from, to, func(column *types.Column, row int32) (*big.Int, error) {
			return bigShift(types.DecimalAt(column, row).Unscaled.BigInt(), to.Scale()-from.Scale()), nil
		}), nil
	}
	return columnar(func(env *env, args []*types.Column, rows []int32, out *types.Column) {
		values := decimalsOf(args[0])
		shiftInto(env, args[0], rows, out, values.get)
	}, to, from), nil
}

// shiftInto gives out the values of a column, which get reads without their point.
func shiftInto(env *env, column *types.Column, rows []int32, out *types.Column, get func(row int32) unscaled) {
	to := out.Type()
	zeros := to.Scale() - column.Type().Scale()
	if !isComputableDecimal(to) {
		for _, row := range rows {
			if !storeBig(out, row, bigShift(get(row).BigInt(), zeros)) {
				env.Fail(out, row, outOfRange(column.Value(row), to))
			}
		}
		return
	}
	results := decimalsOf(out)
	for _, row := range rows {
		x, ok := get(row), true
		if zeros > 0 {
			x, ok = scaleUp(x, zeros)
		} else if zeros < 0 {
			x = quotient(x, powerOfTen(-zeros), toNearest)
		}
		results.set(row, x)
		if !ok || !fits(x, to.Precision()) {
			env.Fail(out, row, outOfRange(column.Value(row), to))
		}
	}
}

// storeBig reports false if x has more digits than the column's type.
func storeBig(out *types.Column, row int32, x *big.Int) bool {
	if x.BitLen() > 255 || !decimal256.FromBigInt(x).FitsInPrecision(int32(out.Type().Precision())) {
		return false
	}
	if long, ok := fromBig(x); ok && isComputableDecimal(out.Type()) {
		results := decimalsOf(out)
		results.set(row, long)
	} else {
		types.Values[decimal256.Num](out)[row] = decimal256.FromBigInt(x)
	}
	return true
}

// decimalByBig implements a cast by a function that gives a row's unscaled result.
func decimalByBig(from, to *types.Type, convert func(column *types.Column, row int32) (*big.Int, error)) implementation {
	return columnar(func(env *env, args []*types.Column, rows []int32, out *types.Column) {
		for _, row := range rows {
			if x, err := convert(args[0], row); err != nil {
				env.Fail(out, row, err)
			} else if !storeBig(out, row, x) {
				env.Fail(out, row, outOfRange(args[0].Value(row), to))
			}
		}
	}, to, from)
}

// decimalByText reads a value's text, so that a double is its shortest digits, as in Presto.
func decimalByText[T any](from, to *types.Type, textOf func(T) string) implementation {
	return decimalByBig(from, to, func(column *types.Column, row int32) (*big.Int, error) {
		return parseDecimal(textOf(types.At[T](column, row)), to.Scale())
	})
}

// parseDecimal reads digits with a sign, a point and an exponent, all optional, and rounds them to a scale.
// A number that is too large for any decimal gives another that is.
func parseDecimal(text string, scale int) (*big.Int, error) {
	number, power, hasPower := strings.Cut(strings.ToLower(text), "e")
	exponent, err := strconv.ParseInt(power, 10, 32)
	number, negative := strings.CutPrefix(number, "-")
	if !negative {
		number = strings.TrimPrefix(number, "+")
	}
	whole, fraction, _ := strings.Cut(number, ".")
	digits := whole + fraction
	if hasPower && err != nil || digits == "" || strings.Trim(digits, "0123456789") != "" {
		return nil, fmt.Errorf("%.100q is not a valid decimal", text)
	}
	// Only the first dropped digit decides the rounding, so neither a long text nor its exponent costs more.
	digits = strings.TrimLeft(digits, "0")
	kept := int(min(max(int64(len(digits)-len(fraction)+scale)+exponent, -1), types.WideDecimalDigits+1))
	digits = digits[:min(len(digits), kept+1)]
	x, _ := new(big.Int).SetString("0"+digits, 10)
	if negative {
		x.Neg(x)
	}
	return bigShift(x, kept-len(digits)), nil
}

func castFromDecimal(_ *registry.Registry, args []*types.Type, to *types.Type) (implementation, error) {
	from := args[0]
	if !from.IsDecimal() {
		return noMatch()
	}
	switch to {
	case types.Tinyint:
		return decimalToInteger[int8](from), nil
	case types.Smallint:
		return decimalToInteger[int16](from), nil
	case types.Integer:
		return decimalToInteger[int32](from), nil
	case types.Bigint:
		return decimalToInteger[int64](from), nil
	case types.Real:
		return fromDecimal(from, func(_ *env, d types.Decimal) float32 {
			if isShort(from) {
				return float32(int64(d.Unscaled.LowBits())) / float32(math.Pow10(d.Scale)) // with Presto's rounding
			}
			nearest, _ := strconv.ParseFloat(d.String(), 32) // going by a double would round twice
			return float32(nearest)
		}), nil
	case types.Double:
		return decimalToDouble(from), nil
	case types.Boolean:
		return fromDecimal(from, func(_ *env, d types.Decimal) bool { return d.Unscaled != decimal256.Num{} }), nil
	case types.Varchar:
		return fromDecimal(from, func(env *env, d types.Decimal) string {
			buffer := registry.Local[textBuffer](env)
			buffer.bytes = d.Append(buffer.bytes[:0])
			return env.Arena().Text(buffer.bytes)
		}), nil
	}
	return noMatch()
}

func fromDecimal[R any](from *types.Type, f func(*env, types.Decimal) R) implementation {
	return columnar(func(env *env, args []*types.Column, rows []int32, out *types.Column) {
		results := types.Values[R](out)
		for _, row := range rows {
			results[row] = f(env, types.DecimalAt(args[0], row))
		}
	}, types.TypeOf[R](), from)
}

// decimalToDouble has its own loop for the types that [types.Decimal.Float64] only divides, since
// coordinates that are stored as decimals all take this cast.
func decimalToDouble(from *types.Type) implementation {
	if !isShort(from) {
		return fromDecimal(from, func(_ *env, d types.Decimal) float64 { return d.Float64() })
	}
	divisor := math.Pow10(from.Scale())
	return columnar(func(_ *env, args []*types.Column, rows []int32, out *types.Column) {
		values, at := open[int64](args[0])
		results := types.Values[float64](out)
		for _, row := range rows {
			if x := values[at[row]]; -1<<53 <= x && x <= 1<<53 {
				results[row] = float64(x) / divisor
			} else {
				results[row] = types.DecimalAt(args[0], row).Float64()
			}
		}
	}, types.Double, from)
}

func decimalToInteger[T integer](from *types.Type) implementation {
	to := types.TypeOf[T]()
	return columnar(func(env *env, args []*types.Column, rows []int32, out *types.Column) {
		results, rounded := types.Values[T](out), nearestWhole(args[0])
		for _, row := range rows {
			x, ok := rounded(row)
			results[row] = T(x.LowBits())
			if !ok || widened(int64(results[row])) != x {
				env.Fail(out, row, outOfRange(args[0].Value(row), to))
			}
		}
	}, to, from)
}

// nearestWhole returns a reader of a decimal column's rounded values, which reports false for one past 127 bits.
func nearestWhole(column *types.Column) func(row int32) (unscaled, bool) {
	t := column.Type()
	if !isComputableDecimal(t) {
		return func(row int32) (unscaled, bool) {
			return fromBig(bigShift(types.DecimalAt(column, row).Unscaled.BigInt(), -t.Scale()))
		}
	}
	values, unit := decimalsOf(column), powerOfTen(t.Scale())
	return func(row int32) (unscaled, bool) { return quotient(values.get(row), unit, toNearest), true }
}
