package standard

import (
	"math/big"

	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// decimalOperator implements +, -, *, / or % with Presto's result type.
func decimalOperator(symbol byte, args []*types.Type) (implementation, error) {
	a, b := computable(args[0]), computable(args[1])
	if a == nil || b == nil {
		return noMatch()
	}
	scale := max(a.Scale(), b.Scale())
	op := decimalOperation{symbol: symbol, aZeros: scale - a.Scale(), bZeros: scale - b.Scale()}
	var result *types.Type
	switch symbol {
	case '+', '-':
		result = decimalOf(max(wholeDigits(a), wholeDigits(b))+scale+1, scale)
	case '*':
		if scale = a.Scale() + b.Scale(); scale > types.DecimalDigits {
			return implementation{}, types.Errorf(types.InvalidFunctionArgument,
				"the product of %s and %s has more than %d decimal places; cast one to fewer, or to double", a, b, types.DecimalDigits)
		}
		result, op.aZeros, op.bZeros = decimalOf(a.Precision()+b.Precision(), scale), 0, 0
	case '/':
		op.aZeros, op.bZeros = op.aZeros+b.Scale(), 0
		result = decimalOf(a.Precision()+op.aZeros, scale)
	default:
		result = decimalOf(min(wholeDigits(a), wholeDigits(b))+scale, scale)
	}
	if isShort(result) && symbol != '/' && symbol != '%' {
		// Once their points are in line, as a constant's is just once, short decimals are bigints.
		return columnar(integerOperator[int64](symbol), result,
			decimalOf(a.Precision()+op.aZeros, a.Scale()+op.aZeros), decimalOf(b.Precision()+op.bZeros, b.Scale()+op.bZeros)), nil
	}
	return columnar(op.evaluate, result, a, b), nil
}

// decimalOperation applies an operator to unscaled values, after it has appended zeros to each.
type decimalOperation struct {
	symbol         byte
	aZeros, bZeros int
}

func (op decimalOperation) evaluate(env *env, args []*types.Column, rows []int32, out *types.Column) {
	a, b, results := decimalsOf(args[0]), decimalsOf(args[1]), decimalsOf(out)
	divides, digits := op.symbol == '/' || op.symbol == '%', out.Type().Precision()
	for _, row := range rows {
		x, y := a.get(row), b.get(row)
		if divides && y == (unscaled{}) {
			env.Fail(out, row, types.Errorf(types.DivisionByZero, "%s %c 0 divides by zero", types.DecimalAt(args[0], row), op.symbol))
			continue
		}
		result, ok := op.apply(x, y)
		results.set(row, result)
		if !ok || !fits(result, digits) {
			env.Fail(out, row, types.Errorf(types.NumericValueOutOfRange, "%s %c %s is out of range for %s",
				types.DecimalAt(args[0], row), op.symbol, types.DecimalAt(args[1], row), out.Type()))
		}
	}
}

func (op decimalOperation) apply(a, b unscaled) (_ unscaled, ok bool) {
	if op.symbol == '*' {
		return product(a, b)
	}
	x, xFits := scaleUp(a, op.aZeros)
	y, yFits := scaleUp(b, op.bZeros)
	if !xFits || !yFits {
		return fromBig(op.applyToBig(bigShift(a.BigInt(), op.aZeros), bigShift(b.BigInt(), op.bZeros)))
	}
	// A sum that wraps around is at least 2^128 - 2 × 10^38 from zero, and so does not fit 38 digits either.
	switch op.symbol {
	case '+':
		return x.Add(y), true
	case '-':
		return x.Sub(y), true
	case '/':
		return quotient(x, y, toNearest), true
	}
	_, left := divideMagnitudes(magnitude(x), magnitude(y))
	return negatedIf(isNegative(x), left), true
}

func (op decimalOperation) applyToBig(x, y *big.Int) *big.Int {
	switch op.symbol {
	case '+':
		return x.Add(x, y)
	case '-':
		return x.Sub(x, y)
	case '/':
		return bigQuotient(x, y)
	}
	return x.Rem(x, y)
}

// decimalNumeric returns what exists for each type of number, for a decimal type that is computable.
func decimalNumeric(t *types.Type) numeric {
	unary := func(result *types.Type, f func(unscaled) unscaled) implementation {
		return columnar(func(_ *env, args []*types.Column, rows []int32, out *types.Column) {
			values, results := decimalsOf(args[0]), decimalsOf(out)
			for _, row := range rows {
				results.set(row, f(values.get(row)))
			}
		}, result, t)
	}
	return numeric{
		negate: func() implementation { return unary(t, unscaled.Negate) },
		abs:    func() implementation { return unary(t, magnitude) },
		sign: func() implementation {
			return unary(decimalOf(1, 0), func(x unscaled) unscaled { return widened(int64(x.Cmp(unscaled{}))) })
		},
		whole: func(r rounder) implementation {
			result := decimalOf(wholeDigits(t)+min(t.Scale(), r.extraDigits()), 0)
			return unary(result, func(x unscaled) unscaled { return quotient(x, powerOfTen(t.Scale()), r.decimal) })
		},
		roundTo: func(r rounder) implementation {
			return columnar(roundDecimals(r.decimal), decimalOf(t.Precision()+r.extraDigits(), t.Scale()), t, types.Bigint)
		},
	}
}

func roundDecimals(movesAway rounding) registry.Kernel {
	return func(env *env, args []*types.Column, rows []int32, out *types.Column) {
		values, results, t := decimalsOf(args[0]), decimalsOf(out), out.Type()
		places, at := open[int64](args[1])
		for _, row := range rows {
			x, kept := values.get(row), places[at[row]]
			switch {
			case kept < int64(t.Scale()-types.DecimalDigits):
				x = unscaled{}
			case kept < int64(t.Scale()):
				unit := powerOfTen(t.Scale() - int(kept))
				x = quotient(x, unit, movesAway).Mul(unit)
			}
			results.set(row, x)
			if !fits(x, t.Precision()) {
				env.Fail(out, row, types.Errorf(types.NumericValueOutOfRange,
					"%s is out of range for %s once rounded", types.DecimalAt(args[0], row), t))
			}
		}
	}
}
