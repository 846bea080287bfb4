package textfile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/rhumb-geo/rhumb/types"
)

// class is what a value looks like. A column's type follows from the classes of all its values.
type class uint8

const (
	classText      class = iota
	classCode            // digits that a number would not keep: 007, +331, or too many for a bigint
	classFormatted       // a number dressed for people: $5, (12) or 12-
	classBoolean
	classGeometry
	classNonFinite           // NaN or Infinity, which are words unless they stand among numbers
	classInteger             // 12
	classDecimal             // 1.5 or 1e3
	classDecimalOrGroup      // 1.234, whose point may group thousands
	classComma               // 1,5
	classCommaOrGroup        // 1,234
	classCommaGroups         // 1,234,567
	classCommaGroupsFraction // 1,234.5
	classPointGroups         // 1.234.567 or 1 234
	classPointGroupsFraction // 1.234,5
	classes
)

type classSet uint16

const (
	numberClasses  classSet = 1<<classInteger | 1<<classDecimal | 1<<classDecimalOrGroup
	commaClasses   classSet = 1<<classComma | 1<<classCommaOrGroup
	groupedClasses classSet = 1<<classCommaGroups | 1<<classCommaGroupsFraction | 1<<classPointGroups | 1<<classPointGroupsFraction
)

func (c class) in(set classSet) bool { return set&(1<<c) != 0 }

func (s classSet) within(other classSet) bool { return s&^other == 0 }

// classify returns the class of a CSV value that is not empty.
func classify(value string) class {
	if c, ok := windowOf(value).classify(len(value)); ok {
		return c
	}
	switch {
	case looksLikeGeometry(value):
		return classGeometry
	case len(value) <= len("false") && (strings.EqualFold(value, "true") || strings.EqualFold(value, "false")):
		return classBoolean
	}
	return classifyRareNumber(value)
}

// looksFormatted reports whether a value is digits with only the signs that dress up numbers.
// Dates, ranges and telephone numbers, which have a hyphen or a bracket inside, are not.
func looksFormatted(value string) bool {
	inner := strings.TrimFunc(value, func(r rune) bool {
		return strings.ContainsRune("()+-−–% \u00a0", r) || unicode.Is(unicode.Sc, r)
	})
	return strings.ContainsFunc(inner, unicode.IsDigit) && !strings.ContainsFunc(inner, func(r rune) bool {
		return !unicode.IsDigit(r) && !strings.ContainsRune(".,'．\u00a0\u202f", r)
	})
}

// tally counts a column's values by class, and keeps the first of each for messages.
type tally struct {
	counts   [classes]int64
	examples [classes]example
	srids    srids
}

type example struct {
	offset int64
	value  string
}

// add counts a value, and reports whether it is the first of its class, which the caller then keeps.
func (t *tally) add(c class) bool {
	t.counts[c]++
	return t.counts[c] == 1
}

func (t *tally) keep(c class, offset int64, value string) {
	t.examples[c] = example{offset, quote(value)}
}

func (t *tally) merge(other *tally) {
	t.srids.merge(other.srids)
	for c, count := range other.counts {
		if count > 0 && (t.counts[c] == 0 || other.examples[c].offset < t.examples[c].offset) {
			t.examples[c] = other.examples[c]
		}
		t.counts[c] += count
	}
}

func (t *tally) seen() (set classSet) {
	for c, count := range t.counts {
		if count > 0 {
			set |= 1 << c
		}
	}
	return set
}

func (t *tally) count(set classSet) (n int64) {
	for c := range classes {
		if c.in(set) {
			n += t.counts[c]
		}
	}
	return n
}

// first returns the earliest value in the classes, of which there must be one.
func (t *tally) first(set classSet) example {
	var found []example
	for c := range classes {
		if c.in(set & t.seen()) {
			found = append(found, t.examples[c])
		}
	}
	return slices.MinFunc(found, func(a, b example) int { return cmp.Compare(a.offset, b.offset) })
}

// doubt is a value that keeps a column from the type that it seems meant to have.
type doubt struct {
	example
	column, reason string
}

// decide returns the type that holds every value unchanged, and a doubt if that may surprise.
// decimalComma says that the file is known to write 1,5 for one and a half.
func (t *tally) decide(decimalComma bool) (*types.Type, *doubt) {
	seen := t.seen()
	numbers := numberClasses | 1<<classNonFinite
	if decimalComma && seen&commaClasses != 0 {
		numbers = 1<<classInteger | commaClasses | 1<<classNonFinite
	} else if decimalComma && seen&(1<<classDecimal) == 0 {
		numbers &^= 1 << classDecimalOrGroup
	}
	switch {
	case seen == 0:
		return types.Unknown, nil
	case seen == 1<<classInteger:
		return types.Bigint, nil
	case seen == 1<<classBoolean:
		return types.Boolean, nil
	case seen == 1<<classGeometry:
		return types.GeometryType, nil
	case seen.within(numbers) && seen != 1<<classNonFinite:
		return types.Double, nil
	}
	return types.Varchar, t.doubt(numbers)
}

func (t *tally) doubt(numbers classSet) *doubt {
	half := (t.count(^classSet(0)) + 1) / 2
	dressed := (numberClasses | commaClasses | groupedClasses | 1<<classFormatted) &^ numbers
	switch {
	case t.counts[classGeometry] >= half:
		return &doubt{example: t.first(^classSet(1 << classGeometry)),
			reason: "is not WKT or hex WKB; mend or empty it, or use try(ST_GeometryFromText(…))"}
	case t.counts[classCode] > 0 || t.count(numberClasses|dressed) < half:
		return nil
	case t.count(dressed) > 0:
		return &doubt{example: t.first(dressed),
			reason: "is not a plain number; write numbers like -1234.5, with one decimal mark and no thousands separator"}
	}
	return &doubt{example: t.first(^numbers),
		reason: "is not a number; mend or empty it, or use try(CAST(… AS double))"}
}

// warnOfDoubts reads the file once to place them all.
func (f file) warnOfDoubts(doubts []doubt) {
	if len(doubts) == 0 {
		return
	}
	slices.SortStableFunc(doubts, func(a, b doubt) int { return cmp.Compare(a.offset, b.offset) })
	offsets := make([]int64, len(doubts))
	for i, d := range doubts {
		offsets[i] = d.offset
	}
	for i, place := range f.places(offsets...) {
		d := doubts[i]
		f.Warn(fmt.Sprintf("%s, %s: %s is read as text, because %s %s", f.path, place, quote(d.column), d.value, d.reason))
	}
}
