package infer

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rhumb-geo/rhumb/internal/base/calendar"
	"github.com/rhumb-geo/rhumb/internal/format/textfile"
	"github.com/rhumb-geo/rhumb/internal/rows/provenance"
	"github.com/rhumb-geo/rhumb/types"
)

// Tally counts a column's values by class, and keeps the first of each for messages. Its zero value is ready.
type Tally struct {
	Counts   [classes]int64
	examples [classes]Example
	times    calendar.Form // of the stamps
}

// Example is a value, quoted for a message, and its offset in the file.
type Example struct {
	Offset int64
	Value  string
}

// Add counts a value. Values come in the file's order. One whose class is already in Counts may
// instead be added to Counts, which spares finding its offset.
func (t *Tally) Add(c Class, offset int64, value string) {
	if c == Text && t.Counts[Text] == 0 {
		if found, ok := calendar.ReadStamp(value); ok {
			c = stamp
			t.addTimes(found.Form)
		}
	}
	if t.Counts[c] == 0 {
		t.examples[c] = Example{offset, textfile.Quote(value)}
	}
	t.Counts[c]++
}

// addTimes comes before the stamps of that form are counted.
func (t *Tally) addTimes(form calendar.Form) {
	if t.Counts[stamp] > 0 {
		form = form.Union(t.times)
	}
	t.times = form
}

// WithTimes returns the column's field, marked if every value spells a date or a time.
func (t *Tally) WithTimes(field types.Field) types.Field {
	if t.seen() != 1<<stamp {
		return field
	}
	return provenance.With(field, provenance.Facts{SQL: field.Type, Times: t.times}.Optional())
}

// Merge takes in the tally of other rows of the same column.
func (t *Tally) Merge(other *Tally) {
	if other.Counts[stamp] > 0 {
		t.addTimes(other.times)
	}
	for c, count := range other.Counts {
		if count > 0 && (t.Counts[c] == 0 || other.examples[c].Offset < t.examples[c].Offset) {
			t.examples[c] = other.examples[c]
		}
		t.Counts[c] += count
	}
}

func (t *Tally) seen() (set Set) {
	for c, count := range t.Counts {
		if count > 0 {
			set |= 1 << c
		}
	}
	return set
}

// Count returns the number of values in the classes.
func (t *Tally) Count(set Set) (n int64) {
	for c := range classes {
		if c.In(set) {
			n += t.Counts[c]
		}
	}
	return n
}

// First returns the earliest value in the classes, of which there must be one.
func (t *Tally) First(set Set) Example {
	var found []Example
	for c := range classes {
		if c.In(set & t.seen()) {
			found = append(found, t.examples[c])
		}
	}
	return slices.MinFunc(found, func(a, b Example) int { return cmp.Compare(a.Offset, b.Offset) })
}

// Conflict is a value that keeps a column from the type that it seems meant to have.
type Conflict struct {
	Example
	Column, Reason string
}

// Decide returns the type that holds every value unchanged, or Geometry if half the values are that, and
// a conflict if that may surprise.
// decimalComma says that the file is known to write 1,5 for one and a half.
func (t *Tally) Decide(decimalComma bool) (*types.Type, *Conflict) {
	seen := t.seen()
	numbers := Numbers | 1<<NonFinite
	if decimalComma && seen&Commas != 0 {
		numbers = 1<<Integer | Commas | 1<<NonFinite
	} else if decimalComma && seen&(1<<Decimal) == 0 {
		numbers &^= 1 << DecimalOrGroup
	}
	switch {
	case seen == 0:
		return types.Unknown, nil
	case seen == 1<<Integer:
		return types.Bigint, nil
	case seen == 1<<Boolean:
		return types.Boolean, nil
	case 2*t.Counts[Geometry] >= t.Count(All): // the other values are then bad ones
		return types.GeometryType, nil
	case seen.within(numbers) && seen != 1<<NonFinite:
		return types.Double, nil
	}
	return types.Varchar, t.conflict(numbers)
}

func (t *Tally) conflict(numbers Set) *Conflict {
	half := (t.Count(All) + 1) / 2
	formatted := (Numbers | Commas | Grouped | 1<<Formatted) &^ numbers
	switch {
	case t.Counts[Code] > 0 || t.Count(Numbers|formatted) < half:
		return nil
	case t.Count(formatted) > 0:
		return &Conflict{Example: t.First(formatted),
			Reason: "is not a plain number; write numbers like -1234.5, with one decimal mark and no thousands separator"}
	}
	return &Conflict{Example: t.First(^numbers),
		Reason: "is not a number; mend or empty it, or use try(CAST(… AS double))"}
}

// WarnOfConflicts says why each column is text. It reads the file once to place them all.
func WarnOfConflicts(f textfile.File, conflicts []Conflict) {
	if len(conflicts) == 0 {
		return
	}
	slices.SortStableFunc(conflicts, func(a, b Conflict) int { return cmp.Compare(a.Offset, b.Offset) })
	offsets := make([]int64, len(conflicts))
	for i, d := range conflicts {
		offsets[i] = d.Offset
	}
	for i, place := range f.Positions(offsets...) {
		d := conflicts[i]
		f.Warn(fmt.Sprintf("%s, %s: %s is read as text, because %s %s", f.Path, place, textfile.Quote(d.Column), d.Value, d.Reason))
	}
}
