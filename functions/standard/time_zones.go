package standard

import (
	"fmt"
	"math"

	"github.com/rhumb-geo/rhumb/internal/base/calendar"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

func timeZones() []registry.Function {
	return []registry.Function{{
		Name: "at_timezone", Parameters: "timestamp, zone",
		Description: "Returns the same instant in another zone, written timestamp AT TIME ZONE zone. The zone may be an interval from UTC.",
		Example:     "TIMESTAMP '2024-04-10 10:00 UTC' AT TIME ZONE 'Asia/Tokyo'", Result: "2024-04-10 19:00:00.000 Asia/Tokyo",
		Impl: generic("timestamp, varchar -> timestamp with time zone", atTimeZone),
	}, {
		Name: "from_unixtime", Parameters: "seconds", Description: "Returns the time so many seconds after 1970-01-01 00:00.",
		Example: "from_unixtime(90.5)", Result: "1970-01-01 00:01:30.500", Impl: registry.Unary(fromUnixTime),
	}, {
		Name: "from_unixtime", Parameters: "seconds, zone", Description: "Returns the instant so many seconds after 1970-01-01 00:00 UTC, in a zone.",
		Example: "from_unixtime(0, 'Asia/Tokyo')", Result: "1970-01-01 09:00:00.000 Asia/Tokyo",
		Impl: byRow(fromUnixTimeInZone, types.ZonedTimestampType, types.Double, types.Varchar),
	}, {
		Name: "from_unixtime", Parameters: "seconds, hours, minutes", Description: "Returns that instant at an offset from UTC.",
		Example: "from_unixtime(0, 5, 30)", Result: "1970-01-01 05:30:00.000 +05:30", Impl: registry.Ternary(fromUnixTimeAtOffset),
	}}
}

type lastZone = compiled[types.ZonedTimestamp]

// epochIn stands for a zone.
func epochIn(zone string) (types.ZonedTimestamp, error) {
	epoch, err := types.NewZonedTimestamp(0, zone)
	if err != nil {
		return 0, types.Errorf(types.NotSupported, "%w", err)
	}
	return epoch, nil
}

func atTimeZone(args []*types.Type) (implementation, error) {
	t, zone := timestamps.parameter(args[0]), args[1]
	if widensTo(zone, types.Varchar) {
		zone = types.Varchar
	}
	if t == nil || zone != types.Varchar && zone != types.DayIntervalType {
		return noMatch()
	}
	return byRow(func(_ *env, last *lastZone, args []*types.Column, out *types.Column) rowStep {
		zoneAt := func(row int32) (types.ZonedTimestamp, error) {
			return epochAt(types.At[types.DayInterval](args[1], row))
		}
		if zone == types.Varchar {
			zoneAt = last.reader(args[1], epochIn)
		}
		read, write := readTimes(args[0]), timeWriter(out)
		return func(row int32) error {
			epoch, err := zoneAt(row)
			if err != nil {
				return err
			}
			x := read(row)
			return write(row, epoch.Precise().WithInstant(x.Millis(), x.Nanos()))
		}
	}, types.ZonedTimestampType.WithPrecision(t.Precision()), t, zone), nil
}

// epochAt stands for the zone of an offset.
func epochAt(offset types.DayInterval) (types.ZonedTimestamp, error) {
	if offset%calendar.MillisInMinute != 0 {
		return 0, fmt.Errorf("the offset %s is not of whole minutes", offset)
	}
	epoch, err := types.PreciseTimestamp{}.AtOffset(int64(offset / calendar.MillisInMinute))
	if err != nil {
		return 0, err
	}
	return epoch.Zoned()
}

func fromUnixTime(_ *env, seconds float64) (types.Timestamp, error) {
	millis := roundHalfUp(seconds * calendar.MillisInSecond)
	if !(math.Abs(millis) < 1<<63) {
		return 0, fmt.Errorf("%s seconds from 1970 is out of range for timestamp", appendFloat(nil, seconds))
	}
	return types.Timestamp(millis), nil
}

// roundHalfUp is Java's rounding, which takes -1.5 to -1.
func roundHalfUp(x float64) float64 {
	below := math.Floor(x)
	return below + oneIf[float64](x-below >= 0.5)
}

func fromUnixTimeInZone(env *env, last *lastZone, args []*types.Column, out *types.Column) rowStep {
	seconds, at := open[float64](args[0])
	zoneAt, results := last.reader(args[1], epochIn), types.Values[types.ZonedTimestamp](out)
	return func(row int32) error {
		epoch, err := zoneAt(row)
		if err == nil {
			results[row], err = secondsAfter(env, epoch, seconds[at[row]])
		}
		return err
	}
}

func fromUnixTimeAtOffset(env *env, seconds float64, hours, minutes int64) (types.ZonedTimestamp, error) {
	if int64(int32(hours)) != hours || int64(int32(minutes)) != minutes {
		return 0, fmt.Errorf("an offset of %d hours and %d minutes is out of range", hours, minutes)
	}
	epoch, err := epochAt(types.DayInterval(hours*calendar.MillisInHour + minutes*calendar.MillisInMinute))
	if err != nil {
		return 0, err
	}
	return secondsAfter(env, epoch, seconds)
}

func secondsAfter(env *env, epoch types.ZonedTimestamp, seconds float64) (types.ZonedTimestamp, error) {
	t, err := fromUnixTime(env, seconds)
	if err != nil {
		return 0, err
	}
	return epoch.WithMillis(int64(t))
}
