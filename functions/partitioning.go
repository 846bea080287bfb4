package functions

import (
	"fmt"
	"math"
	"strings"

	"github.com/rhumb-geo/rhumb/internal/algo/kdb"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// exampleTree has one cut, at x = 1.
const exampleTree = `{"root":{"extent":{"xmin":"-Infinity","ymin":"-Infinity","xmax":"Infinity","ymax":"Infinity"},` +
	`"left":{"extent":{"xmin":"-Infinity","ymin":"-Infinity","xmax":1.0,"ymax":"Infinity"},"leafId":0},` +
	`"right":{"extent":{"xmin":1.0,"ymin":"-Infinity","xmax":"Infinity","ymax":"Infinity"},"leafId":1}}}`

func partitioningFamily() []registry.Function {
	const (
		tree       = "CAST('" + exampleTree + "' AS KdbTree)"
		twoPoints  = " FROM (VALUES 0, 2) AS t(x)"
		partitions = "The ids of the tree's cells that the box of the shape meets, descending. NULL if it is empty."
		widened    = " The box is first widened by the distance"
	)
	return registry.Family("partitioning", registry.Presto,
		registry.Function{
			Name: registry.CastName, Parameters: "json",
			Description: "Reads a KDB tree from the JSON that spatial_partitioning gives.",
			Example:     tree, Result: exampleTree,
			Impl: registry.Columnar([]*types.Type{types.Varchar}, types.KdbTreeType, newTreeCast),
		},
		registry.Function{
			Name: "spatial_partitioning", Parameters: "geometry",
			Description: "The JSON of a KDB tree whose cells each hold about a hundredth of the geometries. " +
				"It fails if all are empty.",
			Example: "SELECT spatial_partitioning(ST_Point(x, 0))" + twoPoints, Result: exampleTree,
			Impl: partitioningAggregate(types.GeometryType),
		},
		registry.Function{
			Name: "spatial_partitioning", Parameters: "geometry, partitions",
			Description: "The JSON of a KDB tree with about that many cells. Presto accepts this form but does not list it.",
			Example:     "SELECT spatial_partitioning(ST_Point(x, 0), 2)" + twoPoints, Result: exampleTree,
			Impl: partitioningAggregate(types.GeometryType, types.Integer),
		},
		registry.Function{
			Name: "spatial_partitions", Parameters: "tree, geometry", Description: partitions,
			Example: "spatial_partitions(" + tree + ", ST_Point(2, 0))", Result: "[1]",
			Impl: partitionsOf(types.GeometryType),
		},
		registry.Function{
			Name: "spatial_partitions", Parameters: "tree, geometry, distance", Description: partitions + widened + ".",
			Example: "spatial_partitions(" + tree + ", ST_Point(2, 0), 1.5)", Result: "[1, 0]",
			Impl: partitionsOf(types.GeometryType, types.Double),
		},
		registry.Function{
			Name: "spatial_partitions", Parameters: "tree, geography", Description: partitions,
			Example: "spatial_partitions(" + tree + ", to_spherical_geography(ST_Point(2, 0)))", Result: "[1]",
			Impl: partitionsOf(types.SphericalGeographyType),
		},
		registry.Function{
			Name: "spatial_partitions", Parameters: "tree, geography, distance",
			Description: partitions + widened + ", which as in Presto is added to the degrees unconverted.",
			Example:     "spatial_partitions(" + tree + ", to_spherical_geography(ST_Point(2, 0)), 1.5)", Result: "[1, 0]",
			Impl: partitionsOf(types.SphericalGeographyType, types.Double),
		},
	)
}

// mostCachedTreeBytes bounds the JSON whose trees one call site remembers. At some 250 bytes for each
// leaf with its parent, that is a tree of 65,000 partitions, or hundreds of usual ones.
const mostCachedTreeBytes = 16 << 20

// treeCache parses each distinct tree once.
type treeCache struct {
	known map[string]*parsedTree
	bytes int
	// The last text is the batch's own string, so the next row's, which is nearly always the very
	// same, compares by address. It has to be forgotten between batches.
	lastText string
	last     *parsedTree
}

type parsedTree struct {
	tree *kdb.Tree
	err  error
}

func (c *treeCache) forgetLast() { c.lastText, c.last = "", nil }

func (c *treeCache) parse(text string) (*kdb.Tree, error) {
	if c.last == nil || text != c.lastText {
		c.lastText, c.last = text, c.lookUp(text)
	}
	return c.last.tree, c.last.err
}

func (c *treeCache) lookUp(text string) *parsedTree {
	if parsed, ok := c.known[text]; ok {
		return parsed
	}
	tree, err := kdb.Parse(text)
	if err != nil {
		err = fmt.Errorf("%.40q is not the JSON of a KDB tree: %w", text, err)
	} else if tree == nil {
		err = registry.ErrNull
	}
	c.bytes += len(text)
	if c.known == nil || c.bytes > mostCachedTreeBytes {
		c.known, c.bytes = map[string]*parsedTree{}, len(text)
	}
	parsed := &parsedTree{tree, err}
	c.known[strings.Clone(text)] = parsed
	return parsed
}

func newTreeCast() registry.Kernel {
	var cache treeCache
	return func(env *registry.Env, args []*types.Column, rows []int32, out *types.Column) {
		defer cache.forgetLast()
		texts, at, trees := types.Values[string](args[0]), args[0].Positions(), types.Values[string](out)
		for _, row := range rows {
			trees[row] = texts[at[row]]
			if _, err := cache.parse(trees[row]); err != nil {
				env.Fail(out, row, err)
			}
		}
	}
}

func partitionsOf(parameters ...*types.Type) registry.Implementation {
	return registry.Columnar(append([]*types.Type{types.KdbTreeType}, parameters...), types.ArrayType(types.Integer),
		func() registry.Kernel { return new(partitionFinder).run })
}

type partitionFinder struct {
	cache treeCache
	ids   []int32
}

func (f *partitionFinder) run(env *registry.Env, args []*types.Column, rows []int32, out *types.Column) {
	defer f.cache.forgetLast()
	// All rows' arrays share one column, which is filled in once its length is known.
	elements, arrays := new(types.Column), types.Values[types.Array](out)
	f.ids = f.ids[:0]
	for _, row := range rows {
		start := len(f.ids)
		if err := f.search(args, row); err != nil {
			env.Fail(out, row, err)
		}
		arrays[row] = types.NewArray(elements, int32(start), int32(len(f.ids)))
	}
	*elements = *types.ColumnOf(f.ids...)
}

func (f *partitionFinder) search(args []*types.Column, row int32) error {
	var distance float64
	if len(args) > 2 {
		distance = types.At[float64](args[2], row)
	}
	if !(distance >= 0) || math.IsInf(distance, 1) {
		return fmt.Errorf("the distance must be finite and not negative, but is %v", distance)
	}
	tree, err := f.cache.parse(types.At[string](args[0], row))
	if err != nil {
		return err
	}
	g := types.At[types.Geometry](args[1], row)
	if g.IsEmpty() {
		return registry.ErrNull
	}
	f.ids = tree.Search(f.ids, g.Box().Expand(distance))
	return nil
}
