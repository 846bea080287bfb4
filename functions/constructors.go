package functions

import (
	"fmt"

	"github.com/rhumb-geo/rhumb/internal/base/limit"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

func constructorsFamily() []registry.Function {
	return registry.Family("constructors", registry.Presto,
		registry.Function{
			Name: "ST_Point", KnownAs: []string{"ST_MakePoint"}, Parameters: "x, y",
			Coordinates: registry.CarriesCRS,
			Description: "The point at x (longitude) and y (latitude). It is empty if either is NaN.",
			Example:     "ST_Point(2.35, 48.86)", Result: "POINT (2.35 48.86)",
			Impl: registry.Columnar([]*types.Type{types.Double, types.Double}, types.GeometryType,
				func() registry.Kernel { return makePoints }),
		},
		registry.Function{
			Name: "ST_LineString", KnownAs: []string{"ST_MakeLine"}, Parameters: "points",
			Description: "The line through the points, which is empty for fewer than two. " +
				"A NULL or empty point is an error, and so is the same point twice in a row.",
			Example: "ST_LineString(ARRAY[ST_Point(0, 0), ST_Point(3, 4)])", Result: "LINESTRING (0 0, 3 4)",
			Impl: registry.Unary(lineFromPoints),
		},
		registry.Function{
			Name: "ST_MultiPoint", Parameters: "points",
			Description: "The MultiPoint of the points, and NULL if there are none. A NULL or empty point is an error.",
			Example:     "ST_MultiPoint(ARRAY[ST_Point(0, 0), ST_Point(3, 4)])", Result: "MULTIPOINT ((0 0), (3 4))",
			Impl: registry.Unary(multiPointFromPoints),
		},
	)
}

// makePoints works a column at a time, because a call for each row would cost more than the row.
func makePoints(env *registry.Env, args []*types.Column, rows []int32, out *types.Column) {
	x, xAt := types.Values[float64](args[0]), args[0].Positions()
	y, yAt := types.Values[float64](args[1]), args[1].Positions()
	points, xy := types.Values[types.Geometry](out), env.Arena().Floats(2*len(rows))
	for i, row := range rows {
		point := xy[2*i : 2*i+2]
		point[0], point[1] = x[xAt[row]], y[yAt[row]]
		points[row] = types.PointAt(point)
	}
}

func lineFromPoints(env *registry.Env, points types.List[types.Geometry]) (types.Geometry, error) {
	xy, err := coordinatesOfPoints(env.Arena(), points)
	if err != nil || len(xy) < 4 {
		return types.Empty(types.LineString), err
	}
	for i := 2; i < len(xy); i += 2 {
		if xy[i] == xy[i-2] && xy[i+1] == xy[i-1] {
			return types.Geometry{}, fmt.Errorf("element %d, (%v %v), repeats the one before it", i/2+1, xy[i], xy[i+1])
		}
	}
	return env.Arena().LineString(xy), nil
}

func multiPointFromPoints(env *registry.Env, points types.List[types.Geometry]) (types.Geometry, error) {
	if points.Len() == 0 {
		return types.Geometry{}, registry.ErrNull
	}
	xy, err := coordinatesOfPoints(env.Arena(), points)
	return env.Arena().MultiPoint(xy), err
}

func coordinatesOfPoints(arena *types.Arena, points types.List[types.Geometry]) ([]float64, error) {
	if points.Len() > limit.Vertices {
		return nil, fmt.Errorf("%d points are more than the limit of %d", points.Len(), limit.Vertices)
	}
	xy := arena.Floats(2 * points.Len())
	for i := range points.Len() {
		switch point, ok := points.At(i); {
		case !ok:
			return nil, fmt.Errorf("element %d is NULL", i+1)
		case point.Kind() != types.Point:
			return nil, fmt.Errorf("element %d is a %s, not a Point", i+1, point.Kind())
		case point.IsEmpty():
			return nil, fmt.Errorf("element %d is an empty point", i+1)
		default:
			copy(xy[2*i:], point.XY())
		}
	}
	return xy, nil
}
