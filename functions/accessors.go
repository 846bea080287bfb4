package functions

import (
	"fmt"
	"math"
	"slices"

	"github.com/rhumb-geo/rhumb/internal/algo/measure"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// The geometries of the examples.
const (
	exampleLine    = "ST_LineFromText('LINESTRING (0 0, 3 4, 3 9)')"
	examplePolygon = "ST_Polygon('POLYGON ((0 0, 0 8, 6 0, 0 0), (1 1, 2 1, 1 2, 1 1))')"
	examplePoints  = "ST_GeometryFromText('MULTIPOINT (1 2, 3 4)')"
)

func accessorsFamily() []registry.Function {
	return registry.Family("accessors", registry.Presto,
		slices.Concat(propertyAccessors(), boxAccessors(), partAccessors(), vertexAccessors())...)
}

func propertyAccessors() []registry.Function {
	return []registry.Function{
		{
			Name: "ST_GeometryType", Parameters: "geometry",
			Description: "The kind of geometry, such as ST_MultiPolygon. A collection is ST_GeomCollection.",
			Example:     "ST_GeometryType(ST_Point(1, 2))", Result: "ST_Point",
			Impl: geometryProperty(func(g types.Geometry) string { return geometryTypeNames[g.Kind()] }),
		},
		{
			Name: "ST_Dimension", Parameters: "geometry",
			Description: "0 for points, 1 for lines and 2 for polygons. " +
				"A collection has the largest of its members', and -1 without members.",
			Example: "ST_Dimension(" + exampleLine + ")", Result: "1",
			Impl: geometryProperty(func(g types.Geometry) int8 { return int8(g.Dimension()) }),
		},
		{
			Name: "ST_CoordDim", Parameters: "geometry",
			Description: "The number of ordinates in a vertex, which is always 2.",
			Example:     "ST_CoordDim(ST_Point(1, 2))", Result: "2",
			Impl: geometryProperty(func(types.Geometry) int8 { return 2 }),
		},
		{
			Name: "ST_IsEmpty", Parameters: "geometry",
			Description: "Whether the geometry has no vertex.",
			Example:     "ST_IsEmpty(ST_GeometryFromText('POLYGON EMPTY'))", Result: "true",
			Impl: geometryProperty(types.Geometry.IsEmpty),
		},
		{
			Name: "ST_IsClosed", Parameters: "lines",
			Description: "Whether each line of a LineString or MultiLineString ends where it starts. An empty one does not.",
			Example:     "ST_IsClosed(" + exampleLine + ")", Result: "false",
			Impl: registry.Unary(areLinesClosed),
		},
	}
}

func boxAccessors() []registry.Function {
	return []registry.Function{
		boxSide("ST_XMin", "least x", "1.0", func(b types.Box) float64 { return b.XMin }),
		boxSide("ST_YMin", "least y", "2.0", func(b types.Box) float64 { return b.YMin }),
		boxSide("ST_XMax", "greatest x", "3.0", func(b types.Box) float64 { return b.XMax }),
		boxSide("ST_YMax", "greatest y", "4.0", func(b types.Box) float64 { return b.YMax }),
		{
			Name: "ST_Envelope", Parameters: "geometry",
			Description: "The bounding box as a polygon of five vertices, even when it is flat. " +
				"It is empty for an empty geometry.",
			Example: "ST_Envelope(" + examplePoints + ")", Result: "POLYGON ((1 2, 1 4, 3 4, 3 2, 1 2))",
			Impl: registry.Unary(func(env *registry.Env, g types.Geometry) (types.Geometry, error) {
				return env.Arena().Envelope(g.Box()), nil
			}),
		},
		{
			Name: "ST_EnvelopeAsPts", Parameters: "geometry",
			Description: "The lower left and upper right corners of the bounding box, and NULL for an empty geometry.",
			Example:     "ST_EnvelopeAsPts(" + exampleLine + ")", Result: "[POINT (0 0), POINT (3 9)]",
			Impl: geometryList(appendBoxCorners),
		},
		{
			Name: "expand_envelope", KnownAs: []string{"ST_Expand"}, Parameters: "geometry, distance",
			Description: "The bounding box with each side moved outward by a distance, which may not be negative. " +
				"It is empty for an empty geometry or an infinite distance.",
			Example: "expand_envelope(ST_Point(1, 2), 1)", Result: "POLYGON ((0 1, 0 3, 2 3, 2 1, 0 1))",
			Impl: registry.Binary(expandEnvelope),
		},
	}
}

var geometryTypeNames = [...]string{
	types.Point: "ST_Point", types.LineString: "ST_LineString", types.Polygon: "ST_Polygon",
	types.MultiPoint: "ST_MultiPoint", types.MultiLineString: "ST_MultiLineString",
	types.MultiPolygon: "ST_MultiPolygon", types.GeometryCollection: "ST_GeomCollection",
}

// geometryProperty implements a function that every geometry has an answer to.
func geometryProperty[R any](of func(types.Geometry) R) registry.Implementation {
	return registry.Unary(func(_ *registry.Env, g types.Geometry) (R, error) { return of(g), nil })
}

func requireKind(g types.Geometry, kind types.Kind) error {
	if g.Kind() != kind {
		return fmt.Errorf("the geometry is a %s, not a %s", g.Kind(), kind)
	}
	return nil
}

// requireFilled is requireKind for a function that is NULL for an empty geometry of that kind.
func requireFilled(g types.Geometry, kind types.Kind) error {
	if g.Kind() == kind && g.IsEmpty() {
		return registry.ErrNull
	}
	return requireKind(g, kind)
}

func requireLines(g types.Geometry) error {
	if g.Kind() != types.LineString && g.Kind() != types.MultiLineString {
		return fmt.Errorf("the geometry is a %s, not a LineString or MultiLineString", g.Kind())
	}
	return nil
}

// isMulti reports whether g is of a kind that has members.
func isMulti(g types.Geometry) bool {
	return g.Kind() != types.Point && g.Kind() != types.LineString && g.Kind() != types.Polygon
}

func areLinesClosed(_ *registry.Env, g types.Geometry) (bool, error) {
	closed := !g.IsEmpty()
	for i := range g.NumPaths() {
		closed = closed && measure.IsClosed(g.Path(i))
	}
	return closed, requireLines(g)
}

func boxSide(name, meaning, result string, side func(types.Box) float64) registry.Function {
	return registry.Function{
		Name: name, Parameters: "geometry", Coordinates: registry.CarriesCRS,
		Description: "The " + meaning + " of the bounding box, and NULL for an empty geometry.",
		Example:     name + "(" + examplePoints + ")", Result: result,
		Impl: registry.Unary(func(_ *registry.Env, g types.Geometry) (float64, error) {
			box := g.Box()
			if box.IsEmpty() {
				return 0, registry.ErrNull
			}
			return side(box), nil
		}),
	}
}

func appendBoxCorners(dst []types.Geometry, arena *types.Arena, g types.Geometry) ([]types.Geometry, error) {
	box := g.Box()
	if box.IsEmpty() {
		return dst, registry.ErrNull
	}
	return append(dst, arena.Point(box.XMin, box.YMin), arena.Point(box.XMax, box.YMax)), nil
}

func expandEnvelope(env *registry.Env, g types.Geometry, distance float64) (types.Geometry, error) {
	if err := requireNonNegative("distance", distance); err != nil {
		return g, err
	}
	// Presto reads a box that reaches the lowest double as empty.
	if box := g.Box().Expand(distance); min(box.XMin, box.YMin) > -math.MaxFloat64 {
		return env.Arena().Envelope(box), nil
	}
	return types.Empty(types.Polygon), nil
}

// geometryList implements a function from a geometry to an array of them. All the arrays of a batch
// share one column of elements, so that a row allocates nothing.
func geometryList(
	appendElements func(dst []types.Geometry, arena *types.Arena, g types.Geometry) ([]types.Geometry, error),
) registry.Implementation {
	parameters := []*types.Type{types.GeometryType}
	return registry.Columnar(parameters, types.ArrayType(types.GeometryType), func() registry.Kernel {
		var elements []types.Geometry
		return func(env *registry.Env, args []*types.Column, rows []int32, out *types.Column) {
			geometries, at := types.Values[types.Geometry](args[0]), args[0].Positions()
			arrays, column := types.Values[types.Array](out), new(types.Column)
			elements = elements[:0]
			for _, row := range rows {
				start := len(elements)
				err := env.Context().Err()
				if err == nil {
					elements, err = appendElements(elements, env.Arena(), geometries[at[row]])
				}
				if err != nil {
					env.Fail(out, row, err)
				}
				arrays[row] = types.NewArray(column, int32(start), int32(len(elements)))
			}
			*column = *types.ColumnOf(elements...)
		}
	})
}
