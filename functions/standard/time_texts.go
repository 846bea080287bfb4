package standard

import (
	"fmt"

	"github.com/rhumb-geo/rhumb/internal/base/calendar"
	"github.com/rhumb-geo/rhumb/internal/base/private"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

func timeTexts() []registry.Function {
	return []registry.Function{{
		Name: "date", Parameters: "x", Description: "Is CAST(x AS date), for a timestamp or text.",
		Example: "date(TIMESTAMP '2024-04-10 10:00')", Result: "2024-04-10", Impl: binding("T -> date", toDate),
	}, {
		Name: "date_format", Parameters: "x, format", KnownAs: []string{"strftime", "to_char"},
		Description: "Writes a timestamp in a format of MySQL's.",
		Example:     "date_format(TIMESTAMP '2024-04-10 10:05', '%e %b %Y %H:%i')", Result: "10 Apr 2024 10:05",
		Impl: generic("timestamp, varchar -> varchar", dateFormat),
	}, {
		Name: "date_parse", Parameters: "text, format", KnownAs: []string{"strptime", "str_to_date"},
		Description: "Reads a timestamp in a format of MySQL's.",
		Example:     "date_parse('10/04/2024', '%d/%m/%Y')", Result: "2024-04-10 00:00:00.000",
		Impl: byRow(dateParse, types.TimestampType, types.Varchar, types.Varchar),
	}, {
		Name: "to_iso8601", Parameters: "x", Description: "Writes a date, or a timestamp with its offset, in ISO 8601.",
		Example: "to_iso8601(TIMESTAMP '2024-04-10 10:00 Asia/Tokyo')", Result: "2024-04-10T10:00:00.000+09:00",
		Impl: generic("timestamp -> varchar", toISO),
	}, {
		Name: "from_iso8601_timestamp", Parameters: "text", Description: "Reads ISO 8601. Text without an offset is in UTC.",
		Example: "from_iso8601_timestamp('2024-04-10T10:00+09:00')", Result: "2024-04-10 10:00:00.000 +09:00",
		Impl: registry.Unary(func(_ *env, text string) (types.ZonedTimestamp, error) {
			stamp, err := calendar.ParseISO(text)
			if err != nil {
				return 0, err
			}
			return timestampOf(stamp).Zoned()
		}),
	}, {
		Name: "from_iso8601_date", Parameters: "text", Description: "Reads a calendar, ordinal or week date of ISO 8601.",
		Example: "from_iso8601_date('2024-W15-3')", Result: "2024-04-10",
		Impl: registry.Unary(func(_ *env, text string) (types.Date, error) {
			stamp, err := calendar.ParseISO(text)
			if err == nil && stamp.Form&calendar.HasTime != 0 {
				err = fmt.Errorf("%.100q is more than a date", text)
			}
			return types.Date(stamp.Wall.Days()), err
		}),
	}}
}

func timestampOf(stamp calendar.Stamp) types.PreciseTimestamp {
	zone, _ := types.PreciseTimestamp{}.AtOffset(int64(stamp.OffsetMinutes)) // a stamp's offset is in range
	return zone.WithInstant(stamp.Instant(), int64(stamp.Nanos))
}

func toDate(_ *registry.Registry, args []*types.Type, _ *types.Type) (implementation, error) {
	if t := withDate.parameter(args[0]); t != nil {
		return castTimes(t, types.DateType), nil
	}
	if args[0] != types.Varchar {
		return noMatch()
	}
	return registry.Unary(func(_ *env, text string) (types.Date, error) {
		date, err := types.ParseDate(text)
		if err != nil {
			return 0, types.Errorf(types.InvalidCastArgument, "%w", err)
		}
		return date, nil
	}), nil
}

type lastLayout = compiled[calendar.Layout]

func dateFormat(args []*types.Type) (implementation, error) {
	t := withDate.parameter(args[0])
	if t == nil || !widensTo(args[1], types.Varchar) {
		return noMatch()
	}
	return byRow(func(env *env, last *lastLayout, args []*types.Column, out *types.Column) rowStep {
		read, layoutAt := readTimes(args[0]), last.reader(args[1], calendar.NewLayout)
		buffer, results := registry.Local[textBuffer](env), types.Values[string](out)
		return func(row int32) error {
			layout, err := layoutAt(row)
			buffer.bytes = layout.Append(buffer.bytes[:0], read(row).Time())
			results[row] = env.Arena().Text(buffer.bytes)
			return err
		}
	}, types.Varchar, t, types.Varchar), nil
}

func dateParse(_ *env, last *lastLayout, args []*types.Column, out *types.Column) rowStep {
	texts, at := open[string](args[0])
	layoutAt, results := last.reader(args[1], calendar.NewLayout), types.Values[calendar.Wall](out)
	return func(row int32) error {
		layout, err := layoutAt(row)
		if err == nil {
			results[row], err = layout.Parse(texts[at[row]])
		}
		return err
	}
}

func toISO(args []*types.Type) (implementation, error) {
	t := withDate.parameter(args[0])
	switch t {
	case nil:
		return noMatch()
	case types.DateType:
		return mapping(types.Date.String), nil
	}
	return byRow(func(env *env, buffer *textBuffer, args []*types.Column, out *types.Column) rowStep {
		read, results := readTimes(args[0]), types.Values[string](out)
		return func(row int32) error {
			buffer.bytes = calendar.AppendISO(buffer.bytes[:0], read(row).Time(), t.Precision())
			results[row] = env.Arena().Text(buffer.bytes)
			return nil
		}
	}, types.Varchar, t), nil
}

// Package internal/host/plan borrows this.
func init() { private.Lend("standard.asTime", asTime) }

// asTime reads a column of a file whose texts all spell a time of type t.
func asTime(text *registry.Expr, t *types.Type) *registry.Expr {
	impl := parsingTimes(t, func(text string) (types.PreciseTimestamp, error) {
		stamp, ok := calendar.ReadStamp(text)
		if !ok {
			return types.PreciseTimestamp{}, fmt.Errorf("%.100q is not a %s in ISO 8601", text, t)
		}
		return timestampOf(stamp), nil
	})
	return &registry.Expr{Op: registry.OpCall, Type: t, Function: &registry.Function{Name: "as_time", Impl: impl}, Args: []*registry.Expr{text}}
}
