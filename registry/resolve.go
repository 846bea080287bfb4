package registry

import (
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/rhumb-geo/rhumb/types"
)

// Resolve returns the overload that a call with these argument types means, with fixed types.
// The one that needs the least widening wins, and on a tie the one declared first.
// Its errors are SYNTAX_ERRORs, and that of an unknown name suggests the nearest one.
func (r *Registry) Resolve(name string, args ...*types.Type) (*Function, error) {
	overloads := r.Overloads(name)
	if len(overloads) == 0 {
		return nil, r.unknownFunction(name)
	}
	f, err := r.choose(overloads, args, nil)
	if !errors.Is(err, ErrNoMatch) {
		return f, err
	}
	given := make([]string, len(args))
	for i, arg := range args {
		given[i] = arg.String()
	}
	expected := make([]string, len(overloads))
	for i, overload := range overloads {
		expected[i] = overload.String()
	}
	return nil, types.Errorf(types.SyntaxError, "%s cannot be applied to (%s); expected %s",
		overloads[0].Name, strings.Join(given, ", "), strings.Join(expected, " or "))
}

func (r *Registry) choose(overloads []*Function, args []*types.Type, target *types.Type) (*Function, error) {
	var best *Function
	bestCost := math.MaxInt
	for _, f := range overloads {
		if f.Impl.specialize != nil || (target != nil && !target.Equal(f.Impl.result)) {
			continue
		}
		// A cast takes its argument as it is: widening first could change the text or the rounding.
		if cost, ok := totalCost(args, f.Impl.parameters); ok && cost < bestCost && (target == nil || cost == 0) {
			best, bestCost = f, cost
		}
	}
	if best != nil {
		return best, nil
	}
	for _, f := range overloads {
		if f.Impl.specialize == nil {
			continue
		}
		impl, err := f.Impl.specialize(r, args, target)
		if errors.Is(err, ErrNoMatch) {
			continue
		}
		if err != nil {
			return nil, types.Errorf(types.CodeOf(err, types.SyntaxError), "%s: %w", f.Name, err)
		}
		specialized := *f
		specialized.Impl = impl
		return &specialized, nil
	}
	return nil, ErrNoMatch
}

// The numbers and the times, each in the order in which Presto coerces them.
var (
	widerNumbers = []*types.Type{types.Tinyint, types.Smallint, types.Integer, types.Bigint, types.Real, types.Double}
	widerTimes   = []*types.Type{types.DateType, types.TimestampType, types.ZonedTimestampType}
)

// cost measures how far a value moves when it is coerced. ok is false if Presto would not coerce it.
func cost(from, to *types.Type) (steps int, ok bool) {
	switch {
	case from.Equal(to):
		return 0, true
	case from == types.Unknown:
		return 1, true
	case from.Element() != nil && to.Element() != nil:
		return cost(from.Element(), to.Element())
	case from.Fields() != nil && to.Fields() != nil:
		return totalCost(fieldTypes(from), fieldTypes(to))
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

func fieldTypes(row *types.Type) []*types.Type {
	result := make([]*types.Type, len(row.Fields()))
	for i, field := range row.Fields() {
		result[i] = field.Type
	}
	return result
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
	if _, ok := cost(b, a); ok {
		return a
	}
	if _, ok := cost(a, b); ok {
		return b
	}
	if a.Element() != nil && b.Element() != nil {
		if element := commonOfTwo(a.Element(), b.Element()); element != nil {
			return types.ArrayType(element)
		}
	}
	if a.Fields() == nil || len(a.Fields()) != len(b.Fields()) {
		return nil
	}
	fields := slices.Clone(a.Fields())
	for i := range fields {
		if fields[i].Type = commonOfTwo(fields[i].Type, b.Fields()[i].Type); fields[i].Type == nil {
			return nil
		}
	}
	return types.RowType(fields...)
}
