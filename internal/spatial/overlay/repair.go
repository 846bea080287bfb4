package overlay

import (
	"errors"
	"math"

	"github.com/rhumb-geo/rhumb/geos"
	"github.com/rhumb-geo/rhumb/internal/algo/arrangement"
	"github.com/rhumb-geo/rhumb/internal/algo/measure"
	"github.com/rhumb-geo/rhumb/internal/algo/planar"
	"github.com/rhumb-geo/rhumb/internal/spatial/checked"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// MakeValid returns what inGEOS makes of g by [geos.MakeValid], unless that has another area than an odd number of
// g's rings go around. GEOS takes a face for the wrong side where rounding has merged two edges.
func MakeValid(env *registry.Env, g types.Geometry, inGEOS func() (types.Geometry, error)) (types.Geometry, error) {
	if !isArea(g) || g.IsEnvelope() || !planar.HasWholePaths(g) || geos.CheckOrdinates(g) != nil {
		return inGEOS()
	}
	odd, isDoubled, err := arrangement.OddArea(env.Context(), env.Arena(), g)
	// GEOS counts an edge once however often it is drawn, and then no parity defines its area.
	if isDoubled || errors.Is(err, arrangement.ErrTangled) {
		return inGEOS()
	}
	if err != nil {
		return g, err
	}
	hasOddArea := func(valid types.Geometry) error {
		if math.Abs(measure.AreaOf(valid)-measure.AreaOf(odd)) > checked.Tolerance(boxOfRings(g))*measure.Length(g.XY()) {
			return checked.Fault("the area is wrong")
		}
		return nil
	}
	return checked.First(env,
		checked.Way{Make: inGEOS, Check: hasOddArea},
		checked.Way{Make: func() (types.Geometry, error) { return untouched(env.Arena(), odd), nil }})
}
