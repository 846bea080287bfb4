package projection

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/rhumb-geo/rhumb/internal/native/proj"
	"github.com/rhumb-geo/rhumb/internal/rows/crs"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

func transforms() (all []registry.Function) {
	const (
		rules = " A CRS is an EPSG number or any text that PROJ knows, and x or longitude always comes first. " +
			"A vertex outside the projection is an error."
		result = "111319.0"
	)
	for _, to := range spellings {
		all = append(all, registry.Function{
			Name: "ST_Transform", Parameters: "geometry, to",
			Description: "The geometry in another CRS than its column's, which must be known." + rules,
			Example:     "round(ST_X(ST_Transform(ST_SetSRID(ST_Point(1, 2), 4326), " + to.mercator + ")))", Result: result,
			Impl: transform("", to.t),
			BindCRS: func(own string, constants []*types.Column) (registry.Implementation, string, error) {
				if own == "" {
					return registry.Implementation{}, "", errUnknownSource
				}
				return bindTransform(transform(own, to.t), constants)
			},
		})
		for _, from := range spellings {
			impl := transform("", from.t, to.t)
			all = append(all, registry.Function{
				Name: "ST_Transform", Parameters: "geometry, from, to",
				Description: "The geometry in another CRS than the one that is given, whatever its column declares." + rules,
				Example:     "round(ST_X(ST_Transform(ST_Point(1, 2), " + from.wgs84 + ", " + to.mercator + ")))", Result: result,
				Impl: impl,
				BindCRS: func(_ string, constants []*types.Column) (registry.Implementation, string, error) {
					return bindTransform(impl, constants)
				},
			})
		}
	}
	return all
}

var errUnknownSource = errors.New("the geometry's CRS is unknown: name it, as in ST_Transform(geometry, 4326, to) for longitude and latitude")

// bindTransform checks the CRSs that are constant. The last is the result's; if it varies by row, that is unknown.
func bindTransform(impl registry.Implementation, constants []*types.Column) (_ registry.Implementation, definition string, err error) {
	for i := 1; err == nil && i < len(constants); i++ {
		definition = ""
		if constants[i] != nil && !constants[i].IsNull(0) {
			definition, err = crs.PROJJSON(crsAt(constants[i], 0))
		}
	}
	return impl, definition, err
}

// transform implements ST_Transform with arguments for the target or for both CRSs. own is the source otherwise.
func transform(own string, crsTypes ...*types.Type) registry.Implementation {
	return registry.Columnar(append([]*types.Type{types.GeometryType}, crsTypes...), types.GeometryType, func() registry.Kernel {
		return func(env *registry.Env, args []*types.Column, rows []int32, out *types.Column) {
			for _, r := range routes(own, args[1:], rows) {
				r.transform(env, args[0], out)
			}
		}
	})
}

// route is the rows that go from one CRS to another.
type route struct {
	from, to string
	rows     []int32
}

func routes(own string, named []*types.Column, rows []int32) (all []route) {
	routeOf := func(row int32) route {
		if len(named) == 1 {
			return route{from: own, to: crsAt(named[0], row)}
		}
		return route{from: crsAt(named[0], row), to: crsAt(named[1], row)}
	}
	if !slices.ContainsFunc(named, func(c *types.Column) bool { return !c.IsConstant() }) {
		only := routeOf(rows[0])
		return []route{{only.from, only.to, rows}}
	}
	places := map[[2]string]int{}
	for _, row := range rows {
		r := routeOf(row)
		place, ok := places[[2]string{r.from, r.to}]
		if !ok {
			place, all = len(all), append(all, r)
			places[[2]string{r.from, r.to}] = place
		}
		all[place].rows = append(all[place].rows, row)
	}
	return all
}

// floatsPerCall lets a batch of huge geometries be canceled within a tenth of a second or so.
const floatsPerCall = 1 << 18

// transform copies the rows' vertices into one run, which PROJ changes in place and the results then point into.
func (r route) transform(env *registry.Env, column, out *types.Column) {
	shapes, at, results := types.Values[types.Geometry](column), column.Positions(), types.Values[types.Geometry](out)
	floats := 0
	for _, row := range r.rows {
		if g := &shapes[at[row]]; g.Kind() != types.GeometryCollection {
			floats += len(g.XY())
		} else {
			floats += 2 * g.NumVertices()
		}
	}
	xy := env.Arena().Floats(floats)[:0]
	for _, row := range r.rows {
		if x, y, ok := shapes[at[row]].PointXY(); ok {
			xy = append(xy, x, y)
		} else {
			xy = appendVertices(xy, shapes[at[row]])
		}
	}
	if err := r.apply(env, xy); err != nil {
		for _, row := range r.rows {
			env.Fail(out, row, err)
		}
		return
	}
	names := sync.OnceValue(func() string { return crs.Name(r.from) + " to " + crs.Name(r.to) })
	for _, row := range r.rows {
		if _, _, ok := shapes[at[row]].PointXY(); ok && !isNotFinite(xy[0]+xy[1]) {
			results[row], xy = types.PointAt(xy), xy[2:]
			continue
		}
		g := shapes[at[row]]
		own := xy[:2*g.NumVertices()]
		xy = xy[len(own):]
		if failed := slices.IndexFunc(own, isNotFinite); failed >= 0 {
			env.Fail(out, row, r.explain(env, names(), g, failed/2))
		} else {
			results[row] = withVertices(env.Arena(), g, own)
		}
	}
}

func (r route) apply(env *registry.Env, xy []float64) error {
	if r.from == "" {
		return errUnknownSource
	}
	for {
		if err := env.Context().Err(); err != nil {
			return err
		}
		part := xy[:min(len(xy), floatsPerCall)]
		if _, err := registry.Local[proj.Lease](env).Transform(r.from, r.to, part); err != nil || len(part) == len(xy) {
			return err
		}
		xy = xy[len(part):]
	}
}

func isNotFinite(ordinate float64) bool { return !(math.Abs(ordinate) <= math.MaxFloat64) }

// explain transforms a vertex that failed by itself, since PROJ gives one reason for a whole run.
func (r route) explain(env *registry.Env, names string, g types.Geometry, vertex int) error {
	xy := appendVertices(nil, g)[2*vertex:][:2]
	x, y := xy[0], xy[1]
	why, _ := registry.Local[proj.Lease](env).Transform(r.from, r.to, xy)
	if why == "" {
		why = "the result is not finite"
	}
	return fmt.Errorf("(%s %s) cannot be taken from %s: %s", ordinateText(x), ordinateText(y), names, strings.ToLower(why))
}

func ordinateText(ordinate float64) string { return strconv.FormatFloat(ordinate, 'g', 12, 64) }

func appendVertices(xy []float64, g types.Geometry) []float64 {
	for _, member := range g.Members() {
		xy = appendVertices(xy, member)
	}
	return append(xy, g.XY()...)
}

// withVertices returns a geometry of g's form, as a view of xy.
func withVertices(arena *types.Arena, g types.Geometry, xy []float64) types.Geometry {
	if len(xy) == 0 {
		return g
	}
	switch g.Kind() {
	case types.Point:
		return types.PointAt(xy)
	case types.MultiPoint:
		return arena.MultiPoint(xy)
	case types.LineString:
		return arena.LineString(xy)
	case types.MultiLineString:
		return arena.MultiLineString(xy, g.PathEnds())
	case types.Polygon:
		return arena.Polygon(xy, g.PathEnds())
	case types.MultiPolygon:
		return arena.MultiPolygon(xy, g.PathEnds(), g.PolygonEnds())
	default:
		members := arena.Geometries(len(g.Members()))
		for i, member := range g.Members() {
			floats := 2 * member.NumVertices()
			members[i], xy = withVertices(arena, member, xy[:floats]), xy[floats:]
		}
		return arena.Collection(members)
	}
}
