package extra

import (
	"cmp"
	"fmt"
	"math"

	"github.com/rhumb-geo/rhumb/geos"
	"github.com/rhumb-geo/rhumb/internal/algo/planar"
	"github.com/rhumb-geo/rhumb/internal/base/limit"
	"github.com/rhumb-geo/rhumb/internal/spatial/prepared"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

func hausdorffFamily() []registry.Function {
	const lines = "ST_LineFromText('LINESTRING (0 0, 8 0)'), ST_GeometryFromText('MULTIPOINT (0 3, 8 3)')"
	return registry.Family("measures", registry.Rhumb,
		registry.Function{
			Name: "ST_HausdorffDistance", Parameters: "a, b",
			Description: "The farthest that a vertex of either lies from the other's points, lines and rings. " +
				"NULL if either is empty.",
			Example: "ST_HausdorffDistance(" + lines + ")", Result: "3.0",
			Impl: registry.Binary(func(env *registry.Env, a, b types.Geometry) (float64, error) {
				return hausdorffDistance(env, a, b, 1)
			}),
		},
		registry.Function{
			Name: "ST_HausdorffDistance", Parameters: "a, b, fraction",
			Description: "The Hausdorff distance, with each edge also sampled at steps of that fraction of its length.",
			Example:     "ST_HausdorffDistance(" + lines + ", 0.5)", Result: "5.0",
			Impl: registry.Ternary(hausdorffDistance),
		},
	)
}

// hausdorffDistance does not ask GEOS, which tries each sample against each edge and cannot be interrupted.
func hausdorffDistance(env *registry.Env, a, b types.Geometry, fraction float64) (float64, error) {
	if a.IsEmpty() || b.IsEmpty() {
		return 0, registry.ErrNull
	}
	if !(fraction > 0 && fraction <= 1) {
		return 0, fmt.Errorf("the fraction is %v, but must be above 0 and at most 1", fraction)
	}
	if vertices := max(a.NumVertices(), b.NumVertices()); float64(vertices)/fraction > limit.Vertices {
		return 0, fmt.Errorf("%d vertices at a fraction of %v pass the limit of %d samples: raise the fraction",
			vertices, fraction, limit.Vertices)
	}
	if err := cmp.Or(geos.CheckOrdinates(a), geos.CheckOrdinates(b)); err != nil {
		return 0, err
	}
	// The last bit of a sample depends on the end from which its edge is measured.
	a, b = prepared.Oriented(env.Arena(), a), prepared.Oriented(env.Arena(), b)
	steps := math.Round(1 / fraction)
	return max(farthestSample(env, a, b, steps), farthestSample(env, b, a, steps)), nil
}

// farthestSample cuts each edge of g into steps, and returns how far from the other's outline that leads.
func farthestSample(env *registry.Env, g, other types.Geometry, steps float64) (farthest float64) {
	ctx, outline := env.Context(), prepared.Outline(other)
	var sample planar.Prepared
	xy := make([]float64, 2)
	try := func(x, y float64) {
		if ctx.Err() == nil {
			xy[0], xy[1] = x, y
			sample.Reset(xy, nil, false, types.Box{XMin: x, YMin: y, XMax: x, YMax: y})
			farthest = max(farthest, planar.Distance(ctx, outline, &sample))
		}
	}
	for leaf := range g.Leaves {
		for vertices := leaf.XY(); len(vertices) > 0; vertices = vertices[2:] {
			try(vertices[0], vertices[1])
		}
		for i := range leaf.NumPaths() {
			for edge := leaf.Path(i); len(edge) >= 4; edge = edge[2:] {
				dx, dy := (edge[2]-edge[0])/steps, (edge[3]-edge[1])/steps
				for step := 1.0; step < steps; step++ {
					try(edge[0]+float64(step*dx), edge[1]+float64(step*dy))
				}
			}
		}
	}
	return farthest
}
