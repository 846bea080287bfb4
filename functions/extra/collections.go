package extra

import (
	"fmt"
	"slices"
	"unsafe"

	"github.com/rhumb-geo/rhumb/internal/base/limit"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

func collectionsFamily() []registry.Function {
	return registry.Family("constructors", registry.Rhumb,
		registry.Function{
			Name: "ST_Collect", Parameters: "geometries",
			Description: "The geometries, unchanged, as one: a multi-geometry of those that are not empty if all are Points, " +
				"all LineStrings or all Polygons, and otherwise a GeometryCollection. " +
				"It skips NULLs, and is NULL if there are no others.",
			Example: "ST_Collect(ARRAY[ST_Point(1, 2), ST_Point(1, 2)])", Result: "MULTIPOINT ((1 2), (1 2))",
			Impl: registry.Unary(func(env *registry.Env, array types.List[types.Geometry]) (types.Geometry, error) {
				return collect(env.Arena(), presentElements(env.Arena(), array))
			}),
		},
		registry.Function{
			Name: "geometry_collect_agg", Parameters: "geometry", KnownAs: []string{"ST_Collect_Agg"},
			Description: "ST_Collect of a group's geometries, in no set order.",
			Example:     "SELECT geometry_collect_agg(ST_Point(x, 0)) FROM (VALUES 1, 1) AS t(x)",
			Result:      "MULTIPOINT ((1 0), (1 0))",
			Impl: registry.Fold(registry.Steps[collector, types.Geometry, types.Geometry, types.Geometry]{
				Add:     func(_ *registry.Env, c *collector, g types.Geometry) error { return c.add(g) },
				Merge:   func(_ *registry.Env, c *collector, partial types.Geometry) error { return c.add(partial.Members()...) },
				Partial: func(env *registry.Env, c *collector) (types.Geometry, error) { return nest(env.Arena(), c.members) },
				Final:   func(env *registry.Env, c *collector) (types.Geometry, error) { return collect(env.Arena(), c.members) },
				Size:    (*collector).size,
			}),
		},
		registry.Function{
			Name: "ST_Multi", Parameters: "geometry",
			Description: "A Point, LineString or Polygon as a multi-geometry of one part. Other kinds come back as they are.",
			Example:     "ST_Multi(ST_Point(1, 2))", Result: "MULTIPOINT ((1 2))",
			Impl: registry.Unary(func(env *registry.Env, g types.Geometry) (types.Geometry, error) {
				if !isSingle(g.Kind()) {
					return g, nil
				}
				return multiOf(env.Arena(), []types.Geometry{g}), nil
			}),
		},
	)
}

func isSingle(kind types.Kind) bool {
	return kind == types.Point || kind == types.LineString || kind == types.Polygon
}

func collect(arena *types.Arena, parts []types.Geometry) (types.Geometry, error) {
	if len(parts) == 0 {
		return types.Geometry{}, registry.ErrNull
	}
	if _, err := countVertices(parts); err != nil {
		return types.Geometry{}, err
	}
	kind := parts[0].Kind()
	if isSingle(kind) && !slices.ContainsFunc(parts, func(g types.Geometry) bool { return g.Kind() != kind }) {
		return multiOf(arena, parts), nil
	}
	return nest(arena, parts)
}

// multiOf takes one or more geometries of the same single kind.
func multiOf(arena *types.Arena, parts []types.Geometry) types.Geometry {
	xy, pathEnds, polygonEnds := concatenate(arena, parts)
	switch parts[0].Kind() {
	case types.Point:
		return arena.MultiPoint(xy)
	case types.LineString:
		return arena.MultiLineString(xy, pathEnds)
	default:
		return arena.MultiPolygon(xy, pathEnds, polygonEnds)
	}
}

// nest returns the collection of the members, unless it would be too deep to be read back.
func nest(arena *types.Arena, members []types.Geometry) (types.Geometry, error) {
	collection := arena.Collection(members)
	if nesting(collection) > limit.Nesting {
		return types.Geometry{}, fmt.Errorf("the result would nest collections more than %d deep", limit.Nesting)
	}
	return collection, nil
}

func nesting(g types.Geometry) int {
	if g.Kind() != types.GeometryCollection {
		return 0
	}
	deepest := 0
	for _, member := range g.Members() {
		deepest = max(deepest, nesting(member))
	}
	return 1 + deepest
}

// collector holds copies of a group's geometries. Its partial state is their GeometryCollection,
// which keeps each one's kind.
type collector struct {
	arena    types.Arena
	members  []types.Geometry
	vertices int
}

func (c *collector) add(geometries ...types.Geometry) error {
	for _, g := range geometries {
		c.vertices += weight(g)
		if err := checkSize(c.vertices); err != nil {
			return err
		}
		c.members = append(c.members, c.arena.Clone(g))
	}
	return nil
}

func (c *collector) size() int64 {
	return c.arena.Size() + int64(cap(c.members))*int64(unsafe.Sizeof(types.Geometry{}))
}
