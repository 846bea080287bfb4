package textfile

import (
	"math"
	"strconv"
	"strings"
)

// Nearly all numbers in files are short: a minus, then up to 15 digits with a decimal mark among them.
// Those are read here in one loop. strconv reads all others, and is the slow twin.

// exactDigits is how many decimal digits a double always holds exactly.
const exactDigits = 15

var powersOfTen = [exactDigits + 1]float64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
}

// scanShort returns the digits of a short number without a sign, and the place of its point or comma,
// which is the length if it has none.
func scanShort(value string) (digits uint64, mark int, ok bool) {
	mark = len(value)
	for i := range len(value) {
		c := value[i]
		if digit := c - '0'; digit <= 9 {
			digits = digits*10 + uint64(digit)
		} else if (c == '.' || c == ',') && mark == len(value) {
			mark = i
		} else {
			return 0, 0, false
		}
	}
	return digits, mark, mark > 0 && mark != len(value)-1 && len(value) <= exactDigits
}

// classifyShort returns the class of a short number, and false for anything else.
func classifyShort(value string) (class, bool) {
	value = strings.TrimPrefix(value, "-")
	_, mark, ok := scanShort(value)
	if !ok || mark > 1 && value[0] == '0' {
		return classText, false
	}
	if mark == len(value) {
		return classInteger, true
	}
	mayGroup := len(value)-mark == len(",234") && mark <= 3 && value[0] != '0'
	switch {
	case value[mark] == '.' && mayGroup:
		return classDecimalOrGroup, true
	case value[mark] == '.':
		return classDecimal, true
	case mayGroup:
		return classCommaOrGroup, true
	}
	return classComma, true
}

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
	unsigned, isNegative := strings.CutPrefix(value, "-")
	if digits, mark, ok := scanShort(unsigned); ok && mark == len(unsigned) {
		if isNegative {
			return -int64(digits), true
		}
		return int64(digits), true
	}
	number, err := strconv.ParseInt(value, 10, 64)
	return number, err == nil
}

// parseDouble takes a point or a comma as the decimal mark.
func parseDouble(value string) (float64, bool) {
	unsigned, isNegative := strings.CutPrefix(value, "-")
	if digits, mark, ok := scanShort(unsigned); ok {
		// Both operands are exact, so the quotient is correctly rounded.
		number := float64(int64(digits)) / powersOfTen[max(0, len(unsigned)-mark-1)]
		if isNegative {
			number = -number
		}
		return number, true
	}
	number, err := strconv.ParseFloat(strings.Replace(value, ",", ".", 1), 64)
	return number, err == nil
}
