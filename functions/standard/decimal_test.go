package standard_test

import (
	"math/big"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rhumb-geo/rhumb/functions/standard"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

var functions = registry.New(standard.Functions())

func drawDecimalType(t *rapid.T, mostDigits int) *types.Type {
	precision := rapid.OneOf(rapid.IntRange(1, mostDigits), rapid.SampledFrom([]int{18, 19, 38})).Draw(t, "precision")
	return types.DecimalType(precision, rapid.IntRange(0, precision).Draw(t, "scale"))
}

// drawDecimal favours the digits that carry and that tie.
func drawDecimal(t *rapid.T, mostDigits int) (*registry.Expr, *big.Rat) {
	of := drawDecimalType(t, mostDigits)
	length := rapid.OneOf(rapid.IntRange(1, of.Precision()), rapid.Just(of.Precision())).Draw(t, "length")
	digits := rapid.StringOfN(rapid.RuneFrom([]rune("9990005123467")), length, length, -1).Draw(t, "digits")
	unscaled, _ := new(big.Int).SetString(rapid.SampledFrom([]string{"", "-"}).Draw(t, "sign")+digits, 10)
	value := new(big.Rat).SetFrac(unscaled, new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(of.Scale())), nil))
	e, err := functions.Cast(registry.Literal(types.ColumnOf(value.FloatString(of.Scale()))), of)
	require.NoError(t, err)
	return e, value
}

// requireRounded holds e to an exact value, which big.Rat rounds as SQL does, with a half away from zero.
func requireRounded(t *rapid.T, e *registry.Expr, exact *big.Rat) {
	evaluator := registry.NewEvaluator(e)
	defer evaluator.Close()
	results, err := evaluator.Evaluate(t.Context(), types.Batch{Rows: 1}, types.AllRows(1))
	want := exact.FloatString(e.Type.Scale())
	digits := strings.TrimLeft(strings.Replace(want, ".", "", 1), "-0")
	if len(digits) > e.Type.Precision() {
		require.ErrorContains(t, err, "out of range")
		return
	}
	require.NoError(t, err)
	if digits == "" {
		want = strings.TrimPrefix(want, "-")
	}
	require.Equal(t, want, types.DecimalAt(results[0], 0).String())
}

func TestDecimalArithmeticAgreesWithFractions(t *testing.T) {
	operators := map[string]func(z, x, y *big.Rat) *big.Rat{
		"+": (*big.Rat).Add, "-": (*big.Rat).Sub, "*": (*big.Rat).Mul, "/": (*big.Rat).Quo,
		"%": func(z, x, y *big.Rat) *big.Rat {
			z.Quo(x, y)
			return z.Sub(x, z.Mul(y, z.SetInt(new(big.Int).Quo(z.Num(), z.Denom()))))
		},
	}
	for symbol, operate := range operators {
		t.Run(symbol, rapid.MakeCheck(func(t *rapid.T) {
			for range 10 {
				a, x := drawDecimal(t, types.DecimalDigits)
				b, y := drawDecimal(t, types.DecimalDigits)
				e, err := functions.Call(symbol, a, b)
				if symbol == "*" && a.Type.Scale()+b.Type.Scale() > types.DecimalDigits {
					require.ErrorContains(t, err, "decimal places")
				} else if y.Sign() != 0 {
					require.NoError(t, err)
					requireRounded(t, e, operate(new(big.Rat), x, y))
				}
			}
		}))
	}
}

func TestDecimalCastsAgreeWithFractions(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for range 10 {
			a, x := drawDecimal(t, types.WideDecimalDigits)
			e, err := functions.Cast(a, drawDecimalType(t, types.WideDecimalDigits))
			require.NoError(t, err)
			requireRounded(t, e, x)

			e, err = functions.Cast(a, types.Double)
			require.NoError(t, err)
			results, err := registry.NewEvaluator(e).Evaluate(t.Context(), types.Batch{Rows: 1}, types.AllRows(1))
			require.NoError(t, err)
			nearest, _ := x.Float64()
			require.Equal(t, nearest, types.At[float64](results[0], 0))
		}
	})
}
