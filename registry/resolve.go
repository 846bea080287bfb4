package registry

import (
	"errors"
	"math"
	"strings"

	"github.com/rhumb-geo/rhumb/types"
)

// Resolve returns the overload that a call with these argument types means, with fixed types.
// The one that needs the least widening wins, and on a tie the one declared first.
// If none fits, decimals are taken for doubles and times lose the digits after the millisecond.
// Its errors are SYNTAX_ERRORs, and that of an unknown name suggests the nearest one.
func (r *Registry) Resolve(name string, args ...*types.Type) (*Function, error) {
	overloads := r.Overloads(name)
	if len(overloads) == 0 {
		return nil, r.unknownFunction(name)
	}
	for _, stand := range standIns {
		if f, err := r.choose(overloads, mapTypes(args, stand), nil); !errors.Is(err, ErrNoMatch) {
			return f, err
		}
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
		specialized.Impl.generic = &f.Impl.signature
		return &specialized, nil
	}
	return nil, ErrNoMatch
}
