package overlay

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/rhumb-geo/rhumb/geos"
	"github.com/rhumb-geo/rhumb/internal/base/limit"
	"github.com/rhumb-geo/rhumb/internal/spatial/geosenv"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// Buffer returns the area within a positive distance of g, which is not empty.
func Buffer(env *registry.Env, g types.Geometry, distance float64) (types.Geometry, error) {
	g = env.Arena().Oriented(g)
	if countParts(g) > mostPartsBufferedAtOnce {
		return bufferByParts(env, g, distance)
	}
	if buffer, ok := tracedBuffer(env, g, distance); ok {
		return buffer, nil
	}
	return bufferByGEOS(env, g, distance)
}

// GEOS's time for a buffer grows with the square of the parts, and it cannot be interrupted meanwhile.
// This many parts make a million pairs.
const mostPartsBufferedAtOnce = 1000

func countParts(g types.Geometry) (parts int) {
	for leaf := range g.Leaves {
		parts += leaf.NumParts()
	}
	return parts
}

func bufferByParts(env *registry.Env, g types.Geometry, distance float64) (types.Geometry, error) {
	var buffers []types.Geometry
	vertices := 0
	for leaf := range g.Leaves {
		for i := range leaf.NumParts() {
			part := env.Arena().Part(leaf, i)
			if part.IsEmpty() {
				continue
			}
			buffer, err := Buffer(env, part, distance)
			if err = cmp.Or(err, env.Context().Err()); err != nil {
				return g, err
			}
			if vertices += buffer.NumVertices(); vertices > limit.Vertices {
				return g, fmt.Errorf("the buffers of the parts have more than the limit of %d vertices", limit.Vertices)
			}
			buffers = append(buffers, buffer)
		}
	}
	return Union(env, buffers...)
}

// tracedBuffer leaves holes to GEOS, which has its own rules for when one is filled.
func tracedBuffer(env *registry.Env, g types.Geometry, distance float64) (types.Geometry, bool) {
	if isCollection(g) || isArea(g) && (g.NumPaths() != g.NumPolygons() || !IsPlainlyValid(env, g)) {
		return types.Geometry{}, false
	}
	area, ok := tracerOf(env).Buffer(g.XY(), g.PathEnds(), isArea(g), distance)
	return geometryOf(env.Arena(), area), ok
}

func bufferByGEOS(env *registry.Env, g types.Geometry, distance float64) (types.Geometry, error) {
	return geosenv.Compute(env, geosenv.Call{Operation: geos.Buffer, A: withLoopsOpened(env, g, distance), Parameter: distance})
}

// withLoopsOpened works around GEOS 3.14, which leaves out the inner side of a closed line that is
// narrower than its buffer. If the line crosses itself, some of that side is on the outside.
func withLoopsOpened(env *registry.Env, g types.Geometry, distance float64) types.Geometry {
	arena := env.Arena()
	var parts []types.Geometry
	var changed bool
	for leaf := range g.Leaves {
		if leaf.Dimension() != 1 {
			parts = append(parts, leaf)
			continue
		}
		for i := range leaf.NumPaths() {
			xy := leaf.Path(i)
			if isNarrowLoop(xy, distance) && !IsPlainlyValid(env, arena.Oriented(arena.Polygon(xy, []int32{int32(len(xy) / 2)}))) {
				xy, changed = opened(xy), true
			}
			parts = append(parts, arena.LineString(xy))
		}
	}
	if !changed {
		return g
	}
	return arena.Collection(parts)
}

func isNarrowLoop(xy []float64, distance float64) bool {
	if !isLoop(xy) {
		return false
	}
	box := types.BoxOf(xy)
	return min(box.XMax-box.XMin, box.YMax-box.YMin) < 2*distance
}

// opened returns a line that goes once round a loop and a little further. Its ends are on the longest
// edge, where their round caps vanish in the rest of the buffer.
func opened(loop []float64) []float64 {
	length := func(i int) float64 { return math.Hypot(loop[i+2]-loop[i], loop[i+3]-loop[i+1]) }
	longest := 0
	for i := 2; i+2 < len(loop); i += 2 {
		if length(i) > length(longest) {
			longest = i
		}
	}
	edge := loop[longest:]
	along := func(share float64) []float64 {
		return []float64{edge[0] + share*(edge[2]-edge[0]), edge[1] + share*(edge[3]-edge[1])}
	}
	// The ends overlap by an eighth of the edge, so that GEOS does not take the line for a loop.
	return slices.Concat(along(0.5), edge[2:], loop[2:longest+2], along(0.625))
}
