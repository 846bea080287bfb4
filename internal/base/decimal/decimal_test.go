package decimal_test

import (
	"encoding/csv"
	"math"
	"math/big"
	"math/rand/v2"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/rhumb-geo/rhumb/internal/base/decimal"
	"github.com/rhumb-geo/rhumb/internal/dev/geomtest"
)

func TestTheNumberAtAPlaceIsWhatStrconvMakesOfIt(t *testing.T) {
	texts := rapid.StringMatching(`[-+]?[0-9]{0,21}(\.[0-9]{0,21})?[-0-9./:µ]{0,10}`)
	digits, integer, float := regexp.MustCompile(`^\d*`), regexp.MustCompile(`^-?\d+`), regexp.MustCompile(`^-?\d+(\.\d+)?`)
	count := func(number string) int { return len(strings.NewReplacer("-", "", ".", "").Replace(number)) }
	rapid.Check(t, func(t *rapid.T) {
		for _, text := range rapid.SliceOfN(texts, 50, 50).Draw(t, "texts") {
			const before = "7-"
			require.Equal(t, len(before+digits.FindString(text)), decimal.SkipDigits(before+text, len(before)), text)

			n, end := decimal.Int(before+text, len(before))
			if want, err := strconv.ParseInt(integer.FindString(text), 10, 64); err == nil && count(integer.FindString(text)) <= 18 {
				require.Equal(t, []any{want, len(before + integer.FindString(text))}, []any{n, end}, text)
			} else {
				require.Zero(t, end, text)
			}

			mark := rapid.SampledFrom([]string{".", ","}).Draw(t, "mark")
			f, end := decimal.Float(before+strings.ReplaceAll(text, ".", mark), len(before), mark == ",")
			if want, err := strconv.ParseFloat(float.FindString(text), 64); err == nil && count(float.FindString(text)) <= 19 {
				require.Equal(t, []any{math.Float64bits(want), len(before + float.FindString(text))}, []any{math.Float64bits(f), end}, text)
			} else {
				require.Zero(t, end, text)
			}
		}
	})
}

func TestFloatsAreCorrectlyRounded(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for i := range 200_000 {
		text := strconv.FormatUint(random.Uint64N(1e19)>>random.IntN(64), 10)
		if point := 1 + random.IntN(len(text)); point < len(text) {
			text = text[:point] + "." + text[point:]
		}
		if i%4 == 0 { // halfway between two doubles, or as near as the digits allow
			f := math.Ldexp(1+random.Float64(), random.IntN(63))
			middle := new(big.Float).SetPrec(54).Add(big.NewFloat(f), big.NewFloat((math.Nextafter(f, 2*f)-f)/2))
			text = middle.Text('f', max(0, 18-int(math.Log10(f))))
		}
		want, err := strconv.ParseFloat(text, 64)
		require.NoError(t, err)
		if got, end := decimal.Float(text, 0, false); got != want || end != len(text) {
			t.Fatalf("%s is read as %v up to byte %d, not as %v", text, got, end, want)
		}
	}
}

// BenchmarkAgainstStrconv reads the cities' ids and populations, their coordinates as published, and
// the same in radians, which need all of a double's digits. strconv is told where each number ends.
func BenchmarkAgainstStrconv(b *testing.B) {
	file, err := os.Open(geomtest.DataPath(b, "data/cities.csv"))
	require.NoError(b, err)
	defer file.Close()
	cities, err := csv.NewReader(file).ReadAll()
	require.NoError(b, err)
	var integers, short, long []string
	for _, city := range cities[1:] {
		integers, short = append(integers, city[0], city[3]), append(short, city[4], city[5])
	}
	for _, text := range short {
		degrees, err := strconv.ParseFloat(text, 64)
		require.NoError(b, err)
		long = append(long, strconv.FormatFloat(degrees*math.Pi/180, 'f', -1, 64))
	}
	run := func(name string, numbers []string, read func(text string, start, end int)) {
		text := strings.Join(numbers, ",")
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				start := 0
				for _, number := range numbers {
					read(text, start, start+len(number))
					start += len(number) + 1
				}
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(numbers)), "ns/number")
		})
	}
	run("integers/decimal", integers, func(text string, start, _ int) { decimal.Int(text, start) })
	run("integers/strconv", integers, func(text string, start, end int) { _, _ = strconv.ParseInt(text[start:end], 10, 64) })
	standard := func(text string, start, end int) { _, _ = strconv.ParseFloat(text[start:end], 64) }
	ours := func(text string, start, end int) {
		if _, found := decimal.Float(text, start, false); found != end {
			standard(text, start, end)
		}
	}
	run("short/decimal", short, ours)
	run("short/strconv", short, standard)
	run("long/decimal", long, ours)
	run("long/strconv", long, standard)
}
