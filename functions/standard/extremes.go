package standard

import (
	"math"
	"slices"
	"unsafe"

	"github.com/rhumb-geo/rhumb/internal/base/reuse"
	"github.com/rhumb-geo/rhumb/internal/rows/keys"
	"github.com/rhumb-geo/rhumb/internal/rows/tuning"
	"github.com/rhumb-geo/rhumb/registry"
	"github.com/rhumb-geo/rhumb/types"
)

// preference is the outcome of a comparison by which a later row replaces an earlier one.
type preference int8

const (
	least    preference = -1
	first    preference = 0 // no row replaces another
	greatest preference = 1
)

func extremes() []registry.Function {
	return []registry.Function{{
		Name: "min", Parameters: "x", Description: "Returns the least value.",
		Example: overThree("min(x)"), Result: "1", Impl: generic("T -> T -> T", least.specialize), Passes: true,
	}, {
		Name: "max", Parameters: "x", Description: "Returns the greatest value.",
		Example: overThree("max(x)"), Result: "6", Impl: generic("T -> T -> T", greatest.specialize), Passes: true,
	}, {
		Name: "min_by", Parameters: "x, key", Description: "Returns x from the row with the least key.",
		Example: overThree("min_by(name, x)"), Result: "a", Impl: generic("T, K -> row(T,K) -> T", least.specialize), Passes: true,
	}, {
		Name: "max_by", Parameters: "x, key", Description: "Returns x from the row with the greatest key.",
		Example: overThree("max_by(name, x)"), Result: "c", Impl: generic("T, K -> row(T,K) -> T", greatest.specialize), Passes: true,
	}, {
		Name: "arbitrary", Parameters: "x", Description: "Returns any one value that is not NULL.",
		Example: overThree("arbitrary(x > 0)"), Result: "true", Impl: generic("T -> T -> T", first.specialize), Passes: true,
	}, {
		Name: "bool_and", Parameters: "condition", Description: "Tells whether the condition is true wherever it is not NULL.",
		Example: overThree("bool_and(x > 1)"), Result: "false", Impl: least.choosing(types.Boolean),
	}, {
		Name: "bool_or", Parameters: "condition", Description: "Tells whether the condition is true for some row.",
		Example: overThree("bool_or(x > 1)"), Result: "true", Impl: greatest.choosing(types.Boolean),
	}}
}

func (p preference) specialize(args []*types.Type) (implementation, error) {
	if p != first {
		if err := keys.CheckOrder(args[len(args)-1], "this aggregate"); err != nil {
			return implementation{}, err
		}
	}
	return p.choosing(args...), nil
}

// choosing implements an aggregate that returns its first argument from the row whose last is preferred.
func (p preference) choosing(args ...*types.Type) implementation {
	state, fields := args[0], make([]types.Field, len(args))
	for i, arg := range args {
		fields[i].Type = arg
	}
	if len(args) > 1 {
		state = types.RowType(fields...)
	}
	return registry.Aggregate(args, state, args[0], func() registry.Accumulator {
		c := &chooser{prefer: p, state: state, fields: fields, kept: types.NewBatchBuilder(fields)}
		if p != first {
			c.keys = types.NewKeys(args[len(args)-1])
		}
		c.columns = c.kept.Batch().Columns
		return c
	}).CalledOnNull()
}

// chooser keeps one row for each group. Of rows that tie, it keeps the first.
type chooser struct {
	prefer preference
	keys   *types.Keys
	state  *types.Type
	fields []types.Field

	// kept has the chosen rows, and rows that they replaced until the next compaction.
	kept          *types.BatchBuilder
	columns       []*types.Column // of kept
	compactedSize int64
	choices       []choice

	present, winners, rivals, holders []int32
	outcomes                          []int8
	unpacked                          [2]*collector
}

// choice is a group's state. Rows are counted from 1, so that the zero value has none.
type choice struct {
	// rank is the best key's ordinal, inverted if the greatest is wanted, for a type that has ordinals.
	rank int64
	// place is the chosen row in kept, and candidate the best row of the batch being added.
	place, candidate int32
}

func (c *chooser) Grow(groups int) { c.choices = grown(c.choices, groups) }
func (c *chooser) Size() int64     { return c.kept.Size() + reuse.Bytes(c.choices) }

func (c *chooser) Add(_ *env, groups []int32, args []*types.Column, rows []int32) error {
	key := args[len(args)-1]
	if nulls := key.Nulls(); nulls != nil {
		c.present = c.present[:0]
		for _, row := range rows {
			if !nulls[row] {
				c.present = append(c.present, row)
			}
		}
		rows = c.present
	}
	switch {
	case c.prefer == first:
		c.findFirsts(groups, rows)
	case tuning.HasOrdinals(c.keys):
		c.findByOrdinals(groups, key, rows)
	default:
		c.findByComparing(groups, key, rows)
	}
	for i, row := range c.winners {
		c.choices[groups[row]].place = int32(c.kept.Len() + i + 1)
	}
	c.kept.Append(types.Batch{Columns: args}, c.winners)
	c.compact()
	return nil
}

// Each find method sets winners to the rows, at most one of a group, that replace the kept ones.

func (c *chooser) findFirsts(groups, rows []int32) {
	c.winners = c.winners[:0]
	for _, row := range rows {
		if choice := &c.choices[groups[row]]; choice.place|choice.candidate == 0 {
			choice.candidate = row + 1
			c.winners = append(c.winners, row)
		}
	}
	c.takeCandidates(groups)
}

func (c *chooser) findByOrdinals(groups []int32, key *types.Column, rows []int32) {
	c.winners = c.winners[:0]
	choices, invert := c.choices, -oneIf[int64](c.prefer == greatest)
	ordinals := tuning.Ordinals(c.keys, key, rows)
	if len(choices) == 1 && len(rows) > 0 { // only the best row can matter to a lone group
		best := placeOfLeast(ordinals, invert)
		ordinals, rows = ordinals[best:best+1], rows[best:]
	}
	for i, ordinal := range ordinals {
		row, rank := rows[i], ordinal^invert
		if choice := &choices[groups[row]]; rank < choice.rank || choice.place|choice.candidate == 0 {
			if choice.candidate == 0 {
				c.winners = append(c.winners, row)
			}
			choice.rank, choice.candidate = rank, row+1
		}
	}
	c.takeCandidates(groups)
}

// placeOfLeast returns the first place of the least ordinal, once each is inverted by a mask.
func placeOfLeast(ordinals []int64, invert int64) int {
	least := int64(math.MaxInt64)
	for _, ordinal := range ordinals {
		least = min(least, ordinal^invert)
	}
	return slices.Index(ordinals, least^invert)
}

// takeCandidates replaces each winner by its group's candidate, and clears that.
func (c *chooser) takeCandidates(groups []int32) {
	for i, row := range c.winners {
		choice := &c.choices[groups[row]]
		c.winners[i], choice.candidate = choice.candidate-1, 0
	}
}

// findByComparing first drops the rows that do not beat the kept one, which is soon most of them.
// The rest play a knockout within each group, so that a hook gets whole columns to compare.
func (c *chooser) findByComparing(groups []int32, key *types.Column, rows []int32) {
	c.winners, c.rivals, c.holders = c.winners[:0], c.rivals[:0], c.holders[:0]
	for _, row := range rows {
		if place := c.choices[groups[row]].place; place == 0 {
			c.winners = append(c.winners, row)
		} else {
			c.rivals, c.holders = append(c.rivals, row), append(c.holders, place-1)
		}
	}
	for i, outcome := range c.compareRivals(key, c.columns[len(c.columns)-1]) {
		if outcome == int8(c.prefer) {
			c.winners = append(c.winners, c.rivals[i])
		}
	}
	for c.playRound(groups, key) {
	}
}

// playRound pairs each group's winners in order, keeps the better of each pair, and reports whether
// there was a pair.
func (c *chooser) playRound(groups []int32, key *types.Column) bool {
	c.rivals, c.holders = c.rivals[:0], c.holders[:0]
	for _, row := range c.winners {
		if choice := &c.choices[groups[row]]; choice.candidate == 0 {
			choice.candidate = row + 1
		} else {
			c.rivals, c.holders = append(c.rivals, row), append(c.holders, choice.candidate-1)
			choice.candidate = 0
		}
	}
	unpaired := c.winners[:0]
	for _, row := range c.winners {
		if choice := &c.choices[groups[row]]; choice.candidate == row+1 {
			unpaired, choice.candidate = append(unpaired, row), 0
		}
	}
	for i, outcome := range c.compareRivals(key, key) {
		if outcome == int8(c.prefer) {
			c.holders[i] = c.rivals[i]
		}
	}
	// An unpaired row is its group's last, so it stays behind the others.
	c.holders = append(c.holders, unpaired...)
	c.winners, c.holders = c.holders, unpaired
	return len(c.rivals) > 0
}

func (c *chooser) compareRivals(key, held *types.Column) []int8 {
	c.keys.Compare(key, c.rivals, held, c.holders, types.NullsLast, reuse.Sized(&c.outcomes, len(c.rivals)))
	return c.outcomes
}

// compact drops the replaced rows once they may be most of kept, so that memory follows the groups.
func (c *chooser) compact() {
	// A builder's doubling alone can make it twice its compacted size, so only a third shows garbage. The
	// other terms make the garbage pay for the pass over the choices, and for a new builder.
	const choiceBytes, slack = int64(unsafe.Sizeof(choice{})), 64 << 10
	if c.kept.Size() < 3*c.compactedSize+choiceBytes*int64(len(c.choices))+slack {
		return
	}
	live := c.winners[:0]
	for i := range c.choices {
		if choice := &c.choices[i]; choice.place != 0 {
			live = append(live, choice.place-1)
			choice.place = int32(len(live))
		}
	}
	compacted := types.NewBatchBuilder(c.fields)
	compacted.Append(c.kept.Batch(), live)
	c.kept, c.columns, c.compactedSize = compacted, compacted.Batch().Columns, compacted.Size()
}

func (c *chooser) Merge(env *env, groups []int32, states *types.Column, rows []int32) error {
	if len(c.fields) == 1 {
		return c.Add(env, groups, []*types.Column{states}, rows)
	}
	args := make([]*types.Column, len(c.fields))
	for f, field := range c.fields {
		if c.unpacked[f] == nil {
			c.unpacked[f] = newCollector(field.Type)
		}
		args[f] = collectField(env, c.unpacked[f], states, rows, f)
	}
	ownGroups := env.Arena().Ints(len(rows))
	for i, row := range rows {
		ownGroups[i] = groups[row]
	}
	return c.Add(env, ownGroups, args, types.AllRows(len(rows)))
}

func (c *chooser) Partial(env *env, groups []int32) (*types.Column, error) {
	if len(c.fields) == 1 {
		return c.Final(env, groups)
	}
	chosen := c.kept.Batch().Take(c.places(env, groups), env.Arena()).Columns
	return rowsOf(c.state, chosen[1].Nulls(), chosen...), nil
}

func (c *chooser) Final(env *env, groups []int32) (*types.Column, error) {
	return c.columns[0].Take(c.places(env, groups), env.Arena()), nil
}

// places returns each group's row in kept, or -1.
func (c *chooser) places(env *env, groups []int32) []int32 {
	places := env.Arena().Ints(len(groups))
	for i, group := range groups {
		places[i] = c.choices[group].place - 1
	}
	return places
}
