package standard

import (
	"github.com/rhumb-geo/rhumb/internal/base/reuse"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

func arrayAgg() []registry.Function {
	return []registry.Function{{
		Name: "array_agg", Parameters: "x", Description: "Gathers the values, NULLs too, into an array.",
		Example: overThree("array_agg(x ORDER BY x DESC)"), Result: "[6, 2, 1]", Passes: true,
		Impl: generic("T -> array(T) -> array(T)", func(args []*types.Type) (implementation, error) {
			t := types.ArrayType(args[0])
			return registry.Aggregate(args, t, t, func() registry.Accumulator {
				return &gatherer{array: t, values: newCollector(args[0])}
			}).CalledOnNull(), nil
		}),
	}}
}

// gatherer holds all groups' values in one column.
type gatherer struct {
	array  *types.Type
	values *collector
	chains
}

func (g *gatherer) Size() int64 { return g.values.builder.Size() + g.chainBytes() }

func (g *gatherer) Add(_ *env, groups []int32, args []*types.Column, rows []int32) error {
	g.values.builder.Append(args[0], rows)
	for _, row := range rows {
		g.link(groups[row])
	}
	return nil
}

func (g *gatherer) Merge(_ *env, groups []int32, states *types.Column, rows []int32) error {
	arrays, at := open[types.Array](states)
	for _, row := range rows {
		column, elements := arrays[at[row]].Elements()
		g.values.add(column, elements)
		for range elements {
			g.link(groups[row])
		}
	}
	g.values.flush()
	return nil
}

func (g *gatherer) Partial(env *env, groups []int32) (*types.Column, error) {
	return g.Final(env, groups)
}

func (g *gatherer) Final(env *env, groups []int32) (*types.Column, error) {
	return g.arrays(g.array, g.values.builder.Column().Take(g.order(env, groups), env.Arena()), groups), nil
}

// chains links each group's values, which are numbered as they come, from its last to its first.
type chains struct {
	previous []int32 // by value
	ends     []chain // by group
}

type chain struct{ last, length int32 }

func (c *chains) Grow(groups int)   { c.ends = grown(c.ends, groups) }
func (c *chains) chainBytes() int64 { return reuse.Bytes(c.previous) + reuse.Bytes(c.ends) }

// link gives the next value to a group.
func (c *chains) link(group int32) {
	end := &c.ends[group]
	c.previous = append(c.previous, end.last)
	end.last, end.length = int32(len(c.previous)-1), end.length+1
}

// order returns the values of each of groups in turn.
func (c *chains) order(env *env, groups []int32) []int32 {
	count := 0
	for _, group := range groups {
		count += int(c.ends[group].length)
	}
	order, start := env.Arena().Ints(count), int32(0)
	for _, group := range groups {
		end := c.ends[group]
		for i, value := end.length-1, end.last; i >= 0; i, value = i-1, c.previous[value] {
			order[start+i] = value
		}
		start += end.length
	}
	return order
}

// arrays cuts elements, which are in that order, into an array or a map for each group, and NULL for one without any.
func (c *chains) arrays(t *types.Type, elements *types.Column, groups []int32) *types.Column {
	arrays, nulls, start := make([]types.Array, len(groups)), make([]bool, len(groups)), int32(0)
	for i, group := range groups {
		end := start + c.ends[group].length
		arrays[i], nulls[i], start = types.NewArray(elements, start, end), start == end, end
	}
	return types.NewColumn(t, arrays, nulls)
}
