package infer

import (
	"strconv"
	"strings"

	"github.com/rhumb-geo/rhumb/internal/base/decimal"
)

// ParseInteger reads a value of a bigint column.
func ParseInteger(value string) (int64, bool) {
	if number, end := decimal.Int(value, 0); end > 0 && end == len(value) {
		return number, true
	}
	number, err := strconv.ParseInt(withHyphen(value), 10, 64)
	return number, err == nil
}

// ParseDouble reads a value of a double column, with a point or a comma as its decimal mark.
func ParseDouble(value string) (float64, bool) {
	if number, end := decimal.Float(value, 0, true); end > 0 && end == len(value) {
		return number, true
	}
	if value == "-nan" { // from C's printf
		value = "nan"
	}
	number, err := strconv.ParseFloat(strings.Replace(withHyphen(value), ",", ".", 1), 64)
	return number, err == nil
}

// ParseBoolean reads true or false in any letter case.
func ParseBoolean(value string) (truth, ok bool) {
	truth = strings.EqualFold(value, "true")
	return truth, truth || strings.EqualFold(value, "false")
}
