// Package simplified simplifies a geometry with its topology kept: in Go if it is well-formed lines or polygons, and
// otherwise in GEOS, whose method is the same.
package simplified

import (
	"math"

	"github.com/rhumb-geo/rhumb/geos"
	"github.com/rhumb-geo/rhumb/internal/algo/planar"
	"github.com/rhumb-geo/rhumb/internal/algo/simplify"
	"github.com/rhumb-geo/rhumb/internal/spatial/geosenv"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// Of returns g without the vertices that lie within a tolerance of what remains, in the env's arena.
// A multi-geometry of one part comes back as that part.
func Of(env *registry.Env, g types.Geometry, tolerance float64) (types.Geometry, error) {
	if !isPlain(g) {
		return inGEOS(env, g, tolerance)
	}
	arena, isArea := env.Arena(), g.NumPolygons() > 0
	xy, pathEnds := registry.Local[simplify.Simplifier](env).Paths(env.Context(), g.XY(), g.PathEnds(), isArea, tolerance)
	xy, pathEnds = append(arena.Floats(len(xy))[:0], xy...), append(arena.Ints(len(pathEnds))[:0], pathEnds...)
	switch err := env.Context().Err(); {
	case g.NumPolygons() > 1:
		return arena.MultiPolygon(xy, pathEnds, append(arena.Ints(g.NumPolygons())[:0], g.PolygonEnds()...)), err
	case isArea:
		return arena.Polygon(xy, pathEnds), err
	case len(pathEnds) > 1:
		return arena.MultiLineString(xy, pathEnds), err
	default:
		return arena.LineString(xy), err
	}
}

func inGEOS(env *registry.Env, g types.Geometry, tolerance float64) (types.Geometry, error) {
	return geosenv.Compute(env, geosenv.Call{Operation: geos.Simplify, A: g, Parameter: tolerance})
}

// isPlain reports whether g is lines or polygons that would reach GEOS as they are.
func isPlain(g types.Geometry) bool {
	for _, v := range g.XY() {
		if size := math.Abs(v); v != 0 && !(1/geos.MaxOrdinate <= size && size <= geos.MaxOrdinate) {
			return false
		}
	}
	for i := range g.NumPaths() {
		if hasLongRepeat(g.Path(i)) {
			return false
		}
	}
	return g.NumPaths() > 0 && !g.IsEnvelope() && planar.HasWholePaths(g)
}

func hasLongRepeat(xy []float64) bool {
	for ; len(xy) >= 6; xy = xy[2:] {
		if [4]float64(xy) == [4]float64(xy[2:]) {
			return true
		}
	}
	return false
}
