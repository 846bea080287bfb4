package files

import (
	"context"
	"slices"
	"sync"

	"github.com/rhumb-geo/rhumb/functions/standard"
	"github.com/rhumb-geo/rhumb/internal/format/render"
	"github.com/rhumb-geo/rhumb/internal/rows/badvalue"
	"github.com/rhumb-geo/rhumb/internal/rows/provenance"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// widerType returns a type for the values of both, or nil. Numbers widen, and so does the precision of times, at
// any depth. It is stricter than SQL's coercion, which would match fields by place and give a timestamp a zone.
func widerType(a, b *types.Type) *types.Type {
	common := registry.CommonType(a, b)
	switch {
	case common == nil || a.Equal(b) || a == types.Unknown || b == types.Unknown:
		return common
	case common == types.Real:
		return types.Double
	case render.IsNumber(common), a.WithPrecision(types.Milliseconds) == b.WithPrecision(types.Milliseconds):
		return common
	case len(a.Parts()) == 0 || !slices.EqualFunc(a.Fields(), b.Fields(), func(x, y types.Field) bool { return x.Name == y.Name }):
		return nil
	}
	parts := a.Parts()
	for i, other := range b.Parts() {
		if parts[i] = widerType(parts[i], other); parts[i] == nil {
			return nil
		}
	}
	return a.WithParts(parts...)
}

// widener gives a file's column the type and the unit of its table's. The result is valid until the next call.
type widener func(*types.Column) *types.Column

var casts = sync.OnceValue(func() *registry.Registry { return registry.New(standard.Functions()) })

// newWidener makes a bad value of one that the wider type cannot hold, as when decimals of 38 digits differ in scale.
func newWidener(path string, from, to types.Field) widener {
	factor := provenance.Factor(provenance.Of(from), provenance.Of(to))
	if from.Type.Equal(to.Type) && factor == 1 {
		return func(column *types.Column) *types.Column { return column }
	}
	// Neither call can fail, since widerType chose the type and a duration is a bigint.
	widened, _ := casts().Cast(registry.Column(0, from.Type), to.Type)
	if factor != 1 {
		widened, _ = casts().Call("*", widened, registry.Literal(types.ColumnOf(factor)))
	}
	evaluator := registry.NewEvaluator(widened) // casts hold nothing that needs closing
	place := func() string { return path + ": column " + to.Name + ": " }
	return func(column *types.Column) *types.Column {
		rows := types.AllRows(column.Len())
		results, err := evaluator.Evaluate(context.Background(), types.Batch{Columns: []*types.Column{column}, Rows: len(rows)}, rows)
		failures := evaluator.Failures()
		if results == nil {
			results, failures = []*types.Column{types.NullColumn(to.Type, len(rows))}, nil
			for _, row := range rows {
				failures = append(failures, registry.RowError{Row: row, Err: err})
			}
		}
		marks := make([]badvalue.Mark, len(failures))
		for i, failure := range failures {
			marks[i] = badvalue.Mark(failure)
			if !badvalue.Is(failure.Err) {
				marks[i].Err = badvalue.New(place, failure.Err)
			}
		}
		return badvalue.With(results[0], marks)
	}
}
