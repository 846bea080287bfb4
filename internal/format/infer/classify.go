// Package infer finds the SQL type that holds every value of a column of text, and parses the values.
package infer

import (
	"math"
	"math/bits"
	"strings"
	"unicode"

	"github.com/rhumb-geo/rhumb/internal/base/calendar"
	"github.com/rhumb-geo/rhumb/internal/base/decimal"
)

// Class is what a value looks like. A column's type follows from the classes of all its values.
type Class uint8

// The classes.
const (
	Text      Class = iota
	Code            // digits that a number would not keep: 007, +331, or too many for a bigint
	Formatted       // a number formatted for people: $5, (12) or 12-
	Boolean
	Geometry
	NonFinite           // NaN or Infinity, which are words unless they stand among numbers
	Integer             // 12
	Decimal             // 1.5 or 1e3
	DecimalOrGroup      // 1.234, whose point may group thousands
	Comma               // 1,5
	CommaOrGroup        // 1,234
	CommaGroups         // 1,234,567
	CommaGroupsFraction // 1,234.5
	PointGroups         // 1.234.567 or 1 234
	PointGroupsFraction // 1.234,5
	stamp               // a date or a time, which only a [Tally] tells from other text
	classes
)

// Set has the bit 1<<c for each class c in it.
type Set uint16

// Numbers as programs write them, those with a decimal comma, and those with thousands set apart.
const (
	Numbers Set = 1<<Integer | 1<<Decimal | 1<<DecimalOrGroup
	Commas  Set = 1<<Comma | 1<<CommaOrGroup
	Grouped Set = 1<<CommaGroups | 1<<CommaGroupsFraction | 1<<PointGroups | 1<<PointGroupsFraction
)

// All has every class.
const All Set = 1<<classes - 1

// In reports whether the set has c.
func (c Class) In(set Set) bool { return set&(1<<c) != 0 }

func (s Set) within(other Set) bool { return s&^other == 0 }

// Classify returns the class of a value that is not empty.
func Classify(value string) Class {
	if c, ok := ClassifyPlain(value, nonDigitsOf(value)); ok {
		return c
	}
	switch {
	case calendar.MayBeStamp(value):
		return Text
	case looksLikeGeometry(value):
		return Geometry
	case len(value) <= len("false") && (strings.EqualFold(value, "true") || strings.EqualFold(value, "false")):
		return Boolean
	}
	return classifyRareNumber(value)
}

// longestPlain is the most bytes that a word has bits for.
const longestPlain = 63

// nonDigitsOf returns what [ClassifyPlain] needs. It stops at the first byte that no plain number has.
func nonDigitsOf(value string) (nonDigits uint64) {
	for i := 0; i < min(len(value), longestPlain+1); i++ {
		if value[i] > '9' {
			return math.MaxUint64
		} else if value[i] < '0' {
			nonDigits |= 1 << i
		}
	}
	return nonDigits
}

// ClassifyPlain is [Classify] for the plain numbers that most values are, and reports false for all else.
// Bit i of nonDigits is set if byte i of the value is no digit.
func ClassifyPlain(value string, nonDigits uint64) (Class, bool) {
	if len(value) > 0 && value[0] == '-' {
		value, nonDigits = value[1:], nonDigits>>1
	}
	if len(value) > longestPlain {
		return Text, false
	}
	nonDigits |= 1 << len(value)
	whole := bits.TrailingZeros64(nonDigits)
	if whole == 0 || whole > decimal.MaxIntDigits || whole > 1 && value[0] == '0' {
		return Text, false
	}
	if whole == len(value) {
		return Integer, true
	}
	if whole+1 == len(value) || bits.TrailingZeros64(nonDigits&(nonDigits-1)) != len(value) {
		return Text, false
	}
	mayGroup := len(value)-whole == len(",234") && whole <= 3 && value[0] != '0'
	switch mark := value[whole]; {
	case mark == '.' && mayGroup:
		return DecimalOrGroup, true
	case mark == '.':
		return Decimal, true
	case mark == ',' && mayGroup:
		return CommaOrGroup, true
	case mark == ',':
		return Comma, true
	}
	return Text, false
}

// classifyRareNumber returns the class of what is no plain number, boolean or geometry.
func classifyRareNumber(value string) Class {
	if plain := withHyphen(value); plain != value {
		return Classify(plain)
	}
	unsigned := value
	if value[0] == '-' || value[0] == '+' {
		unsigned = value[1:]
	}
	switch unsigned {
	case "Infinity", "infinity", "Inf", "inf", "INF":
		return NonFinite
	case "NaN", "nan", "NAN":
		if unsigned == value {
			return NonFinite
		}
	}
	if unsigned != "" && strings.Trim(unsigned, "0123456789.,eE+-") == "" {
		if c := classifyDigits(value, unsigned); c != Text {
			return c
		}
	}
	if c, ok := classifyGrouped(value); ok {
		return c
	}
	if looksFormatted(value) {
		return Formatted
	}
	return Text
}

// withHyphen replaces a typographer's minus sign, which numbers copied from web pages have.
func withHyphen(value string) string {
	if rest, ok := strings.CutPrefix(value, "\u2212"); ok {
		return "-" + rest
	}
	return value
}

// classifyDigits is for a value that is made of digits, marks, signs and exponents.
func classifyDigits(value, unsigned string) Class {
	if len(unsigned) > 1 && unsigned[0] == '0' && unsigned[1]-'0' <= 9 {
		return Code
	}
	if strings.Trim(unsigned, "0123456789") == "" {
		if _, ok := ParseInteger(value); !ok || value[0] == '+' {
			return Code
		}
		return Integer
	}
	// A number too large for a double is more likely an identifier, such as 12e4567.
	if number, ok := ParseDouble(value); !ok || math.IsInf(number, 0) {
		return Text
	}
	if strings.Contains(value, ",") {
		return Comma
	}
	return Decimal
}

// looksFormatted reports whether a value is digits with only the signs that format numbers.
// Dates, ranges and telephone numbers, which have a hyphen or a bracket inside, are not.
func looksFormatted(value string) bool {
	inner := strings.TrimFunc(value, func(r rune) bool {
		return strings.ContainsRune("()+-−–% \u00a0", r) || unicode.Is(unicode.Sc, r)
	})
	return strings.ContainsFunc(inner, unicode.IsDigit) && !strings.ContainsFunc(inner, func(r rune) bool {
		return !unicode.IsDigit(r) && !strings.ContainsRune(".,'．\u00a0\u202f", r)
	})
}
