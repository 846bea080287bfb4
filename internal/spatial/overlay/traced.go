package overlay

import (
	"github.com/rhumb-geo/rhumb/geos"
	"github.com/rhumb-geo/rhumb/internal/algo/arrangement"
	"github.com/rhumb-geo/rhumb/internal/algo/planar"
	"github.com/rhumb-geo/rhumb/internal/algo/tracer"
	"github.com/rhumb-geo/rhumb/internal/base/derived"
	"github.com/rhumb-geo/rhumb/internal/rows/tuning"
	"github.com/rhumb-geo/rhumb/internal/spatial/checked"
	"github.com/rhumb-geo/rhumb/internal/spatial/prepared"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

type traceFunc func(t *tracer.Tracer, a, b tracer.Area, boxes [2]types.Box) (tracer.Area, bool)

func tracerOf(env *registry.Env) *tracer.Tracer {
	t := registry.Local[tracer.Tracer](env)
	t.Watch(env.Context())
	return t
}

// traced overlays two areas without GEOS, or declines.
func traced(env *registry.Env, a, b types.Geometry, trace traceFunc) (types.Geometry, error) {
	if trace != nil && isArea(a) && isArea(b) {
		if area, ok := trace(tracerOf(env), areaOf(a), areaOf(b), [2]types.Box{boxOfRings(a), boxOfRings(b)}); ok {
			return geometryOf(env.Arena(), area), nil
		}
	}
	return types.Geometry{}, checked.Declined
}

// tracedLines cuts lines by an area, or declines.
func tracedLines(env *registry.Env, lines, area types.Geometry, op *operation) (types.Geometry, error) {
	if op.rule == arrangement.Intersection && isArea(lines) {
		lines, area = area, lines
	}
	if op.trace == nil || lines.Dimension() != 1 || isCollection(lines) || !isArea(area) || !remembered(area, soundnessOf).isSound {
		return types.Geometry{}, checked.Declined
	}
	kept, ok := tracerOf(env).CutLines(areaOf(lines), prepared.Of(env, area), lines.Box().Union(area.Box()), op.keptOfLines)
	if !ok {
		return types.Geometry{}, checked.Declined
	}
	arena := env.Arena()
	return untouched(arena, arena.MultiLineString(
		append(arena.Floats(len(kept.XY))[:0], kept.XY...), append(arena.Ints(len(kept.PathEnds))[:0], kept.PathEnds...))), nil
}

// soundness says whether an area's rings are closed, finite and within its box.
type soundness struct{ isSound bool }

func soundnessOf(area types.Geometry) *soundness {
	return &soundness{planar.HasWholePaths(area) && geos.CheckOrdinates(area) == nil && boxOfRings(area) == area.Box()}
}

// remembered derives something of g just once, if g is used again and again.
func remembered[T any](g types.Geometry, derive func(types.Geometry) *T) *T {
	if memo := tuning.Reuse(g); memo != nil {
		return derived.Value(memo, g, derive)
	}
	return derive(g)
}

// leastClipped is the number of vertices from which clipping an operand saves more than it costs.
const leastClipped = 48

// clipped returns g, or if that pays, just as much of it as can matter within other's box.
func clipped(env *registry.Env, g, other types.Geometry) types.Geometry {
	clip := boxOfRings(other)
	if !isArea(g) || g.NumVertices() < leastClipped || other.IsEmpty() || clip.Contains(g.Box()) {
		return g
	}
	if area, ok := tracerOf(env).Clip(areaOf(g), boxOfRings(g), clip); ok {
		return geometryOf(env.Arena(), area)
	}
	return g
}

func areaOf(g types.Geometry) tracer.Area {
	return tracer.Area{XY: g.XY(), PathEnds: g.PathEnds(), PolygonEnds: g.PolygonEnds()}
}

// boxOfRings is g's box with its holes, which in an invalid polygon may lie outside the shell.
func boxOfRings(g types.Geometry) types.Box {
	box := g.Box()
	for _, member := range g.Members() {
		box = box.Union(boxOfRings(member))
	}
	for i := range g.NumPolygons() {
		shell, end := g.Rings(i)
		for hole := shell + 1; hole < end; hole++ {
			box = box.Union(types.BoxOf(g.Path(hole)))
		}
	}
	return box
}

// geometryOf copies a tracer's result into the arena.
func geometryOf(arena *types.Arena, a tracer.Area) types.Geometry {
	xy, pathEnds := arena.Floats(len(a.XY)), arena.Ints(len(a.PathEnds))
	copy(xy, a.XY)
	copy(pathEnds, a.PathEnds)
	if len(a.PolygonEnds) <= 1 {
		return arena.Polygon(xy, pathEnds)
	}
	return arena.MultiPolygon(xy, pathEnds, append(arena.Ints(len(a.PolygonEnds))[:0], a.PolygonEnds...))
}

// IsPlainlyValid reports whether g is an area whose validity needs no GEOS to see. False proves nothing.
func IsPlainlyValid(env *registry.Env, g types.Geometry) bool {
	return isArea(g) && tracerOf(env).IsPlainlyValid(areaOf(g))
}
