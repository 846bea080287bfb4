package plan

import (
	"fmt"
	"math"
	"strings"

	"github.com/rhumb-geo/rhumb/internal/base/calendar"
	"github.com/rhumb-geo/rhumb/internal/host/sql"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// clockTypes gives the type in which each function of the clock tells when the statement was bound. They are not in the
// registry, since its functions give the same answer each time.
var clockTypes = map[string]*types.Type{
	"now": types.ZonedTimestampType, "current_timestamp": types.ZonedTimestampType, "current_date": types.DateType,
	"localtimestamp": types.TimestampType, "localtime": types.TimeType,
}

func (b *binder) clock(name string, args []*registry.Expr) (*registry.Expr, error) {
	if len(args) > 0 {
		return nil, fmt.Errorf("%s takes no arguments", name)
	}
	return b.functions.Cast(constant(types.Timestamp(b.began.UnixMilli())), clockTypes[name])
}

// interval binds a literal such as INTERVAL '1:30' HOUR TO MINUTE.
func interval(e *sql.Expr) (*registry.Expr, error) {
	words := e.Type.Words
	first, firstErr := calendar.ParseUnit(words[0], calendar.Second, calendar.Year)
	last, lastErr := calendar.ParseUnit(words[len(words)-1], calendar.Second, calendar.Year)
	if firstErr != nil || lastErr != nil || !calendar.IsIntervalRange(first, last) {
		return nil, fmt.Errorf("an interval is in YEAR, MONTH, DAY, HOUR, MINUTE or SECOND, or in a range such as DAY TO SECOND, not in %.50s",
			strings.Join(words, " TO "))
	}
	length, err := calendar.ParseInterval(e.Args[0].Text, first, last)
	if e.Text == "-" {
		length = -length
	}
	switch {
	case err != nil:
		return nil, types.Errorf(types.InvalidFunctionArgument, "%w", err)
	case first <= calendar.Day:
		return constant(types.DayInterval(length)), nil
	case max(length, -length) > math.MaxInt32:
		return nil, types.Errorf(types.InvalidFunctionArgument, "%d months is out of range for an interval", length)
	}
	return constant(types.MonthInterval(length)), nil
}
