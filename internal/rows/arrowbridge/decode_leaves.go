package arrowbridge

import (
	"time"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/decimal256"
	"github.com/google/uuid"

	"github.com/rhumb-geo/rhumb/internal/base/unsafetext"
	"github.com/rhumb-geo/rhumb/types"
)

// leaves decodes the types that have no children.
func (d *decoder) leaves(field arrow.Field, s Span, rows []int32) (*types.Column, error) {
	storage := s.LayoutType()
	if d.typ == types.Varchar && isUUID(arrow.Field{Type: s.Data.DataType(), Metadata: field.Metadata}) {
		return d.binaries(s, d.begin(s, rows), func(b []byte) []byte {
			return d.arena.CopyBytes([]byte(uuid.UUID(b).String()))
		}), nil
	}
	if d.typ == int96Type(arrow.Field{Type: storage, Metadata: field.Metadata}) {
		return d.int96s(s, d.begin(s, rows)), nil
	}
	natural := NaturalType(storage)
	if _, nested := storage.(arrow.NestedType); nested || natural == nil || !canRead(storage, natural, d.typ) {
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
	case isStoredAsItIs(storage):
		return d.inPlace(s, natural.Physical()), nil
	default:
		d.convert(storage, s, rows)
		return d.out, nil
	}
}

// canRead allows, besides the natural type and those that it stores, what one of Presto's functions would take it as.
func canRead(storage arrow.DataType, natural, t *types.Type) bool {
	return t.Equal(natural) || t.Physical().Equal(natural) || t == natural.WithPrecision(types.Milliseconds) ||
		t == types.Double && arrow.IsDecimal(storage.ID()) || t.Physical() == types.Bigint && !t.IsDecimal() && storage.ID() == arrow.UINT64
}

func isStoredAsItIs(t arrow.DataType) bool {
	id := t.ID()
	return arrow.IsSignedInteger(id) || id == arrow.FLOAT32 || id == arrow.FLOAT64 || id == arrow.DATE32 || id == arrow.DURATION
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
		if d.typ.IsDecimal() {
			mapSlots(d, s, rows, decimal128.FromU64)
		} else {
			checkSlots(d, s, rows, func(v uint64) (int64, bool) { return int64(v), int64(v) >= 0 })
		}
	case *arrow.Float16Type:
		mapSlots(d, s, rows, floatOf)
	case *arrow.Date64Type:
		checkSlots(d, s, rows, func(v int64) (int32, bool) {
			days, _ := floorDivide(v, millisInDay)
			return int32(days), int64(int32(days)) == days
		})
	case *arrow.Decimal32Type:
		decimals(d, t, s, rows, func(v int32) decimal256.Num { return decimal256.FromI64(int64(v)) })
	case *arrow.Decimal64Type:
		decimals(d, t, s, rows, decimal256.FromI64)
	case *arrow.Decimal128Type:
		d.decimal128s(t, s, rows)
	case *arrow.Decimal256Type:
		decimals(d, t, s, rows, func(v decimal256.Num) decimal256.Num { return v })
	case *arrow.Time32Type:
		times[int32](d, t.Unit, s, rows)
	case *arrow.Time64Type:
		times[int64](d, t.Unit, s, rows)
	case *arrow.TimestampType:
		d.timestamps(t, s, rows)
	default:
		values, out := array.MakeFromData(s.Data), types.Values[string](d.out)
		defer values.Release()
		for _, row := range rows {
			out[row] = values.ValueStr(s.Offset - s.Data.Offset() + int(row))
		}
	}
}

func mapSlots[From, To any](d *decoder, s Span, rows []int32, convert func(From) To) {
	from, to := Slots[From](s, 1), types.Values[To](d.out)
	for _, row := range rows {
		to[row] = convert(from[row])
	}
}

// checkSlots is mapSlots for a conversion that reports whether the value fits.
func checkSlots[From, To any](d *decoder, s Span, rows []int32, convert func(From) (To, bool)) {
	from, to := Slots[From](s, 1), types.Values[To](d.out)
	for _, row := range rows {
		var ok bool
		if to[row], ok = convert(from[row]); !ok {
			d.failRange(s, row, from[row])
		}
	}
}

func (d *decoder) failRange(s Span, row int32, value any) {
	d.fail(row, types.Errorf(types.NumericValueOutOfRange, "%v, stored as %s, is out of range for %s", value, s.LayoutType(), d.typ))
}

// decimal128s has its own loops for the decimals that nearly all programs write.
func (d *decoder) decimal128s(t *arrow.Decimal128Type, s Span, rows []int32) {
	switch from := Slots[decimal128.Num](s, 1); {
	case t.Scale >= 0 && d.typ.Physical() == types.Int128:
		copy(types.Values[decimal128.Num](d.out), from)
	case t.Scale >= 0 && d.typ.Physical() == types.Bigint:
		to := types.Values[int64](d.out)
		for _, row := range rows {
			to[row] = int64(from[row].LowBits())
			if from[row].HighBits() != to[row]>>63 {
				d.failRange(s, row, from[row].BigInt())
			}
		}
	default:
		decimals(d, t, s, rows, decimal256.FromDecimal128)
	}
}

func decimals[T any](d *decoder, t arrow.DecimalType, s Span, rows []int32, widen func(T) decimal256.Num) {
	unscaled := widen
	if zeros := int(-t.GetScale()); zeros > 0 {
		unscaled = func(v T) decimal256.Num { return widen(v).Mul(decimal256.GetScaleMultiplier(zeros)) }
	}
	switch d.typ.Physical() {
	case types.Bigint:
		checkSlots(d, s, rows, func(v T) (int64, bool) {
			wide := unscaled(v)
			return int64(wide.LowBits()), decimal256.FromI64(int64(wide.LowBits())) == wide
		})
	case types.Int128:
		checkSlots(d, s, rows, func(v T) (decimal128.Num, bool) {
			wide := unscaled(v)
			long := decimal128.New(int64(wide.Array()[1]), wide.LowBits())
			return long, decimal256.FromDecimal128(long) == wide
		})
	case types.Int256:
		mapSlots(d, s, rows, unscaled)
	default:
		scale := int(max(t.GetScale(), 0))
		mapSlots(d, s, rows, func(v T) float64 { return types.Decimal{Unscaled: unscaled(v), Scale: scale}.Float64() })
	}
}

// times allows 24:00:00, which DuckDB and PostgreSQL store.
func times[T int32 | int64](d *decoder, unit arrow.TimeUnit, s Span, rows []int32) {
	nanos, perValue := int64(unit.Multiplier()), int64(time.Millisecond)
	if d.typ.IsPrecise() {
		perValue = 1
	}
	inDay := int64(24*time.Hour) / nanos
	checkSlots(d, s, rows, func(v T) (int64, bool) { return int64(v) * nanos / perValue, v >= 0 && int64(v) <= inDay })
}

func (d *decoder) timestamps(t *arrow.TimestampType, s Span, rows []int32) {
	var epoch types.ZonedTimestamp
	if t.TimeZone != "" {
		var err error
		if epoch, err = types.NewZonedTimestamp(0, t.TimeZone); err != nil {
			d.notice = "the time zone " + t.TimeZone + " is unknown, so SQL sees its instants in UTC"
		}
	}
	if d.typ.IsPrecise() {
		from, to, zone := Slots[int64](s, 1), types.Values[types.PreciseTimestamp](d.out), epoch.Precise()
		for _, row := range rows {
			to[row] = zone.WithInstant(fromUnit(from[row], t.Unit))
		}
		return
	}
	checkSlots(d, s, rows, func(count int64) (int64, bool) {
		millis, _ := fromUnit(count, t.Unit)
		ok := t.Unit != arrow.Second || millis/1000 == count
		if t.TimeZone == "" {
			return millis, ok
		}
		instant, err := epoch.WithMillis(millis)
		return int64(instant), ok && err == nil
	})
}

// fromUnit splits a count of a unit into milliseconds, which wrap around for too many seconds, and the nanoseconds after them.
func fromUnit(count int64, unit arrow.TimeUnit) (millis, nanos int64) {
	switch unit {
	case arrow.Second:
		return count * 1e3, 0
	case arrow.Millisecond:
		return count, 0
	case arrow.Microsecond:
		millis, micros := floorDivide(count, 1e3)
		return millis, micros * 1e3
	default:
		return floorDivide(count, 1e6)
	}
}

func floorDivide(n, divisor int64) (quotient, remainder int64) {
	if n%divisor < 0 {
		return n/divisor - 1, n%divisor + divisor
	}
	return n / divisor, n % divisor
}
