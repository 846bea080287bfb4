package types

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"github.com/apache/arrow-go/v18/arrow/decimal128"
)

// The precisions of times and timestamps, as digits of a second's fraction. Presto's types have milliseconds.
const (
	Milliseconds = 3
	Microseconds = 6
	Nanoseconds  = 9
)

const (
	nanosInMicro = int64(time.Microsecond)
	nanosInMilli = int64(time.Millisecond)
)

// PreciseTimestamp is a value of timestamp(6) or timestamp(9), with or without a time zone: see
// [Type.WithPrecision]. It has an int64 of milliseconds, the nanoseconds after them and a zone, so it holds any
// [Timestamp] or [ZonedTimestamp]. In a type without a zone, the zone is UTC. In one of microseconds, the
// value [PreciseTimestamp.FitsMicros]. As a key, it is the instant alone.
type PreciseTimestamp decimal128.Num

// precisions holds the types of one kind of time, from the coarsest.
type precisions [3]*Type

func withPrecisions(types precisions) *Type {
	for i, t := range types {
		t.precisions, t.precision = &types, Milliseconds*(i+1)
	}
	return types[0]
}

// WithPrecision returns the type of the same kind as a time or timestamp that has [Milliseconds], [Microseconds]
// or [Nanoseconds]. The finer ones hold [PreciseTimestamp] or [PreciseTime] values. Any other type is returned as it is.
func (t *Type) WithPrecision(digits int) *Type {
	if t.precisions == nil {
		return t
	}
	return t.precisions[digits/Milliseconds-1]
}

// IsPrecise reports whether t is a time or timestamp that is finer than Presto's.
func (t *Type) IsPrecise() bool { return t.precisions != nil && t.precision > Milliseconds }

func preciseTimestampType(digits int, zoned bool) *Type {
	name, keys := fmt.Sprintf("timestamp(%d)", digits), WithHooks(comparePrecise, hashPrecise)
	if zoned {
		name += " with time zone"
	}
	if digits == Microseconds {
		keys = WithOrdinals(microsOf)
	}
	t := define[PreciseTimestamp](name, Int128, Orderable(), keys)
	t.box = func(c *Column, position int32) any {
		return shownTimestamp{Values[PreciseTimestamp](c)[position], digits, zoned}
	}
	return t
}

// shownTimestamp adds what the value's type says of its text.
type shownTimestamp struct {
	PreciseTimestamp
	digits int
	zoned  bool
}

// String leaves out groups of three zeros after the milliseconds, so that a time which Presto can hold reads as it does there.
func (t shownTimestamp) String() string {
	digits := Milliseconds
	for digits < t.digits && t.Truncate(digits) != t.PreciseTimestamp {
		digits += Milliseconds
	}
	text := t.Time().Format(time.DateTime + fractionLayout(digits))
	if t.zoned {
		return text + " " + t.Time().Location().String()
	}
	return text
}

func fractionLayout(digits int) string { return ".000000000"[:1+digits] }

// Precise returns the same time, in UTC.
func (t Timestamp) Precise() PreciseTimestamp { return PreciseTimestamp{}.WithInstant(int64(t), 0) }

// Precise returns the same instant in the same zone.
func (t ZonedTimestamp) Precise() PreciseTimestamp {
	return PreciseTimestamp(decimal128.New(t.Millis(), uint64(t.zoneKey())))
}

// WithInstant returns another instant in t's zone. nanos is from 0 to 999,999.
func (t PreciseTimestamp) WithInstant(millis, nanos int64) PreciseTimestamp {
	return PreciseTimestamp(decimal128.New(millis, uint64(nanos)<<zoneBits|uint64(t.zoneKey())))
}

// Millis returns the whole milliseconds since 1970-01-01 00:00 UTC, rounded down.
func (t PreciseTimestamp) Millis() int64 { return decimal128.Num(t).HighBits() }

// Nanos returns the nanoseconds after [PreciseTimestamp.Millis].
func (t PreciseTimestamp) Nanos() int64 { return int64(decimal128.Num(t).LowBits() >> zoneBits) }

func (t PreciseTimestamp) zoneKey() int { return int(decimal128.Num(t).LowBits() & (1<<zoneBits - 1)) }

// Truncate rounds down to [Milliseconds], [Microseconds] or [Nanoseconds].
func (t PreciseTimestamp) Truncate(digits int) PreciseTimestamp {
	return t.WithInstant(t.Millis(), truncateNanos(t.Nanos(), digits))
}

func truncateNanos(nanos int64, digits int) int64 {
	switch digits {
	case Milliseconds:
		return nanos - nanos%nanosInMilli
	case Microseconds:
		return nanos - nanos%nanosInMicro
	}
	return nanos
}

// micros wraps around unless t.FitsMicros.
func (t PreciseTimestamp) micros() int64 { return t.Millis()*1000 + t.Nanos()/nanosInMicro }

// FitsMicros reports whether an int64 holds the microseconds since 1970, which it does for some 292,000 years.
func (t PreciseTimestamp) FitsMicros() bool {
	// Only the two outermost milliseconds are held in part, and there a count that wraps around changes its sign.
	const first, last = math.MinInt64/1000 - 1, math.MaxInt64 / 1000
	return first <= t.Millis() && t.Millis() <= last && (t.micros() < 0) == (t.Millis() < 0)
}

// Zoned rounds down to Presto's type, and fails as [ZonedTimestamp.WithMillis] does.
func (t PreciseTimestamp) Zoned() (ZonedTimestamp, error) {
	return ZonedTimestamp(t.zoneKey()).WithMillis(t.Millis())
}

// Time returns the instant in its [PreciseTimestamp.Location].
func (t PreciseTimestamp) Time() time.Time {
	return time.UnixMilli(t.Millis()).Add(time.Duration(t.Nanos())).In(t.Location())
}

// Location returns the zone, or UTC if the zone key is not one of Presto's.
func (t PreciseTimestamp) Location() *time.Location {
	if t.zoneKey() == utcKey {
		return time.UTC
	}
	location, err := zoneLocation(t.zoneKey())
	if err != nil {
		return time.UTC
	}
	return location
}

// AtOffset returns the same instant in the zone that is so many minutes ahead of UTC. It fails past 14 hours.
func (t PreciseTimestamp) AtOffset(minutes int64) (PreciseTimestamp, error) {
	if minutes < -maxOffsetMinutes || minutes > maxOffsetMinutes {
		return t, fmt.Errorf("an offset of %d minutes is more than 14 hours from UTC", minutes)
	}
	return ZonedTimestamp(offsetKey(int(minutes))).Precise().WithInstant(t.Millis(), t.Nanos()), nil
}

func microsOf(values []PreciseTimestamp, out []int64) {
	out = out[:len(values)]
	for i, value := range values {
		out[i] = value.micros()
	}
}

func comparePrecise(a, b []PreciseTimestamp, out []int8) {
	for i := range out {
		x, y := a[i].Millis(), b[i].Millis()
		if x == y {
			x, y = a[i].Nanos(), b[i].Nanos()
		}
		out[i] = int8(cmp.Compare(x, y))
	}
}

func hashPrecise(values []PreciseTimestamp, out []uint64) {
	for i, value := range values {
		out[i] = hashWords(value.Millis(), uint64(value.Nanos()))
	}
}
