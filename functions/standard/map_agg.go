package standard

import (
	"github.com/rhumb-geo/rhumb/internal/base/reuse"
	"github.com/rhumb-geo/rhumb/internal/rows/keys"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

func mapAggregates() []registry.Function {
	return []registry.Function{{
		Name: "map_agg", Parameters: "key, value", Description: "Makes a map of each key that is not NULL, with the value of its first row.",
		Example: overThree("map_agg(name, x)"), Result: "{a=1, b=2, c=6}", Passes: true,
		Impl: generic("K, V -> map(K,V) -> map(K,V)", func(args []*types.Type) (implementation, error) { return gatheringMaps(args, args[1]) }),
	}, {
		Name: "histogram", Parameters: "x", Description: "Counts the rows of each value that is not NULL.",
		Example: overThree("histogram(x > 1)"), Result: "{false=1, true=2}", Passes: true,
		Impl: generic("K -> map(K,bigint) -> map(K,bigint)", func(args []*types.Type) (implementation, error) {
			return gatheringMaps(args, types.Bigint)
		}),
	}}
}

// gatheringMaps implements map_agg for two arguments, and histogram for one.
func gatheringMaps(args []*types.Type, value *types.Type) (implementation, error) {
	t, err := mapTypeOf(args[0], value)
	if err != nil {
		return implementation{}, err
	}
	return registry.Aggregate(args, t, t, func() registry.Accumulator {
		return &mapGatherer{
			t: t, counts: len(args) == 1, table: keys.NewTable(types.Integer, args[0]), values: types.NewBuilder(value), states: newMapMaker(t),
		}
	}).CalledOnNull(), nil
}

// mapGatherer numbers the entries of all groups by one table of group and key.
type mapGatherer struct {
	t      *types.Type
	counts bool
	table  *keys.Table
	values *types.Builder // by entry, unless it counts
	totals []int64        // by entry, if it does
	chains

	states                   *mapMaker
	present, entries, firsts []int32
}

func (g *mapGatherer) Size() int64 {
	return g.table.Size() + g.values.Size() + reuse.Bytes(g.totals) + g.chainBytes()
}

func (g *mapGatherer) Add(_ *env, groups []int32, args []*types.Column, rows []int32) error {
	g.present = g.present[:0]
	for _, row := range rows {
		if !args[0].IsNull(row) {
			g.present = append(g.present, row)
		}
	}
	entries := g.insert(groups, args[0], args[len(args)-1], g.present)
	for i := 0; g.counts && i < len(g.present); i++ {
		g.totals[entries[g.present[i]]]++
	}
	return nil
}

// insert returns each row's entry, and keeps the values of those that are new.
func (g *mapGatherer) insert(groups []int32, keyColumn, values *types.Column, rows []int32) []int32 {
	known, entries := int32(g.table.Len()), reuse.Sized(&g.entries, keyColumn.Len())
	fresh := g.table.Insert([]*types.Column{types.ColumnOf(groups...), keyColumn}, rows, entries)
	firsts := reuse.Sized(&g.firsts, len(fresh))
	for _, row := range fresh {
		firsts[entries[row]-known] = row
	}
	for _, row := range firsts {
		g.link(groups[row])
	}
	if g.counts {
		g.totals = grown(g.totals, g.table.Len())
	} else {
		g.values.Append(values, firsts)
	}
	return entries
}

func (g *mapGatherer) Merge(env *env, groups []int32, states *types.Column, rows []int32) error {
	g.states.copyEntries(env, states, rows, groups)
	values := g.states.values.column()
	entries := g.insert(g.states.owners, g.states.keys.column(), values, types.AllRows(values.Len()))
	for i := 0; g.counts && i < len(entries); i++ {
		g.totals[entries[i]] += types.Values[int64](values)[i]
	}
	return nil
}

func (g *mapGatherer) Partial(env *env, groups []int32) (*types.Column, error) {
	return g.Final(env, groups)
}

func (g *mapGatherer) Final(env *env, groups []int32) (*types.Column, error) {
	values, order := g.values.Column(), g.order(env, groups)
	if g.counts {
		values = types.ColumnOf(g.totals...)
	}
	entries := types.MapEntries(g.t, g.table.Keys()[1].Take(order, env.Arena()), values.Take(order, env.Arena()))
	return g.arrays(g.t, entries, groups), nil
}
