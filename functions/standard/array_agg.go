package standard

import (
	"github.com/rhumb-geo/rhumb/internal/base/reuse"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

func arrayAgg() []registry.Function {
	return []registry.Function{{
		Name: "array_agg", Parameters: "x", Description: "Gathers the values, NULLs too, into an array.",
		Example: overThree("array_agg(x ORDER BY x DESC)"), Result: "[6, 2, 1]",
		Impl: generic("T -> array(T) -> array(T)", func(args []*types.Type) (implementation, error) {
			t := types.ArrayType(args[0])
			return registry.Aggregate(args, t, t, func() registry.Accumulator {
				return &gatherer{array: t, values: newCollector(args[0])}
			}).CalledOnNull(), nil
		}),
	}}
}

// gatherer holds all groups' values in one column, and chains each group's from its last to its first.
type gatherer struct {
	array    *types.Type
	values   *collector
	previous []int32 // by value
	chains   []chain // by group
}

type chain struct{ last, length int32 }

func (g *gatherer) Grow(groups int) { g.chains = grown(g.chains, groups) }

func (g *gatherer) Size() int64 {
	return g.values.builder.Size() + reuse.Bytes(g.previous) + reuse.Bytes(g.chains)
}

func (g *gatherer) link(group int32) {
	c := &g.chains[group]
	g.previous = append(g.previous, c.last)
	c.last, c.length = int32(len(g.previous)-1), c.length+1
}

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
	count := 0
	for _, group := range groups {
		count += int(g.chains[group].length)
	}
	order, start := env.Arena().Ints(count), int32(0)
	for _, group := range groups {
		c := g.chains[group]
		for i, value := c.length-1, c.last; i >= 0; i, value = i-1, g.previous[value] {
			order[start+i] = value
		}
		start += c.length
	}
	elements := g.values.builder.Column().Take(order, env.Arena())
	arrays, nulls := make([]types.Array, len(groups)), make([]bool, len(groups))
	start = 0
	for i, group := range groups {
		end := start + g.chains[group].length
		arrays[i], nulls[i], start = types.NewArray(elements, start, end), start == end, end
	}
	return types.NewColumn(g.array, arrays, nulls), nil
}
