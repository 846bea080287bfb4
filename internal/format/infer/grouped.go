package infer

import (
	"regexp"
	"strings"
	"sync"

	"github.com/rhumb-geo/rhumb/types"
)

// grouping is a way to set thousands apart, as spreadsheets save numbers that they show so.
// 1,234 alone may be a fraction, so a column is only read this way if it has a value that cannot be.
type grouping struct {
	marks string
	// form matches those values, which have the class whole or, with decimals, fraction.
	form            *regexp.Regexp
	whole, fraction Class
	// otherWholes and otherFractions are the classes that may stand beside them.
	otherWholes, otherFractions Set
}

// groupings holds the way of files with a decimal point, then that of files with a decimal comma.
var groupings = sync.OnceValue(func() [2]grouping {
	return [2]grouping{
		{
			",", regexp.MustCompile(`^-?[1-9]\d{0,2}(?:,\d{3}){1,5}(\.\d+)?$`), CommaGroups, CommaGroupsFraction,
			1<<Integer | 1<<CommaOrGroup, 1<<Decimal | 1<<DecimalOrGroup,
		},
		{
			". \u00a0\u202f", regexp.MustCompile(`^-?[1-9]\d{0,2}(?:[. \x{a0}\x{202f}]\d{3}){1,5}(,\d+)?$`),
			PointGroups, PointGroupsFraction, 1<<Integer | 1<<DecimalOrGroup, Commas,
		},
	}
})

// classifyGrouped is for values that are no plain number.
func classifyGrouped(value string) (Class, bool) {
	if last := value[len(value)-1]; last-'0' > 9 || value[0] != '-' && value[0]-'0' > 9 {
		return Text, false
	}
	for _, g := range groupings() {
		if match := g.form.FindStringSubmatch(value); match != nil && match[1] == "" {
			return g.whole, true
		} else if match != nil {
			return g.fraction, true
		}
	}
	return Text, false
}

// DecideGrouped returns the type of a column of numbers with their thousands set apart, and the marks
// that do so. For any other column the type is nil.
func (t *Tally) DecideGrouped(decimalComma bool) (_ *types.Type, marks string) {
	g, seen := groupings()[0], t.seen()
	if decimalComma {
		g = groupings()[1]
	}
	switch wholes := 1<<g.whole | g.otherWholes; {
	case t.Counts[g.whole]+t.Counts[g.fraction] == 0:
	case seen.within(wholes):
		return types.Bigint, g.marks
	case seen.within(wholes | 1<<g.fraction | g.otherFractions):
		return types.Double, g.marks
	}
	return nil, ""
}

// Ungrouped returns a parser that first removes the marks.
func Ungrouped[T any](parse func(string) (T, bool), marks string) func(string) (T, bool) {
	return func(value string) (T, bool) {
		return parse(strings.Map(func(r rune) rune {
			if strings.ContainsRune(marks, r) {
				return -1
			}
			return r
		}, value))
	}
}
