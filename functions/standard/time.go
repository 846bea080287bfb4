package standard

import (
	"github.com/rhumb-geo/rhumb/internal/base/calendar"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// The session's time zone, which Presto uses wherever a value has none, is always UTC.
func times() []registry.Function {
	const (
		day   = "2024-04-10"
		plain = day + " 10:00:00.000"
		zoned = plain + " Asia/Tokyo"
	)
	return []registry.Function{
		{
			Name: "to_unixtime", Parameters: "timestamp", Description: "Returns the seconds since 1970-01-01 00:00 UTC.",
			Example: "to_unixtime(TIMESTAMP '1970-01-01 01:00 +01:00')", Result: "0.0",
			Impl: mapping(func(t types.ZonedTimestamp) float64 { return float64(t.Millis()) / 1000 }),
		},
		{
			Name: "to_unixtime", Parameters: "timestamp", Description: "Returns the seconds since 1970-01-01 00:00.",
			Example: "to_unixtime(TIMESTAMP '1970-01-01 00:01')", Result: "60.0",
			Impl: mapping(func(t types.Timestamp) float64 { return float64(t) / 1000 }),
		},
		fromText(day, day, types.ParseDate),
		fromText(day+" 10:00", plain, func(text string) (types.Timestamp, error) {
			t, _, err := types.ParseTimestamp(text)
			return types.Timestamp(t.Millis()), err
		}),
		fromText(day+" 10:00 Asia/Tokyo", zoned, func(text string) (types.ZonedTimestamp, error) {
			t, _, err := types.ParseTimestamp(text)
			return t, err
		}),
		toText[types.Date](day),
		toText[types.Timestamp](plain),
		toText[types.ZonedTimestamp](zoned),
		cast("Gives the start of the day.", "CAST(DATE '"+day+"' AS timestamp)", day+" 00:00:00.000", mapping(startOfDay)),
		cast("Gives the start of the day in UTC.", "CAST(DATE '"+day+"' AS timestamp with time zone)", day+" 00:00:00.000 UTC",
			registry.Unary(func(env *env, d types.Date) (types.ZonedTimestamp, error) { return inUTC(env, startOfDay(d)) })),
		cast("Takes the time to be in UTC.", "CAST(TIMESTAMP '"+plain+"' AS timestamp with time zone)", plain+" UTC",
			registry.Unary(inUTC)),
		cast("Gives the instant's time in UTC.", "CAST(TIMESTAMP '"+zoned+"' AS timestamp)", day+" 01:00:00.000",
			mapping(func(t types.ZonedTimestamp) types.Timestamp { return types.Timestamp(t.Millis()) })),
		cast("Drops the time of day.", "CAST(TIMESTAMP '"+plain+"' AS date)", day,
			registry.Unary(func(_ *env, t types.Timestamp) (types.Date, error) { return dateOf(calendar.Wall(t)) })),
		cast("Gives the date in the timestamp's own zone.", "CAST(TIMESTAMP '"+zoned+"' AS date)", day,
			registry.Unary(func(_ *env, t types.ZonedTimestamp) (types.Date, error) { return dateOf(wallOf(t.Precise())) })),
	}
}

func startOfDay(d types.Date) types.Timestamp { return types.Timestamp(d) * calendar.MillisInDay }

func inUTC(_ *env, t types.Timestamp) (types.ZonedTimestamp, error) {
	var epochInUTC types.ZonedTimestamp
	return epochInUTC.WithMillis(int64(t))
}

func dateOf(wall calendar.Wall) (types.Date, error) {
	days := wall.Days()
	if int64(types.Date(days)) != days {
		return 0, types.Errorf(types.InvalidCastArgument, "the year %d is out of range for date", wall.Time().Year())
	}
	return types.Date(days), nil
}
