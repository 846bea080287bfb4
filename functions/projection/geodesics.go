package projection

import (
	"fmt"
	"math"

	"github.com/rhumb-geo/rhumb/internal/algo/sphere"
	"github.com/rhumb-geo/rhumb/internal/native/proj"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

func geodesics() (all []registry.Function) {
	const ellipsoid = " on the WGS 84 ellipsoid. x is longitude and y latitude, and edges are geodesics."
	for _, shape := range []struct {
		t             *types.Type
		name, example string
	}{
		{types.GeometryType, "geometry", "ST_GeometryFromText('%s')"},
		{types.SphericalGeographyType, "geography", "to_spherical_geography(ST_GeometryFromText('%s'))"},
	} {
		of := func(wkt string) string { return fmt.Sprintf(shape.example, wkt) }
		all = append(all,
			registry.Function{
				Name: "ST_AreaSpheroid", Parameters: shape.name, KnownAs: []string{"ST_Area_Spheroid"},
				Description: "The area of all polygons in square metres" + ellipsoid + " A ring encloses its smaller side.",
				Example:     "round(ST_AreaSpheroid(" + of("POLYGON ((0 0, 1 0, 0 1, 0 0))") + ") / 1e6)", Result: "6155.0",
				Coordinates: registry.TakesDegrees, Impl: measuring(proj.Area, (*paths).addPolygons, shape.t),
			},
			registry.Function{
				Name: "ST_LengthSpheroid", Parameters: shape.name, KnownAs: []string{"ST_Length_Spheroid", "ST_Perimeter_Spheroid"},
				Description: "The length of all lines and rings in metres" + ellipsoid,
				Example:     "round(ST_LengthSpheroid(" + of("LINESTRING (0 0, 0 1)") + "))", Result: "110574.0",
				Coordinates: registry.TakesDegrees, Impl: measuring(proj.Length, (*paths).addLines, shape.t),
			},
			registry.Function{
				Name: "ST_DistanceSpheroid", Parameters: "a, b", KnownAs: []string{"ST_Distance_Spheroid"},
				Description: "The distance between two points in metres" + ellipsoid + " It is NULL if either is empty.",
				Example:     "round(ST_DistanceSpheroid(" + of("POINT (0 0)") + ", " + of("POINT (1 0)") + "))", Result: "111319.0",
				Coordinates: registry.TakesDegrees, Impl: measuring(proj.Length, (*paths).addPair, shape.t, shape.t),
			},
		)
	}
	return all
}

// paths gathers what a batch has to measure, so that PROJ is called once.
type paths struct {
	xy   []float64
	ends []int64
	// Each path's measure is added to a row's result, or for a hole taken from it.
	rows  []int32
	signs []float64
}

// measuring implements a function that is the sum over the paths which add finds in a row. If that fails, it adds none.
func measuring(measure proj.Measure, add func(*paths, *registry.Env, []*types.Column, int32) error, parameters ...*types.Type) registry.Implementation {
	return registry.Columnar(parameters, types.Double, func() registry.Kernel {
		p := new(paths)
		return func(env *registry.Env, args []*types.Column, rows []int32, out *types.Column) {
			results := types.Values[float64](out)
			for i, row := range rows {
				results[row] = 0
				if err := add(p, env, args, row); err != nil {
					env.Fail(out, row, err)
				}
				if i == len(rows)-1 || len(p.xy) >= floatsPerCall {
					p.measure(env, measure, out)
					if env.Context().Err() != nil {
						return
					}
				}
			}
		}
	})
}

// measure adds the paths to their rows' results, and forgets them.
func (p *paths) measure(env *registry.Env, measure proj.Measure, out *types.Column) {
	measures, results := env.Arena().Floats(len(p.ends)), types.Values[float64](out)
	err := proj.Geodesics(measure, p.xy, p.ends, measures)
	for i, row := range p.rows {
		results[row] += p.signs[i] * math.Abs(measures[i])
		if err != nil {
			env.Fail(out, row, err)
		}
	}
	*p = paths{p.xy[:0], p.ends[:0], p.rows[:0], p.signs[:0]}
}

func (p *paths) add(row int32, sign float64, xy ...float64) {
	p.xy = append(p.xy, xy...)
	p.ends, p.rows, p.signs = append(p.ends, int64(len(p.xy)/2)), append(p.rows, row), append(p.signs, sign)
}

// shapeAt returns a row's geometry, oriented so that the last digits do not depend on how it was wound.
func shapeAt(env *registry.Env, column *types.Column, row int32) (types.Geometry, error) {
	g := types.At[types.Geometry](column, row)
	return env.Arena().Oriented(g), sphere.CheckGeometry(g)
}

func (p *paths) addPolygons(env *registry.Env, args []*types.Column, row int32) error {
	g, err := shapeAt(env, args[0], row)
	if err != nil {
		return err
	}
	for leaf := range g.Leaves {
		for polygon := range leaf.NumPolygons() {
			shell, end := leaf.Rings(polygon)
			for ring, sign := shell, 1.0; ring < end; ring, sign = ring+1, -1 {
				p.add(row, sign, leaf.Path(ring)...)
			}
		}
	}
	return nil
}

func (p *paths) addLines(env *registry.Env, args []*types.Column, row int32) error {
	g, err := shapeAt(env, args[0], row)
	if err != nil {
		return err
	}
	for leaf := range g.Leaves {
		for i := range leaf.NumPaths() {
			p.add(row, 1, leaf.Path(i)...)
		}
	}
	return nil
}

func (p *paths) addPair(_ *registry.Env, args []*types.Column, row int32) error {
	var xy [4]float64
	for i, column := range args {
		g := types.At[types.Geometry](column, row)
		if g.IsEmpty() {
			return registry.ErrNull
		}
		if g.Kind() != types.Point {
			return fmt.Errorf("it takes two points, not a %s; ST_Distance of geographies takes any kind, on the sphere", g.Kind())
		}
		copy(xy[2*i:], g.XY())
	}
	if err := sphere.CheckAll(xy[:]); err != nil {
		return err
	}
	p.add(row, 1, xy[:]...)
	return nil
}
