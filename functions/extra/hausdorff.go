package extra

import (
	"fmt"

	"github.com/twpayne/go-geos"

	"github.com/rhumb-geo/rhumb/functions/adapt"
	"github.com/rhumb-geo/rhumb/internal/limit"
	"github.com/rhumb-geo/rhumb/registry"
)

// mostHausdorffPairs bounds the work of one call. GEOS tries each sample of one geometry against each
// edge of the other, and cannot be interrupted while it does.
const mostHausdorffPairs = 2e9

func hausdorffFamily() []registry.Function {
	const lines = "ST_LineFromText('LINESTRING (0 0, 8 0)'), ST_GeometryFromText('MULTIPOINT (0 3, 8 3)')"
	return registry.Family("measures", registry.Rhumb,
		registry.Function{
			Name: "ST_HausdorffDistance", Parameters: "a, b",
			Description: "The farthest that a vertex of either lies from the other's points, lines and rings. " +
				"NULL if either is empty.",
			Example: "ST_HausdorffDistance(" + lines + ")", Result: "3.0",
			Impl: adapt.Func(func(a, b *geos.Geom) (float64, error) { return hausdorffDistance(a, b, 1) }),
		},
		registry.Function{
			Name: "ST_HausdorffDistance", Parameters: "a, b, fraction",
			Description: "The Hausdorff distance, with each edge also sampled at steps of that fraction of its length.",
			Example:     "ST_HausdorffDistance(" + lines + ", 0.5)", Result: "5.0",
			Impl: adapt.Func(hausdorffDistance),
		},
	)
}

func hausdorffDistance(a, b *geos.Geom, fraction float64) (float64, error) {
	if a.IsEmpty() || b.IsEmpty() {
		return 0, registry.ErrNull
	}
	if !(fraction > 0 && fraction <= 1) {
		return 0, fmt.Errorf("the fraction is %v, but must be above 0 and at most 1", fraction)
	}
	m, n := float64(a.NumCoordinates()), float64(b.NumCoordinates())
	if max(m, n)/fraction > limit.Vertices || m*n/fraction > mostHausdorffPairs {
		return 0, fmt.Errorf("%.0f by %.0f vertices at a fraction of %v pass the limit of %d samples or %.0f pairs: "+
			"simplify the geometries or raise the fraction", m, n, fraction, limit.Vertices, mostHausdorffPairs)
	}
	if fraction == 1 {
		return a.HausdorffDistance(b), nil
	}
	return a.HausdorffDistanceDensify(b, fraction), nil
}
