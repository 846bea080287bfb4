package infer

import (
	"math"
	"regexp"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestNumbersAgreeWithStrconv(t *testing.T) {
	numbers := rapid.StringMatching(`[-+]?[0-9]{0,18}(\.[0-9]{0,18})?|-?[0-9]{1,9}\.[0-9]{1,9}|[-0-9./:µ]{1,6}`)
	rapid.Check(t, func(t *rapid.T) {
		for _, text := range rapid.SliceOfN(numbers, 20, 20).Draw(t, "numbers") {
			wantDouble, err := strconv.ParseFloat(text, 64)
			double, ok := ParseDouble(text)
			require.Equal(t, err == nil, ok, text)
			require.Equal(t, math.Float64bits(wantDouble), math.Float64bits(double), text)
			wantInteger, err := strconv.ParseInt(text, 10, 64)
			integer, ok := ParseInteger(text)
			require.Equal(t, err == nil, ok, text)
			require.Equal(t, wantInteger, integer, text)
		}
	})
}

func TestPlainNumbersHaveTheClassThatTheGeneralRulesGive(t *testing.T) {
	values := rapid.StringMatching(`-?[0-9]{1,20}([.,][0-9]{0,20})?|-?1\.[0-9]{59,63}[.e]?|-?[0-9]{1,4}[.,][0-9]{3}|[-0-9.,e/:]{1,6}`)
	mayGroup := regexp.MustCompile(`^-?[1-9]\d{0,2}[.,]\d{3}$`)
	plain := 0
	rapid.Check(t, func(t *rapid.T) {
		for _, value := range rapid.SliceOfN(values, 20, 20).Draw(t, "values") {
			want := classifyRareNumber(value)
			if mayGroup.MatchString(value) {
				want = map[Class]Class{Decimal: DecimalOrGroup, Comma: CommaOrGroup}[want]
			}
			require.Equal(t, want, Classify(value), value)
			if got, ok := ClassifyPlain(value, nonDigitsOf(value+"1,2")); ok {
				require.Equal(t, want, got, value)
				plain++
			}
		}
	})
	require.Positive(t, plain)
}
