package provenance

import (
	"github.com/rhumb-geo/rhumb/internal/base/calendar"
	"github.com/rhumb-geo/rhumb/types"
)

// Spelled returns the narrowest type for the times that the values spell, or nil unless they all spell one.
func (f Facts) Spelled() *types.Type {
	t := types.TimestampType
	switch {
	case f.Times == 0:
		return nil
	case f.Times == calendar.HasDate:
		return types.DateType
	case f.Times&calendar.HasDate == 0:
		t = types.TimeType
	case f.Times&calendar.HasOffset != 0:
		t = types.ZonedTimestampType
	}
	switch {
	case f.Times&calendar.HasNanos != 0:
		return t.WithPrecision(types.Nanoseconds)
	case f.Times&calendar.HasMicros != 0:
		return t.WithPrecision(types.Microseconds)
	}
	return t
}
