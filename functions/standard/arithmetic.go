package standard

import (
	"math"

	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

type (
	integer interface{ int8 | int16 | ~int32 | ~int64 }
	float   interface{ float32 | float64 }
	number  interface{ integer | float }
)

// numeric is what exists once for each type of number. A decimal has its operators and casts elsewhere.
type numeric struct {
	operator func(symbol byte) registry.Kernel
	negate   func() implementation
	abs      func() implementation
	sign     func() implementation
	// whole and roundTo leave an integer as it is.
	whole   func(rounder) implementation
	roundTo func(rounder) implementation
	castTo  func(to *types.Type) (implementation, error)
}

func numericOf(t *types.Type) (_ numeric, ok bool) {
	switch t {
	case types.Tinyint:
		return integers[int8](), true
	case types.Smallint:
		return integers[int16](), true
	case types.Integer, types.Unknown:
		return integers[int32](), true
	case types.Bigint:
		return integers[int64](), true
	case types.Real:
		return floats[float32](), true
	case types.Double:
		return floats[float64](), true
	}
	if t != nil && isComputableDecimal(t) {
		return decimalNumeric(t), true
	}
	return numeric{}, false
}

func integers[T integer]() numeric {
	return numeric{
		operator: integerOperator[T],
		negate:   func() implementation { return registry.Unary(negateInteger[T]) },
		abs:      func() implementation { return registry.Unary(absInteger[T]) },
		sign:     func() implementation { return mapping(signOf[T]) },
		whole:    func(rounder) implementation { return mapping(func(x T) T { return x }) },
		roundTo:  func(rounder) implementation { return registry.Binary(roundInteger[T]) },
		castTo:   castInteger[T],
	}
}

func floats[T float]() numeric {
	whole := func(f func(float64) float64) implementation { return mapping(func(x T) T { return T(f(float64(x))) }) }
	return numeric{
		operator: floatOperator[T],
		negate:   func() implementation { return mapping(func(x T) T { return -x }) },
		abs:      func() implementation { return whole(math.Abs) },
		sign:     func() implementation { return mapping(signOf[T]) },
		whole:    func(r rounder) implementation { return whole(r.float) },
		roundTo: func(r rounder) implementation {
			if r.truncates {
				return registry.Binary(truncateFloat[T])
			}
			return registry.Binary(roundFloat[T])
		},
		castTo: castFloat[T],
	}
}

// ofNumber declares a function whose result has the type of its one argument, a number.
func ofNumber(pick func(numeric) implementation) implementation {
	return generic("N -> N", func(args []*types.Type) (implementation, error) {
		if n, ok := numericOf(args[0]); ok {
			return pick(n), nil
		}
		return noMatch()
	})
}

func operator(symbol byte) implementation {
	return generic("N, N -> N", func(args []*types.Type) (implementation, error) {
		t := registry.CommonType(args...)
		if t == types.Unknown {
			t = types.Integer
		}
		if t != nil && t.IsDecimal() {
			return decimalOperator(symbol, args)
		}
		if n, ok := numericOf(t); ok {
			return columnar(n.operator(symbol), t, t, t), nil
		}
		return noMatch()
	})
}

func arithmetic() []registry.Function {
	return []registry.Function{{
		Name: "+", Parameters: "a, b", Description: "Adds two numbers. Integers that overflow are an error.",
		Example: "1 + 2", Result: "3", Impl: operator('+'),
	}, {
		Name: "-", Parameters: "a, b", Description: "Subtracts b from a. Integers that overflow are an error.",
		Example: "1 - 2.5", Result: "-1.5", Impl: operator('-'),
	}, {
		Name: "-", Parameters: "x", Description: "Negates a number.",
		Example: "-(1 + 2)", Result: "-3", Impl: ofNumber(func(n numeric) implementation { return n.negate() }),
	}, {
		Name: "*", Parameters: "a, b", Description: "Multiplies two numbers. Integers that overflow are an error.",
		Example: "2 * 3", Result: "6", Impl: operator('*'),
	}, {
		Name: "/", Parameters: "a, b",
		Description: "Divides a by b. Integers round toward zero, and dividing them by zero is an error.",
		Example:     "7 / 2", Result: "3", Impl: operator('/'),
	}, {
		Name: "%", Parameters: "a, b", Description: "Returns the remainder of a / b, with the sign of a.",
		Example: "-7 % 2", Result: "-1", Impl: operator('%'),
	}}
}

// floatOperator has a loop for each operator, since a call for each row would cost more than the arithmetic.
func floatOperator[T float](symbol byte) registry.Kernel {
	return func(_ *env, args []*types.Column, rows []int32, out *types.Column) {
		a, aAt := open[T](args[0])
		b, bAt := open[T](args[1])
		results := types.Values[T](out)
		switch symbol {
		case '+':
			for _, row := range rows {
				results[row] = a[aAt[row]] + b[bAt[row]]
			}
		case '-':
			for _, row := range rows {
				results[row] = a[aAt[row]] - b[bAt[row]]
			}
		case '*':
			for _, row := range rows {
				results[row] = a[aAt[row]] * b[bAt[row]]
			}
		case '/':
			for _, row := range rows {
				results[row] = a[aAt[row]] / b[bAt[row]]
			}
		default:
			for _, row := range rows {
				results[row] = T(math.Mod(float64(a[aAt[row]]), float64(b[bAt[row]])))
			}
		}
	}
}

func integerOperator[T integer](symbol byte) registry.Kernel {
	return func(env *env, args []*types.Column, rows []int32, out *types.Column) {
		a, aAt := open[T](args[0])
		b, bAt := open[T](args[1])
		results := types.Values[T](out)
		for _, row := range rows {
			x, y := a[aAt[row]], b[bAt[row]]
			var result T
			var ok bool
			switch symbol {
			case '+':
				result = x + y
				ok = (x^result)&(y^result) >= 0
			case '-':
				result = x - y
				ok = (x^y)&(x^result) >= 0
			case '*':
				result, ok = multiply(x, y)
			case '/':
				if y != 0 {
					result = x / y
					ok = x&y&result >= 0 // only the least value over -1 leaves all three negative
				}
			default:
				if ok = y != 0; ok {
					result = x % y
				}
			}
			results[row] = result
			if !ok {
				env.Fail(out, row, integerError(x, symbol, y))
			}
		}
	}
}

func multiply[T integer](x, y T) (product T, ok bool) {
	product = x * y
	if int64(int32(x)) == int64(x) && int64(int32(y)) == int64(y) {
		return product, int64(product) == int64(x)*int64(y)
	}
	return product, y == 0 || (product/y == x && x&y&product >= 0)
}

func integerError[T integer](x T, symbol byte, y T) error {
	if y == 0 {
		return types.Errorf(types.DivisionByZero, "%d %c 0 divides by zero", x, symbol)
	}
	return types.Errorf(types.NumericValueOutOfRange, "%d %c %d is out of range for %s", x, symbol, y, types.TypeOf[T]())
}

func negateInteger[T integer](_ *env, x T) (T, error) {
	if x != 0 && x == -x {
		return 0, types.Errorf(types.NumericValueOutOfRange, "-(%d) is out of range for %s", x, types.TypeOf[T]())
	}
	return -x, nil
}

func absInteger[T integer](env *env, x T) (T, error) {
	if x < 0 {
		return negateInteger(env, x)
	}
	return x, nil
}
