package types

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"
)

// Timestamp is a date and a time of day without a zone, as milliseconds since 1970-01-01 00:00.
// Where an instant is needed, it is taken to be in UTC.
type Timestamp int64

// ZonedTimestamp is an instant with the zone to show it in, packed as Presto packs it:
// milliseconds since the epoch << 12 | zone key. As a key, it is the instant alone.
type ZonedTimestamp int64

var (
	// TimestampType holds [Timestamp] values.
	TimestampType = withPrecisions(precisions{
		Define[Timestamp]("timestamp", Bigint, Orderable()),
		preciseTimestampType(Microseconds, false), preciseTimestampType(Nanoseconds, false),
	})
	// ZonedTimestampType holds [ZonedTimestamp] values.
	ZonedTimestampType = withPrecisions(precisions{
		Define[ZonedTimestamp]("timestamp with time zone", Bigint, Orderable(), byInstant),
		preciseTimestampType(Microseconds, true), preciseTimestampType(Nanoseconds, true),
	})
)

// byInstant is WithOrdinals(instants), with loops that save a pass over the column.
var byInstant = withKernel[ZonedTimestamp](func() keyKernel {
	return &ordinalKernel[ZonedTimestamp]{
		ordinalHook: instants, hashHook: hashInstants, shift: zoneBits,
	}
})

func hashInstants(values []ZonedTimestamp, out []uint64) {
	out = out[:len(values)]
	for i, value := range values {
		out[i] = hashBigint(value.Millis())
	}
}

func instants(values []ZonedTimestamp, out []int64) {
	out = out[:len(values)]
	for i, value := range values {
		out[i] = value.Millis()
	}
}

const timestampLayout = "2006-01-02 15:04:05.000"

// SQLType returns [TimestampType].
func (Timestamp) SQLType() *Type { return TimestampType }

// Time returns the timestamp in UTC.
func (t Timestamp) Time() time.Time { return time.UnixMilli(int64(t)).UTC() }

// String returns text such as "2024-04-10 10:00:00.000".
func (t Timestamp) String() string { return t.Time().Format(timestampLayout) }

// NewZonedTimestamp returns the instant millis after the epoch, in a zone such as "UTC",
// "America/New_York" or "+05:45". It fails for an unknown zone, and as [ZonedTimestamp.WithMillis] does.
func NewZonedTimestamp(millis int64, zone string) (ZonedTimestamp, error) {
	key, err := zoneKey(zone)
	if err != nil {
		return 0, err
	}
	return ZonedTimestamp(key).WithMillis(millis)
}

// WithMillis returns another instant in t's zone, without the cost of looking the zone up.
// It fails if millis needs more than 52 bits, which is some 71,000 years from 1970.
func (t ZonedTimestamp) WithMillis(millis int64) (ZonedTimestamp, error) {
	if millis<<zoneBits>>zoneBits != millis {
		return 0, fmt.Errorf("%d milliseconds from 1970 is out of range for a timestamp with time zone", millis)
	}
	return ZonedTimestamp(millis<<zoneBits | int64(t.zoneKey())), nil
}

// SQLType returns [ZonedTimestampType].
func (ZonedTimestamp) SQLType() *Type { return ZonedTimestampType }

// Millis returns the milliseconds since 1970-01-01 00:00 UTC.
func (t ZonedTimestamp) Millis() int64 { return int64(t) >> zoneBits }

func (t ZonedTimestamp) zoneKey() int { return int(t & (1<<zoneBits - 1)) }

// Time returns the instant in its zone, or in UTC if the zone key is not one of Presto's.
func (t ZonedTimestamp) Time() time.Time { return t.Precise().Time() }

// Zone returns Presto's name for the zone of [ZonedTimestamp.Time].
func (t ZonedTimestamp) Zone() string { return t.Time().Location().String() }

// String returns text such as "2024-04-10 10:00:00.000 America/New_York".
func (t ZonedTimestamp) String() string { return t.Time().Format(timestampLayout) + " " + t.Zone() }

var timestampPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^` + datePattern + `(?: ` + timePattern + `)? ?([A-Za-z+-].*)?$`)
})

// ParseTimestamp reads the text of a TIMESTAMP literal: a date, an optional time of day and an
// optional zone, as in "2024-04-10 10:00 America/New_York". Without a zone, zoned is false and the
// result is in UTC. Digits past the millisecond are dropped. A time that the zone's clocks skip is
// an error, and one that they repeat is the earlier instant. Errors have no code.
func ParseTimestamp(text string) (t ZonedTimestamp, zoned bool, err error) {
	precise, zoned, err := ParsePreciseTimestamp(text)
	if err != nil {
		return 0, false, err
	}
	if t, err = precise.Zoned(); err != nil {
		return 0, false, notATimestamp(text, err)
	}
	return t, zoned, nil
}

// ParsePreciseTimestamp is [ParseTimestamp] with every digit.
func ParsePreciseTimestamp(text string) (t PreciseTimestamp, zoned bool, err error) {
	if t, zoned, err = parseTimestamp(strings.TrimSpace(text)); err != nil {
		return PreciseTimestamp{}, false, notATimestamp(text, err)
	}
	return t, zoned, nil
}

func notATimestamp(text string, cause error) error {
	return fmt.Errorf("%.100q is not a timestamp: %w", text, cause)
}

func parseTimestamp(text string) (t PreciseTimestamp, zoned bool, err error) {
	parts := timestampPattern().FindStringSubmatch(text)
	if parts == nil {
		return t, false, errors.New("expected YYYY-MM-DD [HH:MM[:SS[.fff]]] [zone]")
	}
	day, err := calendarDay(parts[1], parts[2], parts[3])
	if err != nil {
		return t, false, err
	}
	seconds, nanos, err := timeOfDay(parts[4:8])
	if err != nil {
		return t, false, err
	}
	key := utcKey
	if zoned = parts[8] != ""; zoned {
		if key, err = zoneKey(parts[8]); err != nil {
			return t, false, err
		}
	}
	instant, err := instantOf(int64(day)*secondsInDay+seconds, key)
	return ZonedTimestamp(key).Precise().WithInstant(instant*1000+nanos/nanosInMilli, nanos%nanosInMilli), zoned, err
}

// instantOf returns the first instant at which a zone's clocks show wall. Both are in seconds.
// time.Date would not do, as it leaves open which of two it picks, and makes one up for a gap.
func instantOf(wall int64, key int) (int64, error) {
	location, err := zoneLocation(key)
	if err != nil {
		return 0, err
	}
	offsetAt := func(instant int64) int64 {
		_, offset := time.Unix(instant, 0).In(location).Zone()
		return int64(offset)
	}
	for _, near := range []int64{wall - secondsInDay, wall, wall + secondsInDay} {
		if offset := offsetAt(near); offsetAt(wall-offset) == offset {
			return wall - offset, nil
		}
	}
	return 0, fmt.Errorf("the clocks of %s skip that time", location)
}
