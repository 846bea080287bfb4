package textfile

import (
	"math"
	"strconv"
	"strings"
)

// classifyRareNumber returns the class of what is no short number, boolean or geometry.
func classifyRareNumber(value string) class {
	if plain := withHyphen(value); plain != value {
		return classify(plain)
	}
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
	if c, ok := classifyGrouped(value); ok {
		return c
	}
	if looksFormatted(value) {
		return classFormatted
	}
	return classText
}

// withHyphen replaces a typographer's minus sign, which numbers copied from web pages have.
func withHyphen(value string) string {
	if rest, ok := strings.CutPrefix(value, "\u2212"); ok {
		return "-" + rest
	}
	return value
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
	number, err := strconv.ParseInt(withHyphen(value), 10, 64)
	return number, err == nil
}

// parseDouble takes a point or a comma as the decimal mark.
func parseDouble(value string) (float64, bool) {
	if number, ok := windowOf(value).double(len(value)); ok {
		return number, true
	}
	number, err := strconv.ParseFloat(strings.Replace(withHyphen(value), ",", ".", 1), 64)
	return number, err == nil
}
