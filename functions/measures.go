package functions

import (
	"errors"
	"fmt"
	"math"

	"github.com/rhumb-geo/rhumb/internal/algo/measure"
	"github.com/rhumb-geo/rhumb/internal/algo/planar"
	"github.com/rhumb-geo/rhumb/internal/spatial/prepared"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

func measuresFamily() []registry.Function {
	return registry.Family("measures", registry.Presto,
		registry.Function{
			Name: "ST_Area", Parameters: "geometry",
			Description: "The planar area, in the square of the coordinates' unit. Members add up even where they overlap.",
			Example:     "ST_Area(" + examplePolygon + ")", Result: "23.5",
			Impl: geometryProperty(measure.AreaOf),
		},
		registry.Function{
			Name: "ST_Length", Parameters: "lines",
			Description: "The planar length of a LineString or MultiLineString, in the coordinates' unit.",
			Example:     "ST_Length(" + exampleLine + ")", Result: "10.0",
			Impl: registry.Unary(func(_ *registry.Env, lines types.Geometry) (float64, error) {
				return planarLength(lines), requireLines(lines)
			}),
		},
		registry.Function{
			Name: "ST_Centroid", Parameters: "geometry",
			Description: "The planar centre of mass, and NULL for an empty geometry. A GeometryCollection is an error.",
			Example:     "ST_Centroid(" + examplePoints + ")", Result: "POINT (2 3)",
			Impl: registry.Unary(planarCentroid),
		},
		registry.Function{
			Name: "line_locate_point", KnownAs: []string{"ST_LineLocatePoint"}, Parameters: "lines, point",
			Description: "The fraction of a LineString's or MultiLineString's length at which it comes nearest to a point. " +
				"It is NULL if either is empty, and NaN for a line without length.",
			Example: "line_locate_point(" + exampleLine + ", ST_Point(5, 4))", Result: "0.5",
			Impl: registry.Binary(locatePoint),
		},
		registry.Function{
			Name: "line_interpolate_point", KnownAs: []string{"ST_LineInterpolatePoint"}, Parameters: "line, fraction",
			Description: "The point at a fraction, from 0 to 1, of a LineString's length. It is empty for an empty line.",
			Example:     "line_interpolate_point(" + exampleLine + ", 0.75)", Result: "POINT (3 6.5)",
			Impl: registry.Binary(interpolatePoint),
		},
	)
}

func planarLength(lines types.Geometry) float64 {
	length := 0.0
	for i := range lines.NumPaths() {
		length += measure.Length(lines.Path(i))
	}
	return length
}

// planarCentroid weighs by area, or if there is none by length, or else by points.
func planarCentroid(env *registry.Env, g types.Geometry) (types.Geometry, error) {
	switch {
	case g.Kind() == types.GeometryCollection:
		return g, errors.New("the geometry is a GeometryCollection, not points, lines or polygons")
	case g.IsEmpty():
		return g, registry.ErrNull
	case g.Kind() == types.Point:
		return g, nil
	}
	g = prepared.Oriented(env.Arena(), g)
	if x, y, ok := centreOfArea(g); ok {
		return env.Arena().Point(x, y), nil
	}
	var lines, points measure.Mean
	for i := range g.NumPaths() {
		if path := g.Path(i); len(path) > 0 {
			lines.AddLine(path)
			points.AddPoints(path[:2])
		}
	}
	if g.Kind() == types.MultiPoint {
		points.AddPoints(g.XY())
	}
	x, y, ok := lines.Place()
	if !ok {
		x, y, _ = points.Place()
	}
	return env.Arena().Point(x, y), nil
}

func centreOfArea(g types.Geometry) (x, y float64, ok bool) {
	var mean measure.AreaMean
	for polygon := range g.NumPolygons() {
		shell, end := g.Rings(polygon)
		for ring := shell; ring < end; ring++ {
			sign := 1.0
			// With one ring the sign cancels out.
			if g.NumPaths() > 1 && turnsLeftAtTop(g.Path(ring)) == (ring == shell) {
				sign = -1
			}
			base := g.Path(shell)
			mean.AddRing(g.Path(ring), base[0], base[1], sign)
		}
	}
	return mean.Place()
}

// turnsLeftAtTop reports whether a ring runs counter-clockwise over the last of its highest peaks.
// That is its winding unless it crosses itself, and it is what Presto's centroid goes by even then.
func turnsLeftAtTop(ring []float64) bool {
	edges := len(ring)/2 - 1
	vertex := func(i int) planar.Point { return planar.Point{X: ring[2*(i%edges)], Y: ring[2*(i%edges)+1]} }
	arrival, top := 0, ring[1]
	for i := 1; i <= edges; i++ {
		if y := ring[2*i+1]; y > ring[2*i-1] && y >= top {
			arrival, top = i, y
		}
	}
	if arrival == 0 {
		return false
	}
	departure := arrival
	for departure < arrival+edges && vertex(departure+1).Y == top {
		departure++
	}
	if vertex(departure) != vertex(arrival) {
		return vertex(departure).X < vertex(arrival).X
	}
	return planar.Turn(vertex(arrival-1), vertex(arrival), vertex(departure+1)) > 0
}

func locatePoint(_ *registry.Env, lines, point types.Geometry) (float64, error) {
	if lines.IsEmpty() || point.IsEmpty() {
		return 0, registry.ErrNull
	}
	if err := requireLines(lines); err != nil {
		return 0, fmt.Errorf("first argument: %w", err)
	}
	if err := requireKind(point, types.Point); err != nil {
		return 0, fmt.Errorf("second argument: %w", err)
	}
	return measure.Locate(lines.XY(), lines.PathEnds(), point.XY()[0], point.XY()[1]) / planarLength(lines), nil
}

func interpolatePoint(env *registry.Env, line types.Geometry, fraction float64) (types.Geometry, error) {
	if math.IsNaN(fraction) || fraction < 0 || fraction > 1 {
		return line, fmt.Errorf("the fraction is %v, and must be from 0 to 1", fraction)
	}
	if err := requireKind(line, types.LineString); err != nil || line.IsEmpty() {
		return types.Empty(types.Point), err
	}
	return env.Arena().Point(measure.Interpolate(line.XY(), fraction*measure.Length(line.XY()))), nil
}
