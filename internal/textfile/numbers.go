package textfile

import (
	"math"
	"strconv"
	"strings"
)

// classifyRareNumber returns the class of what is no short number, boolean or geometry.
func classifyRareNumber(value string) class {
	unsigned := value
	if value[0] == '-' || value[0] == '+' {
		unsigned = value[1:]
	}
	switch unsigned {
	case "Infinity", "infinity", "Inf", "inf", "INF":
		return classNonFinite
	case "NaN", "nan", "NAN":
		if unsigned == value {
			return classNonFinite
		}
	}
	if unsigned != "" && strings.Trim(unsigned, "0123456789.,eE+-") == "" {
		if c := classifyLong(value, unsigned); c != classText {
			return c
		}
	}
	if looksFormatted(value) {
		return classFormatted
	}
	return classText
}

func classifyLong(value, unsigned string) class {
	if len(unsigned) > 1 && unsigned[0] == '0' && unsigned[1]-'0' <= 9 {
		return classCode
	}
	if strings.Trim(unsigned, "0123456789") == "" {
		if _, ok := parseInteger(value); !ok || value[0] == '+' {
			return classCode
		}
		return classInteger
	}
	// A number too large for a double is more likely an identifier, such as 12e4567.
	if number, ok := parseDouble(value); !ok || math.IsInf(number, 0) {
		return classText
	}
	if strings.Contains(value, ",") {
		return classComma
	}
	return classDecimal
}

func parseInteger(value string) (int64, bool) {
	if number, ok := windowOf(value).integer(len(value)); ok {
		return number, true
	}
	number, err := strconv.ParseInt(value, 10, 64)
	return number, err == nil
}

// parseDouble takes a point or a comma as the decimal mark.
func parseDouble(value string) (float64, bool) {
	if number, ok := windowOf(value).double(len(value)); ok {
		return number, true
	}
	number, err := strconv.ParseFloat(strings.Replace(value, ",", ".", 1), 64)
	return number, err == nil
}
