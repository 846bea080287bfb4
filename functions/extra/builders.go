package extra

import (
	"fmt"
	"math"
	"slices"

	"github.com/rhumb-geo/rhumb/internal/algo/measure"
	"github.com/rhumb-geo/rhumb/internal/base/limit"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

func buildersFamily() []registry.Function {
	const shell = "ST_LineFromText('LINESTRING (0 0, 0 9, 9 0, 0 0)')"
	envelope := registry.Function{
		Name: "ST_MakeEnvelope", Parameters: "xmin, ymin, xmax, ymax", Coordinates: registry.CarriesCRS,
		Description: "The rectangle with these sides, as a Polygon. They must be finite.",
		Example:     "ST_MakeEnvelope(0, 1, 2, 3)", Result: "POLYGON ((0 1, 0 3, 2 3, 2 1, 0 1))",
		Impl: registry.Quaternary(makeEnvelope),
	}
	return registry.Family("constructors", registry.Rhumb,
		envelope,
		withSRID(envelope),
		registry.Function{
			Name: "ST_MakeLine", Parameters: "first, second",
			Description: "Short for ST_MakeLine(ARRAY[first, second]), except that it is NULL if either is.",
			Example:     "ST_MakeLine(ST_Point(0, 0), ST_Point(3, 4))", Result: "LINESTRING (0 0, 3 4)",
			Impl: registry.Binary(func(env *registry.Env, first, second types.Geometry) (types.Geometry, error) {
				return lineThrough(env, []types.Geometry{first, second})
			}),
		},
		registry.Function{
			Name: "ST_MakeLine", Parameters: "geometries",
			Description: "The line through the vertices of the Points, MultiPoints and LineStrings. Points may repeat. " +
				"It skips NULLs and other kinds, is NULL if nothing else is left, and is empty for fewer than two vertices.",
			Example: "ST_MakeLine(ARRAY[ST_Point(0, 0), ST_Point(0, 0), ST_Point(3, 4)])",
			Result:  "LINESTRING (0 0, 0 0, 3 4)",
			Impl:    registry.Unary(makeLine),
		},
		registry.Function{
			Name: "ST_Force2D", Parameters: "geometry", Description: "The geometry without the Z and M that it has from a file.",
			Example: "ST_Force2D(ST_Point(1, 2))", Result: "POINT (1 2)",
			Impl: registry.Unary(func(_ *registry.Env, g types.Geometry) (types.Geometry, error) { return g.Flat(), nil }),
		},
		registry.Function{
			Name: "ST_MakePolygon", Parameters: "shell",
			Description: "The polygon that a closed LineString of at least four vertices bounds.",
			Example:     "ST_MakePolygon(" + shell + ")", Result: "POLYGON ((0 0, 0 9, 9 0, 0 0))",
			Impl: registry.Unary(func(env *registry.Env, shell types.Geometry) (types.Geometry, error) {
				return makePolygon(env, shell, types.List[types.Geometry]{})
			}),
		},
		registry.Function{
			Name: "ST_MakePolygon", Parameters: "shell, holes",
			Description: "The polygon with that shell and those holes, each a closed LineString of at least four vertices.",
			Example:     "ST_MakePolygon(" + shell + ", ARRAY[ST_LineFromText('LINESTRING (1 1, 2 1, 1 2, 1 1)')])",
			Result:      "POLYGON ((0 0, 0 9, 9 0, 0 0), (1 1, 2 1, 1 2, 1 1))",
			Impl:        registry.Binary(makePolygon),
		},
	)
}

func makeEnvelope(env *registry.Env, xMin, yMin, xMax, yMax float64) (types.Geometry, error) {
	if !(max(math.Abs(xMin), math.Abs(yMin), math.Abs(xMax), math.Abs(yMax)) <= math.MaxFloat64) {
		return types.Geometry{}, fmt.Errorf("the sides must be finite, not %v, %v, %v and %v", xMin, yMin, xMax, yMax)
	}
	xy := env.Arena().Floats(10)
	copy(xy, []float64{xMin, yMin, xMin, yMax, xMax, yMax, xMax, yMin, xMin, yMin})
	return env.Arena().Polygon(xy, append(env.Arena().Ints(1)[:0], 5)), nil
}

func makeLine(env *registry.Env, array types.List[types.Geometry]) (types.Geometry, error) {
	return lineThrough(env, presentElements(env.Arena(), array))
}

func lineThrough(env *registry.Env, parts []types.Geometry) (types.Geometry, error) {
	parts = slices.DeleteFunc(parts, func(g types.Geometry) bool {
		return g.Kind() != types.Point && g.Kind() != types.MultiPoint && g.Kind() != types.LineString
	})
	if len(parts) == 0 {
		return types.Geometry{}, registry.ErrNull
	}
	vertices, err := countVertices(parts)
	if err != nil {
		return types.Geometry{}, err
	}
	xy := env.Arena().Floats(2 * vertices)[:0]
	for _, part := range parts {
		if x, y, ok := part.PointXY(); ok {
			xy = append(xy, x, y)
			continue
		}
		next := part.XY()
		// A line that starts where the last part ended continues from that vertex.
		if part.Kind() == types.LineString && len(xy) > 0 && len(next) > 0 && slices.Equal(xy[len(xy)-2:], next[:2]) {
			next = next[2:]
		}
		xy = append(xy, next...)
	}
	if len(xy) < 4 {
		return types.Empty(types.LineString), nil
	}
	return env.Arena().LineString(xy), nil
}

func makePolygon(env *registry.Env, shell types.Geometry, holes types.List[types.Geometry]) (types.Geometry, error) {
	arena := env.Arena()
	if err := checkRing(shell); err != nil {
		return shell, fmt.Errorf("the shell %w", err)
	}
	rings := arena.Geometries(1 + holes.Len())
	rings[0] = shell
	for i := range holes.Len() {
		hole, ok := holes.At(i)
		if !ok {
			return shell, fmt.Errorf("hole %d is NULL", i+1)
		}
		if err := checkRing(hole); err != nil {
			return shell, fmt.Errorf("hole %d %w", i+1, err)
		}
		rings[1+i] = hole
	}
	if _, err := countVertices(rings); err != nil {
		return shell, err
	}
	xy, pathEnds, _ := concatenate(arena, rings)
	return arena.Polygon(xy, pathEnds), nil
}

// checkRing returns the rest of a sentence about g, if g cannot bound a polygon.
func checkRing(g types.Geometry) error {
	switch xy := g.XY(); {
	case g.Kind() != types.LineString:
		return fmt.Errorf("is a %s, not a LineString", g.Kind())
	case g.NumVertices() < 4:
		return fmt.Errorf("has %d vertices, and needs at least 4", g.NumVertices())
	case !measure.IsClosed(xy):
		return fmt.Errorf("is not closed: it runs from (%v %v) to (%v %v)", xy[0], xy[1], xy[len(xy)-2], xy[len(xy)-1])
	default:
		return nil
	}
}

// presentElements returns the elements that are not NULL, in a slice that the caller may change.
func presentElements(arena *types.Arena, array types.List[types.Geometry]) []types.Geometry {
	column, rows := types.Array(array).Elements()
	values, at := types.Values[types.Geometry](column), column.Positions()
	elements := arena.Geometries(len(rows))[:0]
	for _, row := range rows {
		if !column.IsNull(row) {
			elements = append(elements, values[at[row]])
		}
	}
	return elements
}

// countVertices returns at least the parts' vertices, and fails if that is more than one geometry may have.
func countVertices(parts []types.Geometry) (int, error) {
	vertices := 0
	for _, part := range parts {
		vertices += weight(part)
	}
	return vertices, checkSize(vertices)
}

// weight counts g's vertices, and one for each member that has none, since those take memory too.
func weight(g types.Geometry) int {
	members := 0
	for _, member := range g.Members() {
		members += weight(member)
	}
	return max(1, len(g.XY())/2+members)
}

func checkSize(vertices int) error {
	if vertices > limit.Vertices {
		return fmt.Errorf("the result would have %d vertices, more than the limit of %d", vertices, limit.Vertices)
	}
	return nil
}

// concatenate lays out geometries that are no collections one after another. Empty ones leave no trace.
func concatenate(arena *types.Arena, parts []types.Geometry) (xy []float64, pathEnds, polygonEnds []int32) {
	var floats, paths, polygons int
	for _, part := range parts {
		floats, paths, polygons = floats+len(part.XY()), paths+part.NumPaths(), polygons+part.NumPolygons()
	}
	xy, pathEnds, polygonEnds = arena.Floats(floats)[:0], arena.Ints(paths)[:0], arena.Ints(polygons)[:0]
	for _, part := range parts {
		for _, end := range part.PolygonEnds() {
			polygonEnds = append(polygonEnds, int32(len(pathEnds))+end)
		}
		for _, end := range part.PathEnds() {
			pathEnds = append(pathEnds, int32(len(xy)/2)+end)
		}
		xy = append(xy, part.XY()...)
	}
	return xy, pathEnds, polygonEnds
}
