package registry

import (
	"slices"

	"github.com/rhumb-geo/rhumb/types"
)

// The numbers and the times, each in the order in which Presto coerces them.
var (
	widerNumbers = []*types.Type{types.Tinyint, types.Smallint, types.Integer, types.Bigint, types.Real, types.Double}
	widerTimes   = []*types.Type{types.DateType, types.TimestampType, types.ZonedTimestampType}
)

// cost measures how far a value moves when it is coerced. ok is false if Presto would not coerce it, and where
// it could lose a decimal's or a time's digits.
func cost(from, to *types.Type) (steps int, ok bool) {
	switch {
	case from.Equal(to):
		return 0, true
	case from == types.Unknown:
		return 1, true
	case sameShape(from, to):
		return totalCost(from.Parts(), to.Parts())
	case to.IsDecimal() || to.IsPrecise():
		return 1, commonOfTwo(from, to) == to
	}
	widening := widerNumbers
	if slices.Contains(widerTimes, from) {
		widening = widerTimes
	}
	narrow, wide := slices.Index(widening, from), slices.Index(widening, to)
	if to == types.Real {
		// An integer prefers the overload for double, which loses less of it.
		return len(widening) + wide - narrow, narrow >= 0 && narrow < wide
	}
	return wide - narrow, narrow >= 0 && narrow < wide
}

func totalCost(from, to []*types.Type) (total int, ok bool) {
	if len(from) != len(to) {
		return 0, false
	}
	for i := range from {
		steps, ok := cost(from[i], to[i])
		if !ok {
			return 0, false
		}
		total += steps
	}
	return total, true
}

// sameShape reports whether both are arrays, both are maps, or both are rows of one width.
func sameShape(a, b *types.Type) bool {
	return a.IsMap() && b.IsMap() || a.Element() != nil && b.Element() != nil ||
		len(a.Fields()) > 0 && len(a.Fields()) == len(b.Fields())
}

// standIns lists the ways to take a call's argument types, from the one that loses least.
var standIns = []func(*types.Type) *types.Type{
	func(t *types.Type) *types.Type { return t },
	approximate,
	signed,
	func(t *types.Type) *types.Type { return approximate(signed(t)) },
}

// approximate returns the type in which Presto's functions take a decimal or a precise time, at any depth.
func approximate(t *types.Type) *types.Type {
	switch {
	case t.IsDecimal():
		return types.Double
	case t.IsPrecise():
		return t.WithPrecision(types.Milliseconds)
	case !isExact(t):
		return t
	}
	return t.WithParts(mapTypes(t.Parts(), approximate)...)
}

// signed lets a file's column of unsigned 64-bit integers be an index or an id, for the values that fit.
func signed(t *types.Type) *types.Type {
	if t == types.DecimalType(20, 0) {
		return types.Bigint
	}
	return t
}

func mapTypes(all []*types.Type, f func(*types.Type) *types.Type) []*types.Type {
	mapped := make([]*types.Type, len(all))
	for i, t := range all {
		mapped[i] = f(t)
	}
	return mapped
}

// CommonType returns the narrowest type to which Presto coerces all of these, or nil if there is none.
func CommonType(all ...*types.Type) *types.Type {
	common := types.Unknown
	for _, t := range all {
		if common = commonOfTwo(common, t); common == nil {
			return nil
		}
	}
	return common
}

func commonOfTwo(a, b *types.Type) *types.Type {
	switch {
	case b == types.Unknown || a.Equal(b):
		return a
	case a == types.Unknown:
		return b
	case sameShape(a, b):
		return commonOfParts(a, b)
	case a.IsDecimal():
		return commonWithDecimal(a, b)
	case b.IsDecimal():
		return commonWithDecimal(b, a)
	case a.IsPrecise() || b.IsPrecise():
		if coarse := commonOfTwo(approximate(a), approximate(b)); coarse != nil {
			return coarse.WithPrecision(max(a.Precision(), b.Precision()))
		}
		return nil
	}
	if _, ok := cost(b, a); ok {
		return a
	}
	if _, ok := cost(a, b); ok {
		return b
	}
	return nil
}

// commonOfParts keeps a's names for a row's fields, unless b holds a and a does not hold b.
func commonOfParts(a, b *types.Type) *types.Type {
	parts, others := a.Parts(), b.Parts()
	for i := range parts {
		if parts[i] = commonOfTwo(parts[i], others[i]); parts[i] == nil {
			return nil
		}
	}
	if !slices.EqualFunc(parts, a.Parts(), (*types.Type).Equal) && slices.EqualFunc(parts, others, (*types.Type).Equal) {
		return b
	}
	return a.WithParts(parts...)
}

func commonWithDecimal(decimal, other *types.Type) *types.Type {
	if other == types.Real || other == types.Double {
		return other
	}
	if other = other.AsDecimal(); other == nil {
		return nil
	}
	scale := max(decimal.Scale(), other.Scale())
	whole := max(decimal.Precision()-decimal.Scale(), other.Precision()-other.Scale())
	if max(decimal.Precision(), other.Precision()) > types.DecimalDigits {
		return types.DecimalType(min(whole+scale, types.WideDecimalDigits), scale)
	}
	return types.DecimalType(min(whole+scale, types.DecimalDigits), scale)
}
