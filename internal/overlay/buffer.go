package overlay

import (
	"github.com/rhumb-geo/rhumb/geos"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// Buffer returns the area within a positive distance of g, which is not empty.
func Buffer(env *registry.Env, g types.Geometry, distance float64) (types.Geometry, error) {
	g = env.Arena().Oriented(g)
	if buffer, ok := tracedBuffer(env, g, distance); ok {
		return buffer, nil
	}
	return bufferByGEOS(env, g, distance)
}

// tracedBuffer leaves holes to GEOS, which has its own rules for when one is filled.
func tracedBuffer(env *registry.Env, g types.Geometry, distance float64) (types.Geometry, bool) {
	if isCollection(g) || isArea(g) && (g.NumPaths() != g.NumPolygons() || !IsPlainlyValid(env, g)) {
		return types.Geometry{}, false
	}
	area, ok := tracer(env).Buffer(g.XY(), g.PathEnds(), isArea(g), distance)
	return geometryOf(env.Arena(), area), ok
}

func bufferByGEOS(env *registry.Env, g types.Geometry, distance float64) (types.Geometry, error) {
	return apply(env, g, func(geom geos.Geom) (geos.Geom, error) { return geom.Buffer(distance) })
}
