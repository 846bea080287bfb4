package arrowbridge

import (
	"encoding/binary"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/rhumb-geo/rhumb/types"
)

// Parquet's INT96 timestamps have both more range and more digits than any of Arrow's. So they are read as
// their bytes, under an extension whose metadata names the unit of their SQL type.
const (
	int96Extension = "rhumb.int96"
	// Int96Bytes is the size of a value: the nanoseconds of its day, and its Julian day.
	Int96Bytes = 8 + 4
)

// WithInt96 marks a field of such bytes, to be read in microseconds or nanoseconds.
func WithInt96(field arrow.Field, unit arrow.TimeUnit) arrow.Field {
	return WithExtension(field, int96Extension, unit.String())
}

// int96Type returns the SQL type of a field from [WithInt96], and nil for any other.
func int96Type(field arrow.Field) *types.Type {
	name, unit := ExtensionOf(field)
	switch bytes, ok := field.Type.(*arrow.FixedSizeBinaryType); {
	case name != int96Extension || !ok || bytes.ByteWidth != Int96Bytes:
		return nil
	case unit == arrow.Microsecond.String():
		return types.TimestampType.WithPrecision(types.Microseconds)
	default:
		return types.TimestampType.WithPrecision(types.Nanoseconds)
	}
}

// Int96 decodes one value.
func Int96(value [Int96Bytes]byte) types.PreciseTimestamp {
	const epochDay = 2_440_588 // the Julian day of 1970-01-01
	day := int64(int32(binary.LittleEndian.Uint32(value[8:])))
	millis, nanos := fromUnit(int64(binary.LittleEndian.Uint64(value[:])), arrow.Nanosecond)
	t := types.PreciseTimestamp{}.WithInstant((day-epochDay)*millisInDay+millis, nanos)
	if day < 0 && !t.FitsMicros() {
		// Spark's count of microseconds since Julian day 0 wraps around after the year 287,564. This wraps it back.
		return t.WithInstant(fromUnit(t.Millis()*1e3+nanos/1e3, arrow.Microsecond))
	}
	return t
}

func (d *decoder) int96s(s Span, rows []int32) *types.Column {
	from, to := Slots[[Int96Bytes]byte](s, 1), types.Values[types.PreciseTimestamp](d.out)
	for _, row := range rows {
		t := Int96(from[row])
		to[row] = t
		if d.typ.Precision() == types.Microseconds && (t.Truncate(types.Microseconds) != t || !t.FitsMicros()) {
			d.fail(row, types.Errorf(types.NumericValueOutOfRange, "%s does not fit %s, which the column's other values need", t.Time(), d.typ))
		}
	}
	return d.out
}
