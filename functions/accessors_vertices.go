package functions

import (
	"github.com/rhumb-geo/rhumb/internal/spatial/prepared"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

func vertexAccessors() []registry.Function {
	return []registry.Function{
		{
			Name: "ST_X", Parameters: "point",
			Coordinates: registry.CarriesCRS,
			Description: "The x (longitude) of a Point, and NULL for an empty one.",
			Example:     "ST_X(ST_Point(1.5, 2))", Result: "1.5",
			Impl: pointOrdinate(0),
		},
		{
			Name: "ST_Y", Parameters: "point",
			Coordinates: registry.CarriesCRS,
			Description: "The y (latitude) of a Point, and NULL for an empty one.",
			Example:     "ST_Y(ST_Point(1.5, 2))", Result: "2.0",
			Impl: pointOrdinate(1),
		},
		{
			Name: "ST_NumPoints", KnownAs: []string{"ST_NPoints"}, Parameters: "geometry",
			Description: "The number of vertices, not counting the one that closes each ring of a polygon.",
			Example:     "ST_NumPoints(" + examplePolygon + ")", Result: "6",
			Impl: geometryProperty(countPoints),
		},
		{
			Name: "ST_Points", Parameters: "geometry",
			Description: "The vertices in order, with the one that closes each ring, and NULL for an empty geometry.",
			Example:     "ST_Points(" + exampleLine + ")", Result: "[POINT (0 0), POINT (3 4), POINT (3 9)]",
			Impl: geometryList(appendVertexPoints),
		},
		{
			Name: "ST_PointN", Parameters: "line, index",
			Description: "The vertex of a LineString at an index from 1, and NULL if there is none.",
			Example:     "ST_PointN(" + exampleLine + ", 2)", Result: "POINT (3 4)",
			Impl: registry.Binary(func(_ *registry.Env, line types.Geometry, index int32) (types.Geometry, error) {
				return lineVertex(line, int(index))
			}),
		},
		{
			Name: "ST_StartPoint", Parameters: "line",
			Description: "The first vertex of a LineString, and NULL for an empty one.",
			Example:     "ST_StartPoint(" + exampleLine + ")", Result: "POINT (0 0)",
			Impl: registry.Unary(func(_ *registry.Env, line types.Geometry) (types.Geometry, error) {
				return lineVertex(line, 1)
			}),
		},
		{
			Name: "ST_EndPoint", Parameters: "line",
			Description: "The last vertex of a LineString, and NULL for an empty one.",
			Example:     "ST_EndPoint(" + exampleLine + ")", Result: "POINT (3 9)",
			Impl: registry.Unary(func(_ *registry.Env, line types.Geometry) (types.Geometry, error) {
				return lineVertex(line, line.NumVertices())
			}),
		},
	}
}

// pointOrdinate works a column at a time, because a call for each row would cost more than the row.
func pointOrdinate(axis int) registry.Implementation {
	kernel := func(env *registry.Env, args []*types.Column, rows []int32, out *types.Column) {
		points, at := types.Values[types.Geometry](args[0]), args[0].Positions()
		ordinates := types.Values[float64](out)
		if args[0].IsFlat() && len(rows) == len(points) && copyOrdinates(ordinates, points, axis) {
			return
		}
		for _, row := range rows {
			if x, y, ok := points[at[row]].PointXY(); !ok {
				env.Fail(out, row, requireFilled(points[at[row]], types.Point))
			} else if axis == 0 {
				ordinates[row] = x
			} else {
				ordinates[row] = y
			}
		}
	}
	return registry.Columnar([]*types.Type{types.GeometryType}, types.Double, func() registry.Kernel { return kernel })
}

// copyOrdinates reports false at a geometry that is not a point with a vertex.
func copyOrdinates(ordinates []float64, points []types.Geometry, axis int) bool {
	ordinates = ordinates[:len(points)]
	for i, point := range points {
		ordinate, y, ok := point.PointXY()
		if !ok {
			return false
		}
		if axis == 1 {
			ordinate = y
		}
		ordinates[i] = ordinate
	}
	return true
}

func countPoints(g types.Geometry) int64 {
	n := int64(len(g.XY()) / 2)
	if g.NumPolygons() > 0 {
		n -= int64(g.NumPaths())
	}
	for _, member := range g.Members() {
		n += countPoints(member)
	}
	return n
}

func appendVertexPoints(dst []types.Geometry, arena *types.Arena, g types.Geometry) ([]types.Geometry, error) {
	if g.IsEmpty() {
		return dst, registry.ErrNull
	}
	for leaf := range prepared.Oriented(arena, g).Leaves {
		if leaf.Kind() == types.Point {
			dst = append(dst, leaf) // even an empty one, as in Presto
			continue
		}
		for xy := leaf.XY(); len(xy) > 0; xy = xy[2:] {
			dst = append(dst, types.PointAt(xy))
		}
	}
	return dst, nil
}

func lineVertex(line types.Geometry, index int) (types.Geometry, error) {
	if err := requireKind(line, types.LineString); err != nil {
		return line, err
	}
	if index < 1 || index > line.NumVertices() {
		return line, registry.ErrNull
	}
	return types.PointAt(line.XY()[2*(index-1):]), nil
}
