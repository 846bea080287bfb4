package calendar

import (
	"fmt"
	"strconv"
	"strings"
)

// intervalFields lists the units that an interval's text may have, each with what stands after it.
var intervalFields = map[Unit]struct {
	separator string
	next      Unit
}{Year: {"-", Month}, Day: {" ", Hour}, Hour: {":", Minute}, Minute: {":", Second}}

// IsIntervalRange reports whether an interval can be written in the units from first down to last.
func IsIntervalRange(first, last Unit) bool {
	isMonths := func(u Unit) bool { return u == Year || u == Month }
	return first >= last && (isMonths(first) && isMonths(last) || first <= Day && last >= Second)
}

// ParseInterval reads such as "1 02:30" in a range of units that [IsIntervalRange], of which the last may be left out.
// It returns months or milliseconds.
func ParseInterval(text string, first, last Unit) (total int64, _ error) {
	rest, isNegative := strings.CutPrefix(text, "-")
	for unit, more := first, true; more; unit = intervalFields[unit].next {
		number, millis := rest, uint64(0)
		if more = unit != last; more {
			number, rest, more = strings.Cut(rest, intervalFields[unit].separator)
		}
		if whole, fraction, ok := strings.Cut(number, "."); ok && unit == Second && strings.Trim(fraction, digits) == "" {
			number, millis = whole, uint64(nanosOf(fraction)/nanosInMilli)
		}
		count, err := strconv.ParseUint(strings.TrimPrefix(number, "+"), 10, 31)
		if err != nil {
			return 0, fmt.Errorf("%.100q is not an interval of %s: expected whole numbers of up to 9 digits", text, rangeName(first, last))
		}
		total += int64(count)*unitLengths[unit] + int64(millis)
	}
	if isNegative {
		total = -total
	}
	return total, nil
}

func rangeName(first, last Unit) string {
	if first == last {
		return first.String() + "s"
	}
	return first.String() + "s to " + last.String() + "s"
}
