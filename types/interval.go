package types

import (
	"fmt"

	"github.com/rhumb-geo/rhumb/internal/base/calendar"
)

// DayInterval is a length of time, in milliseconds.
type DayInterval int64

// MonthInterval is a step on the calendar, in months.
type MonthInterval int32

var (
	// DayIntervalType holds [DayInterval] values.
	DayIntervalType = Define[DayInterval]("interval day to second", Bigint, Orderable())
	// MonthIntervalType holds [MonthInterval] values.
	MonthIntervalType = Define[MonthInterval]("interval year to month", Integer, Orderable())
)

// SQLType returns [DayIntervalType].
func (DayInterval) SQLType() *Type { return DayIntervalType }

// SQLType returns [MonthIntervalType].
func (MonthInterval) SQLType() *Type { return MonthIntervalType }

// String returns the days and the rest, as in "-2 03:00:00.000".
func (i DayInterval) String() string {
	sign, millis := signAndSize(int64(i))
	return fmt.Sprintf("%s%d %s", sign, millis/calendar.MillisInDay, Time(millis%calendar.MillisInDay))
}

// String returns the years and the months, as in "1-6".
func (i MonthInterval) String() string {
	sign, months := signAndSize(int64(i))
	return fmt.Sprintf("%s%d-%d", sign, months/12, months%12)
}

func signAndSize(n int64) (string, uint64) {
	if n < 0 {
		return "-", -uint64(n)
	}
	return "", uint64(n)
}
