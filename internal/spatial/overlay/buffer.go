package overlay

import (
	"fmt"
	"math"
	"slices"

	"github.com/rhumb-geo/rhumb/geos"
	"github.com/rhumb-geo/rhumb/internal/algo/planar"
	"github.com/rhumb-geo/rhumb/internal/algo/tracer"
	"github.com/rhumb-geo/rhumb/internal/base/limit"
	"github.com/rhumb-geo/rhumb/internal/spatial/checked"
	"github.com/rhumb-geo/rhumb/internal/spatial/geosenv"
	"github.com/rhumb-geo/rhumb/internal/spatial/prepared"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// Buffer returns the area within a positive distance of g, which is not empty.
func Buffer(env *registry.Env, g types.Geometry, distance float64) (types.Geometry, error) {
	if x, y, isPoint := g.PointXY(); isPoint {
		if disc, ok := tracer.Disc(env.Arena(), planar.Point{X: x, Y: y}, distance); ok {
			return disc, nil
		}
	}
	b := buffering{env, prepared.Oriented(env.Arena(), g), distance}
	if countParts(g) > mostPartsBufferedAtOnce {
		return b.byParts(partsOf(env.Arena(), g))
	}
	return checked.First(env,
		checked.Way{Make: b.traced, Check: b.spotCheck},
		checked.Way{Make: b.byStretches},
		checked.Way{Make: b.byGEOS, Check: b.checkThoroughly},
		checked.Way{Make: b.byCapsules, Check: b.checkThoroughly})
}

type buffering struct {
	env      *registry.Env
	g        types.Geometry
	distance float64
}

func (b buffering) spotCheck(buffer types.Geometry) error {
	return checked.Buffer(b.env, b.g, b.distance, buffer, checked.Spot)
}

func (b buffering) checkThoroughly(buffer types.Geometry) error {
	if !b.isDefined() {
		return nil
	}
	if err := CheckValidity(b.env, buffer); err != nil {
		return err
	}
	return checked.Buffer(b.env, b.g, b.distance, buffer, checked.Thorough)
}

// isDefined is false for an invalid polygon. Presto does not repair one, and has the buffer that GEOS has.
func (b buffering) isDefined() bool { return CheckValidity(b.env, b.g) == nil }

func (b buffering) withoutSpecks(buffer types.Geometry, err error) (types.Geometry, error) {
	if err != nil {
		return buffer, err
	}
	return checked.WithoutSpecks(b.env, b.g, b.distance, buffer), nil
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

// partsOf returns g's points, lines and polygons that are not empty.
func partsOf(arena *types.Arena, g types.Geometry) (parts []types.Geometry) {
	for leaf := range g.Leaves {
		for i := range leaf.NumParts() {
			if part := arena.Part(leaf, i); !part.IsEmpty() {
				parts = append(parts, part)
			}
		}
	}
	return parts
}

// byParts returns the union of the buffers of parts that make up the geometry.
func (b buffering) byParts(parts []types.Geometry) (types.Geometry, error) {
	buffers, vertices := make([]types.Geometry, len(parts)), 0
	for i, part := range parts {
		var err error
		if buffers[i], err = Buffer(b.env, part, b.distance); err != nil {
			return part, err
		}
		if vertices += buffers[i].NumVertices(); vertices > limit.Vertices {
			return part, errTooManyVertices
		}
	}
	return b.withoutSpecks(Union(b.env, buffers...))
}

const (
	// Where a GPS receiver stood still, the offsets of all edges cross each other, and GEOS keeps each crossing.
	// With this many vertices, that takes it some tenths of a second.
	mostTangledVertices = 300
	// The offsets of this many edges cross seldom enough for the tracer, however they lie.
	edgesPerStretch = 16
)

// byStretches is for long lines that cross themselves, and declines if there are none. Most of the crossings
// are then never found, since they lie inside the union.
func (b buffering) byStretches() (types.Geometry, error) {
	if b.g.NumVertices() <= mostTangledVertices {
		return b.g, checked.Declined
	}
	arena := b.env.Arena()
	var stretches []types.Geometry
	parts := partsOf(arena, b.g)
	for _, part := range parts {
		isPlain := part.Dimension() != 1 || part.NumVertices() <= mostTangledVertices
		if !isPlain {
			var err error
			if isPlain, _, err = geosenv.Inspect(b.env, part, geos.Geom.IsSimple); err != nil {
				return part, err
			}
		}
		if isPlain {
			stretches = append(stretches, part)
			continue
		}
		for xy := part.XY(); len(xy) > 2; xy = xy[min(2*edgesPerStretch, len(xy)):] {
			stretches = append(stretches, arena.LineString(xy[:min(2*edgesPerStretch+2, len(xy))]))
		}
	}
	if len(stretches) == len(parts) {
		return b.g, checked.Declined
	}
	return b.byParts(stretches)
}

var errTooManyVertices = fmt.Errorf("the buffers of the parts have more than the limit of %d vertices", limit.Vertices)

// traced leaves holes to GEOS, which has its own rules for when one is filled.
func (b buffering) traced() (types.Geometry, error) {
	g := b.g
	if isCollection(g) || isArea(g) && (g.NumPaths() != g.NumPolygons() || !IsPlainlyValid(b.env, g)) {
		return g, checked.Declined
	}
	area, ok := tracerOf(b.env).Buffer(g.XY(), g.PathEnds(), isArea(g), b.distance)
	if !ok {
		return g, checked.Declined
	}
	return b.withoutSpecks(geometryOf(b.env.Arena(), area), nil)
}

func (b buffering) byGEOS() (types.Geometry, error) {
	buffer, err := geosenv.Compute(b.env, geosenv.Call{Operation: geos.Buffer, A: withLoopsOpened(b.env, b.g, b.distance), Parameter: b.distance})
	if buffer.NumPaths() > 1 && !b.isDefined() {
		return buffer, err
	}
	return b.withoutSpecks(buffer, err)
}

// byCapsules follows the definition: it takes the union of the polygons and of each edge's own buffer.
func (b buffering) byCapsules() (types.Geometry, error) {
	var areas []types.Geometry
	arena := new(types.Arena)
	add := func(from, to planar.Point) {
		ring := planar.Ordinates(tracer.Capsule(from, to, b.distance))
		// It is flat if the distance is lost in rounding.
		if len(ring) >= 2*4 {
			areas = append(areas, arena.Polygon(ring, []int32{int32(len(ring) / 2)}))
		}
	}
	if b.g.NumVertices() > limit.Vertices/tracer.CapsuleVertices {
		return b.g, errTooManyVertices
	}
	for leaf := range b.g.Leaves {
		valid, err := repaired(b.env, leaf)
		if err != nil {
			return b.g, err
		}
		if area := gather(arena, valid, 2); !area.IsEmpty() {
			areas = append(areas, area)
		}
		for _, p := range planar.Points(gather(arena, leaf, 0).XY()) {
			add(p, p)
		}
		for i := range leaf.NumPaths() {
			for path := planar.Points(leaf.Path(i)); len(path) > 1; path = path[1:] {
				add(path[0], path[1])
			}
		}
	}
	return b.withoutSpecks(unionInSteps(b.env, areas))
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
