package standard

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// javaNaN differs in its last bit from math.NaN(), which would show in Presto's serialized points.
var javaNaN = math.Float64frombits(0x7FF8000000000000)

func mathematics() []registry.Function {
	ofDouble := func(name string, f func(float64) float64, description, argument, result string) registry.Function {
		return registry.Function{
			Name: name, Parameters: "x", Description: description,
			Example: name + "(" + argument + ")", Result: result, Impl: mapping(f),
		}
	}
	rounding := func(name string, r rounder, description, result string) registry.Function {
		return registry.Function{
			Name: name, Parameters: "x", Description: description, Example: name + "(-2.5)", Result: result,
			Impl: ofNumber(func(n numeric) implementation { return n.whole(r) }),
		}
	}
	constant := func(name string, value float64, description, result string) registry.Function {
		return registry.Function{
			Name: name, Description: description, Example: name + "()", Result: result,
			Impl: registry.Nullary(func(*env) (float64, error) { return value, nil }),
		}
	}
	power := registry.Binary(func(_ *env, x, p float64) (float64, error) {
		if math.IsNaN(p) || (math.Abs(x) == 1 && math.IsInf(p, 0)) {
			return javaNaN, nil // Java's answer, where Go's is 1
		}
		return math.Pow(x, p), nil
	})
	return []registry.Function{
		{
			Name: "abs", Parameters: "x", Description: "Returns the absolute value.",
			Example: "abs(-2)", Result: "2", Impl: ofNumber(func(n numeric) implementation { return n.abs() }),
		},
		rounding("floor", floor, "Rounds down to a whole number.", "-3.0"),
		rounding("ceil", ceiling, "Rounds up to a whole number.", "-2.0"),
		rounding("ceiling", ceiling, "Is another name for ceil.", "-2.0"),
		rounding("round", nearest, "Rounds to the nearest whole number, and a half away from zero.", "-3.0"),
		{
			Name: "round", Parameters: "x, decimals",
			Description: "Rounds to that many decimal places, or if negative to tens, hundreds and so on. An integer stays as it is.",
			Example:     "round(3.14159, 2)", Result: "3.14", Impl: generic("N, bigint -> N", nearest.toPlaces),
		},
		{
			Name: "truncate", Parameters: "x", Description: "Drops the fraction. An integer becomes a decimal.",
			Example: "truncate(-2.5)", Result: "-2.0", Impl: generic("N -> N", truncate),
		},
		{
			Name: "truncate", Parameters: "x, decimals", Description: "Drops the digits after that many decimal places.",
			Example: "truncate(3.14159, 3)", Result: "3.141", Impl: generic("N, bigint -> N", truncate),
		},
		{
			Name: "sign", Parameters: "x", Description: "Returns -1, 0 or 1 as x is negative, zero or positive.",
			Example: "sign(-7)", Result: "-1", Impl: ofNumber(func(n numeric) implementation { return n.sign() }),
		},
		{
			Name: "mod", Parameters: "a, b", Description: "Is another name for a % b.",
			Example: "mod(7, 4)", Result: "3", Impl: operator('%'),
		},
		{
			Name: "power", Parameters: "x, p", Description: "Raises x to the power p.",
			Example: "power(2, 10)", Result: "1024.0", Impl: power,
		},
		{
			Name: "pow", Parameters: "x, p", Description: "Is another name for power.",
			Example: "pow(2, 10)", Result: "1024.0", Impl: power,
		},
		ofDouble("sqrt", math.Sqrt, "Returns the square root.", "9", "3.0"),
		ofDouble("exp", math.Exp, "Raises Euler's number to the power x.", "0", "1.0"),
		ofDouble("ln", math.Log, "Returns the natural logarithm.", "1", "0.0"),
		ofDouble("log10", log10, "Returns the logarithm to base 10.", "1000", "3.0"),
		ofDouble("sin", math.Sin, "Returns the sine of an angle in radians.", "0", "0.0"),
		ofDouble("cos", math.Cos, "Returns the cosine of an angle in radians.", "0", "1.0"),
		ofDouble("tan", math.Tan, "Returns the tangent of an angle in radians.", "0", "0.0"),
		ofDouble("asin", math.Asin, "Returns the arc sine, in radians.", "0", "0.0"),
		ofDouble("acos", math.Acos, "Returns the arc cosine, in radians.", "1", "0.0"),
		ofDouble("atan", math.Atan, "Returns the arc tangent, in radians.", "0", "0.0"),
		ofDouble("radians", func(x float64) float64 { return x * (math.Pi / 180) },
			"Converts degrees to radians.", "180", "3.141592653589793"),
		ofDouble("degrees", func(x float64) float64 { return x * (180 / math.Pi) },
			"Converts radians to degrees.", "pi()", "180.0"),
		{
			Name: "atan2", Parameters: "y, x", Description: "Returns the angle of the point (x, y), in radians.",
			Example: "atan2(0, 1)", Result: "0.0",
			Impl: registry.Binary(func(_ *env, y, x float64) (float64, error) { return math.Atan2(y, x), nil }),
		},
		constant("pi", math.Pi, "Returns the ratio of a circle's circumference to its diameter.", "3.141592653589793"),
		constant("nan", javaNaN, "Returns the double that is not a number.", "NaN"),
		constant("infinity", math.Inf(1), "Returns positive infinity.", "Infinity"),
		{
			Name: "is_nan", Parameters: "x", Description: "Tells whether x is NaN.",
			Example: "is_nan(nan())", Result: "true", Impl: mapping(math.IsNaN),
		},
		{
			Name: "is_finite", Parameters: "x", Description: "Tells whether x is neither NaN nor infinite.",
			Example: "is_finite(infinity())", Result: "false", Impl: mapping(isFinite),
		},
	}
}

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// log10 is exact at the powers of ten, as Java's is. Go's is not, and floor(log10(x)) would show it.
func log10(x float64) float64 {
	logarithm := math.Log10(x)
	// The tolerance only saves calls of Pow10. A logarithm is below 324, where a double's last place is 6e-14.
	if whole := math.Round(logarithm); math.Abs(whole-logarithm) < 1e-12 && math.Pow10(int(whole)) == x {
		return whole
	}
	return logarithm
}

// rounder is a way to round, for each type of number.
type rounder struct {
	float     func(float64) float64
	decimal   rounding
	truncates bool
}

//nolint:gocritic // the compiler makes one instruction of a direct call, and not of math.Floor as a value
var (
	floor      = rounder{float: func(x float64) float64 { return math.Floor(x) }, decimal: downward}
	ceiling    = rounder{float: func(x float64) float64 { return math.Ceil(x) }, decimal: upward}
	nearest    = rounder{float: math.Round, decimal: toNearest}
	truncation = rounder{float: math.Trunc, decimal: towardZero, truncates: true}
)

// extraDigits is what a decimal may gain before its point.
func (r rounder) extraDigits() int { return int(oneIf[int8](!r.truncates)) }

func (r rounder) toPlaces(args []*types.Type) (implementation, error) {
	n, ok := numericOf(args[0])
	if !ok || registry.CommonType(args[1], types.Bigint) != types.Bigint {
		return noMatch()
	}
	return n.roundTo(r), nil
}

// truncate takes an integer for a decimal, since Presto has no other overload for one.
func truncate(args []*types.Type) (implementation, error) {
	t := cmp.Or(args[0].AsDecimal(), args[0])
	if len(args) == 2 {
		return truncation.toPlaces([]*types.Type{t, args[1]})
	}
	if n, ok := numericOf(t); ok {
		return n.whole(truncation), nil
	}
	return noMatch()
}

// truncateFloat cuts the shortest digits, as Presto does: 0.29 × 100 is below 29.
func truncateFloat[T float](_ *env, x T, decimals int64) (T, error) {
	mantissa, power, isNumber := strings.Cut(strconv.FormatFloat(math.Abs(float64(x)), 'e', -1, bitsOf[T]()), "e")
	if !isNumber {
		return x, nil
	}
	exponent, _ := strconv.ParseInt(power, 10, 64)
	if decimals < -exponent {
		return 0, nil
	}
	const firstAndPoint = 2
	mantissa = mantissa[:min(int64(len(mantissa)), min(decimals, beyondAnyDouble)+exponent+firstAndPoint)]
	cut, err := strconv.ParseFloat(mantissa+"e"+power, bitsOf[T]())
	return T(math.Copysign(cut, float64(x))), err
}

// signOf leaves NaN, 0 and -0 as they are.
func signOf[T number](x T) T {
	switch {
	case x > 0:
		return 1
	case x < 0:
		return -1
	}
	return x
}

const beyondAnyDouble = 400 // decimal places: doubles lie between 1e-324 and 1e309

//nolint:unparam // registry.Binary wants an error
func roundFloat[T float](_ *env, x T, decimals int64) (T, error) {
	decimals = min(max(decimals, -beyondAnyDouble), beyondAnyDouble)
	factor := math.Pow10(int(max(decimals, -decimals)))
	switch scaled := float64(x) * factor; {
	case !isFinite(float64(x)):
		return x, nil
	case decimals < 0 && !isFinite(factor):
		return 0, nil
	case decimals < 0:
		return T(math.Round(float64(x)/factor) * factor), nil
	case math.Abs(scaled) < 1<<52: // from there on, every double is a whole number
		return T(math.Round(scaled) / factor), nil
	}
	return x, nil // it has no digit at that place
}

// roundInteger changes nothing, since Presto does not round an integer to tens or hundreds.
func roundInteger[T integer](_ *env, x T, _ int64) (T, error) { return x, nil }
