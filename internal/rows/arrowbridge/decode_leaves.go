package arrowbridge

import (
	"math"
	"math/big"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/decimal256"
	"github.com/apache/arrow-go/v18/arrow/float16"
	"github.com/google/uuid"

	"github.com/rhumb-geo/rhumb/internal/base/unsafetext"
	"github.com/rhumb-geo/rhumb/types"
)

// leaves decodes the types that have no children.
func (d *decoder) leaves(field arrow.Field, s Span, rows []int32) (*types.Column, error) {
	storage := s.LayoutType()
	natural := NaturalType(storage)
	if d.raw {
		natural = rawType(storage)
	} else if name, _ := ExtensionOf(field); name == uuidExtension && d.typ == types.Varchar {
		return d.binaries(s, d.begin(s, rows), func(b []byte) []byte {
			return d.arena.CopyBytes([]byte(uuid.UUID(b).String()))
		}), nil
	}
	if len(FieldsOf(storage)) > 0 || !d.typ.Equal(natural) && !d.typ.Physical().Equal(natural) {
		return nil, Mismatch(storage, d.typ)
	}
	rows = d.begin(s, rows)
	switch {
	case storage.ID() == arrow.BOOL:
		out, bits := types.Values[bool](d.out), s.bytes(1)
		for _, row := range rows {
			out[row] = bitutil.BitIsSet(bits, s.Offset+int(row))
		}
		return d.out, nil
	case natural == types.Varbinary || IsText(storage):
		return d.binaries(s, rows, nil), nil
	case d.raw || isStoredAsItIs(storage.ID()):
		return d.inPlace(s, natural.Physical()), nil
	default:
		d.convert(storage, s, rows)
		return d.out, nil
	}
}

func isStoredAsItIs(id arrow.Type) bool {
	return arrow.IsSignedInteger(id) || id == arrow.FLOAT32 || id == arrow.FLOAT64 ||
		id == arrow.DATE32 || id == arrow.DURATION
}

func (d *decoder) inPlace(s Span, physical *types.Type) *types.Column {
	switch physical {
	case types.Tinyint:
		return types.NewColumn(d.typ, Slots[int8](s, 1), d.out.Nulls())
	case types.Smallint:
		return types.NewColumn(d.typ, Slots[int16](s, 1), d.out.Nulls())
	case types.Integer:
		return types.NewColumn(d.typ, Slots[int32](s, 1), d.out.Nulls())
	case types.Real:
		return types.NewColumn(d.typ, Slots[float32](s, 1), d.out.Nulls())
	case types.Double:
		return types.NewColumn(d.typ, Slots[float64](s, 1), d.out.Nulls())
	default:
		return types.NewColumn(d.typ, Slots[int64](s, 1), d.out.Nulls())
	}
}

// binaries fills a column of strings or of bytes. change may be nil.
func (d *decoder) binaries(s Span, rows []int32, change func([]byte) []byte) *types.Column {
	var texts []string
	var blobs [][]byte
	if d.typ.Physical() == types.Varchar {
		texts = types.Values[string](d.out)
	} else {
		blobs = types.Values[[]byte](d.out)
	}
	values := s.Binaries()
	for _, row := range rows {
		value, err := values.At(row)
		if err != nil {
			d.fail(row, err)
			continue
		}
		if change != nil {
			value = change(value)
		}
		if texts != nil {
			texts[row] = unsafetext.String(value)
		} else {
			blobs[row] = value
		}
	}
	return d.out
}

const millisInDay = 24 * 60 * 60 * 1000

// convert fills the output buffer from values that SQL holds in another form.
func (d *decoder) convert(storage arrow.DataType, s Span, rows []int32) {
	switch t := storage.(type) {
	case *arrow.Uint8Type:
		mapSlots(d, s, rows, func(v uint8) int16 { return int16(v) })
	case *arrow.Uint16Type:
		mapSlots(d, s, rows, func(v uint16) int32 { return int32(v) })
	case *arrow.Uint32Type:
		mapSlots(d, s, rows, func(v uint32) int64 { return int64(v) })
	case *arrow.Uint64Type:
		mapSlots(d, s, rows, func(v int64) int64 {
			if v < 0 {
				d.notice = "unsigned values past 2^63 - 1 keep their bits, and so are negative as a bigint"
			}
			return v
		})
	case *arrow.Float16Type:
		mapSlots(d, s, rows, float16.Num.Float32)
	case *arrow.Date64Type:
		mapSlots(d, s, rows, func(v int64) int32 { return int32(floorDivide(v, millisInDay)) })
	case *arrow.Decimal32Type:
		mapSlots(d, s, rows, func(v int32) float64 { return smallDecimal(int64(v), t.Scale) })
	case *arrow.Decimal64Type:
		mapSlots(d, s, rows, func(v int64) float64 { return smallDecimal(v, t.Scale) })
	case *arrow.Decimal128Type:
		mapSlots(d, s, rows, func(v decimal128.Num) float64 {
			if low := int64(v.LowBits()); v.HighBits() == low>>63 {
				return smallDecimal(low, t.Scale)
			}
			return largeDecimal(v.BigInt(), t.Scale)
		})
	case *arrow.Decimal256Type:
		mapSlots(d, s, rows, func(v decimal256.Num) float64 { return largeDecimal(v.BigInt(), t.Scale) })
	case *arrow.TimestampType:
		d.timestamps(t, Slots[int64](s, 1), rows)
	default:
		values, out := array.MakeFromData(s.Data), types.Values[string](d.out)
		defer values.Release()
		for _, row := range rows {
			out[row] = values.ValueStr(s.Offset - s.Data.Offset() + int(row))
		}
	}
	if arrow.IsDecimal(storage.ID()) {
		out := types.Values[float64](d.out)
		if slices.ContainsFunc(rows, func(row int32) bool { return math.Abs(out[row]) >= 1<<53 }) {
			d.notice = "decimals from 2^53 on lose their last digits as doubles, so distinct ids may become equal"
		}
	}
}

func mapSlots[From, To any](d *decoder, s Span, rows []int32, convert func(From) To) {
	from, to := Slots[From](s, 1), types.Values[To](d.out)
	for _, row := range rows {
		to[row] = convert(from[row])
	}
}

// smallDecimal returns the nearest double. One division is correctly rounded while both operands are
// exact, as integers are up to 2^53 and powers of ten up to 10^22, since 5^22 < 2^53.
func smallDecimal(unscaled int64, scale int32) float64 {
	if -1<<53 <= unscaled && unscaled <= 1<<53 && 0 <= scale && scale <= 22 {
		return float64(unscaled) / math.Pow10(int(scale))
	}
	return largeDecimal(big.NewInt(unscaled), scale)
}

func largeDecimal(unscaled *big.Int, scale int32) float64 {
	const pastAnyDouble = 500 // 76 digits times 10^±500 are outside a double's 10^-324 to 10^308
	exponent := min(max(int64(scale), -int64(scale)), pastAnyDouble)
	power := new(big.Int).Exp(big.NewInt(10), big.NewInt(exponent), nil)
	if scale < 0 {
		unscaled, power = unscaled.Mul(unscaled, power), big.NewInt(1)
	}
	nearest, _ := new(big.Rat).SetFrac(unscaled, power).Float64()
	return nearest
}

// timestamps rounds down to Presto's milliseconds.
func (d *decoder) timestamps(t *arrow.TimestampType, values []int64, rows []int32) {
	var zoned types.ZonedTimestamp
	if t.TimeZone != "" {
		var err error
		if zoned, err = types.NewZonedTimestamp(0, t.TimeZone); err != nil {
			d.notice = "the time zone " + t.TimeZone + " is unknown, so its instants are shown in UTC"
		}
	}
	out, inSecond := types.Values[int64](d.out), int64(arrow.Second.Multiplier()/t.Unit.Multiplier())
	for _, row := range rows {
		millis := values[row] * 1000
		if inSecond > 1 {
			millis = floorDivide(values[row], inSecond/1000)
		} else if millis/1000 != values[row] {
			d.fail(row, types.Errorf(types.NumericValueOutOfRange, "a timestamp of %d s is out of range", values[row]))
		}
		out[row] = millis
		if t.TimeZone != "" {
			instant, err := zoned.WithMillis(millis)
			out[row] = int64(instant)
			if err != nil {
				d.fail(row, types.Errorf(types.NumericValueOutOfRange, "%w", err))
			}
		}
	}
}

func floorDivide(n, divisor int64) int64 {
	if n%divisor < 0 {
		return n/divisor - 1
	}
	return n / divisor
}
