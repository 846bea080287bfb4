package host_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rhumb-geo/rhumb/types"
)

// domain is some values of a type, with the truth about them: equal values have one rank, and a
// lesser value has a lesser rank.
type domain struct {
	values *types.Column
	ranks  []int
}

// domainOf takes classes of equal values, in ascending order.
func domainOf[T any](classes ...[]T) domain {
	d := domain{values: types.ColumnOf(slices.Concat(classes...)...)}
	for rank, class := range classes {
		d.ranks = append(d.ranks, slices.Repeat([]int{rank}, len(class))...)
	}
	return d
}

func ascending[T any](values ...T) domain {
	return domainOf(slices.Collect(slices.Chunk(values, 1))...)
}

// anyCase is a user's type with hooks. Its hash is poor on purpose, so that unequal values collide.
type anyCase string

var anyCaseType = types.Define[anyCase]("any_case", types.Varchar, types.Orderable(), types.WithHooks(
	func(a, b []anyCase, out []int8) {
		for i := range out {
			out[i] = 7 * int8(strings.Compare(strings.ToLower(string(a[i])), strings.ToLower(string(b[i]))))
		}
	},
	func(values []anyCase, out []uint64) {
		for i, value := range values {
			out[i] = uint64(len(value))
		}
	}))

func (anyCase) SQLType() *types.Type { return anyCaseType }

// bearing is a user's type with ordinals: degrees, of which 360 make none.
type bearing int32

var bearingType = types.Define[bearing]("bearing", types.Integer, types.Orderable(),
	types.WithOrdinals(func(values []bearing, out []int64) {
		for i, value := range values {
			out[i] = int64(value%360+360) % 360
		}
	}))

func (bearing) SQLType() *types.Type { return bearingType }

func domains(t *testing.T) []domain {
	instant := func(millis int64) (class []types.ZonedTimestamp) {
		for _, zone := range []string{"America/New_York", "UTC", "America/Los_Angeles", "+05:45"} {
			value, err := types.NewZonedTimestamp(millis, zone)
			require.NoError(t, err)
			class = append(class, value)
		}
		return class
	}
	address := func(texts ...string) (class []types.IPAddress) {
		for _, text := range texts {
			value, err := types.ParseIPAddress(text)
			require.NoError(t, err)
			class = append(class, value)
		}
		return class
	}
	negativeZero, infinity := math.Copysign(0, -1), math.Inf(1)
	plain := []domain{
		ascending(false, true),
		ascending[int8](math.MinInt8, -1, 0, math.MaxInt8),
		ascending[int16](math.MinInt16, -1, 0, math.MaxInt16),
		ascending[int32](math.MinInt32, -1, 0, math.MaxInt32),
		ascending[int64](math.MinInt64, -1, 0, 1<<32, math.MaxInt64),
		ascending[types.Date](-1, 0, 20_000),
		ascending[types.Timestamp](-1, 0, 1<<40),
		ascending("", "Z", "a", "a\x00", "é"),
		ascending([]byte{}, []byte{0}, []byte{0x7F}, []byte{0x80}),
		ascending(types.NewBingTile(0, 0, 0), types.NewBingTile(0, 0, 1), types.NewBingTile(0, 1, 1), types.NewBingTile(1, 0, 1)),
		domainOf(address("::1"), address("10.0.0.1", "::ffff:10.0.0.1"), address("200.0.0.1"), address("fe80::1")),
		domainOf([]float64{-infinity}, []float64{-1}, []float64{0, negativeZero}, []float64{5e-324}, []float64{infinity},
			[]float64{math.NaN(), math.Float64frombits(0x7FF8 << 48), math.Float64frombits(math.MaxUint64)}),
		domainOf([]float32{-1}, []float32{0, float32(negativeZero)}, []float32{float32(infinity)},
			[]float32{math.Float32frombits(0x7FC0 << 16), math.Float32frombits(math.MaxUint32)}),
		domainOf(instant(-86_400_000), instant(-1), instant(0), instant(1), instant(1_712_757_600_000)),
		domainOf([]anyCase{"aa", "AA"}, []anyCase{"ab", "Ab", "aB"}, []anyCase{"b", "B"}, []anyCase{"ZZ", "zz"}),
		domainOf([]bearing{0, 360, -360}, []bearing{90, 450}, []bearing{270, -90}),
	}
	all := plain
	for _, d := range plain[len(plain)-7:] {
		all = append(all, d.arrays(), d.rows())
	}
	return append(all, plain[len(plain)-3].rows().arrays(), plain[len(plain)-2].arrays().rows())
}

// tuples returns lists of the domain's rows with the given lengths, and each list's rank. Lists begin
// with few values, so that many are equal and many differ only late.
func (d domain) tuples(lengths ...int) (tuples [][]int32, ranks []int) {
	var keys [][]int
	for _, length := range lengths {
		for i := range 12 {
			tuple := []int32{int32((2 + i%2) % len(d.ranks)), int32((i / 2) % len(d.ranks))}[2-length:]
			key := make([]int, length)
			for j, row := range tuple {
				key[j] = d.ranks[row]
			}
			tuples, keys = append(tuples, tuple), append(keys, key)
		}
	}
	sorted := slices.SortedFunc(slices.Values(keys), slices.Compare)
	for _, key := range keys {
		rank, _ := slices.BinarySearchFunc(sorted, key, slices.Compare)
		ranks = append(ranks, rank)
	}
	return tuples, ranks
}

func (d domain) arrays() domain {
	tuples, ranks := d.tuples(2, 1, 0)
	arrays := make([]types.Array, len(tuples))
	for i, tuple := range tuples {
		arrays[i] = types.NewArray(d.values.Take(tuple, new(types.Arena)), 0, int32(len(tuple)))
	}
	return domain{types.NewColumn(types.ArrayType(d.values.Type()), arrays, nil), ranks}
}

func (d domain) rows() domain {
	tuples, ranks := d.tuples(2)
	rows, field := make([]types.Row, len(tuples)), types.Field{Type: d.values.Type()}
	for i, tuple := range tuples {
		rows[i] = types.NewRow([]*types.Column{d.values.Repeat(tuple[0], 1), d.values.Repeat(tuple[1], 1)}, 0)
	}
	return domain{types.NewColumn(types.RowType(field, field), rows, nil), ranks}
}
