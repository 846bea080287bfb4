package svg

import (
	"math"
	"slices"
	"sort"
	"strconv"

	"github.com/dustin/go-humanize"
)

// ramp darkens steadily, so it keeps its order in grey and for the colour-blind.
var ramp = []string{"#ecd96f", "#b3d378", "#72bf8b", "#38a39c", "#27809e", "#2c5792", "#2b2d6b"}

const (
	plainColour   = "#38a39c"
	missingColour = "#d2d2d2"
)

// scale sorts values into classes of about equal numbers of rows, so that skewed values use every
// colour. Class 0 is for a missing value.
type scale struct {
	breaks  []float64 // the least value of each class from 2 on
	colours []string  // by class
	entries []legendEntry
}

type legendEntry struct{ colour, label string }

// newScale takes NaN as missing. Without isColoured there is one colour and no legend.
func newScale(values []float64, isColoured bool) scale {
	if !isColoured {
		return scale{colours: []string{plainColour}}
	}
	sorted := slices.DeleteFunc(slices.Clone(values), math.IsNaN)
	slices.Sort(sorted)
	s := scale{colours: []string{missingColour}, breaks: findBreaks(sorted)}
	for class, start := 0, 0; start < len(sorted); class++ {
		colour, end := plainColour, len(sorted)
		if len(s.breaks) > 0 {
			colour = ramp[(class*(len(ramp)-1)+len(s.breaks)/2)/len(s.breaks)]
		}
		if class < len(s.breaks) {
			end = sort.SearchFloat64s(sorted, s.breaks[class])
		}
		s.colours = append(s.colours, colour)
		s.entries = append(s.entries, legendEntry{colour, s.label(class, sorted, sorted[start:end])})
		start = end
	}
	if len(sorted) < len(values) {
		s.entries = append(s.entries, legendEntry{missingColour, "no value"})
	}
	return s
}

func (s scale) classOf(value float64) int {
	if math.IsNaN(value) {
		return 0
	}
	return 1 + sort.Search(len(s.breaks), func(i int) bool { return s.breaks[i] > value })
}

// findBreaks gives few distinct values a class each. Otherwise each class takes its share of the rows
// that remain, so that a value which most rows have does not use up the colours. No class is empty.
func findBreaks(sorted []float64) []float64 {
	if distinct := slices.Compact(slices.Clone(sorted)); len(distinct) <= len(ramp) {
		return distinct[min(1, len(distinct)):]
	}
	var breaks []float64
	for classes, rest := len(ramp), sorted; classes > 1; classes-- {
		share := len(rest) / classes
		at := max(share, sort.Search(len(rest), func(i int) bool { return rest[i] > rest[0] }))
		if at == len(rest) {
			break
		}
		// A round number is worth moving the break by a quarter of a class.
		low, high := rest[max(0, at-share/4-1)], rest[min(at+share/4, len(rest)-1)]
		least := roundest(rest[at], low, high)
		breaks, rest = append(breaks, least), rest[sort.SearchFloat64s(rest, least):]
	}
	return breaks
}

// doubleDigits are enough for any double, so rounding to them changes nothing.
const doubleDigits = 17

// roundest returns value with the fewest digits that keep it above low and at most high.
func roundest(value, low, high float64) float64 {
	if low < 0 && 0 <= high {
		return 0
	}
	for digits := 1; digits < doubleDigits; digits++ {
		if rounded := roundTo(value, digits); low < rounded && rounded <= high {
			return rounded
		}
	}
	return value
}

func roundTo(value float64, digits int) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'e', digits-1, 64), 64)
	return rounded
}

// label names a class by its only value, by the whole numbers in it, or by its breaks.
func (s scale) label(class int, all, own []float64) string {
	low, high := own[0], own[len(own)-1]
	switch {
	case low == high:
		return number(s.shorten(low, all))
	case high < 1000 && low > -1000 && !slices.ContainsFunc(all, func(f float64) bool { return f != math.Trunc(f) }):
		return number(low) + " to " + number(high)
	}
	low = s.shorten(low, all)
	if class > 0 {
		low = s.breaks[class-1]
	}
	high = s.shorten(high, all)
	if class < len(s.breaks) {
		high = s.breaks[class]
	}
	return number(low) + " to " + number(high)
}

// shorten keeps three digits, or as many as tell a value from the breaks and from the other extreme.
func (s scale) shorten(value float64, all []float64) float64 {
	others := append([]float64{all[0], all[len(all)-1]}, s.breaks...)
	if value == math.Trunc(value) && math.Abs(value) < 1e6 {
		return value
	}
	for digits := 3; digits < doubleDigits; digits++ {
		rounded := roundTo(value, digits)
		if !slices.ContainsFunc(others, func(f float64) bool { return f != value && roundTo(f, digits) == rounded }) {
			return rounded
		}
	}
	return value
}

// number leaves the thousands separator out of years.
func number(value float64) string {
	switch size := math.Abs(value); {
	case size == 0:
		return "0"
	case size < 1e-4 || size >= 1e12:
		return strconv.FormatFloat(value, 'g', -1, 64)
	case size >= 1e6 && roundTo(value, 3) == value:
		return strconv.FormatFloat(roundTo(value/1e6, 3), 'f', -1, 64) + "M"
	case size >= 1e4:
		return humanize.Commaf(value)
	}
	return strconv.FormatFloat(value, 'f', -1, 64)
}
