package javatext

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
)

// The texts are those that Presto 0.284 printed.
func TestRecordedDigits(t *testing.T) {
	for f, want := range map[float64]string{
		1: "1.0", 0.001: "0.001", 1e-5: "1.0E-5", 1e7: "1.0E7", -12345678.5: "-1.23456785E7",
		1e23: "9.999999999999999E22", 2e23: "1.9999999999999998E23", 5e-324: "4.9E-324",
		math.Inf(-1): "-Infinity", math.NaN(): "NaN", math.Copysign(0, -1): "-0.0",
	} {
		assert.Equal(t, want, string(AppendDouble(nil, f)))
	}
	for f, want := range map[float64]string{
		100: "100", 0.30000000000000004: "0.3", 0.12345678901234567: "0.1234567890123457",
		1.2345678901234567e-5: "0.0000123456789012", 5e-17: "0", 1.5e-16: "0.0000000000000001", -1e-20: "-0",
		-5.262096695675835e18: "-5262096695675835400", 2e23: "199999999999999980000000", math.Inf(1): "Inf",
	} {
		assert.Equal(t, "x0"+want, string(AppendOrdinate([]byte("x0"), f)))
	}
}

func TestFixedPointOrdinatesAgreeWithStrconv(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 500_000 {
		f := math.Ldexp(1+random.Float64(), random.IntN(64)-10)
		switch i % 4 {
		case 0: // few decimals
			scale := math.Pow10(random.IntN(16))
			f = math.Round(f*scale) / scale
		case 1: // few bits, which makes ties
			f = -math.Float64frombits(math.Float64bits(f) &^ (1<<random.IntN(53) - 1))
		}
		if got, want := AppendOrdinate(nil, f), appendAny(nil, f); string(got) != string(want) {
			t.Fatalf("%x is printed as %s, not %s", f, got, want)
		}
	}
}

func TestDoublesReadBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 10_000 {
		f := math.Float64frombits(random.Uint64())
		if i <= 1023+1074 {
			f = math.Ldexp(1, i-1074)
		}
		text := string(AppendDouble(nil, f))
		if read, _ := strconv.ParseFloat(text, 64); read != f && !math.IsNaN(f) {
			t.Fatalf("%x is printed as %s", f, text)
		}
	}
}
