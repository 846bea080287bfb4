package functions

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/rhumb-geo/rhumb/internal/algo/measure"
	"github.com/rhumb-geo/rhumb/internal/spatial/prepared"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

func partAccessors() []registry.Function {
	return []registry.Function{
		{
			Name: "ST_NumGeometries", Parameters: "geometry",
			Description: "The number of members, empty ones included: 1 for a single geometry, and 0 for an empty one.",
			Example:     "ST_NumGeometries(" + examplePoints + ")", Result: "2",
			Impl: geometryProperty(countMembers),
		},
		{
			Name: "ST_GeometryN", Parameters: "geometry, index",
			Description: "The member at an index from 1, and NULL if there is none. A single geometry is its own member.",
			Example:     "ST_GeometryN(" + examplePoints + ", 2)", Result: "POINT (3 4)",
			Impl: registry.Binary(memberAt),
		},
		{
			Name: "ST_Geometries", Parameters: "geometry",
			Description: "The members, and NULL for an empty geometry. A single geometry is its own member.",
			Example:     "ST_Geometries(" + examplePoints + ")", Result: "[POINT (1 2), POINT (3 4)]",
			Impl: geometryList(appendMembers),
		},
		{
			Name: "flatten_geometry_collections", Parameters: "geometry",
			Description: "The geometries inside nested collections, last first. Multi-geometries stay whole.",
			Example: "flatten_geometry_collections(ST_GeometryFromText(" +
				"'GEOMETRYCOLLECTION (POINT (1 2), GEOMETRYCOLLECTION (POINT (3 4)))'))",
			Result: "[POINT (3 4), POINT (1 2)]",
			Impl:   geometryList(appendLeavesReversed),
		},
		{
			Name: "ST_ExteriorRing", Parameters: "polygon",
			Description: "The shell of a Polygon as a clockwise line, and NULL for an empty one.",
			Example:     "ST_ExteriorRing(" + examplePolygon + ")", Result: "LINESTRING (0 0, 0 8, 6 0, 0 0)",
			Impl: registry.Unary(exteriorRing),
		},
		{
			Name: "ST_NumInteriorRing", KnownAs: []string{"ST_NumInteriorRings"}, Parameters: "polygon",
			Description: "The number of holes in a Polygon, and NULL for an empty one.",
			Example:     "ST_NumInteriorRing(" + examplePolygon + ")", Result: "1",
			Impl: registry.Unary(func(_ *registry.Env, polygon types.Geometry) (int64, error) {
				return int64(polygon.NumPaths() - 1), requireFilled(polygon, types.Polygon)
			}),
		},
		{
			Name: "ST_InteriorRingN", Parameters: "polygon, index",
			Description: "The hole of a Polygon at an index from 1 as a counter-clockwise line, and NULL if there is none.",
			Example:     "ST_InteriorRingN(" + examplePolygon + ", 1)", Result: "LINESTRING (1 1, 2 1, 1 2, 1 1)",
			Impl: registry.Binary(interiorRing),
		},
		{
			Name: "ST_InteriorRings", Parameters: "polygon",
			Description: "The holes of a Polygon as counter-clockwise lines, and NULL for an empty one.",
			Example:     "ST_InteriorRings(" + examplePolygon + ")", Result: "[LINESTRING (1 1, 2 1, 1 2, 1 1)]",
			Impl: geometryList(appendInteriorRings),
		},
		{
			Name: "ST_Boundary", Parameters: "geometry",
			Description: "The rings of polygons, or the places where an odd number of lines end. " +
				"Points have an empty boundary, and a GeometryCollection is an error.",
			Example: "ST_Boundary(" + exampleLine + ")", Result: "MULTIPOINT ((0 0), (3 9))",
			Impl: registry.Unary(boundaryOf),
		},
	}
}

func countMembers(g types.Geometry) int32 {
	if g.IsEmpty() {
		return 0
	}
	return int32(g.NumParts())
}

func memberAt(env *registry.Env, g types.Geometry, index int32) (types.Geometry, error) {
	if index < 1 || index > countMembers(g) {
		return g, registry.ErrNull
	}
	return env.Arena().Part(g, int(index-1)), nil
}

func appendMembers(dst []types.Geometry, arena *types.Arena, g types.Geometry) ([]types.Geometry, error) {
	if g.IsEmpty() {
		return dst, registry.ErrNull
	}
	for i := range g.NumParts() {
		dst = append(dst, arena.Part(g, i))
	}
	return dst, nil
}

func appendLeavesReversed(dst []types.Geometry, _ *types.Arena, g types.Geometry) ([]types.Geometry, error) {
	start := len(dst)
	for leaf := range g.Leaves {
		dst = append(dst, leaf)
	}
	slices.Reverse(dst[start:])
	return dst, nil
}

func orientedRing(arena *types.Arena, polygon types.Geometry, i int) types.Geometry {
	return arena.LineString(prepared.Oriented(arena, polygon).Path(i))
}

func exteriorRing(env *registry.Env, polygon types.Geometry) (types.Geometry, error) {
	if err := requireFilled(polygon, types.Polygon); err != nil {
		return polygon, err
	}
	return orientedRing(env.Arena(), polygon, 0), nil
}

func interiorRing(env *registry.Env, polygon types.Geometry, index int32) (types.Geometry, error) {
	if err := requireKind(polygon, types.Polygon); err != nil {
		return polygon, err
	}
	if index < 1 || int(index) >= polygon.NumPaths() {
		return polygon, registry.ErrNull
	}
	return orientedRing(env.Arena(), polygon, int(index)), nil
}

func appendInteriorRings(dst []types.Geometry, arena *types.Arena, polygon types.Geometry) ([]types.Geometry, error) {
	if err := requireFilled(polygon, types.Polygon); err != nil {
		return dst, err
	}
	polygon = prepared.Oriented(arena, polygon)
	for i := 1; i < polygon.NumPaths(); i++ {
		dst = append(dst, arena.LineString(polygon.Path(i)))
	}
	return dst, nil
}

func boundaryOf(env *registry.Env, g types.Geometry) (types.Geometry, error) {
	arena := env.Arena()
	switch g.Kind() {
	case types.Point, types.MultiPoint:
		return types.Empty(types.GeometryCollection), nil
	case types.LineString:
		xy := g.XY()
		if len(xy) == 0 || measure.IsClosed(xy) {
			return types.Empty(types.MultiPoint), nil
		}
		first, last := lineEnd(xy), lineEnd(xy[len(xy)-2:])
		return arena.MultiPoint(last.appendTo(first.appendTo(arena.Floats(4)[:0]))), nil
	case types.MultiLineString:
		return oddLineEnds(env, g), nil
	case types.GeometryCollection:
		return g, errors.New("a GeometryCollection has no boundary")
	}
	if g.Kind() == types.Polygon && g.NumPaths() == 1 {
		return orientedRing(arena, g, 0), nil
	}
	g = prepared.Oriented(arena, g)
	return arena.MultiLineString(g.XY(), g.PathEnds()), nil
}

type lineEnd [2]float64

func (e lineEnd) compare(other lineEnd) int {
	return cmp.Or(cmp.Compare(e[0], other[0]), cmp.Compare(e[1], other[1]))
}

// appendTo leaves out an end with a NaN ordinate, which would be an empty point.
func (e lineEnd) appendTo(xy []float64) []float64 {
	if math.IsNaN(e[0]) || math.IsNaN(e[1]) {
		return xy
	}
	return append(xy, e[0], e[1])
}

// oddLineEnds returns the places where an odd number of lines end, sorted by x and then y.
func oddLineEnds(env *registry.Env, lines types.Geometry) types.Geometry {
	scratch := registry.Local[[]lineEnd](env)
	ends := (*scratch)[:0]
	for i := range lines.NumPaths() {
		if xy := lines.Path(i); len(xy) > 0 {
			ends = append(ends, lineEnd(xy), lineEnd(xy[len(xy)-2:]))
		}
	}
	*scratch = ends
	slices.SortFunc(ends, lineEnd.compare)
	odd := env.Arena().Floats(2 * len(ends))[:0]
	for len(ends) > 0 {
		if len(ends) > 1 && ends[0] == ends[1] {
			ends = ends[2:]
		} else {
			odd, ends = ends[0].appendTo(odd), ends[1:]
		}
	}
	return env.Arena().MultiPoint(odd)
}
