package registry_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/rhumb-geo/rhumb/registry"
)

func TestReplacementTakesThePlaceOfTheEarlierOverload(t *testing.T) {
	ofDouble := registry.Unary(func(_ *registry.Env, x float64) (float64, error) { return x, nil })
	ofText := registry.Unary(func(_ *registry.Env, x string) (string, error) { return x, nil })
	base := registry.New([]registry.Function{{Name: "f", Description: "old", Impl: ofDouble}, {Name: "f", Impl: ofText}})
	wider := registry.Function{Name: "F", Description: "new", Impl: ofDouble}
	require.Panics(t, func() { base.With(wider) })

	wider.Replaces = true
	overloads := base.With(wider).With().Overloads("f")
	require.Len(t, overloads, 2)
	require.Equal(t, "new", overloads[0].Description)
	require.Equal(t, "old", base.Overloads("f")[0].Description)
}
