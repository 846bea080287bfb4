package standard

import (
	"github.com/rhumb-geo/rhumb/internal/base/calendar"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

func timeParts() []registry.Function {
	type wall = calendar.Wall
	part := func(name, meaning, result string, takes timeKinds, of func(wall) int64) registry.Function {
		return registry.Function{
			Name: name, Parameters: "x", Description: "Returns the " + meaning + ".",
			Example: name + "(TIMESTAMP '2023-01-01 10:20:30.400')", Result: result,
			Impl: ofTime(takes, func(t types.PreciseTimestamp) (int64, error) { return of(wallOf(t)), nil }),
		}
	}
	ofOffset := func(of func(minutes int64) int64) implementation {
		return ofTime(withDate, func(t types.PreciseTimestamp) (int64, error) {
			return of(calendar.Offset(t.Millis(), t.Location()) / calendar.MillisInMinute), nil
		})
	}
	functions := []registry.Function{
		part("year", "year", "2023", withDate, func(w wall) int64 { return int64(w.Time().Year()) }),
		part("quarter", "quarter, from 1 to 4", "1", withDate, func(w wall) int64 { return (int64(w.Time().Month()) + 2) / 3 }),
		part("month", "month, from 1 to 12", "1", withDate, func(w wall) int64 { return int64(w.Time().Month()) }),
		part("week", "week as ISO 8601 counts it, from 1 to 53", "52", withDate, func(w wall) int64 {
			_, week := w.Time().ISOWeek()
			return int64(week)
		}),
		part("year_of_week", "year that the week belongs to", "2022", withDate, func(w wall) int64 {
			year, _ := w.Time().ISOWeek()
			return int64(year)
		}),
		part("day", "day of the month", "1", withDate, func(w wall) int64 { return int64(w.Time().Day()) }),
		part("day_of_week", "day of the week, from 1 for Monday to 7", "7", withDate, wall.Weekday),
		part("day_of_year", "day of the year, from 1", "1", withDate, func(w wall) int64 { return int64(w.Time().YearDay()) }),
		part("hour", "hour, from 0 to 23", "10", anyTime, func(w wall) int64 { return w.OfDay() / calendar.MillisInHour }),
		part("minute", "minute of the hour", "20", anyTime, func(w wall) int64 { return w.OfDay() / calendar.MillisInMinute % 60 }),
		part("second", "second of the minute", "30", anyTime, func(w wall) int64 { return w.OfDay() / calendar.MillisInSecond % 60 }),
		part("millisecond", "millisecond of the second", "400", anyTime, func(w wall) int64 { return w.OfDay() % calendar.MillisInSecond }),
		{
			Name: "timezone_hour", Parameters: "x", Description: "Returns the whole hours by which the zone is then ahead of UTC.",
			Example: "timezone_hour(TIMESTAMP '2024-04-10 10:00 Asia/Kolkata')", Result: "5",
			Impl: ofOffset(func(minutes int64) int64 { return minutes / 60 }),
		}, {
			Name: "timezone_minute", Parameters: "x", Description: "Returns the minutes of that offset past its whole hours.",
			Example: "timezone_minute(TIMESTAMP '2024-04-10 10:00 Asia/Kolkata')", Result: "30",
			Impl: ofOffset(func(minutes int64) int64 { return minutes % 60 }),
		},
		intervalPart[types.MonthInterval]("year", "2", func(months int64) int64 { return months / 12 }),
		intervalPart[types.MonthInterval]("month", "6", func(months int64) int64 { return months % 12 }),
		intervalPart[types.DayInterval]("day", "2", func(millis int64) int64 { return millis / calendar.MillisInDay }),
		intervalPart[types.DayInterval]("hour", "3", func(millis int64) int64 { return millis / calendar.MillisInHour % 24 }),
		intervalPart[types.DayInterval]("minute", "4", func(millis int64) int64 { return millis / calendar.MillisInMinute % 60 }),
		intervalPart[types.DayInterval]("second", "5", func(millis int64) int64 { return millis / calendar.MillisInSecond % 60 }),
		intervalPart[types.DayInterval]("millisecond", "600", func(millis int64) int64 { return millis % calendar.MillisInSecond }),
	}
	return withAliases(functions, map[string]string{
		"week": "week_of_year", "year_of_week": "yow", "day": "day_of_month", "day_of_week": "dow", "day_of_year": "doy",
	})
}

func intervalPart[I interval](name, result string, of func(int64) int64) registry.Function {
	example := "INTERVAL '2 03:04:05.6' DAY TO SECOND"
	if types.TypeOf[I]() == types.MonthIntervalType {
		example = "INTERVAL '2-6' YEAR TO MONTH"
	}
	return registry.Function{
		Name: name, Parameters: "interval", Description: "Returns that field of an interval, with its sign.",
		Example: name + "(" + example + ")", Result: result, Impl: mapping(func(i I) int64 { return of(int64(i)) }),
	}
}

// withAliases declares each function that has another name again under that.
func withAliases(functions []registry.Function, aliases map[string]string) []registry.Function {
	for _, f := range functions {
		if alias, ok := aliases[f.Name]; ok {
			f.Name, f.Description, f.Example = alias, "Is another name for "+f.Name+".", alias+f.Example[len(f.Name):]
			functions = append(functions, f)
		}
	}
	return functions
}
